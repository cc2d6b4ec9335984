"""From a segment to its candidates: the words that could be marked, the likeliest error first."""

from collections.abc import Sequence
from itertools import pairwise
from operator import add, mul
from typing import TYPE_CHECKING, NamedTuple
from unicodedata import category

from hypref.segment import Segment
from hypref.text.words import MARKABLE_WORDS, Span, is_unspaced
from hypref_server.checks.error_spans.candidates import LEVELS, LEVELS_PER_LOG_ODDS, Candidates, LineEvidence
from hypref_server.checks.error_spans.features import (
    LogisticModel,
    ParallelTexts,
    features_of,
    parallel_texts,
)
from hypref_server.checks.error_spans.vocabulary import Bigram, Vocabulary, pairs_of, words_of

if TYPE_CHECKING:
    from hypref_server.checks.error_spans.source_features import SourceEvidence

_LONGEST = 4  # characters


def _units(words: Sequence[str], joints: Sequence[int], vocabulary: Vocabulary) -> list[tuple[int, int]]:
    """Slices of the words that are marked together, lest a mark end inside a word that has no spaces.

    `joints` says who has each word with the one before it.
    """
    if not any(map(is_unspaced, words)):
        return list(pairwise(range(len(words) + 1)))
    bound = [False, *map(vocabulary.bonds.__contains__, pairwise(words)), False]
    loose = [is_unspaced(word) and not any(sides) for word, sides in zip(words, pairwise(bound), strict=True)]
    starts = [0]
    for at in range(1, len(words)):
        is_unknown_word = loose[at - 1] and loose[at] and not joints[at]
        if not (bound[at] or is_unknown_word) or at - starts[-1] == _LONGEST:
            starts.append(at)
    return list(pairwise([*starts, len(words)]))


_SMALL_GAP = 3  # characters
_MUCH_LONGER = 0.3  # `line_too_long` at about 1.65 times the length


class _WordEvidence(NamedTuple):
    """What is known of each word of a line."""

    log_odds: Sequence[float]
    doubtful: Sequence[bool]  # whether it may be marked
    own: Sequence[int]  # who has it, as in `Candidate`
    joints: Sequence[int]  # who has it with the word before; one more than there are words
    repeated: Sequence[float]
    other_script: Sequence[float]
    line: LineEvidence


def _beside_parallel_texts(
    text: str, words: Sequence[str], parallel: ParallelTexts, vocabulary: Vocabulary, model: LogisticModel
) -> _WordEvidence:
    features = features_of(words, len(text), parallel, vocabulary)
    line = LineEvidence(parallel.references, parallel.peers, features.line_too_long[0] > _MUCH_LONGER)
    own, joints = (_supports(units, parallel, line.in_reference) for units in (words, pairs_of(words)))
    doubtful = _doubtful(words, joints, features.repeated, line.enough)
    return _WordEvidence(
        model.log_odds(features), doubtful, own, joints, features.repeated, features.other_script, line
    )


def _by_source_alone(source: "SourceEvidence") -> _WordEvidence:
    """The source stands for whoever has a word: it has those that are linked."""
    joints, neither = list(map(any, pairwise([True, *source.linked, True]))), [0.0] * len(source.linked)
    line = LineEvidence(0, 0, too_long=False)
    return _WordEvidence(source.log_odds, source.is_prose, source.linked, joints, neither, neither, line)


def candidates_of(
    segment: Segment, vocabulary: Vocabulary, model: LogisticModel, source: "SourceEvidence | None" = None
) -> Candidates | None:
    parallel = parallel_texts(segment.references, tuple(segment.peers))
    words, places = words_of(segment.hypothesis), MARKABLE_WORDS.spans(segment.hypothesis)
    if words and parallel:
        judged = _beside_parallel_texts(segment.hypothesis, words, parallel, vocabulary, model)
        if source:
            judged = judged._replace(log_odds=list(map(add, judged.log_odds, source.shifts)))
    elif words and source:
        judged = _by_source_alone(source)
    else:
        return None
    log_odds, doubtful, own, joints, repeated, other_script, line = judged
    # No feature is much above 1, so the log-odds stay well within the levels.
    word_levels = [int(each * LEVELS_PER_LOG_ODDS) + LEVELS // 2 for each in log_odds]
    units = _units(words, joints, vocabulary)
    if len(units) == len(words):
        spans, levels = places, list(map(mul, word_levels, doubtful))
    else:
        spans = [(places[start][0], places[stop - 1][1]) for start, stop in units]
        levels = [sum(word_levels[a:b]) // (b - a) if any(doubtful[a:b]) else 0 for a, b in units]
    levels = _bridged(levels, spans)
    costs = _costs(levels, spans)
    order = sorted(filter(levels.__getitem__, range(len(units))), key=levels.__getitem__, reverse=True)
    fields = []
    for at in order:
        (start, stop), (first, last) = units[at], spans[at]
        within = own[start] if stop - start == 1 else min(joints[start + 1 : stop])
        flags = repeated[start] > 0, other_script[start] > 0
        fields.append((levels[at], costs[at], at, first, last, within, joints[start], joints[stop], *flags))
    return Candidates.pack(fields, line, len(segment.hypothesis)) if fields else None


def _supports(units: Sequence[str | Bigram], parallel: ParallelTexts, in_reference: int) -> list[int]:
    references, peers = parallel.in_references, parallel.in_peers.get
    return [peers(unit, 0) + in_reference * (unit in references) for unit in units]


def _doubtful(
    words: Sequence[str], joints: Sequence[int], repeated: Sequence[float], enough: int
) -> list[bool]:
    """Whether each word may be marked: not if `enough` have it with both neighbours, nor if it is a comma."""
    return [
        (before < enough or after < enough or again > 0) and category(word[0])[0] != "P"
        for word, (before, after), again in zip(words, pairwise(joints), repeated, strict=True)
    ]


def _bridged(levels: Sequence[int], spans: Sequence[Span]) -> list[int]:
    """The levels, with punctuation or a small word marked as soon as both its neighbours are."""
    bridged = list(levels)
    for first in range(1, len(levels) - 1):
        stop = first + 1
        while stop < len(levels) and spans[stop - 1][1] - spans[first][0] <= _SMALL_GAP:
            level = min(levels[first - 1], levels[stop]) - 1
            for at in range(first, stop):
                bridged[at] = max(level, bridged[at])
            stop += 1
    return bridged


def _costs(levels: Sequence[int], spans: Sequence[Span]) -> list[int]:
    """The characters that each mark adds. Of two neighbours, the later marked pays for the space between."""
    costs = [end - start for start, end in spans]
    for at in range(1, len(spans)):
        costs[at - (levels[at - 1] < levels[at])] += spans[at][0] - spans[at - 1][1]
    return costs
