"""Text as arrays, so that a rule about characters is applied to all of them at once."""

from collections.abc import Callable
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.uint32]
Places = NDArray[np.int64]
Kinds = NDArray[np.uint8]

_Value = TypeVar("_Value", np.uint8, np.uint32)
_LONG_TEXT = 4000  # past this, numpy's fixed cost is repaid


def code_points(text: str) -> Points:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), dtype="<u4")


def text_of(points: Points) -> str:
    return points.astype("<u4", copy=False).tobytes().decode("utf-32-le", "surrogatepass")


def lower(text: str) -> str:
    """`text.lower()`, which is slow on a long text that is not all ASCII."""
    return text.lower() if len(text) < _LONG_TEXT or text.isascii() else text_of(lower_points(text))


def lower_points(text: str) -> Points:
    """Of `text.lower()`. A table serves all characters but two: Σ depends on its place, and İ becomes two."""
    if text.isascii() or "Σ" in text or "İ" in text:
        return code_points(text.lower())
    return _LOWER.of(code_points(text))


def runs(flags: NDArray[np.bool_]) -> tuple[Places, Places]:
    """The start and stop of each run of True. The first and the last flag must be False."""
    starts, stops = (np.flatnonzero(flags[1:] != flags[:-1]) + 1).reshape(-1, 2).T.copy()
    return starts, stops


class CharacterTable(Generic[_Value]):
    """Asks `value_of` about each character once, when it is first met. Values count from 1."""

    def __init__(self, value_of: Callable[[str], int], dtype: type[_Value]) -> None:
        self._value_of = value_of
        self._known: NDArray[_Value] = np.zeros(0x110000, dtype=dtype)

    def of(self, points: Points) -> NDArray[_Value]:
        values = self._known.take(points)
        if not values.all():
            unknown = np.flatnonzero(values == 0)
            new = np.flatnonzero(np.bincount(points[unknown])).tolist()
            self._known[new] = [self._value_of(chr(code)) for code in new]
            values[unknown] = self._known.take(points[unknown])
        return values


_LOWER = CharacterTable(lambda character: ord(character.lower()), np.uint32)
