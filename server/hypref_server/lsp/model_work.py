"""Keeps the models at work: on the cursor's line first, then on what is in view, then on the rest."""

import asyncio
import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from hypref.inference.extra import MissingExtraError
from hypref.inference.queries import ModelError, Query
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.long_lines import in_thread
from hypref_server.engine.model_worker.host import shared_host
from hypref_server.lsp.editor import Editor
from hypref_server.lsp.progress import Progress

if TYPE_CHECKING:
    from hypref_server.engine.pending_queries import QueryBatch

_BATCH_SECONDS = 0.5  # the longest that the cursor's line waits behind others
_PAUSE_SECONDS = 0.2  # in typing, before a model reads the line
_LOOK_SECONDS = 0.05
_IDLE_SECONDS = 30  # with no file that needs them, before the models are unloaded
_QUIET_SECONDS = 1.0  # of work, before there is a progress bar

logger = logging.getLogger(__name__)


class Interest(NamedTuple):
    evaluation: Evaluation
    view: Sequence[range]  # segments, the cursor's first; none for a baseline
    edited: float  # when


class ModelWork:
    def __init__(
        self,
        server: LanguageServer,
        editor: Editor,
        interests: Callable[[], list[Interest]],
        wake: Callable[[], None],
    ) -> None:
        """`interests` lists the evaluations that use models, that of the latest file first."""
        self._server, self._editor, self._interests, self._wake = server, editor, interests, wake
        self._host = shared_host()
        self._host.background = True
        self._progress = Progress(server, "hypref") if editor.shows_progress else None
        self._busy_since: float | None = None
        self._told: set[str] = set()
        self._task = asyncio.create_task(self._work())

    @property
    def ended(self) -> bool:
        return self._task.done()

    def stop(self) -> None:
        self._task.cancel()
        self._host.stop()

    def retry(self) -> None:
        self._host.retry()
        self._told.clear()
        self._look_again()

    async def _work(self) -> None:
        needed = time.monotonic()
        while time.monotonic() < needed + _IDLE_SECONDS:
            needed = time.monotonic() if self._interests() else needed
            try:
                busy = await self._ask_next()
            except Exception:
                logger.exception("Asking a model failed")
                await asyncio.sleep(_IDLE_SECONDS)
                continue
            await asyncio.sleep(0 if busy else _LOOK_SECONDS)
        self._host.stop()

    async def _ask_next(self) -> bool:
        evaluation, questions = next(self._candidates(), (None, None))
        if evaluation is None or questions is None:
            self._end_progress()
            return False
        try:
            evaluation.take_answers(questions, await self._answers(questions.queries))
        except ModelError as error:
            self._tell(error)
            self._look_again()
        self._wake()
        return True

    def _candidates(self) -> Iterator[tuple[Evaluation, "QueryBatch"]]:
        interests = self._interests()
        wanted = [(each, area) for each in interests for area in each.view]
        wanted += [(each, range(len(each.evaluation.rows))) for each in interests]
        for (evaluation, view, edited), area in wanted:
            typed = view[0] if view and time.monotonic() < edited + _PAUSE_SECONDS else range(0)
            if questions := evaluation.next_queries(area, _BATCH_SECONDS, skip=typed):
                yield evaluation, questions

    async def _answers(self, queries: Sequence[Query]) -> dict[Query, str]:
        if not queries:
            return {}
        self._busy_since = self._busy_since or time.monotonic()
        answering = asyncio.wrap_future(in_thread(partial(self._host.answer, queries)))
        try:
            while not answering.done():
                await asyncio.wait([answering], timeout=_BATCH_SECONDS)
                self._show_progress()
        except asyncio.CancelledError:
            answering.cancel()
            raise
        return answering.result()

    def _look_again(self) -> None:
        for interest in self._interests():
            interest.evaluation.invalidate_model_scores()

    def _tell(self, error: ModelError) -> None:
        if str(error) in self._told:
            return
        self._told.add(str(error))
        if self._editor.asks_user:
            problem = {"message": str(error), "missingExtra": isinstance(error, MissingExtraError)}
            self._server.protocol.notify("hypref/modelProblem", problem)
        else:
            self._server.window_show_message(
                types.ShowMessageParams(types.MessageType.Error, f"hypref: {error}")
            )

    def _show_progress(self) -> None:
        if self._progress and self._busy_since and time.monotonic() > self._busy_since + _QUIET_SECONDS:
            with suppress(BrokenPipeError):
                words, share = self._host.activity or self._lines_done()
                self._progress.report(share, words)

    def _lines_done(self) -> tuple[str, float]:
        evaluations = [interest.evaluation for interest in self._interests()]
        lines = sum(len(each.rows) for each in evaluations)
        return "Models are reading", 1 - sum(each.unanswered for each in evaluations) / max(1, lines)

    def _end_progress(self) -> None:
        self._busy_since = None
        if self._progress:
            self._progress.end()
