"""`hypref compare`."""

from collections.abc import Sequence
from typing import Any

import click

from hypref.significance.bootstrap import Resampling
from hypref_server.analysis.comparison.comparing import System, compare_systems, gather_notices
from hypref_server.analysis.inputs import Inputs
from hypref_server.analysis.systems import open_systems
from hypref_server.annotations.review import Review, read_review
from hypref_server.cli.flags import format_option, input_options, resampling_options
from hypref_server.cli.terminal import print_json, print_notices, settle
from hypref_server.engine.evaluation import Evaluation
from hypref_server.views.comparison_text import comparison_json, comparison_text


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
    baseline: str, hypotheses: tuple[str, ...], resampling: Resampling, top: int, output: str, **inputs: Any
) -> None:
    """Compare systems with a baseline, and say why they differ."""
    evaluations = open_systems([Inputs(hypothesis=path, **inputs) for path in (baseline, *hypotheses)])
    systems, _, notices = run_comparison(evaluations, resampling)
    if output == "json":
        print_json(comparison_json(systems, resampling) | {"notices": notices})
    else:
        click.echo("\n".join(comparison_text(systems, resampling, top)))


def score_systems(evaluations: Sequence[Evaluation]) -> list[Review]:
    """Scores the systems and reads their reviews, which takes dismissed findings out of the counts."""
    for evaluation in evaluations:
        settle(evaluation)
    return list(map(read_review, evaluations))


def run_comparison(
    evaluations: Sequence[Evaluation], resampling: Resampling
) -> tuple[list[System], list[Review], list[str]]:
    """Scores and compares the systems, and prints the notices. Returns them with the systems and reviews."""
    reviews = score_systems(evaluations)
    systems = compare_systems(evaluations, resampling)
    notices = gather_notices(systems, [review.problems for review in reviews])
    print_notices(notices)
    return systems, reviews, notices
