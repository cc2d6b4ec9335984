"""Annotations as JSON: the objects of `annotations list`, and JSON Lines that hold the whole record too."""

from collections import Counter

from hypref_server.annotations.importing import Incoming, content_id
from hypref_server.annotations.ledger import Ledger, newer_version
from hypref_server.annotations.mqm import imported_category
from hypref_server.annotations.placing import selection
from hypref_server.annotations.records import (
    VERSION,
    Anchor,
    Json,
    field,
    json_line,
    new_annotation,
    parse_json,
    read_record,
)
from hypref_server.annotations.review import Placed, Review
from hypref_server.engine.sides import Side
from hypref_server.errors import InputError
from hypref_server.files.document import Place


def annotation_report(placed: Placed) -> Json:
    """An orphan has no place, so its five numbers are null."""
    start, end = placed.start, placed.end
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
    }


def write_json_lines(review: Review) -> str:
    records = review.sidecar.records
    return "".join(
        json_line(annotation_report(placed) | {"version": VERSION, "record": records[placed.id].fields})
        + "\n"
        for placed in review.placed()
    )


def read_json_lines(text: str, name: str, draft: Side) -> list[Incoming]:
    """An export, a sidecar, or another program's objects with the keys of `annotations list`."""
    ledger = Ledger(text)
    if ledger.version > VERSION:
        raise InputError(newer_version(name, ledger.version).partition(" What")[0] + " Upgrade hypref.")
    incoming = [Incoming(record, anchored=True) for record in ledger.records().values()]
    seen: Counter[str] = Counter()
    for number, line in enumerate(ledger.lines, start=1):
        try:
            if line.fault:
                incoming.append(_incoming(parse_json(line.text.lstrip("\ufeff")), draft, seen))
        except (ValueError, InputError) as error:
            raise InputError(f"{name}, line {number} cannot be read: {str(error).rstrip('.')}.") from error
    return incoming


def _incoming(fields: object, draft: Side, seen: Counter[str]) -> Incoming:
    if not isinstance(fields, dict) or "anchor" in fields:
        return Incoming(read_record(fields), anchored=True)
    if field(fields, "version", int, VERSION) > VERSION:
        raise ValueError("it was written by a newer hypref")
    if "record" in fields:
        edits = {key: fields[key] for key in ("id", "category", "severity", "comment") if key in fields}
        return Incoming(read_record(field(fields, "record", dict) | edits), anchored=True)
    if "annotations" in fields:
        raise ValueError("it is the output of `annotations list`; use `annotations export --format jsonl`")
    anchor, span = _marked(fields, draft)
    identity = field(fields, "id", str, "") or content_id(sorted(fields.items()), seen)
    judgement = imported_category(field(fields, "category", str)), field(fields, "severity", str).lower()
    record = new_annotation(identity, anchor, span, *judgement, field(fields, "comment", str, ""))
    rater = {"rater": fields["rater"]} if "rater" in fields else {}
    return Incoming(read_record(record | rater), anchored=False, at=anchor.index if anchor.total else None)


def _marked(fields: Json, draft: Side) -> tuple[Anchor, tuple[int, int]]:
    """Without a record there is only the place. If the text is not there, it stands for its lost segment."""
    text = field(fields, "text", str, "")
    lost = Anchor(max(0, field(fields, "line", int, 1) - 1), (text,)), (0, len(text))
    if fields.get("line") is None and text:
        return lost
    line = field(fields, "line", int)
    start = Place(line - 1, field(fields, "start", int))
    end = Place(field(fields, "end_line", int, line) - 1, field(fields, "end", int))
    try:
        index, texts, span = selection(draft, start, end)
    except InputError:
        return lost
    anchor = Anchor(index, texts, total=len(draft.segments.texts))
    return (anchor, span) if fields.get("text") in (None, anchor.text[slice(*span)]) else lost
