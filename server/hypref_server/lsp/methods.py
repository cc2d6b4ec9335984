"""The `hypref/*` methods on scores and pairing."""

import asyncio
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from lsprotocol import types

from hypref_server.engine.explaining import reasons_for
from hypref_server.lsp.editor import path_of
from hypref_server.lsp.parameters import field, path_in
from hypref_server.lsp.patience import prepared_spot
from hypref_server.lsp.publisher import session_report
from hypref_server.lsp.server import HyprefServer
from hypref_server.project.pairing.file_formats import formats_of
from hypref_server.project.pairing.pair import Pair
from hypref_server.views.difference import changes
from hypref_server.views.report import Json, line_reports
from hypref_server.views.safe_text import printable

_LINES_AT_ONCE = 30
_MOST_CHANGES = 200  # around the position, on a very long line


async def scores(ls: HyprefServer, params: Any) -> Json | None:
    path = path_in(field(params, "textDocument"))
    session = await ls.worker.settled(path) if path else None
    if session is None:
        return None
    report = session_report(session)
    if params.get("lines"):
        report["lines"] = []
        lines: Iterator[Json] = line_reports(session.evaluation) if session.evaluation else iter(())
        while batch := list(islice(lines, _LINES_AT_ONCE)):
            report["lines"] += batch
            await asyncio.sleep(0)
    return report


def pairing(ls: HyprefServer, params: Any) -> Json | None:
    path = path_in(params)
    if path is None or not (pairs := ls.live.pairs_of(path)):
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
        "format": _format(ls, pairs[0], path),
        "partners": [
            {"uri": ls.editor.uri(other), "role": its_role} for other, its_role in roles.items() if other
        ],
        "candidates": [[ls.editor.uri(other) for other in group] for group in pairs[0].candidates],
    }


def _format(ls: HyprefServer, pair: Pair, path: Path) -> str:
    evaluation = ls.evaluation(pair.hypothesis)
    read = [side.reading.format for side in evaluation.sides if side.path == path] if evaluation else []
    return read[0] if read else formats_of(pair, ls.live.documents.disk_for(path).head)[path]


def visible_ranges(ls: HyprefServer, params: Any) -> None:
    path = path_in(params)
    if path in ls.editor.files:
        areas = ls.protocol.parse(field(params, "ranges"), list[types.Range])
        visible = [ls.lines_in(ls.live.documents.open[path], area) for area in areas]
        file = ls.editor.files[path]
        focus = (
            ls.editor.positions.place(ls.live.documents.open[path], areas[0].start) if areas else file.focus
        )
        if (visible, focus) != (file.visible, file.focus):
            file.visible, file.focus = visible, focus
            ls.worker.wake(path)


def unmodified(ls: HyprefServer, params: Any) -> None:
    """The editor says that this version of an open file holds no unsaved edit."""
    path = path_in(params)
    if path in ls.editor.files and ls.editor.files[path].version == field(params, "version"):
        ls.live.documents.mark_unmodified(path)
        ls.live.after_edits()
        ls.worker.wake()


async def difference(ls: HyprefServer, params: Any) -> list[Json] | None:
    """The word difference of the segment at a position."""
    asked: types.TextDocumentPositionParams = ls.protocol.parse(params, types.TextDocumentPositionParams)
    spot = await prepared_spot(ls, asked.text_document.uri, asked.position, in_full=False)
    texts = spot.evaluation.matching.texts(spot.segment) if spot else None
    if spot is None or texts is None or not spot.evaluation.sides.references:
        return None
    alignment = reasons_for(spot.evaluation, texts).alignment()
    found = changes(alignment, texts.references[alignment.reference])
    first = max(0, sum(change.end < spot.offset for change in found) - _MOST_CHANGES // 2)
    return [
        {
            "range": ls.editor.location(spot.evaluation.sides.hypothesis, spot.segment, start, end)["range"],
            "reference": printable(wanted),
        }
        for start, end, wanted in found[first : first + _MOST_CHANGES]
    ]


def counterparts(ls: HyprefServer, params: Any) -> list[Json]:
    """Where the segment at a position starts in each other file of the open pairs that this file is in."""
    asked: types.TextDocumentPositionParams = ls.protocol.parse(params, types.TextDocumentPositionParams)
    path = path_of(asked.text_document.uri)
    found = {}
    for evaluation in filter(None, map(ls.evaluation, ls.live.sessions)):
        own = next((side for side in evaluation.sides if side.path == path), None)
        spot = own.segments.find(ls.editor.positions.place(own.document, asked.position)) if own else None
        index = evaluation.matching.hypothesis_index(own, spot[0]) if own and spot else None
        for side in evaluation.sides:
            there = (
                None if index is None or side.path == path else evaluation.matching.partner_index(side, index)
            )
            if there is not None:
                found[side.path] = ls.editor.location(side, there, 0, 0)
    return list(found.values())
