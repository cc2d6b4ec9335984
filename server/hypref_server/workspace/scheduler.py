"""The one scheduler: it runs all long work on the event loop, in slices of a few milliseconds.

A keystroke's own segment comes first, then what is in view, then the rest of the latest file, then the other
files. Requests take turns with that work. Between two slices all waiting messages are read.
"""

import asyncio
import gc
import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar
from weakref import WeakSet

from hypref.garbage import return_large_blocks
from hypref_server.checks.base import Finding
from hypref_server.engine.evaluation import Evaluation
from hypref_server.steps import EDITOR_SECONDS, Steps, Work, in_thread
from hypref_server.workspace.draft import Draft
from hypref_server.workspace.session import Session
from hypref_server.workspace.workspace import Workspace

T = TypeVar("T")

_POLL_SECONDS = 0.4  # between looks at the disk
_BLOCKED_SECONDS = 0.01  # between looks at a long line's thread
_PAUSE_SECONDS = 0.005  # keys that come sooner than this after an answer are a burst
_BURST_SECONDS = 0.1  # for so long a burst may hold up all other work
_IDLE_SECONDS = 5  # before garbage is collected
_YOUNG_OBJECTS = 25_000  # between two collections: more than a batch of rows makes and frees again
_HEAP_GROWTH = 1.25  # that makes a collection worth while, as in Python's own rule
# A request takes this many turns of the event loop from the wire to its answer: none may cost it a slice.
_TURNS = 6

logger = logging.getLogger(__name__)


class Scheduler:
    """Decides what work is done when. Nothing else in the server runs steps."""

    def __init__(
        self, workspace: Workspace, on_change: Callable[[], None], after_slice: Callable[[], None]
    ) -> None:
        """`on_change` is called when results may have become stale, and `after_slice` to publish new ones."""
        self._workspace, self._on_change, self._after_slice = workspace, on_change, after_slice
        self._latest: Path | None = None  # the file that the user has last touched or asked about
        self._keystroke: tuple[Path, Callable[[Session], bool]] | None = None
        self._last_slice = time.monotonic()
        self._awake, self._pause_ended, self._slice_done = asyncio.Event(), asyncio.Event(), asyncio.Event()
        self._thread_turn = asyncio.Lock()
        # Python's collections of older objects stop the server for longer than a keystroke may take, and it
        # would make them just while rows pile up. So they wait for `collect_garbage`.
        gc.freeze()  # the modules stay anyway
        gc.set_threshold(_YOUNG_OBJECTS, 1 << 30, 1 << 30)
        return_large_blocks()
        self._heap_blocks = sys.getallocatedblocks()
        self._evaluations = WeakSet[Evaluation]()  # in use at the latest `collect_garbage`
        self._served = WeakSet[Evaluation]()  # those, and all that have been in use since
        self._tasks = [asyncio.create_task(self._work()), asyncio.create_task(self._watch())]

    def stop(self) -> None:
        for task in self._tasks:
            task.cancel()

    def wake(self, path: Path | None = None) -> None:
        """Starts work after any change, once the messages that are waiting have been read."""
        self._latest = path or self._latest
        self._on_change()
        self._awake.set()
        self._pause_ended.set()

    def run_first(self, path: Path, answer: Callable[[Session], bool]) -> None:
        """Wakes with a keystroke's answer ahead of all work, unless a later keystroke takes its place.

        `answer` returns whether it has published anything.
        """
        self._keystroke = path, answer
        self.wake(path)

    def sessions(self) -> list[Session]:
        """The open sessions, that of the latest file first."""
        return sorted(self._workspace.sessions.values(), key=lambda each: each.file.path != self._latest)

    async def settled(self, path: Path | None) -> Session | None:
        """A file's session, once its results are complete and have been published."""
        return await self._until(path, lambda session: session.settled and not self._awake.is_set())

    async def read(self, path: Path | None) -> Draft | None:
        """A file's draft, once its segments are those of the text as it is now."""
        await self._until(path, lambda session: not session.is_reading)
        return self._workspace.draft(path)

    async def annotations_placed(self, path: Path | None) -> Draft | None:
        """A file's draft, once the places of its annotations are no longer guesses."""
        await self._until(
            path, lambda own: not own.is_reading and (own.review is None or own.review.work.done)
        )
        return self._workspace.draft(path)

    async def run(self, steps: Steps[T]) -> T:
        """Runs a request's steps, which must bear edits between them."""
        work = Work(steps)
        while not work.run():
            await asyncio.sleep(0)
        return work.result

    async def run_on(self, path: Path | None, start: Callable[[Draft], Steps[T]], settled: bool) -> T | None:
        """Runs a request's steps on a draft, and starts them again if it changes. None if there is none.

        With `settled`, they run only while all its results are up to date.
        """
        work: Work[T] = Work()
        version = None
        while session := self._workspace.session(path):
            if settled and not session.settled:
                version = None
                await self.settled(path)
                continue
            if (draft := self._workspace.draft(path)) is None:
                break
            if version != draft.version:
                version, work = draft.version, Work(start(draft))
            if work.run():
                return work.result
            await asyncio.sleep(0)
        return None

    async def run_in_thread(self, function: Callable[[], T], version: Callable[[], object]) -> T | None:
        """Runs a request's work on a long line, unless its `version` has changed when its turn comes.

        They take turns so that typing, with a request at each key, does not pile up threads.
        """
        asked = version()
        async with self._thread_turn:
            if version() != asked:
                return None
            result = asyncio.wrap_future(in_thread(function))
            try:
                return await asyncio.shield(result)
            except asyncio.CancelledError:
                await asyncio.wait([result])  # it keeps its turn until its thread has ended
                raise

    def collect_garbage(self) -> None:
        """Makes a full collection if that may free much. For a moment at which nobody is typing."""
        used = self._in_use()
        are_left_over = any(each not in used for each in self._served)  # which only a cycle keeps alive
        are_new = any(each not in self._evaluations for each in used)  # whose rows explain any growth
        is_grown = sys.getallocatedblocks() > _HEAP_GROWTH * self._heap_blocks
        if are_left_over or (is_grown and not are_new):
            gc.collect()
        if is_grown or sys.getallocatedblocks() < self._heap_blocks:
            self._heap_blocks = sys.getallocatedblocks()
        self._evaluations, self._served = WeakSet(used), WeakSet(used)

    @contextmanager
    def containing_errors(self, session: Session) -> Iterator[None]:
        """Turns a bug of ours into a finding on its file, so that it does not stop the other pairs."""
        try:
            yield
        except BrokenPipeError:
            raise
        except Exception as error:
            logger.exception("Scoring %s failed", session.file.path)
            message = f"hypref failed on this file ({error!r}); its log has the details. Save to try again."
            session.fail(Finding("internal", "error", message))
            self.wake()

    async def _until(self, path: Path | None, ready: Callable[[Session], bool]) -> Session | None:
        self._pause_ended.set()  # only once, or the loop would spin while a long line's thread works
        while (session := self._workspace.session(path)) and not ready(session):
            self._latest = path
            await self._slice_done.wait()
        return session

    async def _watch(self) -> None:
        while True:
            # A file that is opened meanwhile waits for the next turn: requests have queued behind its text.
            first_reads = self._workspace.documents.read_opened_files()
            await asyncio.sleep(_POLL_SECONDS)
            try:
                await self.run(first_reads)
                await asyncio.sleep(_BLOCKED_SECONDS)  # or a request would wait for both that and the poll
                if self._workspace.poll():
                    self.wake()
            except Exception:
                logger.exception("Looking for changes on disk failed")
            if time.monotonic() > self._last_slice + _IDLE_SECONDS:
                self._last_slice = time.monotonic()
                self.collect_garbage()

    async def _work(self) -> None:
        while True:
            if self._all_settled():
                await self._awake.wait()
            burst_ends = time.monotonic() + _BURST_SECONDS
            while self._answer_keystroke() and time.monotonic() < burst_ends:
                await self._pause(_PAUSE_SECONDS)
            self._awake.clear()
            has_more = self._run_slice()
            self._served.update(self._in_use())
            self._after_slice()
            self._last_slice = time.monotonic()
            self._slice_done.set()
            self._slice_done.clear()
            if has_more or self._all_settled():
                for _ in range(_TURNS if has_more else 1):
                    await asyncio.sleep(0)
            else:
                await self._pause(_BLOCKED_SECONDS)

    def _in_use(self) -> set[Evaluation]:
        return {each for session in self._workspace.sessions.values() for each in session.all_evaluations()}

    def _all_settled(self) -> bool:
        return all(session.settled for session in self._workspace.sessions.values())

    def _answer_keystroke(self) -> bool:
        keystroke, self._keystroke = self._keystroke, None
        if keystroke and (session := self._workspace.session(keystroke[0])):
            with self.containing_errors(session):
                return keystroke[1](session)
        return False

    def _run_slice(self) -> bool:
        """Runs the most urgent work that is not blocked. Returns whether more may be ready to run."""
        sessions = [session for session in self.sessions() if not session.settled]
        # What is in view gets a slice of its own, so that it is published before anything else is begun.
        in_view = [(session, work) for session in sessions for work in session.work_in_view()]
        rest = ((session, work) for session in sessions for work in session.work())
        last_start = time.perf_counter() + EDITOR_SECONDS / 2
        for session, work in in_view or rest:
            with self.containing_errors(session):
                was_reading = session.is_reading
                work.run()
                if was_reading and not session.is_reading:
                    self._workspace.after_edits()
                    self._on_change()
                    return True
            if time.perf_counter() > last_start:
                return True
        return bool(in_view)

    async def _pause(self, seconds: float) -> None:
        """Sleeps, but no longer than until a change, or a request for settled results."""
        self._pause_ended.clear()
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._pause_ended.wait()
