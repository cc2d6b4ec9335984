"""`hypref score`."""

from collections.abc import Iterator
from typing import Any

import click

from hypref_server.cli.flags import format_option, input_options
from hypref_server.cli.inputs import Inputs, open_pair
from hypref_server.cli.terminal import print_json, print_notices, settle
from hypref_server.engine.evaluation import Evaluation
from hypref_server.errors import InputError
from hypref_server.presentation.report import Json, corpus_report, line_reports
from hypref_server.presentation.safe_text import printable
from hypref_server.presentation.status import status_rows


@click.command()
@click.argument("hypothesis", metavar="HYP")
@input_options
@click.option("--lines", is_flag=True, help="Also give each line's scores.")
@format_option("text", "json", "tsv")
def score(lines: bool, output: str, **inputs: Any) -> None:
    """Print the corpus scores and their signatures."""

    _print_scores(Inputs(**inputs), lines, output)


def _print_scores(inputs: Inputs, lines: bool, output: str) -> None:
    pair, evaluation = open_pair(inputs)
    evaluation.matching.settle()
    if problem := evaluation.pairing_problem():
        raise InputError(problem)
    settle(evaluation)
    report = corpus_report(pair, evaluation)
    print_notices(report["notices"])
    if output == "json":
        print_json(report | {"lines": list(line_reports(evaluation))} if lines else report)
    elif output == "tsv":
        for row in _line_table(evaluation, report) if lines else _corpus_table(report):
            click.echo("\t".join("" if cell is None else str(cell) for cell in row))
    else:
        for text in _line_texts(evaluation) if lines else ():
            click.echo(text)
        click.echo("\n".join(_corpus_text(evaluation, report)))


def _corpus_text(evaluation: Evaluation, report: Json) -> Iterator[str]:
    count = report["segments"]
    against = (
        ", ".join(report["references"])
        if report["references"] != [report["hypothesis"]]
        else "its own references"
    )
    yield printable(f"{report['hypothesis']} against {against}: {count} segment{'' if count == 1 else 's'}")
    rows = status_rows(evaluation.scorer, evaluation.corpus_scores(), None)
    width = max(len(row["brief"]) for row in rows)
    for row in rows:
        yield f"{click.style(row['brief'].ljust(width), bold=True)}  {row['detail']}"
    yield ""
    for row in rows:
        yield click.style(row["signature"], dim=True)


def _line_texts(evaluation: Evaluation) -> Iterator[str]:
    segments = evaluation.sides.hypothesis.segments
    width = len(str(len(evaluation.sides.hypothesis.document.lines)))
    for index, row in enumerate(evaluation.rows):
        if row:
            scores = evaluation.maker.line_scores(row)
            summaries = (metric.summary(scores[name]) for name, metric in evaluation.scorer.metrics.items())
            yield f"{segments.place(index, 0).line + 1:>{width}}  {' · '.join(summaries)}"
    yield ""


def _corpus_table(report: Json) -> Iterator[list[object]]:
    yield ["metric", "score", "combined", "signature"]
    for name, score in report["corpus"].items():
        yield [name, score["score"], score.get("combined"), score["signature"]]


def _line_table(evaluation: Evaluation, report: Json) -> Iterator[list[object]]:
    columns = [
        (name, key)
        for name, score in report["corpus"].items()
        for key in ("score", "combined")
        if key in score
    ]
    yield ["segment", "line", "id", *(name if key == "score" else f"{name}_{key}" for name, key in columns)]
    for line in line_reports(evaluation):
        yield [
            line["segment"],
            line["line"],
            line["id"],
            *(line["scores"][name][key] for name, key in columns),
        ]
