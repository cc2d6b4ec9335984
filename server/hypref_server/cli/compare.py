"""`hypref compare`."""

from pathlib import Path
from typing import Any

import click

from hypref.significance.bootstrap import Resampling
from hypref_server.analysis.comparison.comparing import compare_systems, gather_notices
from hypref_server.analysis.gates import TOLERANCE, parse_tolerances, regressions
from hypref_server.analysis.groups import Grouping, select_segments
from hypref_server.analysis.inputs import Inputs
from hypref_server.analysis.systems import open_systems
from hypref_server.annotations.review import read_review
from hypref_server.checks.registry import CHECKS
from hypref_server.cli.flags import (
    Figures,
    figure_options,
    format_option,
    group_options,
    input_options,
    resampling_options,
)
from hypref_server.cli.terminal import fail_build, print_json, print_notices, settle_all
from hypref_server.views.systems.comparison_text import (
    MOST_IN_DETAIL,
    comparison_bare,
    comparison_json,
    comparison_text,
)

_GATE = "--fail-if-worse"
_USUAL_TOP = 3
_EXAMPLES = """\b
Examples:
  hypref compare old.txt new.txt -r ref.txt --by domains.txt
  hypref compare old.txt new.txt -r ref.txt -m chrf --fail-if-worse --tolerance 0.3"""


class _CompareCommand(click.Command):
    """Lets a tolerance follow --fail-if-worse. An optional value would swallow a file's name."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spelt: list[str] = []
        for argument in args:
            is_tolerance = all(map(TOLERANCE.fullmatch, argument.split(","))) and not Path(argument).exists()
            if argument.startswith(f"{_GATE}="):
                spelt += [_GATE, argument.replace(_GATE, "--tolerance", 1)]
            else:
                spelt += ["--tolerance", argument] if is_tolerance and spelt[-1:] == [_GATE] else [argument]
        return super().parse_args(ctx, spelt)


@click.command(cls=_CompareCommand, epilog=_EXAMPLES)
@click.argument("baseline")
@click.argument("hypotheses", metavar="HYP...", nargs=-1, required=True)
@input_options
@group_options(resamples=True)
@resampling_options
@click.option(
    "--top", type=click.IntRange(0, 10), metavar="N",
    help=f"How many words and pairs of each kind the text lists. [default: {_USUAL_TOP}, "
    f"and no causes for over {MOST_IN_DETAIL} systems]",
)  # fmt: skip
@click.option(
    _GATE, is_flag=True,
    help="Exit with status 1 if a system is worse than the baseline by any metric. A tolerance may follow.",
)  # fmt: skip
@click.option(
    "--tolerance", "tolerances", multiple=True, metavar="[METRIC=]POINTS",
    help=f"How much worse {_GATE} lets it be, in the points of the delta column; repeatable. [default: 0]",
)  # fmt: skip
@figure_options
@format_option("text", "json")
def compare(
    baseline: str,
    hypotheses: tuple[str, ...],
    grouping: Grouping | None,
    resampling: Resampling,
    top: int | None,
    fail_if_worse: bool,
    tolerances: tuple[str, ...],
    figures: Figures,
    output: str,
    **inputs: Any,
) -> None:
    """Compare systems with a baseline, and say why they differ."""
    if tolerances and not fail_if_worse:
        raise click.UsageError(f"--tolerance is for {_GATE}.")
    paths = baseline, *hypotheses
    top = _USUAL_TOP if top is None and len(paths) <= MOST_IN_DETAIL else top
    with_causes = output == "json" or (top is not None and not figures.bare)
    evaluations = open_systems(
        [Inputs(hypothesis=path, **inputs) for path in paths], CHECKS if with_causes else ()
    )
    metrics = evaluations[0].scorer.metrics
    allowed, selection = parse_tolerances(tolerances, metrics), select_segments(evaluations, grouping)
    settle_all(evaluations)
    # Reading a review also takes its dismissed findings out of the counts.
    problems = [read_review(each).problems for each in evaluations]
    systems = compare_systems(evaluations, resampling, selection, with_causes)
    notices = [*gather_notices(systems, problems), *selection.notices]
    print_notices(notices)
    figures.apply(metrics)
    failures = list(regressions(systems, allowed)) if fail_if_worse else []
    if output == "json":
        print_json(
            comparison_json(systems, resampling, selection) | {"notices": notices, "failures": failures}
        )
    else:
        lines = (
            comparison_bare(systems) if figures.bare else comparison_text(systems, resampling, selection, top)
        )
        click.echo("\n".join(lines))
    fail_build(failures)
