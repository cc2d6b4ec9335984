"""What a rater can do to a draft's annotations. The terminal and the editor both run this."""

from dataclasses import replace
from pathlib import Path

from hypref_server import Json
from hypref_server.annotations.anchoring.anchors import make_anchor
from hypref_server.annotations.anchoring.placing import Spot, selection, with_subject
from hypref_server.annotations.approvals import Approvals, segments_of
from hypref_server.annotations.listing import Placed
from hypref_server.annotations.live import Dismissed, LiveAnnotations
from hypref_server.annotations.mqm import NO_ERROR, checked_judgement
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
from hypref_server.annotations.store.sidecar import own_rater
from hypref_server.annotations.suggestions import judgement_of, with_decision
from hypref_server.checks.base import Finding
from hypref_server.engine.evaluation import Evaluation
from hypref_server.errors import InputError
from hypref_server.files.document import Place

Deleted = dict[tuple[Path, str], Record]  # by their sidecar and their id


class Review(LiveAnnotations):
    """A draft's annotations, and the changes to them. Each change is on disk when its method returns."""

    def __init__(self, evaluation: Evaluation, whole: bool = False, deleted: Deleted | None = None) -> None:
        """It keeps what it deletes in `deleted`, from where a later review can bring it back."""
        super().__init__(evaluation, whole)
        self._deleted = {} if deleted is None else deleted

    def whole(self) -> "Review":
        """This review with every rater's work, settled: what is handed to others."""
        self.settle()
        return read_review(self.evaluation) if self.hides_others else self

    def refusal(self) -> str | None:
        """Why an annotation could not be stored, for asking before the user has typed it."""
        try:
            own_rater(self.evaluation.settings)
        except InputError as error:
            return str(error)
        return self.sidecar.refusal()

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
        if record.is_approval:
            self.settle()
        else:
            self._settle_approvals_and()
        with self.sidecar.changing() as ledger:
            ledger.presume(rater, record)
            if accepted:
                ledger.put(accepted, with_decision(ledger.existing(accepted), rater, "accepted"))
            if record.is_approval:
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
        self._settle_approvals_and(id)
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
        self._settle_approvals_and(id)
        with self.sidecar.changing() as ledger:
            record = ledger.existing(id)
            if record.kind != "annotation" or not (spot := self._spot_of(record)) or not spot.fixed:
                raise InputError("Only an error whose text has been changed can be confirmed as fixed.")
            self._approvals(ledger).verify({record: spot}, self._signature())
        return self._stored(id)

    def accept(self, id: str) -> Placed:
        """Makes this user's annotation of a suggestion, on its segment as that is now."""
        self._settle_approvals_and(id)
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
        self._deleted[self.sidecar.path, id] = record
        self._take_records()

    def undelete(self, id: str) -> None:
        if (self.sidecar.path, id) not in self._deleted:
            raise InputError(f"There is no deleted annotation {id} to bring back.")
        with self.sidecar.changing() as ledger:
            if id not in ledger.records():
                record = self._deleted[self.sidecar.path, id]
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

    def _signature(self) -> str:
        """The name for what this user stores. Without one nothing is stored."""
        return own_rater(self.evaluation.settings)

    def _settle_approvals_and(self, id: str | None = None) -> None:
        """Confirms the places that a change to one error rests on: its own, and those of the No-errors."""
        records = self._records.values()
        self._settle_only(each for each in records if each.id == id or each.is_approval)

    def _approvals(self, ledger: Ledger) -> Approvals:
        return Approvals(ledger, self.evaluation, self._spot_of)

    def _spot_of(self, record: Record) -> Spot | None:
        """Where a record stands, even one that another editor has just made, or that has been deleted."""
        if known := self._records.get(record.id):
            return self.spot(known)
        if not self._is_shown(record):
            return None
        first, body = record.anchor.index, record.anchor.body
        is_there = tuple(self._segments.texts[first : first + len(body)]) == tuple(map(str, body))
        return Spot(first, 0, first + len(body), 0, False) if is_there else None

    def _stored(self, identity: str) -> Placed:
        self._take_records()
        self._settle_only([self._records[identity]])
        return self._placed(self._records[identity])


def read_review(evaluation: Evaluation) -> Review:
    """A draft's review with every annotation in its place, for the terminal."""
    evaluation.pairing.finish()
    review = Review(evaluation, whole=True)
    review.settle()
    return review


def require_review(evaluation: Evaluation) -> Review:
    """`read_review` for work that rests on the annotations: a sidecar that cannot be read is refused."""
    review = read_review(evaluation)
    if review.sidecar.unreadable:
        raise InputError(review.problems[0])
    return review
