"""Where to cut the texts of a very long segment, so that each piece stands beside its counterparts.

One text leads: the first reference, or else the source. It is cut by itself, and each other text by its
words in common with that one, so any choice of them lines up.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import LCSseq

from hypref.text.words import WORDS
from hypref_server.checks.reading.sentences import is_sure, possible_breaks

LONG_TEXT = 2000  # characters
_PIECE, _REACH = 400, 200  # characters: a piece's usual length, and how far a cut goes to a sentence's start
_SURE_RUN = 3  # words; fewer in a row are shared by chance, unless they are rare


class Cutter:
    """Cuts texts as it does the leading one. Each gets as many cuts, as offsets that never fall."""

    def __init__(self, leading: str) -> None:
        self._leading = leading
        self._words, self._starts = _words(leading)
        sentences = _sentence_starts(leading)
        self._cuts: list[int] = []
        at = 0
        while at + _PIECE + _REACH < len(leading):
            at = _snapped(at + _PIECE, sentences, self._starts)
            self._cuts.append(at)
        self._at_sentence = set(sentences).intersection(self._cuts)

    def cuts(self, text: str) -> list[int]:
        if text == self._leading:
            return self._cuts
        words, starts = _words(text)
        shared = {self._starts[here]: starts[there] for here, there in _anchors(self._words, words)}
        known = {0: 0} | shared | {len(self._leading): len(text)}
        guesses = np.interp(self._cuts, list(known), list(known.values())).astype(int).tolist()
        sentences = _sentence_starts(text)
        cuts = [
            shared.get(cut) or _snapped(guess, sentences if cut in self._at_sentence else (), starts)
            for cut, guess in zip(self._cuts, guesses, strict=True)
        ]
        rising: list[int] = np.maximum.accumulate(cuts).tolist() if cuts else []
        return rising


def cutter_for(references: Sequence[str], source: str | None, output: str) -> Cutter | None:
    """The cutter for a segment's texts; None unless the leading one is long."""
    leading = next((text for text in (*references, source) if text and text.strip()), output)
    return Cutter(leading) if len(leading) > LONG_TEXT else None


def _words(text: str) -> tuple[list[str], list[int]]:
    spans = WORDS.spans(text)
    return [text[start:end].casefold() for start, end in spans], [start for start, _ in spans]


def _sentence_starts(text: str) -> list[int]:
    return [found.end() for found in possible_breaks(text) if "\n" in found[0] or is_sure(found)]


def _anchors(leading: Sequence[str], other: Sequence[str]) -> list[tuple[int, int]]:
    """The places of words that surely answer each other. Between languages, those are names and numbers."""
    counts, other_counts = Counter(leading), Counter(other)
    return [
        (block.a + step, block.b + step)
        for block in LCSseq.editops(leading, other).as_matching_blocks()
        for step, word in enumerate(leading[block.a : block.a + block.size])
        if block.size >= _SURE_RUN or (len(word) > 2 and counts[word] == other_counts[word])
    ]


def _snapped(offset: int, *choices: Sequence[int]) -> int:
    """The place nearest to an offset, from the first of these rising lists that has one within reach."""
    for places in choices:
        after = bisect_left(places, offset)
        near = [place for place in places[max(0, after - 1) : after + 1] if abs(place - offset) <= _REACH]
        if near:
            return min(near, key=lambda place: abs(place - offset))
    return offset
