"""Inlay hints."""

import asyncio
import time
from collections.abc import Iterator
from itertools import islice

from lsprotocol import types

from hypref.text.excerpts import shorten
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.sides import Side
from hypref_server.files.document import Place
from hypref_server.lsp.server import HyprefServer
from hypref_server.steps import Work
from hypref_server.views.baseline_text import CHANGED, REVIEWED
from hypref_server.views.report import Json, finding_places
from hypref_server.views.safe_text import printable
from hypref_server.workspace.session import Session

_MOST_HINTS = 5000
_MOST_GHOSTS = 1000  # on one line
_CLOSING_MARKUP = 40  # characters
_SLICE_SECONDS = 0.005


async def inlay_hints(ls: HyprefServer, params: types.InlayHintParams) -> list[Json] | None:
    path = ls.open_path(params.text_document.uri)
    if path is None or ls.evaluation(path) is None:
        return None
    file = ls.editor.files[path]
    file.hinted = ls.lines_in(ls.live.documents.open[path], params.range)
    lines = file.near_cursor(file.hinted, _MOST_HINTS)
    ls.worker.wake(path)
    # The pair can change, or go, between the steps.
    hints: list[Json] = []
    done = 0
    while (session := ls.session(path)) and (evaluation := session.evaluation):
        segments = evaluation.sides.hypothesis.segments.on_lines(lines)
        if evaluation.has_stale(segments):
            Work(evaluation.rescore(segments)).run()
            hints, done = [], 0
        else:
            until = time.monotonic() + _SLICE_SECONDS
            while done < len(segments) and time.monotonic() < until:
                hints += _hint(ls, session, evaluation, segments[done])
                done += 1
            if done >= len(segments):
                return hints
        await asyncio.sleep(0)
    return None


def _hint(ls: HyprefServer, session: Session, evaluation: Evaluation, index: int) -> Iterator[Json]:
    row, parts = evaluation.rows[index], []
    if session.review and session.review.is_reviewed(index):
        parts.append(REVIEWED)
    elif session.review and session.review.is_changed(index):
        parts.append(f"{CHANGED} ·" if row and row.headline else CHANGED)
    if row and row.headline:
        yield from _missing_words(ls, evaluation, index)
        parts.append(ls.hints.scores(evaluation.maker, row, session.baseline_row(index)))
    if parts:
        side = evaluation.sides.hypothesis
        end = side.segments.place(index, len(side.segments.texts[index]))
        position = ls.editor.positions.position(side.document, _past_markup(side, end))
        yield {"position": position, "label": " ".join(parts), "paddingLeft": True}


def _past_markup(side: Side, end: Place) -> Place:
    """Within quotes or tags a hint looks like part of the text."""
    length = len(side.document.lines[end.line])
    is_alone = length == end.column or len(side.segments.on_lines(range(end.line, end.line + 1))) == 1
    return Place(end.line, length) if is_alone and length - end.column <= _CLOSING_MARKUP else end


def _missing_words(ls: HyprefServer, evaluation: Evaluation, index: int) -> Iterator[Json]:
    """Ghost text for a transcript's deletions, which have no characters to underline."""
    side = evaluation.sides.hypothesis
    deletions = (finding for finding in evaluation.findings(index) if finding.code == "deletion")
    for finding in islice(deletions, _MOST_GHOSTS):
        position = ls.editor.positions.position(
            side.document, finding_places(side.segments, index, finding)[0]
        )
        padding = {"paddingLeft": True} if finding.start else {"paddingRight": True}
        label = f"+ {printable(shorten(finding.subject, 80))}"
        yield {
            "position": position,
            "label": label,
            "kind": types.InlayHintKind.Parameter.value,
        } | padding
