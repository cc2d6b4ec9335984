"""What `hypref score` prints. Plain files are streamed to the scorer; others go through the engine."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from io import StringIO
from itertools import chain
from pathlib import Path
from typing import IO, TYPE_CHECKING, NamedTuple

import click

from hypref.metrics.base import Score
from hypref.scorer import Scorer, plain_scores
from hypref.text.excerpts import plural
from hypref_server import Json
from hypref_server.analysis.gates import Measured, Requirement, unmet
from hypref_server.analysis.inputs import (
    STANDARD_INPUT,
    Inputs,
    choose_pair,
    open_pair,
    settings_for,
    with_required,
)
from hypref_server.analysis.streaming.jobs import WriteLine
from hypref_server.analysis.streaming.plain_file import NotPlainError
from hypref_server.analysis.streaming.plain_pair import PlainPair
from hypref_server.cli.flags import Figures
from hypref_server.cli.terminal import fail_build, print_notices, run_with_progress, settle
from hypref_server.errors import InputError
from hypref_server.files.disk import Disk
from hypref_server.project.pairing.pair import Pair
from hypref_server.views.safe_text import printable, spreadsheet_text
from hypref_server.views.score_reports import (
    corpus_report,
    line_report,
    scored_lines,
    scores_report,
    status_rows,
)

if TYPE_CHECKING:
    from hypref_server.analysis.groups import Grouping, GroupScores
    from hypref_server.engine.evaluation import Evaluation

_KEPT_IN_MEMORY = 1 << 24  # of the lines' scores, which are printed after the corpus's are known
_HTER = "hter"

_Scores = Mapping[str, Score]


class ScoreRequest(NamedTuple):
    """What the user has asked of `score`, besides its inputs."""

    output: str
    lines: bool
    jobs: int | None
    figures: Figures
    grouping: "Grouping | None"
    requirements: Sequence[Requirement]


class _Results(NamedTuple):
    """What there is to print."""

    report: Json
    scorer: Scorer
    scores: _Scores
    lines: Iterable[str] | None  # the text from `_line_writer`, in any pieces
    groups: Mapping[str, "GroupScores"] = {}
    effort: Sequence[Json] = ()  # more rows of text, for a revision


def print_scores(inputs: Inputs, request: ScoreRequest) -> None:
    if inputs.since is not None and request.grouping:
        raise InputError("--since measures the whole draft, so it cannot go with --by or --exclude.")
    asked = [each.metric for each in request.requirements if each.metric != _HTER or inputs.since is None]
    inputs = replace(inputs, required=tuple(asked))
    if inputs.since is None and not request.grouping and (plain := _open_plain(inputs)):
        _stream(plain, request)
    else:
        _evaluate(inputs, request)


def _open_plain(inputs: Inputs) -> PlainPair | None:
    """The pair, if it can be streamed. Else the engine meets the same problem, and words all refusals."""
    named = list(map(Path, filter(None, (inputs.hypothesis, *inputs.references, inputs.source))))
    with suppress(InputError, NotPlainError, OSError):
        if STANDARD_INPUT not in named and all(path.is_file() for path in named):
            disk = Disk()
            settings = settings_for(inputs, disk)
            plain = PlainPair(choose_pair(inputs, settings, disk, strict=True), settings)
            more = with_required(inputs, plain.scorer.metrics)
            return _open_plain(more) if more else plain
    return None


def _stream(plain: PlainPair, request: ScoreRequest) -> None:
    _check_limits(request, plain.scorer)
    write_line = _line_writer(request, plain.files[0].line_ends + 1) if request.lines else None
    with _spool() if request.lines else StringIO() as kept:
        run_with_progress(plain.score(request.jobs, write_line, kept.write))
        scores = plain.corpus_scores()
        report = scores_report(
            plain.pair, plain.heads, plain.count, scores, plain.notices(), bool(plain.slips)
        )
        kept.seek(0)
        texts = iter(partial(kept.read, 1 << 20), "")
        _print_results(_Results(report, plain.scorer, scores, texts if request.lines else None), request)


def _spool() -> IO[str]:
    from tempfile import SpooledTemporaryFile

    return SpooledTemporaryFile(_KEPT_IN_MEMORY, "w+", encoding="utf-8", newline="")


def _evaluate(inputs: Inputs, request: ScoreRequest) -> None:
    from hypref_server.analysis.groups import score_groups, select_segments

    pair, evaluation = open_pair(inputs)
    evaluation.pairing.finish()
    if problem := evaluation.pairing_problem():
        raise InputError(problem)
    _check_limits(request, evaluation.scorer)
    if inputs.since is not None:
        _evaluate_revision(pair, evaluation, inputs.since, request)
        return
    selection = request.grouping and select_segments([evaluation], request.grouping)
    settle(evaluation)
    scorer, left_out, texts = evaluation.scorer, evaluation.matching.left_out, None
    report = corpus_report(pair, evaluation)
    report["segments"] -= len(left_out)
    groups = score_groups(evaluation, selection) if selection else {}
    if selection and selection.grouping.by:
        report["groups"] = {
            name: {"segments": size, "corpus": plain_scores(own)} for name, (size, own) in groups.items()
        }
    if request.lines:
        write_line = _line_writer(request, len(evaluation.sides.hypothesis.document.lines))
        scored = enumerate(zip(scored_lines(evaluation), evaluation.rows, strict=False))
        shown = (
            line for at, (line, row) in scored if row or (request.output != "text" and at not in left_out)
        )
        texts = (write_line(scorer, *line) for line in shown)
    _print_results(_Results(report, scorer, evaluation.corpus_scores(), texts, groups), request)


def _evaluate_revision(pair: Pair, evaluation: "Evaluation", since: str, request: ScoreRequest) -> None:
    """Prints the scores with the post-editing effort. In text, the lines are those that have changed."""
    from hypref_server.analysis.revisions import open_revision
    from hypref_server.views.review import revision_text

    revision = open_revision(evaluation, since)
    settle(evaluation)
    report = revision_text.with_effort(corpus_report(pair, evaluation), revision)
    report["since"] = revision_text.revision_report(revision)
    scorer, texts = evaluation.scorer, None
    if request.lines and request.output == "text":
        texts = (f"{printable(line)}\n" for line in revision_text.change_lines(revision))
    elif request.lines:
        texts = (
            _line_writer(request, 0)(scorer, number, line, id, {_HTER: revision.line_hter(number - 1), **own})
            for number, line, id, own in scored_lines(evaluation)
        )
    results = _Results(
        report, scorer, evaluation.corpus_scores(), texts, effort=revision_text.effort_rows(revision)
    )
    _print_results(
        results,
        request,
        {_HTER: (revision.scorer.metrics["ter"], revision.effort and revision.effort.hter.score)},
    )


def _check_limits(request: ScoreRequest, scorer: Scorer) -> None:
    """Refuses a requirement on the wrong scale before the scoring, which may take long."""
    for requirement in request.requirements:
        if metric := scorer.metrics.get(requirement.metric):
            requirement.limit_for(metric)


def _line_writer(request: ScoreRequest, last_line: int) -> WriteLine:
    """The function that writes a line's scores as they are asked for. It can be sent to another process."""
    if request.output == "text":
        return partial(_text_line, len(str(last_line)), request.figures)
    return _json_line if request.output == "json" else _tsv_line


def _print_results(results: _Results, request: ScoreRequest, more: Mapping[str, Measured] = {}) -> None:
    """Prints the scores, and fails if one is not as required. `more` are figures that are no metric's."""
    report, scorer, scores, lines, groups, effort = results
    measured = {
        name: (metric, metric.figure(scores[name])) for name, metric in scorer.metrics.items()
    } | dict(more)
    request.figures.apply({name: metric for name, (metric, _) in measured.items()})
    failures = list(unmet(request.requirements, measured))
    print_notices(report["notices"])
    pieces: Iterable[str]
    if request.output == "json":
        text = json.dumps(report | ({"failures": failures} if request.requirements else {}), allow_nan=False)
        pieces = (
            [f"{text}\n"] if lines is None else chain([f'{text[:-1]}, "lines": ['], _listed(lines), ["]}\n"])
        )
    elif request.output == "tsv":
        names = [name if key == "score" else f"{name}_{key}" for name, key in _columns(scorer)]
        names += [name for name in more if name not in scorer.metrics]
        header = _tsv_row(["segment", "line", "id", *names])
        pieces = map(_tsv_row, _corpus_table(report)) if lines is None else chain([header], lines)
    elif request.figures.bare:
        pieces = _bare_text(measured, scorer, groups) if lines is None else lines
    else:
        rows = [*status_rows(scorer, scores, None), *effort]
        corpus = (f"{line}\n" for line in _corpus_text(report, rows, _groups_text(scorer, groups)))
        pieces = corpus if lines is None else chain(lines, ["\n"], corpus)
    for piece in pieces:
        click.echo(piece, nl=False)
    fail_build(failures)


def _listed(pieces: Iterable[str]) -> Iterator[str]:
    """Pieces of JSON values that each follow a comma, without the first comma."""
    rest = iter(pieces)
    return chain([next(rest, "").removeprefix(", ")], rest)


def _bare_text(
    measured: Mapping[str, Measured], scorer: Scorer, groups: Mapping[str, "GroupScores"]
) -> Iterator[str]:
    """A line with each figure or, if there are groups, with each one's name and figures."""
    if not groups:
        return (f"{metric.wording.write_bare(figure)}\n" for metric, figure in measured.values())
    return (_tsv_row([printable(name), *_bare_figures(scorer, own.corpus)]) for name, own in groups.items())


def _bare_figures(scorer: Scorer, scores: _Scores) -> list[str]:
    return [metric.wording.write_bare(metric.figure(scores[name])) for name, metric in scorer.metrics.items()]


def _groups_text(scorer: Scorer, groups: Mapping[str, "GroupScores"]) -> Iterator[str]:
    if groups:
        from hypref_server.views.columns import aligned

        metrics = scorer.metrics.items()
        rows = [["group", "segments", *(metric.wording.figure_label for _, metric in metrics)]]
        for name, (segments, scores) in groups.items():
            figures = (metric.wording.write_figure(metric.figure(scores[key])) for key, metric in metrics)
            rows.append([printable(name), str(segments), *figures])
        yield from (*aligned(rows, right=range(1, len(rows[0]))), "")


def _corpus_text(report: Json, rows: Sequence[Json], groups: Iterable[str]) -> Iterator[str]:
    own, references = report["hypothesis"], report["references"]
    names = "its own references" if references == [own] else ", ".join(references)
    yield printable(f"{own}{f' against {names}' if names else ''}: {plural(report['segments'], 'segment')}")
    for line in report["reading"]["summary"]:
        yield click.style(printable(line), dim=True)
    width = max(len(row["brief"]) for row in rows)
    for row in rows:
        yield f"{click.style(row['brief'].ljust(width), bold=True)}  {row['detail']}"
    yield ""
    yield from groups
    for row in rows:
        yield click.style(row["signature"], dim=True)


def _corpus_table(report: Json) -> Iterator[Sequence[object]]:
    """A row for each metric, and again for each group. The group of the whole corpus is empty."""
    width = 6 if "groups" in report else 4
    yield ["metric", "score", "combined", "signature", "group", "segments"][:width]
    for group, own in [("", report), *report.get("groups", {}).items()]:
        for name, score in own["corpus"].items():
            figures = score["score"], score.get("combined")
            yield [name, *figures, score["signature"], spreadsheet_text(group), own["segments"]][:width]


def _text_line(
    width: int, figures: Figures, scorer: Scorer, segment: int, line: int, id: str | None, scores: _Scores
) -> str:
    figures.apply(scorer.metrics)  # here, since this may be another process
    if figures.bare:
        return _tsv_row(_bare_figures(scorer, scores))
    summaries = (
        metric.wording.summary(scores[name])
        if figures.digits is None
        else f"{metric.label} {metric.wording.write_figure(scores[name].score)}"
        for name, metric in scorer.metrics.items()
    )
    return f"{line:>{width}}  {' · '.join(summaries)}\n"


def _json_line(scorer: Scorer, segment: int, line: int, id: str | None, scores: _Scores) -> str:
    return ", " + json.dumps(line_report(segment, line, id, scores), allow_nan=False)


def _tsv_line(scorer: Scorer, segment: int, line: int, id: str | None, scores: _Scores) -> str:
    cells = (getattr(scores[name], key, None) for name, key in _columns(scorer))
    further = (score.score for name, score in scores.items() if name not in scorer.metrics)
    return _tsv_row([segment, line, id and spreadsheet_text(id), *cells, *further])


def _columns(scorer: Scorer) -> list[tuple[str, str]]:
    return [(name, key) for name, metric in scorer.metrics.items() for key in metric.headline_fields]


def _tsv_row(cells: Iterable[object]) -> str:
    return "\t".join("" if cell is None else str(cell) for cell in cells) + "\n"
