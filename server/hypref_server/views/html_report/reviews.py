"""A review as the page shows it: a line of progress, and notes on the table's lines."""

from typing import NamedTuple

from hypref.text.excerpts import plural
from hypref_server.annotations.mqm import NO_ERROR, standard_name
from hypref_server.annotations.review import Placed, Progress, Review
from hypref_server.formats.segments import Segments
from hypref_server.views.html_report.lines import utf16_offsets
from hypref_server.views.report import Json


class ReviewNotes(NamedTuple):
    summary: str  # empty if there is no review
    by_segment: dict[int, Json]  # further keys for these lines of the table
    orphans: list[Json]


def review_notes(review: Review) -> ReviewNotes:
    segments = review.evaluation.sides.hypothesis.segments
    by_segment: dict[int, Json] = {}
    judged = filter(review.is_reviewed, range(review.evaluation.matching.count))
    for index in sorted([*judged, *review.changed()]):
        shown = filter(_says_something, review.on_segment(index))
        notes = [_note(placed) | _span(placed, segments, index) for placed in shown]
        state: Json = {"changed" if review.is_changed(index) else "reviewed": True}
        by_segment[index] = state | {"annotations": notes} if notes else state
    orphans = [_note(p) for p in review.placed() if p.segment is None and _says_something(p)]
    return ReviewNotes(_summary(review.progress()) if by_segment or orphans else "", by_segment, orphans)


def _is_approval(placed: Placed) -> bool:
    return standard_name(placed.category) == NO_ERROR


def _says_something(placed: Placed) -> bool:
    """For a bare "nothing wrong", the tick beside the line's number is enough."""
    return bool(placed.comment) or not _is_approval(placed)


def _note(placed: Placed) -> Json:
    if _is_approval(placed):
        return {"title": "No error", "tone": "fixed", "kinds": [], "comment": placed.comment}
    is_fixed = placed.state == "fixed"
    return {
        "title": " · ".join([placed.category, placed.severity, *(["fixed"] if is_fixed else [])]),
        "tone": "fixed" if is_fixed else "annotation",
        "kinds": [placed.category, placed.severity.capitalize(), placed.state.capitalize()],
        "text": placed.text,
        "comment": placed.comment,
    }


def _span(placed: Placed, segments: Segments, index: int) -> Json:
    """The part of an open annotation that lies in this segment."""
    if placed.state != "open" or _is_approval(placed) or not placed.start or not placed.end:
        return {}
    text, first, last = segments.texts[index], segments.find(placed.start), segments.find(placed.end)
    start = first[1] if first and first[0] == index else 0
    end = last[1] if last and last[0] == index else len(text)
    return {"span": utf16_offsets(text, [start, end])}


def _summary(progress: Progress) -> str:
    states = {"open": progress.open, "fixed": progress.fixed, "orphaned": progress.orphaned}
    counts = ", ".join(f"{count} {state}" for state, count in states.items() if count)
    parts = [
        f"{progress.reviewed} of {plural(progress.segments, 'segment')} reviewed",
        *([f"{progress.changed} changed since review"] if progress.changed else []),
        f"errors: {counts}" if counts else "no errors",
    ]
    if progress.mqm is not None:
        left = (
            ""
            if progress.mqm_open in (None, progress.mqm)
            else f", {progress.mqm_open:.2f} still open in the reviewed segments"
        )
        parts.append(f"MQM {progress.mqm:.2f}{left} (mean penalty per reviewed segment)")
    return " · ".join(parts)
