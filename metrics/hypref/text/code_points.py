"""Text as arrays, so that a rule about characters is applied to all of them at once."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.uint32]
Places = NDArray[np.int64]
Kinds = NDArray[np.uint8]


def code_points(text: str) -> Points:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), dtype="<u4")


def runs(flags: NDArray[np.bool_]) -> tuple[Places, Places]:
    """The start and stop of each run of True. The first and the last flag must be False."""
    starts, stops = (np.flatnonzero(flags[1:] != flags[:-1]) + 1).reshape(-1, 2).T.copy()
    return starts, stops


class CharacterKinds:
    """Asks `kind_of` about each character once, when it is first met. Kinds count from 1."""

    def __init__(self, kind_of: Callable[[str], int]) -> None:
        self._kind_of = kind_of
        self._known = np.zeros(0x110000, dtype=np.uint8)

    def of(self, points: Points) -> Kinds:
        kinds = self._known.take(points)
        if not kinds.all():
            unknown = np.flatnonzero(kinds == 0)
            new = np.flatnonzero(np.bincount(points[unknown])).tolist()
            self._known[new] = [self._kind_of(chr(code)) for code in new]
            kinds[unknown] = self._known.take(points[unknown])
        return kinds
