"""A review as CSV for a spreadsheet, and what a colleague has changed there.

Each row's last cell, its stamp, has a checksum of each cell that can be edited. So an import tells the
colleague's edits from those that were made in the review meanwhile, and applies just the former.
"""

import csv
import io
import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hypref.text.excerpts import quote
from hypref_server import Json
from hypref_server.annotations.anchoring.placing import with_subject
from hypref_server.annotations.exchange.incoming import (
    Incoming,
    IncomingFile,
    content_id,
    counted,
    digest,
    refuse_repeated_columns,
    snake_case,
)
from hypref_server.annotations.exchange.json_lines import annotation_report
from hypref_server.annotations.exchange.quotes import Span, nearest, occurrences
from hypref_server.annotations.exchange.wmt_tsv import UNWRITABLE
from hypref_server.annotations.listing import Placed, given_scores
from hypref_server.annotations.mqm import (
    NO_ERROR,
    imported_category,
    imported_severity,
    penalty,
    standard_name,
)
from hypref_server.annotations.review import Review
from hypref_server.annotations.store.records import (
    Anchor,
    Record,
    SourceSpan,
    is_score,
    new_annotation,
    new_score,
    read_record,
)
from hypref_server.errors import InputError
from hypref_server.files.long_text import Held
from hypref_server.files.table import Header, find_header, rows_below
from hypref_server.files.utf16 import utf16_length

Cells = dict[str, str]

_COLUMNS = (
    *("segment", "line", "start", "end_line", "end", "state", "category", "severity", "penalty"),
    *("text", "comment", "source", "annotated_segment", "current_segment", "rater", "id"),
    *("source_text", "score", "hypref"),
)
_STAMPED = ("category", "severity", "comment", "rater", "text", "score", "state", "current_segment")
_STAMP = re.compile(
    rf"h([0-9a-f]{{{6 * len(_STAMPED)}}})-(\d{{1,9}})-(\d{{1,9}})(?:-(\d{{1,9}})-(\d{{1,9}}))?"
)
_FORMULA = re.compile(r"'*(?:\s*[=+\-@＝＋－＠]|[\t\r\n])")
_NO_TEXT = re.compile(r"(?i)'*(?:[\d\s.,:/%$€()-]*\d[\d\s.,:/%$€()-]*|true|false)")  # to a spreadsheet
_LONGEST_CELL = 32_000  # Excel spills a cell of over 32,767 UTF-16 units into the next rows

_CORRECTED = (
    "Rows whose `current_segment` or `state` was edited, which changes neither the draft nor the review"
)

_CUT = "its segment is too long for a cell, and has changed since. Exchange this review as JSON Lines"


class _Stamp(NamedTuple):
    sums: dict[str, str]  # by column
    annotations: int  # in the whole export
    segments: int  # that its range touches
    span: Span | None


def write_csv(review: Review) -> Iterator[str]:
    yield f"\ufeff{','.join(_COLUMNS)}\r\n"  # without the mark, Excel reads the file in a legacy code page
    for record, row in _exported(review):
        numbers = len(review.placed()), len(record.anchor.held), *(record.span or ())
        sums = "".join(_checksum(key, row.get(key)) for key in _STAMPED)
        row["hypref"] = "-".join([f"h{sums}", *map(str, numbers)])
        line = io.StringIO()
        csv.writer(line, quoting=csv.QUOTE_NONNUMERIC).writerow(_inert(key, row.get(key)) for key in _COLUMNS)
        yield line.getvalue()


def _exported(review: Review) -> Iterator[tuple[Record, Json]]:
    """A row for each annotation, and then for each score that no annotation of its rater shows."""
    ratings = review.ratings()
    scores = {index: given_scores(own) for index, own in ratings.items()}
    marked = {(each.segment, review.sidecar.records[each.id].rater) for each in review.placed()}
    alone = [each for own in ratings.values() for each in own if each.record.kind == "score"]
    alone = [each for each in alone if (each.placed.segment, each.record.rater) not in marked]
    for placed in (*review.placed(), *(each.placed for each in alone)):
        record = review.sidecar.records[placed.id]
        score = None if placed.segment is None else scores[placed.segment].get(record.rater)
        yield record, _row(review, record, placed) | {"score": score}


def _row(review: Review, record: Record, placed: Placed) -> Json:
    evaluation, index = review.evaluation, placed.segment
    row = annotation_report(placed) | {
        "penalty": penalty(placed.category, placed.severity, review.settings.weights),
        "source": None if index is None else evaluation.matching.source_text(index),
        "annotated_segment": record.anchor.held_text,
        "current_segment": None if index is None else evaluation.sides.hypothesis.segments.texts[index],
        "rater": record.rater,
        "state": placed.status,
        "source_text": placed.source.text if placed.source else None,
    }
    return row | dict.fromkeys(("severity", "penalty", "state") if record.kind == "score" else ())


def _inert(column: str, cell: object) -> object:
    """A cell that a spreadsheet keeps as text: a leading apostrophe keeps it from being a formula."""
    if not isinstance(cell, Held):
        return cell
    text = _cut(str(cell))
    return "'" + text if _needs_guard(column, text) else text


def _cut(text: str) -> str:
    text = UNWRITABLE.sub("\ufffd", text[: _LONGEST_CELL + 1])
    units = text.encode("utf-16-le")
    is_cut = len(units) > 2 * _LONGEST_CELL
    return units[: 2 * _LONGEST_CELL].decode("utf-16-le", "ignore") + "…" if is_cut else text


def _is_cut(cell: str) -> bool:
    return cell.endswith("…") and utf16_length(cell) >= _LONGEST_CELL


def _needs_guard(column: str, text: str) -> bool:
    return bool(_FORMULA.match(text) or (column in ("comment", "rater") and _NO_TEXT.fullmatch(text[:40])))


def _unguarded(column: str, cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _needs_guard(column, cell[1:]) else cell


def _checksum(column: str, cell: object) -> str:
    """Six digits for a cell, which outlast what a spreadsheet does to numbers and white space."""
    text = "" if cell is None else " ".join(str(_inert(column, cell)).lstrip("'").split())
    number = _number(text) if column == "score" else None
    return digest(text if number is None else f"{number:g}")[:6]


def _number(cell: str) -> float | None:
    return float(cell.replace(",", ".")) if re.fullmatch(r"\s*\d{1,9}([.,]\d+)?\s*", cell) else None


def spreadsheet_header(lines: Sequence[str]) -> Header | None:
    """The header of an export, or of a sheet that is laid out like one."""

    def is_ours(header: Header) -> bool:
        keys = set(map(snake_case, header.names))
        places = keys & {"annotated_segment", "id", "segment", "line"}
        return {"category", "severity"} <= keys and bool(places) and "target" not in keys

    return find_header(lines, is_ours, loose=True)


def read_spreadsheet(
    lines: Sequence[str], header: Header, name: str, review: Review, rater: str
) -> IncomingFile:
    """A sheet's new rows, and its edits to the review's. `rater` is for the rows that name none."""
    keys = list(map(snake_case, header.names))
    refuse_repeated_columns(keys, header, name)
    if {"status", "before"} <= set(keys) and "annotated_segment" not in keys:
        raise InputError(f"{name} is a scorecard, which is for reading. To edit a review, export it as CSV.")
    rows = {}
    for line, cells in rows_below(header, lines, name):
        if any(map(str.strip, cells[len(keys) :])):
            raise InputError(f"{name}, line {line}: {len(cells)} cells, but the header names {len(keys)}.")
        padded = enumerate(zip(keys, [*cells, *[""] * len(keys)], strict=False), start=1)
        rows[line] = {key or f"column_{n}": sys.intern(_unguarded(key, cell)) for n, (key, cell) in padded}
    raters = {row.get("rater", "").strip() for row in rows.values()} - {""}
    sheet = _Sheet(review, rater or (raters.pop() if len(raters) == 1 else ""))
    # A row that was copied to make another has its id too. The one that was edited least keeps it.
    for line in sorted(rows, key=lambda line: len(_edited(rows[line], None))):
        try:
            sheet.take(rows[line])
        except ValueError as error:
            raise InputError(f"{name}, line {line} cannot be read: {error}.") from error
    return sheet.result()


def _stamp(row: Cells) -> _Stamp | None:
    if not (found := _STAMP.fullmatch(row.get("hypref", "").strip())):
        return None
    sums = {key: found[1][6 * at : 6 * at + 6] for at, key in enumerate(_STAMPED)}
    return _Stamp(sums, int(found[2]), int(found[3]), (int(found[4]), int(found[5])) if found[4] else None)


def _edited(row: Cells, now: Json | None) -> list[str]:
    """The columns in which a row was edited. Without a stamp, those in which it differs from the review."""
    stamp = _stamp(row)
    sums = stamp.sums if stamp else {key: _checksum(key, now.get(key)) for key in _STAMPED[:6] if now}
    return [key for key in sums if key in row and _checksum(key, row[key]) != sums[key]]


class _Sheet:
    """Sorts a sheet's rows into new annotations and edits."""

    def __init__(self, review: Review, rater: str) -> None:
        self._review, self._rater = review, rater
        self._now = {record.id: row for record, row in _exported(review)}
        self._rows: list[Incoming] = []
        self._edits: dict[str, Json] = {}
        self._met: dict[str, _Stamp | None] = {}  # by id
        self._scored: set[object] = set()
        self._known = self._conflicts = 0
        self._seen: Counter[str] = Counter()
        self._tally: Counter[str] = Counter()

    def take(self, row: Cells) -> None:
        identity = row.get("id", "").strip()
        is_first = bool(identity) and identity not in self._met
        if is_first:
            self._met[identity] = _stamp(row)
        if is_first and identity in self._now:
            self._amend(self._review.sidecar.records[identity], row)
        else:
            self._add(row, identity if is_first else "")
        for column in _further(row):
            self._tally[f"Cells of a further column, which the sidecar keeps as `{column}`"] += 1

    def result(self) -> IncomingFile:
        stamps = [stamp for stamp in self._met.values() if stamp]
        listed = self._met.keys() | {row.record.id for row in self._rows}
        missing = [each.id for each in self._review.placed() if each.id not in listed]
        kept = sum(self._now.get(key, {}).get("severity", "") is not None for key in self._met)
        return IncomingFile(
            self._rows,
            0,
            counted(self._tally),
            present=self._known - len(self._edits),
            edits=self._edits,
            conflicts=self._conflicts,
            missing=missing if self._known else (),
            deleted=max(stamp.annotations for stamp in stamps) - kept if stamps else len(missing),
        )

    def _amend(self, record: Record, row: Cells) -> None:
        _check_encoding(_cut(record.anchor.text), row.get("annotated_segment", ""))
        now, stamp = self._now[record.id], _stamp(row)
        edited = [key for key in _edited(row, now) if _checksum(key, row[key]) != _checksum(key, now[key])]
        clashing = [key for key in edited if stamp and _checksum(key, now[key]) != stamp.sums[key]]
        self._known += 1
        self._conflicts += bool(set(clashing) - {"state", "current_segment"})
        self._tally[_CORRECTED] += "state" in edited or "current_segment" in edited
        cells = {key: row[key] for key in edited if key not in clashing}
        if "score" in cells:
            self._rescore(record, now["segment"], row)
        if record.kind == "score" and row["category"].strip():
            self._add(row | {"score": ""}, "")
        elif record.kind == "annotation":
            fields = self._amended(record, cells, now["segment"]) | _further(row)
            if fields != record.fields:
                self._edits[record.id] = self._edits.get(record.id, {}) | fields

    def _amended(self, record: Record, cells: Cells, number: int | None) -> Json:
        fields = dict(record.fields)
        if cells.keys() & {"category", "severity"}:
            said = {"category": record.category, "severity": record.severity} | cells
            fields["category"], fields["severity"] = _judgement(said)
            fields = with_subject(self._review.evaluation, fields, number - 1 if number else None)
        if "comment" in cells:
            fields["comment"] = cells["comment"]
        if cells.get("rater", "").strip():
            fields["rater"] = cells["rater"].strip()
        # A spreadsheet writes 007 as 7, and 1/2 as a date.
        if "text" in cells and not _NO_TEXT.fullmatch(record.marked):
            span = _quoted_span(record.anchor.text, cells["text"], (record.span or (0, 0))[0]) or (0, 0)
            fields |= {"text": record.anchor.text[slice(*span)], "start": span[0], "end": span[1]}
        return fields

    def _rescore(self, record: Record, number: int | None, row: Cells) -> None:
        score = _score(row)
        ratings = self._review.ratings().get(number - 1, []) if number else []
        own = [each.record for each in ratings if each.record.rater == record.rater]
        holder = next((each for each in own if each.kind == "score"), None)
        if score is None:
            self._tally["Scores that were blanked, and are kept"] += 1
        elif holder:
            self._edits[holder.id] = {**holder.fields, "score": score}
        else:
            self._add_score(score, record.anchor, record.rater, Incoming(record, anchored=True))

    def _add(self, row: Cells, identity: str) -> None:
        """Takes a row that the review lacks: a colleague's, or one that is exported from another copy."""
        stamp, (anchor, at) = _stamp(row) if identity else None, self._anchor(row)
        if stamp and stamp.segments > 1:
            anchor = anchor._replace(held=tuple(anchor.text.split("\n", stamp.segments - 1)))
        rater, score = row.get("rater", "").strip() or self._rater, _score(row)
        if score is None or row["category"].strip() or row.get("text"):
            if stamp and "text" not in _edited(row, None):
                span = stamp.span
                if _is_cut(row.get("annotated_segment", "")) and span:
                    _check_marked(anchor.text[slice(*span)], row)
            else:
                span = _quoted_span(anchor.text, row.get("text", ""), int(_number(row.get("start", "")) or 0))
            fields = new_annotation("", anchor, span, *_judgement(row), row.get("comment", ""), rater)
            source: str | None = row.get("source", "")
            if at is not None and (not source or _is_cut(source)):
                source = self._review.evaluation.matching.source_text(at)
            if marked := _quoted_span(source or "", row.get("source_text", ""), 0):
                fields["source_span"] = SourceSpan(row["source_text"], *marked)._asdict()
            content = content_id(fields, self._seen)
            record = read_record(fields | _further(row) | {"id": identity or content})
            self._rows.append(Incoming(record, False, content, f"#{anchor.index}", row.get("source", ""), at))
        if score is not None:
            like = Incoming(read_record(new_score("", anchor, 0)), False, "", "#", row.get("source", ""), at)
            self._add_score(score, anchor, rater, like)

    def _add_score(self, score: float, anchor: Anchor, rater: str, like: Incoming) -> None:
        """Adds a rater's score for a segment once, though each of their rows on it shows it."""
        stored = (each for each in self._review.sidecar.records.values() if each.kind == "score")
        self._scored = self._scored or {
            (each.rater, each.anchor.index, each.anchor.held_text) for each in stored
        }
        if (key := (rater, anchor.index, anchor.held_text)) not in self._scored:
            self._scored.add(key)
            record = read_record(new_score(content_id(key, self._seen), anchor, score, rater))
            self._rows.append(like._replace(record=record, content=record.id))

    def _anchor(self, row: Cells) -> tuple[Anchor, int | None]:
        """The text that a row is about; and its segment, if it has only a number to tell that."""
        segments = self._review.evaluation.sides.hypothesis.segments
        number, line = (int(_number(row.get(key, "")) or 0) for key in ("segment", "line"))
        if not number and (on_line := segments.on_lines(range(line - 1, line)) if line else None):
            number = on_line[0] + 1
        text = row.get("annotated_segment") or row.get("current_segment")
        # The whole of a cut cell is that of the row that it was copied from, or else the draft's.
        if text and _is_cut(text):
            copied = self._review.sidecar.records.get(row.get("id", "").strip())
            known = [*([copied.anchor.text] if copied else ()), *segments.texts[max(number, 1) - 1 : number]]
            if not (whole := next((each for each in known if _cut(each) == text), None)):
                raise ValueError(_CUT)
            return Anchor(max(number, 1) - 1, (whole,)), None if copied else number - 1
        if text:
            return Anchor(max(number, 1) - 1, (text,)), None
        if not 0 < number <= len(segments.texts):
            raise ValueError(f"it needs the number of a `segment`, from 1 to {len(segments.texts)}")
        return Anchor(number - 1, (segments.texts[number - 1],)), number - 1


def _judgement(row: Cells) -> tuple[str, str]:
    category, written = standard_name(imported_category(row["category"])), row["severity"].strip()
    if not category:
        raise ValueError("it has no category")
    return category, "neutral" if category == NO_ERROR else imported_severity(written)


def _quoted_span(text: str, quoted: str, near: int) -> Span | None:
    span = nearest(occurrences(text, quoted), near)
    if quoted.strip() and not span:
        raise ValueError(f"its segment does not have the words {quote(quoted)}")
    return span


def _check_marked(marked: str, row: Cells) -> None:
    """Refuses a row whose segment has changed beyond the end of its cell, so that its offsets are wrong."""
    if _checksum("text", marked) != _checksum("text", row.get("text", marked)):
        raise ValueError(_CUT)


def _score(row: Cells) -> float | None:
    written = row.get("score", "").strip()
    score = _number(written)
    if written and (score is None or not is_score(score)):
        raise ValueError(f"its score is {written!r}, not a number from 0 to 100")
    return score


def _further(row: Cells) -> Json:
    """The cells of columns that a colleague has added, under keys that mean nothing else in a sidecar."""
    return {f"imported_{key}": cell for key, cell in row.items() if key not in _COLUMNS and cell.strip()}


def _check_encoding(exported: str, returned: str) -> None:
    """Refuses a sheet whose letters beyond ASCII are garbled, which would pass for edits to its comments."""

    def letters(text: str) -> tuple[str, str]:
        return re.sub("[^a-zA-Z0-9]", "", text), re.sub(r"[\x00-\x7f\s]", "", UNWRITABLE.sub("\ufffd", text))

    if exported == returned:
        return
    (plain, other), (plain_now, other_now) = letters(exported), letters(returned)
    is_garbled = returned.count("?") > exported.count("?") or len(other_now) >= 2 * len(other)
    if plain == plain_now and other and other != other_now and is_garbled:
        raise ValueError("saving it has garbled its letters. Save the sheet as CSV in UTF-8")
