"""Sums of statistics that are the same whatever was added and taken away on the way."""

import numpy as np

from hypref.metrics.base import Statistics

_FRACTION_BITS = 50
_ROWS_AT_ONCE = 1 << (62 - _FRACTION_BITS)  # as many as int64 can sum


class Totals:
    """The sums of rows of statistics, in fixed point: floats would round differently for each order."""

    def __init__(self, width: int) -> None:
        self._sums = [0] * width

    def add(self, rows: Statistics, sign: int = 1) -> None:
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            fractions, wholes = np.modf(rows[start : start + _ROWS_AT_ONCE])
            whole_sums = wholes.astype(np.int64).sum(axis=0).tolist()
            fraction_sums = np.rint(np.ldexp(fractions, _FRACTION_BITS)).astype(np.int64).sum(axis=0).tolist()
            self._sums = [
                total + sign * ((whole << _FRACTION_BITS) + fraction)
                for total, whole, fraction in zip(self._sums, whole_sums, fraction_sums, strict=True)
            ]

    def subtract(self, rows: Statistics) -> None:
        self.add(rows, sign=-1)

    def values(self) -> list[float]:
        return [total / (1 << _FRACTION_BITS) for total in self._sums]
