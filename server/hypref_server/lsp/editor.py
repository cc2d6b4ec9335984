"""What the editor can do, and what it has open."""

import math
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

from lsprotocol import types
from pygls import uris
from pygls.capabilities import get_capability  # type: ignore[attr-defined]

from hypref_server.engine.sides import Side
from hypref_server.files.disk import absolute
from hypref_server.files.document import Place, Splice
from hypref_server.lsp.positions import Positions

_ACTION_LITERALS = "text_document.code_action.code_action_literal_support"
_TOP = Place(0, 0)
_SCREEN_LINES = 200  # a longer range is not what is on screen: Neovim asks for the hints of a whole file


class Typing(NamedTuple):
    """Every change after revision `since` of the document has stayed within this line."""

    line: int
    since: int


@dataclass
class OpenFile:
    uri: str
    version: int
    visible: list[range] | None = None  # lines, if the editor reports them
    hinted: range = range(100)  # the lines of the latest inlay-hint request
    cursor: int = 0  # the line last edited or hovered over
    focus: Place = _TOP  # where the user is within a line that fills many screens
    typing: Typing | None = None
    edited: float = -math.inf  # when, by the monotonic clock

    def follow(self, lines: Splice, revision: int) -> None:
        """Takes in the change that has given its document this revision."""
        self.edited = time.monotonic()
        if lines.removed or lines.added:
            self.cursor = lines.start
        if (lines.removed, lines.added) != (1, 1):
            self.typing = None
        elif self.typing is None or self.typing.line != lines.start:
            self.typing = Typing(lines.start, revision - 1)

    def view(self) -> list[range]:
        """The lines that matter most now, the cursor's first."""
        shown = [self.hinted] if self.visible is None else self.visible
        return [
            range(self.cursor, self.cursor + 1),
            *(self.near_cursor(lines, _SCREEN_LINES) for lines in shown),
        ]

    def near_cursor(self, lines: range, most: int) -> range:
        if len(lines) <= most:
            return lines
        start = max(lines.start, min(self.cursor - most // 2, lines.stop - most))
        return range(start, start + most)


@dataclass
class Editor:
    positions: Positions = field(default_factory=Positions)
    hover: Literal["html", "pictures", "markdown", "plaintext"] = "markdown"
    refreshes_hints: bool = False
    shows_progress: bool = False
    takes_action_literals: bool = False  # or else a code action must be a bare command
    applies_edits: bool = False
    wants_display: bool = False
    asks_user: bool = False  # it has commands of its own that ask for an annotation's details
    files: dict[Path, OpenFile] = field(default_factory=dict)

    def uri(self, path: Path) -> str:
        """An open file's URI as the editor spelled it."""
        return self.files[path].uri if path in self.files else _uri_of(path)

    def location(self, side: Side, index: int, start: int, end: int) -> dict[str, Any]:
        places = side.segments.place(index, start), side.segments.place(index, end)
        return {"uri": self.uri(side.path), "range": self.positions.range(side.document, *places)}


_uri_of = lru_cache(maxsize=64)(Path.as_uri)


@lru_cache(maxsize=64)
def path_of(uri: str) -> Path | None:
    """None for anything but a file."""
    path = uris.to_fs_path(uri)
    return absolute(path) if path and "\0" not in path else None


def describe_editor(params: types.InitializeParams, encoding: str, options: Mapping[str, Any]) -> Editor:
    name = params.client_info.name.lower() if params.client_info else ""
    can = params.capabilities
    formats = get_capability(can, "text_document.hover.content_format", None)
    pictures = "img" in (get_capability(can, "general.markdown.allowed_tags", None) or ())
    editor = Editor(
        positions=Positions(encoding, breaks_at_cr=name not in ("neovim", "helix")),
        refreshes_hints=bool(get_capability(can, "workspace.inlay_hint.refresh_support", False)),
        shows_progress=bool(get_capability(can, "window.work_done_progress", False)),
        takes_action_literals=get_capability(can, _ACTION_LITERALS, None) is not None,
        applies_edits=bool(get_capability(can, "workspace.apply_edit", False)),
        wants_display=options.get("display") is True,
        asks_user=options.get("prompts") is True,
    )
    preferred = next((kind for kind in formats or () if isinstance(kind, types.MarkupKind)), None)
    if formats and preferred != types.MarkupKind.Markdown:
        editor.hover = "plaintext"
    elif options.get("html") is True:
        editor.hover = "html"
    elif pictures or name.startswith("visual studio code"):
        editor.hover = "pictures"
    return editor
