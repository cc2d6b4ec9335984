"""The distribution of a metric's line scores, laid out for an SVG."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

WIDTH, HEIGHT = 300, 90
_MOST_BARS = 20
_MOST_TICKS = 5
_OUTLIERS = 0.01  # share of lines that may go into an open last bar: one looping line has a WER of 5,000%


class Bar(NamedTuple):
    """A bar for the figures from `low` up to `high`, which is left out. The last bar has no `high`."""

    low: float
    high: float | None
    label: str
    lines: int
    baseline_lines: int
    x: float
    height: float


class Histogram(NamedTuple):
    """One system's bars and axis."""

    bars: list[Bar]
    bar_width: float
    ticks: list[tuple[float, str]]
    tallest: int
    baseline_outline: str  # an SVG path; empty for the baseline itself


def histograms(systems: Sequence[Sequence[float]], unit: str) -> list[Histogram]:
    """A histogram of each system's figures, on the same axes. The first system is the baseline."""
    values = np.concatenate(systems)
    if not len(values):
        return []
    edges = _edges(min(0.0, values.min()), np.quantile(values, 1 - _OUTLIERS, method="higher"))
    last = len(edges) - 2
    places = ((np.searchsorted(edges, own, side="right") - 1).clip(0, last) for own in systems)
    counts = [np.bincount(own, minlength=last + 1).tolist() for own in places]
    tallest, width = max(map(max, counts)), WIDTH / (last + 1)
    is_open = values.max() > edges[-1]
    labels = [f"{low:g}–{high:g}{unit}" for low, high in pairwise(edges)]
    if is_open:
        labels[-1] = f"{edges[-2]:g}{unit} and up"
    every = next(step for step in (1, 2, 4, 5) if (last + 1) / step <= _MOST_TICKS or step == 5)
    ticks = [
        (place * width, f"{edges[place]:g}{'+' if is_open and place > last else ''}")
        for place in range(0, len(edges), every)
    ]

    def height(count: int) -> float:
        return max(1.0, HEIGHT * count / tallest) if count else 0.0

    def bars(own: list[int]) -> list[Bar]:
        columns = zip(edges, [*edges[1:-1], None], labels, own, counts[0], strict=False)
        return [Bar(*column, place * width, height(column[3])) for place, column in enumerate(columns)]

    outline = "".join(f"V{HEIGHT - height(count):.1f}h{width:.2f}" for count in counts[0])
    return [
        Histogram(bars(own), width, ticks, tallest, f"M0 {HEIGHT}{outline}V{HEIGHT}" if place else "")
        for place, own in enumerate(counts)
    ]


def _edges(low: float, high: float) -> list[float]:
    """The edges of bars that cover `low..high`, at round numbers."""
    least = (high - low or 1) / _MOST_BARS
    power = 10.0 ** math.floor(math.log10(least))
    step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least * (1 - 1e-9))
    first = math.floor(low / step)
    last = math.ceil(round((high if high > low else low + 1) / step, 9))
    return [round(place * step, 12) for place in range(first, last + 1)]
