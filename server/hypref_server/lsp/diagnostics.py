"""Findings as the JSON of diagnostics, few enough for an editor to draw."""

import json
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import NamedTuple

from hypref.text.excerpts import naming_reference, plural
from hypref.text.words import is_word_character
from hypref_server.annotations.listing import Placed
from hypref_server.checks.base import SEVERITIES, Finding, Severity
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.segment_findings import MOST_OF_ONE_SEGMENT, is_notable
from hypref_server.engine.sides import Side
from hypref_server.files.document import Document, Place
from hypref_server.lsp.editor import Editor
from hypref_server.views.findings.finding_reports import finding_places
from hypref_server.views.review.annotation_text import annotation_finding, review_findings
from hypref_server.views.safe_text import printable
from hypref_server.views.segment.baseline_text import baseline_doubt
from hypref_server.workspace.documents import OpenFile
from hypref_server.workspace.session import Session

# VS Code draws only the first 500 diagnostics of a file. This leaves room for those about the whole file.
_LIMIT = 440
_MOST_ABOUT_FILE, _MOST_IDS = 50, 12
_SPARE = 8  # what remains of the 500, for segments that are typed in


class _Marks(NamedTuple):
    """The diagnostics on segments, in the order of the file: a group for each segment and severity."""

    groups: list[list[str]]
    segments: list[int]
    left_out: Mapping[Severity, int]


class Diagnostics:
    """The diagnostics of one hypothesis. Each segment's JSON is kept, so that only news is encoded."""

    def __init__(self, editor: Editor, file: OpenFile) -> None:
        self._editor = editor
        self._file, self._document = file, file.document
        self._layout: object = None
        self._references: Sequence[str] = ()  # their labels
        self._marks = _Marks([], [], {})
        self._encoded: dict[object, list[str]] = {}
        self._encoded_annotations: dict[tuple[Placed, str, str], str] = {}

    def encode(self, session: Session) -> str:
        if session.problem:
            span = session.problem.span or (Place(0, 0), Place(0, len(self._document.lines[0])))
            return f"[{self._encode(session.problem, *span)}]"
        if (evaluation := session.evaluation) is None:
            return "[]"
        self._references = evaluation.sides.reference_labels()
        self._marks = self._choose(evaluation, session.view(), _room(session))
        return self._join(session, evaluation)

    def amend(self, session: Session, evaluation: Evaluation, index: int) -> str | None:
        """Encodes just the one segment whose text has changed since the last time: the other marks stay.

        None if it takes `encode` after all.
        """
        groups, segments, _ = self._marks
        start, stop = bisect_left(segments, index), bisect_right(segments, index)
        findings = evaluation.findings(index)
        too_many = len(findings) > sum(map(len, groups[start:stop])) + _SPARE
        if too_many or self._layout != self._layout_of(evaluation):
            return None
        present = {finding.severity for finding in findings}
        own = [self._group(evaluation, index, severity) for severity in SEVERITIES if severity in present]
        groups[start:stop], segments[start:stop] = own, [index] * len(own)
        while sum(map(len, groups)) > _room(session) + _SPARE:
            farthest = 0 if index - segments[0] > segments[-1] - index else -1
            del groups[farthest], segments[farthest]
        return self._join(session, evaluation)

    def _join(self, session: Session, evaluation: Evaluation) -> str:
        marks, annotations = list(chain.from_iterable(self._marks.groups)), _annotations_in(session)
        shown = _around(annotations, session.view(), max(0, _LIMIT - len(marks)))
        diagnostics = [*self._about_file(session, evaluation), *marks, *self._annotations(shown)]
        left_out = {severity: count for severity, count in self._marks.left_out.items() if count}
        if hidden := len(annotations) - len(shown):
            left_out["information"] = left_out.get("information", 0) + hidden
        if left_out:
            end = Place(len(self._document.lines) - 1, len(self._document.lines[-1]))
            diagnostics.append(self._encode(_left_out(left_out), end, end))
        return f"[{','.join(diagnostics)}]"

    def _about_file(self, session: Session, evaluation: Evaluation) -> Iterator[str]:
        found = evaluation.file_findings(drafting=True, most_ids=_MOST_IDS)
        for index, finding in islice(found, _MOST_ABOUT_FILE):
            if finding.code == "line-count":
                finding = finding._replace(message=finding.message + session.line_count_remark)
            yield self._on_segment(evaluation, index, finding)

        about_file = review_findings(session.review) if session.review else []
        if session.baseline_problem:
            about_file.append(Finding("unreadable", "warning", session.baseline_problem))
        elif doubt := baseline_doubt(evaluation, session.baseline):
            about_file.append(Finding("line-count", "warning", doubt))
        yield from (self._on_segment(evaluation, None, finding) for finding in about_file)

    def _choose(self, evaluation: Evaluation, view: Sequence[range], room: int) -> _Marks:
        layout = self._layout_of(evaluation)
        earlier = self._encoded if layout == self._layout else {}
        chosen, left_out, crowded = evaluation.segment_findings.select(view, room)
        segments = [index for index, _ in chosen]
        if not self._editor.hover_has_diagnostics:
            evaluation.maker.word(
                [evaluation.rows[index] for index, severity in chosen if severity == "hint"]
            )
        # Which of a crowded segment's findings are shown depends on where in it the user is.
        focus = dict.fromkeys(crowded, self._file.focus)
        stamps = evaluation.segment_findings.stamps(segments)
        surroundings = map(self._surroundings(evaluation), segments)
        keys = list(zip(chosen, stamps, surroundings, map(focus.get, segments), strict=True))
        groups = [earlier.get(key) or self._group(evaluation, *key[0]) for key in keys]
        self._layout, self._encoded = layout, dict(zip(keys, groups, strict=True))
        return _Marks(groups, segments, left_out)

    def _layout_of(self, evaluation: Evaluation) -> object:
        """All that a diagnostic depends on, besides its segment's findings and surroundings."""
        sides = evaluation.sides
        return (
            evaluation.layout,
            evaluation.reference_edits,
            [side.document.revision for side in sides.references if side.document is not self._document],
            [side.document.carriage_returns for side in sides],
        )

    def _surroundings(self, evaluation: Evaluation) -> Callable[[int], object]:
        """Gives where a segment and its references in this file start, and the lines that they stand on."""
        sides, lines = evaluation.sides, self._document.lines
        here = [side for side in (sides.hypothesis, *sides.references) if side.document is self._document]
        if all(side.reading.traits.plain for side in here):
            return lines.__getitem__

        def stretch(side: Side, index: int | None) -> object:
            if index is None:
                return None
            start = side.segments.place(index, 0)
            end = side.segments.place(index, len(side.segments.texts[index]))
            return start, *lines[start.line : end.line + 1]

        partner = evaluation.matching.partner_index
        return lambda index: (
            stretch(here[0], index),
            *(stretch(side, partner(side, index)) for side in here[1:]),
        )

    def _group(self, evaluation: Evaluation, index: int, severity: Severity) -> list[str]:
        findings = [finding for finding in evaluation.findings(index) if finding.severity == severity]
        near = self._near_focus(evaluation, index, findings)
        return [self._on_segment(evaluation, index, finding) for finding in near]

    def _near_focus(self, evaluation: Evaluation, index: int, findings: list[Finding]) -> list[Finding]:
        """The findings nearest to where the user is in a segment: a call on one line has thousands."""
        if len(findings) <= MOST_OF_ONE_SEGMENT:
            return findings
        found = evaluation.sides.hypothesis.segments.find(self._file.focus)
        offset = found[1] if found and found[0] == index else 0
        before = sum(finding.start < offset for finding in findings)
        first = max(0, min(before - MOST_OF_ONE_SEGMENT // 4, len(findings) - MOST_OF_ONE_SEGMENT))
        return sorted(findings, key=lambda finding: finding.start)[first : first + MOST_OF_ONE_SEGMENT]

    def _annotations(self, annotations: Sequence[Placed]) -> Iterator[str]:
        earlier, self._encoded_annotations = self._encoded_annotations, {}
        lines = self._document.lines
        for each in annotations:
            if each.start and each.end:
                key = each, lines[each.start.line], lines[each.end.line]
                known = None if self._document.carriage_returns else earlier.get(key)
                encoded = known or self._encode(
                    annotation_finding(each), each.start, each.end, f',"data":{{"id":{json.dumps(each.id)}}}'
                )
                self._encoded_annotations[key] = encoded
                yield encoded

    def _on_segment(self, evaluation: Evaluation, index: int | None, finding: Finding) -> str:
        places = finding_places(evaluation.sides.hypothesis.segments, index, finding)
        if finding.code == "deletion":
            places = gap_at(places[0], self._document.lines[places[0].line])
        above_hover = self._editor.hover_has_diagnostics
        if index is not None and not above_hover:
            finding = evaluation.maker.worded(evaluation.rows[index], finding)
        finding = as_shown(finding, self._references, above_hover)
        related = finding.related
        if related is None:
            return self._encode(finding, *places)
        side = evaluation.sides.references[related.reference]
        there = related.segment
        if there is None and index is not None:
            there = evaluation.matching.partner_index(side, index)
        if there is None:
            return self._encode(finding, *places)
        uri = json.dumps(self._editor.uri(side.path))
        ends = side.segments.place(there, related.start), side.segments.place(there, related.end)
        location = f'{{"uri":{uri},"range":{self._range(side.document, *ends)}}}'
        link = f'{{"location":{location},"message":{_quoted(related.message)}}}'
        return self._encode(finding, *places, f',"relatedInformation":[{link}]')

    def _encode(self, finding: Finding, start: Place, end: Place, more: str = "") -> str:
        """A diagnostic's JSON, in half the time of `json.dumps`: after Enter every mark is new."""
        return (
            f'{{"range":{self._range(self._document, start, end)},'
            f'"severity":{SEVERITIES.index(finding.severity) + 1},"code":"{finding.code}",'
            f'"source":"hypref","message":{_quoted(finding.message)}{more}}}'
        )

    def _range(self, document: Document, start: Place, end: Place) -> str:
        position = self._editor.positions.position
        first, last = position(document, start), position(document, end)
        return (
            f'{{"start":{{"line":{first["line"]},"character":{first["character"]}}},'
            f'"end":{{"line":{last["line"]},"character":{last["character"]}}}}}'
        )


def _quoted(message: str) -> str:
    return json.dumps(message if message.isprintable() else printable(message))


def _room(session: Session) -> int:
    """How many findings on segments can be shown. Annotations may take up to half of the limit."""
    return _LIMIT - min(len(_annotations_in(session)), _LIMIT // 2)


def _annotations_in(session: Session) -> Sequence[Placed]:
    """The annotations and suggestions that have a place in the file."""
    annotations = session.review.marks() if session.review else ()
    return annotations[: bisect_left(annotations, True, key=lambda each: each.start is None)]


def _around(annotations: Sequence[Placed], view: Sequence[range], most: int) -> Sequence[Placed]:
    middle = (view[-1].start + view[-1].stop) // 2 if view else 0
    centre = bisect_left(annotations, middle, key=lambda each: each.segment or 0)
    start = max(0, min(centre - most // 2, len(annotations) - most))
    return annotations[start : start + most]


def _left_out(counts: Mapping[Severity, int]) -> Finding:
    kinds = ", ".join(f"{severity}: {count}" for severity, count in counts.items())
    message = (
        f"{plural(sum(counts.values()), 'more finding')} not shown ({kinds}). "
        "They appear as you scroll, and `hypref check` lists them all."
    )
    # Hints that are out of view are nothing to draw attention to.
    return Finding("left-out", "hint" if list(counts) == ["hint"] else "information", message)


def as_shown(finding: Finding, references: Sequence[str], above_hover: bool) -> Finding:
    """A finding whose link names its reference. `above_hover`, the `score` hint has no figures."""
    if above_hover and not is_notable(finding):
        return finding._replace(message=f"Differs from {'each' if references[1:] else 'the'} reference.")
    if finding.related and references[1:]:
        message = naming_reference(finding.related.message, references[finding.related.reference])
        return finding._replace(related=finding.related._replace(message=message))
    return finding


def gap_at(place: Place, line: str) -> tuple[Place, Place]:
    """What to underline for words that are missing at a place: the space there, or else one character.

    Short of a line's end, editors widen an empty range to the word that it touches, which is a right one.
    """
    if place.column >= len(line):
        return place, place
    start = place.column
    if start > 0 and is_word_character(line[start]) and not is_word_character(line[start - 1]):
        start -= 1
    return Place(place.line, start), Place(place.line, start + 1)
