"""`repetition`: a phrase over and over, where the references and the source repeat nothing like it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hypref.text.excerpts import quote
from hypref.text.words import is_unspaced
from hypref_server.checks.base import Finding, ScoredSegment
from hypref_server.checks.reading.sentences import triples
from hypref_server.checks.reading.text import TokenizedText
from hypref_server.checks.screening import SegmentColumns, screened_by

_LONGEST_PHRASE = 200  # words; this bound keeps the search linear
_LONGEST_STUTTER = 12  # characters
_STUTTER = re.compile(rf"(\S{{1,{_LONGEST_STUTTER}}}?| \S)\1{{3,}}+")  # within a word, or of punctuation
_MAY_BE_UNSPACED = re.compile("[\u0e00-\u19ff\u2e80-\uabff]")
_ROOM_TO_STUTTER = re.compile(r"(?<!\S)\S{12,}|(?: \S){10,}")


class Loop(NamedTuple):
    """A repeated phrase. It stands at `start..again`, and its copies run on to `end`."""

    phrase: str
    times: int
    start: int
    again: int
    end: int

    @property
    def excess(self) -> float:
        return (self.times - 1) * (TokenizedText(self.phrase).size + 1)


def _repetitive_ones(columns: SegmentColumns) -> Iterable[int]:
    """The segments in which three words in a row come twice, or eight characters do so close together."""
    own = columns.hypotheses
    yield from columns.with_code
    for index, (words, distinct) in enumerate(zip(own.words, own.vocabularies, strict=True)):
        if len(words) > len(distinct) + 2 and len(triples(words)) < len(words) - 2:
            yield index
    points = own.points.astype(np.uint8)
    for period in range(1, _LONGEST_STUTTER + 1):
        again = points[period:] == points[:-period]
        for length in 1, 2, 4:
            again = again[length:] & again[:-length]
        if again.any():
            yield from own.owners(np.flatnonzero(again))


@screened_by(_repetitive_ones)
def check_repetition(scored: ScoredSegment) -> Iterator[Finding]:
    if not _may_repeat(scored.segment.hypothesis):
        return
    text = scored.hypothesis.main_reading
    loops = list(filter(_is_too_much, _loops(text))) or list(filter(_is_long, _stutters(text)))
    if not loops:
        return
    theirs = [loop for p in scored.partners for loop in (*_loops(p), *_stutters(p))]
    loop = max(loops, key=lambda loop: loop.excess)
    if any(loop.times <= 2 * other.times - 1 and loop.excess <= 3 * other.excess for other in theirs):
        return
    is_listed = "\n" in text.text[loop.start : loop.end] and any(
        "\n" in p.text.strip() for p in scored.partners
    )
    if loop.times == 2 and is_listed:  # two items of a list may well be worded alike
        return
    times = "twice" if loop.times == 2 else f"{loop.times:,} times"
    yield Finding(
        "repetition", "warning", f"{quote(loop.phrase)} comes {times} running.", loop.again, loop.end
    )


def _may_repeat(text: str) -> bool:
    """A quick test that most texts fail: a pair of words comes twice, or a long word repeats its letters."""
    if not text.isascii() and _MAY_BE_UNSPACED.search(text):
        return _repeated_pairs(text) > 2
    chunks = text.lower().split()
    if len(chunks) > 3 and _repeated_pairs(chunks):
        return True
    return any(_repeated_pairs(chunk) > 2 for chunk in chunks if len(chunk) > 10)


def _repeated_pairs(items: Sequence[str]) -> int:
    return len(items) - 1 - len(set(pairwise(items)))


def _is_too_much(loop: Loop) -> bool:
    """Whether a loop is an error. The shorter the phrase, the more often people repeat it on purpose."""
    text = TokenizedText(loop.phrase)
    phrase = text.words
    if all(word.isdigit() for word in phrase):
        return loop.times >= (8 if len(phrase) == 1 else 4)
    if len(phrase) == 1:
        return loop.times >= (6 if is_unspaced(phrase[0]) else 4)
    length = text.size
    return loop.times >= (2 if length >= 30 and len(phrase) >= 5 else 3 if length >= 10 else 4)


def _is_long(stutter: Loop) -> bool:
    plain = len(stutter.phrase) < 3 or stutter.phrase.isdigit()  # as in "Nooooo" and "......"
    return not plain or stutter.end - stutter.start >= 20


def _loops(tokenized: TokenizedText) -> Iterator[Loop]:
    text, line = tokenized.text, tokenized.words
    if len(set(pairwise(line))) >= len(line) - 1:
        return
    for first, period, times in _periodic_runs(line):
        spans = tokenized.spans
        start, end = spans[first][0], spans[first + period * times - 1][1]
        phrase = text[start : spans[first + period - 1][1]]
        if TokenizedText(text[max(0, start - 2) : end + 1]).without_markup.strip():  # not <br><br><br><br>
            yield Loop(phrase, times, start, spans[first + period][0], end)


def _periodic_runs(line: Sequence[str]) -> Iterator[tuple[int, int, int]]:
    """The start, period and count of each run that repeats. A pair of words seen again gives a period."""
    last_seen: dict[tuple[str, str], int] = {}
    done = 0
    for index, pair in enumerate(pairwise(line)):
        period = index - last_seen.get(pair, -_LONGEST_PHRASE - 1)
        last_seen[pair] = index
        if index < done or period > _LONGEST_PHRASE:
            continue
        first, end = index - period, index
        while end < len(line) and line[end] == line[end - period]:
            end += 1
        while first > max(0, index - 3 * period) and line[first - 1] == line[first - 1 + period]:
            first -= 1
        if end - first >= 2 * period:
            yield first, period, (end - first) // period
            done = end - 1


def _stutters(tokenized: TokenizedText) -> Iterator[Loop]:
    text = tokenized.without_markup
    for stretch in _ROOM_TO_STUTTER.finditer(text):
        for match in _STUTTER.finditer(text, *stretch.span()):
            yield Loop(match[1], len(match[0]) // len(match[1]), match.start(), match.end(1), match.end())
