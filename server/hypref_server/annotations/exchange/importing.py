"""Adding another file's annotations to a sidecar: whose they are, and which are there already."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from hypref_server import Json
from hypref_server.annotations.exchange.incoming import RATER_KEYS, Incoming, digest
from hypref_server.annotations.exchange.wmt_tsv import COLUMNS, column_key
from hypref_server.annotations.mqm import is_draft_error
from hypref_server.annotations.review import Review
from hypref_server.annotations.store.ledger import Ledger
from hypref_server.annotations.store.records import Record, json_line
from hypref_server.annotations.store.sidecar import own_rater
from hypref_server.errors import InputError
from hypref_server.files.disk import relative_name

# The rater of a file that names none: three digits for the file's path, and seven for its content.
_STAND_IN = re.compile("imported-[0-9a-f]{10}")
_PLACING = {"id", "rater", "segment", "start", "end", "text", "anchor", "about", "wmt", "verbatim"}
_PLACING |= {"type", "origin", "decided"}  # of a suggestion, which each copy of a review deals with by itself

_Stored = Mapping[str, Record]
_Pairs = list[tuple[Record, Incoming]]


class ImportResult(NamedTuple):
    added: list[str]  # their ids
    present: int
    differing: int  # of those present, how many say something else in the sidecar
    withdrawn: int  # No-errors, in the file or the sidecar, that their rater's error in the other overrules
    deleted: int
    rater: str  # whom the annotations without a rater were given to, if any were added


def import_records(
    review: Review, rows: Sequence[Incoming], name: str, rater: str, edits: Mapping[str, Json | None]
) -> ImportResult:
    """Adds all of the file `name` or nothing. Its rows have their anchors.

    `rater` is for the annotations that name none. `edits` replace the records of these ids, or delete them.
    """
    unnamed = list(filter(_is_unnamed, rows))
    with review.sidecar.changing() as ledger:
        ledger.put_all(edits)
        _learn_raters(review, ledger, rows, rater)
        stored = ledger.records()
        rater = (rater or _rater_of_file(review, stored, unnamed, name)) if unnamed else ""
        rows = [_by(rater, row) if _is_unnamed(row) else row for row in rows]
        added, pairs = _match(review, stored, rows)
        differing = sum(_differs(*pair) for pair in pairs)
        gains = ((earlier, _gained(earlier, row)) for earlier, row in pairs)
        ledger.put_all({earlier.id: {**earlier.fields, **gained} for earlier, gained in gains if gained})
        present, overruled = len(rows) - len(added), _overruled(review, stored, added, rows)
        ledger.put_all({identity: None for identity in overruled if not added.pop(identity, None)})
        ledger.add([record.standalone for record in added.values()])
    review.reload()
    review.settle()
    deleted = sum(fields is None for fields in edits.values())
    is_used = any(record.rater == rater for record in added.values())
    return ImportResult(list(added), present, differing, len(overruled), deleted, rater if is_used else "")


def _is_unnamed(row: Incoming) -> bool:
    return row.record.is_rating and not row.record.rater


def _by(rater: str, row: Incoming) -> Incoming:
    return row._replace(record=replace(row.record, rater=rater))


def _learn_raters(review: Review, ledger: Ledger, rows: Sequence[Incoming], given: str) -> None:
    """Names the raters of annotations stored without a real name, if the incoming rows tell them."""
    if "" in review.raters():
        with suppress(InputError):  # whoever cannot have a pseudonym has not used one
            own = own_rater(review.evaluation.settings)
            if any(own == (row.record.rater or given) for row in rows):
                ledger.presume(own)
    stored = ledger.records()
    names = {
        earlier.rater: row.record.rater
        for row in rows
        if row.anchored and row.record.rater and not _STAND_IN.fullmatch(row.record.rater)
        if (earlier := stored.get(row.record.id)) and _STAND_IN.fullmatch(earlier.rater)
    }
    ledger.rename_raters(names)


def _rater_of_file(review: Review, stored: _Stored, rows: Sequence[Incoming], name: str) -> str:
    """The rater for a file that names none: a new one, unless it or an earlier state has been here."""
    # Two people can write equal rows, but cannot draw the same id.
    known = Counter(stored[row.record.id].rater for row in rows if row.anchored and row.record.id in stored)
    if known:
        return known.most_common(1)[0][0]
    by_name = "imported-" + digest(relative_name(Path(name), review.sidecar.path.parent))[:3]
    by_content = digest(" ".join(sorted(row.content or row.record.id for row in rows)))[:7]
    if all(row.anchored for row in rows):
        return by_name + by_content
    held: dict[str, set[tuple[object, ...]]] = defaultdict(set)
    for record in stored.values():
        if record.is_rating:
            held[record.rater].add((*_error(record), record.severity))
    errors = {(*_error(row.record), row.record.severity) for row in rows}
    for rater in filter(_STAND_IN.fullmatch, held):
        extended = rater.startswith(by_name) and held[rater] <= errors
        if extended or rater.endswith(by_content) or _is_all_of(review, stored, rater, rows):
            return rater
    owner = _owner_of(review, stored, rows)
    return by_name + by_content if owner is None else owner


def _is_all_of(review: Review, stored: _Stored, rater: str, rows: Sequence[Incoming]) -> bool:
    """Whether the rows are just what a rater has, as in an export."""
    own = Counter(_content(review, record) for record in stored.values() if record.rater == rater)
    return own == Counter(_content(review, _by(rater, row).record) for row in rows)


def _owner_of(review: Review, stored: _Stored, rows: Sequence[Incoming]) -> str | None:
    """The sidecar's owner, if the rows were imported or exported before raters were recorded."""
    unnamed = {each.id: each for each in stored.values() if each.is_rating and not each.fields.get("rater")}
    if not unnamed:
        return None
    owner = next(iter(unnamed.values())).rater
    contents = {_content(review, record) for record in unnamed.values()}

    def is_there(row: Incoming) -> bool:
        earlier, row = unnamed.get(row.record.id), _by(owner, row)
        return (
            _is_same(earlier, row) if earlier else row.exported and _content(review, row.record) in contents
        )

    imported = {identity for identity, record in unnamed.items() if "wmt" in record.fields}
    extended = imported and imported <= {row.record.id for row in rows}
    return owner if extended or all(map(is_there, rows)) else None


def _match(review: Review, stored: _Stored, rows: Sequence[Incoming]) -> tuple[dict[str, Record], _Pairs]:
    """The records that the sidecar lacks, by id, and each of the other rows with its record."""
    added: dict[str, Record] = {}
    pairs: _Pairs = []
    loose: dict[str, Incoming] = {}
    met: set[str] = set()
    for row in rows:
        record, identity = row.record, row.record.id
        earlier = stored.get(identity) or added.get(identity)
        # Another program's ids need not be unique, and equal rows of two raters have one id.
        while earlier and not row.anchored and (identity in met or not _is_same(earlier, row)):
            identity = "a" + digest(f"{identity} {record.rater} {row.content}")
            earlier = stored.get(identity)
        met.add(identity)
        if earlier:
            pairs.append((earlier, row))
            continue
        added[identity] = replace(record, id=identity)
        if not row.anchored and record.kind == "annotation":
            loose[identity] = row
    # A row without our id is known by its content. With another severity or comment it is still one error.
    for part in (slice(None), slice(-2)):
        spare = defaultdict(list)
        for record in stored.values():
            if record.id not in met:
                spare[_content(review, record)[part]].append(record)
        for identity, row in loose.items():
            same = spare[_content(review, row.record)[part]]
            if same and identity in added and (part.stop is None or row.record.marked):
                del added[identity]
                met.add(same[-1].id)
                pairs.append((same.pop(), row))
    return added, pairs


def _is_same(earlier: Record, row: Incoming) -> bool:
    """Whether a row that hypref did not write is the record that has its id."""
    record = row.record
    same_place = earlier.anchor.index == record.anchor.index or _error(earlier)[:2] == _error(record)[:2]
    return earlier.rater == record.rater and (
        same_place or record.id == row.content or earlier.id != record.id
    )


def _differs(earlier: Record, row: Incoming) -> bool:
    """Whether a row contradicts its record, or has a further column that the record cannot take."""
    record = row.record
    renamed = earlier.rater and record.rater and earlier.rater != record.rater
    if row.anchored and (renamed or earlier.anchor.held != record.anchor.held):
        return True
    said = record.fields.keys() & earlier.fields.keys() - _PLACING
    changed = any(json_line(record.fields[key]) != json_line(earlier.fields[key]) for key in said)
    # An export for Marot makes up the metadata.
    further = {cell for cell in _further_cells(record) if not (row.anchored and cell[0] == "metadata")}
    return changed or not further <= _further_cells(earlier)


def _gained(earlier: Record, row: Incoming) -> Json:
    """The keys, such as `score`, that a row adds to its record."""
    fields = row.record.fields
    return {key: fields[key] for key in fields if key not in earlier.fields and key not in _PLACING}


def _further_cells(record: Record) -> set[tuple[str, str]]:
    cells = record.fields.get("wmt")
    return {
        (column_key(column), str(cell))
        for column, cell in (cells.items() if isinstance(cells, dict) else ())
        if cell and column_key(column) not in (*COLUMNS, *RATER_KEYS, "hypref")
    }


def _overruled(review: Review, stored: _Stored, added: _Stored, rows: Sequence[Incoming]) -> list[str]:
    """The No-errors of raters who, in an earlier or later state of their work, find an error in that text."""

    def judged(record: Record) -> tuple[object, ...]:
        return _content(review, record)[:3]

    def with_errors(records: Iterable[Record]) -> set[tuple[object, ...]]:
        return {
            judged(each) for each in records if each.kind == "annotation" and is_draft_error(each.category)
        }

    approved_in_file = {judged(row.record) for row in rows if row.record.is_approval}
    incoming_ids = {row.record.id for row in rows}
    only_stored = with_errors(record for identity, record in stored.items() if identity not in incoming_ids)
    only_added = with_errors(added.values()) - approved_in_file
    return [
        record.id
        for records, errors in ((added, only_stored), (stored, only_added))
        for record in records.values()
        if record.is_approval and not record.comment and judged(record) in errors
    ]


def _error(record: Record) -> tuple[object, ...]:
    return record.anchor.held_text, None if record.is_approval else record.span, record.category


def _content(review: Review, record: Record) -> tuple[object, ...]:
    """What a row still says of an annotation once it has lost its id."""
    known = review.sidecar.records.get(record.id)
    spot = review.spot(known) if known and known.anchor == record.anchor else None
    segment = spot.first if spot else record.anchor.index
    return record.rater, segment, *_error(record), record.severity, record.comment
