"""The requests that explain segments, and that lead from one to its partners."""

from functools import partial
from typing import Any

from lsprotocol import types

from hypref_server import Json
from hypref_server.lsp.editor import path_of
from hypref_server.lsp.server import HyprefServer
from hypref_server.views.safe_text import printable
from hypref_server.views.segment.card import Card
from hypref_server.views.segment.card_markup import (
    FENCE_WIDTH,
    card_json,
    card_text,
    fenced_markdown,
    rich_markdown,
)
from hypref_server.views.segment.word_edits import visible
from hypref_server.workspace.listening import find_audio
from hypref_server.workspace.navigation import (
    jumps_from_source,
    jumps_to_hypotheses,
    jumps_to_reference,
    jumps_to_source,
    same_segments,
)

_MOST_HINTS = 5000  # lines
_BLANK_CARD: Json = {"headline": [], "lines": [], "image": None, "tree": None, "afterTree": []}
_GHOST = {"kind": types.InlayHintKind.Parameter.value}
_HINT_STYLES: dict[str, Json] = {
    "scores": {"paddingLeft": True},
    "missing": _GHOST | {"paddingLeft": True},
    "missing first": _GHOST | {"paddingRight": True},
}


async def hover(ls: HyprefServer, params: types.HoverParams) -> Json | None:
    cursor = await ls.prepared_cursor(params.text_document.uri, params.position, aligned=False)
    found = cursor and cursor.draft.hover(cursor.segment, cursor.offset, ls.editor.hover_has_diagnostics)
    if cursor is None or found is None:
        return None
    draft, index, offset = cursor
    ls.state.files[draft.path].cursor = draft.place(index, offset).line
    result: Json = {"contents": _markup(found, ls.editor.hover)}
    if found.word:
        result["range"] = ls.range_in(draft, index, found.word.start, found.word.end)
    return result


def _markup(found: Card, kind: str) -> Json:
    if kind == "plaintext":
        return {"kind": "plaintext", "value": "\n".join(line.plain for line in card_text(found, FENCE_WIDTH))}
    value = fenced_markdown(found) if kind == "markdown" else rich_markdown(found, html=kind == "html")
    return {"kind": "markdown", "value": value}


async def card(ls: HyprefServer, params: Any) -> Json | None:
    """`hypref/card`: a segment's whole explanation, without markup."""
    asked = ls.protocol.parse(params, types.TextDocumentPositionParams)
    cursor = await ls.prepared_cursor(asked.text_document.uri, asked.position, aligned=False)
    found = cursor.draft.card(cursor.segment, cursor.offset) if cursor else None
    if cursor and find_audio(cursor.draft.evaluation, cursor.segment):
        return (card_json(found) if found else _BLANK_CARD) | {"audio": True}
    return card_json(found) if found else None


async def difference(ls: HyprefServer, params: Any) -> list[Json] | None:
    """`hypref/difference`: the word difference of the segment at a position."""
    asked = ls.protocol.parse(params, types.TextDocumentPositionParams)
    cursor = await ls.prepared_cursor(asked.text_document.uri, asked.position, aligned=True)
    if cursor and (edits := cursor.draft.edits_since(cursor.segment, cursor.offset)):
        return [
            {
                "range": ls.range_in(cursor.draft, cursor.segment, start, end),
                "earlier": printable(visible(was)),
            }
            for start, end, was in edits
        ]
    found = cursor.draft.differences(cursor.segment, cursor.offset) if cursor else None
    if cursor is None or found is None:
        return None
    return [
        {"range": ls.range_in(cursor.draft, cursor.segment, start, end), "reference": printable(wanted)}
        for start, end, wanted in found
    ]


async def inlay_hint(ls: HyprefServer, params: types.InlayHintParams) -> list[Json] | None:
    if (draft := ls.state.draft(path_of(params.text_document.uri))) is None:
        return None
    file = ls.state.files[draft.path]
    file.hinted = ls.lines_in(file.document, params.range)
    lines = file.near_cursor(file.hinted, _MOST_HINTS)
    ls.scheduler.wake(file.path)
    hints = await ls.scheduler.run_on(file.path, lambda draft: draft.hints(lines, ls.hints), settled=False)
    if hints is None:
        return None
    position = partial(ls.editor.positions.position, file.document)
    results = [
        {"position": position(hint.place), "label": hint.label} | _HINT_STYLES[hint.kind] for hint in hints
    ]
    for result, hint in zip(results, hints, strict=True) if ls.editor.resolves_tooltips else ():
        result["data"] = {"textDocument": {"uri": file.uri}, "position": position(hint.explained)}
    return results


async def inlay_hint_resolve(ls: HyprefServer, hint: types.InlayHint) -> types.InlayHint:
    """Gives a hint the hover of its line, once it is pointed at."""
    shown = await hover(ls, ls.protocol.parse(hint.data, types.HoverParams)) if hint.data else None
    if shown:
        hint.tooltip = ls.protocol.parse(shown["contents"], types.MarkupContent)
    return hint


async def definition(ls: HyprefServer, params: types.DefinitionParams) -> list[Json] | None:
    """Leads from a word to those that stand for it in the source and the reference, and back."""
    if ls.state.blind:
        return None
    if cursor := await ls.prepared_cursor(params.text_document.uri, params.position, aligned=True):
        jumps = [*jumps_to_source(cursor), *jumps_to_reference(cursor)]
    elif path := ls.open_path(params.text_document.uri):
        place_in = partial(ls.editor.positions.place, position=params.position)
        jumps = [*jumps_to_hypotheses(ls.state, path, place_in), *jumps_from_source(ls.state, path, place_in)]
    else:
        return None
    locations = []
    for jump in jumps:
        if (word := await ls.work_on_line(jump.find, jump.is_long)) is None:
            return None
        locations.append(ls.editor.location(jump.side, jump.segment, *word))
    return locations or None


def counterparts(ls: HyprefServer, params: Any) -> list[Json]:
    """`hypref/counterparts`: where the segment at a position starts in each other file of its pairs."""
    asked = ls.protocol.parse(params, types.TextDocumentPositionParams)
    place_in = partial(ls.editor.positions.place, position=asked.position)
    found = same_segments(ls.state, path_of(asked.text_document.uri), place_in)
    return [ls.editor.location(side, index, 0, 0) for side, index in found]
