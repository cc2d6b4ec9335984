"""Text as arrays, so that a rule about characters, or a hash of tokens, is applied to all at once."""

from collections.abc import Callable
from functools import cache
from mmap import mmap
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.uint32]
Places = NDArray[np.int64]
Kinds = NDArray[np.uint8]
Flags = NDArray[np.bool_]
Hashes = NDArray[np.uint64]

_Value = TypeVar("_Value", np.uint8, np.uint32)
_LONG_TEXT = 4000  # past this, numpy's fixed cost is repaid


def code_points(text: str) -> Points:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), dtype="<u4")


def text_of(points: Points) -> str:
    return points.astype("<u4", copy=False).tobytes().decode("utf-32-le", "surrogatepass")


def lower(text: str) -> str:
    """A text in lower case, sooner than by `str.lower` if it is long and not all ASCII."""
    return text.lower() if len(text) < _LONG_TEXT or text.isascii() else text_of(lower_points(text))


def lower_points(text: str) -> Points:
    """The code points of `text.lower()`."""
    if text.isascii() or "Σ" in text or "İ" in text:  # a table cannot: Σ depends on its place, İ becomes two
        return code_points(text.lower())
    return _LOWER.of(code_points(text))


def runs(flags: Flags) -> tuple[Places, Places]:
    """The start and stop of each run of True. The first and the last flag must be False."""
    starts, stops = (np.flatnonzero(flags[1:] != flags[:-1]) + 1).reshape(-1, 2).T.copy()
    return starts, stops


class CharacterTable(Generic[_Value]):
    """A value from 1 up for each character, which `value_of` is asked for when that is first met."""

    def __init__(self, value_of: Callable[[str], int], dtype: type[_Value]) -> None:
        self._value_of = value_of
        # Mapped, so that only the pages of the scripts that are met take memory.
        self._known: NDArray[_Value] = np.frombuffer(mmap(-1, 0x110000 * np.dtype(dtype).itemsize), dtype)

    def of(self, points: Points) -> NDArray[_Value]:
        values = self._known.take(points)
        if not values.all():
            unknown = np.flatnonzero(values == 0)
            new = np.flatnonzero(np.bincount(points[unknown])).tolist()
            self._known[new] = [self._value_of(chr(code)) for code in new]
            values[unknown] = self._known.take(points[unknown])
        return values


_LOWER = CharacterTable(lambda character: ord(character.lower()), np.uint32)


BASE = 0x9E3779B97F4A7C15
_INVERSE = pow(BASE, -1, 1 << 64)


def token_hashes(points: Points, starts: Places, stops: Places) -> Hashes:
    """A 64-bit hash of each token which, unlike Python's own, is the same in every process.

    It is the token as a number in `BASE`: a difference of running sums, shifted back to the start.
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
