"""The least that a pygls server can do: it answers each change with no diagnostics."""

from lsprotocol import types
from pygls.lsp.server import LanguageServer

server = LanguageServer("floor", "1")


def answer(params):
    document = params.text_document
    server.text_document_publish_diagnostics(
        types.PublishDiagnosticsParams(document.uri, [], version=document.version)
    )


if __name__ == "__main__":
    server.feature(types.TEXT_DOCUMENT_DID_OPEN)(answer)
    server.feature(types.TEXT_DOCUMENT_DID_CHANGE)(answer)
    server.start_io()
