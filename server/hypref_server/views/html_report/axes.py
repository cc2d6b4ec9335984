"""The axes of a report's plots: the histograms of line scores, and the systems' intervals."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hypref_server import Json

_MOST_BARS = 20
_MOST_TICKS = 5
_OUTLIERS = 0.01  # share of lines that may go into an open last bar: one looping line has a WER of 5,000%
_FAR_OUT = 3  # interquartile ranges from the other systems, beyond which one would squeeze their intervals
_FEWEST_FOR_QUARTILES = 8


def histogram_axis(figures: Sequence[float], unit: str) -> Json | None:
    """The bars' lower bounds and labels, and the ticks by their places among the bars' edges."""
    if not figures:
        return None
    edges = _edges(
        min(0.0, *figures), float(np.quantile(figures, 1 - _OUTLIERS, method="higher")), _MOST_BARS
    )
    bars, is_open = len(edges) - 1, max(figures) > edges[-1]
    labels = [f"{low:g}–{high:g}{unit}" for low, high in pairwise(edges)]
    if is_open:
        labels[-1] = f"{edges[-2]:g}{unit} and up"
    every = next(step for step in (1, 2, 4, 5) if bars / step <= _MOST_TICKS or step == 5)
    ticks = [
        (at, f"{edges[at]:g}{'+' if is_open and at == bars else ''}") for at in range(0, bars + 1, every)
    ]
    return {"lows": edges[:-1], "labels": labels, "ticks": ticks}


class IntervalAxis(NamedTuple):
    """The axis of the systems' intervals."""

    low: float
    high: float

    def place(self, figure: float) -> float:
        """How far along the axis a figure is, in percent; at its end if it lies beyond."""
        return round(100 * min(1, max(0, (figure - self.low) / (self.high - self.low))), 2)

    def ticks(self) -> list[float]:
        return [at for at in _edges(self.low, self.high, _MOST_TICKS + 1) if self.low <= at <= self.high]


def interval_axis(ranges: Sequence[Sequence[float]], higher_is_better: bool) -> IntervalAxis:
    """An axis for each system's score and the ends of its interval, but for systems far behind the rest."""
    if len(ranges) >= _FEWEST_FOR_QUARTILES:
        sign = 1 if higher_is_better else -1
        lower, upper = np.quantile([sign * figure for own in ranges for figure in own], [0.25, 0.75])
        ranges = [own for own in ranges if sign * own[0] >= lower - _FAR_OUT * (upper - lower)]
    figures = [figure for own in ranges for figure in own] or [0]
    low, high = min(figures), max(figures)
    return IntervalAxis(low, high if high - low > 1e-9 else low + 1)


def _edges(low: float, high: float, most: int) -> list[float]:
    """The edges of about `most` equal steps that cover `low..high`, at round numbers."""
    least = (high - low or 1) / most
    power = 10.0 ** math.floor(math.log10(least))
    step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least * (1 - 1e-9))
    first = math.floor(low / step)
    last = max(first + 1, math.ceil(round((high if high > low else low + 1) / step, 9)))
    return [round(place * step, 12) for place in range(first, last + 1)]
