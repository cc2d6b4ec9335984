"""Writing a review for other tools."""

import csv
import io
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from hypref_server.annotations.json_lines import write_json_lines
from hypref_server.annotations.records import parse_json
from hypref_server.annotations.review import Review
from hypref_server.annotations.sidecar import draft_of
from hypref_server.annotations.spreadsheet import write_csv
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
    """Its annotations are the review's own, but for some that their raters have deleted since."""
    try:
        raters = dict(_exported(review, text))
    except (ValueError, LookupError, TypeError, csv.Error):
        return False
    known = {rater for identity, rater in raters.items() if identity in review.sidecar.records}
    return known.issuperset(raters.values())


def _exported(review: Review, text: str) -> Iterator[tuple[str, str]]:
    """The id and the rater of each annotation. Raises for a text that is no export."""
    header, *rows = text.replace("\r\n", "\n").removesuffix("\n").split("\n")
    fields: Any
    if header.startswith("{"):
        for fields in map(parse_json, (header, *rows)):
            yield fields["id"], fields["record"].get("rater", "")
    elif header.startswith("\ufeffsegment,"):
        if not set(header.split(",")) <= set(write_csv(review).partition("\r")[0].split(",")):
            raise ValueError("somebody has added a column")
        csv.field_size_limit(max(csv.field_size_limit(), len(text)))
        yield from ((row["id"], row["rater"]) for row in csv.DictReader(io.StringIO(text, newline="")))
    else:
        yield from _exported_rows(write_tsv(review, None), header, rows)


def _exported_rows(current: str, header: str, rows: list[str]) -> Iterator[tuple[str, str]]:
    """A TSV's row has no id while it is as it was imported. Then it must still be in the export."""
    columns, lines = header.split("\t"), {line.rstrip("\t") for line in current.split("\n")}
    if set(columns) - {"hypref"} != set(current.partition("\n")[0].split("\t")) - {"hypref"}:
        raise ValueError("it has other columns")
    for row in rows:
        cells = dict(zip(columns, row.split("\t"), strict=True))
        if cells.get("hypref") or row.rstrip("\t") not in lines:
            fields: Any = parse_json(cells["hypref"])
            yield fields["id"], cells.get("rater", "")
