"""Placed annotations in the order of the file, with their totals. Changing one does not touch the others."""

import math
from bisect import bisect_left, insort
from collections import Counter
from operator import itemgetter
from typing import Any, Literal, NamedTuple

from hypref_server.annotations.mqm import NO_ERROR, penalty, segment_penalty, standard_name
from hypref_server.annotations.placing import Spot
from hypref_server.annotations.records import Record
from hypref_server.files.document import Place


class Placed(NamedTuple):
    """An annotation in the file as it is now. A fixed one covers what replaced its text."""

    id: str
    category: str
    severity: str
    comment: str
    text: str  # what was marked
    state: Literal["open", "fixed", "orphaned"]
    segment: int | None
    start: Place | None
    end: Place | None


class Progress(NamedTuple):
    """The counts are of errors. The scores are mean penalties: as annotated, and of what is still open."""

    segments: int
    reviewed: int
    open: int
    fixed: int
    orphaned: int
    mqm: float | None
    mqm_open: float | None


class _Entry(NamedTuple):
    order: tuple[Any, ...]
    placed: Placed
    segments: range
    rater: str


_order = itemgetter(0)


class Listing:
    def __init__(self) -> None:
        self._entries: dict[Record, _Entry] = {}
        self._ordered: list[_Entry] = []
        self._on_segment: dict[int, list[_Entry]] = {}
        self._errors: Counter[str] = Counter()
        self._annotated: dict[int, float] = {}  # each reviewed segment's penalty
        self._open: dict[int, float] = {}
        self._unscored: set[int] = set()
        self._placed: list[Placed] | None = None

    def put(self, record: Record, spot: Spot | None, placed: Placed) -> None:
        if spot:  # a range that ends at the start of a segment is not on it
            segments = range(spot.first, spot.last + (spot.end > 0 or spot.last == spot.first))
            entry = _Entry((0, placed.start, placed.end, placed.id), placed, segments, record.rater)
        else:
            entry = _Entry((1, record.anchor.index, record.span or (0, 0), placed.id), placed, range(0), "")
        if self._entries.get(record) != entry:
            self.remove(record)
            self._entries[record] = entry
            insort(self._ordered, entry, key=_order)
            for index in entry.segments:
                insort(self._on_segment.setdefault(index, []), entry, key=_order)
            self._changed(entry, 1)

    def remove(self, record: Record) -> None:
        if entry := self._entries.pop(record, None):
            del self._ordered[self._ordered.index(entry, bisect_left(self._ordered, entry.order, key=_order))]
            for index in entry.segments:
                self._on_segment[index].remove(entry)
                if not self._on_segment[index]:
                    del self._on_segment[index]
            self._changed(entry, -1)

    def placed(self) -> list[Placed]:
        """A new list whenever anything in it has changed."""
        if self._placed is None:
            self._placed = list(map(itemgetter(1), self._ordered))
        return self._placed

    def on_segment(self, index: int) -> list[Placed]:
        return [entry.placed for entry in self._on_segment.get(index, ())]

    def is_reviewed(self, index: int) -> bool:
        return index in self._on_segment

    def progress(self, segments: int) -> Progress:
        while self._unscored:
            self._score(self._unscored.pop())
        reviewed, errors = len(self._on_segment), self._errors
        annotated, left = (
            math.fsum(penalties.values()) / reviewed if reviewed else None
            for penalties in (self._annotated, self._open)
        )
        counts = errors["open"], errors["fixed"], errors["orphaned"]
        return Progress(max(segments, reviewed), reviewed, *counts, annotated, left)

    def _changed(self, entry: _Entry, count: int) -> None:
        if standard_name(entry.placed.category) != NO_ERROR:
            self._errors[entry.placed.state] += count
        self._unscored.update(entry.segments)
        self._placed = None

    def _score(self, index: int) -> None:
        """An error that runs over several segments is charged to the first."""
        annotated, left = [], []
        for _, placed, _, rater in self._on_segment.get(index, ()):
            cost = penalty(placed.category, placed.severity) if placed.segment == index else 0.0
            annotated.append((rater, cost))
            left.append((rater, cost if placed.state == "open" else 0.0))
        self._annotated[index], self._open[index] = segment_penalty(annotated), segment_penalty(left)
