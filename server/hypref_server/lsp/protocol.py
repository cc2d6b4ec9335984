"""Where hypref departs from pygls's stock protocol."""

import json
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
    return converter


class HyprefProtocol(LanguageServerProtocol):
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

    def structure_message(self, data: dict[str, Any]) -> Any:
        """pygls leaves a request with invalid parameters unanswered, and the editor waiting."""
        try:
            return super().structure_message(data)
        except JsonRpcException:
            if "id" in data and "method" in data:
                error = {
                    "code": JsonRpcInvalidParams.CODE,
                    "message": f"Invalid parameters for {data['method']}",
                }
                self.send_json(json.dumps({"jsonrpc": "2.0", "id": data["id"], "error": error}))
            raise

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
