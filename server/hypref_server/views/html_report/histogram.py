"""The axis of a histogram of line scores. histogram.js counts the lines and draws the bars."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from hypref_server import Json

_MOST_BARS = 20
_MOST_TICKS = 5
_OUTLIERS = 0.01  # share of lines that may go into an open last bar: one looping line has a WER of 5,000%


def histogram_axis(figures: Sequence[float], unit: str) -> Json | None:
    """The bars' lower bounds and labels, and the ticks by their places among the bars' edges."""
    if not figures:
        return None
    edges = _edges(min(0.0, *figures), float(np.quantile(figures, 1 - _OUTLIERS, method="higher")))
    bars, is_open = len(edges) - 1, max(figures) > edges[-1]
    labels = [f"{low:g}–{high:g}{unit}" for low, high in pairwise(edges)]
    if is_open:
        labels[-1] = f"{edges[-2]:g}{unit} and up"
    every = next(step for step in (1, 2, 4, 5) if bars / step <= _MOST_TICKS or step == 5)
    ticks = [
        (at, f"{edges[at]:g}{'+' if is_open and at == bars else ''}") for at in range(0, bars + 1, every)
    ]
    return {"lows": edges[:-1], "labels": labels, "ticks": ticks}


def _edges(low: float, high: float) -> list[float]:
    """The edges of bars that cover `low..high`, at round numbers."""
    least = (high - low or 1) / _MOST_BARS
    power = 10.0 ** math.floor(math.log10(least))
    step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least * (1 - 1e-9))
    first = math.floor(low / step)
    last = math.ceil(round((high if high > low else low + 1) / step, 9))
    return [round(place * step, 12) for place in range(first, last + 1)]
