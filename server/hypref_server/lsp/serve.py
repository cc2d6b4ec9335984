"""Puts the server together and runs it on standard input and output."""

import asyncio
import logging
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, BinaryIO, NoReturn

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.io_ import StdoutWriter

from hypref_server.lsp import (
    actions,
    annotating,
    choices,
    definition,
    hints,
    hover,
    methods,
    models,
    peer_choices,
    review_view,
    server,
    stepping,
)
from hypref_server.lsp.client_process import end_with
from hypref_server.lsp.parameters import as_command

# The event loop gives up the interpreter at each turn, and a long line's thread then keeps it for this long.
_SWITCH_SECONDS = 0.0005

_HANDLERS: dict[str, Callable[..., Any]] = {
    types.INITIALIZE: server.initialize,
    types.SHUTDOWN: server.shutdown,
    types.TEXT_DOCUMENT_DID_OPEN: server.did_open,
    types.TEXT_DOCUMENT_DID_CHANGE: server.did_change,
    types.TEXT_DOCUMENT_DID_SAVE: server.did_save,
    types.TEXT_DOCUMENT_DID_CLOSE: server.did_close,
    types.WORKSPACE_DID_CHANGE_CONFIGURATION: server.did_change_configuration,
    types.WORKSPACE_DID_CHANGE_WATCHED_FILES: server.did_change_watched_files,
    types.TEXT_DOCUMENT_HOVER: hover.hover,
    types.TEXT_DOCUMENT_INLAY_HINT: hints.inlay_hints,
    types.TEXT_DOCUMENT_DEFINITION: definition.definition,
    types.TEXT_DOCUMENT_CODE_ACTION: actions.code_actions,
    types.WORKSPACE_DID_RENAME_FILES: choices.did_rename_files,
    "hypref/scores": methods.scores,
    "hypref/pairing": methods.pairing,
    "hypref/visibleRanges": methods.visible_ranges,
    "hypref/unmodified": methods.unmodified,
    "hypref/difference": methods.difference,
    "hypref/counterparts": methods.counterparts,
    "hypref/card": hover.card,
    "hypref/annotations": annotating.list_annotations,
    "hypref/review": review_view.review,
    "hypref/next": stepping.next_line,
}
_OPTIONS = {
    types.WORKSPACE_DID_RENAME_FILES: types.FileOperationRegistrationOptions(
        [types.FileOperationFilter(types.FileOperationPattern("**/*"), scheme="file")]
    ),
}
_COMMANDS: dict[str, Callable[..., Any]] = {
    "hypref.setReferences": choices.set_references,
    "hypref.setBaseline": choices.set_baseline,
    "hypref.setPeers": peer_choices.set_peers,
    "hypref.setLikelyErrors": peer_choices.set_likely_errors,
    "hypref.addEquivalent": choices.add_equivalent,
    "hypref.setSystem": choices.set_system,
    "hypref.setKey": choices.set_key,
    "hypref.copyReview": choices.copy_review,
    "hypref.setBlind": choices.set_blind,
    "hypref.retryModels": models.retry,
    "hypref.annotate": annotating.annotate,
    "hypref.markSegmentReviewed": annotating.mark_reviewed,
    "hypref.amendAnnotation": annotating.amend,
    "hypref.deleteAnnotation": annotating.delete,
    "hypref.restoreAnnotation": annotating.restore,
    "hypref.exportAnnotations": annotating.export,
    "hypref.dismiss": annotating.dismiss,
    "hypref.applyFix": actions.apply_fix,
}


def serve(wire: BinaryIO, client_process: int | None) -> None:
    """`wire` is the real standard output, which nothing else may write to."""
    if client_process:
        end_with(client_process)
    logging.basicConfig(level=logging.WARNING, format="%(levelname)s %(name)s: %(message)s")
    # An editor cancels requests that have been answered already all the time.
    logging.getLogger("pygls.protocol.json_rpc").setLevel(logging.ERROR)
    logging.getLogger("pygls.protocol.json_rpc").addFilter(_is_fault)
    sys.setswitchinterval(_SWITCH_SECONDS)
    _widen(wire)
    ls = server.HyprefServer()
    for method, handler in _HANDLERS.items():
        ls.feature(method, _OPTIONS.get(method))(handler)
    for command, handler in _COMMANDS.items():
        ls.command(command)(as_command(handler))
    ls.protocol.set_writer(StdoutWriter(wire))
    asyncio.run(_run(ls))


def _is_fault(record: logging.LogRecord) -> bool:
    """A refusal is an answer, and needs no traceback."""
    return not (record.exc_info and isinstance(record.exc_info[1], JsonRpcException))


async def _run(ls: server.HyprefServer) -> NoReturn:
    """Ends the process at once: Python would wait for threads, and one may be waiting for a model."""
    with suppress(BrokenPipeError, asyncio.CancelledError, asyncio.IncompleteReadError):
        await _read_messages(ls)
    if hasattr(ls, "worker"):
        ls.worker.stop()
    os._exit(ls.protocol.exit_status or 0)


def _widen(wire: BinaryIO) -> None:
    """A file's diagnostics overfill a pipe of the usual size, and writing them would wait for the editor."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):  # it is not a pipe, or may not grow
            fcntl.fcntl(wire, fcntl.F_SETPIPE_SZ, 1 << 19)


async def _read_messages(ls: server.HyprefServer) -> None:
    """pygls's own reader waits for a thread three times in each message, behind a step of scoring each time.

    With a buffer, all the messages that have arrived are handled before any more scoring is done.
    """
    reader = asyncio.StreamReader()
    loop = asyncio.get_running_loop()

    def pump() -> None:
        with suppress(RuntimeError):  # the loop has ended
            with suppress(OSError):
                while data := os.read(sys.stdin.fileno(), 1 << 20):
                    loop.call_soon_threadsafe(reader.feed_data, data)
            loop.call_soon_threadsafe(reader.feed_eof)

    threading.Thread(target=pump, daemon=True).start()
    length = 0
    while ls.protocol.exit_status is None and (header := await reader.readline()):
        name, _, value = header.partition(b":")
        if name.lower() == b"content-length" and value.strip().isdigit():
            length = int(value)
        elif length and not header.strip():
            body, length = await reader.readexactly(length), 0
            ls.protocol.receive(body)
