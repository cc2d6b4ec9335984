"""Where findings are in their file, and their JSON."""

from collections.abc import Iterable
from pathlib import Path

from hypref_server import Json
from hypref_server.annotations.review import Review
from hypref_server.checks.base import Finding
from hypref_server.engine.evaluation import Evaluation
from hypref_server.files.document import Place
from hypref_server.formats.segments import Segments
from hypref_server.views.review.annotation_text import annotation_finding, review_findings


def finding_places(segments: Segments, index: int | None, finding: Finding) -> tuple[Place, Place]:
    """Where a finding starts and ends in the file."""
    if finding.span or index is None:
        return finding.span or (Place(0, 0), Place(0, 0))
    length = len(segments.texts[index])  # a long line's findings lag behind its text
    return segments.place(index, min(finding.start, length)), segments.place(index, min(finding.end, length))


def finding_reports(evaluation: Evaluation, review: Review, own: Iterable[tuple[int, Finding]]) -> list[Json]:
    """The segments' `own` findings as JSON, with the file's and the annotations, in the order of the file."""
    hypothesis = evaluation.sides.hypothesis
    found = [*evaluation.file_findings(drafting=False), *own]
    found += [(None, each) for each in review_findings(review)]
    placed = [(index, each, finding_places(hypothesis.segments, index, each)) for index, each in found]
    placed += [
        (each.segment, annotation_finding(each), (each.start, each.end))
        for each in review.placed()
        if each.start and each.end
    ]
    reports = []
    for index, finding, places in placed:
        segment: Json = {} if index is None else {"segment": index + 1, "id": hypothesis.segments.id(index)}
        if index is None and finding.code in ("missing-id", "duplicate-id"):
            segment = {"id": finding.subject}
        reports.append(finding_report(hypothesis.path, finding, *places) | segment)
    return sorted(reports, key=lambda report: (report["line"], report["start"]))


def finding_report(path: Path, finding: Finding, start: Place, end: Place) -> Json:
    """A finding as JSON, without its segment."""
    return {
        "file": str(path),
        "segment": None,
        "id": None,
        "line": start.line + 1,
        "start": start.column,
        "end_line": end.line + 1,
        "end": end.column,
        "code": finding.code,
        "severity": finding.severity,
        "message": finding.message,
    } | ({} if finding.confidence is None else {"confidence": finding.confidence})
