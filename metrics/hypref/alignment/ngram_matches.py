"""Clipped n-gram matches for many texts at once, by sorting.

Each place of a text gets a key that packs its segment, its next symbols and its side. Once the keys are
sorted, equal n-grams of a segment are neighbours, for every order that the keys hold.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import count
from typing import cast

import numpy as np
from numpy.typing import NDArray

from hypref.text.code_points import code_points

Counts = NDArray[np.int64]
_Tallies = NDArray[np.int32]

_SYMBOLS_AT_ONCE = 32_000  # keeps the arrays in the processor's cache
_KEY_BITS = 63


def count_matches(texts: Sequence[Sequence[str]], orders: int, references: int = 1) -> Counts:
    """Clipped n-gram matches: a row for each hypothesis, and a column for each order.

    In `texts` each hypothesis precedes its references. They are all strings, for n-grams of characters,
    or all lists of words.
    """
    sides = 1 + references
    lengths = np.fromiter(map(len, texts), np.int64, len(texts)).reshape(-1, sides) + 1  # with an end mark
    matches = np.zeros((len(lengths), orders), dtype=np.int64)
    for start, end in _chunks(lengths.sum(axis=1).cumsum()):
        codes = _codes(texts[sides * start : sides * end], orders)
        # The hypotheses' end marks differ from the references', so nothing matches past an end.
        codes[lengths[start:end].cumsum().reshape(-1, sides) - 1] = np.arange(sides) > 0
        unmatched = list(_unmatched_by_order(codes, lengths[start:end], orders))
        matches[start:end] = lengths[start:end, :1] - np.transpose(unmatched)
    return matches


def _chunks(ends: Counts) -> Iterator[tuple[int, int]]:
    start = 0
    while start < len(ends):
        end = int(ends.searchsorted(ends[start] + _SYMBOLS_AT_ONCE))
        yield start, end
        start = end


def _codes(texts: Sequence[Sequence[str]], spare: int) -> Counts:
    """The symbols of all the texts, numbered from 2 without gaps.

    There is room for an end mark between the texts, and `spare` places after the last.
    """
    if isinstance(texts[0], str):
        points = code_points("\0".join(cast(Sequence[str], texts)) + "\0" * spare).astype(np.int64)
        used = np.zeros(points.max() + 1, dtype=np.bool_)
        used[points] = True
        alphabet, numbers = used.nonzero()[0], np.empty(len(used), dtype=np.int64)
        numbers[alphabet] = np.arange(2, len(alphabet) + 2)
        return numbers.take(points)
    words = [word for text in texts for word in (*text, "")] + [""] * spare
    numbered = dict(zip(dict.fromkeys(words), count(2)))
    return np.fromiter(map(numbered.__getitem__, words), np.int64, len(words))


def _unmatched_by_order(codes: Counts, lengths: Counts, orders: int) -> Iterator[_Tallies]:
    """For each order, how many places of each hypothesis begin no match. `lengths` are by segment and side.

    One sort mostly serves all orders. If the alphabet is too large for that, the n-grams so far are
    numbered, and the next sort extends those.
    """
    segments, sides = lengths.shape
    sizes = lengths.sum(axis=1)
    size, starts = sizes.sum(), sizes.cumsum() - sizes  # a segment's keys stay in its own stretch
    bits, side_bits = int(codes.max()).bit_length(), (sides - 1).bit_length()
    side = (np.arange(lengths.size, dtype=np.int32) % sides).repeat(lengths.ravel())
    keys, done = np.arange(segments).repeat(sizes), 0
    while True:
        fitting = min(orders - done, (_KEY_BITS - int(keys.max()).bit_length() - side_bits) // bits)
        for step in range(done, done + fitting):
            keys <<= bits
            keys |= codes[step : step + size]
        keys <<= side_bits
        keys |= side
        done += fitting
        if done < orders:
            places = keys.argsort()
            keys = keys.take(places)
        else:
            keys.sort()

        changes = np.full(size + 1, (1 << _KEY_BITS) - 1)
        np.bitwise_xor(keys[1:], keys[:-1], out=changes[1:-1])
        balances = _balances(keys.astype(side.dtype) & (1 << side_bits) - 1, sides)
        for unread in reversed(range(fitting)):
            is_new = changes >= 1 << side_bits + unread * bits
            yield _surplus(balances, is_new.nonzero()[0], starts)
        if done == orders:
            return
        keys[places] = is_new[:-1].cumsum()


def _balances(side: _Tallies, sides: int) -> _Tallies:
    """For each reference and place, how many more keys the hypothesis has had before that place."""
    balances = np.zeros((sides - 1, len(side) + 1), dtype=np.int32)
    is_reference = side == np.arange(1, sides, dtype=np.int32)[:, None]
    balances[:, 1:] = (side == 0).view(np.int8) - is_reference.view(np.int8)
    return balances.cumsum(axis=1, out=balances)


def _surplus(balances: _Tallies, bounds: Counts, starts: Counts) -> _Tallies:
    """By segment, the n-grams beyond the most that one reference has. `bounds` group the equal ones."""
    at_bounds = balances.take(bounds, axis=1)
    more = reduce(np.minimum, at_bounds[:, 1:] - at_bounds[:, :-1])
    return np.add.reduceat(np.maximum(more, 0, out=more), bounds.searchsorted(starts), dtype=np.int32)
