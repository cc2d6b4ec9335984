"""How strongly the links between a translation and its source say that one lacks something, or all.

The weights here were fitted on the tuning languages of `tests/benchmarks/coverage.py`.
"""

import math
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from hypref.alignment.links import Link
from hypref.text.words import Span, count_words, is_word, latin_length
from hypref_server.checks.reading.text import TokenizedText

if TYPE_CHECKING:  # a command loads only the metrics that are on
    from hypref.metrics.coverage import SourceLinks

_CLAUSE_END = re.compile(r"[,.;:!?()—–…，、。；：！？（）،؛؟।]")
_LONGEST_WORD = 20  # letters that count
_UNLIKE, _FAINT = 0.8, 0.65  # the likeness under which a word speaks for a gap, and for a wrong line
_LINK = 0.25  # what a link adds to a word's likeness
# Beside a stretch's own sum: that of the whole clauses, of each letter by which the other side is shorter,
# and of the other side's worst stretch, which is probably a free rendering of this one.
_CLAUSES, _SHORTFALL, _RENDERING = 0.5, 0.085, -0.3
_SHORT_LINE, _LONG_LINE = 25, 200  # letters, between which a longer line needs more evidence
_LONGEST_LABEL = 20  # letters
_FEWEST_WORDS = 2  # of a gap
_MOST_GAPS = 10  # on one side of a line
_SHORTER, _LONGER = 1.3, 0.7  # the two sides' weights in `strangeness`
_STUMP_PHRASES = 0.4


class LinkedWord(NamedTuple):
    """A word of a translation or of its source, as evidence."""

    token: int  # its index among all tokens of its side
    text: str
    span: Span
    letters: float
    likeness: float
    linked: bool
    opens_clause: bool


class UnlinkedStretch(NamedTuple):
    """A stretch of words for which the other side seems to have nothing."""

    evidence: float
    words: Sequence[LinkedWord]

    @property
    def span(self) -> Span:
        return self.words[0].span[0], self.words[-1].span[1]


def prose_words(links: "SourceLinks", hypothesis: TokenizedText) -> tuple[list[LinkedWord], list[LinkedWord]]:
    """The words of a translation and of its source, without punctuation, code and addresses."""
    source = TokenizedText(links.source, hypothesis.facts)
    return list(_words(links, 0, hypothesis)), list(_words(links, 1, source))


def _words(links: "SourceLinks", side: int, text: TokenizedText) -> Iterator[LinkedWord]:
    prose, linked, likeness = text.main_reading.prose.text, links.linked(side), links.meaning.likeness[side]
    done = 0
    for at, (word, start, end) in enumerate(links.source_tokens if side else links.hypothesis_tokens):
        if is_word(prose[start:end]):
            opens_clause = not done or _CLAUSE_END.search(prose, done, start) is not None
            letters, done = min(latin_length(word), _LONGEST_WORD), end
            yield LinkedWord(at, word, (start, end), letters, likeness[at], at in linked, opens_clause)


def _letters(words: Sequence[LinkedWord]) -> float:
    return sum(word.letters for word in words)


def is_label(own: Sequence[LinkedWord], source: Sequence[LinkedWord]) -> bool:
    """Whether two texts are too short to judge: without context, a word is often unlike its translation."""
    return max(_letters(own), _letters(source)) < _LONGEST_LABEL


def strangeness(
    own: Sequence[LinkedWord],
    source: Sequence[LinkedWord],
    links: Collection[Link],
    doubts: tuple[float, float],
) -> float:
    """The evidence that two texts say different things: how much of each is only faintly like the other.

    A short text gets the benefit of the doubt, and so do two that have linked phrases: `doubts` weighs both.
    """
    shorter, longer = sorted((own, source), key=_letters)
    in_shorter, in_longer = (
        sum(word.letters * max(_FAINT - word.likeness, 0) for word in side) / _letters(side)
        for side in (shorter, longer)
    )
    in_phrases = sum(any((i + 1, j + step) in links for step in (-2, -1, 1, 2)) for i, j in links)
    phrases = in_phrases / (min(len(own), len(source)) + 2)
    if phrases > _STUMP_PHRASES and 2 * _letters(shorter) < _letters(longer):
        in_longer = min(in_longer, 4 * in_shorter)  # a stump may be a sound translation of a part
    doubt = doubts[0] / math.sqrt(_letters(shorter) + 1) + doubts[1] * phrases
    return _SHORTER * in_shorter + _LONGER * in_longer - doubt


def is_unrelated(words: Sequence[LinkedWord]) -> bool:
    """Whether these words say something that a text of code, addresses or hashtags alone does not."""
    unlinked = count_words(word.text for word in words if not word.linked and word.likeness < _FAINT)
    return unlinked >= max(_FEWEST_WORDS, len(words) / 3)


def gaps(words: Sequence[LinkedWord], other: Sequence[LinkedWord], least: float) -> Iterator[UnlinkedStretch]:
    """The stretches of `words` that `other` lacks with at least so much evidence, the surest first."""
    if not (words and other):
        return
    values, letters = _values(words), _letters(words)
    starts = [at for at, word in enumerate(words) if word.opens_clause]
    clauses = [slice(*ends) for ends in pairwise([*starts, len(words)])]
    # In a long paragraph, what holds of the whole says little about one clause.
    nearness = min(1, _LONG_LINE / letters) ** 2
    shortfall, rendering = letters - _letters(other), _best_run(_values(other))[0]
    for _ in range(_MOST_GAPS):
        total, stretch = _best_run(values)
        touched = [each for each in clauses if each.start < stretch.stop and stretch.start < each.stop]
        in_clauses, run = _best_run([sum(values[each]) for each in touched])
        around = nearness * (_SHORTFALL * shortfall + _RENDERING * rendering)
        evidence = (total + _CLAUSES * in_clauses + around) / math.sqrt(
            min(letters, _LONG_LINE) + _SHORT_LINE
        )
        values[stretch] = [-math.inf] * len(values[stretch])
        if 2 * in_clauses > total:  # a reader expects whole clauses
            stretch = slice(touched[run.start].start, touched[run.stop - 1].stop)
            values[stretch] = [-math.inf] * len(values[stretch])
        if evidence < least or count_words(word.text for word in words[stretch]) < _FEWEST_WORDS:
            return
        yield UnlinkedStretch(evidence, words[stretch])
        shortfall -= _letters(words[stretch])


def _values(words: Sequence[LinkedWord]) -> list[float]:
    return [word.letters * (_UNLIKE - word.likeness - _LINK * word.linked) for word in words]


def _best_run(values: Sequence[float]) -> tuple[float, slice]:
    """The highest sum that a run of these values has, and that run."""
    best, start, total = (0.0, slice(0, 0)), 0, 0.0
    for at, value in enumerate(values):
        if total <= 0:
            start, total = at, 0.0
        total += value
        if total > best[0]:
            best = total, slice(start, at + 1)
    return best
