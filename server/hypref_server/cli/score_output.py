"""What `hypref score` prints, in each of its formats."""

import json
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

import click

from hypref.metrics.base import Score
from hypref.results import plain_scores
from hypref.scorer import Scorer
from hypref.text.excerpts import plural
from hypref_server.analysis.streaming.chunks import WriteLine
from hypref_server.cli.terminal import print_json, print_notices
from hypref_server.views.report import Json, status_rows
from hypref_server.views.safe_text import printable

_Scores = Mapping[str, Score]


class Results(NamedTuple):
    report: Json
    scorer: Scorer
    scores: _Scores
    lines: Iterable[str] | None  # from `line_writer`, in pieces of any size


def line_writer(output: str, last_line: int) -> WriteLine:
    """Each can be sent to another process."""
    if output == "text":
        return partial(_text_line, len(str(last_line)))
    return _json_line if output == "json" else _tsv_line


def print_results(results: Results, output: str) -> None:
    report, scorer, _, lines = results
    print_notices(report["notices"])
    if output == "json" and lines is None:
        print_json(report)
    elif output == "json":
        _print(json.dumps(report, allow_nan=False).removesuffix("}") + ', "lines": [', lines, "]}\n")
    elif output == "tsv" and lines is None:
        _print("", map(_tsv_row, _corpus_table(report)), "")
    elif output == "tsv":
        names = [name if key == "score" else f"{name}_{key}" for name, key in _columns(scorer)]
        _print(_tsv_row(["segment", "line", "id", *names]), lines, "")
    else:
        _print("", lines, "" if lines is None else "\n")
        click.echo("\n".join(_corpus_text(results)))


def _print(opening: str, pieces: Iterable[str] | None, closing: str) -> None:
    for text in (opening,), pieces or (), (closing,):
        for piece in text:
            click.echo(piece, nl=False)


def _corpus_text(results: Results) -> Iterator[str]:
    report = results.report
    own, references = report["hypothesis"], report["references"]
    names = "its own references" if references == [own] else ", ".join(references)
    yield printable(f"{own}{f' against {names}' if names else ''}: {plural(report['segments'], 'segment')}")
    for line in report["reading"]["summary"]:
        yield click.style(printable(line), dim=True)
    rows = status_rows(results.scorer, results.scores, None)
    width = max(len(row["brief"]) for row in rows)
    for row in rows:
        yield f"{click.style(row['brief'].ljust(width), bold=True)}  {row['detail']}"
    yield ""
    for row in rows:
        yield click.style(row["signature"], dim=True)


def _corpus_table(report: Json) -> Iterator[list[object]]:
    yield ["metric", "score", "combined", "signature"]
    for name, score in report["corpus"].items():
        yield [name, score["score"], score.get("combined"), score["signature"]]


def _text_line(width: int, scorer: Scorer, segment: int, line: int, id: str | None, scores: _Scores) -> str:
    summaries = (metric.summary(scores[name]) for name, metric in scorer.metrics.items())
    return f"{line:>{width}}  {' · '.join(summaries)}\n"


def _json_line(scorer: Scorer, segment: int, line: int, id: str | None, scores: _Scores) -> str:
    item = {"segment": segment, "line": line, "id": id, "scores": plain_scores(scores)}
    return ", " * (segment > 1) + json.dumps(item, allow_nan=False)


def _tsv_line(scorer: Scorer, segment: int, line: int, id: str | None, scores: _Scores) -> str:
    cells = (getattr(scores[name], key, None) for name, key in _columns(scorer))
    return _tsv_row([segment, line, id, *cells])


def _columns(scorer: Scorer) -> list[tuple[str, str]]:
    return [(name, key) for name, metric in scorer.metrics.items() for key in metric.headline_fields]


def _tsv_row(cells: Iterable[object]) -> str:
    return "\t".join("" if cell is None else str(cell) for cell in cells) + "\n"
