"""A parse that is kept current through edits, for any format.

An edit within a field decodes that field again. For another, a format that can do so reads the edited lines
again. Failing both, the whole text is parsed.
"""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from hypref_server.errors import InputError, ParseError
from hypref_server.files.document import Document, Place, Splice, difference
from hypref_server.formats.base import ID, SPEAKER, Column, Format, Parsed
from hypref_server.formats.extents import LINE, PointEdit, gather, narrow, place_of, point_after, text_between
from hypref_server.formats.segments import ParseFailure, ReadOptions, Role

UNCHANGED = Splice(0, 0, 0)


class TrackedParse:
    def __init__(self, document: Document, format: Format, role: Role, options: ReadOptions) -> None:
        self._document = document
        self._format, self._role, self._options = format, role, options
        self.revision = document.revision
        self.lines = list(document.lines)  # as last seen; the strings are the document's own
        self.parsed = Parsed(())
        self.extents = gather((), (), self.lines, 0)[0]
        self.columns: list[Column] = []
        self.texts: dict[Column, list[str]] = {ID: []}  # also for columns that are gone
        self.changes: dict[Column, Splice] = {}  # by the latest edit
        self.parse_error: ParseFailure | None = None
        self._unread: range | None = None  # the lines edited since the last good parse
        self._sole_field: int | None = None  # the field that all those edits were in
        self._parse_all()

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
        self._sole_field = field if not self.parse_error or field == self._sole_field else None
        if self._sole_field is None or not self._decode_field(self._sole_field):
            self._read_again(edit)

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
        self.parse_error = self._unread = None
        column, segment = self.columns[extents.columns[field]], int(extents.segments[field])
        if (text := codec.decode(raw)) != self.texts[column][segment]:
            self.texts[column][segment] = text
            self.changes[column] = Splice(segment, 1, 1)
        return True

    def _read_again(self, edit: PointEdit) -> None:
        self._unread = unread = _with_edit(self._unread, edit)
        try:
            if not self._parse_lines(unread):
                self._parse_all()
        except InputError as error:  # the user is typing, and may be about to mend it
            self.parse_error = ParseFailure(Place(unread.start, 0), str(error))

    def _parse_all(self) -> None:
        whole = "\n".join(self.lines)
        text = whole.lstrip("\ufeff")
        margin = len(whole) - len(text)
        try:
            with _collector_paused():
                parsed = self._format.parse(text, self._role, self._options)
                extents, texts = gather(parsed.records, parsed.columns, self.lines, 0, margin)
        except ParseError as error:
            self._note(error, whole, 0, margin)
            return
        segments = range(self.extents.size)
        self.parsed, self.extents, self.columns = parsed._replace(records=()), extents, list(texts)
        self._take(segments, texts, extents.size)

    def _parse_lines(self, unread: range) -> bool:
        stretch = self.parsed.reread(self.lines, unread) if self.parsed.reread else None
        if stretch is None:
            return False
        first, lines = stretch.lines.start, self.lines[stretch.lines.start : stretch.lines.stop]
        try:
            new, texts = gather(stretch.records, self.columns, lines, first)
        except ParseError as error:
            self._note(error, "\n".join(lines), first)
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

    def _note(self, error: ParseError, text: str, first_line: int, margin: int = 0) -> None:
        offset = max(0, min(error.offset + margin, len(text)))
        self.parse_error = ParseFailure(place_of(point_after(first_line * LINE, text, offset)), str(error))

    def _take(self, segments: range, texts: dict[Column, list[str]], count: int) -> None:
        """Puts these texts, `count` in each column, in place of those of these segments."""
        self.parse_error = self._unread = None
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
            pairs = list(zip(before, old_ids, strict=True)), list(zip(after, new_ids, strict=True))
            first, removed, added = self.changes[column] = difference(start, *pairs)
            # Equal texts keep their identity, since others hold them too.
            held[first : first + removed] = after[first - start : first - start + added]


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Pauses the garbage collector: a parse makes no cycles, and seeking them takes a third of its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _with_edit(lines: range | None, edit: PointEdit) -> range:
    """The lines from the first to the last that these, as they stand after the edit, and the edit touch."""
    first, old_last, last = (point // LINE for point in edit)
    if lines is None:
        return range(first, last + 1)
    return range(min(first, lines.start), max(last + 1, lines.stop + last - old_last))
