"""Placed annotations in the order of the file, with their totals. Changing one does not touch the others."""

import math
from bisect import bisect_left, insort
from collections import Counter
from collections.abc import Iterable, Sequence
from operator import itemgetter
from typing import Any, Literal, NamedTuple

from hypref_server import Json
from hypref_server.annotations.anchoring.judged_text import standing_raters
from hypref_server.annotations.anchoring.placing import Spot
from hypref_server.annotations.mqm import NO_ERROR, penalty, segment_penalty, standard_name
from hypref_server.annotations.store.records import Record, SourceSpan
from hypref_server.engine.sides import Side
from hypref_server.files.document import Place
from hypref_server.project.settings.review import Weights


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
    rater: str
    verified: bool = False  # a reviewer has confirmed that it is fixed
    source: SourceSpan | None = None  # what was marked in the source
    among_raters: bool = False  # the review has several, so it matters whose it is
    suggested_by: str | None = None  # of a suggestion, which is no annotation yet
    confidence: float | None = None

    @property
    def is_approval(self) -> bool:
        """Whether the annotation says that nothing is wrong, in any spelling of `No-error`."""
        return standard_name(self.category) == NO_ERROR

    @property
    def status(self) -> str:
        """The state that people are shown: "changed" until verified, since a client trusts "fixed"."""
        return "changed" if self.state == "fixed" and not self.verified else self.state


def as_placed(record: Record, spot: Spot | None, draft: Side, among_raters: bool) -> Placed:
    def place(index: int, offset: int) -> Place:
        lines = draft.document.lines
        is_past_end = index >= len(draft.segments.texts)
        return Place(len(lines) - 1, len(lines[-1])) if is_past_end else draft.segments.place(index, offset)

    return Placed(
        *(record.id, record.category, record.severity, record.comment, record.marked),
        state="orphaned" if spot is None else "fixed" if spot.fixed else "open",
        segment=spot.first if spot else None,
        start=place(spot.first, spot.start) if spot else None,
        end=place(spot.last, spot.end) if spot else None,
        rater="" if record.presumed else record.rater,
        verified=bool(spot and spot.verified),
        source=record.source_span,
        among_raters=among_raters,
        suggested_by=record.origin if record.kind == "suggestion" else None,
        confidence=record.confidence,
    )


class Progress(NamedTuple):
    """A review's totals. The scores are mean penalties."""

    segments: int
    reviewed: int  # segments that are as they were judged, but for their marked errors
    open: int  # errors, as are the next two
    fixed: int
    orphaned: int
    mqm: float | None  # of the texts that were judged, whatever has become of them
    mqm_open: float | None  # of the open errors in the reviewed segments
    changed: int = 0  # segments that were judged, and have been changed elsewhere since
    verified: int = 0  # of the fixed errors

    def statuses(self) -> dict[str, int]:
        """The errors by `Placed.status`."""
        changed = self.fixed - self.verified
        return {"open": self.open, "changed": changed, "fixed": self.verified, "orphaned": self.orphaned}

    def report(self) -> Json:
        return {key: value for key, value in self._asdict().items() if value or key != "verified"}


class Rating(NamedTuple):
    """A record as it counts on one segment."""

    record: Record
    placed: Placed
    nth: int  # which of the record's segments that is, from 0
    penalty: float

    @property
    def judged_text(self) -> str:
        body = self.record.anchor.body
        return str(body[min(self.nth, len(body) - 1)])


def given_scores(ratings: Iterable[Rating]) -> dict[str, float]:
    """Each rater's score for a segment. A score's own record outweighs a `score` key on a mark."""
    records = sorted((each.record for each in ratings), key=lambda record: record.kind == "score")
    return {record.rater: record.score for record in records if record.score is not None}


class _Entry(NamedTuple):
    order: tuple[Any, ...]
    placed: Placed
    segments: range
    record: Record


_order = itemgetter(0)


class Listing:
    """A draft's placed annotations, in order and by segment, and what they add up to."""

    def __init__(self, texts: Sequence[str], weights: Weights) -> None:
        self._texts, self._weights = texts, weights
        self._entries: dict[Record, _Entry] = {}
        self._ordered: list[_Entry] = []
        self._on_segment: dict[int, list[_Entry]] = {}
        self._errors: Counter[str] = Counter()
        self._annotated: dict[int, float] = {}  # each judged segment's penalty
        self._open: dict[int, float] = {}  # and what is left of it, if the segment is as it was judged
        self._unscored: set[int] = set()
        self._placed: list[Placed] | None = None

    def put(self, record: Record, spot: Spot | None, placed: Placed) -> None:
        if spot:
            entry = _Entry((0, placed.start, placed.end, placed.id), placed, spot.segments, record)
        else:
            order = 1, record.anchor.index, record.span or (0, 0), placed.id
            entry = _Entry(order, placed, range(0), record)
        if self._entries.get(record) != entry:
            self.remove(record)
            self._entries[record] = entry
            insort(self._ordered, entry, key=_order)
            for index in entry.segments:
                insort(self._on_segment.setdefault(index, []), entry, key=_order)
            self._count(entry, 1)
        self._unscored.update(entry.segments)  # its text may have changed around it

    def remove(self, record: Record) -> None:
        if entry := self._entries.pop(record, None):
            del self._ordered[self._ordered.index(entry, bisect_left(self._ordered, entry.order, key=_order))]
            for index in entry.segments:
                self._on_segment[index].remove(entry)
                if not self._on_segment[index]:
                    del self._on_segment[index]
            self._count(entry, -1)
            self._unscored.update(entry.segments)

    def placed(self) -> list[Placed]:
        """The annotations in order: a new list whenever anything in it has changed."""
        if self._placed is None:
            self._placed = [entry.placed for entry in self._ordered if entry.record.kind == "annotation"]
        return self._placed

    def on_segment(self, index: int) -> list[Placed]:
        return [
            entry.placed for entry in self._on_segment.get(index, ()) if entry.record.kind == "annotation"
        ]

    def judged(self) -> list[int]:
        """The segments that anybody has rated."""
        return sorted(self._on_segment)

    def ratings(self, index: int) -> list[Rating]:
        """What counts on a segment. An error that runs over several is charged to the first."""
        # Of two versions of one annotation, only the one that kept the id counts.
        entries = {entry.record.lineage: entry for entry in reversed(self._on_segment.get(index, ()))}
        return [
            Rating(
                record, placed, index - segments.start, self._cost(record) if placed.segment == index else 0.0
            )
            for _, placed, segments, record in reversed(entries.values())
        ]

    def _cost(self, record: Record) -> float:
        return (
            penalty(record.category, record.severity, self._weights) if record.kind == "annotation" else 0.0
        )

    def is_reviewed(self, index: int) -> bool:
        self._score_outdated()
        return index in self._open

    def is_changed(self, index: int) -> bool:
        return index in self._on_segment and not self.is_reviewed(index)

    def changed(self) -> list[int]:
        self._score_outdated()
        return sorted(self._annotated.keys() - self._open.keys())

    def progress(self, segments: int) -> Progress:
        self._score_outdated()
        judged, reviewed, errors = len(self._annotated), len(self._open), self._errors
        annotated, left = (
            math.fsum(penalties.values()) / len(penalties) if penalties else None
            for penalties in (self._annotated, self._open)
        )
        counts = errors["open"], errors["changed"] + errors["fixed"], errors["orphaned"]
        return Progress(
            max(segments, judged), reviewed, *counts, annotated, left, judged - reviewed, errors["fixed"]
        )

    def _count(self, entry: _Entry, count: int) -> None:
        if entry.record.kind == "annotation" and not entry.placed.is_approval:
            self._errors[entry.placed.status] += count
        self._placed = None

    def _score_outdated(self) -> None:
        while self._unscored:
            index = self._unscored.pop()
            self._annotated.pop(index, None)
            self._open.pop(index, None)
            if entries := self._on_segment.get(index):
                self._score(index, entries)

    def _score(self, index: int, entries: Sequence[_Entry]) -> None:
        """Works out a segment's penalties."""
        ratings = self.ratings(index)
        self._annotated[index] = segment_penalty([(each.record.rater, each.penalty) for each in ratings])
        left = [(each.record.rater, each.penalty * (each.placed.state == "open")) for each in ratings]
        records = [(entry.record, index - entry.segments.start) for entry in entries]
        if index < len(self._texts) and (raters := standing_raters(self._texts[index], records)):
            self._open[index] = segment_penalty([each for each in left if each[0] in raters])
