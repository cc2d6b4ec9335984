"""What `hypref score` prints. Plain files are streamed to the scorer; others go through the engine."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from io import StringIO
from itertools import chain
from pathlib import Path
from typing import IO, TYPE_CHECKING

import click

from hypref.metrics.base import Score
from hypref.scorer import Scorer
from hypref.text.excerpts import plural
from hypref_server import Json
from hypref_server.analysis.inputs import STANDARD_INPUT, Inputs, choose_pair, flag_overrides, open_pair
from hypref_server.analysis.streaming.jobs import WriteLine
from hypref_server.analysis.streaming.plain_file import NotPlainError
from hypref_server.analysis.streaming.plain_pair import PlainPair
from hypref_server.cli.terminal import print_notices, run_with_progress, settle
from hypref_server.errors import InputError
from hypref_server.files.disk import Disk, absolute
from hypref_server.project.pairing.pair import Pair
from hypref_server.project.settings.loading import load_settings
from hypref_server.views.report import corpus_report, line_report, scored_lines, scores_report, status_rows
from hypref_server.views.safe_text import printable

if TYPE_CHECKING:
    from hypref_server.engine.evaluation import Evaluation

_KEPT_IN_MEMORY = 1 << 24  # of the lines' scores, which are printed after the corpus's are known

_Scores = Mapping[str, Score]


def print_scores(inputs: Inputs, lines: bool, output: str, jobs: int | None) -> None:
    if inputs.since is None and (plain := _open_plain(inputs)):
        _stream(plain, lines, output, jobs)
    else:
        _evaluate(inputs, lines, output)


def _open_plain(inputs: Inputs) -> PlainPair | None:
    """The pair, if it can be streamed. Else the engine meets the same problem, and words all refusals."""
    named = list(map(Path, filter(None, (inputs.hypothesis, *inputs.references, inputs.source))))
    with suppress(InputError, NotPlainError, OSError):
        if STANDARD_INPUT not in named and all(path.is_file() for path in named):
            disk = Disk()
            settings = load_settings(absolute(inputs.hypothesis).parent, disk, flag_overrides(inputs))
            return PlainPair(choose_pair(inputs, settings, disk, strict=True), settings)
    return None


def _stream(plain: PlainPair, lines: bool, output: str, jobs: int | None) -> None:
    write_line = _line_writer(output, plain.files[0].line_ends + 1) if lines else None
    with _spool() if lines else StringIO() as kept:
        run_with_progress(plain.score(jobs, write_line, kept.write))
        scores = plain.corpus_scores()
        report = scores_report(
            plain.pair, plain.heads, plain.count, scores, plain.notices(), bool(plain.slips)
        )
        kept.seek(0)
        texts = iter(partial(kept.read, 1 << 20), "")
        _print_results(report, plain.scorer, scores, texts if lines else None, output)


def _spool() -> IO[str]:
    from tempfile import SpooledTemporaryFile

    return SpooledTemporaryFile(_KEPT_IN_MEMORY, "w+", encoding="utf-8", newline="")


def _evaluate(inputs: Inputs, lines: bool, output: str) -> None:
    pair, evaluation = open_pair(inputs)
    evaluation.pairing.finish()
    if problem := evaluation.pairing_problem():
        raise InputError(problem)
    if inputs.since is not None:
        _evaluate_revision(pair, evaluation, inputs.since, lines, output)
        return
    settle(evaluation)
    scorer, texts = evaluation.scorer, None
    if lines:
        write_line = _line_writer(output, len(evaluation.sides.hypothesis.document.lines))
        scored = zip(scored_lines(evaluation), evaluation.rows, strict=False)
        texts = (write_line(scorer, *line) for line, row in scored if row or output != "text")
    _print_results(corpus_report(pair, evaluation), scorer, evaluation.corpus_scores(), texts, output)


def _evaluate_revision(pair: Pair, evaluation: "Evaluation", since: str, lines: bool, output: str) -> None:
    """Prints the scores with the post-editing effort. In text, the `lines` are those that have changed."""
    from hypref_server.analysis.revisions import open_revision
    from hypref_server.views import revision_text

    revision = open_revision(evaluation, since)
    settle(evaluation)
    report = revision_text.with_effort(corpus_report(pair, evaluation), revision)
    report["since"] = revision_text.revision_report(revision)
    scorer, texts = evaluation.scorer, None
    if lines and output == "text":
        texts = (f"{printable(line)}\n" for line in revision_text.change_lines(revision))
    elif lines:
        texts = (
            _line_writer(output, 0)(scorer, number, line, id, {"hter": revision.line_hter(number - 1), **own})
            for number, line, id, own in scored_lines(evaluation)
        )
    further = revision_text.effort_rows(revision)
    _print_results(report, scorer, evaluation.corpus_scores(), texts, output, further)


def _line_writer(output: str, last_line: int) -> WriteLine:
    """The function that writes a line's scores in this format. It can be sent to another process."""
    if output == "text":
        return partial(_text_line, len(str(last_line)))
    return _json_line if output == "json" else _tsv_line


def _print_results(
    report: Json,
    scorer: Scorer,
    scores: _Scores,
    lines: Iterable[str] | None,
    output: str,
    further: Sequence[Json] = (),
) -> None:
    """Prints the scores. `lines` has the text from `_line_writer`, in any pieces; `further`, more rows."""
    print_notices(report["notices"])
    pieces: Iterable[str]
    if output == "json":
        text = json.dumps(report, allow_nan=False)
        pieces = [f"{text}\n"] if lines is None else chain([f'{text[:-1]}, "lines": ['], lines, ["]}\n"])
    elif output == "tsv":
        names = [name if key == "score" else f"{name}_{key}" for name, key in _columns(scorer)]
        names += ["hter"] if "since" in report and "hter" not in scorer.metrics else []
        header = _tsv_row(["segment", "line", "id", *names])
        pieces = map(_tsv_row, _corpus_table(report)) if lines is None else chain([header], lines)
    else:
        corpus = (
            f"{line}\n" for line in _corpus_text(report, [*status_rows(scorer, scores, None), *further])
        )
        pieces = corpus if lines is None else chain(lines, ["\n"], corpus)
    for piece in pieces:
        click.echo(piece, nl=False)


def _corpus_text(report: Json, rows: Sequence[Json]) -> Iterator[str]:
    own, references = report["hypothesis"], report["references"]
    names = "its own references" if references == [own] else ", ".join(references)
    yield printable(f"{own}{f' against {names}' if names else ''}: {plural(report['segments'], 'segment')}")
    for line in report["reading"]["summary"]:
        yield click.style(printable(line), dim=True)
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
    summaries = (metric.wording.summary(scores[name]) for name, metric in scorer.metrics.items())
    return f"{line:>{width}}  {' · '.join(summaries)}\n"


def _json_line(scorer: Scorer, segment: int, line: int, id: str | None, scores: _Scores) -> str:
    return ", " * (segment > 1) + json.dumps(line_report(segment, line, id, scores), allow_nan=False)


def _tsv_line(scorer: Scorer, segment: int, line: int, id: str | None, scores: _Scores) -> str:
    cells = (getattr(scores[name], key, None) for name, key in _columns(scorer))
    further = (score.score for name, score in scores.items() if name not in scorer.metrics)
    return _tsv_row([segment, line, id, *cells, *further])


def _columns(scorer: Scorer) -> list[tuple[str, str]]:
    return [(name, key) for name, metric in scorer.metrics.items() for key in metric.headline_fields]


def _tsv_row(cells: Iterable[object]) -> str:
    return "\t".join("" if cell is None else str(cell) for cell in cells) + "\n"
