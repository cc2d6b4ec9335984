"""The hover, and the same for an editor that draws it by itself."""

from typing import Any

from lsprotocol import types

from hypref_server.lsp.patience import prepared_spot
from hypref_server.lsp.server import HyprefServer, Spot
from hypref_server.views.card import Card, build_card, source_card
from hypref_server.views.card_markup import FENCE_WIDTH, card_json, card_text, fenced_markdown, rich_markdown
from hypref_server.views.report import Json

_HOVER_CHARACTERS = 1200  # of each text


async def hover(ls: HyprefServer, params: types.HoverParams) -> Json | None:
    spot = await prepared_spot(ls, params.text_document.uri, params.position, in_full=True)
    card = _card(ls, spot) if spot else None
    if spot is None or card is None:
        return None
    side = spot.evaluation.sides.hypothesis
    ls.editor.files[side.path].cursor = side.segments.place(spot.segment, spot.offset).line
    result: Json = {"contents": _markup(card, ls.editor.hover)}
    if card.word:
        result["range"] = ls.editor.location(side, spot.segment, card.word.start, card.word.end)["range"]
    return result


async def card(ls: HyprefServer, params: Any) -> Json | None:
    """`hypref/card`: what the hover says, without markup."""
    asked: types.TextDocumentPositionParams = ls.protocol.parse(params, types.TextDocumentPositionParams)
    spot = await prepared_spot(ls, asked.text_document.uri, asked.position, in_full=True)
    found = _card(ls, spot) if spot else None
    return card_json(found) if found else None


def _card(ls: HyprefServer, spot: Spot) -> Card | None:
    evaluation, index, offset = spot
    hypothesis = evaluation.sides.hypothesis
    session = ls.live.sessions[hypothesis.path]
    annotations = session.review.on_segment(index) if session.review else ()
    if ls.live.blind:
        share = offset / max(1, len(hypothesis.segments.texts[index]))
        return source_card(
            evaluation.matching.source_text(index), share, _HOVER_CHARACTERS, annotations, blind=True
        )
    return build_card(*spot, _HOVER_CHARACTERS, annotations, session.baseline_row(index))


def _markup(card: Card, kind: str) -> Json:
    if kind == "plaintext":
        return {"kind": "plaintext", "value": "\n".join(line.plain for line in card_text(card, FENCE_WIDTH))}
    value = fenced_markdown(card) if kind == "markdown" else rich_markdown(card, html=kind == "html")
    return {"kind": "markdown", "value": value}
