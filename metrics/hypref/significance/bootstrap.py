"""Intervals and p-values by paired bootstrap resampling (Koehn, 2004), with the conventions of sacreBLEU."""

from collections.abc import Container, Hashable, Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hypref.metrics.base import Statistics
from hypref.scorer import Scorer, Totals

_CELLS_AT_ONCE = 1 << 21  # 16 MB of draws, whatever the size of the corpus
_TAIL = 40  # one resample in this many lies beyond each end of a 95% interval

# With fewer segments or documents, or fewer that differ, the bootstrap finds significance in next to nothing.
ENOUGH_SEGMENTS = 10
SIGNIFICANCE = 0.05
FEWEST_RESAMPLES, MOST_RESAMPLES = _TAIL, 1_000_000  # fewer have no 95% interval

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


class Bootstrap:
    """Systems' figures in the same resamples, from which any two can be compared without drawing again.

    Each system has a table of `scorer`'s statistics, and a row is the same segment in every table. With
    `documents`, which has each row's, whole documents are drawn. `incomparable` has the pairs of a system's
    index and a metric whose scores may be another system's.
    """

    def __init__(
        self,
        scorer: Scorer,
        tables: Sequence[Statistics],
        resampling: Resampling,
        documents: Sequence[Hashable] | None = None,
        incomparable: Container[tuple[int, str]] = (),
    ) -> None:
        self.scorer, self.tables, self.resampling = scorer, tables, resampling
        self._documents = None if documents is None else numbered(documents)
        self._scored = {
            (system, name): scorer.has_scores(name, table) & ((system, name) not in incomparable)
            for system, table in enumerate(tables)
            for name in scorer.metrics
        }
        self._samples: dict[tuple[int, str, bytes], Samples] = {}

    def alone(self, metric: str, system: int) -> Estimate:
        """A system's figure, on all the segments that it has a score for."""
        return self._estimate(metric, system, None, self._scored[system, metric])

    def paired(self, metric: str, system: int, baseline: int) -> Estimate:
        """A system against a baseline, on the segments that both have a score for."""
        shared = self._scored[system, metric] & self._scored[baseline, metric]
        return self._estimate(metric, system, baseline, shared)

    def against_first(self) -> list[dict[str, Estimate]]:
        """Each system's estimates by metric, with the first as the baseline."""
        others = range(1, len(self.tables))

        def baseline(name: str) -> Estimate:
            shared = [self._scored[0, name] & self._scored[system, name] for system in others]
            own = self.scorer.has_scores(name, self.tables[0], stale_too=True)
            return self._estimate(name, 0, None, np.any(shared, axis=0) if np.any(shared) else own)

        compared = [{name: self.paired(name, system, 0) for name in self.scorer.metrics} for system in others]
        return [{name: baseline(name) for name in self.scorer.metrics}, *compared]

    def _estimate(self, metric: str, system: int, baseline: int | None, chosen: _Chosen) -> Estimate:
        other, columns = system if baseline is None else baseline, self.scorer.columns[metric]
        own, base = (self._figures(metric, each, chosen) for each in (system, other))
        differing = chosen & (self.tables[system][:, columns] != self.tables[other][:, columns]).any(axis=1)
        score, before, delta = map(actual, (own, base, own - base))
        enough = self._draws_from(chosen) >= ENOUGH_SEGMENTS
        interval = interval_of(own) if enough and score is not None else None
        counts = int(chosen.sum()), int(differing.sum())
        if (
            baseline is None
            or delta is None
            or not enough
            or 0 < self._draws_from(differing) < ENOUGH_SEGMENTS
        ):
            return Estimate(score, interval, delta, None, None, before, *counts)
        return Estimate(
            score, interval, delta, interval_of(own - base), _p_value(own - base), before, *counts
        )

    def _draws_from(self, chosen: _Chosen) -> int:
        """How many segments these are, or how many documents they are in."""
        return int(chosen.sum()) if self._documents is None else len(np.unique(self._documents[chosen]))

    def _figures(self, metric: str, system: int, chosen: _Chosen) -> Samples:
        key = system, metric, np.packbits(chosen).tobytes()
        if key not in self._samples:
            # As a rule all segments count, and one pass over the draws serves all systems and metrics.
            systems = range(len(self.tables)) if chosen.all() else [system]
            metrics = list(self.scorer.metrics) if chosen.all() else [metric]
            for (each, name), samples in self._resample(systems, metrics, chosen).items():
                self._samples[each, name, key[2]] = samples
        return self._samples[key]

    def _resample(
        self, systems: Sequence[int], metrics: Sequence[str], chosen: _Chosen
    ) -> dict[tuple[int, str], Samples]:
        scorer, figures, parts = self.scorer, {}, {}

        for system in systems:
            rows = self.tables[system] if chosen.all() else self.tables[system][chosen]
            sums = exact_sums(rows)
            for name in metrics:
                figures[system, name] = [np.array([scorer.corpus_figure(name, sums)], dtype=float)]
            parts[system] = rows if self._documents is None else _sums_by(self._documents[chosen], rows)
        size = self._draws_from(chosen)
        for weights in draw_weights(size, self.resampling) if size >= ENOUGH_SEGMENTS else ():
            for system, part in parts.items():
                totals = weights @ part
                for name in metrics:
                    figures[system, name].append(
                        scorer.metrics[name].figures(totals[:, scorer.columns[name]])
                    )
        return {key: np.concatenate(own) for key, own in figures.items()}


def numbered(keys: Iterable[Hashable]) -> NDArray[np.intp]:
    """A number from 0 for each key, the same for equal ones."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], dtype=np.intp)


def _sums_by(documents: NDArray[np.intp], rows: Statistics) -> Statistics:
    present, places = np.unique(documents, return_inverse=True)
    sums = np.zeros((len(present), rows.shape[1]))
    np.add.at(sums, places, rows)
    return sums


def exact_sums(rows: Statistics) -> list[float]:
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
