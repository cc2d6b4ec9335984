"""The editor at the other end: what it can do, its URIs and its progress bars."""

import uuid
from collections.abc import Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, Literal

from lsprotocol import types
from pygls import uris

from hypref_server.engine.sides import Side
from hypref_server.files.disk import absolute
from hypref_server.lsp.positions import Positions
from hypref_server.lsp.protocol import HyprefProtocol, capability
from hypref_server.views.safe_text import printable
from hypref_server.workspace.documents import OpenFile


@dataclass
class Editor:
    """The connection to the editor, what it can do, and how it names files and positions."""

    protocol: HyprefProtocol
    files: Mapping[Path, OpenFile]
    positions: Positions = field(default_factory=Positions)
    hover: Literal["html", "pictures", "markdown", "plaintext"] = "markdown"
    refreshes_hints: bool = False
    resolves_tooltips: bool = False  # of inlay hints
    shows_progress: bool = False
    takes_action_literals: bool = False  # or else a code action must be a bare command
    applies_edits: bool = False
    wants_display: bool = False
    asks_user: bool = False  # it has commands of its own that ask for an annotation's details
    needs_short_menus: bool = False  # its list of code actions shows ten at a time, and cannot be searched

    @property
    def hover_has_diagnostics(self) -> bool:
        """Whether diagnostics stand above our hover in one box, as in VS Code."""
        return self.hover in ("html", "pictures")

    def describe(self, params: types.InitializeParams, encoding: str, options: Mapping[str, Any]) -> None:
        """Takes note of what the editor says of itself in `initialize`."""
        name = params.client_info.name.lower() if params.client_info else ""
        can = partial(capability, params.capabilities)
        self.positions = Positions(encoding, breaks_at_cr=name not in ("neovim", "helix"))
        self.refreshes_hints = bool(can("workspace.inlay_hint.refresh_support"))
        self.resolves_tooltips = "tooltip" in (
            can("text_document.inlay_hint.resolve_support.properties") or ()
        )
        self.needs_short_menus = name == "helix"
        self.shows_progress = bool(can("window.work_done_progress"))
        self.takes_action_literals = can("text_document.code_action.code_action_literal_support") is not None
        self.applies_edits = bool(can("workspace.apply_edit"))
        self.wants_display = options.get("display") is True
        self.asks_user = options.get("prompts") is True
        formats = can("text_document.hover.content_format") or ()
        preferred = next((kind for kind in formats if isinstance(kind, types.MarkupKind)), None)
        if formats and preferred != types.MarkupKind.Markdown:
            self.hover = "plaintext"
        elif options.get("html") is True:
            self.hover = "html"
        elif "img" in (can("general.markdown.allowed_tags") or ()) or name.startswith("visual studio code"):
            self.hover = "pictures"

    def uri(self, path: Path) -> str:
        """An open file's URI as the editor wrote it."""
        return self.files[path].uri if path in self.files else _uri_of(path)

    def location(self, side: Side, index: int, start: int, end: int) -> dict[str, Any]:
        places = side.segments.place(index, start), side.segments.place(index, end)
        return {"uri": self.uri(side.path), "range": self.positions.range(side.document, *places)}


_uri_of = lru_cache(maxsize=64)(Path.as_uri)


@lru_cache(maxsize=64)
def path_of(uri: str) -> Path | None:
    """The path of a URI; None for anything but a file."""
    path = uris.to_fs_path(uri)
    if not path or "\0" in path:
        return None
    # pygls puts a drive's letter in lower case, but Windows and the terminal's results have a capital.
    return absolute(path[0].upper() + path[1:] if path[1:2] == ":" else path)


def command_action(title: str, command: str, argument: Mapping[str, Any]) -> dict[str, Any]:
    """A code action that has the editor run a command."""
    call = {"title": printable(title), "command": command, "arguments": [argument]}
    return {"title": title, "command": call}


class ProgressBar:
    """A progress bar, shown from the first report until `end` in an editor that has them."""

    def __init__(self, editor: Editor, title: str) -> None:
        self._editor, self._title = editor, title
        self._token: str | None = None
        self._begun = False

    def report(self, share: float, words: str = "") -> None:
        percentage = int(100 * share)
        if self._token is None and self._editor.shows_progress:
            self._token = str(uuid.uuid4())
            params = types.WorkDoneProgressCreateParams(self._token)
            created = self._editor.protocol.send_request(types.WINDOW_WORK_DONE_PROGRESS_CREATE, params)
            created.add_done_callback(partial(self._begin, self._token, percentage))
        elif self._token and self._begun:
            message = f"{words} {percentage}%".strip() if share or not words else words
            self._send(self._token, types.WorkDoneProgressReport(percentage=percentage, message=message))

    def end(self) -> None:
        if self._token and self._begun:
            self._send(self._token, types.WorkDoneProgressEnd())
        self._token, self._begun = None, False

    def _begin(self, token: str, percentage: int, answer: Future[Any]) -> None:
        if answer.cancelled() or answer.exception():
            return
        self._send(token, types.WorkDoneProgressBegin(title=self._title, percentage=percentage))
        if token == self._token:
            self._begun = True
        else:  # the work was done before the editor answered
            self._send(token, types.WorkDoneProgressEnd())

    def _send(self, token: str, value: object) -> None:
        self._editor.protocol.notify(types.PROGRESS, types.ProgressParams(token, value))
