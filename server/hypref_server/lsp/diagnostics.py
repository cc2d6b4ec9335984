"""Findings as the JSON of diagnostics, few enough for an editor to draw."""

import json
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from hypref.text.excerpts import plural
from hypref_server.annotations.review import Placed
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.finding_index import MOST_OF_ONE_SEGMENT
from hypref_server.files.document import Document, Place
from hypref_server.findings.model import SEVERITIES, Finding, Severity
from hypref_server.formats import DEFAULT_FORMAT
from hypref_server.live.session import Session
from hypref_server.lsp.editor import Editor
from hypref_server.presentation.annotation_text import annotation_finding, review_findings
from hypref_server.presentation.blind import shows_reference
from hypref_server.presentation.report import finding_places
from hypref_server.presentation.safe_text import printable

# VS Code draws only the first 500 diagnostics of a file. This leaves room for those about the whole file.
_LIMIT = 440
_MOST_ABOUT_FILE, _MOST_IDS = 50, 12


class Diagnostics:
    """Of one hypothesis. Remembers each row's JSON, so that a keystroke encodes only its own line."""

    def __init__(self, editor: Editor, document: Document) -> None:
        self._editor = editor
        self._document = document
        self._layout: object = None
        self._encoded: dict[tuple[object, Finding, int], str] = {}
        self._encoded_annotations: dict[tuple[Placed, str, str], str] = {}

    def encode(self, session: Session, view: Sequence[range]) -> str:
        if session.problem:
            span = session.problem.span or (Place(0, 0), Place(0, len(self._document.lines[0])))
            return f"[{self._encode(session.problem, *span)}]"
        return f"[{','.join(self._each(session, session.evaluation, view)) if session.evaluation else ''}]"

    def _each(self, session: Session, evaluation: Evaluation, view: Sequence[range]) -> Iterator[str]:
        for index, finding in islice(
            evaluation.file_findings(drafting=True, most_ids=_MOST_IDS), _MOST_ABOUT_FILE
        ):
            if finding.code == "line-count":
                finding = finding._replace(message=finding.message + session.line_count_remark)
            yield self._on_segment(evaluation, index, finding)

        about_file = review_findings(session.review) if session.review else []
        if session.baseline_problem:
            about_file.append(Finding("unreadable", "warning", session.baseline_problem))
        yield from (self._on_segment(evaluation, None, finding) for finding in about_file)

        # All that a diagnostic's positions depend on, besides its own row and where that starts.
        layout = (
            evaluation.layout,
            self._editor.blind,
            evaluation.reference_edits,
            [s.document.carriage_returns for s in evaluation.sides],
        )
        earlier = self._encoded if layout == self._layout else {}
        self._layout, self._encoded = layout, {}
        links_move = any(side.reading.format != DEFAULT_FORMAT for side in evaluation.sides.references[:1])
        annotations = session.review.placed() if session.review else ()
        annotations = annotations[: bisect_left(annotations, True, key=lambda each: each.start is None)]
        chosen, unchosen = evaluation.select_findings(view, _LIMIT - min(len(annotations), _LIMIT // 2))
        for index, severity in chosen:
            findings = [finding for finding in evaluation.findings(index) if finding.severity == severity]
            setting = self._setting(evaluation, index)
            for finding in self._near_focus(evaluation, index, findings):
                if not (self._editor.blind and shows_reference(finding)):
                    key = setting, finding, evaluation.text_edits if finding.related and links_move else 0
                    self._encoded[key] = earlier.get(key) or self._on_segment(evaluation, index, finding)
                    yield self._encoded[key]
        shown = _around(annotations, view, _LIMIT - len(self._encoded))
        yield from self._annotations(shown)
        left_out: Counter[Severity] = Counter(unchosen)
        left_out += {"information": len(annotations) - len(shown)}
        if self._editor.blind:
            del left_out["hint"]
        if left_out:
            end = Place(len(self._document.lines) - 1, len(self._document.lines[-1]))
            yield self._encode(_left_out(left_out), end, end)

    def _setting(self, evaluation: Evaluation, index: int) -> object:
        """Where a segment starts, and the lines that it stands on."""
        segments, lines = evaluation.sides.hypothesis.segments, self._document.lines
        if evaluation.sides.hypothesis.reading.format == DEFAULT_FORMAT:
            return index, lines[index]
        start, end = segments.place(index, 0), segments.place(index, len(segments.texts[index]))
        return index, start, *lines[start.line : end.line + 1]

    def _near_focus(self, evaluation: Evaluation, index: int, findings: list[Finding]) -> list[Finding]:
        """A call on one line has thousands."""
        if len(findings) <= MOST_OF_ONE_SEGMENT:
            return findings
        hypothesis = evaluation.sides.hypothesis
        found = hypothesis.segments.find(self._editor.files[hypothesis.path].focus)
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
                    annotation_finding(each), each.start, each.end, data={"id": each.id}
                )
                self._encoded_annotations[key] = encoded
                yield encoded

    def _on_segment(self, evaluation: Evaluation, index: int | None, finding: Finding) -> str:
        places = finding_places(evaluation.sides.hypothesis.segments, index, finding)
        related = finding.related
        if related is None or self._editor.blind:
            return self._encode(finding, *places)
        side = evaluation.sides.references[related.reference]
        there = related.segment
        if there is None and index is not None:
            there = evaluation.matching.partner_index(side, index)
        if there is None:
            return self._encode(finding, *places)
        location = self._editor.location(side, there, related.start, related.end)
        link = {"location": location, "message": printable(related.message)}
        return self._encode(finding, *places, relatedInformation=[link])

    def _encode(self, finding: Finding, start: Place, end: Place, **more: Any) -> str:
        diagnostic = {
            "range": self._editor.positions.range(self._document, start, end),
            "severity": SEVERITIES.index(finding.severity) + 1,
            "code": finding.code,
            "source": "hypref",
            "message": printable(finding.message),
        }
        return json.dumps(diagnostic | more)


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
