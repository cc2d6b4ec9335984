"""Measures of agreement, for many weightings of the source segments at once. NaN where undefined.

`weights` has a row for each weighting, and says how often it counts each segment.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indexes = NDArray[np.intp]

_BITS = 40  # figures that are equal in theory can differ beyond these


class Pairs(NamedTuple):
    """Pairs of outputs for one segment, of which the judges prefer the first, unless they are `tied`."""

    better: Indexes
    worse: Indexes
    judges: Floats
    tied: NDArray[np.bool_]


class PairCounts(NamedTuple):
    """For each segment, how many of its pairs a metric and the judges agree on, and tell apart."""

    lead: Floats  # concordant minus discordant
    untied_by_judges: Floats
    untied_by_metric: Floats


def rounded(values: Floats) -> Floats:
    """`values` without the last bits, so that floating-point noise breaks no tie."""
    mantissas, exponents = np.frexp(values)
    return np.asarray(np.ldexp(np.round(np.ldexp(mantissas, _BITS)), exponents - _BITS))


def ratio(above: Floats, below: Floats) -> Floats:
    result = np.full(np.broadcast(above, below).shape, np.nan)
    np.divide(above, below, out=result, where=below > 0)
    return result


def pairs_from_scores(segments: Indexes, scores: Floats) -> Pairs:
    order = np.lexsort((-scores, segments))
    better, worse = [order[:0]], [order[:0]]
    for distance in range(1, int(np.bincount(segments).max())):
        same = segments[order[:-distance]] == segments[order[distance:]]
        better.append(order[:-distance][same])
        worse.append(order[distance:][same])
    first, second = np.concatenate(better), np.concatenate(worse)
    return Pairs(first, second, np.ones(len(first)), scores[first] == scores[second])


def count_pairs(pairs: Pairs, segments: Indexes, figures: Floats) -> PairCounts:
    """One metric's counts. An undefined figure prefers neither output, so all metrics have the same pairs."""
    first, second = figures[pairs.better], figures[pairs.worse]
    signs = (first > second).astype(float) - (first < second)

    def count(values: Floats) -> Floats:
        return np.bincount(segments[pairs.better], values * pairs.judges, segments.max() + 1).astype(float)

    return PairCounts(count(signs * ~pairs.tied), count(np.where(pairs.tied, 0.0, 1.0)), count(np.abs(signs)))


def segment_tau(counts: PairCounts, weights: Floats) -> Floats:
    """The mean of tau-b over the segments that have one: where neither side ties all the outputs."""
    taus = ratio(counts.lead, np.sqrt(counts.untied_by_judges * counts.untied_by_metric))
    return ratio(weights @ np.nan_to_num(taus), weights @ ~np.isnan(taus))


def wmt_tau(counts: PairCounts, weights: Floats) -> Floats:
    """WMT's tau: concordant minus discordant pairs, over all that the judges did not tie."""
    return ratio(weights @ counts.lead, weights @ counts.untied_by_judges)


def pooled_tau(human: Floats, figures: Floats, weights: Floats) -> Floats:
    """Kendall's tau-b over all outputs. Here `weights` has a column for each output."""
    order = np.lexsort((human, figures))
    order = order[~np.isnan(figures[order])]
    if not len(order):
        return np.full(len(weights), np.nan)
    weights = weights[:, order]
    by_human, by_metric = (np.unique(values[order], return_inverse=True)[1] for values in (human, figures))
    all_pairs = weights.sum(axis=1) ** 2 / 2
    human_ties, metric_ties, both = (
        _tied(ranks, weights) for ranks in (by_human, by_metric, by_metric * len(order) + by_human)
    )
    lead = all_pairs - human_ties - metric_ties + both - 2 * _inversions(by_human, weights)
    return ratio(lead, np.sqrt((all_pairs - human_ties) * (all_pairs - metric_ties)))


def _starts(ordered: Indexes) -> Indexes:
    return np.flatnonzero(np.diff(ordered, prepend=-1))


def _tied(ranks: Indexes, weights: Floats) -> Floats:
    order = np.argsort(ranks)
    tied: Floats = (np.add.reduceat(weights[:, order], _starts(ranks[order]), axis=1) ** 2).sum(axis=1) / 2
    return tied


def _inversions(ranks: Indexes, weights: Floats) -> Floats:
    """Counts the pairs whose earlier rank is the higher, each at the highest bit in which they differ."""
    total = np.zeros(len(weights))
    for bit in range(int(ranks.max()).bit_length()):
        order = np.argsort(ranks >> (bit + 1), kind="stable")
        starts, ordered = _starts(ranks[order] >> (bit + 1)), weights[:, order]
        high = ordered * (ranks[order] >> bit & 1)
        low, earlier = ordered - high, np.cumsum(high, axis=1) - high
        in_other_groups = earlier[:, starts] * np.add.reduceat(low, starts, axis=1)
        total += (low * earlier).sum(axis=1) - in_other_groups.sum(axis=1)
    return total


def expected_wins(pairs: Pairs, segments: Indexes, systems: Indexes, weights: Floats) -> Floats:
    """For each system, the mean over its opponents of the share of their comparisons that it wins."""
    count = int(systems.max()) + 1
    meetings = systems[pairs.better] * count + systems[pairs.worse]
    wins = np.array(
        [np.bincount(meetings, row[segments[pairs.better]] * pairs.judges, count**2) for row in weights],
        dtype=float,
    ).reshape(-1, count, count)
    shares = ratio(wins, wins + wins.transpose(0, 2, 1))
    return ratio(np.nansum(shares, axis=2), np.sum(~np.isnan(shares), axis=2, dtype=float))


def pearson(first: Floats, second: Floats) -> Floats:
    """Pearson's r of each row, over the columns that both have: three or more, as two lie on a line."""
    both = ~np.isnan(first + second)
    count = both.sum(axis=1, keepdims=True, dtype=float)

    def centred(values: Floats) -> Floats:
        values = np.where(both, values, 0)
        offsets = np.where(both, values - ratio(values.sum(axis=1, keepdims=True), count), 0)
        return np.where(np.abs(offsets) > np.abs(values) * 2.0**-_BITS, offsets, 0)

    x, y = centred(first), centred(second)
    spread = np.sqrt((x * x).sum(axis=1)) * np.sqrt((y * y).sum(axis=1))
    return np.clip(ratio((x * y).sum(axis=1), spread * (count[:, 0] > 2)), -1, 1)
