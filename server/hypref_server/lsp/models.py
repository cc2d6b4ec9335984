"""Keeps the models at work: on the cursor's line first, then on what is in view, then on the rest."""

import asyncio
import logging
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from hypref.inference.queries import ModelError, Query
from hypref.inference.running import MissingExtraError
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.model_worker.host import shared_host
from hypref_server.engine.pending_queries import QueryBatch
from hypref_server.lsp.editor import Editor, ProgressBar
from hypref_server.steps import in_thread
from hypref_server.workspace.scheduler import Scheduler

_BATCH_SECONDS = 0.5  # the longest that the cursor's line waits behind others
_PAUSE_SECONDS = 0.2  # in typing, before a model reads the line
_POLL_SECONDS = 0.05  # between looks for new queries
_IDLE_SECONDS = 30  # with no file that needs them, before the models are unloaded
_QUIET_SECONDS = 1.0  # of work, before there is a progress bar

logger = logging.getLogger(__name__)


class _ModelUser(NamedTuple):
    """An evaluation that uses models, and where in it the user is."""

    evaluation: Evaluation
    view: Sequence[range]  # segments, the cursor's first; none for a baseline
    edited: float  # when


class ModelRequests:
    """Hands the evaluations' queries to the models' process, and their answers back."""

    def __init__(self, editor: Editor, scheduler: Scheduler) -> None:
        self._editor, self._scheduler = editor, scheduler
        self._host = shared_host()
        self._progress = ProgressBar(editor, "hypref")
        self._busy_since: float | None = None
        self._reported: set[str] = set()
        self._task: asyncio.Task[None] | None = None  # while any file needs models

    def start_if_needed(self) -> None:
        if (self._task is None or self._task.done()) and self._users():
            self._host.background = True
            self._reported.clear()
            self._task = asyncio.create_task(self._work())

    def stop(self) -> None:
        if self._task:
            self._task.cancel()
            self._host.stop()

    def retry(self) -> None:
        """Gives the models that have failed another try."""
        self._host.retry()
        self._reported.clear()
        self._invalidate_scores()

    def _users(self) -> list[_ModelUser]:
        return [
            _ModelUser(each, session.view() if each is session.evaluation else (), session.file.edited)
            for session in self._scheduler.sessions()
            for each in session.evaluations
            if each.queries
        ]

    async def _work(self) -> None:
        needed = time.monotonic()
        while time.monotonic() < needed + _IDLE_SECONDS:
            needed = time.monotonic() if self._users() else needed
            try:
                busy = await self._ask_next()
            except Exception:
                logger.exception("Asking a model failed")
                await asyncio.sleep(_IDLE_SECONDS)
                continue
            await asyncio.sleep(0 if busy else _POLL_SECONDS)
        self._host.stop()

    async def _ask_next(self) -> bool:
        if (found := self._next_batch()) is None:
            self._busy_since = None
            self._progress.end()
            return False
        evaluation, batch = found
        try:
            evaluation.take_answers(batch, await self._answers(batch.queries))
        except ModelError as error:
            self._report_once(error)
            self._invalidate_scores()
        self._scheduler.wake()
        return True

    def _next_batch(self) -> tuple[Evaluation, QueryBatch] | None:
        users = self._users()
        wanted = [(each, area) for each in users for area in each.view]
        wanted += [(each, range(len(each.evaluation.rows))) for each in users]
        for (evaluation, view, edited), area in wanted:
            typed = view[0] if view and time.monotonic() < edited + _PAUSE_SECONDS else range(0)
            if batch := evaluation.next_queries(area, _BATCH_SECONDS, skip=typed):
                return evaluation, batch
        return None

    async def _answers(self, queries: Sequence[Query]) -> dict[Query, str]:
        if not queries:
            return {}
        self._busy_since = self._busy_since or time.monotonic()
        answering = asyncio.wrap_future(in_thread(partial(self._host.answer, queries)))
        try:
            while not answering.done():
                await asyncio.wait([answering], timeout=_BATCH_SECONDS)
                self._show_progress()
            return answering.result()
        finally:
            answering.cancel()

    def _invalidate_scores(self) -> None:
        for user in self._users():
            user.evaluation.invalidate_model_scores()

    def _report_once(self, error: ModelError) -> None:
        if str(error) in self._reported:
            return
        self._reported.add(str(error))
        if self._editor.asks_user:
            problem = {"message": str(error), "missingExtra": isinstance(error, MissingExtraError)}
            self._editor.protocol.notify("hypref/modelProblem", problem)
        else:
            self._editor.protocol.show_message(str(error))

    def _show_progress(self) -> None:
        if self._busy_since and time.monotonic() > self._busy_since + _QUIET_SECONDS:
            with suppress(BrokenPipeError):
                words, share = self._host.activity or self._lines_done()
                self._progress.report(share, words)

    def _lines_done(self) -> tuple[str, float]:
        evaluations = [user.evaluation for user in self._users()]
        lines = sum(len(each.rows) for each in evaluations)
        return "Models are reading", 1 - sum(each.unanswered for each in evaluations) / max(1, lines)
