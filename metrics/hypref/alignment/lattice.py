"""The cheapest alignment of two word lattices, which chooses a path through each."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_MOST_CELLS = 50_000_000
_CELLS_OF_A_RUN = 500  # that take as long as starting a run does
_NEVER = 1 << 29


class Arc(NamedTuple):
    """A word of a lattice. Arcs are listed after those that lead to them, and the first is the start."""

    word: str | None  # None for no word
    skip: int  # what it costs to leave it unpaired
    follows: Sequence[int]


class Lattice(NamedTuple):
    arcs: Sequence[Arc]
    ends: Sequence[int]


def cheapest_paths(
    hypothesis: Lattice, reference: Lattice, substitution: int
) -> tuple[set[int], set[int]] | None:
    """The arcs of each lattice on their cheapest alignment; None if the table would be too large.

    Ties go as in sclite: from the end, a pair, an insertion, a deletion, and each from the first arc.
    """
    table = _table(hypothesis.arcs, reference.arcs, substitution)
    if table is None:
        return None

    def cheapest(rows: Sequence[int], columns: Sequence[int], step: int) -> tuple[int, int, int]:
        cells = ((table.item(row, column) + step, row, column) for row in rows for column in columns)
        return min(cells, default=(_NEVER, 0, 0))

    _, row, column = cheapest(reference.ends, hypothesis.ends, 0)
    said, wanted = set(), set()
    while row or column:
        said.add(column)
        wanted.add(row)
        there, here = reference.arcs[row], hypothesis.arcs[column]
        pairing = _NEVER if None in (here.word, there.word) else substitution * (here.word != there.word)
        ways = (
            cheapest(there.follows, here.follows, pairing),
            cheapest([row], here.follows, here.skip),
            cheapest(there.follows, [column], there.skip),
        )
        _, row, column = min(ways, key=lambda way: way[0])
    return said, wanted


def _table(columns: Sequence[Arc], rows: Sequence[Arc], substitution: int) -> NDArray[np.int32] | None:
    """The least cost up to each two arcs. A run of columns without a branch is filled at once."""
    heads = [at for at, arc in enumerate(columns) if list(arc.follows) != [at - 1]]
    if len(rows) * (len(columns) + _CELLS_OF_A_RUN * len(heads)) > _MOST_CELLS:
        return None
    numbers: dict[str | None, int] = {}
    words = np.array([numbers.setdefault(arc.word, len(numbers)) for arc in columns])
    differing = np.where(words == numbers[None], _NEVER, substitution)
    inserted = np.cumsum([arc.skip for arc in columns])
    table = np.empty((len(rows), len(columns)), np.int32)
    for row, arc in enumerate(rows):
        cells = np.full(len(columns), _NEVER)
        if arc.follows:
            above = table[list(arc.follows)].min(axis=0)
            cells[:] = above + arc.skip
        else:
            cells[0] = 0
        if arc.word is not None:
            diagonal = np.concatenate([[0], above[:-1]])
            for head in heads[1:]:
                diagonal[head] = above[list(columns[head].follows)].min()
            pairing = np.where(words == numbers.get(arc.word, -1), 0, differing)
            np.minimum(cells, diagonal + pairing, out=cells)
        for head, stop in pairwise([*heads, len(columns)]):
            entries = (cells[before] + columns[head].skip for before in columns[head].follows)
            cells[head] = min([cells[head], *entries])
            run = slice(head, stop)
            cells[run] = np.minimum.accumulate(cells[run] - inserted[run]) + inserted[run]
        table[row] = cells
    return table
