"""Where hypref departs from pygls's stock protocol."""

import json
import logging
from enum import Enum, EnumType
from typing import Any

from cattrs import Converter
from lsprotocol import converters, types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams
from pygls.protocol import (
    JsonRPCNotification,
    JsonRPCRequestMessage,
    JsonRPCResponseMessage,
    LanguageServerProtocol,
    lsp_method,
)

logger = logging.getLogger(__name__)
_Codes = types.ErrorCodes


def plain_converter() -> Converter:
    """Leaves the parameters and results of our own methods as plain JSON, in and out."""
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
    """A newer editor may know more of an enumeration's values, which must not make its message invalid."""
    try:
        return kind(value)
    except ValueError:
        return value


class HyprefProtocol(LanguageServerProtocol):
    exit_status: int | None = None  # once the editor has sent `exit`

    # pygls's documents break lines at U+2028 and its kin, which puts later edits on the wrong line, and
    # they split the whole text again on each edit. These three skip them and go straight to our handlers.

    @lsp_method(types.TEXT_DOCUMENT_DID_OPEN)
    def lsp_text_document__did_open(self, params: types.DidOpenTextDocumentParams) -> None:
        self.fm.features[types.TEXT_DOCUMENT_DID_OPEN](params)

    @lsp_method(types.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(self, params: types.DidChangeTextDocumentParams) -> None:
        self.fm.features[types.TEXT_DOCUMENT_DID_CHANGE](params)

    @lsp_method(types.TEXT_DOCUMENT_DID_CLOSE)
    def lsp_text_document__did_close(self, params: types.DidCloseTextDocumentParams) -> None:
        self.fm.features[types.TEXT_DOCUMENT_DID_CLOSE](params)

    def receive(self, body: bytes) -> None:
        """Every request gets an answer. pygls gives none to one that is invalid or follows `shutdown`."""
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
                self.handle_message(self.structure_message(data))
                return None
            except JsonRpcException:
                refusal = _Codes.InvalidParams, f"Invalid parameters for {method}"
        if "id" in data and method is not None:
            return self._refuse(data["id"], *refusal)
        return logger.warning("Dropped %s: %s", method or "a response", refusal[1])

    def _out_of_turn(self, method: object) -> tuple[int, str] | None:
        if self._shutdown:
            return _Codes.InvalidRequest, "The server has been shut down"
        if self._workspace is None:
            return (
                None if method == types.INITIALIZE else (_Codes.ServerNotInitialized, "Send initialize first")
            )
        return (_Codes.InvalidRequest, "Send initialize only once") if method == types.INITIALIZE else None

    def _refuse(self, identity: object, code: int, message: str) -> None:
        error = {"code": code, "message": message}
        self.send_json(json.dumps({"jsonrpc": self.VERSION, "id": identity, "error": error}))

    def send_json(self, message: str) -> None:
        """For a message that is JSON already: joining cached JSON is far cheaper than typed objects."""
        body = message.encode()
        if self.writer:
            self.writer.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))

    def parse(self, value: object, kind: Any) -> Any:
        """The parameters of one of our own methods, or part of them, as an lsprotocol type."""
        try:
            return self._converter.structure(value, kind)
        except Exception as error:
            raise JsonRpcInvalidParams(f"Invalid parameters: expected a {kind.__name__}") from error
