"""64-bit hashes of many tokens at once. Unlike Python's own, they are the same in every process."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from hypref.text.code_points import Places, Points

Hashes = NDArray[np.uint64]

BASE = 0x9E3779B97F4A7C15
_INVERSE = pow(BASE, -1, 1 << 64)


def token_hashes(points: Points, starts: Places, stops: Places) -> Hashes:
    """Each token as a number in `BASE`, modulo 2⁶⁴: a difference of running sums, shifted back to the start.

    No token may begin at the first point.
    """
    bits = len(points).bit_length()
    sums = points.astype(np.uint64)
    sums *= _powers(BASE, bits)[: len(points)]
    sums.cumsum(out=sums)
    values = (sums.take(stops - 1) - sums.take(starts - 1)) * _powers(_INVERSE, bits).take(starts)
    hashes: Hashes = values * np.uint64(BASE) + (stops - starts).view(np.uint64)
    hashes ^= hashes >> np.uint64(32)  # or, joined into n-grams, the same letters cut elsewhere could collide
    return hashes


@cache
def _powers(base: int, bits: int) -> Hashes:
    return np.full(1 << bits, base, dtype=np.uint64).cumprod()
