"""Rows of the edit distance table, each held in two integers (Myers 1999, Hyyrö 2001).

Neighbouring cells differ by at most one, so a row is its first cell and two masks: bit k says
whether cell k + 1 is above or below cell k. A whole row then follows from the last in a few operations.
"""

from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class BitRow(NamedTuple):
    first: int
    rises: int
    falls: int


def place_masks(words: Sequence[Hashable]) -> dict[Hashable, int]:
    """For each word, a bit for each place at which it stands."""
    masks: dict[Hashable, int] = {}
    for index, word in enumerate(words):
        masks[word] = masks.get(word, 0) | 1 << index
    return masks


def cheapest_path(hypothesis: str, reference: str, places: dict[Hashable, int]) -> str:
    """The cheapest edits, as `Beam.path` writes them. `places` are the reference's `place_masks`.

    The way back needs no cell's value, only whether it equals its diagonal's or exceeds the one above.
    """
    rises = everything = (1 << len(reference)) - 1
    falls = 0
    rows = []
    for word in hypothesis:
        equal = places.get(word, 0)
        same_as_diagonal = (((equal & rises) + rises) ^ rises) | equal | falls
        grew = (falls | (same_as_diagonal | rises) ^ everything) << 1 | 1
        rises = ((same_as_diagonal & rises) << 1 | (same_as_diagonal | grew) ^ everything) & everything
        falls = same_as_diagonal & grew & everything
        rows.append((same_as_diagonal, grew))

    i, j = len(hypothesis) - 1, len(reference) - 1
    steps = ""
    while i >= 0 and j >= 0:
        if hypothesis[i] == reference[j]:
            steps, i, j = "m" + steps, i - 1, j - 1
        elif not rows[i][0] >> j & 1:
            steps, i, j = "s" + steps, i - 1, j - 1
        elif rows[i][1] >> j & 2:
            steps, i = "i" + steps, i - 1
        else:
            steps, j = "d" + steps, j - 1
    return "i" * (i + 1) + "d" * (j + 1) + steps


class DistanceRows:
    """The rows of a table of edit distances, held as bits.

    Cell k of a row is the distance between the words read so far and `columns[:k]`.
    """

    def __init__(self, columns: Sequence[Hashable]) -> None:
        self._size = len(columns)
        self._all = (1 << self._size) - 1
        self._places = place_masks(columns)
        self.start = BitRow(0, self._all, 0)

    def after(self, row: BitRow, words: Iterable[Hashable]) -> BitRow:
        first, rises, falls = row
        places, everything = self._places, self._all
        for word in words:
            equal = places.get(word, 0)
            same_as_diagonal = (((equal & rises) + rises) ^ rises) | equal | falls
            grew = (falls | (same_as_diagonal | rises) ^ everything) << 1 | 1
            shrank = (same_as_diagonal & rises) << 1
            rises = (shrank | (same_as_diagonal | grew) ^ everything) & everything
            falls = same_as_diagonal & grew & everything
            first += 1
        return BitRow(first, rises, falls)

    def cells(self, row: BitRow) -> NDArray[np.int32]:
        steps = np.empty(self._size + 1, dtype=np.int32)
        steps[0] = row.first
        steps[1:] = self._bits(row.rises) - self._bits(row.falls)
        return steps.cumsum(dtype=np.int32)

    def lowest(self, rows: Iterable[BitRow]) -> BitRow:
        """The minimum of these rows, cell by cell."""
        cells = np.minimum.reduce([self.cells(row) for row in rows])
        steps = np.diff(cells)
        return BitRow(int(cells[0]), _mask(steps > 0), _mask(steps < 0))

    def _bits(self, mask: int) -> NDArray[np.int8]:
        packed = np.frombuffer(mask.to_bytes(self._size // 8 + 1, "little"), dtype=np.uint8)
        return np.unpackbits(packed, count=self._size, bitorder="little").view(np.int8)


def _mask(flags: NDArray[np.bool_]) -> int:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")
