"""The server's parts, and how its handlers read their parameters."""

import logging
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from inspect import iscoroutinefunction
from pathlib import Path
from typing import Any, TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer

from hypref.version import __version__
from hypref_server import Json
from hypref_server.errors import InputError
from hypref_server.files.document import Document, Place
from hypref_server.files.writing import ReplaceError
from hypref_server.lsp.editor import Editor, path_of
from hypref_server.lsp.models import ModelRequests
from hypref_server.lsp.protocol import HyprefProtocol, plain_converter
from hypref_server.lsp.publisher import Publisher
from hypref_server.lsp.systems import SystemsWatch
from hypref_server.views.segment.baseline_text import Hints
from hypref_server.workspace.draft import Cursor, Draft
from hypref_server.workspace.scheduler import Scheduler
from hypref_server.workspace.workspace import Workspace

T = TypeVar("T")

logger = logging.getLogger(__name__)


class HyprefServer(LanguageServer):
    """What every handler is given. It must be made within the event loop."""

    protocol: HyprefProtocol

    def __init__(self) -> None:
        super().__init__(
            "hypref", __version__, protocol_cls=HyprefProtocol, converter_factory=plain_converter
        )
        self.state = Workspace(report=self.protocol.show_message)  # pygls has taken the name `workspace`
        self.editor = Editor(self.protocol, self.state.files)
        self.hints = Hints()
        self.publisher = Publisher(self.editor, self.state)
        self.scheduler = Scheduler(self.state, self.publisher.invalidate, self._after_slice)
        self.models = ModelRequests(self.editor, self.scheduler)
        self.systems = SystemsWatch(self.protocol, self.state)

    def _after_slice(self) -> None:
        for session in self.scheduler.sessions():
            with self.scheduler.containing_errors(session):
                if not session.is_unread:  # meanwhile the editor moves the marks that it has
                    self.publisher.of(session).publish_if_due(session)
        self.publisher.publish_other_files()
        self.models.start_if_needed()

    def stop_work(self) -> None:
        self.scheduler.stop()
        self.models.stop()
        self.systems.follow(())

    def report_server_error(self, error: Exception, source: object) -> None:
        """Logs an error: a pop-up about a malformed message is nothing that the user can act on."""
        is_refusal = isinstance(error, JsonRpcException)  # the editor has had it as an answer
        logger.error("%s", error, exc_info=None if is_refusal else error)

    def open_path(self, uri: str) -> Path | None:
        path = path_of(uri)
        return path if path in self.state.files else None

    def places(self, document: Document, area: types.Range) -> tuple[Place, Place]:
        start, end = sorted(self.editor.positions.place(document, at) for at in (area.start, area.end))
        return start, end

    def lines_in(self, document: Document, area: types.Range) -> range:
        start, end = self.places(document, area)
        return range(start.line, end.line + 1)

    def range_in(self, draft: Draft, index: int, start: int, end: int) -> Json:
        """The protocol's range for a stretch of a segment."""
        return self.editor.positions.range(draft.document, draft.place(index, start), draft.place(index, end))

    def cursor(self, uri: str, position: types.Position, in_record: bool = False) -> Cursor | None:
        """The segment of a draft at a position; see `Draft.cursor_at`."""
        if (draft := self.state.draft(path_of(uri))) is None:
            return None
        return draft.cursor_at(self.editor.positions.place(draft.document, position), in_record)

    async def prepared_cursor(self, uri: str, position: types.Position, aligned: bool) -> Cursor | None:
        """The cursor, once its changes are known and, if it is to be `aligned`, its segment's alignment."""

        def target() -> object:
            cursor = self.cursor(uri, position)
            return cursor, cursor and cursor.draft.compared_texts(cursor.segment)

        while cursor := self.cursor(uri, position):
            if (changes := cursor.draft.session.changes) and not changes.work.done:
                await self.scheduler.run_on(cursor.draft.path, Draft.find_changes, settled=False)
                continue
            if not aligned or (prepare := cursor.draft.preparation(cursor.segment, in_full=False)) is None:
                break
            await self.scheduler.run_in_thread(prepare, target)
        return cursor

    async def work_on_line(self, function: Callable[[], T], is_long: bool) -> T | None:
        """Calls a function on one segment's texts. None if, on a long line, an edit has overtaken it."""
        if not is_long:
            return function()
        edits = self.state.edits
        result = await self.scheduler.run_in_thread(function, lambda: self.state.edits)
        return result if edits == self.state.edits else None


def field(params: Any, name: str) -> Any:
    """A member of the plain JSON that our own methods and commands are called with."""
    if not isinstance(params, dict) or name not in params:
        raise JsonRpcInvalidParams(f"Invalid parameters: `{name}` is missing")
    return params[name]


def string(params: Any, name: str) -> str:
    value = field(params, name)
    if not isinstance(value, str):
        raise JsonRpcInvalidParams(f"Invalid parameters: `{name}` must be a string")
    return value


def optional_string(params: Any, name: str) -> str | None:
    return None if isinstance(params, dict) and params.get(name) is None else string(params, name)


def path_in(identifier: Any) -> Path | None:
    return path_of(string(identifier, "uri"))


def as_command(handler: Callable[[HyprefServer, Any], Any]) -> Callable[..., Any]:
    """Wraps a command, which takes one object. What the user can put right fails with a message for them."""

    # Not a coroutine, or an edit that follows the command could always overtake it.
    def command(ls: HyprefServer, *arguments: Any) -> Generator[object, object, Any]:
        params = arguments[0] if arguments else None
        with _answering(ls):
            yield from _until_read(ls, params if isinstance(params, dict) else {})
            return handler(ls, params)

    async def long_command(ls: HyprefServer, *arguments: Any) -> Any:
        with _answering(ls):
            return await handler(ls, arguments[0] if arguments else None)

    return long_command if iscoroutinefunction(handler) else command


@contextmanager
def failing_on_bad_input() -> Iterator[None]:
    """Answers the request with the message of an `InputError` that is raised meanwhile."""
    try:
        yield
    except ReplaceError as error:
        raise JsonRpcException(error.reason, types.LSPErrorCodes.RequestFailed, {"canForce": True}) from error
    except InputError as error:
        raise JsonRpcException(str(error), types.LSPErrorCodes.RequestFailed) from error


@contextmanager
def _answering(ls: HyprefServer) -> Iterator[None]:
    try:
        with failing_on_bad_input():
            yield
    finally:
        ls.scheduler.wake()


def _until_read(ls: HyprefServer, params: Json) -> Generator[object, object, None]:
    """Has pygls wait until a command's file has been read. Refuses it if its places have moved by then."""
    path = path_of(uri) if isinstance(uri := params.get("uri"), str) else None
    session = ls.state.session(path)
    marked = [path, session.pair.source] if session and params.get("inSource") is True else [path]

    def revisions() -> list[tuple[Document, int]]:
        # Not the editor's versions, which start again when a file is reopened.
        documents = (file.document for file in ls.state.files.values() if file.path in marked)
        return [(document, document.revision) for document in documents]

    seen = revisions()
    while (session := ls.state.session(path)) and session.is_reading:
        yield ls.scheduler.read, (path,), None
        if revisions() != seen and params.keys() & {"range", "position"}:
            raise InputError("The draft has changed meanwhile, so nothing was marked.")
