"""`hypref score`."""

from typing import TYPE_CHECKING, Any

import click

from hypref_server.cli.flags import (
    Figures,
    figure_options,
    format_option,
    group_options,
    input_options,
    since_option,
)
from hypref_server.cli.startup import tuned

if TYPE_CHECKING:
    from hypref_server.analysis.groups import Grouping

_EXAMPLES = """\b
Examples:
  hypref score hyp.txt -r ref.txt -m bleu -b -w 2
  hypref score results.jsonl --by domain --exclude canary
  hypref score hyp.txt --require 'bleu>=28' --require 'wer<50%'"""


@click.command(epilog=_EXAMPLES, context_settings={"allow_extra_args": True})
@click.argument("hypothesis", metavar="HYP")
@input_options
@since_option
@group_options()
@click.option(
    "--require", "required", multiple=True, metavar="'METRIC>=N'",
    help="Exit with status 1 unless a score meets this limit, with >=, >, <= or <; repeatable.",
)  # fmt: skip
@click.option("--lines", is_flag=True, help="Also give each line's scores.")
@click.option(
    "-j", "--jobs", type=click.IntRange(min=1), metavar="N",
    help="Processes to score plain files with. [default: all cores, where that pays]",
)  # fmt: skip
@figure_options
@format_option("text", "json", "tsv")
def score(
    grouping: "Grouping | None",
    required: tuple[str, ...],
    lines: bool,
    jobs: int | None,
    figures: Figures,
    output: str,
    **inputs: Any,
) -> None:
    """Print the corpus scores and their signatures."""
    if further := click.get_current_context().args:
        raise click.UsageError(
            f"score takes one output, but {further[0]} is another. Put -r before each reference. "
            "For several systems, use `hypref rank`."
        )
    with tuned():
        from hypref_server.analysis.gates import parse_requirements
        from hypref_server.analysis.inputs import Inputs
        from hypref_server.cli.scoring import ScoreRequest, print_scores

        print_scores(
            Inputs(**inputs),
            ScoreRequest(output, lines, jobs, figures, grouping, parse_requirements(required)),
        )
