"""Hover, inlay hints and go to definition."""

import asyncio
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lsprotocol import types

from hypref.text.excerpts import shorten
from hypref_server.engine.counterparts import counterpart, word_alignment
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.rows import segment_of
from hypref_server.live.session import Session
from hypref_server.lsp.server import HyprefServer, Spot
from hypref_server.presentation.card import Card, build_card, source_card
from hypref_server.presentation.card_json import card_json
from hypref_server.presentation.card_markdown import FENCE_WIDTH, fenced_markdown, rich_markdown
from hypref_server.presentation.card_text import card_text
from hypref_server.presentation.hints import REVIEWED
from hypref_server.presentation.report import Json
from hypref_server.presentation.safe_text import printable

_HOVER_CHARACTERS = 1200  # of each text
_MOST_HINTS = 5000
_SLICE_SECONDS = 0.005


def hover(ls: HyprefServer, params: types.HoverParams) -> Json | None:
    spot = ls.spot(params.text_document.uri, params.position)
    card = _card(ls, spot) if spot else None
    if spot is None or card is None:
        return None
    side = spot.evaluation.sides.hypothesis
    ls.editor.files[side.path].cursor = side.segments.place(spot.segment, spot.offset).line
    result: Json = {"contents": _markup(card, ls.editor.hover)}
    if card.word:
        result["range"] = ls.editor.location(side, spot.segment, card.word.start, card.word.end)["range"]
    return result


def card(ls: HyprefServer, params: Any) -> Json | None:
    """`hypref/card`: what the hover says, without markup."""
    asked: types.TextDocumentPositionParams = ls.protocol.parse(params, types.TextDocumentPositionParams)
    spot = ls.spot(asked.text_document.uri, asked.position)
    found = _card(ls, spot) if spot else None
    return card_json(found) if found else None


def _card(ls: HyprefServer, spot: Spot) -> Card | None:
    evaluation, index, offset = spot
    hypothesis = evaluation.sides.hypothesis
    session = ls.live.sessions[hypothesis.path]
    annotations = session.review.on_segment(index) if session.review else ()
    if ls.editor.blind:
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
        if evaluation.refresh_some(segments):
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
    if row and row.headline and not ls.editor.blind:
        yield from _missing_words(ls, evaluation, index)
        parts.append(ls.hints.scores(evaluation.maker, row, session.baseline_row(index)))
    if parts:
        side = evaluation.sides.hypothesis
        end = side.segments.place(index, len(side.segments.texts[index]))
        position = ls.editor.positions.position(side.document, end)
        yield {"position": position, "label": " ".join(parts), "paddingLeft": True}


def _missing_words(ls: HyprefServer, evaluation: Evaluation, index: int) -> Iterator[Json]:
    """Ghost text for a transcript's deletions, which have no characters to underline."""
    side = evaluation.sides.hypothesis
    for finding in evaluation.findings(index):
        if finding.code == "deletion":
            position = ls.editor.positions.position(side.document, side.segments.place(index, finding.start))
            padding = {"paddingLeft": True} if finding.start else {"paddingRight": True}
            label = f"+ {printable(shorten(finding.subject, 80))}"
            yield {
                "position": position,
                "label": label,
                "kind": types.InlayHintKind.Parameter.value,
            } | padding


def definition(ls: HyprefServer, params: types.DefinitionParams) -> list[Json] | None:
    if ls.editor.blind:
        return None
    if spot := ls.spot(params.text_document.uri, params.position):
        return list(_to_reference(ls, spot)) or None
    path = ls.open_path(params.text_document.uri)
    if path is None:
        return None
    if own := ls.evaluation(path):  # the file may hold its references too
        return list(_to_hypothesis(ls, own, path, params.position)) or None
    pairs = [pair for pair in ls.live.pairs_of(path) if path in pair.references]
    # The hypotheses that are open are the ones that the user is working on.
    evaluations = [ls.evaluation(pair.hypothesis) for pair in pairs if pair.hypothesis in ls.live.sessions]
    found = filter(None, evaluations or map(ls.live.peek, pairs))
    return [place for each in found for place in _to_hypothesis(ls, each, path, params.position)] or None


def _to_reference(ls: HyprefServer, spot: Spot) -> Iterator[Json]:
    evaluation, index, offset = spot
    if evaluation.sides.references and (texts := evaluation.matching.texts(index)):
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
    for side in (side for side in evaluation.sides.references if side.path == path):
        found = side.segments.find(ls.editor.positions.place(side.document, position))
        index = evaluation.matching.hypothesis_index(side, found[0]) if found else None
        if found is None or index is None:
            continue
        hypothesis = evaluation.sides.hypothesis
        texts = hypothesis.segments.texts[index], side.segments.texts[found[0]]
        yield ls.editor.location(
            hypothesis, index, *counterpart(evaluation.scorer, *texts, found[1], from_reference=True)
        )
