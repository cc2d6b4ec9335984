"""A text as a list of lines that can be edited in place.

LF and CRLF end a line; U+2028, U+0085 and form feed do not. A lone CR ends one only in a text without LF.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, count
from operator import eq, ne
from typing import NamedTuple

_LONE_CR = re.compile(r"\r(?!\n)")
_ENDS = ("", "\n", "\r\n", "\r")  # a document holds a byte for each line, which is its end's index here
_NO_END, _LF, _CRLF, _CR = range(len(_ENDS))


class Place(NamedTuple):
    """A line and a column in a document. Both count from 0, the column in code points."""

    line: int
    column: int


class Splice(NamedTuple):
    """A change to a list: from index `start`, `removed` items gave way to `added` items."""

    start: int
    removed: int
    added: int


class Document:
    def __init__(self, text: str) -> None:
        self.was_enter = False  # the latest edit
        self.revision = 0  # rises by one with each edit
        self._load(text)

    def _load(self, text: str) -> None:
        # As in an editor, a final line end is followed by an empty line.
        self.lines, self._ends = _split(text)
        self._has_lone_cr = "\r" in text and _LONE_CR.search(text) is not None
        self.carriage_returns = [  # those inside lines
            Place(index, match.start())
            for index, line in enumerate(self.lines if self._has_lone_cr else ())
            for match in re.finditer("\r", line)
        ]

    def share_lines(self, other: "Document") -> None:
        """Holds the other's string for each line that is the same there, which changes nothing but memory."""
        for index in compress(count(), map(eq, self.lines, other.lines)):
            self.lines[index] = other.lines[index]

    def replace(self, text: str) -> Splice:
        before = self.lines
        self.revision += 1
        self._load(text)
        self.was_enter = _is_enter(before, self.lines)
        return difference(0, before, self.lines)

    def edit(self, start: Place, end: Place, text: str) -> Splice:
        lines, ends = self.lines, self._ends
        rest = lines[end.line][end.column :] + _ENDS[ends[end.line]]
        stretch = lines[start.line][: start.column] + text + rest
        # A lone CR is rare, and what it means depends on the whole text.
        if self._has_lone_cr or _LONE_CR.search(stretch):
            whole = [line + _ENDS[line_end] for line, line_end in zip(lines, ends, strict=True)]
            return self.replace("".join([*whole[: start.line], stretch, *whole[end.line + 1 :]]))
        new_lines, new_ends = _split(stretch)
        if ends[end.line]:
            del new_lines[-1], new_ends[-1]
        touched = slice(start.line, end.line + 1)
        splice = difference(start.line, lines[touched], new_lines)
        self.was_enter = _is_enter(lines[touched], new_lines)
        lines[touched], ends[touched] = new_lines, new_ends
        self.revision += 1
        return splice


def _is_enter(before: Sequence[str], after: Sequence[str]) -> bool:
    """Whether an edit has added one line break and no text; editors indent and trim as they break a line."""
    if len(after) != len(before) + 1:
        return False
    start, removed, added = difference(0, before, after)
    old, new = "".join(before[start : start + removed]), "".join(after[start : start + added])
    return removed <= 1 and "".join(old.split()) == "".join(new.split())


def _split(text: str) -> tuple[list[str], bytearray]:
    if "\r" in text and "\n" in text:
        *ended, last = text.split("\n")
        ends = [_CRLF if line.endswith("\r") else _LF for line in ended]
        return [*(line.removesuffix("\r") for line in ended), last], bytearray([*ends, _NO_END])
    end = _CR if "\r" in text else _LF
    lines = text.split(_ENDS[end])
    return lines, bytearray([end]) * (len(lines) - 1) + bytes([_NO_END])


def difference(offset: int, before: Sequence[object], after: Sequence[object]) -> Splice:
    """The splice from one list to another, less their equal ends: a reload arrives as one large change."""
    shorter = min(len(before), len(after))
    head = equal_run(before, after, shorter)
    tail = equal_run(reversed(before), reversed(after), shorter - head)
    return Splice(offset + head, len(before) - head - tail, len(after) - head - tail)


def equal_run(one: Iterable[object], other: Iterable[object], most: int) -> int:
    """How many of their first items are equal, up to `most`."""
    return next(compress(range(most), map(ne, one, other)), most)


def edited_stretch(old: str, new: str) -> Splice:
    """The one stretch in which two texts differ."""
    from rapidfuzz.distance import Postfix, Prefix  # slow to import

    head = Prefix.similarity(old, new)
    tail = Postfix.similarity(old[head:], new[head:])
    return Splice(head, len(old) - head - tail, len(new) - head - tail)


def occurrences(part: str, text: str, start: int = 0) -> Iterator[int]:
    """Each offset from `start` on at which `part` stands in `text`. They may overlap."""
    place = start - 1
    while (place := text.find(part, place + 1)) >= 0:
        yield place
