"""Intervals and p-values by paired bootstrap resampling (Koehn, 2004), with the conventions of sacreBLEU."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hypref.metrics.base import Statistics
from hypref.scorer import Scorer
from hypref_server.engine.baseline import reference_order
from hypref_server.engine.evaluation import Evaluation

_CELLS_AT_ONCE = 1 << 21  # 16 MB of draws, whatever the size of the corpus
_TAIL = 40  # one resample in this many lies beyond each end of a 95% interval

Interval = tuple[float, float]
_Figures = NDArray[np.float64]  # NaN where undefined


class Resampling(NamedTuple):
    """With these, sacreBLEU's defaults, the same segments are drawn as there."""

    seed: int = 12345
    resamples: int = 1000


class Estimate(NamedTuple):
    """A metric's figure for one system, and its difference from the baseline's. None where undefined."""

    score: float | None
    interval: Interval | None
    delta: float | None
    delta_interval: Interval | None = None
    p_value: float | None = None


def estimate(evaluations: Sequence[Evaluation], resampling: Resampling) -> list[dict[str, Estimate]]:
    """For settled evaluations with the same references and metrics. The first is the baseline."""
    scorer = evaluations[0].scorer
    # Counts differ only by blank lines at the end, which add nothing where a file lacks them.
    orders = list(map(reference_order, evaluations))
    slots = {place: slot for slot, place in enumerate(sorted(set().union(*(o.values() for o in orders))))}
    size = len(slots)
    tables = [_statistics(each, order, slots) for each, order in zip(evaluations, orders, strict=True)]
    totals = np.concatenate(
        [[weights @ table for table in tables] for weights in draw_weights(size, resampling)], axis=1
    )
    samples = np.array([[_figures(scorer, row) for row in own] for own in totals])
    actual = [
        [metric.figure(scores[name]) for name, metric in scorer.metrics.items()]
        for scores in (evaluation.corpus_scores() for evaluation in evaluations)
    ]

    def one(system: int, column: int) -> Estimate:
        score, base = actual[system][column], actual[0][column]
        interval = interval_of(samples[system, :, column])
        delta = None if score is None or base is None else score - base
        if delta is None or not system:
            return Estimate(score, interval, delta)
        deltas = samples[system, :, column] - samples[0, :, column]
        return Estimate(score, interval, delta, interval_of(deltas), _p_value(deltas, delta))

    return [
        {name: one(system, column) for column, name in enumerate(scorer.metrics)}
        for system in range(len(evaluations))
    ]


def _statistics(evaluation: Evaluation, order: Mapping[int, int], slots: Mapping[int, int]) -> Statistics:
    """In the order of the reference, so that a draw is the same segment in every system."""
    table = np.zeros((len(slots), evaluation.scorer.width))
    scored = {slots[place]: row for index, place in order.items() if (row := evaluation.rows[index])}
    table[list(scored)] = evaluation.maker.statistics(list(scored.values()))
    return table


def draw_weights(size: int, resampling: Resampling) -> Iterator[NDArray[np.float64]]:
    """How often each segment is drawn: a row for each resample, a few rows at a time."""
    generator = np.random.default_rng(resampling.seed)
    at_once = max(1, _CELLS_AT_ONCE // max(1, size))
    for done in range(0, resampling.resamples, at_once):
        drawn = generator.integers(max(1, size), size=(min(at_once, resampling.resamples - done), size))
        yield np.array([np.bincount(row, minlength=size) for row in drawn], dtype=np.float64)


def _figures(scorer: Scorer, totals: NDArray[np.float64]) -> _Figures:
    scores = scorer.corpus_scores(totals.tolist())
    return np.array([metric.figure(scores[name]) for name, metric in scorer.metrics.items()], dtype=float)


def interval_of(samples: _Figures) -> Interval | None:
    ordered = np.sort(samples[~np.isnan(samples)])
    tail = len(ordered) // _TAIL
    return (float(ordered[tail]), float(ordered[~tail])) if len(ordered) else None


def _p_value(deltas: _Figures, actual: float) -> float | None:
    """How often the size of the difference strays from its mean by as much as the actual difference."""
    sizes = np.abs(deltas[~np.isnan(deltas)])
    if not len(sizes):
        return None
    # sacreBLEU leaves out ties, and so gives identical systems its smallest p-value. Here they get 1.
    as_extreme = int(np.count_nonzero(sizes - sizes.mean() >= abs(actual)))
    return (as_extreme + 1) / (len(sizes) + 1)
