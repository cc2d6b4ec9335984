"""The requests of the table view. Rows go by their keys, and offsets in a cell count UTF-16 units."""

from bisect import bisect_left
from functools import partial
from pathlib import Path
from typing import Any

from lsprotocol import types

from hypref.text.excerpts import shorten
from hypref_server import Json
from hypref_server.errors import InputError
from hypref_server.files.utf16 import code_point_offset, utf16_offsets
from hypref_server.lsp.editor import path_of
from hypref_server.lsp.server import HyprefServer, failing_on_bad_input, field, path_in, string
from hypref_server.steps import Steps
from hypref_server.workspace.blind import with_blindness
from hypref_server.workspace.draft import Cursor, Draft
from hypref_server.workspace.table_view.editing import ConflictError, edit_cell
from hypref_server.workspace.table_view.explanation import explain_row, linked_spans
from hypref_server.workspace.table_view.keys import RowKeys
from hypref_server.workspace.table_view.ordering import Arrangement, arrange, choices
from hypref_server.workspace.table_view.rows import Sheet

_QUOTED = 200  # characters


def _keys(draft: Draft) -> RowKeys:
    """They belong to the session that a blind review hides, so they outlast its start and its end."""
    session = with_blindness(draft.session, False)
    session.row_keys = session.row_keys or RowKeys()
    session.row_keys.follow((session.evaluation or draft.evaluation).sides.hypothesis.segments)
    return session.row_keys


async def _row(ls: HyprefServer, params: Any) -> tuple[Draft, int] | None:
    path, key = path_in(params), ls.protocol.parse(field(params, "key"), int)
    draft = await ls.scheduler.read(path)
    index = _keys(draft).index(key) if draft else None
    return None if draft is None or index is None else (draft, index)


def _problem(ls: HyprefServer, path: Path | None) -> str:
    session = ls.state.session(path)
    return session.problem.message if session and session.problem else "This file is not paired as a draft."


async def order(ls: HyprefServer, params: Any) -> Json | None:
    """`hypref/tableOrder`: the keys of the rows that pass the filters, sorted."""
    given = {
        name: ls.protocol.parse(params.get(name, usual), type(usual))
        for name, usual in Arrangement._field_defaults.items()
        if isinstance(params, dict)
    }
    path, wanted = path_in(params), Arrangement(**given)

    def keys_in_order(draft: Draft) -> Steps[Json]:
        indexes, keys = (yield from arrange(draft, wanted)), _keys(draft)
        return {"layout": keys.layout, "keys": [keys.keys[at] for at in indexes], "total": len(keys.keys)}

    await (ls.scheduler.annotations_placed if wanted.state else ls.scheduler.read)(path)
    with failing_on_bad_input():
        return await ls.scheduler.run_on(path, keys_in_order, settled=wanted.needs_results)


async def filters(ls: HyprefServer, params: Any) -> Json | None:
    """`hypref/tableFilters`: what the filters can be set to."""
    path, by = path_in(params), ls.protocol.parse(params.get("by", ""), str)
    with failing_on_bad_input():
        return await ls.scheduler.run_on(path, partial(choices, by=by), settled=True)


async def rows(ls: HyprefServer, params: Any) -> Json:
    """`hypref/tableRows`: the columns, and the rows with these keys."""
    path, wanted = path_in(params), ls.protocol.parse(field(params, "keys"), list[int])
    outputs = map(path_of, ls.protocol.parse(params.get("outputs", []), list[str]))
    await ls.scheduler.read(path)
    if ls.state.show_outputs(path, tuple(filter(None, outputs))):
        ls.scheduler.wake(path)

    def window(draft: Draft) -> Steps[Json | None]:
        yield from draft.find_changes()
        sheet = Sheet(draft, _keys(draft))
        if sheet.preparation(wanted):
            return None
        return sheet.heading() | {"rows": (yield from sheet.rows(wanted))}

    while await ls.scheduler.read(path):
        if answer := await ls.scheduler.run_on(path, window, settled=False):
            return answer
        draft = ls.state.draft(path)
        if draft and (prepare := Sheet(draft, _keys(draft)).preparation(wanted)):
            await ls.scheduler.run_in_thread(prepare, lambda: ls.state.edits)
    return {"problem": _problem(ls, path)}


async def explanation(ls: HyprefServer, params: Any) -> Json | None:
    """`hypref/tableExplanation`: what a row opens to."""
    stretch = ls.protocol.parse(field(params, "stretch"), tuple[int, int])
    while found := await _row(ls, params):
        draft, index = found
        if (prepare := draft.preparation(index, in_full=True)) is None:
            start, end = (code_point_offset(draft.text(index), at) for at in stretch)
            return explain_row(draft, index, range(start, end), ls.state.trusted)
        await ls.scheduler.run_in_thread(prepare, lambda: ls.state.edits)
    return None


async def links(ls: HyprefServer, params: Any) -> Json | None:
    """`hypref/tableLinks`: a word of a row's draft or source, and those that are linked to it."""
    offset, found = ls.protocol.parse(field(params, "offset"), int), await _row(ls, params)
    return linked_spans(*found, offset, in_source=params.get("inSource") is True) if found else None


async def edit(ls: HyprefServer, params: Any) -> Json:
    """`hypref/tableEdit`: the edits that give a cell its new text, for the document's `version`."""
    path, seen, typed = path_in(params), string(params, "seen"), string(params, "typed")
    if (found := await _row(ls, params)) is None:
        gone = "Its segment is no longer in the file as it was."
        return {"refusal": gone if ls.state.draft(path) else _problem(ls, path)}
    draft, index = found
    if (side := draft.evaluation.sides.hypothesis).reading.parse_error:
        return {"refusal": "The file cannot be read as it is now. Mend it in the text editor."}
    try:
        edits, text, kept_tags = edit_cell(side.segments, index, seen, typed)
    except InputError as error:
        return {"refusal": str(error), "conflict": isinstance(error, ConflictError)}
    for evaluation in draft.session.own_evaluations if edits else ():
        if recut := evaluation.sides.hypothesis.recut:
            recut.hold(index, text)
    range_of = partial(ls.editor.positions.range, draft.document)
    return {
        "version": draft.session.file.version,
        "edits": [{"range": range_of(start, end), "newText": new} for start, end, new in edits],
        "text": text,
        "keptTags": kept_tags,
    }


async def ranges(ls: HyprefServer, params: Any) -> Json | None:
    """`hypref/tableRanges`: where stretches of a row's draft, or of its source, stand in their file."""
    spans = ls.protocol.parse(field(params, "spans"), list[tuple[int, int]])
    if (found := await _row(ls, params)) is None:
        return None
    draft, index = found
    sides, file = draft.evaluation.sides, draft.session.file
    draft.session.release_cut(unless=index)
    if file.cursor != (line := draft.place(index, 0).line) or sides.hypothesis.recut:
        file.cursor, file.visible = line, file.visible or [range(line, line + 1)]
        ls.scheduler.wake(file.path)  # so that the diagnostics are those around it
    side = (params.get("inSource") is True and sides.source) or sides.hypothesis
    there = index if side is sides.hypothesis else draft.evaluation.matching.partner_index(side, index)
    if there is None:
        return None
    text = side.segments.texts[there]
    if side is not sides.hypothesis and text != draft.evaluation.matching.source_text(index):
        side, there, text, spans = sides.hypothesis, index, "", []  # the cell shows what a key stands for
    offsets = [[code_point_offset(text, at) for at in span] for span in spans]
    return {
        "version": file.version,
        "row": ls.range_in(draft, index, 0, 0),
        "spans": [
            ls.editor.location(side, there, start, end) | {"text": shorten(text[start:end], _QUOTED)}
            for start, end in offsets
        ],
    }


async def cell(ls: HyprefServer, params: Any) -> Json | None:
    """`hypref/tableCell`: the row at a range of the draft's file, and that range's offsets in its cell."""
    area = ls.protocol.parse(field(params, "range"), types.Range)
    draft = await ls.scheduler.read(path_in(params))
    if draft is None or not (count := len(draft.evaluation.rows)):
        return None
    first, last = (ls.cursor(string(params, "uri"), at, in_record=True) for at in (area.start, area.end))
    if first is None:  # on a line of markup, the next segment is meant
        place = ls.places(draft.document, area)[0]
        first = Cursor(draft, bisect_left(range(count - 1), place, key=lambda at: draft.place(at, 0)), 0)
    _, index, start = first
    end = last.offset if last and last.segment == index else start
    return {"key": _keys(draft).keys[index], "span": utf16_offsets(draft.text(index), [start, end])}


async def next_unreviewed(ls: HyprefServer, params: Any) -> Json | None:
    """`hypref/tableNext`: the first of these rows that is not reviewed."""
    wanted = ls.protocol.parse(field(params, "keys"), list[int])
    if (draft := await ls.scheduler.annotations_placed(path_in(params))) is None:
        return None
    indexes = (index for index in map(_keys(draft).index, wanted) if index is not None)
    index = next((index for index in indexes if not draft.review.is_done(index)), None)
    return None if index is None else {"range": ls.range_in(draft, index, 0, 0)}
