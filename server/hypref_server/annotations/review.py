"""A draft's annotations as they stand in its text now. The terminal and the editor both run this."""

import secrets
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from hypref_server.annotations.anchoring import make_anchor, settle_matching
from hypref_server.annotations.ledger import Ledger
from hypref_server.annotations.mqm import NO_ERROR, SEVERITIES, Rating, mqm_score, penalty, standard_name
from hypref_server.annotations.placing import Spot, partner_texts, selection
from hypref_server.annotations.records import Json, Record, new_annotation, new_dismissal
from hypref_server.annotations.sidecar import Sidecar, sidecar_path
from hypref_server.annotations.tracker import Tracker
from hypref_server.engine.evaluation import Evaluation
from hypref_server.errors import InputError
from hypref_server.files.document import Document, Place, Splice
from hypref_server.findings.model import Finding, FindingKey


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


class Dismissed(NamedTuple):
    id: str
    code: str
    message: str
    segment: int | None


class Progress(NamedTuple):
    """The counts are of errors. The scores are mean penalties: as annotated, and of what is still open."""

    segments: int
    reviewed: int
    open: int
    fixed: int
    orphaned: int
    mqm: float | None
    mqm_open: float | None


class _View:
    """The annotations at one revision, arranged on demand."""

    def __init__(self, entries: list[tuple[Record, Spot | None, Placed]]) -> None:
        self.entries = entries

    @cached_property
    def placed(self) -> list[Placed]:
        found = [placed for _, spot, placed in self.entries if spot]
        found.sort(key=lambda placed: (placed.start, placed.end, placed.id))
        orphans = sorted((r.anchor.index, r.span or (0, 0), p) for r, spot, p in self.entries if not spot)
        return found + [placed for *_, placed in orphans]

    @cached_property
    def by_segment(self) -> dict[int, list[Placed]]:
        lasts = {p.id: s.last - (s.last > s.first and not s.end) for _, s, p in self.entries if s}
        segments = defaultdict(list)
        for placed in self.placed:
            for index in range(placed.segment, lasts[placed.id] + 1) if placed.segment is not None else ():
                segments[index].append(placed)
        return dict(segments)

    @cached_property
    def tally(self) -> tuple[int, int, int, float | None, float | None]:
        states = Counter(p.state for r, _, p in self.entries if standard_name(r.category) != NO_ERROR)
        found = [
            (s, Rating(s.first, r.rater, penalty(r.category, r.severity))) for r, s, _ in self.entries if s
        ]
        # The further segments of a long range are reviewed too, at no further cost.
        free = [Rating(index, "", 0) for index in self.by_segment.keys() - {spot.first for spot, _ in found}]
        annotated = mqm_score([rating for _, rating in found] + free)
        left = mqm_score([rating._replace(penalty=0) if s.fixed else rating for s, rating in found] + free)
        return states["open"], states["fixed"], states["orphaned"], annotated, left


class Review:
    """An edit moves annotations by a quick guess. `step` confirms it, a little at a time, until `settled`."""

    def __init__(self, evaluation: Evaluation) -> None:
        self.evaluation = evaluation
        self.sidecar = Sidecar(sidecar_path(evaluation.sides.hypothesis.path))
        self.problems: Sequence[str] = []
        self.revision = 0  # rises whenever anything that can be asked of it may have changed
        self._segments = evaluation.sides.hypothesis.segments
        self._tracker: Tracker | None = None  # only while there is something to track
        self._records: dict[str, Record] = {}
        self._entries: dict[Record, tuple[Record, Spot | None, Placed]] = {}
        self._outdated: set[Record] = set()  # entries to be made again
        self._dismissals: list[Record] = []
        self._deleted: dict[str, Json] = {}
        self._cached_view: _View | None = None
        self.reload()
        self._send_dismissals()

    @property
    def settled(self) -> bool:
        return self._tracker is None or self._tracker.settled

    def reload(self) -> None:
        self.sidecar.reload()
        self._take_records()

    def follow(self, document: Document, lines: Splice) -> None:
        """Takes in a change that `Evaluation.follow` has taken in."""
        own = document is self.evaluation.sides.hypothesis.document
        self.revision += own and lines.removed != lines.added
        if self._tracker is None:
            return
        self._tracker.follow(document, lines)
        if own:
            # Where a file holds more than its segments, they can move without a change to their texts.
            last = len(document.lines) if lines.removed != lines.added else lines.start + lines.added
            self._tracker.touch(self._segments.on_lines(range(lines.start, last)))
        self._take_moves()

    def step(self) -> None:
        if self._tracker and not self._tracker.settled:
            self._tracker.step()
            self._take_moves()

    def placed(self) -> Sequence[Placed]:
        """In the order of the file, orphans last."""
        return self._view().placed

    def on_segment(self, index: int) -> Sequence[Placed]:
        return self._view().by_segment.get(index, ())

    def is_reviewed(self, index: int) -> bool:
        return index in self._view().by_segment

    def progress(self) -> Progress:
        view = self._view()
        reviewed = len(view.by_segment)
        return Progress(max(self.evaluation.matching.count, reviewed), reviewed, *view.tally)

    def dismissed(self) -> Sequence[Dismissed]:
        found = [self._dismissed(record) for record in self._dismissals]
        return sorted(found, key=lambda dismissed: (dismissed.segment is None, dismissed.segment or 0))

    def annotate(self, start: Place, end: Place, category: str, severity: str, comment: str = "") -> Placed:
        category, severity = _judgement(category, severity)
        index, texts, span = selection(self.evaluation.sides.hypothesis, start, end)
        anchor = make_anchor(self.evaluation, index, texts)
        segments = range(index, index + len(anchor.body))
        fields = new_annotation(_new_id(), anchor, span, category, severity, comment)
        fields = self._with_subject(fields, segments.start)
        with self.sidecar.changing() as ledger:
            earlier = self._approval(ledger, segments) if category == NO_ERROR else None
            if earlier is None:
                ledger.add([fields])
            elif earlier.anchor.body != anchor.body or comment:  # it is renewed for the text of now
                fields |= {"id": earlier.id, "comment": comment or earlier.comment}
                ledger.put(earlier.id, {k: v for k, v in earlier.fields.items() if k != "wmt"} | fields)
        return self._stored(earlier.id if earlier else fields["id"])

    def amend(
        self, id: str, category: str | None = None, severity: str | None = None, comment: str | None = None
    ) -> Placed:
        with self.sidecar.changing() as ledger:
            record = _existing(ledger, id)
            if record.dismissal:
                raise InputError("A dismissal cannot be edited, only deleted.")
            category, severity = _judgement(
                record.category if category is None else category,
                record.severity if severity is None else severity,
            )
            comment = record.comment if comment is None else comment
            fields = {**record.fields, "category": category, "severity": severity, "comment": comment}
            if category != record.category:
                spot = self.spot(record)
                fields = self._with_subject(fields, spot.first if spot else None)
            ledger.put(id, fields)
        return self._stored(id)

    def delete(self, id: str) -> None:
        with self.sidecar.changing() as ledger:
            record = _existing(ledger, id)
            ledger.put(id, None)
        self._deleted[id] = {**record.fields, "id": id}
        self._take_records()

    def undelete(self, id: str) -> None:
        if id not in self._deleted:
            raise InputError(f"There is no deleted annotation {id} to bring back.")
        with self.sidecar.changing() as ledger:
            if id not in ledger.records():
                ledger.add([self._deleted[id]])
        self._take_records()

    def dismiss(self, index: int, finding: Finding) -> Dismissed:
        if not 0 <= index < len(self._segments.texts):
            raise InputError(f"The draft has no segment {index + 1}.")
        anchor = make_anchor(self.evaluation, index, (self._segments.texts[index],))
        fields = new_dismissal(_new_id(), anchor, finding.key, finding.message)
        with self.sidecar.changing() as ledger:
            same = (r for r in ledger.records().values() if r.dismissal == finding.key)
            earlier = next((r for r in same if self._stands_on(r, range(index, index + 1))), None)
            if earlier is None:
                ledger.add([fields])
        self._take_records()
        return self._dismissed(self._records[earlier.id if earlier else fields["id"]])

    def spot(self, record: Record) -> Spot | None:
        return self._tracker.spots.get(record) if self._tracker else None

    def _with_subject(self, fields: Json, index: int | None) -> Json:
        """An annotation that faults the reference or the source keeps their text too."""
        about = [] if index is None else partner_texts(self.evaluation, index, fields["category"])
        return {k: v for k, v in fields.items() if k != "about"} | ({"about": about} if about else {})

    def _approval(self, ledger: Ledger, segments: range) -> Record | None:
        """This reviewer's earlier mark that these segments have no error."""
        approvals = (r for r in ledger.records().values() if r.category == NO_ERROR and not r.rater)
        return next((record for record in approvals if self._stands_on(record, segments)), None)

    def _stands_on(self, record: Record, segments: range) -> bool:
        known = self._records.get(record.id)
        if known is None:  # another editor has just made it
            now = tuple(self._segments.texts[segments.start : segments.stop])
            return (record.anchor.index, record.anchor.body) == (segments.start, now)
        spot = self.spot(known)
        return spot is not None and spot.first == segments.start and spot.last >= segments[-1]

    def _stored(self, identity: str) -> Placed:
        self._take_records()
        return self._entry(self._records[identity])[2]

    def _take_records(self) -> None:
        if (self.sidecar.records, self.sidecar.problems) == (self._records, self.problems):
            return
        self._records, self.problems = self.sidecar.records, self.sidecar.problems
        records = dict.fromkeys(self._records.values())
        self._tracker = (self._tracker or Tracker(self.evaluation)) if records else None
        if self._tracker:
            self._tracker.take(records)
        self._entries = {record: entry for record, entry in self._entries.items() if record in records}
        self._outdated &= records.keys()
        self._dismissals = [record for record in records if record.dismissal]
        self._cached_view = None
        self.revision += 1
        self._take_moves()
        self._send_dismissals()

    def _take_moves(self) -> None:
        if self._tracker and (moved := self._tracker.moved):
            self._tracker.moved = set()
            self._outdated |= moved
            self._cached_view = None
            self.revision += 1
            if not moved.isdisjoint(self._dismissals):
                self._send_dismissals()

    def _send_dismissals(self) -> None:
        keys: dict[int, frozenset[FindingKey]] = {}
        for record in self._dismissals:
            if record.dismissal and (spot := self.spot(record)):
                keys[spot.first] = keys.get(spot.first, frozenset()) | {record.dismissal}
        self.evaluation.dismiss(keys)

    def _view(self) -> _View:
        if self._cached_view is None:
            self._entries.update((r, self._entry(r)) for r in self._outdated if not r.dismissal)
            self._outdated.clear()
            self._cached_view = _View(list(self._entries.values()))
        return self._cached_view

    def _entry(self, record: Record) -> tuple[Record, Spot | None, Placed]:
        spot = self.spot(record)
        said = record.id, record.category, record.severity, record.comment, record.marked
        if spot is None:
            return record, None, Placed(*said, "orphaned", None, None, None)
        start, end = self._segments.place(spot.first, spot.start), self._place(spot.last, spot.end)
        return record, spot, Placed(*said, "fixed" if spot.fixed else "open", spot.first, start, end)

    def _place(self, index: int, offset: int) -> Place:
        if index < len(self._segments.texts):
            return self._segments.place(index, offset)
        lines = self.evaluation.sides.hypothesis.document.lines
        return Place(len(lines) - 1, len(lines[-1]))

    def _dismissed(self, record: Record) -> Dismissed:
        spot = self.spot(record)
        return Dismissed(record.id, record.fields["code"], record.comment, spot.first if spot else None)


def read_review(evaluation: Evaluation) -> Review:
    """Constructed and settled, for the terminal."""
    settle_matching(evaluation)
    review = Review(evaluation)
    while not review.settled:
        review.step()
    return review


def _new_id() -> str:
    return "a" + secrets.token_hex(6)  # the letter keeps a spreadsheet from reading it as a number


def _existing(ledger: Ledger, identity: str) -> Record:
    record = ledger.records().get(identity)
    if record is None:
        raise InputError(f"There is no annotation {identity}. It may have been deleted in another editor.")
    return record


def _judgement(category: str, severity: str) -> tuple[str, str]:
    if not category.strip():
        raise InputError("An annotation needs a category, such as Accuracy/Mistranslation.")
    if standard_name(category) == NO_ERROR:
        return NO_ERROR, "neutral"
    if severity.lower() not in SEVERITIES:
        raise InputError(f"The severity is major, minor or neutral, not {severity!r}.")
    return category, severity.lower()
