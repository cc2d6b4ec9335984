"""A ranking laid out for ranking.html.jinja: for each metric, the systems in its order, and their groups."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from hypref.metrics import AnyMetric
from hypref.significance.bootstrap import Bootstrap, exact_sums
from hypref.significance.ranks import RankedScore, Ranking, best_first
from hypref_server.views.html_report.axes import IntervalAxis, interval_axis

_MOST_ACROSS = 8  # groups that are columns in any case; more are rows, unless there are yet more systems
_DEEPEST_SHADE = 4

# A group's figures: for each system, one for each metric.
GroupFigures = Mapping[str, Sequence[Sequence[float | None]]]


class FigureCell(NamedTuple):
    """A figure as it is written, and how it stands among the other systems'."""

    text: str
    is_best: bool
    shade: int  # from 0, for the worst


class RankingRow(NamedTuple):
    """A system in the ranking by one metric. `dot` and `bar` are percentages of the axis."""

    name: str
    ranked: RankedScore
    interval: str
    dot: float | None
    bar: list[float]
    is_beyond: bool  # the axis
    cells: list[FigureCell]  # for each metric
    groups: list[FigureCell]  # for each group, by this metric


class MetricRanking(NamedTuple):
    """The systems by one metric, the best first."""

    metric: AnyMetric
    ticks: list[tuple[float, str]]
    rows: list[RankingRow]
    groups_across: bool


def group_figures(bootstrap: Bootstrap, groups: Mapping[str, Sequence[int]]) -> GroupFigures:
    """Each group's figures, as a corpus of its own."""

    def figures(totals: Sequence[float]) -> list[float | None]:
        return [bootstrap.scorer.corpus_figure(name, totals) for name in bootstrap.scorer.metrics]

    return {
        name: [figures(exact_sums(table[list(rows)])) for table in bootstrap.tables]
        for name, rows in groups.items()
    }


def metric_rankings(
    ranking: Ranking, names: Sequence[str], metrics: Sequence[AnyMetric], groups: GroupFigures
) -> list[MetricRanking]:
    """A table for each metric. `groups` has the systems in the order of `names`."""
    corpora = dict(ranking.systems)
    scores = [[corpora[name][metric.name] for name in names] for metric in metrics]
    cells = [
        _cells(metric, [each.score for each in own]) for metric, own in zip(metrics, scores, strict=True)
    ]

    def table(column: int, metric: AnyMetric) -> MetricRanking:
        own = scores[column]
        axis = interval_axis(list(filter(None, map(_range, own))), metric.higher_is_better)
        by_group = [_cells(metric, [system[column] for system in each]) for each in groups.values()]
        rows = [
            _row(
                names[at],
                metric,
                own[at],
                axis,
                [each[at] for each in cells],
                [each[at] for each in by_group],
            )
            for at in best_first([each.score for each in own], metric.higher_is_better)
        ]
        ticks = [(axis.place(tick), f"{round(tick * metric.wording.scale, 9):g}") for tick in axis.ticks()]
        return MetricRanking(metric, ticks, rows, len(groups) <= max(_MOST_ACROSS, len(names)))

    return [table(column, metric) for column, metric in enumerate(metrics)]


def _range(ranked: RankedScore) -> list[float]:
    return [] if ranked.score is None else [ranked.score, *(ranked.interval or ())]


def _row(
    name: str,
    metric: AnyMetric,
    ranked: RankedScore,
    axis: IntervalAxis,
    cells: list[FigureCell],
    groups: list[FigureCell],
) -> RankingRow:
    dot, *bar = list(map(axis.place, _range(ranked))) or [0]
    is_beyond = ranked.score is not None and not axis.low <= ranked.score <= axis.high
    interval = " to ".join(map(metric.wording.write_figure, ranked.interval or ()))
    return RankingRow(
        name, ranked, interval, None if ranked.score is None else dot, bar, is_beyond, cells, groups
    )


def _cells(metric: AnyMetric, figures: Sequence[float | None]) -> list[FigureCell]:
    descending = [figures[at] for at in best_first(figures, metric.higher_is_better)]

    def cell(figure: float | None) -> FigureCell:
        place = descending.index(figure) if figure is not None else len(figures) - 1
        shade = (
            round(min(_DEEPEST_SHADE, len(figures)) * (1 - place / (len(figures) - 1)))
            if len(figures) > 1
            else 0
        )
        return FigureCell(metric.wording.write_figure(figure), shade > 0 and not place, shade)

    return list(map(cell, figures))
