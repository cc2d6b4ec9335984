"""The `hypref/*` methods and the `hypref.*` commands."""

import asyncio
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams

from hypref_server.engine.counterparts import word_alignment
from hypref_server.engine.rows import segment_of
from hypref_server.errors import InputError
from hypref_server.files.disk import Disk
from hypref_server.lsp.editor import path_of
from hypref_server.lsp.feed import session_report
from hypref_server.lsp.server import HyprefServer
from hypref_server.pairing.by_name import source_by_name
from hypref_server.presentation.difference import changes
from hypref_server.presentation.report import Json, line_reports
from hypref_server.presentation.safe_text import printable
from hypref_server.settings.writing import record_pair

_LINES_AT_ONCE = 30


async def scores(ls: HyprefServer, params: Any) -> Json | None:
    path = _path(_field(params, "textDocument"))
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
    path = _path(params)
    if path is None or not (pairs := ls.live.pairs_of(path)):
        return None
    roles: dict[Path | None, str] = {}
    for pair in pairs:
        roles[pair.hypothesis] = "hypothesis"
        roles.update(dict.fromkeys(pair.references, "reference"))
        roles.setdefault(pair.source, "source")
    role = roles.pop(path)
    return {
        "role": role,
        "format": pairs[0].input_format,
        "partners": [
            {"uri": ls.editor.uri(other), "role": its_role} for other, its_role in roles.items() if other
        ],
        "candidates": [[ls.editor.uri(other) for other in group] for group in pairs[0].candidates],
    }


def visible_ranges(ls: HyprefServer, params: Any) -> None:
    path = _path(params)
    if path in ls.editor.files:
        areas = ls.protocol.parse(_field(params, "ranges"), list[types.Range])
        visible = [ls.lines_in(ls.live.documents.open[path], area) for area in areas]
        if visible != ls.editor.files[path].visible:
            ls.editor.files[path].visible = visible
            ls.worker.wake(path)


def difference(ls: HyprefServer, params: Any) -> list[Json] | None:
    """The word difference of the segment at a position."""
    asked: types.TextDocumentPositionParams = ls.protocol.parse(params, types.TextDocumentPositionParams)
    spot = ls.spot(asked.text_document.uri, asked.position)
    texts = spot.evaluation.matching.texts(spot.segment) if spot else None
    if spot is None or texts is None:
        return None
    alignment = word_alignment(spot.evaluation.scorer, segment_of(texts))
    return [
        {
            "range": ls.editor.location(spot.evaluation.sides.hypothesis, spot.segment, start, end)["range"],
            "reference": printable(wanted),
        }
        for start, end, wanted in changes(alignment, texts.references[alignment.reference])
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
            there = None if index is None or side is own else evaluation.matching.partner_index(side, index)
            if there is not None:
                found[side.path] = ls.editor.location(side, there, 0, 0)
    return list(found.values())


def set_references(ls: HyprefServer, *arguments: Any) -> Json:
    """Pairs a file with the given references from now on, by a `[[pair]]` in its settings file."""
    params = arguments[0] if arguments else None
    path = _path(params)
    uris = _field(params, "references")
    references = [_path({"uri": uri}) for uri in uris] if isinstance(uris, list) else []
    if path is None or not references or not all(references) or path in references:
        raise JsonRpcInvalidParams("Choose one or more files other than the hypothesis itself.")
    own = [pair for pair in ls.live.pairs_of(path) if pair.hypothesis == path]
    source = own[0].source if own else source_by_name(path, Disk())
    try:
        written = record_pair(path, list(filter(None, references)), None if source in references else source)
    except InputError as error:
        raise JsonRpcException(str(error), types.LSPErrorCodes.RequestFailed) from error
    ls.live.review(ls.live.documents.open)
    ls.worker.wake()
    return {"settings": written.as_uri()}


def _field(params: Any, name: str) -> Any:
    if not isinstance(params, dict) or name not in params:
        raise JsonRpcInvalidParams(f"Invalid parameters: `{name}` is missing")
    return params[name]


def _path(identifier: Any) -> Path | None:
    uri = _field(identifier, "uri")
    if not isinstance(uri, str):
        raise JsonRpcInvalidParams("Invalid parameters: `uri` must be a string")
    return path_of(uri)
