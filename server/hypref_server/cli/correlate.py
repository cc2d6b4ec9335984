"""`hypref correlate`."""

from typing import Any

import click

from hypref.significance.bootstrap import Resampling
from hypref_server.analysis.correlation.agreement import measure_agreement
from hypref_server.analysis.correlation.opening import CorrelateInputs, open_judgements
from hypref_server.analysis.correlation.scoring import column_scores, score_outputs, scorer_for_outputs
from hypref_server.analysis.inputs import Inputs
from hypref_server.cli.flags import format_option, input_options, resampling_options
from hypref_server.cli.terminal import ask_models, print_json, print_notices, run_with_progress
from hypref_server.errors import InputError
from hypref_server.views.systems.agreement_text import agreement_json, agreement_text


@click.command()
@click.argument("path", metavar="JUDGEMENTS")
@click.argument("files", metavar="[HYP]...", nargs=-1)
@input_options
@click.option(
    "--human",
    metavar="COLUMN",
    help="The column of human scores; of annotations, mqm or esa. [default: by its name]",
)
@click.option("--lower-is-better", is_flag=True, help="The human scores are ranks or penalties.")
@click.option(
    "--lower-column", "lower_columns", multiple=True, metavar="COLUMN",
    help="A column in -m whose lower scores are the better; repeatable.",
)  # fmt: skip
@click.option("--only", multiple=True, metavar="COLUMN=VALUE", help="Only these rows; repeatable.")
@click.option(
    "--first-id", type=click.IntRange(0, 1), metavar="0|1",
    help="The number by which the table knows a file's first line. [default: as the table shows]",
)  # fmt: skip
@click.option(
    "--peers", "peer_choice", type=click.Choice(["all", "none"]), default="all", show_default=True,
    help="Whether learned sees the other systems' outputs.",
)  # fmt: skip
@resampling_options
@format_option("text", "json")
def correlate(
    path: str,
    files: tuple[str, ...],
    human: str | None,
    lower_is_better: bool,
    lower_columns: tuple[str, ...],
    only: tuple[str, ...],
    first_id: int | None,
    peer_choice: str,
    resampling: Resampling,
    output: str,
    **inputs: Any,
) -> None:
    """Say which metric agrees best with human judgements.

    JUDGEMENTS holds scores or rankings together with their texts, or scores for the files HYP, or is a
    draft with annotations, which further drafts may follow. -m can also name its columns.

    \b
    Examples:
      hypref correlate judgements.jsonl -m bleu,chrf
      hypref correlate hyp.a.txt hyp.b.txt --human esa
    """
    given = Inputs(hypothesis=path, **inputs)
    request = CorrelateInputs(given, files, human, lower_is_better, only, first_id)
    judgements, options, columns = open_judgements(request)
    if stray := [name for name in lower_columns if name not in columns]:
        raise InputError(f"--lower-column names {stray[0]}, which is not a column that -m names.")
    scorer = scorer_for_outputs(judgements.outputs, options, with_peers=peer_choice == "all")
    scores = [run_with_progress(score_outputs(judgements, scorer, ask_models))] if scorer.metrics else []
    scores += [column_scores(judgements, name, name not in lower_columns) for name in columns]
    agreement = measure_agreement(judgements, scores, resampling)
    peers = scorer.setup.peers if scorer.reads_peers else None
    print_notices(agreement.notices)
    if output == "json":
        print_json({"judgements": path} | agreement_json(agreement, peers, resampling))
    else:
        click.echo("\n".join(agreement_text(agreement, peers, resampling)))
