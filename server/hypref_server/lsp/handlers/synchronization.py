"""The handlers that keep the server in step with the editor: its life cycle, files, settings and view."""

from collections.abc import Mapping
from typing import Any

from lsprotocol import types

from hypref_server.lsp.client_process import end_with
from hypref_server.lsp.editor import path_of
from hypref_server.lsp.server import HyprefServer, field, path_in
from hypref_server.workspace.session import Session


def initialize(ls: HyprefServer, params: types.InitializeParams) -> None:
    options = _table(params.initialization_options)
    encoding = types.PositionEncodingKind(ls.workspace.position_encoding or "utf-16").value
    ls.editor.describe(params, encoding, options)
    if ls.editor.takes_action_literals:  # no other may be told of kinds
        kinds = types.CodeActionOptions(code_action_kinds=[types.CodeActionKind.QuickFix])
        ls.protocol.announce(types.TEXT_DOCUMENT_CODE_ACTION, kinds)
    if params.process_id:
        end_with(params.process_id)
    ls.state.trusted = options.get("trusted") is not False
    ls.state.blind = options.get("blind") is True
    ls.state.configure(_table(options.get("settings")))


def shutdown(ls: HyprefServer, params: None) -> None:
    ls.stop_work()


def did_open(ls: HyprefServer, params: types.DidOpenTextDocumentParams) -> None:
    item = params.text_document
    if path := path_of(item.uri):
        ls.state.open(path, item.uri, item.version, item.text)
        ls.scheduler.wake(path)


def did_change(ls: HyprefServer, params: types.DidChangeTextDocumentParams) -> None:
    """Applies an edit, rescores the typed segment, and publishes it. The scheduler does the rest."""
    if (path := ls.open_path(params.text_document.uri)) is None:
        return
    file = ls.state.files[path]
    for change in params.content_changes:
        if isinstance(change, types.TextDocumentContentChangePartial):
            ls.state.apply_edit(file, ls.places(file.document, change.range), change.text)
        else:
            ls.state.apply_edit(file, None, change.text)
    file.version = params.text_document.version
    ls.state.after_edits()

    def answer(session: Session) -> bool:
        segment = session.rescore_typed_segment()
        return segment is not None and ls.publisher.of(session).publish_segment(session, segment)

    ls.scheduler.run_first(path, answer)


def did_save(ls: HyprefServer, params: types.DidSaveTextDocumentParams) -> None:
    if path := ls.open_path(params.text_document.uri):
        if session := ls.state.session(path):
            session.release_cut()
        ls.state.recheck_around(path)
        ls.scheduler.wake()


def did_close(ls: HyprefServer, params: types.DidCloseTextDocumentParams) -> None:
    if path := ls.open_path(params.text_document.uri):
        ls.state.close(path)
        ls.scheduler.wake()
        ls.scheduler.collect_garbage()


def did_change_configuration(ls: HyprefServer, params: types.DidChangeConfigurationParams) -> None:
    if "hypref" in (settings := _table(params.settings)):
        ls.state.configure(_table(settings["hypref"]))
        ls.systems.send_settings()
        ls.scheduler.wake()


def did_change_watched_files(ls: HyprefServer, params: types.DidChangeWatchedFilesParams) -> None:
    if ls.state.poll():
        ls.scheduler.wake()


def visible_ranges(ls: HyprefServer, params: Any) -> None:
    """`hypref/visibleRanges`: the editor says which parts of a file are on screen."""
    if (path := path_in(params)) and (file := ls.state.files.get(path)):
        areas = ls.protocol.parse(field(params, "ranges"), list[types.Range])
        visible = [ls.lines_in(file.document, area) for area in areas]
        focus = ls.editor.positions.place(file.document, areas[0].start) if areas else file.focus
        if (visible, focus) != (file.visible, file.focus):
            file.visible, file.focus = visible, focus
            ls.scheduler.wake(path)


def watch_systems(ls: HyprefServer, params: Any) -> None:
    """`hypref/watchSystems`: the editor names the folders whose systems it shows, or none."""
    uris = ls.protocol.parse(field(params, "folders"), list[str])
    ls.systems.follow(list(filter(None, map(path_of, uris))))


def unmodified(ls: HyprefServer, params: Any) -> None:
    """`hypref/unmodified`: the editor says that this version of an open file holds no unsaved edit."""
    path = path_in(params)
    if path in ls.state.files and ls.state.files[path].version == field(params, "version"):
        ls.state.documents.mark_unmodified(path)
        ls.state.after_edits()
        ls.scheduler.wake()


def _table(value: object) -> Mapping[str, Any]:
    """Options as a table. Lua writes an empty one as a list, and editors write null for what is not set."""
    return {key: item for key, item in value.items() if item is not None} if isinstance(value, dict) else {}
