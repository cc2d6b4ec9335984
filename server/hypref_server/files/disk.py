"""Looking at the disk in a way that can tell, later, whether the answer may have changed."""

import os
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from hypref_server.files.archives import unpack_start, unpacked_name
from hypref_server.files.document import Document
from hypref_server.files.reading import decode_roughly

_COARSEST_CLOCK_NS = 2_000_000_000
_HEAD_BYTES = 1 << 16
_HEAD_LINES = 1000


class Stamp(NamedTuple):
    inode: int
    size: int
    modified: int
    changed: int
    # A second write within one tick of a coarse clock leaves the rest equal. When this turns
    # false the stamp differs once more, and the file is read again.
    recent: bool


class FolderListing(NamedTuple):
    """The names in a folder. Not paths, which take too long to make for a hundred thousand files."""

    files: frozenset[str]
    folders: frozenset[str]


def stamp(path: Path) -> Stamp | None:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    recent = abs(time.time_ns() - status.st_mtime_ns) < _COARSEST_CLOCK_NS
    return Stamp(status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns, recent)


def relative_name(path: Path, folder: Path) -> str:
    try:
        return Path(os.path.relpath(path, folder)).as_posix()
    except ValueError:  # on another drive
        return path.as_posix()


def absolute(path: Path | str) -> Path:
    """A path without `..`, but with symbolic links: a file is paired by the name it is opened under."""
    return Path(os.path.abspath(path))


class Disk:
    """The disk, with the files open in an editor. It notes in `seen` each path that it looks at."""

    def __init__(self, open_documents: Mapping[Path, Document] | None = None) -> None:
        self._open = open_documents or {}
        self._listings: dict[Path, FolderListing] = {}
        self._heads: dict[Path, list[str]] = {}
        self.seen: dict[Path, Stamp | None] = {}

    def watch(self, path: Path) -> Stamp | None:
        if path not in self.seen:
            self.seen[path] = stamp(path)
        return self.seen[path]

    def has_file(self, path: Path) -> bool:
        self.watch(path.parent)
        return path in self._open or os.path.isfile(path)

    def file_at(self, path: Path) -> Path | None:
        """The file with this name, or else with this name and `.gz`, whichever of the two is given."""
        plain = path.with_name(unpacked_name(path.name))
        return next(filter(self.has_file, (plain, plain.with_name(f"{plain.name}.gz"))), None)

    def listing(self, folder: Path) -> FolderListing:
        if folder not in self._listings:
            now = self.watch(folder)
            files, folders = _scan_unchanged(folder, now) if now and not now.recent else _scan(folder)
            unsaved = {path.name for path in self._open if path.parent == folder} - files
            self._listings[folder] = FolderListing(files | unsaved if unsaved else files, folders)
        return self._listings[folder]

    def size(self, path: Path) -> int:
        """About how many characters a file has; 0 if it is missing."""
        if path in self._open:
            return sum(map(len, self._open[path].lines))
        return found.size if (found := self.watch(path)) else 0

    def head(self, path: Path) -> list[str]:
        """A file's first lines. They confirm a guess, so a file that cannot be read just has none."""
        if path in self._open:
            return head_of(self._open[path])
        if path not in self._heads:
            self.watch(path)
            self._heads[path] = Document(decode_roughly(_first_bytes(path))).lines[:_HEAD_LINES]
        return self._heads[path]


def head_of(document: Document) -> list[str]:
    """A document's first lines: about as much as `Disk.head` reads of a file, however long they are."""
    head, room = [], _HEAD_BYTES
    for line in document.lines[:_HEAD_LINES]:
        head.append(line[:room])
        room -= len(line) + 1
        if room <= 0:
            break
    return head


def _first_bytes(path: Path) -> bytes:
    with suppress(OSError, ValueError):
        if path.is_file():  # a pipe can be read only once
            with path.open("rb") as file:
                return unpack_start(file.read(_HEAD_BYTES), _HEAD_BYTES)
    return b""


@lru_cache(maxsize=16)
def _scan_unchanged(folder: Path, _: Stamp) -> FolderListing:
    return _scan(folder)


def _scan(folder: Path) -> FolderListing:
    files, folders = [], []
    # A folder that is missing or closed to us holds no partner.
    with suppress(OSError, ValueError), os.scandir(folder) as entries:
        for entry in entries:
            try:
                # A broken link counts as a file, so that it is reported and not passed over.
                if entry.is_file() or (entry.is_symlink() and not os.path.exists(entry)):
                    files.append(entry.name)
                elif entry.is_dir():
                    folders.append(entry.name)
            except OSError:
                files.append(entry.name)
    return FolderListing(_interned(frozenset(files)), _interned(frozenset(folders)))


@lru_cache(maxsize=16)
def _interned(names: frozenset[str]) -> frozenset[str]:
    """The same names give the same object, which a cache then knows without comparing them all."""
    return names
