"""Each metric's agreement with human judges, how sure that is, and which agrees best."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, compress
from typing import Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from hypref.significance import measures
from hypref.significance.bootstrap import (
    ENOUGH_SEGMENTS,
    Interval,
    Resampling,
    Samples,
    actual,
    draw_weights,
    interval_of,
    numbered,
)
from hypref.significance.measures import Floats, PairCounts, Pairs

Measure = Literal["segment_tau", "wmt_tau", "pooled_tau", "system_pearson"]
MEASURES: tuple[Measure, ...] = get_args(Measure)

FEWEST_SYSTEMS = 3
_FEW_COMPARED = 0.1  # of the segments
_MOST_PAIRS = 50_000_000

_Flags = NDArray[np.bool_]


class TooManyPairsError(ValueError):
    """The segments hold more pairs of outputs than can be compared."""


class Ratings(NamedTuple):
    """What human judges said, with an item for each output. Either `scores` or `rankings` count."""

    systems: Sequence[str]  # blank where unknown
    segments: Sequence[Hashable]
    scores: Floats  # the higher is better
    lengths: Floats
    rankings: Floats | None = None  # rows of the better output's index, the worse one's, and how many judges


class Contender(NamedTuple):
    """A metric whose agreement is measured."""

    name: str
    label: str
    signature: str | None  # None for scores that were computed elsewhere
    higher_is_better: bool


class MetricScores(NamedTuple):
    """Some metrics' figures, with a row for each judged output. NaN where undefined."""

    contenders: Sequence[Contender]
    lines: Floats  # a column for each metric
    statistics: Floats
    corpus: Callable[[Sequence[float]], Sequence[float | None]]  # from the sum of some statistics
    notices: Sequence[str] = ()


def mean_scores(contender: Contender, values: Floats) -> MetricScores:
    """The scores of a metric whose figure for a system is the mean of its lines' `values`."""
    statistics = np.column_stack([np.nan_to_num(values), ~np.isnan(values)])
    return MetricScores(
        [contender], values[:, None], statistics, lambda sums: [sums[0] / sums[1] if sums[1] else None]
    )


class Figure(NamedTuple):
    """A measure of agreement, with its 95% interval."""

    value: float
    interval: Interval | None

    @property
    def is_positive(self) -> bool:
        return self.interval is not None and self.interval[0] > 0


class Standing(NamedTuple):
    """How well one metric agrees with the judges."""

    contender: Contender
    figures: Mapping[Measure, Figure]  # those that are defined; none if it lacks too many lines
    behind: Figure | None  # the best metric's figure minus its own, in the measure that ranks them
    undefined: int  # lines
    tied_segments: int  # in which the judges prefer an output, and it ties them all
    is_ranked: bool


class Comparisons:
    """The comparisons that `ratings` allow among the `shared` outputs: of pairs, and of systems."""

    def __init__(self, ratings: Ratings, shared: _Flags | None = None) -> None:
        shared = np.ones(len(ratings.systems), dtype=np.bool_) if shared is None else shared
        self.names = list(dict.fromkeys(compress(ratings.systems, shared)))
        self.systems = numbered(compress(ratings.systems, shared))
        self.segments = numbered(compress(ratings.segments, shared))
        self.segment_count = int(self.segments.max()) + 1
        self._members = [np.flatnonzero(self.systems == system) for system in range(len(self.names))]
        self.human = measures.rounded(ratings.scores[shared])
        self.from_rankings = ratings.rankings is not None
        if ratings.rankings is not None:
            kept = np.flatnonzero(shared)
            better, worse, judges = ratings.rankings[np.isin(ratings.rankings[:, :2], kept).all(axis=1)].T
            first, second = np.searchsorted(kept, np.array([better, worse]))
            self.pairs = Pairs(first, second, judges, np.zeros(len(judges), dtype=bool))
        elif (np.bincount(self.segments) ** 2).sum() > 2 * _MOST_PAIRS:
            raise TooManyPairsError(f"The segments hold over {_MOST_PAIRS:,} pairs of outputs.")
        else:
            self.pairs = measures.pairs_from_scores(self.segments, self.human)
        self.untied_pairs = round(self.pairs.judges[~self.pairs.tied].sum())
        self.untied_segments = len(np.unique(self.segments[self.pairs.better[~self.pairs.tied]]))
        # Pairs decide, unless hardly any segment has several judged outputs.
        few = (np.bincount(self.segments) > 1).sum() < _FEW_COMPARED * self.segment_count
        self.pooled = not self.from_rankings and (not self.untied_segments or bool(few))
        self.has_systems = len(self.names) >= FEWEST_SYSTEMS and all(self.names)

    def segments_behind(self, measure: Measure) -> int:
        """How many segments a measure rests on."""
        return self.untied_segments if measure in ("segment_tau", "wmt_tau") else self.segment_count

    def system_sums(self, values: Floats, weights: Floats) -> Iterator[Floats]:
        """For each system, the weighted sums of its outputs' `values`."""
        return (weights[:, self.segments[own]] @ values[own] for own in self._members)

    def system_scores(self, weights: Floats) -> Floats:
        """The systems' expected wins or mean human scores, for each weighting."""
        if self.from_rankings:
            return measures.expected_wins(self.pairs, self.segments, self.systems, weights)
        counted = np.column_stack([self.human, np.ones(len(self.human))])
        return np.column_stack([measures.ratio(*sums.T) for sums in self.system_sums(counted, weights)])


@dataclass(frozen=True)
class Agreement:
    """Metrics in the order of their agreement with the judges."""

    standings: Sequence[Standing]  # the best first
    ranked_by: Measure
    compared: Comparisons
    length_tau: float | None  # the pooled tau of "shorter is better", if that measure is given
    notices: Sequence[str] = ()

    @property
    def best(self) -> Standing | None:
        """The first metric, if it surely agrees better than chance."""
        figure = self.standings[0].figures.get(self.ranked_by)
        return self.standings[0] if figure and figure.is_positive else None

    @property
    def as_good(self) -> list[Standing]:
        """The metrics that cannot be told apart from the best."""
        others = self.standings[1:] if self.best else ()
        return [other for other in others if other.behind and not other.behind.is_positive]


def rank_metrics(ratings: Ratings, scores: Sequence[MetricScores], resampling: Resampling) -> Agreement:
    """Measures each metric against the judges, on the outputs that all have a score for."""
    lines = np.hstack([each.lines for each in scores])
    ranked, shared = _common_ground(np.isnan(lines))
    compared = Comparisons(ratings, shared)
    contenders = [contender for each in scores for contender in each.contenders]
    signs = np.array([1.0 if contender.higher_is_better else -1.0 for contender in contenders])
    figures = measures.rounded(lines[shared] * signs).T
    counts = [measures.count_pairs(compared.pairs, compared.segments, own) for own in figures]
    scores = [each._replace(statistics=each.statistics[shared]) for each in scores]
    samples = _samples(compared, scores, counts, figures, signs, resampling)
    for measure, own in samples.items():
        own[~ranked] = np.nan
        if compared.segments_behind(measure) < ENOUGH_SEGMENTS:
            own[:, 1:] = np.nan  # no interval
    ranked_by: Measure = (
        "pooled_tau" if compared.pooled else "wmt_tau" if compared.from_rankings else "segment_tau"
    )
    deciding = samples[ranked_by]
    order = np.argsort(-deciding[:, 0], kind="stable")
    standings = [
        Standing(
            contenders[index],
            {measure: figure for measure, own in samples.items() if (figure := _figure(own[index]))},
            _figure(deciding[order[0]] - deciding[index]) if index != order[0] else None,
            int(np.isnan(lines[:, index]).sum()),
            int(np.sum((counts[index].untied_by_judges > 0) & (counts[index].untied_by_metric == 0))),
            bool(ranked[index]),
        )
        for index in order
    ]
    length_tau = None
    if compared.pooled:
        unweighted = np.ones((1, len(compared.human)))
        length_tau = actual(measures.pooled_tau(compared.human, -ratings.lengths[shared], unweighted))
    return Agreement(standings, ranked_by, compared, length_tau)


def _common_ground(missing: _Flags) -> tuple[_Flags, _Flags]:
    """The metrics to rank, and the outputs that they all have a score for: on others they would not compare.

    A metric is left out, the sparsest first, if it would cost over half of the outputs that the fullest has.
    """
    scored = (~missing).sum(axis=0)
    ranked, shared = np.zeros(len(scored), dtype=np.bool_), np.ones(len(missing), dtype=np.bool_)
    for metric in np.argsort(-scored, kind="stable"):
        left = shared & ~missing[:, metric]
        if left.any() and 2 * left.sum() >= scored.max():
            ranked[metric], shared = True, left
    return ranked, shared


def _samples(
    compared: Comparisons,
    scores: Sequence[MetricScores],
    counts: Sequence[PairCounts],
    lines: Floats,
    signs: Floats,
    resampling: Resampling,
) -> dict[Measure, Floats]:
    """By measure, a row of `Samples` for each metric."""
    parts: dict[Measure, list[Floats]] = defaultdict(list)
    size = compared.segment_count
    for weights in chain([np.ones((1, size))], draw_weights(size, resampling)):
        parts["segment_tau"].append(np.array([measures.segment_tau(own, weights) for own in counts]))
        parts["wmt_tau"].append(np.array([measures.wmt_tau(own, weights) for own in counts]))
        if compared.pooled:
            by_output = weights[:, compared.segments]
            taus = [measures.pooled_tau(compared.human, own, by_output) for own in lines]
            parts["pooled_tau"].append(np.array(taus))
        if compared.has_systems:
            human = compared.system_scores(weights)
            figures = np.concatenate([_system_figures(compared, each, weights) for each in scores])
            turned = figures * signs[:, None, None]
            parts["system_pearson"].append(np.array([measures.pearson(human, own) for own in turned]))
    return {measure: np.hstack(own) for measure, own in parts.items()}


def _system_figures(compared: Comparisons, scores: MetricScores, weights: Floats) -> Floats:
    """Corpus scores of the lines on which each system was judged, by metric, weighting and system."""
    sums = compared.system_sums(scores.statistics, weights)
    return np.array([list(map(scores.corpus, own.tolist())) for own in sums], dtype=float).T


def _figure(samples: Samples) -> Figure | None:
    return None if (value := actual(samples)) is None else Figure(value, interval_of(samples))
