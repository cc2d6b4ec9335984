"""From a segment to its candidates."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from operator import mul

from hypref.segment import Segment
from hypref.text.words import MARKABLE_WORDS
from hypref_server.checks.error_spans.candidates import (
    IN_REFERENCE,
    LEVELS,
    LEVELS_PER_LOG_ODDS,
    Candidates,
    Suspect,
    pack,
)
from hypref_server.checks.error_spans.features import Features, features_of
from hypref_server.checks.error_spans.units import units_of
from hypref_server.checks.error_spans.vocabulary import Vocabulary
from hypref_server.checks.error_spans.weights import Model
from hypref_server.checks.error_spans.witnesses import Witnesses, witnesses_of
from hypref_server.checks.error_spans.words import Pair, is_punctuation, pairs_of, words_of

Span = tuple[int, int]

_SMALL_GAP = 3  # characters
_MUCH_LONGER = 0.3  # `line_too_long` at about 1.65 times the length


def candidates_of(segment: Segment, vocabulary: Vocabulary, model: Model) -> Candidates | None:
    witnesses = witnesses_of(segment.references, tuple(segment.peers))
    words, places = words_of(segment.hypothesis), MARKABLE_WORDS.spans(segment.hypothesis)
    if not (witnesses and words):
        return None
    features = features_of(words, len(segment.hypothesis), witnesses, vocabulary)
    own, joints = _supports(words, witnesses), _supports(pairs_of(words), witnesses)
    # No feature is much above 1, so the log-odds stay well within the levels.
    word_levels = [int(each * LEVELS_PER_LOG_ODDS) + LEVELS // 2 for each in model.log_odds(features)]
    doubtful = list(_doubtful(words, joints, features, witnesses))
    units = units_of(words, joints, vocabulary)
    if len(units) == len(words):
        spans, levels = places, list(map(mul, word_levels, doubtful))
    else:
        spans = [(places[start][0], places[stop - 1][1]) for start, stop in units]
        levels = [sum(word_levels[a:b]) // (b - a) if any(doubtful[a:b]) else 0 for a, b in units]
    levels = _bridged(levels, spans)
    costs = _costs(levels, spans)

    def suspect(at: int) -> Suspect:
        start, stop = units[at]
        within = own[start] if stop - start == 1 else min(joints[start + 1 : stop])
        flags = features.repeated[start] > 0, features.other_script[start] > 0
        return Suspect(levels[at], costs[at], at, *spans[at], within, joints[start], joints[stop], *flags)

    order = sorted(filter(levels.__getitem__, range(len(units))), key=levels.__getitem__, reverse=True)
    too_long = features.line_too_long[0] > _MUCH_LONGER
    packed = pack(map(suspect, order))
    return Candidates(packed, witnesses.references, witnesses.peers, too_long) if packed else None


def _supports(units: Sequence[str | Pair], witnesses: Witnesses) -> list[int]:
    references, peers = witnesses.in_references, witnesses.in_peers.get
    return [peers(unit, 0) + IN_REFERENCE * (unit in references) for unit in units]


def _doubtful(
    words: Sequence[str], joints: Sequence[int], features: Features, witnesses: Witnesses
) -> Iterator[bool]:
    """Nothing can be said against a word that a reference (or else every peer) has with both its neighbours.

    A comma on its own is not worth a look.
    """
    enough = IN_REFERENCE if witnesses.references else witnesses.peers
    for word, (before, after), repeated in zip(words, pairwise(joints), features.repeated, strict=True):
        yield (before < enough or after < enough or repeated > 0) and not is_punctuation(word)


def _bridged(levels: Sequence[int], spans: Sequence[Span]) -> list[int]:
    """Punctuation or a small word is marked as soon as both its neighbours are: they form one span."""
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
    """Of two neighbours, the one that is marked second pays for the space between them."""
    costs = [end - start for start, end in spans]
    for at in range(1, len(spans)):
        costs[at - (levels[at - 1] < levels[at])] += spans[at][0] - spans[at - 1][1]
    return costs
