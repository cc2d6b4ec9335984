"""How far human raters agree with one another, and how sure their scores are. Segments are resampled."""

from collections.abc import Callable, Sequence, Set
from itertools import combinations
from typing import NamedTuple

import numpy as np

from hypref.significance.bootstrap import (
    ENOUGH_SEGMENTS,
    Interval,
    Resampling,
    Samples,
    draw_weights,
    interval_of,
)


class RaterFigure(NamedTuple):
    """A figure over some segments, with its 95% interval if they are enough for one."""

    value: float
    interval: Interval | None
    segments: int


def ratio(parts: Sequence[tuple[float, float]]) -> RaterFigure | None:
    """The sum of each segment's first number over that of its second, such as penalties over words."""
    return _bootstrap(parts, np.divide)


def span_f1(marked: Sequence[Sequence[Set[int]]]) -> RaterFigure | None:
    """F1 of the characters that each rater has marked in each segment, pooled over all pairs of raters."""
    pairs = (list(combinations(raters, 2)) for raters in marked if len(raters) > 1)
    return ratio(
        [(sum(2 * len(a & b) for a, b in own), sum(len(a) + len(b) for a, b in own)) for own in pairs]
    )


def krippendorff_alpha(scores: Sequence[Sequence[float]]) -> RaterFigure | None:
    """Krippendorff's alpha for interval data, from each segment's scores. Raters may skip segments."""
    shared = [np.array(own, dtype=float) for own in scores if len(own) > 1]
    if not shared:
        return None
    # Measured from one of them, equal scores leave no rounding error to be taken for a spread.
    offsets = [own - shared[0][0] for own in shared]
    return _bootstrap(
        [(len(own), own.sum(), own @ own, len(own) * own.var(ddof=1)) for own in offsets], _alpha
    )


def _alpha(count: Samples, total: Samples, squares: Samples, within: Samples) -> Samples:
    spread = squares - total**2 / count
    return np.where(spread > 1e-12 * squares, 1 - (within / count) / (spread / (count - 1)), np.nan)


def _bootstrap(rows: Sequence[Sequence[float]], figure: Callable[..., Samples]) -> RaterFigure | None:
    """A figure of the sums of the columns, with a row for each segment. None where it is undefined."""
    if not rows:
        return None
    table = np.array(rows, dtype=float)
    draws = draw_weights(len(rows), Resampling()) if len(rows) >= ENOUGH_SEGMENTS else ()
    with np.errstate(divide="ignore", invalid="ignore"):
        samples = figure(*np.vstack([table.sum(axis=0), *(weights @ table for weights in draws)]).T)
    samples[np.isinf(samples)] = np.nan
    return None if np.isnan(samples[0]) else RaterFigure(float(samples[0]), interval_of(samples), len(rows))
