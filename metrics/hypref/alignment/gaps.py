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
# The log-odds for each letter that its word was dropped, as fitted on translations with a clause cut out.
_BIAS, _LIKENESS, _OUTDONE, _IN_PHRASE = 0.9, -1.56, 1.5, -0.33
_AT_CLAUSE_END = 3  # what a gap gains by each end that is a clause's
_LEAST_WEIGHT = 4
_MOST_GAPS = 3


class LinkedWord(NamedTuple):
    """A word of a translation or of its source, with what its links say."""

    token: int  # its index among the words and punctuation marks of its text
    text: str
    span: Span
    letters: float  # as many as it would have in Latin script
    match: WordMatch
    in_phrase: bool  # it has a link, and so has a word beside it
    bounds: tuple[bool, bool]  # whether it opens a clause, and whether it closes one

    @property
    def weight(self) -> float:
        """How much it speaks for a gap."""
        match = self.match
        return self.letters * (
            _BIAS + _LIKENESS * match.likeness + _OUTDONE * match.outdone + _IN_PHRASE * self.in_phrase
        )


class Gap(NamedTuple):
    """A stretch of a text, and how much nearer its sentences come to the other text's without it."""

    start: int
    end: int
    gain: float  # the logarithm of the factor by which their distance shrinks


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
            at in in_phrases,
            (ends[number], ends[number + 1]),
        )
        for number, at in enumerate(words)
    ]


def in_blocks(words: Sequence[LinkedWord], starts: Sequence[int]) -> list[Sequence[LinkedWord]]:
    """A text's words, block by block. `starts` has the offset of each block."""
    firsts = [bisect_left(words, start, key=lambda word: word.span[0]) for start in starts]
    return [words[first:stop] for first, stop in pairwise([*firsts, len(words)])]


def weight_of(words: Sequence[LinkedWord]) -> float:
    """How much a run of words speaks for being a gap."""
    return sum(word.weight for word in words) + _AT_CLAUSE_END * (words[0].bounds[0] + words[-1].bounds[1])


def likeliest_gaps(words: Sequence[LinkedWord]) -> Iterator[slice]:
    """The few runs of these words that have the most weight, the heaviest first."""
    weights = [word.weight for word in words]
    for _ in range(_MOST_GAPS):
        best, run, start, total = -math.inf, slice(0), 0, -math.inf
        for at, (weight, word) in enumerate(zip(weights, words, strict=True)):
            opening, closing = (_AT_CLAUSE_END * is_end for is_end in word.bounds)
            if total <= opening:
                start, total = at, opening
            total += weight
            if total + closing > best:
                best, run = total + closing, slice(start, at + 1)
        if best < _LEAST_WEIGHT:
            return
        yield run
        weights[run] = [-math.inf] * (run.stop - run.start)
