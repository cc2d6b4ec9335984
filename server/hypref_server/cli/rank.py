"""`hypref rank`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from hypref.significance.bootstrap import Resampling
from hypref_server.analysis.groups import Grouping
from hypref_server.analysis.inputs import Inputs
from hypref_server.analysis.ranking.experiment import open_experiment
from hypref_server.analysis.ranking.human_scores import choose_metrics
from hypref_server.analysis.ranking.results import rank_set
from hypref_server.analysis.systems import merged_notices
from hypref_server.cli.flags import (
    Figures,
    figure_options,
    format_option,
    group_options,
    input_options,
    resampling_options,
)
from hypref_server.cli.terminal import print_json, print_notices, settle_all
from hypref_server.steps import finish
from hypref_server.views.systems.ranking_text import (
    RankResults,
    ranking_bare,
    ranking_json,
    ranking_text,
    ranking_tsv,
)

_EXAMPLES = """\b
Examples:
  hypref rank outputs/ -r ref.txt -m bleu,chrf
  hypref rank system-outputs/en-de --by domain --exclude canary --format latex
  hypref rank checkpoints/ -r dev.ref --curve"""


@click.command(epilog=_EXAMPLES)
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@input_options
@group_options(resamples=True)
@resampling_options
@click.option(
    "--curve", is_flag=True, help="List checkpoints in their natural order, and plot the first metric."
)
@figure_options
@format_option("text", "json", "tsv", "markdown", "latex")
def rank(
    paths: tuple[str, ...],
    grouping: Grouping | None,
    resampling: Resampling,
    curve: bool,
    figures: Figures,
    output: str,
    **inputs: Any,
) -> None:
    """Rank systems in one table, with paired tests between all of them.

    A PATH is a system's output, a file that holds several, or a folder to search. Outputs with different
    references are different test sets. -m also takes mqm and esa, from the outputs' annotations.
    """
    given = Inputs(hypothesis="", **inputs)
    choice = choose_metrics(given, Path(paths[0]))
    if choice.human:
        given = replace(given, metrics=choice.computed, unscored=not choice.computed)
    opened, unranked, notices = finish(open_experiment(paths, given, grouping))
    sets = []
    while opened:  # a test set's texts and rows are freed before the next is scored
        settle_all(opened[0].evaluations)
        sets.append(rank_set(opened.pop(0), resampling, choice))
        figures.apply(sets[-1].metrics)
    notices += [f"{each.output.hypothesis} is not ranked. {each.reason}" for each in unranked]
    notices += merged_notices([each.name for each in sets], [each.notices for each in sets])
    print_notices(notices)
    results = RankResults(sets, unranked, resampling, notices, curve)
    if output == "json":
        print_json(ranking_json(results))
    elif output == "tsv" or figures.bare:
        click.echo("\n".join(ranking_bare(results) if figures.bare else ranking_tsv(results)))
    else:
        click.echo(ranking_text(results, output))
    if any(each.named for each in unranked):
        raise click.exceptions.Exit(2)
