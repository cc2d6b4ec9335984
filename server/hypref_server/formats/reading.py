"""The sides of a parsed document."""

import re
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from hypref_server.files.document import Document, Place, Splice
from hypref_server.formats.base import HYPOTHESIS, ID, SOURCE, SPEAKER, Column, Format, numbered_reference
from hypref_server.formats.codec import OffsetMap
from hypref_server.formats.extents import LINE, place_of, point_of, text_between
from hypref_server.formats.records import id_text
from hypref_server.formats.segments import Keys, ParseFailure, ReadOptions, Role, Segments
from hypref_server.formats.tracking import UNCHANGED, TrackedParse
from hypref_server.formats.utterance_ids import speaker_of


class ParsedReading:
    def __init__(self, document: Document, format: Format, role: Role, options: ReadOptions) -> None:
        self.format, self.traits = format.name, format.traits
        self._role = role
        self._parse = TrackedParse(document, format, role, options)
        self._sides: dict[Column, _ParsedSegments] = {}
        self._shape, self._seen = 0, self._outline()

    def own(self, role: Role) -> Sequence[tuple[str, Segments]]:
        columns = self._columns(role)
        for column in columns:
            if column not in self._sides:
                self._sides[column] = _ParsedSegments(self._parse, column)
        if columns == [numbered_reference(1)]:
            return [("", self._sides[columns[0]])]
        return [(column[1], self._sides[column]) for column in columns]

    def _columns(self, role: Role) -> list[Column]:
        held = [column for column in self._parse.columns if column[0] == role]
        if role == self._role:
            main = [column for column in self._parse.columns if column[0] == "hypothesis"]
            return held or main or [HYPOTHESIS]
        return held if self._role == "hypothesis" or role == "source" else []

    def _outline(self) -> object:
        roles: tuple[Role, ...] = ("hypothesis", "reference", "source")
        return [self._columns(role) for role in roles], _keyed(self._parse), self.profile

    @property
    def shape(self) -> int:
        if (outline := self._outline()) != self._seen:
            self._shape, self._seen = self._shape + 1, outline
        return self._shape

    @property
    def parse_error(self) -> ParseFailure | None:
        return self._parse.parse_error

    @property
    def notices(self) -> Sequence[str]:
        return self._parse.parsed.notices

    @property
    def profile(self) -> str:
        return self._parse.parsed.profile

    @property
    def keys(self) -> Keys:
        return self._parse.parsed.keys

    @property
    def system(self) -> str | None:
        return self._parse.parsed.system

    @property
    def submissions(self) -> Sequence[Sequence[bool]]:
        return self._parse.parsed.submissions

    def identifiers(self) -> Mapping[str, Sequence[str]]:
        keys, read = self.keys, self._parse.parsed.identifiers
        parsed = {keys.source: SOURCE, ":".join(keys.id): ID}
        if read and not all(name in parsed for name in keys.identifiers):
            return read(self._parse.lines)
        return {name: list(map(id_text, self._parse.texts[parsed[name]])) for name in keys.identifiers}


def _keyed(parse: TrackedParse) -> bool:
    return parse.parsed.keyed and ID in parse.columns


class _FieldMap(NamedTuple):
    offsets: OffsetMap
    line_offsets: list[int]  # where each of the raw text's lines starts in it
    start: int

    def place(self, raw_offset: int) -> Place:
        line = bisect_right(self.line_offsets, raw_offset) - 1
        if line == 0:
            return place_of(self.start + raw_offset)
        return Place(self.start // LINE + line, raw_offset - self.line_offsets[line])

    def raw_offset(self, point: int) -> int:
        line = point // LINE - self.start // LINE
        return self.line_offsets[line] + point % LINE if line else point - self.start


class _ParsedSegments:
    def __init__(self, parse: TrackedParse, column: Column) -> None:
        self._parse = parse
        self._column = column
        self.texts = parse.texts.setdefault(column, [""] * parse.extents.size)
        self._mapped: tuple[tuple[int, int], _FieldMap] | None = None

    @property
    def ids(self) -> Sequence[str] | None:
        return self._parse.texts[ID] if _keyed(self._parse) else None

    def apply_edit(self, lines: Splice) -> Splice:
        self._parse.apply_edit(lines)
        return self._parse.changes.get(self._column, UNCHANGED)

    def id(self, index: int) -> str | None:
        return self._parse.texts[ID][index] or None

    def speaker(self, index: int) -> str | None:
        if SPEAKER in self._parse.columns:
            return self._parse.texts[SPEAKER][index] or None
        return speaker_of(self._parse.texts[ID][index])

    def id_span(self, index: int) -> tuple[Place, Place]:
        field = self._field(index, ID)
        if field is None:
            return self.place(index, 0), self.place(index, len(self.texts[index]))
        start, end = self._parse.extents.span(field)
        return place_of(start), place_of(end)

    def place(self, index: int, offset: int) -> Place:
        field, extents = self._field(index, self._column), self._parse.extents
        if field is None:
            return place_of(extents.span(extents.first_field(index))[0])
        mapped, text = self._map(field), self.texts[index]
        # Beside a tag or a line wrap an offset has two places. It keeps to the word that it bounds.
        before, after = text[offset - 1 : offset], text[offset : offset + 1]
        ends_word = before != "" and (not after or (not before.isspace() and not after.isalnum()))
        return mapped.place(mapped.offsets.raw_end(offset) if ends_word else mapped.offsets.raw_start(offset))

    def find(self, place: Place) -> tuple[int, int] | None:
        extents, point = self._parse.extents, point_of(place)
        field = self._nearest_text(point)
        if field is None or self._parse.columns[extents.columns[field]] != self._column:
            return None
        index, (start, end), mapped = int(extents.segments[field]), extents.span(field), self._map(field)
        offset = mapped.offsets.text_offset(mapped.raw_offset(max(start, min(point, end))))
        return index, min(offset, len(self.texts[index]))

    def _nearest_text(self, point: int) -> int | None:
        extents, line = self._parse.extents, point // LINE
        on_line, last = extents.on_lines(range(line, line + 1)), extents.last_from(point)
        # No more than an id and a speaker of each of two segments stand between two texts.
        near = range(max(on_line.start, last - 4), min(on_line.stop, last + 6))
        texts = [field for field in near if self._parse.columns[extents.columns[field]] not in (ID, SPEAKER)]

        def distance(field: int) -> int:
            start, end = extents.span(field)
            return max(start - point, point - end, 0)

        return min(texts, key=distance, default=None)

    def on_lines(self, lines: range) -> range:
        return self._parse.extents.segments_of(self._parse.extents.on_lines(lines))

    def replacement(self, index: int, start: int, end: int, text: str) -> tuple[Place, Place, str] | None:
        field = self._field(index, self._column)
        if field is None or self._parse.parse_error:
            return None
        mapped = self._map(field)
        change = mapped.offsets.rewrite(start, end, text)
        return change and (mapped.place(change[0]), mapped.place(change[1]), change[2])

    def _field(self, index: int, column: Column) -> int | None:
        columns = self._parse.columns
        return self._parse.extents.field(columns.index(column), index) if column in columns else None

    def _map(self, field: int) -> _FieldMap:
        """A field's map of offsets. The latest is kept: a long field has thousands of marks to place."""
        parse = self._parse
        if self._mapped is None or self._mapped[0] != (parse.revision, field):
            start, end = parse.extents.span(field)
            raw = text_between(parse.lines, start, end)
            line_offsets = [0, *(line_end.end() for line_end in re.finditer("\n", raw))]
            mapped = _FieldMap(OffsetMap(raw, parse.extents.codecs[field]), line_offsets, start)
            self._mapped = (parse.revision, field), mapped
        return self._mapped[1]
