"""Writing a review for other tools, or as a CSV file for people to read in a spreadsheet."""

import csv
import io
import re
from functools import partial
from pathlib import Path
from typing import cast

from hypref_server import Json
from hypref_server.annotations.exchange.json_lines import annotation_report, write_json_lines
from hypref_server.annotations.exchange.wmt_tsv import JUDGEMENT, UNWRITABLE, column_key, write_tsv
from hypref_server.annotations.listing import given_scores
from hypref_server.annotations.mqm import penalty
from hypref_server.annotations.review import Review
from hypref_server.annotations.store.records import parse_json
from hypref_server.annotations.store.sidecar import keep_free_for_sidecar
from hypref_server.files.writing import Output

_COLUMNS = (
    *("segment", "line", "start", "end_line", "end", "state", "category", "severity", "penalty"),
    *("text", "comment", "source", "annotated_segment", "current_segment", "rater", "id"),
    *("source_text", "score"),
)
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")
_LONGEST_CELL = 32_000  # Excel spills a cell of over 32,767 UTF-16 units into the next rows


def write_csv(review: Review) -> str:
    output = io.StringIO()
    output.write("\ufeff")  # without the mark, Excel reads the file in a legacy code page
    writer = csv.writer(output, quoting=csv.QUOTE_NONNUMERIC)
    csv.writer(output).writerow(_COLUMNS)
    evaluation = review.evaluation
    scores = {index: given_scores(ratings) for index, ratings in review.ratings().items()}
    for placed in review.placed():
        record, index = review.sidecar.records[placed.id], placed.segment
        row = annotation_report(placed) | {
            "penalty": penalty(placed.category, placed.severity, review.settings.weights),
            "source": None if index is None else evaluation.matching.source_text(index),
            "annotated_segment": record.anchor.text,
            "current_segment": None if index is None else evaluation.sides.hypothesis.segments.texts[index],
            "rater": record.rater,
            "state": placed.status,
            "source_text": placed.source.text if placed.source else None,
            "score": None if index is None else scores[index].get(record.rater),
        }
        writer.writerow(_inert(cell) if isinstance(cell, str) else cell for cell in map(row.get, _COLUMNS))
    return output.getvalue()


def _inert(text: str) -> str:
    """A cell that a spreadsheet shows as text: a leading apostrophe keeps it from being a formula."""
    text = UNWRITABLE.sub("\ufffd", text)
    if len(units := text.encode("utf-16-le")) > 2 * _LONGEST_CELL:
        text = units[: 2 * _LONGEST_CELL].decode("utf-16-le", "ignore") + "…"
    return "'" + text if _FORMULA.match(text) else text


EXPORT_FORMATS = ("tsv", "jsonl", "csv")


def export_text(review: Review, kind: str, system: str | None = None) -> str:
    if kind == "jsonl":
        return write_json_lines(review)
    return write_csv(review) if kind == "csv" else write_tsv(review, system)


def write_export(path: Path, text: str, review: Review, force: bool = False) -> None:
    sides = review.evaluation.sides
    keep_free_for_sidecar(path)
    drafts = [(sides.hypothesis.path, sides.system)]
    inputs = [review.sidecar.path, *(side.path for side in sides)]
    recognises = partial(_is_export_of, review)
    Output(path, "export", drafts, inputs, "the review's own files", recognises, force).write(text)


def _is_export_of(review: Review, text: str) -> bool:
    """Whether a text has our columns and the review's own judgements, but for any since deleted."""
    kind = "jsonl" if text.startswith("{") else "csv" if text.startswith("\ufeff") else "tsv"
    try:
        columns, rows = _read(text, kind)
        our_columns, ours = _read(export_text(review, kind), kind)
    except (ValueError, LookupError, TypeError, csv.Error):
        return False
    shared = rows.keys() & ours.keys()
    edited = any(rows[key].get(cell) != ours[key].get(cell) for key in shared for cell in JUDGEMENT)
    raters = {str(row.get("rater")) for row in rows.values()}
    is_alike = columns <= our_columns if kind == "jsonl" else columns == our_columns
    return is_alike and not edited and raters == {str(rows[key].get("rater")) for key in shared}


def _read(text: str, kind: str) -> tuple[set[str], dict[tuple[str, str], Json]]:
    """An export's columns, and each annotation's row by its id and the text that was judged."""
    lines = text.replace("\r\n", "\n").removesuffix("\n").split("\n")
    if kind == "jsonl":
        objects = [cast(Json, parse_json(line)) for line in lines if line]
        keys = {key for each in objects for key in each}
        return keys, {(each["id"], each["record"]["anchor"]["text"]): each for each in objects}
    if kind == "csv":
        csv.field_size_limit(max(csv.field_size_limit(), len(text)))
        table = csv.DictReader(io.StringIO(text, newline=""))
        return set(table.fieldnames or ()), {(row["id"], row["annotated_segment"]): row for row in table}
    columns, rows = list(map(column_key, lines[0].split("\t"))), {}
    for line in lines[1:]:
        cells = dict(zip(columns, line.split("\t"), strict=True))
        if extra := cells.get("hypref"):
            rows[cast(Json, parse_json(extra))["id"], cells["target"]] = cells
        else:  # it is as it was imported, so the file may be the original: the row stands for itself
            rows[line.rstrip("\t"), ""] = {"rater": line}
    return set(columns) - {"hypref"}, rows
