"""The report on systems that have a reference: their scores, the comparison of any two, and every line."""

import tomllib
from collections.abc import Mapping, Sequence
from importlib.resources import files

from hypref.metrics import AnyMetric
from hypref.significance.bootstrap import Estimate, Resampling
from hypref_server import Json
from hypref_server.analysis.comparison.comparing import System, compare_systems
from hypref_server.analysis.systems import short_names
from hypref_server.annotations.review import Review
from hypref_server.views.comparison_text import (
    reading_summary,
    write_basis,
    write_estimate,
    write_method,
    write_verdict,
)
from hypref_server.views.html_report.histogram import histogram_axis
from hypref_server.views.html_report.lines import SegmentTable, scored_outputs
from hypref_server.views.html_report.page import font_language, render_page
from hypref_server.views.html_report.review_notes import review_notes


def render_report(
    systems: Sequence[System],
    reviews: Sequence[Review],
    resampling: Resampling,
    notices: Sequence[str],
    drafts: Sequence[str],
) -> str:
    """The report's HTML. The first system is the baseline, and `drafts` are the marks for `is_report_of`."""
    evaluations, notes = [system.evaluation for system in systems], list(map(review_notes, reviews))
    first, names = evaluations[0], [system.name for system in systems]
    outputs = [
        scored_outputs(each, own.by_segment, True) for each, own in zip(evaluations, notes, strict=True)
    ]
    table, count = SegmentTable(evaluations, outputs), sum(map(bool, first.rows))
    scored = list(first.scorer.metrics.values())
    metrics = [
        _metric_data(each, at, each in first.scorer.headline, outputs) for at, each in enumerate(scored)
    ]
    pairs: list[list[Json | None]] = [[None] * len(systems) for _ in systems]
    for baseline in range(len(systems)):
        order = sorted(range(len(systems)), key=baseline.__ne__)
        compared = compare_systems([evaluations[at] for at in order], resampling) if baseline else systems
        for at, system in list(zip(order, compared, strict=True))[1:]:
            pairs[at][baseline] = _pair_data(system, table.rows[at], count)
    data = {
        "systems": [{"name": n, "hasReview": bool(own.summary)} for n, own in zip(names, notes, strict=True)],
        "segments": table.segments,
        "pairs": pairs,
        "groups": [],
        "metrics": metrics,
        "references": first.sides.reference_labels(),
        "language": font_language(first.sides.primary_side.segments.texts),
        "view": {"system": names[:2][-1], "baseline": names[0], "metric": scored[0].name},
    }

    def score(metric: AnyMetric, estimate: Estimate) -> tuple[str, list[str]]:
        written = write_estimate(metric, estimate)
        return written.score, [written.interval, write_basis(metric, estimate, count)]

    return render_page(
        "systems",
        data,
        drafts,
        title=", ".join(names),
        systems=[
            {"name": each.name, "review": own, "scores": [score(m, each.estimates[m.name]) for m in scored]}
            for each, own in zip(systems, notes, strict=True)
        ],
        ranked_names=names,
        metrics=metrics,
        segments=count,
        has_trees=bool(first.scorer.order_metrics),
        references=short_names(first.sides.reference_paths()),
        source=short_names([first.sides.source.path])[0] if first.sides.source else None,
        reading=reading_summary(systems),
        signatures=[each.signature for each in first.corpus_scores().values()],
        method=write_method(resampling, len(systems) > 1, count),
        notices=notices,
    )


def _metric_data(
    metric: AnyMetric, column: int, is_plotted: bool, outputs: Sequence[Mapping[int, Json]]
) -> Json:
    meanings = tomllib.loads(files(__package__).joinpath("meanings.toml").read_text(encoding="utf-8"))
    direction = f"{'Higher' if metric.higher_is_better else 'Lower'} is better."
    cells = (line["figures"][column] for own in outputs for line in own.values() if "figures" in line)
    figures = [cell for cell in cells if cell is not None] if is_plotted else []
    return {
        "name": metric.name,
        "label": metric.wording.figure_label,
        "meaning": f"{meanings.get(metric.name, '')} {direction}".strip(),
        "digits": metric.wording.digits,
        "unit": metric.wording.unit,
        "higherIsBetter": metric.higher_is_better,
        "axis": histogram_axis(figures, metric.wording.unit),
    }


def _pair_data(system: System, rows: Mapping[int, int], segments: int) -> Json:
    metrics = system.evaluation.scorer.metrics
    causes = [
        {
            "key": group.key,
            "title": group.title,
            "causes": [
                {
                    "label": each.label,
                    "summary": each.summary,
                    "rows": [rows[at] for at in each.segments if at in rows],
                }
                for each in group.causes
            ],
        }
        for group in system.causes
    ]
    estimates = [_difference(metrics[name], each, segments) for name, each in system.estimates.items()]
    return {"verdict": write_verdict(system), "estimates": estimates, "causes": causes}


def _difference(metric: AnyMetric, estimate: Estimate, segments: int) -> Json:
    written, outcome = write_estimate(metric, estimate), estimate.outcome(metric.higher_is_better)
    p_value = (
        "" if estimate.p_value is None else f", p {'= ' * written.p_value[0].isdigit()}{written.p_value}"
    )
    lines = [
        f"{written.score} against {metric.wording.write_figure(estimate.baseline_score)}",
        outcome + p_value,
        written.delta_interval and f"95%: {written.delta_interval}",
        write_basis(metric, estimate, segments),
    ]
    return {"delta": written.delta, "outcome": outcome, "lines": list(filter(None, lines))}
