"""One document for each file: the editor's text while it is open there, else the disk's.

An editor may keep a copy long after its file has changed, as VS Code does outside the workspace. If the user
has not modified that copy it is *outdated*, and other files are compared with what is on disk.
"""

import hashlib
import math
import os
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple

from hypref_server.errors import InputError
from hypref_server.files.disk import Disk, Stamp, stamp
from hypref_server.files.document import Document, Place, Splice
from hypref_server.files.reading import declared_encoding, read_file
from hypref_server.files.writing import write_atomically
from hypref_server.steps import Steps, as_steps

_TOP = Place(0, 0)
_SCREEN_LINES = 200  # a longer range is not what is on screen: Neovim asks for the hints of a whole file
_SLOW_TO_READ = range(1 << 20, 1 << 28)  # bytes


class Typing(NamedTuple):
    """A run of edits: every one after revision `since` of the document has stayed within this line."""

    line: int
    since: int


@dataclass
class OpenFile:
    """A file that is open in the editor, and where in it the user is."""

    path: Path
    document: Document
    uri: str
    version: int
    visible: list[range] | None = None  # lines, if the editor reports them
    hinted: range = range(100)  # the lines of the latest inlay-hint request
    cursor: int = 0  # the line last edited or hovered over
    focus: Place = _TOP  # where the user is within a line that fills many screens
    typing: Typing | None = None
    edited: float = -math.inf  # when, by the monotonic clock

    def note_edit(self, lines: Splice) -> None:
        """Moves the cursor to the edit that has just been made to the document."""
        self.edited = time.monotonic()
        if lines.removed or lines.added:
            self.cursor = lines.start
        if (lines.removed, lines.added) != (1, 1):
            self.typing = None
        elif self.typing is None or self.typing.line != lines.start:
            self.typing = Typing(lines.start, self.document.revision - 1)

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


class _Version(NamedTuple):
    stamp: Stamp | None
    encoding: str | None
    digest: bytes | None  # only of a large file that had just been written


@dataclass
class _Saved:
    """The lines of an open file. The two lists are one object for as long as they are equal."""

    stamp: Stamp | None = None
    digest: bytes | None = None
    on_disk: list[str] | None = None  # None if the file is gone or unreadable
    unmodified: list[str] | None = None  # the editor's, when they were last known to hold no edit

    def read(self, path: Path) -> None:
        # A stamp also changes a moment after each write, and a large file is slow to read again.
        self.stamp, earlier, self.digest = stamp(path), self.digest, _digest(path)
        if self.digest != earlier:
            self.on_disk = _lines_on_disk(path)

    def is_outdated(self, lines: list[str]) -> bool:
        if self.unmodified is not self.on_disk and lines == self.on_disk:
            self.unmodified = self.on_disk = list(lines)  # which shares the editor's strings
        return self.unmodified is not self.on_disk and lines == self.unmodified


class Documents:
    """The documents in use. Each stays one object between disk and editor, so its results are kept."""

    def __init__(self, on_change: Callable[[Document, Splice], None]) -> None:
        self.open: dict[Path, Document] = {}
        self._on_change = on_change
        # By real path: a reference is often a link to a file that is open under its own name.
        self._known: dict[Path, Document] = {}
        self._read_as: dict[Document, _Version] = {}
        self._saved: dict[Path, _Saved] = {}
        self._unread: dict[Path, list[str]] = {}  # large files' lines as opened, until `read_opened_files`
        self._outdated: set[Path] = set()

    def open_in_editor(self, path: Path, text: str) -> None:
        self.close_in_editor(path)
        known = self._known.get(_real(path))
        if known is None:
            self.open[path] = self._known[_real(path)] = Document(text)
        elif known in self.open.values():  # open under another name too, and the two can differ
            self.open[path] = Document(text)
        else:
            self.open[path] = known
            self._read_as.pop(known, None)
            self._on_change(known, known.replace(text))
        self._saved[path] = _Saved()
        if len(text) in _SLOW_TO_READ:
            self._unread[path] = list(self.open[path].lines)
        else:
            self._saved[path].read(path)
        self.find_outdated()

    def close_in_editor(self, path: Path) -> None:
        self.open.pop(path, None)
        self._saved.pop(path, None)
        self._unread.pop(path, None)
        self._outdated.discard(path)

    def mark_unmodified(self, path: Path) -> None:
        """Notes that a copy holds no edit: one that is outdated as it is opened looks like an edited one."""
        self._saved[path].unmodified = list(self.open[path].lines)

    def read_changed_files(self) -> None:
        """Reads those of the open files that have changed on disk, for `find_outdated`."""
        for path, saved in self._saved.items():
            if path not in self._unread and stamp(path) != saved.stamp:
                saved.read(path)

    def read_opened_files(self) -> Steps[None]:
        """Steps that read the large files which have been opened until now, for `find_outdated`."""
        return self._read_first(dict(self._unread))

    def _read_first(self, opened: Mapping[Path, list[str]]) -> Steps[None]:
        for path, lines in opened.items():
            found = _Saved()
            yield from as_steps(partial(found.read, path))
            if self._unread.get(path) is lines:  # or it has been closed meanwhile
                found.unmodified = self._saved[path].unmodified
                if found.on_disk == lines:
                    found.unmodified = found.on_disk = lines
                self._saved[path] = found
                del self._unread[path]

    def find_outdated(self) -> bool:
        """Finds the editor's outdated copies. Returns whether any has become so, or has ceased to be."""
        earlier = self._outdated
        known = self._saved.keys() - self._unread.keys()
        self._outdated = {path for path in known if self._saved[path].is_outdated(self.open[path].lines)}
        for path in self._outdated - earlier:
            if self._known.get(_real(path)) is self.open[path]:
                del self._known[_real(path)]
        for path in earlier - self._outdated:
            self._known[_real(path)] = self.open[path]
        return earlier != self._outdated

    def disk_for(self, hypothesis: Path) -> Disk:
        """The files as they count for a hypothesis. Its own copy always does: the marks are drawn on that."""
        ignored = self._outdated - {hypothesis}
        return Disk({path: document for path, document in self.open.items() if path not in ignored})

    def load(self, path: Path, disk: Disk, encoding: str | None, hypothesis: Path | None = None) -> Document:
        stamp = disk.watch(path)
        in_editor = self.open.get(path) if path == hypothesis or path not in self._outdated else None
        known = in_editor or self._known.get(_real(path))
        earlier = self._read_as.get(known) if known else None
        if known and (known in self.open.values() or (earlier and earlier[:2] == (stamp, encoding))):
            return known
        # A file that has just been written is looked at again a moment later, and is mostly the same.
        wants_digest = (
            stamp and stamp.size in _SLOW_TO_READ and (stamp.recent or (earlier and earlier.digest))
        )
        version = _Version(stamp, encoding, _digest(path) if wants_digest else None)
        if known is None:
            known = self._known[_real(path)] = Document(read_file(path, encoding))
        elif not (earlier and earlier.digest and earlier[1:] == version[1:]):
            self._on_change(known, known.replace(read_file(path, encoding)))
        self._read_as[known] = version
        return known

    def forget_all_but(self, used: Collection[Document]) -> None:
        kept = {*used, *self.open.values()}
        self._known = {path: document for path, document in self._known.items() if document in kept}
        self._read_as = {document: version for document, version in self._read_as.items() if document in kept}


def _lines_on_disk(path: Path) -> list[str] | None:
    try:
        return Document(read_file(path)).lines
    except InputError:
        return None


def _digest(path: Path) -> bytes | None:
    try:
        if not path.is_file():  # a pipe would keep us waiting
            return None
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").digest()
    except OSError:  # reading it will say why
        return None


def _real(path: Path) -> Path:
    try:
        return path.resolve()
    except (OSError, RuntimeError):  # a loop of links; reading it will say so
        return path


def keep_snapshot(draft: Path, lines: Sequence[str]) -> Path:
    """Saves a draft as a baseline, under a new name: an earlier one may be its only copy as it came."""
    names = (f"{draft.name}{f'.{number}' if number > 1 else ''}.baseline" for number in count(1))
    path = next(path for path in map(draft.with_name, names) if not os.path.lexists(path))
    text = "\n".join(lines)
    codec = declared_encoding(text) or "utf-8"  # which it will be read back in
    try:
        data = text.encode(codec)
    except (LookupError, UnicodeEncodeError) as error:
        raise InputError(
            f"{draft.name} cannot be saved in its encoding, {codec}, so no snapshot is kept."
        ) from error
    write_atomically(path, data, like=draft)
    return path
