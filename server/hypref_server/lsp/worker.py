"""Background work on the event loop: scoring in short steps, sending the results, watching the disk."""

import asyncio
import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pygls.lsp.server import LanguageServer

from hypref_server.checks.base import Finding
from hypref_server.lsp.editor import Editor
from hypref_server.lsp.model_work import Interest, ModelWork
from hypref_server.lsp.protocol import HyprefProtocol
from hypref_server.lsp.publisher import Publisher, publish
from hypref_server.lsp.sweeper import Sweeper
from hypref_server.workspace.session import Session
from hypref_server.workspace.workspace import Workspace

_POLL_SECONDS = 0.4
_WAIT_SECONDS = 0.01  # between looks at a long line's thread
_LULL_SECONDS = 0.005  # keys that come sooner than this after an answer are a burst
_BURST_SECONDS = 0.1  # for so long a burst may hold up all other work
_QUIET_SECONDS = 5
# A request takes this many turns of the event loop from the wire to its answer: none may cost it a step.
_TURNS = 6

logger = logging.getLogger(__name__)


class Worker:
    def __init__(
        self,
        server: LanguageServer,
        protocol: HyprefProtocol,
        workspace: Workspace,
        editor: Editor,
        new_feed: Callable[[Path], Publisher],
        send_remarks: Callable[[], None],
    ) -> None:
        self._server = server
        self._protocol = protocol
        self.models: ModelWork | None = None  # while any file needs them
        self._workspace = workspace
        self._editor = editor
        self._new_feed = new_feed
        self._send_remarks = send_remarks
        self._feeds: dict[Path, Publisher] = {}
        self._partner_versions: dict[Path, int] = {}
        self._latest: Path | None = None
        self.sweeper = Sweeper()
        self._last_round = time.monotonic()
        self._awake = asyncio.Event()
        self._lull_ended = asyncio.Event()
        self._round_done = asyncio.Event()
        self._tasks = [asyncio.create_task(self._work()), asyncio.create_task(self._watch())]

    def stop(self) -> None:
        for task in self._tasks:
            task.cancel()
        if self.models:
            self.models.stop()

    def wake(self, path: Path | None = None) -> None:
        """Call after any change. The work starts once the messages that are waiting have been read."""
        self._latest = path or self._latest
        self._match_feeds_to_sessions()
        for feed in self._feeds.values():
            feed.touch()
        self._awake.set()
        self._lull_ended.set()

    async def settled(self, path: Path) -> Session | None:
        """The session of this file, once its results are complete and have been published."""
        while (session := self._workspace.sessions.get(path)) and (
            not session.settled or self._awake.is_set()
        ):
            self._latest = path
            self._lull_ended.set()
            await self._round_done.wait()
        return session

    async def next_round(self) -> None:
        """Only while there is work to do."""
        await self._round_done.wait()

    async def _watch(self) -> None:
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            try:
                if self._workspace.poll():
                    self.wake()
            except Exception:
                logger.exception("Looking for changes on disk failed")
            if time.monotonic() > self._last_round + _QUIET_SECONDS:
                self._last_round = time.monotonic()
                self.sweeper.sweep_if_grown()

    async def _work(self) -> None:
        while True:
            if all(session.settled for session in self._workspace.sessions.values()):
                await self._awake.wait()
            await self._answer_keystrokes()
            self._awake.clear()
            self._round()
            self._last_round = time.monotonic()
            self._round_done.set()
            self._round_done.clear()
            unsettled = [session for session in self._workspace.sessions.values() if not session.settled]
            if unsettled and all(session.waiting for session in unsettled):
                await self._lull(_WAIT_SECONDS)
            else:
                for _ in range(_TURNS if unsettled else 1):
                    await asyncio.sleep(0)

    async def _answer_keystrokes(self) -> None:
        until = time.monotonic() + _BURST_SECONDS
        while self._answer_keystroke() and time.monotonic() < until:
            await self._lull(_LULL_SECONDS)

    def _answer_keystroke(self) -> bool:
        path = self._latest
        if path in self._feeds and (session := self._workspace.sessions.get(path)):
            with self._containing_faults(path, session):
                return self._feeds[path].answer_keystroke(session)
        return False

    async def _lull(self, seconds: float) -> None:
        """Ends early at a change, or at a request for settled results."""
        self._lull_ended.clear()
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._lull_ended.wait()

    def _round(self) -> None:
        """One step for one session, and then whatever is due to be sent."""
        self._match_feeds_to_sessions()
        sessions, feeds = self._workspace.sessions, self._feeds
        if busy := [path for path, session in sessions.items() if not (session.settled or session.waiting)]:
            first = max(
                busy, key=lambda path: (feeds[path].view_is_stale(sessions[path]), path == self._latest)
            )
            with self._containing_faults(first, sessions[first]):
                sessions[first].step(feeds[first].view(sessions[first]))
        for path in sorted(sessions, key=lambda path: path != self._latest):
            with self._containing_faults(path, sessions[path]):
                feeds[path].send_if_due(sessions[path])
        self._answer_partners()
        self._send_remarks()
        if (self.models is None or self.models.ended) and self._model_interests():
            self.models = ModelWork(self._server, self._editor, self._model_interests, self.wake)

    def _model_interests(self) -> list[Interest]:
        interests = []
        for path in sorted(self._feeds, key=lambda path: path != self._latest):
            session, feed = self._workspace.sessions.get(path), self._feeds[path]
            interests += [
                Interest(each, feed.view(session) if each is session.evaluation else (), feed.file.edited)
                for each in (session.evaluations if session else ())
                if session and each.queries
            ]
        return interests

    @contextmanager
    def _containing_faults(self, path: Path, session: Session) -> Iterator[None]:
        """A fault of ours in one pair must not stop the others."""
        try:
            yield
        except BrokenPipeError:
            raise
        except Exception as error:
            logger.exception("Scoring %s failed", path)
            message = f"hypref failed on this file ({error!r}); its log has the details. Save to try again."
            session.fail(Finding("internal", "error", message))
            self.wake()

    def _match_feeds_to_sessions(self) -> None:
        sessions, files = self._workspace.sessions, self._editor.files
        for path, feed in list(self._feeds.items()):
            if path not in sessions or feed.file is not files.get(path):
                self._feeds.pop(path).end(still_open=feed.file is files.get(path))
        for path in sessions.keys() - self._feeds.keys():
            self._feeds[path] = self._new_feed(path)
            self._feeds[path].touch()

    def _answer_partners(self) -> None:
        """References and sources have no findings of their own, but each edit to them is acknowledged."""
        used = {
            path for s in self._workspace.sessions.values() for path in (*s.pair.references, s.pair.source)
        }
        partners = (self._workspace.partners | used) - self._feeds.keys()
        versions = {path: file.version for path, file in self._editor.files.items() if path in partners}
        for path, version in versions.items() - self._partner_versions.items():
            publish(self._protocol, self._editor.uri(path), version)
        self._partner_versions = versions
