"""Where hypref departs from pygls's stock protocol. No other module touches what pygls keeps to itself.

tests/lsp/test_pygls.py says what has gone if a new pygls changes any of it.
"""

import json
import logging
from enum import Enum, EnumType
from typing import Any, BinaryIO, TypeVar

from cattrs import Converter
from lsprotocol import converters, types
from pygls.capabilities import get_capability  # type: ignore[attr-defined]
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams
from pygls.io_ import StdoutWriter
from pygls.protocol import (
    JsonRPCNotification,
    JsonRPCRequestMessage,
    JsonRPCResponseMessage,
    LanguageServerProtocol,
)

T = TypeVar("T")

logger = logging.getLogger(__name__)
_Codes = types.ErrorCodes
# These go straight to our handlers. pygls's own documents break lines at U+2028 and its kin, which puts
# later edits on the wrong line, and they split the whole text again on each edit.
_OWN_DOCUMENTS = (types.TEXT_DOCUMENT_DID_CHANGE, types.TEXT_DOCUMENT_DID_OPEN, types.TEXT_DOCUMENT_DID_CLOSE)


def capability(capabilities: types.ClientCapabilities, path: str) -> Any:
    """One of the editor's capabilities by its dotted path; None if it, or a table above it, is missing."""
    return get_capability(capabilities, path, None)


def plain_converter() -> Converter:
    """A converter that leaves the parameters and results of our own methods as plain JSON."""
    converter: Converter = converters.get_converter()
    converter.register_structure_hook(
        JsonRPCRequestMessage,
        lambda data, cls: cls(data["id"], data["method"], data["jsonrpc"], data.get("params")),
    )
    converter.register_structure_hook(
        JsonRPCNotification, lambda data, cls: cls(data["method"], data["jsonrpc"], data.get("params"))
    )
    converter.register_unstructure_hook(
        JsonRPCResponseMessage, lambda m: {"jsonrpc": m.jsonrpc, "id": m.id, "result": m.result}
    )
    for kind in vars(types).values():
        if isinstance(kind, EnumType):
            converter.register_structure_hook(kind, _member_or_value)
    return converter


def _member_or_value(value: object, kind: type[Enum]) -> object:
    """Reads an enumeration. A newer editor may know more values, which must not invalidate its message."""
    try:
        return kind(value)
    except ValueError:
        return value


class HyprefProtocol(LanguageServerProtocol):
    """The protocol without pygls's documents, with an answer to every request, and a quick way to send."""

    exit_status: int | None = None  # once the editor has sent `exit`

    def write_to(self, wire: BinaryIO) -> None:
        self.set_writer(StdoutWriter(wire))

    def announce(self, method: str, options: object) -> None:
        """Sets a method's options while `initialize` is handled, when the editor's abilities are known."""
        self.fm.feature_options[method] = options

    def show_message(self, message: str, kind: types.MessageType = types.MessageType.Error) -> None:
        self.notify(types.WINDOW_SHOW_MESSAGE, types.ShowMessageParams(kind, f"hypref: {message}"))

    def publish_diagnostics(self, uri: str, version: int | None, diagnostics: str = "[]") -> None:
        """Sends diagnostics that are JSON already: joining cached JSON is far cheaper than typed objects."""
        file = json.dumps({"uri": uri} if version is None else {"uri": uri, "version": version})
        method = '"jsonrpc":"2.0","method":"textDocument/publishDiagnostics"'
        self._send_json(f'{{{method},"params":{file[:-1]},"diagnostics":{diagnostics}}}}}')

    def receive(self, body: bytearray) -> None:
        """Handles a message. pygls alone would not answer a request that is invalid or follows `shutdown`."""
        try:
            data = json.loads(body)
        except (ValueError, RecursionError):
            return self._refuse(None, _Codes.ParseError, "The message is not JSON")
        if not isinstance(data, dict) or data.get("jsonrpc") != self.VERSION:
            identity = data.get("id") if isinstance(data, dict) else None
            return self._refuse(identity, _Codes.InvalidRequest, "The message is not JSON-RPC 2.0")
        method = data.get("method")
        if method == types.EXIT:
            self.exit_status = 0 if self._shutdown else 1
            return None
        refusal = None if method is None else self._out_of_turn(method)
        if refusal is None:
            try:
                return self._dispatch(self.structure_message(data), has_id="id" in data)
            except JsonRpcException:
                refusal = _Codes.InvalidParams, f"Invalid parameters for {method}"
        if "id" in data and method is not None:
            return self._refuse(data["id"], *refusal)
        return logger.warning("Dropped %s: %s", method or "a response", refusal[1])

    def _dispatch(self, message: Any, has_id: bool) -> None:
        if has_id or message.method not in _OWN_DOCUMENTS:
            self.handle_message(message)
            # pygls never drops a generator's future, and a refusal's traceback would keep a whole file alive.
            self._request_futures = {
                key: each for key, each in self._request_futures.items() if not each.done()
            }
            return
        try:
            self.fm.features[message.method](message.params)
        except Exception:
            logger.exception("Handling %s failed", message.method)

    def _out_of_turn(self, method: object) -> tuple[int, str] | None:
        if self._shutdown:
            return _Codes.InvalidRequest, "The server has been shut down"
        if self._workspace is None and method != types.INITIALIZE:
            return _Codes.ServerNotInitialized, "Send initialize first"
        if self._workspace is not None and method == types.INITIALIZE:
            return _Codes.InvalidRequest, "Send initialize only once"
        return None

    def _refuse(self, identity: object, code: int, message: str) -> None:
        error = {"code": code, "message": message}
        self._send_json(json.dumps({"jsonrpc": self.VERSION, "id": identity, "error": error}))

    def _send_json(self, message: str) -> None:
        body = message.encode()
        if self.writer:
            self.writer.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))

    def parse(self, value: object, kind: type[T]) -> T:
        """The parameters of one of our own methods, or part of them, as an lsprotocol type."""
        try:
            return self._converter.structure(value, kind)
        except Exception as error:
            raise JsonRpcInvalidParams(f"Invalid parameters: expected a {kind.__name__}") from error
