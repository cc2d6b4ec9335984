"""Cutting a text to fit a reference's segments with the fewest word errors (Matusov et al. 2005).

The middle boundary lies where the distance to the first half plus that to the second is least, and each half
is then cut in the same way (Hirschberg 1975). No table is kept, so memory grows only with the words' masks.
The functions are generators, which yield wherever their caller may pause them.
"""

import re
import unicodedata
from collections.abc import Generator, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from hypref.alignment.distance_rows import DistanceRows
from hypref.text.rules import TokenRules
from hypref.text.words import WORDS, is_unspaced

T = TypeVar("T")
_Pausing = Generator[None, object, T]
_Wordings = Sequence[Sequence[str]]  # the words of each reference of one segment

_STOP = r"""[.!?…।؟。！？]+["'”“’»«)\]」』）]*"""
_ENDS_SENTENCE = re.compile(rf"{_STOP}\s*$")
# A text is tokenised by sentences, or a normaliser would make one number of "forty. Two".
_CHUNK = re.compile(rf"(?s).{{0,1000}}?(?:{_STOP}\s+|\Z)|.{{1000}}\S{{0,1000}}\s*")
_SPACES = re.compile(r"\s+")
_WORDS_IN_A_STEP = 100


class _Boundary(NamedTuple):
    """What stands at a place between two words."""

    ends_sentence: bool
    capital_follows: bool


class _Words(NamedTuple):
    """The words of a hypothesis, and of the references of each segment."""

    hypothesis: Sequence[str]
    segments: Sequence[_Wordings]


def resegment(
    lines: Sequence[str], references: Sequence[Sequence[str]], rules: TokenRules
) -> _Pausing[list[int]]:
    """Where each segment starts in `" ".join(lines)`, given each segment's references.

    Of cuts with equally few errors it takes that with the fewest when case and punctuation are ignored, and
    then one at the end of a line or a sentence.
    """
    if len(references) < 2:
        return [0] * len(references)
    text = " ".join(lines)
    words, offsets, line_starts = yield from _places(lines, rules)
    segments = []
    for texts in references:
        segments.append([tokens for each in texts if (tokens := rules.tokens(each))] or [[]])
        yield
    readings = yield from _readings(_Words(words, segments))
    may_cut = np.array(offsets) >= 0

    def fitness(place: int, segment: int) -> int:
        at = offsets[place]
        own = _boundary(text[max(0, at - 8) : at], text[at : at + 3])
        theirs = _boundary(references[segment - 1][0][-8:], references[segment][0].lstrip()[:3])
        alike = 2 * (own.ends_sentence == theirs.ends_sentence) + (
            own.capital_follows == theirs.capital_follows
        )
        return alike + own.ends_sentence + 3 * (place in line_starts)

    cuts = [0] * len(segments) + [len(words)]
    waiting = [(0, len(segments))]
    while waiting:
        first, stop = waiting.pop()
        if stop - first < 2:
            continue
        middle, area = (first + stop) // 2, slice(cuts[first], cuts[stop])
        places = area.start + np.flatnonzero(may_cut[area.start : area.stop + 1])
        for hypothesis, wanted in readings:
            if len(places) > 1:
                before = yield from _distances(hypothesis[area], wanted[first:middle])
                after = yield from _distances(hypothesis[area][::-1], _reversed(wanted[middle:stop]))
                errors = (before + after[::-1])[places - area.start]
                places = places[errors == errors.min()]
        fits = np.array([fitness(place, middle) for place in places.tolist()])
        best = places[fits == fits.max()]
        cuts[middle] = int(best[len(best) // 2])
        waiting += (first, middle), (middle, stop)
    return [offsets[place] for place in cuts[:-1]]


def _places(lines: Sequence[str], rules: TokenRules) -> _Pausing[tuple[list[str], list[int], set[int]]]:
    """The words; the offset of a cut before each and after the last, or -1; and which words begin a line."""
    words: list[str] = []
    offsets, line_starts, start = [], set(), 0
    for line in lines:
        line_starts.add(len(words))
        for chunk in _CHUNK.finditer(line):
            end = None
            for token in rules.placed_tokens(chunk[0]):
                cut = 0 if end is None else _cut_between(chunk[0], end, token.start)
                offsets.append(-1 if cut is None else start + chunk.start() + cut)
                words.append(token.text)
                end = token.end
            yield
        start += len(line) + 1
    return words, [0, *[*offsets, max(0, start - 1)][1:]], line_starts


def _cut_between(text: str, end: int, start: int) -> int | None:
    """Where a segment may start between a word's end and the next one's start: not within a written word."""
    if space := _SPACES.search(text, end, start):
        return space.end()
    if not 0 < end <= start or unicodedata.category(text[start]).startswith("M"):  # as a Thai vowel is
        return None
    return start if is_unspaced(text[end - 1]) or is_unspaced(text[start]) else None


def _readings(exact: _Words) -> _Pausing[list[_Words]]:
    """The words as they are and without case and punctuation, in the order in which their errors decide.

    Where one side is in capitals, say, the words as they are would give no hint of the right cut.
    """
    fold = lru_cache(maxsize=None)(lambda word: "".join(WORDS.split(word.casefold())) or word)
    hypothesis, segments = list[str](), []
    for start in range(0, len(exact.hypothesis), _WORDS_IN_A_STEP):
        hypothesis += map(fold, exact.hypothesis[start : start + _WORDS_IN_A_STEP])
        yield
    for wordings in exact.segments:
        segments.append([list(map(fold, words)) for words in wordings])
        yield
    readings = []
    for words in (exact, _Words(hypothesis, segments)):
        readings.append(_with_shared_words(words))
        yield
    shared, folded = (len(each.hypothesis) - each.hypothesis.count("") for each in readings)
    return readings[::-1] if 2 * shared < folded else readings


def _with_shared_words(words: _Words) -> _Words:
    """The words with one blank for all that the references lack, since each different word takes a mask."""
    known = set(chain.from_iterable(chain.from_iterable(words.segments)))
    return words._replace(hypothesis=[word if word in known else "" for word in words.hypothesis])


def _distances(hypothesis: Sequence[str], segments: Iterable[_Wordings]) -> _Pausing[NDArray[np.int32]]:
    """The distance from these segments, each in its closest wording, to each beginning of the hypothesis."""
    rows = DistanceRows(hypothesis)
    row = rows.start
    yield
    for wordings in segments:
        ends = []
        for words in wordings:
            end = row
            for start in range(0, len(words), _WORDS_IN_A_STEP):
                end = rows.after(end, words[start : start + _WORDS_IN_A_STEP])
                yield
            ends.append(end)
        row = rows.lowest(ends) if len(ends) > 1 else ends[0]
    return rows.cells(row)


def _reversed(segments: Sequence[_Wordings]) -> Iterator[_Wordings]:
    return ([words[::-1] for words in wordings] for wordings in reversed(segments))


def _boundary(before: str, after: str) -> _Boundary:
    return _Boundary(_ENDS_SENTENCE.search(before) is not None, after != after.lower())
