"""The lines of a review's report: each segment with an error, a change or a finding, as plain data.

A line is {line, draft, id, penalty, score, hter, change, reviewed, texts, errors, findings}. Its `texts`
are as `assets/row.js` takes them: the source, and then each version of the segment from the oldest on.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from hypref_server import Json
from hypref_server.analysis.reviewed import ReviewedDraft
from hypref_server.annotations.mqm import OMISSION, standard_name
from hypref_server.annotations.scorecard import DraftCard, MarkedError, RatedSegment
from hypref_server.checks.base import Finding
from hypref_server.engine.revision.changes import Revised
from hypref_server.files.utf16 import utf16_offsets
from hypref_server.project.settings.review import SEVERITIES
from hypref_server.views.review.revision_text import change_id, change_places
from hypref_server.views.segment.marked_row import Direction, finding_note, font_language, shown_id, with_cuts
from hypref_server.views.segment.pieces import cutter_for
from hypref_server.views.segment.word_edits import version_marks

_Marks = dict[str, list[int]]  # by class, in code points


class ReviewLines:
    """Makes one draft's lines."""

    def __init__(self, draft: ReviewedDraft, card: DraftCard) -> None:
        self._draft, self._card = draft, card
        sides = draft.evaluation.sides
        self._segments = sides.hypothesis.segments
        sources = sides.source.segments.texts if sides.source else ()
        self._scripts = {
            kind: (Direction(texts), font_language(texts))
            for kind, texts in (("output", self._segments.texts), ("aside", sources))
        }

    def __iter__(self) -> Iterator[Json]:
        """The lines in the order of the file, and then the errors whose segment is gone."""
        revision, findings = self._draft.revision, self._findings()
        rated = {each.index: each for each in self._card.segments}
        told = {index for index, each in rated.items() if each.errors or each.scores or _remarks(each)}
        changes: dict[int, list[Revised]] = defaultdict(list)
        for change in revision.changes if revision else ():
            changes[change.segment].append(change)
        for index in sorted({*told, *findings, *changes}):
            yield from (self._removed(each) for each in changes[index] if each.kind == "removed")
            own = next((each for each in changes[index] if each.kind != "removed"), None)
            if own or index in told or index in findings:
                yield self._line(index, rated.get(index), own, findings.get(index, ()))
        for error in self._card.orphans:
            yield {
                "line": None,
                "texts": self._versions([error.before], [error], "Before"),
                "errors": [_error(error)],
            }

    def _findings(self) -> dict[int, list[Finding]]:
        """What the checks have found in each segment, without their hints."""
        evaluation, found = self._draft.evaluation, defaultdict(list)
        own = ((index, each) for index in range(len(evaluation.rows)) for each in evaluation.findings(index))
        for index, finding in (*evaluation.file_findings(drafting=False), *own):
            if index is not None and finding.severity != "hint":
                found[index].append(finding)
        return found

    def _line(
        self, index: int, rated: RatedSegment | None, change: Revised | None, findings: Sequence[Finding]
    ) -> Json:
        text, errors = self._segments.texts[index], rated.errors if rated else ()
        earlier = [change.before] if change and change.kind == "changed" else []
        older = [
            each for each in dict.fromkeys([*earlier, *(error.before for error in errors)]) if each != text
        ]
        source = self._draft.evaluation.matching.source_text(index)
        worst_first = sorted(errors, key=lambda each: (-each.penalty, SEVERITIES.index(each.placed.severity)))
        revision, is_new = self._draft.revision, change is not None and change.kind == "new"
        texts = [
            *self._sources(change.earlier_source if change else None, source, errors),
            *self._versions([*older, text], errors, "New" if is_new else "Text"),
        ]
        cutter = cutter_for((), source, text)
        return {
            "line": self._segments.line_number(index),
            "id": shown_id(self._segments.id(index), source),
            "penalty": rated.penalty if rated else None,
            "score": rated.score if rated else None,
            "hter": revision.line_hter(index).score if revision and change else None,
            "change": change.kind if change else None,
            "reviewed": self._draft.is_signed_off(index),
            "texts": [with_cuts(each, cutter) for each in texts],
            "errors": [*map(_error, worst_first), *(_remarks(rated) if rated else ())],
            "findings": [finding_note(text, finding) for finding in findings],
        }

    def _removed(self, change: Revised) -> Json:
        revision = self._draft.revision
        assert revision is not None
        return {
            "line": change_places(revision, change)[0].line + 1,
            "id": shown_id(change_id(revision, change), change.earlier_source),
            "change": "removed",
            "texts": [
                *self._sources(None, change.earlier_source, ()),
                self._text("Removed", "output", change.before, {"gone": [0, len(change.before)]}),
            ],
        }

    def _sources(self, earlier: str | None, source: str | None, errors: Sequence[MarkedError]) -> list[Json]:
        if source is None:
            return []
        texts = [source] if earlier is None else [earlier, source]
        marks = version_marks(texts)
        for placed in (error.placed for error in errors):
            marks[-1][placed.severity] += (placed.source and placed.source.within(source)) or ()
        labels = ["Old source", "Source"][-len(texts) :]
        return [
            self._text(label, "aside", text, own)
            for label, text, own in zip(labels, texts, marks, strict=True)
        ]

    def _versions(self, texts: Sequence[str], errors: Sequence[MarkedError], lone_label: str) -> list[Json]:
        """Each version of a segment, with what the next has changed and the errors that were marked in it."""
        marks = version_marks(texts)
        for error in errors:
            marks[texts.index(error.before)][error.placed.severity] += _error_spans(error)
        labels = [*["Earlier"] * (len(texts) - 2), "Before", "After"] if len(texts) > 1 else [lone_label]
        return [
            self._text(label, "output", text, own)
            for label, text, own in zip(labels, texts, marks, strict=True)
        ]

    def _text(self, label: str, kind: str, text: str, marks: _Marks) -> Json:
        direction, language = self._scripts[kind]
        placed = {name: utf16_offsets(text, offsets) for name, offsets in marks.items() if offsets}
        described = {"label": label, "kind": kind, "language": language, "marks": placed}
        return described | direction.directed(text)


def _error_spans(error: MarkedError) -> list[int]:
    """What to mark of an error. An omission always gets a gap: after its words, or at the segment's end."""
    start, end = error.span or (len(error.before),) * 2
    is_gap = _is_omission(error) or (error.span is not None and start == end)
    return [start, end] * (start < end) + [end, end] * is_gap


def _is_omission(error: MarkedError) -> bool:
    return standard_name(error.placed.category) == OMISSION


def _error(error: MarkedError) -> Json:
    placed = error.placed
    return {
        "category": placed.category,
        "severity": placed.severity,
        "penalty": error.penalty,
        "status": placed.status,
        "text": error.before[slice(*error.span)] if error.span else "",
        "inSource": placed.source.text if placed.source else "",
        "rater": placed.rater,
        "comment": placed.comment,
    }


def _remarks(rated: RatedSegment) -> list[Json]:
    """The comments of raters who have found nothing wrong."""
    approvals = (each.placed for each in rated.ratings if each.placed.is_approval)
    return [
        {"category": "No error", "rater": each.rater, "comment": each.comment}
        for each in approvals
        if each.comment
    ]
