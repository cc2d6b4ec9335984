"""`hypref compare`."""

from collections.abc import Sequence
from typing import Any

import click

from hypref.significance.bootstrap import Resampling
from hypref_server.analysis.comparison.causes import Cause
from hypref_server.analysis.comparison.comparing import System, compare_systems, gather_notices
from hypref_server.analysis.comparison.words import without_isolates
from hypref_server.analysis.inputs import Inputs
from hypref_server.analysis.systems import open_systems
from hypref_server.annotations.review import Review, read_review
from hypref_server.cli.flags import format_option, input_options, resampling_options
from hypref_server.cli.terminal import print_json, print_notices, settle
from hypref_server.engine.evaluation import Evaluation
from hypref_server.views.comparison_text import comparison_text
from hypref_server.views.report import Json, reading_report

_JSON_LINES = 20  # for each cause


@click.command()
@click.argument("baseline")
@click.argument("hypotheses", metavar="HYP...", nargs=-1, required=True)
@input_options
@resampling_options
@click.option(
    "--top", type=click.IntRange(0, 10), default=3, show_default=True, metavar="N",
    help="How many words and pairs of each kind the text lists.",
)  # fmt: skip
@format_option("text", "json")
def compare(
    baseline: str,
    hypotheses: tuple[str, ...],
    seed: int,
    resamples: int,
    top: int,
    output: str,
    **inputs: Any,
) -> None:
    """Compare systems with a baseline, and say why they differ."""
    evaluations = open_systems([Inputs(hypothesis=path, **inputs) for path in (baseline, *hypotheses)])
    reviews = score_systems(evaluations)
    resampling = Resampling(seed, resamples)
    systems = compare_systems(evaluations, resampling)
    notices = gather_notices(systems, [review.problems for review in reviews])
    print_notices(notices)
    if output == "json":
        print_json(_comparison_json(systems, resampling) | {"notices": notices})
    else:
        click.echo("\n".join(comparison_text(systems, resampling, top)))


def _comparison_json(systems: Sequence[System], resampling: Resampling) -> Json:
    baseline = systems[0].evaluation
    return {
        "systems": list(map(_system_json, systems)),
        "references": list(map(str, baseline.sides.reference_paths())),
        "segments": baseline.matching.count,
        **resampling._asdict(),
    }


def _system_json(system: System) -> Json:
    evaluation = system.evaluation
    scores, segments = evaluation.corpus_scores(), evaluation.sides.hypothesis.segments

    def cause_json(cause: Cause) -> Json:
        return {
            "label": without_isolates(cause.label),
            "summary": cause.summary,
            "baseline": cause.baseline,
            "system": cause.system,
            "line_count": len(cause.segments),
            "lines": [segments.place(index, 0).line + 1 for index in cause.segments[:_JSON_LINES]],
        }

    return {
        "hypothesis": str(evaluation.sides.hypothesis.path),
        "reading": reading_report(evaluation.sides),
        "corpus": {
            name: system.estimates[name]._asdict()
            | {"label": metric.wording.figure_label, "signature": scores[name].signature}
            for name, metric in evaluation.scorer.metrics.items()
        },
        "differing_lines": system.differing,
        "causes": {group.key: list(map(cause_json, group.causes)) for group in system.causes},
    }


def score_systems(evaluations: Sequence[Evaluation]) -> list[Review]:
    """Returns their reviews. Reading one also takes the findings that it dismisses out of the counts."""
    for evaluation in evaluations:
        settle(evaluation)
    return list(map(read_review, evaluations))
