"""Gaps: the stretches of a text for which its links suggest that the other text has nothing."""

import math
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from hypref.alignment.meaning import MeaningLinks, WordMatch
from hypref.text.words import Span, is_word, latin_length

_CLAUSE_END = re.compile(r"[,.;:!?()—–…，、。；：！？（）،؛؟।]")
_LONGEST_WORD = 20  # letters that count
_LETTERS_PER_WORD = 5
# The log-odds above which a word speaks for a gap, and for its core. Near a dropped word, more are dropped.
_IN_GAP, _IN_CORE = -2, -0.5
_AT_CLAUSE_END = 3  # what a gap gains by each end that is a clause's
_LEAST_WEIGHT = 8
_MOST_GAPS = 3
_FARTHEST = 1.02  # less a cosine, a distance that is never 0


class WordFeatures(NamedTuple):
    """What speaks for or against a word's having been dropped."""

    likeness: float
    outdone: float
    deep_likeness: float
    deep_outdone: float
    deep_mutual: float
    in_phrase: float
    bias: float = 1.0


# Their log-odds, as `scripts/train_coverage.py` prints them for the default model.
WORD_WEIGHTS = WordFeatures(-4.0, 6.14, -4.7, 9.87, -1.31, -2.01, 4.52)


class LinkedWord(NamedTuple):
    """A word of a translation or of its source, with what its links say."""

    token: int  # its index among the words and punctuation marks of its text
    text: str
    span: Span
    letters: float  # as many as it would have in Latin script
    match: WordMatch
    deep_match: WordMatch
    in_phrase: bool  # it has a link, and so has a word beside it
    bounds: tuple[bool, bool]  # whether it opens a clause, and whether it closes one

    @property
    def features(self) -> WordFeatures:
        return WordFeatures(self.match.likeness, self.match.outdone, *self.deep_match, self.in_phrase)

    def weight(self, even: float = _IN_GAP) -> float:
        """How much it speaks for a gap, if a word that is dropped at log-odds of `even` says nothing."""
        dropped = sum(weight * value for weight, value in zip(WORD_WEIGHTS, self.features, strict=True))
        return self.letters / _LETTERS_PER_WORD * (dropped - even)


class Gap(NamedTuple):
    """A stretch of a text, and how much nearer its sentences come to the other text's without it."""

    start: int
    end: int
    gain: float


def gain(before: float, after: float) -> float:
    """The logarithm of the factor by which two texts' distance shrinks, from one cosine to another."""
    return math.log((_FARTHEST - before) / (_FARTHEST - after))


def linked_words(text: str, tokens: Sequence[Span], meaning: MeaningLinks, side: int) -> list[LinkedWord]:
    """The words, without punctuation, of the first (0) or the second (1) text that `meaning` links."""
    words = [at for at, span in enumerate(tokens) if is_word(text[slice(*span)])]
    between = (text[tokens[a][1] : tokens[b][0]] for a, b in pairwise(words))
    ends = [True, *(_CLAUSE_END.search(each) is not None for each in between), True]
    in_phrases = {link[side] for link in meaning.in_phrases()}
    return [
        LinkedWord(
            at,
            word := text[slice(*tokens[at])],
            tokens[at],
            min(latin_length(word), _LONGEST_WORD),
            meaning.matches[side][at],
            meaning.deep_matches[side][at],
            at in in_phrases,
            (ends[number], ends[number + 1]),
        )
        for number, at in enumerate(words)
    ]


def in_blocks(words: Sequence[LinkedWord], starts: Sequence[int]) -> list[Sequence[LinkedWord]]:
    """A text's words, block by block. `starts` has the offset of each block."""
    firsts = [bisect_left(words, start, key=lambda word: word.span[0]) for start in starts]
    return [words[first:stop] for first, stop in pairwise([*firsts, len(words)])]


def clause_ends(words: Sequence[LinkedWord]) -> int:
    """How many of a run's two ends are a clause's."""
    return words[0].bounds[0] + words[-1].bounds[1]


def weight_of(words: Sequence[LinkedWord]) -> float:
    """How much a run of words speaks for being a gap."""
    return sum(word.weight() for word in words) + _AT_CLAUSE_END * clause_ends(words)


def likeliest_gaps(words: Sequence[LinkedWord]) -> Iterator[list[slice]]:
    """The few runs of these words that have the most weight, the heaviest first.

    Each comes with its core, if that is less: a free translation of the words beside a gap draws them in.
    """
    weights = [word.weight() for word in words]
    for _ in range(_MOST_GAPS):
        weight, run = _heaviest_run(words, weights)
        if weight < _LEAST_WEIGHT:
            return
        weight, inner = _heaviest_run(words[run], [word.weight(_IN_CORE) for word in words[run]])
        core = slice(run.start + inner.start, run.start + inner.stop)
        yield [run, core] if weight > 0 and core != run else [run]
        weights[run] = [-math.inf] * (run.stop - run.start)


def _heaviest_run(words: Sequence[LinkedWord], weights: Sequence[float]) -> tuple[float, slice]:
    best, run, start, total = -math.inf, slice(0), 0, -math.inf
    for at, (weight, word) in enumerate(zip(weights, words, strict=True)):
        opening, closing = (_AT_CLAUSE_END * is_end for is_end in word.bounds)
        if total <= opening:
            start, total = at, opening
        total += weight
        if total + closing > best:
            best, run = total + closing, slice(start, at + 1)
    return best, run
