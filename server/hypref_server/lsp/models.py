"""Keeps the models at work: on the cursor's line first, then on what is in view, then on the rest."""

import asyncio
import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from pygls.lsp.server import LanguageServer

from hypref.inference.queries import ModelError, Query
from hypref.inference.running import MissingExtraError
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.model_worker.host import shared_host
from hypref_server.engine.pending_queries import QueryBatch
from hypref_server.lsp.editor import Editor, ProgressBar
from hypref_server.lsp.protocol import HyprefProtocol
from hypref_server.steps import in_thread
from hypref_server.workspace.scheduler import Scheduler

_BATCH_SECONDS = 0.5  # the longest that the cursor's line waits behind others
_PAUSE_SECONDS = 0.2  # in typing, before a model reads the line
_LOOK_SECONDS = 0.05
_IDLE_SECONDS = 30  # with no file that needs them, before the models are unloaded
_QUIET_SECONDS = 1.0  # of work, before there is a progress bar

logger = logging.getLogger(__name__)


class _Demand(NamedTuple):
    """An evaluation that uses models, and where in it the user is."""

    evaluation: Evaluation
    view: Sequence[range]  # segments, the cursor's first; none for a baseline
    edited: float  # when


class ModelRequests:
    """Hands the evaluations' queries to the models' process, and their answers back."""

    def __init__(
        self, server: LanguageServer, protocol: HyprefProtocol, editor: Editor, scheduler: Scheduler
    ) -> None:
        self._protocol, self._editor, self._scheduler = protocol, editor, scheduler
        self._host = shared_host()
        self._progress = ProgressBar(server, "hypref")
        self._busy_since: float | None = None
        self._told: set[str] = set()
        self._task: asyncio.Task[None] | None = None  # while any file needs models

    def start_if_needed(self) -> None:
        if (self._task is None or self._task.done()) and self._demands():
            self._host.background = True
            self._told.clear()
            self._task = asyncio.create_task(self._work())

    def stop(self) -> None:
        if self._task:
            self._task.cancel()
            self._host.stop()

    def retry(self) -> None:
        """Gives the models that have failed another try."""
        self._host.retry()
        self._told.clear()
        self._invalidate_scores()

    def _demands(self) -> list[_Demand]:
        return [
            _Demand(each, session.view() if each is session.evaluation else (), session.file.edited)
            for session in self._scheduler.sessions()
            for each in session.evaluations
            if each.queries
        ]

    async def _work(self) -> None:
        needed = time.monotonic()
        while time.monotonic() < needed + _IDLE_SECONDS:
            needed = time.monotonic() if self._demands() else needed
            try:
                busy = await self._ask_next()
            except Exception:
                logger.exception("Asking a model failed")
                await asyncio.sleep(_IDLE_SECONDS)
                continue
            await asyncio.sleep(0 if busy else _LOOK_SECONDS)
        self._host.stop()

    async def _ask_next(self) -> bool:
        evaluation, batch = next(self._candidates(), (None, None))
        if evaluation is None or batch is None:
            self._busy_since = None
            self._progress.end()
            return False
        try:
            evaluation.take_answers(batch, await self._answers(batch.queries))
        except ModelError as error:
            self._tell(error)
            self._invalidate_scores()
        self._scheduler.wake()
        return True

    def _candidates(self) -> Iterator[tuple[Evaluation, QueryBatch]]:
        demands = self._demands()
        wanted = [(each, area) for each in demands for area in each.view]
        wanted += [(each, range(len(each.evaluation.rows))) for each in demands]
        for (evaluation, view, edited), area in wanted:
            typed = view[0] if view and time.monotonic() < edited + _PAUSE_SECONDS else range(0)
            if batch := evaluation.next_queries(area, _BATCH_SECONDS, skip=typed):
                yield evaluation, batch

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

    def _invalidate_scores(self) -> None:
        for demand in self._demands():
            demand.evaluation.invalidate_model_scores()

    def _tell(self, error: ModelError) -> None:
        if str(error) in self._told:
            return
        self._told.add(str(error))
        if self._editor.asks_user:
            problem = {"message": str(error), "missingExtra": isinstance(error, MissingExtraError)}
            self._protocol.notify("hypref/modelProblem", problem)
        else:
            self._protocol.show_message(str(error))

    def _show_progress(self) -> None:
        is_slow = self._busy_since and time.monotonic() > self._busy_since + _QUIET_SECONDS
        if is_slow and self._editor.shows_progress:
            with suppress(BrokenPipeError):
                words, share = self._host.activity or self._lines_done()
                self._progress.report(share, words)

    def _lines_done(self) -> tuple[str, float]:
        evaluations = [demand.evaluation for demand in self._demands()]
        lines = sum(len(each.rows) for each in evaluations)
        return "Models are reading", 1 - sum(each.unanswered for each in evaluations) / max(1, lines)
