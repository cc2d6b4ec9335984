"""One document for each file: the editor's text while it is open there, else the disk's."""

import hashlib
from collections.abc import Callable, Collection
from pathlib import Path
from typing import NamedTuple

from hypref_server.files.disk import Disk, Stamp
from hypref_server.files.document import Document, Splice
from hypref_server.files.reading import read_file

_SLOW_TO_READ = range(1 << 20, 1 << 28)  # bytes


class _Version(NamedTuple):
    stamp: Stamp | None
    encoding: str | None
    digest: bytes | None  # only of a large file that had just been written


class Documents:
    """A document stays the same object as it passes between disk and editor, so its results are kept."""

    def __init__(self, on_change: Callable[[Document, Splice], None]) -> None:
        self.open: dict[Path, Document] = {}
        self._on_change = on_change
        # By real path: a reference is often a link to a file that is open under its own name.
        self._known: dict[Path, Document] = {}
        self._read_as: dict[Document, _Version] = {}

    def open_in_editor(self, path: Path, text: str) -> None:
        self.open.pop(path, None)
        known = self._known.get(_real(path))
        if known is None:
            self.open[path] = self._known[_real(path)] = Document(text)
        elif known in self.open.values():  # open under another name too, and the two can differ
            self.open[path] = Document(text)
        else:
            self.open[path] = known
            self._read_as.pop(known, None)
            self._on_change(known, known.replace(text))

    def load(self, path: Path, disk: Disk, encoding: str | None) -> Document:
        stamp = disk.watch(path)
        known = self.open.get(path) or self._known.get(_real(path))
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


def _digest(path: Path) -> bytes | None:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").digest()
    except OSError:  # reading it will say why
        return None


def _real(path: Path) -> Path:
    try:
        return path.resolve()
    except (OSError, RuntimeError):  # a loop of links; reading it will say so
        return path
