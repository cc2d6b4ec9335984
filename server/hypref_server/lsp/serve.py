"""Puts the server together and runs it on standard input and output."""

import asyncio
import logging
import os
import re
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, BinaryIO, NoReturn

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from hypref_server.lsp.client_process import end_with
from hypref_server.lsp.handlers import (
    annotations,
    audio,
    code_action,
    renames,
    results,
    revisions,
    segments,
    settings,
    suggestions,
    synchronization,
    table_view,
)
from hypref_server.lsp.protocol import HyprefProtocol
from hypref_server.lsp.server import HyprefServer, as_command

# The event loop gives up the interpreter at each turn, and a long line's thread then keeps it for this long.
_SWITCH_SECONDS = 0.0005
_HEADER = re.compile(rb"(?i)content-length:[ \t]*(\d{1,12})[ \t]*\r?\n(?:[^\r\n]+\r?\n)*\r?\n")

_HANDLERS: dict[str, Callable[..., Any]] = {
    types.INITIALIZE: synchronization.initialize,
    types.SHUTDOWN: synchronization.shutdown,
    types.TEXT_DOCUMENT_DID_OPEN: synchronization.did_open,
    types.TEXT_DOCUMENT_DID_CHANGE: synchronization.did_change,
    types.TEXT_DOCUMENT_DID_SAVE: synchronization.did_save,
    types.TEXT_DOCUMENT_DID_CLOSE: synchronization.did_close,
    types.WORKSPACE_DID_CHANGE_CONFIGURATION: synchronization.did_change_configuration,
    types.WORKSPACE_DID_CHANGE_WATCHED_FILES: synchronization.did_change_watched_files,
    types.TEXT_DOCUMENT_HOVER: segments.hover,
    types.TEXT_DOCUMENT_INLAY_HINT: segments.inlay_hint,
    types.INLAY_HINT_RESOLVE: segments.inlay_hint_resolve,
    types.TEXT_DOCUMENT_DEFINITION: segments.definition,
    types.TEXT_DOCUMENT_CODE_ACTION: code_action.code_action,
    types.WORKSPACE_DID_RENAME_FILES: renames.did_rename_files,
    "hypref/scores": results.scores,
    "hypref/pairing": results.pairing,
    "hypref/watchSystems": synchronization.watch_systems,
    "hypref/visibleRanges": synchronization.visible_ranges,
    "hypref/unmodified": synchronization.unmodified,
    "hypref/difference": segments.difference,
    "hypref/counterparts": segments.counterparts,
    "hypref/card": segments.card,
    "hypref/audio": audio.audio,
    "hypref/annotations": annotations.annotations,
    "hypref/review": results.review,
    "hypref/next": results.next_line,
    "hypref/tableOrder": table_view.order,
    "hypref/tableFilters": table_view.filters,
    "hypref/tableRows": table_view.rows,
    "hypref/tableExplanation": table_view.explanation,
    "hypref/tableLinks": table_view.links,
    "hypref/tableEdit": table_view.edit,
    "hypref/tableRanges": table_view.ranges,
    "hypref/tableCell": table_view.cell,
    "hypref/tableNext": table_view.next_unreviewed,
}
_OPTIONS = {
    types.WORKSPACE_DID_RENAME_FILES: types.FileOperationRegistrationOptions(
        [types.FileOperationFilter(types.FileOperationPattern("**/*"), scheme="file")]
    ),
}
_COMMANDS: dict[str, Callable[..., Any]] = {
    "hypref.setReferences": settings.set_references,
    "hypref.setSource": settings.set_source,
    "hypref.setBaseline": settings.set_baseline,
    "hypref.setSince": revisions.set_since,
    "hypref.listCommits": revisions.list_commits,
    "hypref.setPeers": settings.set_peers,
    "hypref.setLikelyErrors": settings.set_likely_errors,
    "hypref.addEquivalent": settings.add_equivalent,
    "hypref.resegment": settings.resegment,
    "hypref.setSystem": settings.set_system,
    "hypref.setKey": settings.set_key,
    "hypref.copyReview": renames.copy_review,
    "hypref.setBlind": settings.set_blind,
    "hypref.retryModels": settings.retry_models,
    "hypref.annotate": annotations.annotate,
    "hypref.markSegmentReviewed": annotations.mark_segment_reviewed,
    "hypref.scoreSegment": annotations.score_segment,
    "hypref.verifyAnnotation": annotations.verify_annotation,
    "hypref.claimAnnotations": annotations.claim_annotations,
    "hypref.exportScorecard": annotations.export_scorecard,
    "hypref.amendAnnotation": annotations.amend_annotation,
    "hypref.deleteAnnotation": annotations.delete_annotation,
    "hypref.restoreAnnotation": annotations.restore_annotation,
    "hypref.exportAnnotations": annotations.export_annotations,
    "hypref.nameExports": annotations.name_exports,
    "hypref.importAnnotations": suggestions.import_annotations,
    "hypref.acceptSuggestion": suggestions.accept,
    "hypref.rejectSuggestion": suggestions.reject,
    "hypref.restoreSuggestion": suggestions.restore,
    "hypref.dismiss": annotations.dismiss,
    "hypref.applyFix": code_action.apply_fix,
}


def serve(wire: BinaryIO, client_process: int | None) -> None:
    """Runs the server. `wire` is the real standard output, which nothing else may write to."""
    if client_process:
        end_with(client_process)
    logging.basicConfig(level=logging.WARNING, format="%(levelname)s %(name)s: %(message)s")
    # An editor cancels requests that have been answered already all the time.
    logging.getLogger("pygls.protocol.json_rpc").setLevel(logging.ERROR)
    logging.getLogger("pygls.protocol.json_rpc").addFilter(_is_no_refusal)
    sys.setswitchinterval(_SWITCH_SECONDS)
    _widen(wire)
    asyncio.run(_run(wire))


def _is_no_refusal(record: logging.LogRecord) -> bool:
    """Whether to log a record: a refusal is an answer, and needs no traceback."""
    return not (record.exc_info and isinstance(record.exc_info[1], JsonRpcException))


async def _run(wire: BinaryIO) -> NoReturn:
    """Serves, and then ends the process at once: Python would wait for a thread that waits for a model."""
    ls = HyprefServer()
    for method, handler in _HANDLERS.items():
        ls.feature(method, _OPTIONS.get(method))(handler)
    for command, handler in _COMMANDS.items():
        ls.command(command)(as_command(handler))
    ls.protocol.write_to(wire)
    with suppress(asyncio.CancelledError):
        await _read_messages(ls.protocol)
    ls.stop_work()
    os._exit(ls.protocol.exit_status or 0)


def _widen(wire: BinaryIO) -> None:
    """Enlarges the pipe: a file's diagnostics overfill it, and writing them would wait for the editor."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):  # it is not a pipe, or may not grow
            fcntl.fcntl(wire, fcntl.F_SETPIPE_SZ, 1 << 19)


async def _read_messages(protocol: HyprefProtocol) -> None:
    """Handles all the messages that have arrived, before any more scoring, until `exit` or the input's end.

    pygls's own reader waits for a thread three times in each message, behind a slice of scoring each time.
    """
    loop, ended, unread = asyncio.get_running_loop(), asyncio.Event(), bytearray()

    def take(data: bytes) -> None:
        unread.extend(data)
        while protocol.exit_status is None and (header := _HEADER.search(unread)):
            if len(unread) < (end := header.end() + int(header[1])):
                break
            body, unread[:end] = unread[header.end() : end], b""
            protocol.receive(body)
        if protocol.exit_status is not None:
            ended.set()

    def pump() -> None:
        with suppress(RuntimeError):  # the loop has ended
            with suppress(OSError):
                while data := os.read(sys.stdin.fileno(), 1 << 16):
                    loop.call_soon_threadsafe(take, data)
            loop.call_soon_threadsafe(ended.set)

    threading.Thread(target=pump, daemon=True).start()
    await ended.wait()
