"""Judgements of whole segments: reviewed, scored or corrected. A rater's error withdraws their No-error."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from hypref_server import Json
from hypref_server.annotations.anchoring.anchors import make_anchor
from hypref_server.annotations.anchoring.likeness import is_same_text
from hypref_server.annotations.anchoring.placing import Spot, corrected_text
from hypref_server.annotations.mqm import NO_ERROR, is_draft_error
from hypref_server.annotations.store.ledger import Ledger
from hypref_server.annotations.store.records import Record, field, new_annotation, new_id, new_score
from hypref_server.engine.evaluation import Evaluation
from hypref_server.files.long_text import hold


@dataclass(frozen=True)
class Approvals:
    """The No-errors, scores and confirmations of a sidecar that is being changed."""

    ledger: Ledger
    evaluation: Evaluation
    spot_of: Callable[[Record], Spot | None]

    def add(self, fields: Json, segments: range) -> str:
        """Stores that a rater has read these segments and has nothing to add. Returns the id to show."""
        rater, now = fields["rater"], self._texts(segments)
        self.verify(self._annotations_on(segments), rater)
        there = self._annotations_on(segments)
        # A No-error would deny the rater's own error, or be averaged with a judgement of another text.
        errors = [
            record
            for record, spot in there.items()
            if is_draft_error(record.category)
            if (not spot.fixed if _is_by(record, rater) else not _made_on(record, now))
        ]
        if errors and len(segments) == 1 and not fields["comment"]:
            self._confirm(errors, now[0])
            return errors[0].id
        for earlier, spot in there.items():
            if _is_approval_by(earlier, rater) and spot.segments == segments:
                if list(map(str, earlier.anchor.body)) != now or fields["comment"]:  # then it is renewed
                    kept = {key: value for key, value in earlier.fields.items() if key != "wmt"}
                    comment = fields["comment"] or earlier.comment
                    self.ledger.put(earlier.id, kept | fields | {"comment": comment})
                return earlier.id
        self.ledger.add([fields])
        return str(fields["id"])

    def withdraw(self, error: Json, rater: str, segments: range) -> Json:
        """Removes a rater's No-errors from an error's segments. Returns the error, with their comments."""
        if not is_draft_error(error.get("category", NO_ERROR)):
            return error
        comments = [field(error, "comment", str, "")]
        for approval, spot in self._annotations_on(segments).items():
            if not _is_approval_by(approval, rater) or approval.id == error["id"]:
                continue
            self.ledger.put(approval.id, None)
            comments.append(approval.comment)
            for index, text in zip(spot.segments, approval.anchor.body, strict=False):
                if index not in segments:  # the rest of a longer selection stays approved
                    anchor = make_anchor(self.evaluation, index, (text,))
                    self.ledger.add(
                        [new_annotation(new_id(), anchor, (0, 0), NO_ERROR, "neutral", "", rater)]
                    )
        return error | {"comment": " ".join(filter(None, comments))}

    def score(self, index: int, score: float, rater: str) -> None:
        """Stores a rater's score for a segment, in place of their earlier one."""
        segment = range(index, index + 1)
        earlier = [each.id for each in self._annotations_on(segment, "score") if _is_by(each, rater)]
        for identity in earlier:
            self.ledger.put(identity, None)
        anchor = make_anchor(self.evaluation, index, tuple(self._texts(segment)))
        self.ledger.add([new_score(next(iter(earlier), new_id()), anchor, score, rater)])

    def verify(self, errors: Mapping[Record, Spot], rater: str) -> None:
        """Notes, on those errors whose text has been edited, that a rater has seen them put right."""
        verified = {
            record.id: {
                **record.fields,
                "verified": {"text": corrected_text(record, spot, self.evaluation), "rater": rater},
            }
            for record, spot in errors.items()
            if spot.fixed and not spot.verified and not record.is_approval
        }
        self.ledger.put_all(verified)

    def confirm_errors(self, index: int, rater: str) -> list[Record]:
        """Confirms, and returns, the errors that anyone has marked on a segment."""
        segment = range(index, index + 1)
        self.verify(self._annotations_on(segment), rater)
        errors = [each for each in self._annotations_on(segment) if not each.is_approval]
        self._confirm(errors, self._texts(segment)[0])
        return errors

    def _confirm(self, errors: Iterable[Record], text: str) -> None:
        """Notes on errors that their segment has been read again, with this text."""
        confirmed = {
            record.id: {**record.fields, "confirmed": [*record.confirmed, text][-len(record.anchor.body) :]}
            for record in errors
            if hold(text) not in record.confirmed and not _made_on(record, [text])
        }
        self.ledger.put_all(confirmed)

    def _annotations_on(self, segments: range, kind: str = "annotation") -> dict[Record, Spot]:
        return {
            record: spot
            for record in self.ledger.records().values()
            if record.kind == kind and (spot := self.spot_of(record))
            if spot.first < segments.stop and segments.start < spot.segments.stop
        }

    def _texts(self, segments: range) -> list[str]:
        return [self.evaluation.sides.hypothesis.segments.texts[index] for index in segments]


def segments_of(spot: Spot | None) -> range:
    """The segments that a record stands on; none for an orphan."""
    return spot.segments if spot else range(-1, -1)


def _is_by(record: Record, rater: str) -> bool:
    return record.rater == rater and not record.presumed


def _is_approval_by(record: Record, rater: str) -> bool:
    return _is_by(record, rater) and record.is_approval


def _made_on(record: Record, texts: Sequence[str]) -> bool:
    return all(any(is_same_text(text, str(own)) for own in record.anchor.body) for text in texts)
