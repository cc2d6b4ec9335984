"""Intervals and p-values by paired bootstrap resampling (Koehn, 2004), with the conventions of sacreBLEU."""

from collections.abc import Container, Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hypref.metrics.base import Statistics
from hypref.scorer import Scorer, Totals

_CELLS_AT_ONCE = 1 << 21  # 16 MB of draws, whatever the size of the corpus
_TAIL = 40  # one resample in this many lies beyond each end of a 95% interval

# With fewer segments, or fewer that differ, the bootstrap finds significance in next to nothing.
ENOUGH_SEGMENTS = 10
SIGNIFICANCE = 0.05

Outcome = Literal["better", "worse", "not significant", "too few lines", "the same", "undefined"]
Interval = tuple[float, float]
_Chosen = NDArray[np.bool_]  # for each segment
Samples = NDArray[np.float64]  # an actual figure, and then its value in each resample; NaN where undefined


class Resampling(NamedTuple):
    """The bootstrap's random draws. With the defaults, the same segments are drawn as in sacreBLEU."""

    seed: int = 12345
    resamples: int = 1000


class Estimate(NamedTuple):
    """A metric's figure for one system, and its difference from the baseline's. None where undefined.

    Both rest on the `segments` that the two have a score for, of which `differing` are scored otherwise.
    """

    score: float | None
    interval: Interval | None
    delta: float | None
    delta_interval: Interval | None
    p_value: float | None
    baseline_score: float | None
    segments: int
    differing: int

    def outcome(self, higher_is_better: bool) -> Outcome:
        """How the system fares against the baseline."""
        if self.delta is None:
            return "undefined"
        if not self.delta:
            return "the same"
        if self.p_value is None:
            return "too few lines"
        if self.p_value >= SIGNIFICANCE:
            return "not significant"
        return "better" if (self.delta > 0) == higher_is_better else "worse"


def paired_bootstrap(
    scorer: Scorer,
    tables: Sequence[Statistics],
    resampling: Resampling,
    incomparable: Container[tuple[int, str]] = (),
) -> list[dict[str, Estimate]]:
    """Each system's estimates, by metric, from its table of `scorer`'s statistics. The first is the baseline.

    A row is the same segment in every table. `incomparable` has the pairs of a system's index and a metric
    by which it must not be compared.
    """
    counted = {name: _shared_segments(scorer, name, tables, incomparable) for name in scorer.metrics}
    totals = _resample(tables, counted.values(), resampling)

    def figures(system: int, name: str, chosen: _Chosen) -> Samples:
        own = totals[chosen.tobytes()][system].tolist()
        return np.array([scorer.corpus_figure(name, row) for row in own], dtype=float)

    def one(system: int, name: str) -> Estimate:
        chosen, columns = counted[name][system], scorer.columns[name]
        differing = (tables[system][chosen, columns] != tables[0][chosen, columns]).any(axis=1)
        own = figures(system, name, chosen)
        base = figures(0, name, chosen) if system else None
        return _estimate(own, base, int(chosen.sum()), int(differing.sum()))

    return [{name: one(system, name) for name in scorer.metrics} for system in range(len(tables))]


def _estimate(own: Samples, base: Samples | None, segments: int, differing: int) -> Estimate:
    """An estimate from a system's samples, and the baseline's unless it is that itself."""
    deltas = own - (own if base is None else base)
    score, before, delta = map(actual, (own, own if base is None else base, deltas))
    enough = segments >= ENOUGH_SEGMENTS
    interval = interval_of(own) if enough and score is not None else None
    if base is None or delta is None or not enough or 0 < differing < ENOUGH_SEGMENTS:
        return Estimate(score, interval, delta, None, None, before, segments, differing)
    tested = interval_of(deltas), _p_value(deltas)
    return Estimate(score, interval, delta, *tested, before, segments, differing)


def _shared_segments(
    scorer: Scorer, name: str, tables: Sequence[Statistics], incomparable: Container[tuple[int, str]]
) -> list[_Chosen]:
    """For each system, the segments that it and the baseline have scores for; for the baseline, all those."""
    baseline, *others = (scorer.has_scores(name, table) for table in tables)
    shared = [baseline & own & ((n, name) not in incomparable) for n, own in enumerate(others, start=1)]
    alone = scorer.has_scores(name, tables[0], stale_too=True)
    return [np.any(shared, axis=0) if np.any(shared) else alone, *shared]


def _resample(
    tables: Sequence[Statistics], choices: Iterable[Sequence[_Chosen]], resampling: Resampling
) -> dict[bytes, list[Statistics]]:
    """For each distinct choice of segments and each system: the actual totals, then those of each draw."""
    totals = {}
    for key, chosen in {each.tobytes(): each for own in choices for each in own}.items():
        parts = [table[chosen] for table in tables]
        draws = [[weights @ part for part in parts] for weights in draw_weights(len(parts[0]), resampling)]
        totals[key] = [np.vstack([_sum(part), *own]) for part, *own in zip(parts, *draws, strict=True)]
    return totals


def _sum(rows: Statistics) -> list[float]:
    """The rows' totals as `score` adds them up, to the last digit."""
    totals = Totals(rows.shape[1])
    totals.add(rows)
    return totals.values()


def draw_weights(size: int, resampling: Resampling) -> Iterator[NDArray[np.float64]]:
    """How often each segment is drawn: a row for each resample, a few rows at a time."""
    generator = np.random.default_rng(resampling.seed)
    at_once = max(1, _CELLS_AT_ONCE // max(1, size))
    for done in range(0, resampling.resamples, at_once):
        drawn = generator.integers(max(1, size), size=(min(at_once, resampling.resamples - done), size))
        yield np.array([np.bincount(row, minlength=size) for row in drawn], dtype=np.float64)


def actual(samples: Samples) -> float | None:
    """The figure itself, before any resampling."""
    return None if np.isnan(samples[0]) else float(samples[0])


def _resampled(samples: Samples) -> NDArray[np.float64]:
    return samples[1:][~np.isnan(samples[1:])]


def interval_of(samples: Samples) -> Interval | None:
    """The 95% percentile interval."""
    ordered = np.sort(_resampled(samples))
    tail = len(ordered) // _TAIL
    return (float(ordered[tail]), float(ordered[~tail])) if len(ordered) else None


def _p_value(deltas: Samples) -> float | None:
    """How often the size of the difference strays from its mean by as much as the actual difference."""
    sizes = np.abs(_resampled(deltas))
    if not len(sizes):
        return None
    # sacreBLEU leaves out ties, and so gives identical systems its smallest p-value. Here they get 1.
    as_extreme = int(np.count_nonzero(sizes - sizes.mean() >= abs(deltas[0])))
    return (as_extreme + 1) / (len(sizes) + 1)
