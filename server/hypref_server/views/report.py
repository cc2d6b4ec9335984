"""The JSON that the terminal prints and the server answers with."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from hypref.metrics.base import Score
from hypref.scorer import Scorer, plain_scores
from hypref.text.excerpts import in_words, plural
from hypref_server import Json
from hypref_server.engine.joins.by_id import can_join
from hypref_server.engine.joins.by_time import join_times
from hypref_server.engine.sides import Side, Sides
from hypref_server.files.document import Place
from hypref_server.formats.folder import Folder
from hypref_server.formats.key_names import listed
from hypref_server.formats.segments import Segments
from hypref_server.project.pairing.pair import Pair

if TYPE_CHECKING:  # `hypref score` needs none of these for plain files
    from hypref_server.annotations.review import Review
    from hypref_server.checks.base import Finding
    from hypref_server.engine.evaluation import Evaluation

_JOINS = {"position": ", paired by position", "id order": ", paired in the order of the ids"}


def unscored_report(pair: Pair, notices: list[str]) -> Json:
    """The report of a pair that has no scores, which has every key of one that has."""
    return {
        "hypothesis": str(pair.hypothesis),
        "references": [str(path) for path in pair.references],
        "source": str(pair.source) if pair.source else None,
        "segments": 0,
        "reading": None,
        "complete": False,
        "doubtful": False,
        "corpus": {},
        "pending": [],
        "notices": notices,
    }


def scores_report(
    pair: Pair, sides: Sides, segments: int, scores: Mapping[str, Score], notices: list[str], doubtful: bool
) -> Json:
    """The report of a pair whose scores are complete and final, however they were worked out."""
    unscored = unscored_report(pair, notices)
    return unscored | {
        "references": [str(path) for path in sides.reference_paths()],
        "source": str(sides.worded_source.path) if sides.worded_source else unscored["source"],
        "segments": segments,
        "reading": reading_report(sides),
        "complete": True,
        "doubtful": doubtful,
        "corpus": plain_scores(scores),
    }


def corpus_report(pair: Pair, evaluation: Evaluation) -> Json:
    """The report of an evaluation as it stands, with the metrics that are still pending."""
    scores, count = evaluation.corpus_scores(), evaluation.matching.count
    report = scores_report(pair, evaluation.sides, count, scores, evaluation.notices(), evaluation.doubtful)
    pending = [name for name in scores if not evaluation.settled or getattr(scores[name], "pending", False)]
    return report | {"complete": evaluation.complete, "pending": pending}


def scored_lines(evaluation: Evaluation) -> Iterator[tuple[int, int, str | None, Mapping[str, Score]]]:
    """Each segment's number, line, id and scores, as they are at this call, however late they are drawn."""
    segments = evaluation.sides.hypothesis.segments
    rows = evaluation.rows[: evaluation.matching.count]
    places = [(segments.line_number(index), segments.id(index)) for index in range(len(rows))]
    unpaired = {name: Score(None, score.signature) for name, score in evaluation.corpus_scores().items()}
    return (
        (number, *place, evaluation.maker.line_scores(row) if row else unpaired)
        for number, (row, place) in enumerate(zip(rows, places, strict=True), start=1)
    )


def line_report(segment: int, line: int, id: str | None, scores: Mapping[str, Score]) -> Json:
    """One segment's scores as JSON."""
    return {"segment": segment, "line": line, "id": id, "scores": plain_scores(scores)}


def finding_places(segments: Segments, index: int | None, finding: Finding) -> tuple[Place, Place]:
    """Where a finding starts and ends in the file."""
    if finding.span or index is None:
        return finding.span or (Place(0, 0), Place(0, 0))
    length = len(segments.texts[index])  # a long line's findings lag behind its text
    return segments.place(index, min(finding.start, length)), segments.place(index, min(finding.end, length))


def finding_reports(evaluation: Evaluation, review: Review, own: Iterable[tuple[int, Finding]]) -> list[Json]:
    """The segments' `own` findings as JSON, with the file's and the annotations, in the order of the file."""
    from hypref_server.views.annotation_text import annotation_finding, review_findings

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


def status_rows(
    scorer: Scorer, scores: Mapping[str, Score], earlier: Mapping[str, Score] | None
) -> list[Json]:
    """Each metric's corpus score as a status bar words it, with its change since the `earlier` scores."""
    return [
        {
            "brief": metric.wording.corpus_brief(scores[name]),
            "change": metric.wording.corpus_change(earlier[name], scores[name]) if earlier else "",
            "detail": metric.wording.corpus_describe(scores[name]),
            "signature": scores[name].signature,
            "headline": metric in scorer.headline,
        }
        for name, metric in scorer.metrics.items()
    ]


def reading_report(sides: Sides) -> Json:
    """How each of a pair's files was read and joined, for each of its roles, and in words as `summary`."""
    references = {side.reading: side for side in sides.references}.values()
    source = sides.worded_source
    roles = [("hypothesis", sides.hypothesis), *(("reference", side) for side in references)]
    roles += [("source", source)] if source else []
    described = [_described(sides, side, role) for role, side in roles]
    return {
        "hypothesis": described[0],
        "references": described[1 : len(references) + 1],
        "source": described[-1] if source else None,
        "summary": [*_summary(sides, roles), *_recut_summary(sides)],
    }


def _described(sides: Sides, side: Side, role: str) -> Json:
    return {
        "file": str(side.path),
        "format": side.reading.format,
        "keys": _keys(side, role),
        "id_keys": list(side.reading.keys.id),
        "system": side.reading.system,
        "joined_by": None if role == "hypothesis" else _joined_by(sides, side),
    }


def _keys(side: Side, role: str) -> list[str]:
    keys = side.reading.keys
    names = {"hypothesis": [keys.hypothesis], "reference": keys.references, "source": [keys.source]}
    return list(filter(None, names[role]))


def _joined_by(sides: Sides, side: Side) -> str:
    own = sides.hypothesis
    if side.reading is own.reading:
        return "record"
    if own.recut and side.reading is own.recut.reference.reading:
        return "time" if own.recut.goes_by_time else "resegmenting"
    if side is sides.source and join_times(sides):
        return "time"
    if not can_join(own, side):
        return "position"
    lacks_ids = side.segments.ids is None or own.segments.ids is None
    is_numbered = side.reading.traits.numbered or own.reading.traits.numbered
    return "id order" if side.id_order or (lacks_ids and is_numbered) else "id"


def _summary(sides: Sides, roles: Sequence[tuple[str, Side]]) -> Iterator[str]:
    """How the files were read: a line for each, or one for all if they are plain."""
    if all(side.reading.traits.plain for _, side in roles):
        read = sides.hypothesis.document
        files = len(read.files) if isinstance(read, Folder) else 0
        what, how = (f" in {plural(files, 'file')}", "file name and ") if files else ("", "")
        paired = len(roles) > 1 and not sides.hypothesis.recut
        yield f"Read as plain lines{what}" + (f", paired by {how}position." if paired else ".")
        return
    for reading in dict.fromkeys(side.reading for _, side in roles):
        own = [(role, side) for role, side in roles if side.reading is reading]
        held = [f"{role} in {listed(keys)}" if (keys := _keys(side, role)) else role for role, side in own]
        side = own[0][1]
        name, system = sides.name(side), _system_words(side)
        yield f"Read {name} as {reading.format}{system}: {in_words(held)}{_join_words(sides, side)}."


def _recut_summary(sides: Sides) -> Iterator[str]:
    if recut := sides.hypothesis.recut:
        count = len(recut.stretches.shared)
        within = f" within each of {count} recordings or documents" if count > 1 else ""
        how = "by time" if recut.goes_by_time else f"with the fewest word errors{within}"
        wanted = plural(len(recut.texts), "segment")
        yield f"Resegmented to the {wanted} of {sides.name(recut.reference)}, {how}."


def _system_words(side: Side) -> str:
    system, key = side.reading.system, side.reading.keys.system
    return f" ({key or 'system'} {listed([system])})" if system else ""


def _join_words(sides: Sides, side: Side) -> str:
    how = _joined_by(sides, side)
    if how != "id":
        return ", paired by time" if how == "time" and side is sides.source else _JOINS.get(how, "")
    own, theirs = (listed(each.reading.keys.id) or "id" for each in (side, sides.hypothesis))
    return f", joined by {own}" + ("" if theirs in (own, "id") else f" to {theirs}")
