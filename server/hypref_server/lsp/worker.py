"""Background work on the event loop: scoring in short steps, sending the results, watching the disk."""

import asyncio
import logging
from collections.abc import Callable
from pathlib import Path

from hypref_server.findings.model import Finding
from hypref_server.live.session import Session
from hypref_server.live.workspace import Workspace
from hypref_server.lsp.editor import Editor
from hypref_server.lsp.feed import Feed, publish
from hypref_server.lsp.protocol import HyprefProtocol

_POLL_SECONDS = 0.4
_WAIT_SECONDS = 0.01  # between looks at a long line's thread

logger = logging.getLogger(__name__)


class Worker:
    def __init__(
        self,
        protocol: HyprefProtocol,
        workspace: Workspace,
        editor: Editor,
        new_feed: Callable[[Path], Feed],
        send_remarks: Callable[[], None],
    ) -> None:
        self._protocol = protocol
        self._workspace = workspace
        self._editor = editor
        self._new_feed = new_feed
        self._send_remarks = send_remarks
        self._feeds: dict[Path, Feed] = {}
        self._partner_versions: dict[Path, int] = {}
        self._latest: Path | None = None
        self._awake = asyncio.Event()
        self._round_done = asyncio.Event()
        self._tasks = [asyncio.create_task(self._work()), asyncio.create_task(self._watch())]

    def stop(self) -> None:
        for task in self._tasks:
            task.cancel()

    def wake(self, path: Path | None = None) -> None:
        """Call after any change. The work starts once the messages that are waiting have been read."""
        self._latest = path or self._latest
        self._match_feeds_to_sessions()
        for feed in self._feeds.values():
            feed.touch()
        self._awake.set()

    async def settled(self, path: Path) -> Session | None:
        """The session of this file, once its results are complete and have been published."""
        while (session := self._workspace.sessions.get(path)) and (
            not session.settled or self._awake.is_set()
        ):
            self._latest = path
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

    async def _work(self) -> None:
        while True:
            if all(session.settled for session in self._workspace.sessions.values()):
                await self._awake.wait()
            self._awake.clear()
            self._round()
            self._round_done.set()
            self._round_done.clear()
            unsettled = [session for session in self._workspace.sessions.values() if not session.settled]
            idle = unsettled and all(session.waiting for session in unsettled)
            await asyncio.sleep(_WAIT_SECONDS if idle else 0)

    def _round(self) -> None:
        """One step for one session, the one last used first, and then whatever is due to be sent."""
        self._match_feeds_to_sessions()
        sessions = self._workspace.sessions
        stepped = False
        for path in sorted(sessions, key=lambda path: path != self._latest):
            session, feed = sessions[path], self._feeds[path]
            try:
                if not (session.settled or session.waiting or stepped):
                    stepped = True
                    session.step(feed.view(session))
                feed.send_if_due(session)
            except BrokenPipeError:
                raise
            except Exception as error:  # a fault of ours in one pair must not stop the others
                logger.exception("Scoring %s failed", path)
                message = (
                    f"hypref failed on this file ({error!r}); its log has the details. Save to try again."
                )
                session.fail(Finding("internal", "error", message))
                self.wake()
        self._answer_partners()
        self._send_remarks()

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
