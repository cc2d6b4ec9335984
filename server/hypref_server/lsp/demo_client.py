"""Just enough of an editor to show the server at work: it opens a file, types and hovers."""

import asyncio
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from lsprotocol import types
from pygls.lsp.client import LanguageClient

_TIMEOUT_SECONDS = 60


class DemoEditor:
    """An editor with one file, connected to a real server process. It keeps what it would show."""

    def __init__(self, path: Path) -> None:
        self._client = LanguageClient("hypref demo", "1")
        self._document = types.TextDocumentIdentifier(path.as_uri())
        self._version = 0
        self.diagnostics: list[tuple[int, str, str]] = []  # line, code, message
        self.status: list[str] = []

        @self._client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def on_diagnostics(params: types.PublishDiagnosticsParams) -> None:
            self.diagnostics = [(d.range.start.line, str(d.code), str(d.message)) for d in params.diagnostics]

        self._client.feature("hypref/reviewChanged")(lambda params: None)

        @self._client.feature("hypref/status")
        def on_status(params):  # type: ignore[no-untyped-def]  # pygls builds the type on the fly
            self.status = [
                f"{row.brief} {row.change}".strip() for row in params.display.scores if row.headline
            ]

    @classmethod
    @asynccontextmanager
    async def open(cls, path: Path) -> AsyncIterator["DemoEditor"]:
        editor = cls(path)
        client = editor._client
        await client.start_io(sys.executable, "-P", "-m", "hypref_server", "serve")
        async with asyncio.timeout(_TIMEOUT_SECONDS):
            capabilities = types.ClientCapabilities(
                general=types.GeneralClientCapabilities(
                    position_encodings=[types.PositionEncodingKind.Utf32]
                ),
                text_document=types.TextDocumentClientCapabilities(
                    hover=types.HoverClientCapabilities(content_format=[types.MarkupKind.PlainText])
                ),
            )
            await client.initialize_async(
                types.InitializeParams(capabilities, initialization_options={"display": True})
            )
            client.initialized(types.InitializedParams())
            item = types.TextDocumentItem(path.as_uri(), "plaintext", 0, path.read_text(encoding="utf-8"))
            client.text_document_did_open(types.DidOpenTextDocumentParams(item))
            yield editor
            await client.shutdown_async(None)
            client.exit(None)
            await client.stop()  # type: ignore[no-untyped-call]

    def type(self, line: int, start: int, end: int, text: str) -> None:
        """Types over the columns `start..end`, one key at a time."""
        for column, key in enumerate(text, start=start):
            area = types.Range(
                types.Position(line, column), types.Position(line, end if column == start else column)
            )
            self._version += 1
            document = types.VersionedTextDocumentIdentifier(self._version, self._document.uri)
            change = types.TextDocumentContentChangePartial(area, key)
            self._client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))

    async def hover(self, line: int, column: int) -> str:
        """The hover's text, once the diagnostics and the status have caught up."""
        await self._client.protocol.send_request_async(
            "hypref/scores", {"textDocument": {"uri": self._document.uri}}
        )
        hover = await self._client.text_document_hover_async(
            types.HoverParams(self._document, types.Position(line, column))
        )
        contents = hover.contents if hover else None
        return contents.value if isinstance(contents, types.MarkupContent) else ""
