"""Writing a review for other tools, under a name of its own, and over nobody's work."""

import csv
import io
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import cast

from hypref_server import Json
from hypref_server.annotations.exchange.incoming import counted
from hypref_server.annotations.exchange.json_lines import write_json_lines
from hypref_server.annotations.exchange.marot import comment_of, unfolded
from hypref_server.annotations.exchange.pearmut import errors_of, write_pearmut
from hypref_server.annotations.exchange.spreadsheet import write_csv
from hypref_server.annotations.exchange.wmt_tsv import JUDGEMENT, column_key, write_tsv
from hypref_server.annotations.review import Review
from hypref_server.annotations.store.records import parse_json
from hypref_server.annotations.store.sidecar import output_for
from hypref_server.project.pairing.names import EXPORT_SUFFIXES, SIDECAR_SUFFIX

EXPORT_FORMATS = tuple(EXPORT_SUFFIXES)


def export_bytes(review: Review, kind: str, system: str | None = None) -> bytes:
    """An export in UTF-8. It is encoded row by row, since each may repeat a long segment."""
    data = io.BytesIO()
    data.writelines(map(str.encode, _export_lines(review, kind, system)))
    return data.getvalue()


def _export_lines(review: Review, kind: str, system: str | None) -> Iterable[str]:
    if kind == "jsonl":
        return write_json_lines(review)
    if kind == "pearmut":
        return [write_pearmut(review, system or review.evaluation.sides.system)]
    return write_csv(review) if kind == "csv" else write_tsv(review, system, for_marot=kind == "marot")


def export_name(review: Review, kind: str) -> str:
    """An export's file name: its draft's, with an ending that no pairing takes for a system's output."""
    return review.sidecar.path.name.removesuffix(SIDECAR_SUFFIX) + EXPORT_SUFFIXES[kind]


def export_notices(review: Review, kind: str) -> list[str]:
    """What a format cannot hold of a review."""
    ratings = sum(record.is_rating for record in review.sidecar.records.values())
    lost = ratings - len(errors_of(review)) if kind == "pearmut" else 0
    return counted({"A campaign holds only the draft's open errors. Other marks and scores left out": lost})


def write_export(path: Path, data: bytes, review: Review, force: bool) -> None:
    output_for(path, "export", [review.evaluation.sides], partial(_is_export_of, review), force).write(data)


def _is_export_of(review: Review, text: str) -> bool:
    """Whether a text has our columns and the review's own judgements, but for any since deleted."""
    kind = "jsonl" if text.startswith("{") else "csv" if text.startswith("\ufeff") else "tsv"
    return any(_has_own_rows(review, text, each) for each in ([kind, "marot"] if kind == "tsv" else [kind]))


def _has_own_rows(review: Review, text: str, kind: str) -> bool:
    try:
        columns, rows = _read(text, kind)
        our_columns, ours = _read(export_bytes(review, kind).decode(), kind)
    except (ValueError, LookupError, TypeError, csv.Error):
        return False
    shared = rows.keys() & ours.keys()
    edited = any(rows[key].get(cell) != ours[key].get(cell) for key in shared for cell in JUDGEMENT)
    raters = {str(row.get("rater")) for row in rows.values()}
    is_alike = columns <= our_columns if kind in ("jsonl", "csv") else columns == our_columns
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
        cells = unfolded(dict(zip(columns, line.split("\t"), strict=True)), "hypref")
        cells["comment"] = comment_of(cells)
        if extra := cells.get("hypref"):
            rows[cast(Json, parse_json(extra))["id"], cells["target"]] = cells
        else:  # it is as it was imported, so the file may be the original: the row stands for itself
            rows[line.rstrip("\t"), ""] = {"rater": line}
    return set(columns) - {"hypref"}, rows
