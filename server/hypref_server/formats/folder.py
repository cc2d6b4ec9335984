"""A folder with a file for each document, read as one corpus. It is never open in an editor."""

from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from hypref_server.files.document import Document, Place, Splice
from hypref_server.formats.facts import NO_FACTS, SegmentFacts
from hypref_server.formats.segments import Reading, Role, Segments


class FolderFile(NamedTuple):
    """One file of a folder. Its `name` is the same in all the folders of a pair."""

    name: str
    path: Path
    document: Document


class Folder(Document):
    """The lines of a folder's files, one file after another."""

    def __init__(self, files: Sequence[FolderFile], left_out: Sequence[str] = ()) -> None:
        own_lines = [lines_of(file.document) for file in files]
        super().__init__("".join(f"{line}\n" for lines in own_lines for line in lines))
        self.files, self.left_out = files, left_out
        self.first_lines = list(accumulate(map(len, own_lines), initial=0))


def lines_of(document: Document) -> list[str]:
    """A document's lines, less the empty one that follows a final line end."""
    return document.lines if document.lines[-1] else document.lines[:-1]


class FolderReading(Reading):
    """The readings of a folder's files as one. The first says how they are read."""

    def __init__(self, folder: Folder, readings: Sequence[Reading]) -> None:
        first = readings[0]
        self.format, self.profile, self.system = first.format, first.profile, first.system
        self.languages = first.languages
        self.traits = first.traits._replace(numbered=False)
        self.keys = first.keys._replace(identifiers=())
        self.notices = list(dict.fromkeys(notice for reading in readings for notice in reading.notices))
        if folder.left_out:
            self.notices.append(f"By their names these are no documents: {', '.join(folder.left_out)}.")
        self.key_names = list(dict.fromkeys(name for reading in readings for name in reading.key_names))
        self.excluded = [region for reading in readings for region in reading.excluded]
        self._folder, self._readings = folder, readings
        self._sides: dict[Role, list[tuple[str, Segments]]] = {}

    def own(self, role: Role) -> Sequence[tuple[str, Segments]]:
        if role not in self._sides:
            parts = [dict(reading.own(role)) for reading in self._readings]
            self._sides[role] = [
                (label, FolderSegments(self._folder, [part.get(label) for part in parts], self._counts()))
                for label in dict.fromkeys(label for part in parts for label in part)
            ]
        return self._sides[role]

    def values(self, name: str) -> Sequence[str]:
        files = zip(self._readings, self._counts(), strict=True)
        parts = (
            reading.values(name) if name in reading.key_names else [""] * count for reading, count in files
        )
        return [value for part in parts for value in part]

    def _counts(self) -> list[int]:
        """How many segments each file has, which is the same on all of its sides."""
        sides = (
            reading.own("hypothesis") or reading.own("reference") or reading.own("source")
            for reading in self._readings
        )
        return [len(own[0][1].texts) if own else 0 for own in sides]


class _Origin(NamedTuple):
    file: int
    segment: int  # among that file's segments
    segments: Segments | None  # None if that file lacks this side


class FolderSegments(Segments):
    """One side of a folder's files. A segment's id is its file's name, and its id or number there."""

    def __init__(self, folder: Folder, parts: Sequence[Segments | None], counts: Sequence[int]) -> None:
        self._folder = folder
        self._origins = [
            _Origin(file, index, part) for file, part in enumerate(parts) for index in range(counts[file])
        ]
        self.texts = [part.texts[index] if part else "" for _, index, part in self._origins]
        self.documents = [folder.files[origin.file].name for origin in self._origins]
        self._ids = [
            f"{name}:{part.ids[index] if part and part.ids is not None else index + 1}"
            for name, (_, index, part) in zip(self.documents, self._origins, strict=True)
        ]

    @property
    def ids(self) -> Sequence[str]:
        return self._ids

    def id(self, index: int) -> str:
        return self._ids[index]

    def speaker(self, index: int) -> str | None:
        _, own, part = self._origins[index]
        return part.speaker(own) if part else None

    def facts(self, index: int) -> SegmentFacts:
        _, own, part = self._origins[index]
        return part.facts(own) if part else NO_FACTS

    def line_breaks(self, index: int) -> list[int]:
        _, own, part = self._origins[index]
        return part.line_breaks(own) if part else []

    def place(self, index: int, offset: int) -> Place:
        file, own, part = self._origins[index]
        line, column = part.place(own, offset) if part else (0, 0)
        return Place(self._folder.first_lines[file] + line, column)

    def find(self, place: Place) -> tuple[int, int] | None:
        return next(((index, 0) for index in self.on_lines(range(place.line, place.line + 1))), None)

    def on_lines(self, lines: range) -> range:
        found = [index for index in range(len(self.texts)) if self.place(index, 0).line in lines]
        return range(found[0], found[-1] + 1) if found else range(0)

    def apply_edit(self, lines: Splice) -> Splice:
        raise TypeError("a folder cannot be edited")

    def replacement(self, index: int, start: int, end: int, text: str) -> None:
        return None
