"""Go to definition: from a word to the one that stands for it in the reference, and back."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types

from hypref_server.engine.counterparts import counterpart
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.explaining import reasons_for
from hypref_server.engine.sides import Side
from hypref_server.lsp.patience import patiently, prepared_spot
from hypref_server.lsp.server import HyprefServer, Spot
from hypref_server.views.report import Json


class _Jump(NamedTuple):
    evaluation: Evaluation
    segment: int  # of the hypothesis's segment
    reference: Side
    offset: int
    from_reference: bool


async def definition(ls: HyprefServer, params: types.DefinitionParams) -> list[Json] | None:
    if ls.live.blind:
        return None
    spot = await prepared_spot(ls, params.text_document.uri, params.position, in_full=False)
    path = ls.open_path(params.text_document.uri)
    jumps = _to_reference(spot) if spot else _to_hypotheses(ls, path, params.position) if path else []
    return [location for jump in list(jumps) if (location := await _target(ls, jump))] or None


def _to_reference(spot: Spot) -> Iterator[_Jump]:
    evaluation, index, offset = spot
    if evaluation.sides.references and (texts := evaluation.matching.texts(index)):
        side = evaluation.sides.references[reasons_for(evaluation, texts).alignment().reference]
        yield _Jump(evaluation, index, side, offset, from_reference=False)


def _to_hypotheses(ls: HyprefServer, path: Path, position: types.Position) -> Iterator[_Jump]:
    """A hypothesis's own file may hold its references."""
    pairs = [pair for pair in ls.live.pairs_of(path) if path in (pair.hypothesis, *pair.references)]
    # The hypotheses that are open are the ones that the user is working on.
    opened = [ls.evaluation(pair.hypothesis) for pair in pairs if pair.hypothesis in ls.live.sessions]
    for evaluation in filter(None, opened or map(ls.live.peek, pairs)):
        for side in (side for side in evaluation.sides.references if side.path == path):
            found = side.segments.find(ls.editor.positions.place(side.document, position))
            index = evaluation.matching.hypothesis_index(side, found[0]) if found else None
            if found and index is not None:
                yield _Jump(evaluation, index, side, found[1], from_reference=True)


async def _target(ls: HyprefServer, jump: _Jump) -> Json | None:
    evaluation, index, reference, offset, from_reference = jump
    texts, there = evaluation.matching.texts(index), evaluation.matching.partner_index(reference, index)
    if texts is None or there is None:
        return None
    edits, both = (
        evaluation.text_edits,
        (texts.hypothesis, texts.references[evaluation.sides.references.index(reference)]),
    )
    stretch = await patiently(texts, partial(counterpart, evaluation.scorer, *both, offset, from_reference))
    if edits != evaluation.text_edits:
        return None
    side, segment = (evaluation.sides.hypothesis, index) if from_reference else (reference, there)
    return ls.editor.location(side, segment, *stretch)
