"""The report on systems that have scores: their ranking, the comparison of any two, and every line."""

import tomllib
from collections.abc import Mapping, Sequence
from importlib.resources import files
from itertools import combinations
from operator import ne
from typing import NamedTuple

from hypref.metrics import AnyMetric
from hypref.significance.bootstrap import SIGNIFICANCE, Bootstrap, Estimate, Resampling
from hypref.significance.ranks import CORRECTION, rank_systems
from hypref_server import Json
from hypref_server.analysis.comparison.causes import CauseGroup
from hypref_server.analysis.comparison.comparing import System, gather_causes
from hypref_server.analysis.groups import Selection
from hypref_server.analysis.systems import borrowed_scores, comparison_notices, merged_notices, short_names
from hypref_server.engine.evaluation import Evaluation
from hypref_server.steps import finish
from hypref_server.views.html_report.axes import histogram_axis
from hypref_server.views.html_report.lines import ScoredSystem, SegmentTable
from hypref_server.views.html_report.page import render_page
from hypref_server.views.html_report.ranking_tables import GroupFigures, group_figures, metric_rankings
from hypref_server.views.segment.marked_row import font_language
from hypref_server.views.systems.comparison_text import (
    reading_summary,
    write_basis,
    write_estimate,
    write_method,
    write_too_few,
    write_verdict,
    write_winner,
)

_MOST_IN_FULL = 5  # systems; for more, trees and `compare`'s causes would double the time and the size
_MOST_IN_TITLE = 3


class ReportedSystems(NamedTuple):
    """The systems of a report, opened with the same references. Their names are distinct."""

    names: Sequence[str]
    evaluations: Sequence[Evaluation]
    selection: Selection
    first_is_baseline: bool  # or else they were found, and their order means nothing
    notices: Sequence[str] = ()

    @property
    def in_full(self) -> bool:
        """Whether the report has trees and all causes, for which the evaluations must be settled."""
        return len(self.names) <= _MOST_IN_FULL


class SystemsPage:
    """The report of some systems, and the `notices` that it shows."""

    def __init__(
        self, systems: ReportedSystems, scored: Sequence[ScoredSystem], resampling: Resampling
    ) -> None:
        self._systems, self._scored = systems, scored
        names, evaluations, selection = systems[:3]
        scorer, tables = evaluations[0].scorer, [each.table for each in scored]
        borrowed = borrowed_scores(evaluations, evaluations)
        self._metrics = list(scorer.metrics.values())
        self._bootstrap = Bootstrap(scorer, tables, resampling, selection.documents, borrowed)
        self._ranking = rank_systems(self._bootstrap, names)
        self.notices = [
            *systems.notices,
            *merged_notices(names, [each.notices for each in scored]),
            *selection.notices,
            *comparison_notices(evaluations),
            *self._ranking.notices,
        ]

    def render(self, drafts: Sequence[str]) -> str:
        """The page's HTML. `drafts` are the marks for `is_report_of`."""
        names, evaluations, selection = self._systems[:3]
        sides, metrics = evaluations[0].sides, self._metric_data()
        groups = group_figures(self._bootstrap, selection.groups)
        return render_page(
            "systems",
            self._script_data(metrics, groups),
            drafts,
            title=", ".join(names) if len(names) <= _MOST_IN_TITLE else f"{len(names)} systems",
            systems=[
                {"name": name, "review": own.review} for name, own in zip(names, self._scored, strict=True)
            ],
            ranked_names=[system.hypothesis for system in self._ranking.systems],
            rankings=metric_rankings(self._ranking, names, self._metrics, groups),
            winners=[write_winner(self._ranking, metric) for metric in self._metrics],
            alone=self._alone() if len(names) == 1 else [],
            groups={name: len(rows) for name, rows in selection.groups.items()},
            metrics=metrics,
            segments=selection.size,
            has_trees=self._systems.in_full and bool(evaluations[0].scorer.order_metrics),
            references=short_names(sides.reference_paths()),
            source=short_names([sides.source.path])[0] if sides.source else None,
            reading=reading_summary(evaluations),
            signatures=self._ranking.signatures.values(),
            method=self._method(),
            notices=self.notices,
        )

    def _alone(self) -> list[Json]:
        (estimates,), size = self._bootstrap.against_first(), self._systems.selection.size
        return [
            write_estimate(metric, found)._asdict() | {"basis": write_basis(metric, found, size)}
            for metric, found in zip(self._metrics, estimates.values(), strict=True)
        ]

    def _method(self) -> str:
        selection, several = self._systems.selection, len(self._scored) > 1
        method = write_method(self._bootstrap.resampling, several, selection)
        if not several or write_too_few(selection, "Ranks"):
            return method
        return (
            f"{method} A system ranks below all that beat it significantly, and above all that it beats, "
            f"after the {CORRECTION} correction at {SIGNIFICANCE}. Two systems' p-value is uncorrected."
        )

    def _metric_data(self) -> list[Json]:
        meanings = tomllib.loads(files(__package__).joinpath("meanings.toml").read_text(encoding="utf-8"))
        lines = [
            line["figures"] for each in self._scored for line in each.outputs.values() if "figures" in line
        ]

        def data(column: int, metric: AnyMetric) -> Json:
            wording, is_plotted = metric.wording, metric in self._bootstrap.scorer.headline
            figures = [line[column] for line in lines if line[column] is not None] if is_plotted else []
            meaning, direction = "", f"{'higher' if metric.higher_is_better else 'lower'} is better"
            if metric.name not in self._bootstrap.scorer.options.imported:  # whose names mean nothing to us
                meaning = meanings.get(metric.name, "")
                direction = meanings["directions"].get(metric.name, direction)
            return {
                "name": metric.name,
                "label": wording.figure_label,
                "meaning": f"{meaning} {direction.capitalize()}.".strip(),
                "direction": direction,
                "digits": wording.digits,
                "unit": wording.unit,
                "scale": wording.scale,
                "higherIsBetter": metric.higher_is_better,
                "axis": histogram_axis(figures, wording.unit),
            }

        return [data(column, metric) for column, metric in enumerate(self._metrics)]

    def _script_data(self, metrics: list[Json], groups: GroupFigures) -> Json:
        names, evaluations, selection = self._systems[:3]
        table = SegmentTable(evaluations, selection, [each.outputs for each in self._scored])
        ranked = [system.hypothesis for system in self._ranking.systems]
        baseline = names[0] if self._systems.first_is_baseline else ranked[:2][-1]
        system = next((name for name in ranked if name != baseline), baseline)
        return {
            "systems": [
                {"name": name, "hasReview": bool(own.review.summary)}
                for name, own in zip(names, self._scored, strict=True)
            ],
            "segments": table.segments,
            "pairs": self._pairs(table, names.index(baseline)),
            "groups": [{"name": name, "figures": figures} for name, figures in groups.items()],
            "metrics": metrics,
            "references": evaluations[0].sides.reference_labels(),
            "language": font_language(evaluations[0].sides.primary_side.segments.texts),
            "view": {"system": system, "baseline": baseline, "metric": self._metrics[0].name},
        }

    def _pairs(self, table: SegmentTable, usual_baseline: int) -> list[list[Json | None]]:
        """For each system and each baseline: the verdict, the differences and, for some, the causes."""
        names, evaluations, selection = self._systems[:3]
        outputs = [line["outputs"] for line in table.segments]
        texts = [[own[at]["text"] if own[at] else "" for own in outputs] for at in range(len(names))]
        pairs: list[list[Json | None]] = [[None] * len(names) for _ in names]
        for one, other in combinations(range(len(names)), 2):
            differing = sum(map(ne, texts[one], texts[other]))
            found = {each.name: self._bootstrap.paired(each.name, one, other) for each in self._metrics}
            mirrored = {name: _mirrored(each) for name, each in found.items()}
            for system, baseline, estimates in ((one, other, found), (other, one, mirrored)):
                pair: Json = {
                    "verdict": write_verdict(
                        System(names[system], evaluations[system], estimates, (), differing)
                    ),
                    "estimates": [
                        _difference(each, estimates[each.name], selection.size) for each in self._metrics
                    ],
                }
                if self._systems.in_full and (baseline == usual_baseline or len(names) == 2):
                    causes = (
                        finish(gather_causes(evaluations[baseline], evaluations[system])) if differing else []
                    )
                    pair["causes"] = [_cause_data(group, table.places[system]) for group in causes]
                pairs[system][baseline] = pair
        return pairs


def _mirrored(estimate: Estimate) -> Estimate:
    """The baseline's estimate against the system, less its own interval."""
    interval = estimate.delta_interval
    return estimate._replace(
        score=estimate.baseline_score,
        baseline_score=estimate.score,
        interval=None,
        delta=estimate.delta and -estimate.delta,
        delta_interval=interval and (-interval[1], -interval[0]),
    )


def _difference(metric: AnyMetric, estimate: Estimate, segments: int) -> Json:
    written, outcome = write_estimate(metric, estimate), estimate.outcome(metric.higher_is_better)
    p_value = written.p_value.replace("<", "< ") if "<" in written.p_value else f"= {written.p_value}"
    lines = [
        f"{written.score} against {metric.wording.write_figure(estimate.baseline_score)}",
        written.delta_interval and f"95%: {written.delta_interval}",
        outcome,
        estimate.p_value and f"p {p_value}",
        write_basis(metric, estimate, segments),
    ]
    return {"delta": written.delta, "outcome": outcome, "lines": list(filter(None, lines))}


def _cause_data(group: CauseGroup, places: Mapping[int, int]) -> Json:
    causes = [
        {
            "label": each.label,
            "summary": each.summary,
            "rows": [places[at] for at in each.segments if at in places],
        }
        for each in group.causes
    ]
    return {"key": group.key, "title": group.title, "causes": causes}
