"""Clipped n-gram matches for many pairs of texts at once, by sorting."""

from collections.abc import Iterator, Sequence
from itertools import chain, count
from typing import cast

import numpy as np
from numpy.typing import NDArray

from hypref.text.code_points import code_points

Counts = NDArray[np.int64]

_SYMBOLS_AT_ONCE = 30_000  # keeps the arrays in the processor's cache


def count_matches(texts: Sequence[Sequence[str]], orders: int, references: int = 1) -> Counts:
    """Clipped n-gram matches: a row for each hypothesis, and a column for each order.

    In `texts` each hypothesis precedes its references. They are all strings, for n-grams of characters,
    or all lists of words.
    """
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    sides = 1 + references
    matches = np.zeros((len(texts) // sides, orders), dtype=np.int64)
    for start, end in _chunks(lengths.cumsum()[references::sides]):
        own = lengths[sides * start : sides * end]
        if orders and own.any():
            codes = _codes(texts[sides * start : sides * end])
            bits = (int(codes.max()) + 1).bit_length()
            fits = references == 1 and (end - start).bit_length() + orders * bits + 1 <= 63
            matches[start:end] = (
                _in_one_sort(codes, own, orders, bits) if fits else _order_by_order(codes, own, orders, sides)
            )
    return matches


def _chunks(ends: Counts) -> Iterator[tuple[int, int]]:
    start = 0
    while start < len(ends):
        end = int(ends.searchsorted(ends[start] + _SYMBOLS_AT_ONCE))
        yield start, end
        start = end


def _codes(texts: Sequence[Sequence[str]]) -> Counts:
    """The symbols of all the texts, numbered from 1 without gaps."""
    if isinstance(texts[0], str):
        points = code_points("".join(cast(Sequence[str], texts))).astype(np.int64)
        numbers = np.zeros(points.max() + 1, dtype=np.int64)
        numbers[points] = 1
        alphabet = np.flatnonzero(numbers)
        numbers[alphabet] = np.arange(1, len(alphabet) + 1)
        return numbers.take(points)
    words = list(chain.from_iterable(texts))
    numbered = dict(zip(dict.fromkeys(words), count(1)))
    return np.fromiter(map(numbered.__getitem__, words), np.int64, len(words))


def _in_one_sort(codes: Counts, lengths: Counts, orders: int, bits: int) -> Counts:
    """The matches of every order from one sort, of keys that pack pair, next symbols and side."""
    # Texts are padded, each side with a code of its own, so that nothing matches past an end.
    texts = np.arange(len(lengths))
    owners = np.repeat(texts, lengths + orders)
    padded = (owners & 1) * ((1 << bits) - 1)
    places = np.arange(len(codes)) + np.repeat(texts * orders, lengths)
    padded[places] = codes
    size = len(padded) - orders
    keys = owners[:size] >> 1
    for step in range(orders):
        keys <<= bits
        keys |= padded[step : step + size]
    keys = (keys << 1 | owners[:size] & 1)[places]
    keys.sort()

    differences = np.concatenate([[1 << 62], keys[1:] ^ keys[:-1], [1 << 62]])
    # In a group of equal n-grams all are matched but the surplus of one side over the other.
    balance = np.concatenate([[0], (2 * (keys & 1) - 1).cumsum()])
    pair_sizes = lengths[::2] + lengths[1::2]
    filled = np.flatnonzero(pair_sizes)
    pair_starts = (pair_sizes.cumsum() - pair_sizes)[filled]
    unmatched = np.zeros((len(lengths) // 2, orders), dtype=np.int64)
    for order in range(orders):
        bounds = np.flatnonzero(differences >= 2 << bits * (orders - 1 - order))
        at_bounds = balance.take(bounds)
        surplus = np.abs(at_bounds[1:] - at_bounds[:-1])
        unmatched[filled, order] = np.add.reduceat(surplus, bounds.searchsorted(pair_starts))
    return (pair_sizes[:, None] - unmatched) // 2


def _order_by_order(codes: Counts, lengths: Counts, orders: int, sides: int) -> Counts:
    """The matches for several references or large alphabets. Only matched n-grams are extended."""
    owners = np.repeat(np.arange(len(lengths)), lengths)
    ends = np.repeat(lengths.cumsum(), lengths)
    places = np.arange(len(codes))
    ngrams = owners // sides  # so far only the segment
    matches = np.zeros((len(lengths) // sides, orders), dtype=np.int64)
    for order in range(orders):
        keys = ngrams * (int(codes.max()) + 1) + codes[places + order]
        distinct, ngrams = np.unique(keys, return_inverse=True)
        segment, side = np.divmod(owners[places], sides)
        cells = side * len(distinct) + ngrams
        counts = np.bincount(cells, minlength=sides * len(distinct)).reshape(sides, -1)
        matched = np.minimum(counts[0], counts[1:].max(axis=0))
        segments = np.empty(len(distinct), dtype=np.int64)
        segments[ngrams] = segment
        matches[:, order] = np.bincount(segments, matched, len(matches))
        extensible = (matched[ngrams] > 0) & (places + order + 1 < ends[places])
        places, ngrams = places[extensible], ngrams[extensible]
    return matches
