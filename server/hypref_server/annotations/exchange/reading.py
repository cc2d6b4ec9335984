"""Importing a file: telling its format, and refusing it or adding all of it to a review."""

import re
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import dropwhile, islice
from pathlib import Path, PurePath
from typing import Any

from hypref.text.excerpts import in_words
from hypref_server.annotations.exchange import judges, pearmut
from hypref_server.annotations.exchange.importing import ImportResult, import_records
from hypref_server.annotations.exchange.incoming import IncomingFile, counted, suggestion_of, with_anchors
from hypref_server.annotations.exchange.json_lines import read_json_lines
from hypref_server.annotations.exchange.other_system import refuse_other_system
from hypref_server.annotations.exchange.spreadsheet import read_spreadsheet, spreadsheet_header
from hypref_server.annotations.exchange.wmt_tsv import read_tsv
from hypref_server.annotations.review import Review
from hypref_server.annotations.store.records import parse_json
from hypref_server.errors import InputError
from hypref_server.files.archives import extension_of
from hypref_server.files.long_text import HeldTexts, read_held_lines
from hypref_server.files.table import Header, RowError, find_header, json_rows
from hypref_server.files.workbook import WORKBOOK_EXTENSIONS, read_sheets

JSON_SUFFIXES = ("jsonl", "ndjson", "json")
_FIRST_LINES = 5  # that tell JSON, and a judge's answers, from a table


@dataclass(frozen=True)
class ImportChoices:
    system: str | None = None  # whose rows to take, from a file of several
    rater: str = ""  # for the annotations that name none
    suggestions: bool = False  # even a rater's annotations are only suggested
    delete_missing: bool = False  # the annotations whose rows were deleted from a spreadsheet
    force: bool = False  # even if the rows seem to be another system's


def lines_to_import(path: Path, encoding: str | None, read: Callable[[Path, str | None], str]) -> HeldTexts:
    """The lines of a file, of which each may repeat a long segment. `read` is for all but plain files."""
    if path.suffix.lower() in WORKBOOK_EXTENSIONS:
        text = _judged_sheet(path)
    elif str(path) != "-" and (lines := read_held_lines(path, encoding)) and lines[1:]:
        return lines
    else:
        text = read(path, encoding).lstrip("\ufeff")
    return HeldTexts(re.split(r"\r*\n" if "\n" in text else "\r", text))


def _judged_sheet(path: Path) -> str:
    """The text of that sheet of a workbook which holds judgements."""

    def judges_errors(header: Header) -> bool:
        return {"category", "severity"} <= {name.lower() for name in header.names}

    sheets = read_sheets(path, line_breaks=True)
    found = [
        name for name, text in sheets.items() if find_header(text.split("\n"), judges_errors, loose=True)
    ]
    if len(found) > 1:
        raise InputError(f"{path} has errors in the sheets {in_words(found)}. Hide all but one.")
    if not found:
        raise InputError(f"{path} has no sheet with the columns `category` and `severity`.")
    return sheets[found[0]]


def import_lines(
    review: Review, lines: Sequence[str], name: str, choices: ImportChoices
) -> tuple[IncomingFile, ImportResult]:
    """Adds the file `name` to a settled review. Returns what was in it, and what became of that."""
    file = _read(review, lines, name, choices)
    file = file._replace(rows=list(with_anchors(review.evaluation, file.rows)))
    if not choices.force and not (file.present or file.edits):
        refuse_other_system(review, file, file.rows, name)
    if choices.suggestions:
        file = _only_suggested(file, name)
    if choices.delete_missing and not file.can_delete_missing:
        raise InputError(
            f"Some of the annotations that {name} lacks were made after its export, so it does not tell "
            "which to delete. Import it without deleting, and delete them in the editor."
        )
    deleted = dict.fromkeys(file.missing if choices.delete_missing else ())
    return file, import_records(review, file.rows, name, choices.rater, {**file.edits, **deleted})


def _read(review: Review, lines: Sequence[str], name: str, choices: ImportChoices) -> IncomingFile:
    draft, system = review.evaluation, choices.system
    start = "\n".join(islice(dropwhile(lambda line: not line.strip(), lines), _FIRST_LINES))
    if re.match(r'\s*(\{|\[\s*[\[{"\]]|$)', start) or extension_of(name) in JSON_SUFFIXES:
        values = _json_objects(lines) or _json_values("\n".join(lines), name)
        if pearmut.is_pearmut(values):
            return pearmut.read_pearmut(values, name, system, review)
        if judges.is_judges(values):
            return judges.read_judges(values, name, system, draft)
        return read_json_lines(lines, name, system, draft)
    if judges.is_gemba(start):
        return judges.read_judges(judges.gemba_answers("\n".join(lines)), name, system, draft)
    if header := spreadsheet_header(lines):
        return read_spreadsheet(lines, header, name, review, choices.rater)
    return read_tsv(lines, name, system, draft)


def _json_objects(lines: Sequence[str]) -> list[Any]:
    """The objects, if each line is one; just the first of those that say where in the draft they stand."""
    objects = []
    with suppress(ValueError):
        for value in map(parse_json, filter(str.strip, lines)):
            if not isinstance(value, dict):
                return []
            # Each may repeat a long segment.
            objects.append({k: sys.intern(v) if isinstance(v, str) else v for k, v in value.items()})
            if judges.is_placed(objects[0]):
                break
        return objects
    return []


def _json_values(text: str, name: str) -> list[Any]:
    """The items of a JSON list, or the values of JSON Lines. A damaged sidecar is left to its own reader."""
    try:
        whole = parse_json(text)
        return whole if isinstance(whole, list) else [whole]
    except ValueError:
        values: list[Any] = []
    try:
        if re.match(r"\s*\[.*\]\s*\n\s*\[", text):  # a list of spans on each line
            return [parse_json(line) for line in text.split("\n") if line.strip()]
        for _, value in json_rows(text):
            values.append(value)
    except ValueError as error:
        raise InputError(f"{name} cannot be read: {error}.") from error
    except RowError as error:
        if judges.is_judges(values) or pearmut.is_pearmut(values):
            raise InputError(f"{name}, line {error.args[0]}: {error.args[1]}.") from error
    return values


def _only_suggested(file: IncomingFile, name: str) -> IncomingFile:
    """A file with its raters' errors as suggestions, each from its rater."""
    rows, seen = [], Counter[str]()
    for row in file.rows:
        record = row.record
        if record.kind == "annotation" and not record.is_approval:
            kept = {key: value for key, value in record.fields.items() if key not in ("wmt", "score")}
            suggestion = suggestion_of(
                kept, record.rater or PurePath(name).stem, record.confidence, record.id, seen
            )
            rows.append(row._replace(record=suggestion, anchored=True))
        elif record.kind == "suggestion":
            rows.append(row)
    passed_over = len(file.rows) - len(rows) + len(file.edits)
    notices = counted({"Rows that suggest no new error, which are left out": passed_over})
    return file._replace(rows=rows, notices=[*file.notices, *notices], edits={}, missing=())
