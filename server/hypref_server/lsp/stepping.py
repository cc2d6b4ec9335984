"""`hypref/next`: the next line to look at."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import chain
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from hypref.text.excerpts import plural
from hypref_server.annotations.review import Review
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.survey import Survey
from hypref_server.lsp.editor import path_of
from hypref_server.lsp.parameters import string
from hypref_server.lsp.review_view import worked_out
from hypref_server.lsp.server import HyprefServer
from hypref_server.lsp.spots import record_spot
from hypref_server.views.report import Json
from hypref_server.workspace.session import Session


async def next_line(ls: HyprefServer, params: Any) -> Json | None:
    asked: types.TextDocumentPositionParams = ls.protocol.parse(params, types.TextDocumentPositionParams)
    by, backwards = string(params, "by"), params.get("backwards") is True
    if by not in ("cost", "unreviewed"):
        raise JsonRpcInvalidParams("Invalid parameters: `by` must be `cost` or `unreviewed`")
    after = ls.protocol.parse(params["after"], tuple[int, int]) if params.get("after") else None
    path = path_of(asked.text_document.uri)
    survey = await worked_out(ls, path, Session.survey) if path and by == "cost" else None
    while (session := ls.session(path)) and session.review and not session.review.work.done:
        await ls.worker.next_round()  # until then, which lines are reviewed is a guess
    if session is None or session.evaluation is None or session.review is None:
        return None
    if survey:
        return _by_cost(ls, session.evaluation, session.review, survey, after, backwards)
    spot = record_spot(ls, asked.text_document.uri, asked.position)
    count, draft = session.evaluation.matching.count, session.evaluation.sides.hypothesis
    if spot:
        start = spot.segment
    else:  # between two segments, as on a line of markup
        place = ls.editor.positions.place(draft.document, asked.position)
        start = bisect_left(range(count), place, key=lambda index: draft.segments.place(index, 0)) - (
            not backwards
        )
    candidates = _round_from(min(start, count), count, backwards)
    index = next((index for index in candidates if not session.review.is_reviewed(index)), None)
    return None if index is None else _step(ls, session.evaluation, index)


def _round_from(start: int, count: int, backwards: bool) -> Iterable[int]:
    """Every segment once, ending with `start` itself."""
    if backwards:
        return chain(reversed(range(start)), reversed(range(start, count)))
    return chain(range(start + 1, count), range(min(start + 1, count)))


def _by_cost(
    ls: HyprefServer,
    evaluation: Evaluation,
    review: Review,
    survey: Survey,
    after: tuple[int, int] | None,
    backwards: bool,
) -> Json | None:
    """`after` is where the last line stood in the ranking, since correcting a line moves it far down."""

    def standing(index: int) -> tuple[int, int]:
        row = evaluation.rows[index]
        return -row.edits if row else 0, index

    ranking = survey.costliest
    if backwards:  # to look again, so reviewed lines count too
        ranks: Iterable[int] = reversed(range(bisect_left(ranking, after, key=standing) if after else 0))
    else:
        start = bisect_right(ranking, after, key=standing) if after else 0
        ranks = (rank for rank in range(start, len(ranking)) if not review.is_reviewed(ranking[rank]))
    rank = next(iter(ranks), None)
    if rank is None:
        return None
    place = standing(ranking[rank])
    message = f"Costliest {rank + 1} of {len(ranking):,}: {plural(-place[0], 'edit')}"
    return _step(ls, evaluation, ranking[rank]) | {"after": list(place), "message": message}


def _step(ls: HyprefServer, evaluation: Evaluation, index: int) -> Json:
    return {"range": ls.editor.location(evaluation.sides.hypothesis, index, 0, 0)["range"]}
