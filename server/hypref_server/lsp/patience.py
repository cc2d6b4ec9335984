"""Lets a request on a long line wait for its reasons, while all else goes on."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import TypeVar

from lsprotocol import types

from hypref_server.engine.explaining import reasons_for
from hypref_server.engine.long_lines import in_thread
from hypref_server.engine.rows import Texts
from hypref_server.lsp.server import HyprefServer, Spot

T = TypeVar("T")

# One at a time, so that typing, with a request at each key, does not pile up threads.
_turn = asyncio.Lock()


async def prepared_spot(ls: HyprefServer, uri: str, position: types.Position, in_full: bool) -> Spot | None:
    """Once its alignment, and if `in_full` its whole explanation, can be had at once."""
    while (spot := ls.spot(uri, position)) and spot.evaluation.sides.references:
        texts = spot.evaluation.matching.texts(spot.segment)
        if texts is None or not texts.is_long:
            break
        reasons = reasons_for(spot.evaluation, texts)
        if reasons.is_prepared(in_full):
            break
        async with _turn:
            if spot == ls.spot(uri, position) and texts == spot.evaluation.matching.texts(spot.segment):
                await _finished(in_thread(partial(reasons.prepare, in_full)))
    return spot


async def patiently(texts: Texts, work: Callable[[], T]) -> T:
    if not texts.is_long:
        return work()
    async with _turn:
        return await _finished(in_thread(work))


async def _finished(job: Future[T]) -> T:
    """A cancelled request keeps its turn until its thread has ended."""
    result = asyncio.wrap_future(job)
    try:
        return await asyncio.shield(result)
    except asyncio.CancelledError:
        await asyncio.wait([result])
        raise
