"""The texts of a pair."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hypref.metrics.base import Attachment
from hypref_server.files.disk import absolute
from hypref_server.files.document import Document, Splice
from hypref_server.formats import Reading
from hypref_server.formats.facts import Languages
from hypref_server.formats.segments import Segments
from hypref_server.project.pairing.by_locale import languages_by_path

if TYPE_CHECKING:
    from hypref_server.engine.resegmenting.recut import RecutSegments

SortKey = Callable[[str], Any]


def short_name(path: Path, among: Iterable[Path]) -> str:
    """As much of the end of a path as tells it from the others."""
    parts, others = path.parts, [other.parts for other in among if other != path]
    depth = next((n for n in range(1, len(parts)) if all(o[-n:] != parts[-n:] for o in others)), len(parts))
    return Path(*parts[-depth:]).as_posix()


@dataclass(frozen=True, eq=False)
class Side:
    """One column of a pair's texts, such as the hypothesis or a reference, and the file that holds it."""

    path: Path
    document: Document
    segments: Segments
    reading: Reading  # shared by the sides that one file holds
    label: str = ""  # tells several references in one file apart
    # Set on a partner if it or the hypothesis has no ids, and is in the order of the other's, sorted by this.
    id_order: SortKey | None = None
    by_stem: bool = False  # set on a partner whose recordings have other folders or extensions
    recut: "RecutSegments | None" = None  # the same as `segments`, if those are not the file's own


@dataclass(frozen=True)
class Sides:
    """All the sides of a pair. A draft that has only a source has no references."""

    hypothesis: Side
    references: tuple[Side, ...]
    source: Side | None
    source_problem: str | None = None  # scores do not need the source, so they go on without it
    attachments: Mapping[Attachment, Side] = field(default_factory=dict)
    profile: str = "translation"
    system: str | None = None  # of the hypothesis's file, if one was chosen
    plan: object = None  # what they were read by
    shapes: tuple[int, ...] = ()  # of the readings, at that time
    peers: tuple[Side, ...] = ()
    source_is_output: bool = False  # see `Pair`
    image_folders: Mapping[Attachment, Path] = field(default_factory=dict)  # attachments that are folders
    left_out: tuple[str, ...] = ()  # why some peers or attachments are, which scoring goes on without
    remarks: tuple[str, ...] = ()  # on how the files were read
    source_locale: Side | None = None  # the texts that the source stands for, if it is message keys

    def __iter__(self) -> Iterator[Side]:
        others = self.source_locale, *self.peers, *self.attachments.values()
        return filter(None, (self.hypothesis, *self.references, self.source, *others))

    @property
    def primary_side(self) -> Side:
        """The side that says which segments there should be."""
        return next(iter(self.references), self.source or self.hypothesis)

    @property
    def worded_source(self) -> Side | None:
        """The side with the source's words, if there is one: the source locale where the source has keys."""
        return self.source_locale or (None if self.source_is_output else self.source)

    @property
    def languages(self) -> Languages:
        """The pair's languages: as the draft declares them, or its source's file, or a catalogue's path."""
        own, source = self.hypothesis, self.source_locale or self.source
        languages = own.reading.languages
        if source and source.reading is own.reading:
            source = None
        if self.source_locale:  # keys have no language, whatever the draft says
            languages = languages._replace(source=self.source_locale.reading.languages.target)
        elif source:
            theirs = source.reading.languages
            languages = languages.completed(Languages(theirs.source or theirs.target))
        if all(languages) or not (own.segments.texts and own.segments.facts(0).state):
            return languages
        return languages.completed(
            languages_by_path(absolute(own.path), absolute(source.path) if source else None)
        )

    @property
    def half_typed(self) -> bool:
        """Whether a file does not parse as it is now, or has yet to show that it does."""
        return any(side.reading.parse_error or side.reading.is_behind for side in self)

    @property
    def behind(self) -> Side | None:
        """A side whose reading has to catch up with edits, if there is one."""
        return next((side for side in (*self, *self._cut_by) if side.reading.is_behind), None)

    @property
    def _cut_by(self) -> Sequence[Side]:
        """The references that a resegmented hypothesis follows. A blind review's sides lack them."""
        return self.hypothesis.recut.references if self.hypothesis.recut else ()

    @property
    def reshaped(self) -> bool:
        """Whether an edit has added a side to a file, or taken one away, since they were read."""
        return self.shapes != tuple(side.reading.shape for side in self.files())

    @property
    def joins(self) -> list[tuple[tuple[str, ...], SortKey | None, bool]]:
        """What each file is joined by."""
        return [(side.reading.keys.id, side.id_order, side.by_stem) for side in self.files()]

    @property
    def may_be_joined_anew(self) -> bool:
        """Whether the texts had a say in `joins`, and the files are long enough for them to have another."""
        files = self.files() if self.hypothesis.recut is None else []
        keyed = [side.segments.ids is not None for side in files]
        further = any(set(side.reading.keys.identifiers) - set(side.reading.keys.id) for side in files)
        is_whole = len(self.hypothesis.segments.texts) == len(self.primary_side.segments.texts)
        return len(files) > 1 and is_whole and (further or any(keyed) != all(keyed))

    def apply_edit(self, document: Document, lines: Splice) -> dict[Side, Splice]:
        """Brings all the sides in an edited document up to date. Returns what has changed in each."""
        edited = dict.fromkeys(side for side in (*self, *self._cut_by) if side.document is document)
        splices = {side: side.segments.apply_edit(lines) for side in edited}
        if any(side in splices for side in self._cut_by):
            splices |= {side: side.recut.follow_references(splices) for side in self if side.recut}
        return splices

    def files(self) -> list[Side]:
        """One side for each reading of a file."""
        firsts: dict[Reading, Side] = {}
        for side in self:
            firsts.setdefault(side.reading, side)
        return list(firsts.values())

    def name(self, side: Side) -> str:
        """What messages call this side's file."""
        return short_name(side.path, (other.path for other in self))

    def reference_paths(self) -> list[Path]:
        return list({side.reading: side.path for side in self.references}.values())

    def reference_labels(self) -> list[str]:
        """`Reference` if there is one; else the files' names without the endings that they share."""
        if len(self.references) == 1:
            return ["Reference"]
        if len(self.reference_paths()) == 1:
            return [f"Ref {side.label or number}" for number, side in enumerate(self.references, start=1)]
        names = [self.name(side) for side in self.references]
        while (
            names and all("." in name for name in names) and len({n.rpartition(".")[2] for n in names}) == 1
        ):
            names = [name.rpartition(".")[0] for name in names]
        return [
            f"{name} {side.label}".strip() if names.count(name) > 1 else name
            for name, side in zip(names, self.references, strict=True)
        ]
