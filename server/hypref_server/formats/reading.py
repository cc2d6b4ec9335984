"""A parse that is kept current through edits, for any format, and the sides that it gives.

An edit within a field decodes that field again. For another, a format that can do so reads the edited lines
again. Failing both, the whole text is parsed: in the editor, if it is long, only by `catch_up`.
"""

import re
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import repeat
from typing import NamedTuple
from weakref import WeakValueDictionary

from hypref_server.errors import InputError, ParseError
from hypref_server.files.document import Document, Place, Splice, difference, equal_run
from hypref_server.formats.base import (
    HYPOTHESIS,
    ID,
    SOURCE,
    SPEAKER,
    Column,
    Format,
    Parsed,
    numbered_reference,
)
from hypref_server.formats.codec import OffsetMap
from hypref_server.formats.extents import (
    LINE,
    PointEdit,
    gather,
    narrow,
    place_of,
    text_between,
)
from hypref_server.formats.facts import NO_FACTS, SegmentFacts
from hypref_server.formats.parsing import WholeParse, failure_of, is_long, parse_later, parse_whole
from hypref_server.formats.records import id_text
from hypref_server.formats.segments import ParseFailure, Reading, ReadOptions, Role, Segments
from hypref_server.formats.utterance_ids import speaker_of
from hypref_server.steps import Steps, Work


class ParsedReading(Reading):
    """A document's records as a column of texts for each side, and the extents of their fields."""

    def __init__(self, document: Document, format: Format, role: Role, options: ReadOptions) -> None:
        self.format, self.traits = format.name, format.traits
        self._document = document
        self._role, self._is_live = role, options.live
        self._parse = partial(parse_whole, format, role, options)
        self._parsing: Work[WholeParse | ParseFailure] = Work()  # while it is behind
        self.revision = document.revision
        self.lines = list(document.lines)  # as last seen; the strings are the document's own
        self._parsed = Parsed(())
        self.facts: Sequence[SegmentFacts] = ()
        self.extents = gather((), (), self.lines, 0)[0]
        self.columns: list[Column] = []
        self.texts: dict[Column, list[str]] = {ID: []}  # also for columns that are gone
        self.changes: dict[Column, Splice] = {}  # by the latest edit, until their sides have told them
        self._sole_field: int | None = None  # the field that all those edits were in
        self._sides = WeakValueDictionary[Column, _ParsedSegments]()  # a cycle would keep a large file alive
        self._take_whole(self._parse(self.lines))
        self.changes.clear()
        self._shape, self._seen = 0, self._outline()

    @property
    def keyed(self) -> bool:
        """Whether the records have ids that pair them."""
        return self._parsed.keyed and ID in self.columns

    def own(self, role: Role) -> Sequence[tuple[str, Segments]]:
        columns = self._columns(role)
        sides = {column: self._sides.get(column) or _ParsedSegments(self, column) for column in columns}
        self._sides.update(sides)
        is_lone = columns == [numbered_reference(1)]
        return [("" if is_lone else label, side) for (_, label), side in sides.items()]

    def _columns(self, role: Role) -> list[Column]:
        held = [column for column in self.columns if column[0] == role]
        if role == self._role:
            main = [column for column in self.columns if column[0] == "hypothesis"]
            return held or main or [HYPOTHESIS]
        return held if self._role == "hypothesis" or role == "source" else []

    def _outline(self) -> object:
        roles: tuple[Role, ...] = ("hypothesis", "reference", "source")
        return [self._columns(role) for role in roles], self.keyed, self.profile, self.languages

    @property
    def shape(self) -> int:
        if (outline := self._outline()) != self._seen:
            self._shape, self._seen = self._shape + 1, outline
        return self._shape

    def values(self, name: str) -> Sequence[str]:
        return self._parsed.values(self.lines, [name])[name] if self._parsed.values else ()

    def identifiers(self) -> Mapping[str, Sequence[str]]:
        keys, read = self.keys, self._parsed.values
        parsed = {keys.source: SOURCE, ":".join(keys.id): ID}
        if read and not all(name in parsed for name in keys.identifiers):
            return read(self.lines, keys.identifiers)
        return {name: list(map(id_text, self.texts[parsed[name]])) for name in keys.identifiers}

    def apply_edit(self, lines: Splice) -> None:
        """Brings the parse up to date with the document. The sides that share it may each call this."""
        current = self._document.lines
        if self.revision == self._document.revision:
            return
        if self.revision + 1 != self._document.revision:
            lines = difference(0, self.lines, current)
        self.revision, self.changes = self._document.revision, {}
        start, removed, added = lines
        if not removed and not added:
            return
        edit = narrow(self.lines, current, lines)
        self.lines[start : start + removed] = current[start : start + added]
        field = self._field_around(edit)
        if field is None:
            self.extents.shift(edit)
        else:
            self.extents.resize(field, edit)
        # A parse error that was typed into one field, such as half an escape, is mended there too.
        is_alone = not self.is_behind and (not self.parse_error or field == self._sole_field)
        self._sole_field = field if is_alone else None
        if self._sole_field is None or not self._decode_field(self._sole_field):
            self._read_again(edit)

    def parse_ahead(self) -> Steps[None]:
        return self._parsing.steps()

    def catch_up(self) -> range:
        outcome, unread = self._parsing.result, self.unread or range(0)
        self.is_behind, self._parsing = False, Work()
        self.revision = self._document.revision  # of an edit that has changed no line, nobody is told
        self._take_whole(outcome)
        return range(unread.start, min(unread.stop, len(self.lines)))

    def is_outdated(self, field: int) -> bool:
        """Whether the edits that it is behind may have changed a field."""
        return self.is_behind and field in self.extents.on_lines(self.unread or range(0))

    def _field_around(self, edit: PointEdit) -> int | None:
        field = self.extents.last_from(edit.start)
        if field < 0 or self.columns[self.extents.columns[field]] in (ID, SPEAKER):
            return None
        start, end = self.extents.span(field)
        lines_above = edit.start == start and edit.new_end % LINE == 0
        return None if edit.old_end > end or lines_above else field

    def _decode_field(self, field: int) -> bool:
        extents = self.extents
        raw, codec = text_between(self.lines, *extents.span(field)), extents.codecs[field]
        if not codec.fits(raw):
            return False
        self.parse_error = self.unread = None
        column, segment = self.columns[extents.columns[field]], int(extents.segments[field])
        if (text := codec.decode(raw)) != self.texts[column][segment]:
            self.texts[column][segment] = text
            self.changes[column] = Splice(segment, 1, 1)
        return True

    def _read_again(self, edit: PointEdit) -> None:
        self.unread = unread = _with_edit(self.unread, edit)
        is_much = self.is_behind or (self._is_live and is_long(self.lines[unread.start : unread.stop]))
        try:
            if not is_much and self._parse_lines(unread):
                return
            if is_much or (self._is_live and is_long(self.lines)):
                self.is_behind = True
                self._parsing = Work(parse_later(self._parse, self.lines, unread.start))
            else:
                self._take_whole(self._parse(self.lines))
        except InputError as error:  # the user is typing, and may be about to mend it
            self.parse_error = ParseFailure(Place(unread.start, 0), str(error))

    def _take_whole(self, outcome: WholeParse | ParseFailure) -> None:
        if isinstance(outcome, ParseFailure):
            self.parse_error = outcome
            return
        (parsed, extents, texts), segments = outcome, range(self.extents.size)
        self._parsed, self.extents, self.columns = parsed, extents, list(texts)
        self.notices, self.profile, self.keys = parsed.notices, parsed.profile, parsed.keys
        self.system, self.submissions, self.key_names = parsed.system, parsed.submissions, parsed.key_names
        self.facts_revision += (parsed.facts, parsed.excluded) != (self.facts, self.excluded)
        self.facts, self.excluded = parsed.facts, parsed.excluded
        self.languages = parsed.languages.completed((self.facts[0] if self.facts else NO_FACTS).languages)
        self._take(segments, texts, extents.size)

    def _parse_lines(self, unread: range) -> bool:
        stretch = self._parsed.reread(self.lines, unread) if self._parsed.reread else None
        if stretch is None:
            return False
        first, lines = stretch.lines.start, self.lines[stretch.lines.start : stretch.lines.stop]
        try:
            new, texts = gather(stretch.records, self.columns, lines, first)
        except ParseError as error:
            self.parse_error = failure_of(error, "\n".join(lines), first)
            return True
        fields = self.extents.on_lines(stretch.lines)
        segments = self.extents.segments_of(fields)
        if len(texts) > len(self.columns) or self._empties_a_column(fields, new.columns.tolist()):
            return False
        self.extents.splice(fields, segments, new)
        self._take(segments, texts, new.size)
        return True

    def _empties_a_column(self, fields: range, refilled: Sequence[int]) -> bool:
        columns = self.extents.columns
        return any(
            column not in columns[: fields.start] and column not in columns[fields.stop :]
            for column in set(columns[fields.start : fields.stop].tolist()).difference(refilled)
        )

    def _take(self, segments: range, texts: dict[Column, list[str]], count: int) -> None:
        """Puts these texts, `count` in each column, in place of those of these segments."""
        self.parse_error = self.unread = None
        start, stop, blank = segments.start, segments.stop, [""] * count
        size, old_ids, new_ids = len(self.texts[ID]), self.texts[ID][start:stop], texts.get(ID, blank)
        for column in self.texts.keys() | texts.keys():
            held = self.texts.setdefault(column, [""] * size)
            before, after = held[start:stop], texts.get(column, blank)
            if before == after and old_ids == new_ids:
                continue
            if not before:  # as on opening, where comparing would only cost time
                held[start:start], self.changes[column] = after, Splice(start, 0, count)
                continue
            change = _record_difference(start, (before, old_ids), (after, new_ids))
            first, removed, added = self.changes[column] = change
            # Equal texts keep their identity, since others hold them too.
            held[first : first + removed] = after[first - start : first - start + added]


def _record_difference(start: int, before: Sequence[list[str]], after: Sequence[list[str]]) -> Splice:
    """The splice from some records to others, which are given as columns, less their equal ends."""
    old, new = len(before[0]), len(after[0])
    head = min(map(equal_run, before, after, repeat(min(old, new))))
    tail = min(map(equal_run, map(reversed, before), map(reversed, after), repeat(min(old, new) - head)))
    return Splice(start + head, old - head - tail, new - head - tail)


def _with_edit(lines: range | None, edit: PointEdit) -> range:
    """The lines from the first to the last that these, as they stand after the edit, and the edit touch."""
    first, old_last, last = (point // LINE for point in edit)
    if lines is None:
        return range(first, last + 1)
    return range(min(first, lines.start), max(last + 1, lines.stop + last - old_last))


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


class _ParsedSegments(Segments):
    def __init__(self, reading: ParsedReading, column: Column) -> None:
        self._reading = reading
        self._column = column
        self.texts = reading.texts.setdefault(column, [""] * reading.extents.size)
        self._mapped: tuple[object, _FieldMap] | None = None

    @property
    def ids(self) -> Sequence[str] | None:
        return self._reading.texts[ID] if self._reading.keyed else None

    def apply_edit(self, lines: Splice) -> Splice:
        self._reading.apply_edit(lines)
        return self._reading.changes.pop(self._column, Splice(0, 0, 0))

    def id(self, index: int) -> str | None:
        return self._reading.texts[ID][index] or None

    def speaker(self, index: int) -> str | None:
        if SPEAKER in self._reading.columns:
            return self._reading.texts[SPEAKER][index] or None
        return speaker_of(self._reading.texts[ID][index])

    def facts(self, index: int) -> SegmentFacts:
        return self._reading.facts[index] if self._reading.facts else NO_FACTS

    def line_breaks(self, index: int) -> list[int]:
        field = self._field(index, self._column)
        mapped = None if field is None else self._map(field)
        return list(map(mapped.offsets.text_offset, mapped.line_offsets[1:])) if mapped else []

    def span(self, index: int) -> tuple[Place, Place]:
        field = self._field(index, self._column)
        if field is None:
            return super().span(index)
        start, end = self._reading.extents.span(field)
        return place_of(start), place_of(end)

    def id_span(self, index: int) -> tuple[Place, Place]:
        field = self._field(index, ID)
        if field is None:
            return super().id_span(index)
        start, end = self._reading.extents.span(field)
        return place_of(start), place_of(end)

    def place(self, index: int, offset: int) -> Place:
        field, extents = self._field(index, self._column), self._reading.extents
        if field is None:
            return place_of(extents.span(extents.first_field(index))[0])
        mapped, text = self._map(field), self.texts[index]
        # Beside a tag or a line wrap an offset has two places. It keeps to the word that it bounds.
        before, after = text[offset - 1 : offset], text[offset : offset + 1]
        ends_word = before != "" and (not after or (not before.isspace() and not after.isalnum()))
        return mapped.place(mapped.offsets.raw_end(offset) if ends_word else mapped.offsets.raw_start(offset))

    def find(self, place: Place) -> tuple[int, int] | None:
        extents, point = self._reading.extents, place.line * LINE + place.column
        field = self._nearest_text(point)
        if field is None or self._reading.columns[extents.columns[field]] != self._column:
            return None
        if self._reading.is_outdated(field):
            return None
        index, (start, end), mapped = int(extents.segments[field]), extents.span(field), self._map(field)
        offset = mapped.offsets.text_offset(mapped.raw_offset(max(start, min(point, end))))
        return index, min(offset, len(self.texts[index]))

    def _nearest_text(self, point: int) -> int | None:
        extents, line = self._reading.extents, point // LINE
        on_line, last = extents.on_lines(range(line, line + 1)), extents.last_from(point)
        # No more than an id and a speaker of each of two segments stand between two texts.
        near = range(max(on_line.start, last - 4), min(on_line.stop, last + 6))
        columns = self._reading.columns
        texts = [field for field in near if columns[extents.columns[field]] not in (ID, SPEAKER)]

        def distance(field: int) -> int:
            start, end = extents.span(field)
            return max(start - point, point - end, 0)

        return min(texts, key=distance, default=None)

    def on_lines(self, lines: range) -> range:
        return self._reading.extents.segments_of(self._reading.extents.on_lines(lines))

    def markup(self, index: int) -> list[tuple[int, int]]:
        field = self._field(index, self._column)
        return [] if field is None or self._reading.parse_error else self._map(field).offsets.markup()

    def replacement(self, index: int, start: int, end: int, text: str) -> tuple[Place, Place, str] | None:
        field = self._field(index, self._column)
        if field is None or self._reading.parse_error or self._reading.is_outdated(field):
            return None
        mapped = self._map(field)
        change = mapped.offsets.rewrite(start, end, text)
        return change and (mapped.place(change[0]), mapped.place(change[1]), change[2])

    def _field(self, index: int, column: Column) -> int | None:
        columns = self._reading.columns
        return self._reading.extents.field(columns.index(column), index) if column in columns else None

    def _map(self, field: int) -> _FieldMap:
        """A field's map of offsets. The latest is kept: a long field has thousands of marks to place."""
        reading = self._reading
        key = reading.revision, reading.is_behind, field
        if self._mapped is None or self._mapped[0] != key:
            start, end = reading.extents.span(field)
            raw = text_between(reading.lines, start, end)
            line_offsets = [0, *(line_end.end() for line_end in re.finditer("\n", raw))]
            mapped = _FieldMap(OffsetMap(raw, reading.extents.codecs[field]), line_offsets, start)
            self._mapped = key, mapped
        return self._mapped[1]
