"""A draft's annotations as they stand in its text now. The terminal and the editor both run this."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from hypref_server import Json
from hypref_server.annotations.anchoring.anchors import make_anchor
from hypref_server.annotations.anchoring.placing import Spot, selection, with_subject
from hypref_server.annotations.anchoring.tracker import Tracker
from hypref_server.annotations.approvals import Approvals, segments_of
from hypref_server.annotations.listing import Listing, Placed, Progress, Rating, as_placed, given_scores
from hypref_server.annotations.mqm import NO_ERROR, checked_judgement, fitted_category
from hypref_server.annotations.store.ledger import Ledger
from hypref_server.annotations.store.records import (
    Record,
    SourceSpan,
    is_score,
    new_annotation,
    new_dismissal,
    new_id,
    provenance,
    read_record,
)
from hypref_server.annotations.store.sidecar import Sidecar, own_rater, sidecar_path
from hypref_server.annotations.suggestions import (
    Pending,
    decisions,
    judgement_of,
    standing,
    with_decision,
)
from hypref_server.checks.base import Finding, FindingKey
from hypref_server.engine.evaluation import Evaluation
from hypref_server.errors import InputError
from hypref_server.files.document import Document, Place, Splice
from hypref_server.steps import EDITOR_SECONDS, Steps, Work

__all__ = ["Dismissed", "Placed", "Progress", "Review", "read_review"]


class Dismissed(NamedTuple):
    """A finding that the user has dismissed; `segment` is None if its line is gone."""

    id: str
    code: str
    message: str
    segment: int | None


class Review:
    """The annotations of one draft. An edit moves them by a quick guess, which `work` confirms."""

    def __init__(self, evaluation: Evaluation, whole: bool = False) -> None:
        """Unless it is to be `whole`, it leaves out the other raters' work if the settings say so."""
        self.evaluation, self.settings = evaluation, evaluation.settings.review
        self.hides_others = self.settings.hide_others and not whole
        self.sidecar = Sidecar(sidecar_path(evaluation.sides.hypothesis.path, evaluation.sides.system))
        self.problems: Sequence[str] = []
        self.unclaimed = 0  # annotations that name no rater and may be this user's
        self._is_users = not whole
        self._among_raters = False
        self.revision = 0  # rises whenever anything that can be asked of it may have changed
        self._segments = evaluation.sides.hypothesis.segments
        self._tracker: Tracker | None = None  # only while there is something to track
        self._stored_records: dict[str, Record] = {}
        self._records: dict[str, Record] = {}  # those of them that are shown
        self._listing = Listing(self._segments.texts, self.settings.weights)
        self._pending = Pending()
        self._outdated: set[Record] = set()  # moved since they were listed
        self._count = evaluation.matching.count
        self._dismissals: list[Record] = []
        self._deleted: dict[str, Record] = {}
        self._work: Work[None] = Work()
        self._layout = evaluation.layout  # that `_work` is for
        self.reload()
        self._send_dismissals()

    @property
    def work(self) -> Work[None]:
        """What remains to be done until every annotation's place is certain."""
        if self._layout is not self.evaluation.layout:
            self._restart()
        return self._work

    def reload(self) -> None:
        self.sidecar.reload()
        self._take_records()

    def apply_edit(self, document: Document, lines: Splice) -> None:
        """Moves the annotations with an edit that has been applied to the evaluation."""
        if self._count != self.evaluation.matching.count:
            self._count = self.evaluation.matching.count
            self.revision += 1
        if self._tracker is None or not self.evaluation.latest_splices:
            return
        self._tracker.apply_edit(self.evaluation.latest_splices)
        self._restart()
        if document is self.evaluation.sides.hypothesis.document:
            # Where a file holds more than its segments, they can move without a change to their texts.
            last = len(document.lines) if lines.removed != lines.added else lines.start + lines.added
            self._tracker.touch(self._segments.on_lines(range(lines.start, last)))
        self._take_moves()

    def settle(self) -> None:
        """Confirms every guess at once. What is stored or exported must not rest on one."""
        self.evaluation.pairing.finish()
        self.work.finish()

    def placed(self) -> Sequence[Placed]:
        """The annotations in the order of the file, orphans last."""
        return self._listed().placed()

    def on_segment(self, index: int) -> Sequence[Placed]:
        return self._listed().on_segment(index)

    def ratings(self) -> dict[int, list[Rating]]:
        """What counts on each segment that has been rated."""
        listing = self._listed()
        return {index: listing.ratings(index) for index in listing.judged()}

    @cached_property
    def rater(self) -> str:
        """This user's name as a rater; "" if they cannot have one, for which `refusal` gives the reason."""
        with suppress(InputError):
            return own_rater(self.evaluation.settings)
        return ""

    def is_own(self, record: Record) -> bool:
        return bool(record.rater) and record.rater == self.rater and not record.presumed

    def own_score(self, index: int) -> float | None:
        """The score that this user has given a segment."""
        return given_scores(self._listed().ratings(index)).get(self.rater)

    def is_done(self, index: int) -> bool:
        """Whether this user has nothing left to do on a segment. In ESA that takes their score."""
        return self.is_reviewed(index) and (self.settings.mode != "esa" or self.own_score(index) is not None)

    def pending(self) -> Sequence[Placed]:
        """The suggestions that await a decision, in the order of the file."""
        self._listed()
        return self._pending.in_order()

    def suggestions(self) -> list[Placed]:
        """The suggestions that await a decision, the most confident first."""
        return sorted(self.pending(), key=lambda each: standing(each.confidence, each.severity))

    def marks(self) -> Sequence[Placed]:
        """What an editor draws: `placed` and `pending` together."""
        return self._pending.among(self.placed())

    def whole(self) -> "Review":
        """This review with every rater's work, settled: what is handed to others."""
        self.settle()
        return read_review(self.evaluation) if self.hides_others else self

    def is_reviewed(self, index: int) -> bool:
        """Whether a segment has been judged, and differs from that text only at its marked errors."""
        return self._listed().is_reviewed(index)

    def is_changed(self, index: int) -> bool:
        """Whether a segment has been judged, but is no longer reviewed."""
        return self._listed().is_changed(index)

    def changed(self) -> Sequence[int]:
        """The segments that have changed since their review."""
        return self._listed().changed()

    def raters(self) -> list[str]:
        """Who has rated this draft. Annotations from before raters were recorded have the rater ""."""
        return sorted({record.rater for record in self._records.values() if record.is_rating})

    def refusal(self) -> str | None:
        """Why an annotation could not be stored, for asking before the user has typed it."""
        try:
            own_rater(self.evaluation.settings)
        except InputError as error:
            return str(error)
        return self.sidecar.refusal()

    def progress(self) -> Progress:
        return self._listed().progress(self.evaluation.matching.count)

    def dismissed(self) -> Sequence[Dismissed]:
        found = [self._dismissed(record) for record in self._dismissals]
        return sorted(found, key=lambda dismissed: (dismissed.segment is None, dismissed.segment or 0))

    def annotate(self, start: Place, end: Place, category: str, severity: str, comment: str = "") -> Placed:
        """Stores an annotation. `No-error` where errors stay marked confirms them, and gives the first."""
        index, texts, span = selection(self.evaluation.sides.hypothesis, start, end)
        anchor = make_anchor(self.evaluation, index, texts)
        return self._add(
            new_annotation(
                new_id(), anchor, span, *checked_judgement(category, severity), comment, self._signature()
            )
        )

    def annotate_source(
        self, index: int, span: SourceSpan, category: str, severity: str, comment: str = ""
    ) -> Placed:
        """Stores an annotation of a segment that marks words of its source, such as those left out."""
        anchor = make_anchor(self.evaluation, index, (self._segments.texts[index],))
        fields = new_annotation(
            new_id(), anchor, None, *checked_judgement(category, severity), comment, self._signature()
        )
        return self._add(
            fields if fields["category"] == NO_ERROR else fields | {"source_span": span._asdict()}
        )

    def annotate_finding(self, index: int, finding: Finding, comment: str) -> Placed:
        """Makes a finding this user's annotation. The finding stays, for as long as its fault does."""
        text = self._segments.texts[index]
        span = None if finding.span else (min(finding.start, len(text)), min(finding.end, len(text)))
        judgement = *judgement_of(finding, self.settings), comment, self._signature()
        fields = new_annotation(new_id(), make_anchor(self.evaluation, index, (text,)), span, *judgement)
        return self._add(fields | provenance("hypref", finding.confidence) | {"finding": list(finding.key)})

    def _add(self, fields: Json, accepted: str | None = None) -> Placed:
        """Stores an annotation, and in the same write that the suggestion of this id has been accepted."""
        record = read_record(fields)
        rater, first = record.rater, record.anchor.index
        segments = range(first, first + len(record.anchor.body))
        fields = with_subject(self.evaluation, fields, segments.start)
        self.settle()
        with self.sidecar.changing() as ledger:
            ledger.presume(rater, record)
            if accepted:
                ledger.put(accepted, with_decision(ledger.existing(accepted), rater, "accepted"))
            if record.category == NO_ERROR:
                identity = self._approvals(ledger).add(fields, segments)
            else:
                identity = fields["id"]
                ledger.add([self._approvals(ledger).withdraw(fields, rater, segments)])
        return self._stored(identity)

    def mark_reviewed(self, index: int) -> Placed:
        """Makes a segment count as reviewed as it is now. Errors that anyone has marked on it stand."""
        self.settle()
        with self.sidecar.changing() as ledger:
            errors = self._approvals(ledger).confirm_errors(index, self._signature())
        if errors:
            return self._stored(errors[0].id)
        start = self._segments.place(index, 0)
        return self.annotate(start, start, NO_ERROR, "neutral")

    def amend(
        self, id: str, category: str | None = None, severity: str | None = None, comment: str | None = None
    ) -> Placed:
        self.settle()
        with self.sidecar.changing() as ledger:
            record = ledger.existing(id)
            if record.kind not in ("annotation", "suggestion"):
                raise InputError(f"This {record.kind} cannot be edited, only deleted.")
            category, severity = checked_judgement(
                record.category if category is None else category,
                record.severity if severity is None else severity,
            )
            comment = record.comment if comment is None else comment
            fields = {**record.fields, "category": category, "severity": severity, "comment": comment}
            if category != record.category:
                segments = segments_of(self._spot_of(record))
                fields = with_subject(self.evaluation, fields, segments.start if segments else None)
                if record.is_rating:
                    fields = self._approvals(ledger).withdraw(fields, record.rater, segments)
            ledger.put(id, fields)
        return self._stored(id)

    def score(self, index: int, score: float) -> None:
        """Stores this user's score for a segment, which then counts as reviewed."""
        if not is_score(score):
            raise InputError(f"A segment's score is from 0 to 100, not {score}.")
        self.settle()
        with self.sidecar.changing() as ledger:
            ledger.presume(self._signature())
            self._approvals(ledger).score(index, score, self._signature())
        self._take_records()

    def verify(self, id: str) -> Placed:
        """Confirms that an error whose text has been edited is put right."""
        self.settle()
        with self.sidecar.changing() as ledger:
            record = ledger.existing(id)
            if record.kind != "annotation" or not (spot := self._spot_of(record)) or not spot.fixed:
                raise InputError("Only an error whose text has been changed can be confirmed as fixed.")
            self._approvals(ledger).verify({record: spot}, self._signature())
        return self._stored(id)

    def accept(self, id: str) -> Placed:
        """Makes this user's annotation of a suggestion, on its segment as that is now."""
        self.settle()
        record = self._records.get(id)
        if not record or not (placed := self._if_pending(record)) or not (spot := self.spot(record)):
            raise InputError("This suggestion has been decided on already, or its text has changed.")
        texts = tuple(self._segments.texts[spot.first : spot.last + 1])
        span = record.span and (spot.start, sum(len(text) + 1 for text in texts[:-1]) + spot.end)
        judgement = placed.category, record.severity, record.comment, self._signature()
        fields = new_annotation(new_id(), make_anchor(self.evaluation, spot.first, texts), span, *judgement)
        marked = {"source_span": record.source_span._asdict()} if record.source_span else {}
        return self._add(fields | marked | provenance(record.origin, record.confidence), accepted=id)

    def reject(self, id: str, undo: bool = False) -> None:
        with self.sidecar.changing() as ledger:
            if (record := ledger.existing(id)).kind != "suggestion":
                raise InputError(f"This {record.kind} is no suggestion, so it cannot be rejected.")
            ledger.put(id, with_decision(record, self._signature(), None if undo else "rejected"))
        self._take_records()

    def claim(self, rater: str = "", is_theirs: bool = True) -> None:
        """Says that the annotations without a rater are this one's, by default the user's, or are not."""
        with self.sidecar.changing() as ledger:
            ledger.claim(rater or self._signature(), is_theirs)
        self._take_records()

    def delete(self, id: str) -> None:
        with self.sidecar.changing() as ledger:
            record = ledger.existing(id)
            ledger.put(id, None)
        self._deleted[id] = record
        self._take_records()

    def undelete(self, id: str) -> None:
        if id not in self._deleted:
            raise InputError(f"There is no deleted annotation {id} to bring back.")
        with self.sidecar.changing() as ledger:
            if id not in ledger.records():
                record = self._deleted[id]
                # With no other unnamed annotation left, nothing has made this one its owner's.
                if record.is_rating and not record.rater and "" not in self.raters():
                    record = replace(record, rater=self._signature())
                segments = segments_of(self._spot_of(record) if record.is_rating else None)
                ledger.add([self._approvals(ledger).withdraw(record.standalone, record.rater, segments)])
        self._take_records()

    def dismiss(self, index: int, finding: Finding) -> Dismissed:
        if not 0 <= index < len(self._segments.texts):
            raise InputError(f"The draft has no segment {index + 1}.")
        anchor = make_anchor(self.evaluation, index, (self._segments.texts[index],))
        fields = new_dismissal(new_id(), anchor, finding.key, finding.message)
        with self.sidecar.changing() as ledger:
            same = (r for r in ledger.records().values() if r.dismissal == finding.key)
            earlier = next((r for r in same if segments_of(self._spot_of(r)).start == index), None)
            if earlier is None:
                ledger.add([fields])
        self._take_records()
        return self._dismissed(self._records[earlier.id if earlier else fields["id"]])

    def spot(self, record: Record) -> Spot | None:
        return self._tracker.spots.get(record) if self._tracker else None

    def _signature(self) -> str:
        """The name for what this user stores. Without one nothing is stored."""
        return own_rater(self.evaluation.settings)

    def _is_shown(self, record: Record) -> bool:
        return not (self.hides_others and record.is_rating) or self.is_own(record)

    def _approvals(self, ledger: Ledger) -> Approvals:
        return Approvals(ledger, self.evaluation, self._spot_of)

    def _spot_of(self, record: Record) -> Spot | None:
        """Where a record stands, even one that another editor has just made, or that has been deleted."""
        if known := self._records.get(record.id):
            return self.spot(known)
        if not self._is_shown(record):
            return None
        first, body = record.anchor.index, record.anchor.body
        is_there = tuple(self._segments.texts[first : first + len(body)]) == body
        return Spot(first, 0, first + len(body), 0, False) if is_there else None

    def _stored(self, identity: str) -> Placed:
        self._take_records()
        return self._placed(self._records[identity])

    def _take_records(self) -> None:
        ledger = self.sidecar.ledger
        unclaimed = ledger.unclaimed(self.rater) if self._is_users and ledger.unnamed() else 0
        self.revision, self.unclaimed = self.revision + (unclaimed != self.unclaimed), unclaimed
        if (self.sidecar.records, self.sidecar.problems) == (self._stored_records, self.problems):
            return
        self._stored_records, self.problems = self.sidecar.records, self.sidecar.problems
        shown = {key: record for key, record in self._stored_records.items() if self._is_shown(record)}
        for record in set(self._records.values()).difference(shown.values()):
            self._listing.remove(record)
            self._pending.put(record, None)
        self._records = shown
        records = dict.fromkeys(self._records.values())
        self._tracker = (self._tracker or Tracker(self.evaluation)) if records else None
        if self._tracker:
            self._tracker.take(records)
        self._restart()
        self._outdated &= records.keys()
        if self._among_raters != (len(self.raters()) > 1):
            self._among_raters, self._outdated = not self._among_raters, set(records)
        self._dismissals = [record for record in records if record.dismissal]
        self.revision += 1
        self._take_moves()
        self._send_dismissals()

    def _restart(self) -> None:
        self._layout = self.evaluation.layout
        self._work = Work(self._relocate(Work(self._tracker.relocate())) if self._tracker else None)

    def _relocate(self, search: Work[None]) -> Steps[None]:
        """Runs the tracker's search, and takes over what it has moved at each pause."""
        while not search.done:
            search.run((yield) or EDITOR_SECONDS)
            self._take_moves()

    def _take_moves(self) -> None:
        if self._tracker and (moved := self._tracker.moved):
            self._tracker.moved = set()
            self._outdated |= moved
            self.revision += 1
            if not moved.isdisjoint(self._dismissals):
                self._send_dismissals()

    def _send_dismissals(self) -> None:
        keys: dict[int, frozenset[FindingKey]] = {}
        for record in self._dismissals:
            if record.dismissal and (spot := self.spot(record)):
                keys[spot.first] = keys.get(spot.first, frozenset()) | {record.dismissal}
        self.evaluation.dismiss(keys)

    def _listed(self) -> Listing:
        outdated: Iterable[Record] = self._outdated
        if len(self._outdated) > max(100, len(self._records) // 2):  # then it is quicker to start again
            self._listing, outdated = (
                Listing(self._segments.texts, self.settings.weights),
                self._records.values(),
            )
        for record in outdated:
            if record.is_rating:
                self._listing.put(record, self.spot(record), self._placed(record))
            elif record.kind == "suggestion":
                self._pending.put(record, self._if_pending(record))
        self._outdated.clear()
        return self._listing

    def _if_pending(self, record: Record) -> Placed | None:
        """A suggestion in its place, unless its words have changed or a rater who is shown has decided."""
        placed, decided = self._placed(record), decisions(record)
        is_decided = self.rater in decided if self.hides_others else bool(decided)
        if record.kind != "suggestion" or is_decided or placed.state != "open":
            return None
        return placed._replace(category=fitted_category(record.category, self.settings))

    def _placed(self, record: Record) -> Placed:
        return as_placed(record, self.spot(record), self.evaluation.sides.hypothesis, self._among_raters)

    def _dismissed(self, record: Record) -> Dismissed:
        spot = self.spot(record)
        return Dismissed(record.id, record.fields["code"], record.comment, spot.first if spot else None)


def read_review(evaluation: Evaluation) -> Review:
    """A draft's review with every annotation in its place, for the terminal."""
    evaluation.pairing.finish()
    review = Review(evaluation, whole=True)
    review.settle()
    return review
