"""A review's annotations and progress, as notes on a report's lines."""

from bisect import bisect_left
from typing import NamedTuple

from hypref.text.excerpts import plural
from hypref_server import Json
from hypref_server.annotations.listing import Placed, Progress
from hypref_server.annotations.review import Review
from hypref_server.files.utf16 import utf16_offsets
from hypref_server.formats.segments import Segments
from hypref_server.views.review.annotation_text import error_counts


class ReviewNotes(NamedTuple):
    """A review as the page shows it: a line of progress, and notes on the table's lines."""

    summary: str  # empty if there is no review
    by_segment: dict[int, Json]  # further keys for these lines of the table
    orphans: list[Json]


def review_notes(review: Review) -> ReviewNotes:
    by_segment: dict[int, Json] = {}
    judged = filter(review.is_reviewed, range(review.evaluation.matching.count))
    for index in sorted([*judged, *review.changed()]):
        notes = annotation_notes(review, index)
        state: Json = {"changed" if review.is_changed(index) else "reviewed": True}
        by_segment[index] = state | {"annotations": notes} if notes else state
    orphans = [_annotation_note(p) for p in review.placed() if p.segment is None and _says_something(p)]
    summary = _review_summary(review.progress()) if by_segment or orphans else ""
    return ReviewNotes(summary, by_segment, orphans)


def annotation_notes(review: Review, index: int) -> list[Json]:
    """The notes for a segment's annotations."""
    segments = review.evaluation.sides.hypothesis.segments
    shown = filter(_says_something, review.on_segment(index))
    return [_annotation_note(placed) | _annotation_span(placed, segments, index) for placed in shown]


def suggestion_notes(review: Review, index: int) -> list[Json]:
    """The notes for the suggestions on a segment that await a decision."""
    segments, pending = review.evaluation.sides.hypothesis.segments, review.pending()
    start, stop = (bisect_left(pending, at, key=lambda each: each.segment or 0) for at in (index, index + 1))
    return [
        _annotation_note(each)
        | _annotation_span(each, segments, index)
        | {"title": f"Suggested: {each.category} · {each.severity}", "mark": "suggested"}
        for each in pending[start:stop]
    ]


def _says_something(placed: Placed) -> bool:
    """Whether an annotation needs a note. For a bare “nothing wrong”, the line's tick is enough."""
    return bool(placed.comment) or not placed.is_approval


def _annotation_note(placed: Placed) -> Json:
    if placed.is_approval:
        return {"title": "No error", "tone": "fixed", "kinds": [], "comment": placed.comment}
    is_edited = placed.state == "fixed"
    return {
        "title": " · ".join([placed.category, placed.severity, *[placed.status] * is_edited]),
        "tone": "fixed" if is_edited else "annotation",
        "kinds": [placed.category, placed.severity.capitalize(), placed.status.capitalize()],
        "text": placed.text,
        "comment": placed.comment,
    }


def _annotation_span(placed: Placed, segments: Segments, index: int) -> Json:
    """The part of an open annotation that lies in this segment."""
    if placed.state != "open" or placed.is_approval or not placed.start or not placed.end:
        return {}
    text, first, last = segments.texts[index], segments.find(placed.start), segments.find(placed.end)
    start = first[1] if first and first[0] == index else 0
    end = last[1] if last and last[0] == index else len(text)
    return {"span": utf16_offsets(text, [start, end]), "mark": "annotated"}


def _review_summary(progress: Progress) -> str:
    counts = error_counts(progress)
    parts = [
        f"{progress.reviewed} of {plural(progress.segments, 'segment')} reviewed",
        *([f"{progress.changed} changed since review"] if progress.changed else []),
        f"errors: {counts}" if counts else "no errors",
    ]
    if progress.mqm is not None:
        differs = progress.mqm_open not in (None, progress.mqm)
        left = f", {progress.mqm_open:.2f} still open in the reviewed segments" if differs else ""
        parts.append(f"MQM {progress.mqm:.2f}{left} (mean penalty per reviewed segment)")
    return " · ".join(parts)
