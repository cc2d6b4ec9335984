"""Loading the folders of a pair whose documents each have a file of their own."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from hypref.text.excerpts import plural
from hypref_server.engine.sides import Side
from hypref_server.errors import InputError
from hypref_server.files.disk import head_of
from hypref_server.files.document import Document
from hypref_server.files.reading import LARGEST_FILE
from hypref_server.formats import traits_of
from hypref_server.formats.folder import Folder, FolderFile, FolderSegments, lines_of
from hypref_server.project.pairing.content import written_length
from hypref_server.project.pairing.folders import DocumentFiles, document_files, partner_files
from hypref_server.project.pairing.pair import Pair, formats_of


class FolderLoader:
    """Loads a hypothesis's folder, and its partners' with their files in the same order."""

    def __init__(self, pair: Pair, load_file: Callable[[Path], Document], any_lengths: bool) -> None:
        """With `any_lengths` a document's files need not have equally many lines."""
        self._pair, self._load_file, self._any_lengths = pair, load_file, any_lengths
        self._own = document_files(pair.hypothesis)
        if not self._own.paths:
            raise InputError(f"The folder {pair.hypothesis} holds no files to score.")
        # The names are matched before any file is read.
        self._files = {pair.hypothesis: self._own} | {path: self._matched(path) for path in pair.references}
        self._folders = {path: self._read(path, files) for path, files in self._files.items()}
        self._fit(list(self._folders))

    def load(self, path: Path) -> Document:
        if path not in self._folders:
            self._folders[path] = self._read(path, self._matched(path))
            self._fit([self._pair.hypothesis, path], keep_first=True)
        return self._folders[path]

    def formats(self, pair: Pair) -> dict[Path, str]:
        """Each folder's format, from its first file's name and the first lines of all its files."""
        first = {path: folder.files[0].path for path, folder in self._folders.items()}
        heads = {first[path]: head_of(folder) for path, folder in self._folders.items()}
        files = replace(
            pair,
            hypothesis=first[pair.hypothesis],
            references=tuple(map(first.__getitem__, pair.references)),
            source=pair.source and first[pair.source],
            peers=tuple(map(first.__getitem__, pair.peers)),
        )
        formats = formats_of(files, heads.__getitem__)
        return {path: formats[file] for path, file in first.items() if file in formats}

    def _matched(self, partner: Path) -> DocumentFiles:
        hypothesis = self._pair.hypothesis
        if partner.exists() and not partner.is_dir():
            raise InputError(
                f"{hypothesis} is a folder and {partner} is not. A folder of documents goes with another "
                "whose files have the same names. For a folder of systems, use `hypref rank`."
            )
        return partner_files(self._own, hypothesis, partner)

    def _read(self, folder: Path, files: DocumentFiles) -> Folder:
        too_large = InputError(f"{folder} holds more than the limit of {LARGEST_FILE >> 30} GiB. Split it.")
        if sum(path.stat().st_size for path in files.paths.values() if path.is_file()) > LARGEST_FILE:
            raise too_large
        read, size = [], 0
        for name, path in files.paths.items():
            read.append(FolderFile(name, path, self._load_file(path)))
            size += sum(map(len, read[-1].document.lines))  # a packed file is larger than it looks
            if size > LARGEST_FILE:
                raise too_large
        return Folder(read, files.left_out)

    def _fit(self, paths: Sequence[Path], keep_first: bool = False) -> None:
        """Gives each document of plain lines one length in these folders: the first's, if `keep_first`."""
        if self._any_lengths:
            return
        formats = self.formats(replace(self._pair, references=tuple(paths[1:]), source=None, peers=()))
        plain = [path for path in paths if traits_of(formats[path]).plain]
        documents = zip(*(self._folders[path].files for path in plain), strict=True)
        fitted = [_of_one_length(files, keep_first and plain[0] == paths[0]) for files in documents]
        for path, files in zip(plain, zip(*fitted, strict=True), strict=True):
            if list(files) != self._folders[path].files:
                self._folders[path] = Folder(list(files), self._folders[path].left_out)


def _of_one_length(files: Sequence[FolderFile], keep_first: bool) -> list[FolderFile]:
    """One document's files, less the blank last lines that only some have. An empty one can be a line."""
    lines = [lines_of(file.document) for file in files]
    count = len(lines[0]) if keep_first else max(min(map(len, lines)), *map(written_length, lines))
    fitted = []
    for file, own in zip(files, lines, strict=True):
        if not written_length(own) <= count <= max(len(own), 1):
            other = (
                files[0] if keep_first else max(files, key=lambda each: written_length(each.document.lines))
            )
            raise InputError(
                f"{file.path} has {plural(len(own), 'line')} and {other.path} has {count}. "
                "Make them agree, add --resegment or, if each file is one text, --input-format whole."
            )
        kept = "".join(f"{line}\n" for line in [*own, ""][:count])
        fitted.append(file if len(own) == count else file._replace(document=Document(kept)))
    return fitted


def document_names(side: Side) -> Sequence[str] | None:
    """The name of each segment's file, if a side is a folder's."""
    return side.segments.documents if isinstance(side.segments, FolderSegments) else None
