"""Writing a review for other tools."""

import csv
import io
from functools import partial
from pathlib import Path
from typing import Any, cast

from hypref_server.annotations.json_lines import write_json_lines
from hypref_server.annotations.records import parse_json
from hypref_server.annotations.review import Review
from hypref_server.annotations.sidecar import draft_of
from hypref_server.annotations.spreadsheet import write_csv
from hypref_server.annotations.table import column_key
from hypref_server.annotations.wmt_tsv import write_tsv
from hypref_server.errors import InputError
from hypref_server.files.writing import Output

EXPORT_FORMATS = ("tsv", "jsonl", "csv")


def export_text(review: Review, kind: str, system: str | None = None) -> str:
    if kind == "jsonl":
        return write_json_lines(review)
    return write_csv(review) if kind == "csv" else write_tsv(review, system)


def write_export(path: Path, text: str, review: Review, force: bool = False) -> None:
    sides = review.evaluation.sides
    owner = draft_of(str(path))
    if owner and Path(owner[0]).is_file() and not path.exists():
        raise InputError(f"{path} is where the annotations of {owner[0]} are kept. Choose another name.")
    drafts = [(sides.hypothesis.path, sides.system)]
    inputs = [review.sidecar.path, *(side.path for side in sides)]
    recognises = partial(_is_export_of, review)
    Output(path, "export", drafts, inputs, "the review's own files", recognises, force).write(text)


def _is_export_of(review: Review, text: str) -> bool:
    """It has our columns, and the review's own annotations, but for some that their raters have deleted."""
    kind = "jsonl" if text.startswith("{") else "csv" if text.startswith("\ufeff") else "tsv"
    try:
        (columns, raters), (our_columns, ours) = (
            _read(each, kind) for each in (text, export_text(review, kind))
        )
    except (ValueError, LookupError, TypeError, csv.Error):
        return False
    known = {rater for annotation, rater in raters.items() if annotation in ours}
    return columns == our_columns and known.issuperset(raters.values())


def _read(text: str, kind: str) -> tuple[set[str], dict[tuple[str, str], str]]:
    """An export's columns, and the rater of each annotation by its id and the text that was judged."""
    lines = text.replace("\r\n", "\n").removesuffix("\n").split("\n")
    if kind == "jsonl":
        records = [cast(Any, parse_json(line))["record"] for line in lines if line]
        return set(), {(each["id"], each["anchor"]["text"]): str(each.get("rater")) for each in records}
    if kind == "csv":
        csv.field_size_limit(max(csv.field_size_limit(), len(text)))
        rows = csv.DictReader(io.StringIO(text, newline=""))
        return set(rows.fieldnames or ()), {
            (row["id"], row["annotated_segment"]): row["rater"] for row in rows
        }
    columns, raters = list(map(column_key, lines[0].split("\t"))), {}
    for line in lines[1:]:
        cells = dict(zip(columns, line.split("\t"), strict=True))
        if extra := cells.get("hypref"):
            raters[cast(Any, parse_json(extra))["id"], cells["target"]] = cells.get("rater", "")
        else:  # it is as it was imported, so the file may be the original: the row stands for itself
            raters[line.rstrip("\t"), ""] = line
    return set(columns) - {"hypref"}, raters
