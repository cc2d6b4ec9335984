"""The requests on a whole file: its scores, its pairing, the review view and the next line to look at."""

import asyncio
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from hypref.text.excerpts import plural
from hypref_server import Json
from hypref_server.files.document import Document
from hypref_server.lsp.editor import path_of
from hypref_server.lsp.handlers.suggestions import next_suggestion
from hypref_server.lsp.server import HyprefServer, field, path_in, string
from hypref_server.steps import Steps
from hypref_server.views.review.review_tree import problem_rows
from hypref_server.views.review.revision_text import change_places
from hypref_server.views.review.revision_view import revision_hint
from hypref_server.views.review.tree_rows import TreeRow, note
from hypref_server.views.safe_text import printable
from hypref_server.workspace.draft import Draft
from hypref_server.workspace.navigation import next_change, next_costliest, next_unreviewed

_ROWS = 50
_TIMEOUT = 0.15  # seconds to wait for the scores; after that the view says how far they have come
_TIMEOUT_WITH_MODELS = 2.0  # each batch of results unsettles the scores briefly, and the rows should stay


async def scores(ls: HyprefServer, params: Any) -> Json | None:
    """`hypref/scores`: a file's settled scores, as `hypref score` reports them."""
    session = await ls.scheduler.settled(path_in(field(params, "textDocument")))
    if session is None:
        return None
    report = session.report()
    if params.get("lines"):
        report["lines"] = await ls.scheduler.run(session.line_reports())
    return report


def pairing(ls: HyprefServer, params: Any) -> Json | None:
    """`hypref/pairing`: a file's role, its format and its partners."""
    path = path_in(params)
    if path is None or not (pairs := ls.state.pairs_of(path)):
        return None
    roles: dict[Path | None, str] = {}
    for pair in pairs:
        roles.update(dict.fromkeys(pair.references, "reference"))
        roles[pair.hypothesis] = "hypothesis"
        roles.setdefault(pair.source, "source")
    role = roles.pop(path)
    if role == "hypothesis":
        roles |= {peer: "peer" for peer in pairs[0].peers if peer not in roles}
    return {
        "role": role,
        "format": ls.state.format_of(path, pairs[0]),
        "partners": [
            {"uri": ls.editor.uri(other), "role": its_role} for other, its_role in roles.items() if other
        ],
        "candidates": [[ls.editor.uri(other) for other in group] for group in pairs[0].candidates],
    }


async def review(ls: HyprefServer, params: Any) -> Json | None:
    """`hypref/review`: the children of one node of the review view."""
    path = path_in(params)
    node, limit = params.get("node") or [], params.get("limit", _ROWS)
    if not isinstance(node, list) or not all(isinstance(key, str) for key in node):
        raise JsonRpcInvalidParams("Invalid parameters: `node` must be a list of keys")
    if not isinstance(limit, int) or limit < 1:
        raise JsonRpcInvalidParams("Invalid parameters: `limit` must be a whole number from 1")
    session = ls.state.session(path)
    with suppress(TimeoutError):
        timeout = _TIMEOUT_WITH_MODELS if session and session.waits_for_models else _TIMEOUT
        await asyncio.wait_for(ls.scheduler.settled(path), timeout)
    settled = (session := ls.state.session(path)) is not None and session.settled
    children = await ls.scheduler.run_on(path, lambda draft: draft.review_tree(node, limit), settled)
    if (session := ls.state.session(path)) is None:
        return None
    rows, more = children or (note("Reading…") if session.is_unread else problem_rows(session.problem, node))
    return {"rows": [_row_json(ls, session.file.document, row) for row in rows], "more": more}


def _row_json(ls: HyprefServer, document: Document, row: TreeRow) -> Json:
    return {
        "key": row.key,
        "label": printable(row.label),
        "description": printable(row.description),
        "tooltip": "\n".join(map(printable, row.tooltip.split("\n"))),
        "kind": row.kind,
        "children": row.children,
        "range": ls.editor.positions.range(document, *row.span) if row.span else None,
    }


async def next_line(ls: HyprefServer, params: Any) -> Json | None:
    """`hypref/next`: the next line to look at."""
    asked = ls.protocol.parse(params, types.TextDocumentPositionParams)
    by, backwards = string(params, "by"), params.get("backwards") is True
    if by == "confidence":
        return await next_suggestion(ls, path_of(asked.text_document.uri), params)
    if by not in ("cost", "unreviewed"):
        raise JsonRpcInvalidParams("Invalid parameters: `by` must be `cost`, `unreviewed` or `confidence`")
    after = ls.protocol.parse(params["after"], tuple[int, int]) if params.get("after") else None
    path = path_of(asked.text_document.uri)
    if (session := ls.state.session(path)) and session.changes:
        return await _next_change(ls, path, asked.position, backwards, unreviewed=by == "unreviewed")
    if by == "cost":
        search = partial(next_costliest, after=after, backwards=backwards)
        line = await ls.scheduler.run_on(path, search, settled=True)
        if line is None or (draft := ls.state.draft(path)) is None:
            return None
        return {
            "range": ls.range_in(draft, line.segment, 0, 0),
            "after": [-line.edits, line.segment],
            "message": f"Costliest {line.rank} of {line.of:,}: {plural(line.edits, 'edit')}",
        }
    if (draft := await ls.scheduler.annotations_placed(path)) is None:
        return None
    index = next_unreviewed(draft, ls.editor.positions.place(draft.document, asked.position), backwards)
    return None if index is None else {"range": ls.range_in(draft, index, 0, 0)}


async def _next_change(
    ls: HyprefServer, path: Path | None, position: types.Position, backwards: bool, unreviewed: bool
) -> Json | None:
    """While a draft is set against an earlier version, the keys step through what has changed."""

    def search(draft: Draft) -> Steps[Json | None]:
        place = ls.editor.positions.place(draft.document, position)
        found, revision = (yield from next_change(draft, place, backwards, unreviewed)), draft.session.changes
        if found is None or revision is None:
            return None
        index, number, count = found
        change = revision.change_of(index)
        start = change_places(revision, change)[0] if change else draft.place(index, 0)
        message = f"Change {number:,} of {count:,}: {revision_hint(revision, index)}"
        return {"range": ls.editor.positions.range(draft.document, start, start), "message": message}

    await ls.scheduler.annotations_placed(path)
    return await ls.scheduler.run_on(path, search, settled=False)
