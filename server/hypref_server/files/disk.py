"""Looking at the disk in a way that can tell, later, whether the answer may have changed."""

import os
import time
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from hypref_server.errors import InputError
from hypref_server.files.document import Document
from hypref_server.files.reading import read_text

_COARSEST_CLOCK_NS = 2_000_000_000


class Stamp(NamedTuple):
    inode: int
    size: int
    modified: int
    changed: int
    # A second write within one tick of a coarse clock leaves the rest equal. When this turns
    # false the stamp differs once more, and the file is read again.
    recent: bool


def stamp(path: Path) -> Stamp | None:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    recent = abs(time.time_ns() - status.st_mtime_ns) < _COARSEST_CLOCK_NS
    return Stamp(status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns, recent)


def absolute(path: Path | str) -> Path:
    """Without `..`, but with symbolic links kept: a file is paired by the name that it is opened under."""
    return Path(os.path.abspath(path))


class Disk:
    """Notes in `seen` each path that it looks at. Files open in an editor count as being there."""

    def __init__(self, open_documents: Mapping[Path, Document] | None = None) -> None:
        self._open = open_documents or {}
        self._listings: dict[Path, tuple[list[Path], list[Path]]] = {}
        self.seen: dict[Path, Stamp | None] = {}

    def watch(self, path: Path) -> Stamp | None:
        if path not in self.seen:
            self.seen[path] = stamp(path)
        return self.seen[path]

    def files(self, folder: Path) -> list[Path]:
        return self._list(folder)[0]

    def folders(self, folder: Path) -> list[Path]:
        return self._list(folder)[1]

    def lines(self, path: Path) -> list[str]:
        """For confirming a guess, so a file that cannot be read just has none."""
        if path in self._open:
            return self._open[path].lines
        self.watch(path)
        try:
            return Document(read_text(path)).lines
        except InputError:
            return []

    def _list(self, folder: Path) -> tuple[list[Path], list[Path]]:
        if folder not in self._listings:
            self.watch(folder)
            files = {path.name for path in self._open if path.parent == folder}
            folders = set()
            try:
                with os.scandir(folder) as entries:
                    for entry in entries:
                        if entry.is_dir():
                            folders.add(entry.name)
                        elif entry.is_file():
                            files.add(entry.name)
            except OSError:
                pass  # a folder that is missing or closed to us holds no partner
            self._listings[folder] = (
                [folder / n for n in sorted(files)],
                [folder / n for n in sorted(folders)],
            )
        return self._listings[folder]
