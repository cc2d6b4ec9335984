"""An experiment's results: each test set's ranking, whole and by group, and the means over the sets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import starmap
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from hypref.metrics import AnyMetric
from hypref.significance.bootstrap import Bootstrap, Resampling
from hypref.significance.ranks import RankedScore, Ranking, best_first, rank_systems
from hypref_server.analysis.groups import Selection
from hypref_server.analysis.ranking.experiment import OpenedSet, SystemOutput
from hypref_server.analysis.ranking.human_scores import MetricChoice, with_human_scores
from hypref_server.analysis.systems import borrowed_scores, comparison_notices, merged_notices, short_names


class GroupedRanking(NamedTuple):
    """Systems ranked on all segments and in each group. `bootstrap.paired` compares any two, by index."""

    overall: Ranking
    groups: Mapping[str, Ranking]
    bootstrap: Bootstrap


@dataclass(frozen=True)
class RankedSet:
    """One test set's systems, ranked. Its rankings know each by `SystemOutput.hypothesis`."""

    name: str
    references: Sequence[Path]
    outputs: Mapping[str, SystemOutput]  # by that, in the order of the bootstrap's tables
    selection: Selection
    ranked: GroupedRanking
    doubtful: Sequence[str]  # the systems whose lines seem to be out of place
    notices: Sequence[str]

    @property
    def metrics(self) -> Mapping[str, AnyMetric]:
        return self.ranked.bootstrap.scorer.metrics

    def scores(self, group: str | None = None) -> dict[str, Mapping[str, RankedScore]]:
        """Each system's scores, by its short name and with the best first, on all segments or in a group."""
        ranking = self.ranked.overall if group is None else self.ranked.groups[group]
        return {self.outputs[hypothesis].name: corpus for hypothesis, corpus in ranking.systems}


def rank_set(opened: OpenedSet, resampling: Resampling, choice: MetricChoice) -> RankedSet:
    """Ranks a test set whose evaluations are settled. The result holds none of their texts."""
    name, outputs, evaluations, selection = opened
    hypotheses, first = [output.hypothesis for output in outputs], evaluations[0]
    tables = list(starmap(selection.table, enumerate(evaluations)))
    borrowed = borrowed_scores(evaluations, evaluations)
    scorer, said = first.scorer, [each.notices() if each.scorer.metrics else [] for each in evaluations]
    if choice.human:
        scorer, tables, of_reviews = with_human_scores(opened, tables, choice)
        said = [[*own, *more] for own, more in zip(said, of_reviews, strict=True)]
    whole, groups = selection.bootstraps(scorer, tables, resampling, borrowed)
    by_group = {group: rank_systems(each, hypotheses) for group, each in groups}
    ranked = GroupedRanking(rank_systems(whole, hypotheses), by_group, whole)
    files = short_names([output.path for output in outputs])
    names = [output.system or file for output, file in zip(outputs, files, strict=True)]
    notices = merged_notices(names, said)
    return RankedSet(
        name,
        first.sides.reference_paths(),
        dict(zip(hypotheses, outputs, strict=True)),
        selection,
        ranked,
        [hypothesis for hypothesis, each in zip(hypotheses, evaluations, strict=True) if each.doubtful],
        [*notices, *selection.notices, *comparison_notices(evaluations), *ranked.overall.notices],
    )


class AcrossSets(NamedTuple):
    """One system's scores by one metric in each test set, None for a gap, and their macro mean."""

    name: str
    scores: list[RankedScore | None]
    mean: float | None  # None if there is a gap: a mean of other sets would not compare


def metrics_of(sets: Sequence[RankedSet]) -> dict[str, AnyMetric]:
    """The metrics that any of the test sets has, in the first one's order."""
    return {name: metric for each in (*sets, *reversed(sets)) for name, metric in each.metrics.items()}


def across_sets(sets: Sequence[RankedSet], metric: str, group: str | None = None) -> dict[str, AcrossSets]:
    """The systems by one metric: those with the fewest gaps first, and of those the best by their mean.

    With a `group`, it is by that group's scores, in the test sets that have it.
    """
    higher_is_better = metrics_of(sets)[metric].higher_is_better
    sets = [each for each in sets if group is None or group in each.ranked.groups]
    by_set = [each.scores(group) for each in sets]
    rows, figures = [], []
    for name in dict.fromkeys(name for scores in by_set for name in scores):
        own = [scores.get(name, {}).get(metric) for scores in by_set]
        figures.append([found.score for found in own if found and found.score is not None])
        rows.append(AcrossSets(name, own, fmean(figures[-1]) if len(figures[-1]) == len(sets) else None))
    means = [fmean(own) if own else None for own in figures]
    order = best_first(means, higher_is_better)

    def gaps(index: int) -> list[bool]:
        return [not found or found.score is None for found in rows[index].scores]

    order = sorted(order, key=lambda index: (sum(gaps(index)), gaps(index)))
    return {rows[index].name: rows[index] for index in order}
