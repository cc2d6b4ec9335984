"""Annotations as JSON: the objects of `annotations list`, and JSON Lines that hold the whole record too."""

from collections import Counter
from collections.abc import Iterator, Sequence

from hypref_server import Json
from hypref_server.annotations.anchoring.placing import selection
from hypref_server.annotations.exchange.incoming import (
    RATER_KEYS,
    Incoming,
    IncomingFile,
    choose_system,
    content_id,
)
from hypref_server.annotations.exchange.wmt_tsv import column_key
from hypref_server.annotations.listing import Placed
from hypref_server.annotations.mqm import imported_category
from hypref_server.annotations.review import Review
from hypref_server.annotations.store.ledger import Ledger, written_by_newer
from hypref_server.annotations.store.records import (
    VERSION,
    Anchor,
    field,
    json_line,
    new_annotation,
    parse_json,
    read_record,
)
from hypref_server.annotations.store.shared_texts import REFERENCE, with_held_texts
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.sides import Side
from hypref_server.errors import InputError
from hypref_server.files.document import Place

_EDITABLE = ("id", "category", "severity", "comment", "rater")
_PLACE = ("line", "start", "end_line", "end")
_REPORTED = {*_EDITABLE, *_PLACE, "segment", "text", "state", "verified", "source_span", "version", "record"}
# Another program's keys of these names would mean something else in a sidecar.
_RESERVED = {
    *_PLACE,
    "segment",
    "type",
    "format",
    "anchor",
    "about",
    "wmt",
    "verbatim",
    "confirmed",
    "verified",
}


def annotation_report(placed: Placed) -> Json:
    """An annotation as JSON. An orphan has no place, so its five numbers are null."""
    start, end = placed.start, placed.end
    optional = {"verified": placed.verified, "source_span": placed.source and placed.source._asdict()}
    return {
        "id": placed.id,
        "segment": None if placed.segment is None else placed.segment + 1,
        "line": start.line + 1 if start else None,
        "start": start.column if start else None,
        "end_line": end.line + 1 if end else None,
        "end": end.column if end else None,
        "text": placed.text,
        "category": placed.category,
        "severity": placed.severity,
        "comment": placed.comment,
        "state": placed.state,
        "rater": placed.rater or None,
    } | {key: value for key, value in optional.items() if value}


def suggestion_report(placed: Placed) -> Json:
    report = {key: value for key, value in annotation_report(placed).items() if key not in ("rater", "state")}
    return report | {"origin": placed.suggested_by, "confidence": placed.confidence}


def write_json_lines(review: Review) -> Iterator[str]:
    """A review as JSON Lines: its annotations, and then its other records but for dismissals."""
    records = review.sidecar.records
    reports = [annotation_report(placed) for placed in review.placed()]
    reports += [{"id": each.id} for each in records.values() if each.kind not in ("annotation", "dismissal")]
    whole = ((report, records[report["id"]]) for report in reports)
    return (
        json_line(report | {"version": record.version, "record": record.standalone}) + "\n"
        for report, record in whole
    )


def read_json_lines(
    lines: Sequence[str], name: str, system: str | None, evaluation: Evaluation
) -> IncomingFile:
    """Reads an export, a sidecar, or another program's objects with the keys of `annotations list`."""
    ledger, draft = Ledger(f"{line}\n" for line in lines), evaluation.sides.hypothesis
    if ledger.version > VERSION:
        raise InputError(f"{written_by_newer(name, ledger.version)} Upgrade hypref.")
    incoming = [Incoming(record, anchored=True) for record in ledger.records().values()]
    seen: Counter[str] = Counter()
    for number, line in enumerate(ledger.lines, start=1):
        try:
            if line.parse_error:
                fields = parse_json(str(line.text).lstrip("\ufeff"))
                if line.missing or (isinstance(fields, dict) and fields.get("type") == REFERENCE):
                    raise ValueError(line.parse_error)
                incoming.append(_incoming(fields, draft, seen))
        except (ValueError, InputError) as error:
            raise InputError(f"{name}, line {number} cannot be read: {str(error).rstrip('.')}.") from error
    foreign = (row.record.fields for row in incoming if not row.anchored)
    systems = {str(fields["system"]): [""] for fields in foreign if "system" in fields}
    system, _ = choose_system(name, system, systems, evaluation)
    chosen = [
        row
        for row in incoming
        if row.anchored or system in (None, str(row.record.fields.get("system", system)))
    ]
    presumed = [f"{name} only presumes that {ledger.owner} made those that name no rater."]
    return IncomingFile(chosen, len(incoming) - len(chosen), presumed if ledger.ownership.presumed else ())


def _incoming(fields: object, draft: Side, seen: Counter[str]) -> Incoming:
    if not isinstance(fields, dict) or isinstance(fields.get("anchor"), dict):
        return Incoming(read_record(fields), anchored=True)
    if isinstance(fields.get("record"), dict):
        if field(fields, "version", int, VERSION) > VERSION:
            raise ValueError("it was written by a newer hypref")
        edits = {key: fields[key] for key in _EDITABLE if key in fields} | _further(fields, _REPORTED)
        if edits.get("rater", "") is None and field(fields, "record", dict).get("rater"):
            del edits["rater"]  # it is presumed, and so is not listed
        return Incoming(read_record(with_held_texts(field(fields, "record", dict) | edits)), anchored=True)
    if "annotations" in fields:
        raise ValueError("it is the output of `annotations list`; use `annotations export --format jsonl`")
    anchor, span = _marked(fields, draft)
    content = content_id(sorted(fields.items()), seen)
    identity = _name(fields, "id") or content
    category = imported_category(field(fields, "category", str))
    severity = field(fields, "severity", str).strip().lower()
    spelt = {column_key(key): key for key in fields}
    rater = next(filter(None, (_name(fields, spelt.get(key, key)) for key in RATER_KEYS)), "")
    comment = field(fields, "comment", str, "")
    record = new_annotation(identity, anchor, span, category, severity, comment, rater)
    # A place that the draft lacks is all that tells what was meant.
    used = {*_EDITABLE, "text", *(_PLACE if anchor.total else ())}
    record |= with_held_texts(_further(fields, used))
    return Incoming(read_record(record), False, content, at=anchor.index if anchor.total else None)


def _name(fields: Json, key: str) -> str:
    """An id or a rater as text, since these are often numbered."""
    return str(fields[key]) if type(fields.get(key)) is int else field(fields, key, str, "").strip()


def _further(fields: Json, used: set[str]) -> Json:
    return {
        f"imported_{key}" if key in _RESERVED else key: value
        for key, value in fields.items()
        if key not in used
    }


def _marked(fields: Json, draft: Side) -> tuple[Anchor, tuple[int, int]]:
    """The anchor and span at an object's place. A text that is not there stands for its lost segment."""
    text = field(fields, "text", str, "")
    lost = Anchor(max(0, field(fields, "line", int, 1) - 1), (text,)), (0, len(text))
    if fields.get("line") is None and text:
        return lost
    line = field(fields, "line", int)
    start = Place(line - 1, field(fields, "start", int))
    end = Place(field(fields, "end_line", int, line) - 1, field(fields, "end", int))
    lines = draft.document.lines
    if not 0 <= start.line < len(lines) or start.column > len(lines[start.line]):
        return lost
    try:
        index, texts, span = selection(draft, start, end)
    except InputError:
        return lost
    anchor = Anchor(index, texts, total=len(draft.segments.texts))
    return (anchor, span) if fields.get("text") in (None, anchor.text[slice(*span)]) else lost
