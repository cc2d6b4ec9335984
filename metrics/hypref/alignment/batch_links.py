"""The links of `link_words` for many pairs of texts at once.

A cell is a pair of equal words. A run of cells that outranks all that it competes with is linked whatever
happens elsewhere, so each round links all such runs together, and a few rounds settle a whole corpus.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hypref.alignment.links import Link, link_words
from hypref.text.code_points import Flags, Places, code_points

_POSITION_BITS = 10  # a longer line is linked on its own
_MOST_CELLS_A_WORD = 8  # and so is one that loops


class _Words(NamedTuple):
    """One side's words. A place is an index into all its texts."""

    lengths: Places  # of each text
    pair: Places  # by place, as are the rest
    position: Places  # in its own text
    key: Places  # the same for equal words of one pair


def link_many(hypotheses: Sequence[str], references: Sequence[str]) -> list[list[Link]]:
    """The links of each pair, for texts with one character for each word."""
    here, there = _words(hypotheses), _words(references)
    i, j, is_left = _cells(here, there)
    partners = _partners(here, there, i, j)
    linked = np.flatnonzero(partners >= 0)
    links = list(zip(here.position[linked].tolist(), there.position[partners[linked]].tolist(), strict=True))
    bounds = here.pair[linked].searchsorted(np.arange(len(hypotheses) + 1)).tolist()
    by_pair = [links[start:stop] for start, stop in pairwise(bounds)]
    for pair in np.flatnonzero(is_left).tolist():
        by_pair[pair] = link_words(list(hypotheses[pair]), list(references[pair]))
    return by_pair


def _words(texts: Sequence[str]) -> _Words:
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    pair = np.arange(len(texts)).repeat(lengths)
    return _Words(lengths, pair, _counting_to(lengths), pair << 32 | code_points("".join(texts)))


def _counting_to(lengths: Places) -> Places:
    """`range(length)` for each length, in a row."""
    starts: Places = lengths.cumsum() - lengths
    return np.arange(lengths.sum(), dtype=np.int64) - starts.repeat(lengths)


def _cells(here: _Words, there: _Words) -> tuple[Places, Places, Flags]:
    """The two places of each cell, diagonal by diagonal; and, which pairs are left out."""
    by_key = there.key.argsort()
    first, last = (there.key[by_key].searchsorted(here.key, side) for side in ("left", "right"))
    loops = np.bincount(here.pair, last - first, len(here.lengths)) > _MOST_CELLS_A_WORD * here.lengths
    is_left = loops | (np.maximum(here.lengths, there.lengths) >= 1 << _POSITION_BITS)
    counts = (last - first) * ~is_left[here.pair]
    i, j = np.arange(len(counts)).repeat(counts), by_key[first.repeat(counts) + _counting_to(counts)]
    cells = np.sort((j - i) << 32 | i)
    i = cells & (1 << 32) - 1
    return i, i + (cells >> 32), is_left


def _partners(here: _Words, there: _Words, i: Places, j: Places) -> Places:
    """For each place of the hypotheses, the place of the references that it is linked to, or -1."""
    pair, own, other = here.pair[i], here.position[i], there.position[j]
    off_diagonal = np.abs(own * there.lengths[pair] - other * here.lengths[pair])
    tie_break = (off_diagonal << _POSITION_BITS | own) << _POSITION_BITS | other
    partners, is_taken = np.full(len(here.pair), -1), np.zeros(len(there.pair), dtype=np.bool_)
    while len(i):
        follows = (np.diff(i, prepend=0) == 1) & (np.diff(j, prepend=-2) == 1)
        starts = np.flatnonzero(~follows | (here.position[i] == 0))  # no run goes on into the next text
        lengths = np.diff(starts, append=len(i))
        ranks = (tie_break[starts] - (lengths << 4 * _POSITION_BITS)).repeat(lengths)
        leads = _is_least(ranks, i, len(partners)) & _is_least(ranks, j, len(is_taken))
        wins = np.logical_and.reduceat(leads, starts).repeat(lengths)
        partners[i[wins]], is_taken[j[wins]] = j[wins], True
        is_open = (partners[i] < 0) & ~is_taken[j]
        i, j, tie_break = i[is_open], j[is_open], tie_break[is_open]
    return partners


def _is_least(ranks: Places, places: Places, size: int) -> Flags:
    """Whether each rank, which is below 0, is the least of all at its place."""
    least = np.zeros(size, dtype=np.int64)
    np.minimum.at(least, places, ranks)
    return np.asarray(least[places] == ranks)
