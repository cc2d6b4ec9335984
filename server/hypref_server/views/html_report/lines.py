"""The data that report.js draws the table from.

A line names its texts by their places in one list, so that a reference is stored once for all systems.
Offsets count UTF-16 units, as JavaScript does, and spans are flat: start, end, start, end.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from hypref.scorer import Scorer
from hypref.segment import Segment
from hypref.text.excerpts import plural
from hypref.text.rules import Token
from hypref.text.words import SAMPLE_SEGMENTS
from hypref_server import Json
from hypref_server.analysis.comparison.causes import segment_findings
from hypref_server.annotations.mqm import NO_ERROR, standard_name
from hypref_server.annotations.review import Placed, Progress, Review
from hypref_server.checks.base import Finding
from hypref_server.checks.registry import TITLES
from hypref_server.engine.evaluation import Evaluation, baseline_index
from hypref_server.engine.explaining import differing_runs
from hypref_server.engine.rows import Row, segment_of
from hypref_server.engine.segment_findings import is_notable
from hypref_server.engine.sides import Side
from hypref_server.errors import InputError
from hypref_server.formats.segments import Segments
from hypref_server.views.annotation_text import error_counts
from hypref_server.views.difference import extent
from hypref_server.views.order_tree import Branch, outline
from hypref_server.views.safe_text import is_right_to_left

_SAMPLE_CHARACTERS = 200  # of each segment


class TextTable:
    """The page's texts, each stored once, and which of them read from right to left."""

    def __init__(self) -> None:
        self.places: dict[str, int] = {}
        self.right_to_left: list[int] = []
        self._directions: dict[Side, bool] = {}

    def add(self, text: str, side: Side) -> int:
        if text not in self.places:
            if not text.isascii() and self._reads_leftward(text, side):
                self.right_to_left.append(len(self.places))
            self.places[text] = len(self.places)
        return self.places[text]

    def _reads_leftward(self, text: str, side: Side) -> bool:
        """Whether a text is right-to-left. In a Hebrew file, Latin names with one Hebrew word still are."""
        if side not in self._directions:
            sample = (line[:_SAMPLE_CHARACTERS] for line in side.segments.texts[:SAMPLE_SEGMENTS])
            self._directions[side] = is_right_to_left("".join(sample))
        return any(map(is_right_to_left, text)) if self._directions[side] else is_right_to_left(text)


def table_lines(evaluation: Evaluation, baseline: Evaluation, texts: TextTable) -> list[Json]:
    """The table's data for each segment of a system. Keys whose values would be empty are left out."""
    sides, segments, lines = evaluation.sides, evaluation.sides.hypothesis.segments, []
    for index, findings in enumerate(segment_findings(evaluation)):
        row = evaluation.rows[index]
        if row is None:
            raise InputError(
                f"A report needs a reference for each segment, and {segments.id(index)!r} has none."
            )
        source = row.texts.source
        line = {
            "line": segments.place(index, 0).line + 1,
            "id": segments.id(index),
            "baseline": None if evaluation is baseline else baseline_index(evaluation, baseline, index),
            "text": texts.add(row.texts.hypothesis, sides.hypothesis),
            "references": list(map(texts.add, row.texts.references, sides.references)),
            "source": texts.add(source, sides.source) if source is not None and sides.source else None,
            **_scores(evaluation.scorer, row),
            "findings": [_finding_note(row.texts.hypothesis, each) for each in findings if is_notable(each)],
        }
        lines.append({key: value for key, value in line.items() if value not in (None, [])})
    return lines


def _scores(scorer: Scorer, row: Row) -> Json:
    segment = segment_of(row.texts)
    scores = scorer.line_scores(memoryview(row.statistics).cast("d").tolist(), segment)
    alignment = scorer.wer.explain(segment)
    runs = differing_runs(alignment) if scorer.setup.references != "0" else []
    figures = ((metric, metric.figure(scores[metric.name])) for metric in scorer.metrics.values())
    return {
        "figures": [
            None if f is None else round(f * metric.wording.scale, metric.wording.digits)
            for metric, f in figures
        ],
        "edits": row.edits,
        "closest": alignment.reference,
        "own": _spans(segment.hypothesis, alignment.hypothesis_tokens, (here for here, _ in runs)),
        "wanted": _spans(
            segment.references[alignment.reference], alignment.reference_tokens, (there for _, there in runs)
        ),
        "tree": _tree(scorer, segment),
    }


def _spans(text: str, tokens: Sequence[Token], runs: Iterable[range]) -> list[int]:
    return _utf16_offsets(text, [at for run in runs if run for at in extent(tokens, run)])


def _utf16_offsets(text: str, offsets: list[int]) -> list[int]:
    if max(text, default="") <= "\uffff":
        return offsets
    return [len(text[:offset].encode("utf-16-le", "surrogatepass")) // 2 for offset in offsets]


def _finding_note(text: str, finding: Finding) -> Json:
    note: Json = {
        "title": TITLES.get(finding.code, finding.code),
        "tone": finding.severity,
        "message": finding.message,
    }
    # An underline from end to end points at nothing, and hides those that do.
    is_part = 0 < finding.end - finding.start < len(text.strip())
    return note | {"span": _utf16_offsets(text, [finding.start, finding.end])} if is_part else note


def _tree(scorer: Scorer, segment: Segment) -> Json | None:
    """A line's permutation tree, if something has moved: in order, it would be one row of the words."""
    for metric in scorer.order_metrics:
        if metric.moves(segment):
            order = metric.explain(segment)
            if root := outline(order, segment.hypothesis):
                return {"reference": order.reference, "moved": len(order.moves), "root": _branch(root)}
    return None


def _branch(branch: Branch) -> list[object]:
    """A branch as a list: the label, whether it is marked, and a node's children or a leaf's ranks."""
    return [branch.label, int(branch.marked), list(map(_branch, branch.children)) or branch.ranks]


class ReviewNotes(NamedTuple):
    """A review as the page shows it: a line of progress, and notes on the table's lines."""

    summary: str  # empty if there is no review
    by_segment: dict[int, Json]  # further keys for these lines of the table
    orphans: list[Json]


def review_notes(review: Review) -> ReviewNotes:
    segments = review.evaluation.sides.hypothesis.segments
    by_segment: dict[int, Json] = {}
    judged = filter(review.is_reviewed, range(review.evaluation.matching.count))
    for index in sorted([*judged, *review.changed()]):
        shown = filter(_says_something, review.on_segment(index))
        notes = [_annotation_note(placed) | _annotation_span(placed, segments, index) for placed in shown]
        state: Json = {"changed" if review.is_changed(index) else "reviewed": True}
        by_segment[index] = state | {"annotations": notes} if notes else state
    orphans = [_annotation_note(p) for p in review.placed() if p.segment is None and _says_something(p)]
    summary = _review_summary(review.progress()) if by_segment or orphans else ""
    return ReviewNotes(summary, by_segment, orphans)


def _is_approval(placed: Placed) -> bool:
    return standard_name(placed.category) == NO_ERROR


def _says_something(placed: Placed) -> bool:
    """Whether an annotation needs a note. For a bare “nothing wrong”, the line's tick is enough."""
    return bool(placed.comment) or not _is_approval(placed)


def _annotation_note(placed: Placed) -> Json:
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


def _annotation_span(placed: Placed, segments: Segments, index: int) -> Json:
    """The part of an open annotation that lies in this segment."""
    if placed.state != "open" or _is_approval(placed) or not placed.start or not placed.end:
        return {}
    text, first, last = segments.texts[index], segments.find(placed.start), segments.find(placed.end)
    start = first[1] if first and first[0] == index else 0
    end = last[1] if last and last[0] == index else len(text)
    return {"span": _utf16_offsets(text, [start, end])}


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
