"""Where the fields of a document stand, in arrays of points.

A point is a place packed into an integer that sorts as places do, so that arrays of them are searched and
moved at once. Unlike an offset in the file, a point on another line stays as it is when one line is edited.
"""

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hypref_server.errors import InputError
from hypref_server.files.document import Place, Splice, edited_stretch
from hypref_server.formats.base import MAX_REFERENCES, Column, Record
from hypref_server.formats.codec import Codec
from hypref_server.steps import pausing

Points = NDArray[np.int64]
LINE = 1 << 32  # the point of column 0 of line 1


def place_of(point: int) -> Place:
    return Place(*divmod(point, LINE))


def points_at(offsets: Points, lines: Sequence[str], first_line: int) -> Points:
    """The points at offsets in these lines, joined by LF."""
    sizes = np.fromiter(map(len, lines), np.int64, len(lines)) + 1
    starts = np.cumsum(sizes) - sizes
    line = np.searchsorted(starts, offsets, "right") - 1
    points: Points = (line + first_line) * LINE + offsets - starts[line]
    return points


def point_after(start: int, text: str, offset: int) -> int:
    """The point at an offset in a text that begins at the point `start`."""
    breaks = text.count("\n", 0, offset)
    if not breaks:
        return start + offset
    return (start // LINE + breaks) * LINE + offset - text.rindex("\n", 0, offset) - 1


def text_between(lines: Sequence[str], start: int, end: int) -> str:
    (first, left), (last, right) = divmod(start, LINE), divmod(end, LINE)
    if first == last:
        return lines[first][left:right]
    return "\n".join([lines[first][left:], *lines[first + 1 : last], lines[last][:right]])


class PointEdit(NamedTuple):
    start: int
    old_end: int
    new_end: int

    def moved(self, point: int) -> int:
        """Where a point at or after the old end stands now."""
        if point // LINE == self.old_end // LINE:
            return point + self.new_end - self.old_end
        return point + (self.new_end // LINE - self.old_end // LINE) * LINE

    def move(self, points: Points) -> None:
        """Moves sorted points at or after the edit's old end, in place."""
        same_line = np.searchsorted(points, (self.old_end // LINE + 1) * LINE)
        points[:same_line] += self.new_end - self.old_end
        if added := self.new_end // LINE - self.old_end // LINE:
            points[same_line:] += added * LINE


def narrow(before: Sequence[str], after: Sequence[str], splice: Splice) -> PointEdit:
    """The edit of characters, given the lines that changed."""
    first, removed, added = splice
    if not (removed and added):
        if first + removed < len(before):
            return PointEdit(first * LINE, (first + removed) * LINE, (first + added) * LINE)
        first, removed, added = first - 1, removed + 1, added + 1
    old, new = "\n".join(before[first : first + removed]), "\n".join(after[first : first + added])
    head, cut, typed = edited_stretch(old, new)
    offsets = (old, head), (old, head + cut), (new, head + typed)
    return PointEdit(*(point_after(first * LINE, text, offset) for text, offset in offsets))


@dataclass
class Extents:
    """The bounds, segment, column and codec of each field. Fields are numbered in the order of the file."""

    bounds: Points  # sorted: field n runs from bounds[2n] to bounds[2n + 1]
    segments: NDArray[np.int32]
    columns: NDArray[np.int16]  # indexes into a list of the document's columns
    codecs: list[Codec]
    size: int  # the number of segments

    def __post_init__(self) -> None:
        self._index()

    def _index(self) -> None:
        width = int(self.columns.max(initial=-1)) + 1
        self._fields = np.full((width, self.size), -1, np.int32)
        self._fields[self.columns, self.segments] = np.arange(len(self.codecs), dtype=np.int32)

    def field(self, column: int, segment: int) -> int | None:
        found = self._fields.item(column, segment) if 0 <= column < len(self._fields) else -1
        return found if found >= 0 else None

    def first_field(self, segment: int) -> int:
        fields = self._fields[:, segment]
        return int(fields[fields >= 0].min())

    def span(self, field: int) -> tuple[int, int]:
        return self.bounds.item(2 * field), self.bounds.item(2 * field + 1)

    def last_from(self, point: int) -> int:
        """The last field that starts at or before this point, or -1."""
        return (int(self.bounds.searchsorted(point, "right")) - 1) // 2

    def on_lines(self, lines: range) -> range:
        """The fields that touch these lines."""
        first, last = self.bounds.searchsorted([lines.start * LINE, lines.stop * LINE]).tolist()
        return range(first // 2, (last + 1) // 2 if lines else first // 2)

    def segments_of(self, fields: range) -> range:
        """The segments of some fields, from lowest to highest; for no fields, where they would be."""
        if not fields:
            start = self.segments.item(fields.start) if fields.start < len(self.codecs) else self.size
            return range(start, start)
        found = self.segments[fields.start : fields.stop]
        return range(int(found.min()), int(found.max()) + 1)

    def resize(self, field: int, edit: PointEdit) -> None:
        """Applies an edit that lies within this field."""
        edit.move(self.bounds[2 * field + 1 :])

    def shift(self, edit: PointEdit) -> None:
        """Applies any edit. Bounds in the text that it replaced gather at its start."""
        whole_lines = edit.old_end % LINE == edit.new_end % LINE == 0
        first = int(self.bounds.searchsorted(edit.start, "left" if whole_lines else "right"))
        last = max(first, int(self.bounds.searchsorted(edit.old_end)))
        self.bounds[first:last] = edit.start
        edit.move(self.bounds[last:])

    def splice(self, fields: range, segments: range, new: "Extents") -> None:
        """Puts `new` in place of these fields, which are all those of these segments."""
        start, stop, growth = fields.start, fields.stop, new.size - len(segments)
        self.bounds = np.concatenate([self.bounds[: 2 * start], new.bounds, self.bounds[2 * stop :]])
        self.segments = np.concatenate(
            [self.segments[:start], new.segments + segments.start, self.segments[stop:] + growth]
        )
        self.columns = np.concatenate([self.columns[:start], new.columns, self.columns[stop:]])
        self.codecs[start:stop] = new.codecs
        self.size += growth
        self._index()


def gather(
    records: Iterable[Record],
    columns: Sequence[Column],
    lines: Sequence[str],
    first_line: int,
    margin: int = 0,
) -> tuple[Extents, dict[Column, list[str]]]:
    """The extents of records that were parsed from these lines, less `margin` characters, and their texts.

    The texts' keys are `columns` and then any others, in the order that the extents count them in.
    """
    texts: dict[Column, list[str]] = {column: [] for column in columns}
    known = {column: (number, texts[column]) for number, column in enumerate(texts)}
    numbers, codecs, size = array("q"), [], 0
    for record in pausing(records):
        for column, (start, end, text, codec) in record.items():
            if column not in known:
                _check_room(column, texts)
                known[column] = (len(known), texts.setdefault(column, []))
            number, held = known[column]
            if len(held) < size:
                held.extend([""] * (size - len(held)))
            held.append(text)
            numbers.extend((start, end, size, number))
            codecs.append(codec)
        size += 1
    for held in texts.values():
        held.extend([""] * (size - len(held)))
    rows = np.array(numbers, np.int64).reshape(-1, 4)
    order = np.lexsort((rows[:, 1], rows[:, 0]))
    rows = rows[order]
    bounds = points_at(rows[:, :2].ravel() + margin, lines, first_line)
    codecs = [codecs[field] for field in order.tolist()]
    return Extents(bounds, rows[:, 2].astype(np.int32), rows[:, 3].astype(np.int16), codecs, size), texts


def _check_room(column: Column, columns: Iterable[Column]) -> None:
    if sum(role == column[0] for role, _ in columns) >= MAX_REFERENCES:
        raise InputError(f"A segment has more than {MAX_REFERENCES} references, which is the limit.")
