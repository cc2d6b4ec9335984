"""Longest common subsequences of words, for ROUGE-L and ROUGE-Lsum."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from rapidfuzz.distance import LCSseq

_MIRRORED_BYTES = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


class Shared(NamedTuple):
    """The positions of the words that two texts share, counted through all the sentences of a side."""

    hypothesis: list[int]
    reference: list[int]


def lcs(hypothesis: str, reference: str) -> Shared:
    """The longest common subsequence of two texts with a character for each word."""
    blocks = LCSseq.editops(hypothesis, reference).as_matching_blocks()
    return Shared(
        [block.a + step for block in blocks for step in range(block.size)],
        [block.b + step for block in blocks for step in range(block.size)],
    )


def union_lcs(hypothesis: Sequence[list[str]], reference: Sequence[list[str]]) -> Shared:
    """The words in the longest common subsequence of any sentence of one side with any of the other.

    Of equally long ones it takes that of ROUGE-1.5.5 and rouge-score, which changes the union: from the
    ends backwards, pair equal words, or else drop the reference's word unless that loses a match.
    """
    table = _BitTable(reference, set(chain.from_iterable(hypothesis)))
    used: list[int] = []
    taken = start = 0
    for sentence in hypothesis:
        for index, paired in table.trace(sentence):
            used.append(start + index)
            taken |= paired
        start += len(sentence)
    return Shared(sorted(used), table.positions(taken))


class _BitTable:
    """The LCS table against all the reference's sentences at once, a column to an integer.

    Each reference word is a bit, and a spare bit between sentences stops carries. A column has a 0
    where the subsequence grows (Hyyrö, 2004). Tracing back also moves by carries, so it works on
    mirror images, in which a sentence's last word is its lowest bit.
    """

    def __init__(self, sentences: Sequence[list[str]], wanted: set[str]) -> None:
        self._bits: list[int] = []
        self._equal: dict[str, int] = {}
        self._words = last_words = 0
        start = 1
        for sentence in filter(None, sentences):
            for bit, word in enumerate(sentence, start):
                self._bits.append(bit)
                if word in wanted:
                    self._equal[word] = self._equal.get(word, 0) | 1 << bit
            self._words |= ((1 << len(sentence)) - 1) << start
            last_words |= 1 << self._bits[-1]
            start += len(sentence) + 1
        self._size = start // 8 + 1
        self._last_words = self._mirror(last_words)
        self._mirrored_equal = {word: self._mirror(bits) for word, bits in self._equal.items()}

    def trace(self, sentence: list[str]) -> list[tuple[int, int]]:
        """Each word of `sentence` that is paired, with the mirrored bits of its partners."""
        columns = []
        column = self._words
        flat = self._mirror(column)
        for word in sentence:
            if equal := column & self._equal.get(word, 0):
                column = ((column + equal) | (column - equal)) & self._words
                flat = self._mirror(column)
            columns.append(flat)

        pairs = []
        cursors = self._last_words  # one for each reference sentence
        for index in reversed(range(len(sentence))):
            equal = self._mirrored_equal.get(sentence[index], 0)
            droppable = columns[index] ^ (columns[index] & equal)
            carried = droppable + cursors
            cursors = carried ^ (carried & droppable)
            if paired := cursors & equal:
                pairs.append((index, paired))
                cursors += paired
        return pairs

    def positions(self, mirrored: int) -> list[int]:
        digits = f"{mirrored:0{8 * self._size}b}"
        return [position for position, bit in enumerate(self._bits) if digits[bit] == "1"]

    def _mirror(self, bits: int) -> int:
        return int.from_bytes(bits.to_bytes(self._size, "little").translate(_MIRRORED_BYTES), "big")
