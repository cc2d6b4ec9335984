"""Hover, inlay hints and go to definition."""

import asyncio
from collections.abc import Iterator
from pathlib import Path

from lsprotocol import types

from hypref_server.engine.counterparts import counterpart, word_alignment
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.rows import segment_of
from hypref_server.lsp.server import HyprefServer, Spot
from hypref_server.presentation.card import Card, build_card
from hypref_server.presentation.card_markdown import FENCE_WIDTH, fenced_markdown, rich_markdown
from hypref_server.presentation.card_text import card_text
from hypref_server.presentation.report import Json

_HOVER_CHARACTERS = 1200  # of each text
_MOST_HINTS = 5000


def hover(ls: HyprefServer, params: types.HoverParams) -> Json | None:
    spot = ls.spot(params.text_document.uri, params.position)
    card = build_card(*spot, limit=_HOVER_CHARACTERS) if spot else None
    if spot is None or card is None:
        return None
    side = spot.evaluation.sides.hypothesis
    ls.editor.files[side.path].cursor = side.segments.place(spot.segment, spot.offset).line
    result: Json = {"contents": _markup(card, ls.editor.hover)}
    if card.word:
        result["range"] = ls.editor.location(side, spot.segment, card.word.start, card.word.end)["range"]
    return result


def _markup(card: Card, kind: str) -> Json:
    if kind == "plaintext":
        return {"kind": "plaintext", "value": "\n".join(line.plain for line in card_text(card, FENCE_WIDTH))}
    value = fenced_markdown(card) if kind == "markdown" else rich_markdown(card, html=kind == "html")
    return {"kind": "markdown", "value": value}


async def inlay_hints(ls: HyprefServer, params: types.InlayHintParams) -> list[Json] | None:
    path = ls.open_path(params.text_document.uri)
    if path is None or ls.evaluation(path) is None:
        return None
    file = ls.editor.files[path]
    file.hinted = ls.lines_in(ls.live.documents.open[path], params.range)
    lines = file.near_cursor(file.hinted, _MOST_HINTS)
    ls.worker.wake(path)
    # The pair can change, or go, between the steps.
    while evaluation := ls.evaluation(path):
        segments = evaluation.sides.hypothesis.segments.on_lines(lines)
        if not evaluation.refresh_some(segments):
            return list(_hints(ls, evaluation, segments))
        await asyncio.sleep(0)
    return None


def _hints(ls: HyprefServer, evaluation: Evaluation, segments: range) -> Iterator[Json]:
    side = evaluation.sides.hypothesis
    for index in segments:
        if row := evaluation.rows[index]:
            position = ls.editor.positions.position(
                side.document, side.segments.place(index, len(row.texts.hypothesis))
            )
            yield {"position": position, "label": row.headline, "paddingLeft": True}


def definition(ls: HyprefServer, params: types.DefinitionParams) -> list[Json] | None:
    if spot := ls.spot(params.text_document.uri, params.position):
        return list(_to_reference(ls, spot)) or None
    path = ls.open_path(params.text_document.uri)
    if path is None or path in ls.live.sessions:
        return None
    pairs = [pair for pair in ls.live.pairs_of(path) if path in pair.references]
    # The hypotheses that are open are the ones that the user is working on.
    evaluations = [ls.evaluation(pair.hypothesis) for pair in pairs if pair.hypothesis in ls.live.sessions]
    found = filter(None, evaluations or map(ls.live.peek, pairs))
    return [place for each in found for place in _to_hypothesis(ls, each, path, params.position)] or None


def _to_reference(ls: HyprefServer, spot: Spot) -> Iterator[Json]:
    evaluation, index, offset = spot
    if texts := evaluation.matching.texts(index):
        number = word_alignment(evaluation.scorer, segment_of(texts)).reference
        side = evaluation.sides.references[number]
        if (there := evaluation.matching.partner_index(side, index)) is not None:
            stretch = counterpart(
                evaluation.scorer, texts.hypothesis, texts.references[number], offset, from_reference=False
            )
            yield ls.editor.location(side, there, *stretch)


def _to_hypothesis(
    ls: HyprefServer, evaluation: Evaluation, path: Path, position: types.Position
) -> Iterator[Json]:
    side = next(side for side in evaluation.sides.references if side.path == path)
    found = side.segments.find(ls.editor.positions.place(side.document, position))
    index = evaluation.matching.hypothesis_index(side, found[0]) if found else None
    if found and index is not None:
        hypothesis = evaluation.sides.hypothesis
        texts = hypothesis.segments.texts[index], side.segments.texts[found[0]]
        yield ls.editor.location(
            hypothesis, index, *counterpart(evaluation.scorer, *texts, found[1], from_reference=True)
        )
