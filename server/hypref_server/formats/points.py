"""Places packed into integers that sort as places do, so that arrays of them are searched and moved at once.

Unlike an offset from the start of the file, a point on another line stays as it is when one line is edited.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hypref_server.files.document import Place, Splice

Points = NDArray[np.int64]
LINE = 1 << 32  # the point of column 0 of line 1
_BLOCK = 1 << 14


def point_of(place: Place) -> int:
    return place.line * LINE + place.column


def place_of(point: int) -> Place:
    return Place(*divmod(point, LINE))


def points_at(offsets: Points, lines: Sequence[str], first_line: int) -> Points:
    """Of offsets in these lines joined by LF."""
    sizes = np.fromiter(map(len, lines), np.int64, len(lines)) + 1
    starts = np.cumsum(sizes) - sizes
    line = np.searchsorted(starts, offsets, "right") - 1
    points: Points = (line + first_line) * LINE + offsets - starts[line]
    return points


def point_after(start: int, text: str, offset: int) -> int:
    """Of an offset in a text that begins at the point `start`."""
    breaks = text.count("\n", 0, offset)
    if not breaks:
        return start + offset
    return (start // LINE + breaks) * LINE + offset - text.rindex("\n", 0, offset) - 1


def text_between(lines: Sequence[str], start: int, end: int) -> str:
    (first, left), (last, right) = divmod(start, LINE), divmod(end, LINE)
    if first == last:
        return lines[first][left:right]
    return "\n".join([lines[first][left:], *lines[first + 1 : last], lines[last][:right]])


class Edit(NamedTuple):
    start: int
    old_end: int
    new_end: int

    def moved(self, point: int) -> int:
        """Where a point at or after the old end stands now."""
        if point // LINE == self.old_end // LINE:
            return point + self.new_end - self.old_end
        return point + (self.new_end // LINE - self.old_end // LINE) * LINE

    def move(self, points: Points) -> None:
        """The same for sorted points, in place."""
        same_line = np.searchsorted(points, (self.old_end // LINE + 1) * LINE)
        points[:same_line] += self.new_end - self.old_end
        if added := self.new_end // LINE - self.old_end // LINE:
            points[same_line:] += added * LINE


def narrow(before: Sequence[str], after: Sequence[str], splice: Splice) -> Edit:
    """The characters that changed, given the lines that did."""
    first, removed, added = splice
    if not (removed and added):
        if first + removed < len(before):
            return Edit(first * LINE, (first + removed) * LINE, (first + added) * LINE)
        first, removed, added = first - 1, removed + 1, added + 1
    old, new = "\n".join(before[first : first + removed]), "\n".join(after[first : first + added])
    shorter = min(len(old), len(new))
    head = _shared(old, new, shorter, from_end=False)
    tail = _shared(old, new, shorter - head, from_end=True)
    ends = (point_after(first * LINE, text, len(text) - tail) for text in (old, new))
    return Edit(point_after(first * LINE, old, head), *ends)


def _shared(one: str, other: str, most: int, from_end: bool) -> int:
    """How many characters are equal at one end. Compares blocks, since a line may be a whole file."""
    count, size = 0, _BLOCK
    while size := min(size, most - count):
        block = slice(-count - size, -count or None) if from_end else slice(count, count + size)
        if one[block] == other[block]:
            count += size
        else:
            size //= 2
    return count
