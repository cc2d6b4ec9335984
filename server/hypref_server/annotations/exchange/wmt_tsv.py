"""WMT's MQM TSV: a row for each error, with `<v>` and `</v>` around its span.

A record remembers the row that it came from in `wmt`. What a row cannot say of a record goes in one more
column, `hypref`, which is left out when no row needs it.
"""

import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from hypref_server import Json
from hypref_server.annotations.anchoring.fingerprints import fingerprint, read_fingerprints
from hypref_server.annotations.exchange.incoming import (
    RATER_KEYS,
    Incoming,
    IncomingFile,
    choose_system,
    content_id,
    refuse_repeated_columns,
)
from hypref_server.annotations.exchange.marot import (
    MAROT_COLUMNS,
    comment_of,
    folded,
    lacks_header,
    marot_cells,
    unfolded,
)
from hypref_server.annotations.mqm import (
    NO_ERROR,
    imported_category,
    is_attention_check,
    penalty,
    standard_severity,
)
from hypref_server.annotations.review import Review
from hypref_server.annotations.store.records import (
    Anchor,
    Record,
    SourceSpan,
    json_line,
    new_annotation,
    parse_json,
    read_record,
)
from hypref_server.engine.evaluation import Evaluation
from hypref_server.errors import InputError
from hypref_server.files.long_text import Held, HeldTexts, LongText, hold
from hypref_server.files.table import find_header, verbatim_rows_below

Cells = dict[str, str]  # by the header's own spelling

JUDGEMENT = ("category", "severity", "comment")
COLUMNS = ("system", "doc", "doc_id", "seg_id", "rater", "source", "target", *JUDGEMENT)
UNWRITABLE = re.compile("[\0\ud800-\udfff]")
_BREAKS = re.compile("[\t\n\v\f\r\x1c-\x1e\x85\u2028\u2029]")
_EXTRA = "hypref"
_NO_RATER = "reviewer"  # what an export calls the rater of annotations that name none
_NOT_EXPORTED = ("dismissal", "suggestion")  # another tool would take a suggestion for an error
_NEEDED = ("target", "category", "severity")
_ALIASES = {"globalsegid": "seg_id", "docsegid": "doc_id", "segid": "seg_id", "docid": "doc_id"}


class MqmRow(NamedTuple):
    """A row of the table. Each repeats its segment, so long cells are put together only when asked for."""

    line: int
    held: dict[str, Held]

    @property
    def cells(self) -> Cells:
        return {column: str(cell) for column, cell in self.held.items()}


def _held_row(cells: Cells, line: int = 0) -> MqmRow:
    return MqmRow(line, {column: hold(cell) for column, cell in cells.items()})


def column_key(column: str) -> str:
    key = column.strip().lower()
    return _ALIASES.get(re.sub(r"[ _-]", "", key), key)


def keyed(cells: Cells) -> Cells:
    return {column_key(column): value for column, value in cells.items()}


def read_mqm_rows(lines: Sequence[str], name: str, in_draft: Callable[[str], bool]) -> list[MqmRow]:
    """The rows of an MQM table. `in_draft` tells whether a target cell is a segment of the draft."""
    is_bare = lacks_header(lines)
    named = ["\t".join(MAROT_COLUMNS.values())] if is_bare else lines
    header = find_header(named, lambda header: set(_NEEDED) <= set(map(column_key, header.names)))
    if header is None:
        raise InputError(
            f"{name} is neither JSON Lines nor an MQM table, whose header names the columns target, category "
            "and severity. Nor is it hypref's CSV, Pearmut's JSON or a judge's error spans."
        )
    header = header._replace(body=0) if is_bare else header
    keys = list(map(column_key, header.names))
    refuse_repeated_columns(keys, header, name)
    target = keys.index("target")
    rows = verbatim_rows_below(
        header, lines, name, lambda row: any(map(in_draft, row.cells[target : target + 1]))
    )
    return [_mqm_row(line, cells, list(header.names), keys, name) for line, cells in rows]


def _mqm_row(line: int, cells: list[str], header: list[str], keys: list[str], name: str) -> MqmRow:
    may_lack_comment = keys[-1] == "severity" and "comment" not in keys
    if may_lack_comment and len(cells) == len(header) + 1 and cells[-1].strip():
        header = [*header, "comment"]  # some of WMT's files leave this column out of the header
    if any(map(str.strip, cells[len(header) :])) or len(cells) <= max(map(keys.index, _NEEDED)):
        raise InputError(
            f"{name}, line {line}: {len(cells)} cells, but the header names {len(header)} columns."
        )
    padded = [*cells, *[""] * (len(header) - len(cells))]
    pairs = enumerate(zip(header, padded, strict=False), start=1)
    named = {column or f"column {n}": cell for n, (column, cell) in pairs if column or cell}
    return _held_row(unfolded(named, _EXTRA), line)


def read_tsv(lines: Sequence[str], name: str, system: str | None, draft: Evaluation) -> IncomingFile:
    """The rows of one system."""
    own = {line.strip() for line in draft.sides.hypothesis.segments.texts}

    def in_draft(target: str) -> bool:
        return _untagged(target)[0].strip() in own

    rows = read_mqm_rows(lines, name, in_draft)
    systems: dict[str, list[MqmRow]] = {}
    for row in rows:
        systems.setdefault(keyed(row.cells).get("system", "").strip(), []).append(row)
    if len(systems) == 2 and "" in systems:  # rows that were added by hand
        systems = {max(systems): rows}
    targets = {
        key: HeldTexts(_untagged(keyed(r.cells)["target"])[0] for r in each) for key, each in systems.items()
    }
    system, likest = choose_system(name, system, targets, draft)
    chosen = systems[system] if system is not None and rows else rows

    seen: Counter[str] = Counter()
    incoming = []
    for row, number in zip(chosen, _renumbered(chosen) or [0] * len(chosen), strict=True):
        try:
            incoming.append(_incoming(row.cells, seen, number))
        except ValueError as error:
            raise InputError(f"{name}, line {row.line} cannot be read: {error}.") from error
    return IncomingFile(incoming, len(rows) - len(chosen), likest=likest)


def _renumbered(rows: Sequence[MqmRow]) -> list[int]:
    """Each row's segment, from 1, if `seg_id` does not tell it. Marot lets it be constant."""
    places, ids = [], set()
    for row in (keyed(each.cells) for each in rows):
        places.append((row.get("doc", ""), _number(row.get("doc_id", "")) or _number(row.get("seg_id", ""))))
        ids.add(row.get("seg_id", "").strip())
    if len(ids) >= len(set(places)):
        return []
    lengths: Counter[str] = Counter()
    for document, number in places:
        lengths[document] = max(lengths[document], number, 1)
    starts = dict(zip(lengths, accumulate(lengths.values(), initial=0), strict=False))
    return [starts[document] + max(number, 1) for document, number in places]


def _number(cell: str) -> int:
    """A cell's whole number, or 0. A spreadsheet may have given it a decimal point."""
    number = re.fullmatch(r"\s*0*([1-9][0-9]{0,8})(?:[.,]0+)?\s*", cell)
    return int(number[1]) if number else 0


def write_tsv(review: Review, system: str | None, for_marot: bool = False) -> Iterator[str]:
    raters = len(review.raters())
    naming = (
        for_marot or raters > 1 or (raters == 1 and any(_EXTRA in each for each in _rows(review, system)))
    )
    rows = [
        _held_row(folded(cells, _EXTRA) if for_marot else cells)
        for cells in _rows(review, system, naming, for_marot)
    ]
    columns = dict(MAROT_COLUMNS) if for_marot else {}
    for row in rows:
        for column in row.held:
            columns.setdefault(column_key(column), column)
    if _EXTRA in columns:
        columns[_EXTRA] = columns.pop(_EXTRA)
    header = columns or {column: column for column in COLUMNS}
    yield "\t".join(header.values()) + "\n"
    for cells in (keyed(row.cells) for row in rows):
        yield "\t".join(cells.get(key, "") for key in header) + "\n"


def _incoming(cells: Cells, seen: Counter[str], number: int) -> Incoming:
    row = keyed(cells)
    cells = {column: value for column, value in cells.items() if column_key(column) != _EXTRA}
    fields = _plain_fields(cells, seen)
    _check_judgement(row, fields)
    restored = _restored(fields, row) if row.get(_EXTRA, "").strip() else None
    if restored:
        return Incoming(read_record(restored | {"wmt": _remembered(cells, restored)}), anchored=True)
    record = read_record(fields | {"segment": number or fields["segment"], "wmt": _remembered(cells, fields)})
    # A number that was worked out is a hint at the position, and must not pass for one of the draft's ids.
    segment_id = f"#{number}" if number else row.get("seg_id", "").strip()
    source = sys.intern(_untagged(row.get("source", ""))[0])
    return Incoming(record, False, record.id, segment_id, source, exported=row.get("rater") == _NO_RATER)


def _check_judgement(row: Cells, fields: Json) -> None:
    """Refuses half a judgement, which must not pass for a harmless one. No judgement is metadata."""
    category, severity = fields["category"], row["severity"].strip()
    if is_attention_check(severity) or not (category or severity or "start" in fields):
        return
    if not category:
        raise ValueError("it has no category")
    if standard_severity(severity) is None and penalty(category, "major"):
        said = f"its severity is {severity!r}, not" if severity else "it has no severity, such as"
        raise ValueError(f"{said} Major, Minor, Neutral or Critical")


def _plain_fields(cells: Cells, seen: Counter[str]) -> Json:
    """A record's fields, as far as the standard columns tell them."""
    row = keyed(cells)
    text, span = _untagged(row["target"])
    anchor = Anchor(max(0, _number(row.get("seg_id", "")) - 1), (text,))
    identity = content_id(sorted((key, value) for key, value in row.items() if value), seen)
    is_approval = imported_category(row["severity"]) == NO_ERROR
    category = imported_category(row["category"]) or (NO_ERROR if is_approval else "")
    severity = "neutral" if category == NO_ERROR else _severity(row["severity"])
    fields = new_annotation(identity, anchor, span, category, severity, comment_of(row), _rater(row))
    source, marked = _untagged(row.get("source", ""))
    if marked and marked[0] < marked[1] and category:
        fields["source_span"] = SourceSpan(source[slice(*marked)], *marked)._asdict()
    return fields


def _rater(row: Cells) -> str:
    names = (row.get(key, "").strip() for key in RATER_KEYS)
    return next((name for name in names if name not in ("", _NO_RATER)), "")


def _restored(plain: Json, row: Cells) -> Json | None:
    """The record in a row's `hypref` cell, with cells edited since the export; None if the target was."""
    try:
        extra = parse_json(row[_EXTRA])
        if not isinstance(extra, dict) or not isinstance(extra.get("anchor"), dict):
            raise ValueError("it has no `anchor`")
        fields = plain | extra | {"anchor": plain["anchor"] | extra["anchor"]}
        said = _judgement_cells(read_record(fields))
    except ValueError as error:
        raise ValueError(f"in the column {_EXTRA}, {error}") from error
    if "text" in extra["anchor"] and said["target"] != row["target"]:
        return None
    row = row | {"comment": comment_of(row)}
    fields |= {key: plain[key] for key in JUDGEMENT if key in extra and said[key] != row.get(key, "")}
    return {key: value for key, value in fields.items() if value is not None}


def _remembered(cells: Cells, fields: Json) -> dict[str, Held | None]:
    """A row's cells, to keep in its record; None for each that the record gives back as it was."""
    said = _judgement_cells(read_record(fields))
    if "rater" not in fields:  # the import has yet to name one
        del said["rater"]
    return {
        column: None if said.get(column_key(column)) == value else hold(value)
        for column, value in cells.items()
    }


def _rows(
    review: Review, system: str | None, naming: bool = False, for_marot: bool = False
) -> Iterator[Cells]:
    """A review's rows. `naming` gives a rater to those that came without, once others are beside them."""
    records = [record for record in review.sidecar.records.values() if record.kind not in _NOT_EXPORTED]
    order = {record.id: spot.first if (spot := review.spot(record)) else None for record in records}
    records.sort(
        key=lambda record: record.anchor.index if order[record.id] is None else order[record.id] or 0
    )
    imported = {order[record.id]: keyed(_wmt(record)) for record in records if _wmt(record)}
    systems = {row.get("system") for row in imported.values()}
    known = systems.pop() if len(systems) == 1 else None
    seen: Counter[str] = Counter()
    for record in records:
        segment = order[record.id]
        beside = imported.get(segment, {}) if segment is not None else {}
        cells = _cells(record, _surroundings(review, record, known, beside))
        if system is not None:
            _put(cells, "system", system)
        if naming and record.rater and not _rater(keyed(cells)):
            _put(cells, "rater", record.rater)
        if for_marot:
            cells = marot_cells(_surroundings(review, record, known, beside) | keyed(cells))
        plain = _plain_fields(cells, seen)
        if plain["id"] != record.id or not _as_imported(review, record):
            cells[_EXTRA] = json_line(_extra(record, plain))
        yield cells


def _put(cells: Cells, key: str, value: str) -> None:
    cells[next((column for column in cells if column_key(column) == key), key)] = _flat(value)


def _wmt(record: Record) -> dict[str, Any]:
    row = record.fields.get("wmt")
    cells = row.items() if isinstance(row, dict) else ()
    return {column: str(cell) if isinstance(cell, LongText) else cell for column, cell in cells}


def _cells(record: Record, surroundings: Cells) -> Cells:
    said, row = _judgement_cells(record), _wmt(record)
    if not row:
        source = surroundings["source"]
        said["source"] = _tagged(source, record.source_span and record.source_span.within(source))
        return {column: _flat((surroundings | said)[column]) for column in COLUMNS}
    cells = {}
    for column, cell in row.items():
        key = column_key(column)
        kept = isinstance(cell, str) and _still_true(record, key, cell)
        cells[column] = re.sub("[\t\n]", " ", cell) if kept else said.get(key, "")
    lacking = [key for key in ("target", *JUDGEMENT) if said[key] and key not in keyed(cells)]
    is_noted = comment_of(keyed(cells)) == record.comment
    return cells | {key: said[key] for key in lacking if not (key == "comment" and is_noted)}


def _still_true(record: Record, key: str, cell: str) -> bool:
    """Whether a row's own spelling of a judgement, such as `Critical`, still fits its record."""
    if key == "category":
        return (imported_category(cell) or NO_ERROR) == (record.category or NO_ERROR)
    if key == "severity":
        return _severity(cell) == record.severity or record.is_approval
    return key != "comment" or cell == record.comment


def _judgement_cells(record: Record) -> Cells:
    severity = "" if record.kind == "score" else record.severity.capitalize()
    return {
        "rater": _flat(record.rater or _NO_RATER),
        "target": _flat(_tagged(record.anchor.text, None if record.is_approval else record.span)),
        "category": _flat(record.category),
        "severity": NO_ERROR if record.is_approval else severity,
        "comment": _flat(record.comment),
    }


def _surroundings(review: Review, record: Record, system: str | None, imported: Mapping[str, Any]) -> Cells:
    """The cells for a record's system, document and segment: as in a row imported for it, if any."""
    sides, spot = review.evaluation.sides, review.spot(record)
    number = str((spot.first if spot else record.anchor.index) + 1)
    own = {
        "system": system or sides.system or sides.hypothesis.path.name,
        "doc": (sides.source or sides.primary_side).path.name,
        "doc_id": number,
        "seg_id": record.anchor.id or number,
        "source": (review.evaluation.matching.source_text(spot.first) if spot else "") or "",
    }
    return own | {key: _untagged(imported[key])[0] for key in own if isinstance(imported.get(key), str)}


def _as_imported(review: Review, record: Record) -> bool:
    """Whether its row alone would find its segment as it did then."""
    spot, then = review.spot(record), read_fingerprints(record.anchor.draft).get(0)
    if spot is None:
        return then is None
    now = review.evaluation.sides.hypothesis.segments.texts[spot.first]
    return then is None or (spot.first, fingerprint(now)) == (record.anchor.index, then)


def _extra(record: Record, plain: Json) -> Json:
    fields = record.standalone
    keys = dict.fromkeys([*fields, *plain]).keys() - {"wmt"}
    extra = {key: fields.get(key) for key in sorted(keys) if fields.get(key) != plain.get(key)}
    anchor = {key: value for key, value in fields["anchor"].items() if value != plain["anchor"].get(key)}
    return extra | {"id": record.id, "anchor": anchor}


def _tagged(text: str, span: tuple[int, int] | None) -> str:
    return f"{text[: span[0]]}<v>{text[slice(*span)]}</v>{text[span[1] :]}" if span else text


def _untagged(cell: str) -> tuple[str, tuple[int, int] | None]:
    """A cell's text and its `<v>` span. One never closed runs to the end, and several count as one."""
    pieces = re.split("(</?v>)", cell)
    text, offsets = "", []
    for piece, tag in zip(pieces[::2], [*pieces[1::2], ""], strict=True):
        text += piece
        offsets += [len(text)] * bool(tag)
    if not offsets:
        return text, None
    return text, (offsets[0] if pieces[1] == "<v>" else 0, offsets[-1] if pieces[-2] == "</v>" else len(text))


def _severity(cell: str) -> str:
    return standard_severity(cell) or "neutral"


def _flat(text: str) -> str:
    return UNWRITABLE.sub("\ufffd", _BREAKS.sub(" ", text))
