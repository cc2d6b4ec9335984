"""`hypref/review`: the children of one node of the review view."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from pygls.exceptions import JsonRpcInvalidParams

from hypref_server.annotations.review import Review
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.survey import Survey
from hypref_server.live.session import Session
from hypref_server.lsp.parameters import path_in
from hypref_server.lsp.server import HyprefServer
from hypref_server.presentation.annotation_text import progress_detail
from hypref_server.presentation.report import Json
from hypref_server.presentation.safe_text import printable
from hypref_server.review_tree.annotations import annotation_rows, dismissed_rows, fine_rows, mqm_rows
from hypref_server.review_tree.baseline import baseline_rows, cause_rows, compared_lines
from hypref_server.review_tree.findings import finding_kinds, finding_rows
from hypref_server.review_tree.rows import Listing, TreeRow, note
from hypref_server.review_tree.scores import costliest_rows, score_rows

T = TypeVar("T")

_ROWS = 50
_PATIENCE = 0.15  # seconds to wait for the scores; after that the view says how far they have come


async def review(ls: HyprefServer, params: Any) -> Json | None:
    path = path_in(params)
    node, limit = params.get("node") or [], params.get("limit", _ROWS)
    if not isinstance(node, list) or not all(isinstance(key, str) for key in node):
        raise JsonRpcInvalidParams("Invalid parameters: `node` must be a list of keys")
    if not isinstance(limit, int) or limit < 1:
        raise JsonRpcInvalidParams("Invalid parameters: `limit` must be a whole number from 1")
    if path is None:
        return None
    with suppress(TimeoutError):
        await asyncio.wait_for(ls.worker.settled(path), _PATIENCE)
    if (session := ls.session(path)) and session.settled:
        await worked_out(ls, path, Session.causes if node[:2] == ["baseline", "why"] else Session.survey)
    # Nothing waits from here on, so the rows are those of one moment.
    session = ls.session(path)
    if session is None:
        return None
    rows, more = _children(session, node, ls.editor.blind, limit)
    return {"rows": [_row_json(ls, path, row) for row in rows], "more": more}


async def worked_out(ls: HyprefServer, path: Path, step: Callable[[Session], T | None]) -> T | None:
    """The result of a job on the whole file, which begins again if the file changes. None without scores."""
    while (session := ls.session(path)) and session.evaluation:
        if not session.settled:
            await ls.worker.settled(path)
        elif (result := step(session)) is not None:
            return result
        await asyncio.sleep(0)
    return None


def _children(session: Session, node: Sequence[str], blind: bool, limit: int) -> Listing:
    evaluation, annotations = session.evaluation, session.review
    if evaluation is None or annotations is None:
        message = session.problem.message if session.problem else ""
        return Listing([] if node else [TreeRow("problem", "No scores", message, "error", message)])
    match node:
        case []:
            return _top(session, annotations, session.survey() if session.settled else None, blind)
        case ["scores"]:
            return Listing([*_scores(session, evaluation).rows, *mqm_rows(annotations)])
        case ["annotations"]:
            return annotation_rows(annotations, limit)
        case ["annotations", "fine"]:
            return fine_rows(annotations, limit)
        case ["annotations", "dismissed"]:
            return dismissed_rows(evaluation, annotations, limit)
    if not session.settled:
        return note(f"Scoring… {session.progress:.0%}")
    return _ranked(session, evaluation, annotations, node, blind, limit)


def _ranked(
    session: Session,
    evaluation: Evaluation,
    annotations: Review,
    node: Sequence[str],
    blind: bool,
    limit: int,
) -> Listing:
    baseline = session.baseline
    match node:
        case ["baseline", "why", *path] if baseline and not blind:
            return cause_rows(evaluation, baseline, session.causes() or [], path, limit)
        case ["baseline"] if session.baseline_problem:
            return note(session.baseline_problem)
        case ["baseline"] if survey := session.survey():
            return baseline_rows(survey, blind)
        case ["baseline", "lost" | "won" as side] if baseline and (survey := session.survey()):
            return compared_lines(evaluation, baseline, survey.lost if side == "lost" else survey.won, limit)
        case ["costliest"] if survey := session.survey():
            return costliest_rows(evaluation, annotations, survey, limit)
        case ["findings", *path] if survey := session.survey():
            return finding_rows(evaluation, survey, path, blind, limit)
    return Listing([])


def _top(session: Session, annotations: Review, survey: Survey | None, blind: bool) -> Listing:
    partial = session.evaluation and not session.evaluation.matching.complete
    state = "partial" if partial else "" if session.settled else f"{session.progress:.0%} done"
    found = f"{sum(len(survey.findings[code]) for code in finding_kinds(survey, blind)):,}" if survey else ""
    progress = annotations.progress()
    costliest = "By the number of words that differ from the reference. A difference need not be an error."
    baseline = (
        TreeRow(
            "baseline",
            "Baseline",
            session.pair.baseline.name,
            "baseline",
            str(session.pair.baseline),
            "expanded",
        )
        if session.pair.baseline
        else TreeRow(
            "no-baseline", "Baseline", "choose…", "no-baseline", "Compare with another system or version."
        )
    )
    return Listing(
        [
            TreeRow("scores", "Scores", state, "scores", children="expanded"),
            TreeRow("costliest", "Costliest lines", "", "costliest", costliest, "collapsed"),
            TreeRow("findings", "Findings", found, "findings", children="expanded"),
            baseline,
            TreeRow(
                "annotations",
                "Annotations",
                f"{progress.reviewed}/{progress.segments} reviewed",
                "annotations",
                progress_detail(progress),
                "expanded",
            ),
        ]
    )


def _scores(session: Session, evaluation: Evaluation) -> Listing:
    baseline = session.baseline
    if baseline and session.settled and baseline.matching.complete and evaluation.matching.complete:
        return score_rows(evaluation, baseline.corpus_scores(), "against the baseline")
    return score_rows(evaluation, session.opening_scores(), f"since {session.since}")


def _row_json(ls: HyprefServer, path: Path, row: TreeRow) -> Json:
    return {
        "key": row.key,
        "label": printable(row.label),
        "description": printable(row.description),
        "tooltip": "\n".join(map(printable, row.tooltip.split("\n"))),
        "kind": row.kind,
        "children": row.children,
        "range": ls.editor.positions.range(ls.live.documents.open[path], *row.span) if row.span else None,
    }
