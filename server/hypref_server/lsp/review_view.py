"""`hypref/review`: the children of one node of the review view."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from pygls.exceptions import JsonRpcInvalidParams

from hypref_server.lsp.parameters import path_in
from hypref_server.lsp.server import HyprefServer
from hypref_server.views.report import Json
from hypref_server.views.review_tree.nodes import children
from hypref_server.views.review_tree.rows import TreeRow
from hypref_server.views.safe_text import printable
from hypref_server.workspace.session import Session

T = TypeVar("T")

_ROWS = 50
_PATIENCE = 0.15  # seconds to wait for the scores; after that the view says how far they have come
_PATIENCE_WITH_MODELS = 2.0  # each batch of results unsettles the scores briefly, and the rows should stay


async def review(ls: HyprefServer, params: Any) -> Json | None:
    path = path_in(params)
    node, limit = params.get("node") or [], params.get("limit", _ROWS)
    if not isinstance(node, list) or not all(isinstance(key, str) for key in node):
        raise JsonRpcInvalidParams("Invalid parameters: `node` must be a list of keys")
    if not isinstance(limit, int) or limit < 1:
        raise JsonRpcInvalidParams("Invalid parameters: `limit` must be a whole number from 1")
    if path is None:
        return None
    evaluation = ls.evaluation(path)
    patience = _PATIENCE_WITH_MODELS if evaluation and evaluation.unanswered else _PATIENCE
    with suppress(TimeoutError):
        await asyncio.wait_for(ls.worker.settled(path), patience)
    if (session := ls.session(path)) and session.settled:
        await worked_out(ls, path, _job_for(node))
    # Nothing waits from here on, so the rows are those of one moment.
    session = ls.session(path)
    if session is None:
        return None
    rows, more = children(session, node, limit)
    return {"rows": [_row_json(ls, path, row) for row in rows], "more": more}


def _job_for(node: list[str]) -> Callable[[Session], object | None]:
    match node:
        case ["baseline", "why", *_]:
            return Session.causes
        case ["scores", metric]:
            return lambda session: session.worst_lines(metric)
    return Session.survey


async def worked_out(ls: HyprefServer, path: Path, step: Callable[[Session], T | None]) -> T | None:
    """The result of a job on the whole file, which begins again if the file changes. None without scores."""
    while (session := ls.session(path)) and session.evaluation:
        if not session.settled:
            await ls.worker.settled(path)
        elif (result := step(session)) is not None:
            return result
        await asyncio.sleep(0)
    return None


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
