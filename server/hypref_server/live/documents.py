"""One document for each file: the editor's text while it is open there, else the disk's."""

from collections.abc import Callable, Collection
from pathlib import Path

from hypref_server.files.disk import Disk
from hypref_server.files.document import Document, Splice
from hypref_server.files.reading import read_file


class Documents:
    """A document stays the same object as it passes between disk and editor, so its results are kept."""

    def __init__(self, on_change: Callable[[Document, Splice], None]) -> None:
        self.open: dict[Path, Document] = {}
        self._on_change = on_change
        # By real path: a reference is often a link to a file that is open under its own name.
        self._known: dict[Path, Document] = {}
        self._read_as: dict[Document, object] = {}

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
        version = disk.watch(path), encoding
        known = self.open.get(path) or self._known.get(_real(path))
        if known is None:
            known = self._known[_real(path)] = Document(read_file(path, encoding))
        elif known in self.open.values():
            return known
        elif self._read_as.get(known) != version:
            self._on_change(known, known.replace(read_file(path, encoding)))
        self._read_as[known] = version
        return known

    def forget_all_but(self, used: Collection[Document]) -> None:
        kept = {*used, *self.open.values()}
        self._known = {path: document for path, document in self._known.items() if document in kept}
        self._read_as = {document: version for document, version in self._read_as.items() if document in kept}


def _real(path: Path) -> Path:
    try:
        return path.resolve()
    except (OSError, RuntimeError):  # a loop of links; reading it will say so
        return path
