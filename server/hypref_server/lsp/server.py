"""The server's state, and the handlers that keep it in step with the editor."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from hypref.version import __version__
from hypref_server.engine.evaluation import Evaluation
from hypref_server.files.document import Document
from hypref_server.lsp.client_process import end_with
from hypref_server.lsp.editor import Editor, OpenFile, describe_editor, path_of
from hypref_server.lsp.protocol import HyprefProtocol, plain_converter
from hypref_server.lsp.publisher import Publisher
from hypref_server.lsp.remarks import Remarks
from hypref_server.lsp.worker import Worker
from hypref_server.views.baseline_text import Hints
from hypref_server.workspace.session import Session
from hypref_server.workspace.workspace import Workspace

logger = logging.getLogger(__name__)


class Spot(NamedTuple):
    """An offset in a segment of a hypothesis."""

    evaluation: Evaluation
    segment: int
    offset: int


class HyprefServer(LanguageServer):
    protocol: HyprefProtocol
    worker: Worker

    def __init__(self) -> None:
        super().__init__(
            "hypref", __version__, protocol_cls=HyprefProtocol, converter_factory=plain_converter
        )
        self.editor = Editor()
        self.hints = Hints()
        self.live = Workspace(report=self.show_error)

    def show_error(self, message: str) -> None:
        self.window_show_message(types.ShowMessageParams(types.MessageType.Error, f"hypref: {message}"))

    def report_server_error(self, error: Exception, source: object) -> None:
        """To the log: a pop-up about a malformed message is nothing that the user can act on."""
        is_refusal = isinstance(error, JsonRpcException)  # the editor has had it as an answer
        logger.error("%s", error, exc_info=None if is_refusal else error)

    def new_feed(self, path: Path) -> Publisher:
        return Publisher(self, self.protocol, self.editor, path, self.live.documents.open[path])

    def open_path(self, uri: str) -> Path | None:
        path = path_of(uri)
        return path if path in self.editor.files else None

    def session(self, path: Path | None) -> Session | None:
        return self.live.sessions.get(path) if path else None

    def evaluation(self, path: Path | None) -> Evaluation | None:
        session = self.session(path)
        return session.evaluation if session else None

    def spot(self, uri: str, position: types.Position) -> Spot | None:
        evaluation = self.evaluation(path_of(uri))
        if evaluation is None:
            return None
        side = evaluation.sides.hypothesis
        found = side.segments.find(self.editor.positions.place(side.document, position))
        return Spot(evaluation, *found) if found else None

    def lines_in(self, document: Document, area: types.Range) -> range:
        start, end = (self.editor.positions.place(document, position) for position in (area.start, area.end))
        return range(start.line, end.line + 1)


def initialize(ls: HyprefServer, params: types.InitializeParams) -> None:
    options = _table(params.initialization_options)
    encoding = types.PositionEncodingKind(ls.workspace.position_encoding or "utf-16").value
    ls.editor = describe_editor(params, encoding, options)
    if ls.editor.takes_action_literals:  # no other may be told of kinds
        kinds = types.CodeActionOptions(code_action_kinds=[types.CodeActionKind.QuickFix])
        ls.protocol.fm.feature_options[types.TEXT_DOCUMENT_CODE_ACTION] = kinds
    if params.process_id:
        end_with(params.process_id)
    ls.live.trusted = options.get("trusted") is not False
    ls.live.blind = options.get("blind") is True
    ls.live.configure(_table(options.get("settings")))
    ls.worker = Worker(
        ls, ls.protocol, ls.live, ls.editor, ls.new_feed, Remarks(ls, ls.protocol, ls.live, ls.editor).send
    )


def shutdown(ls: HyprefServer, params: None) -> None:
    ls.worker.stop()


def did_open(ls: HyprefServer, params: types.DidOpenTextDocumentParams) -> None:
    item = params.text_document
    if path := path_of(item.uri):
        ls.editor.files[path] = OpenFile(item.uri, item.version)
        ls.live.open(path, item.text)
        ls.worker.wake(path)


def did_change(ls: HyprefServer, params: types.DidChangeTextDocumentParams) -> None:
    path = ls.open_path(params.text_document.uri)
    if path is None:
        return
    file, document = ls.editor.files[path], ls.live.documents.open[path]
    for change in params.content_changes:
        if isinstance(change, types.TextDocumentContentChangePartial):
            start, end = sorted(
                ls.editor.positions.place(document, p) for p in (change.range.start, change.range.end)
            )
            splice, file.focus = document.edit(start, end, change.text), start
        else:
            splice = document.replace(change.text)
        file.follow(splice, document.revision)
        ls.live.follow(document, splice)
    file.version = params.text_document.version
    ls.live.after_edits()
    ls.worker.wake(path)


def did_save(ls: HyprefServer, params: types.DidSaveTextDocumentParams) -> None:
    if path := ls.open_path(params.text_document.uri):
        ls.live.recheck_around(path)
        ls.worker.wake()


def did_close(ls: HyprefServer, params: types.DidCloseTextDocumentParams) -> None:
    if path := ls.open_path(params.text_document.uri):
        del ls.editor.files[path]
        ls.live.close(path)
        ls.worker.wake()
        ls.worker.sweeper.sweep_if_grown()


def did_change_configuration(ls: HyprefServer, params: types.DidChangeConfigurationParams) -> None:
    if "hypref" in (settings := _table(params.settings)):
        ls.live.configure(_table(settings["hypref"]))
        ls.worker.wake()


def did_change_watched_files(ls: HyprefServer, params: types.DidChangeWatchedFilesParams) -> None:
    if ls.live.poll():
        ls.worker.wake()


def _table(value: object) -> Mapping[str, Any]:
    """Lua writes an empty table as a list, and editors write null for a setting that is not set."""
    return {key: item for key, item in value.items() if item is not None} if isinstance(value, dict) else {}
