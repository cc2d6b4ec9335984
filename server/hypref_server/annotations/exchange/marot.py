"""Marot's variant of the MQM table: ten columns in a fixed order, of which the last holds JSON.

Its header is optional. A rater's comment is that JSON's `note`, and in old files the whole cell.
"""

from collections.abc import Mapping, Sequence

from hypref_server import Json
from hypref_server.annotations.mqm import is_attention_check, standard_severity
from hypref_server.annotations.store.records import json_line, parse_json

# By hypref's keys for them.
MAROT_COLUMNS = {"system": "system", "doc": "doc", "doc_id": "docSegId", "seg_id": "globalSegId"} | {
    key: key for key in ("rater", "source", "target", "category", "severity", "metadata")
}


def lacks_header(lines: Sequence[str]) -> bool:
    """Whether a table begins with a row of Marot's."""
    cells = next((line.split("\t") for line in lines if line.strip()), [])
    if len(cells) not in (9, 10):
        return False
    return bool(standard_severity(cells[8]) or is_attention_check(cells[8]) or (cells[6] and not cells[8]))


def metadata(cell: str) -> Json:
    try:
        value = parse_json(cell)
    except ValueError:
        value = None
    return value if isinstance(value, dict) else {"note": cell.strip()} if cell.strip() else {}


def comment_of(row: Mapping[str, str]) -> str:
    """A row's comment, from its own column or else from the metadata."""
    note = row.get("comment") or metadata(row.get("metadata", "")).get("note")
    return note if isinstance(note, str) else ""


def marot_cells(row: Mapping[str, str]) -> dict[str, str]:
    """A row, by hypref's keys, in Marot's columns. Its metadata takes the cells that they lack."""
    cell = row.get("metadata", "")
    further = {key: value for key, value in row.items() if key not in MAROT_COLUMNS and value}
    if "comment" in further:
        further["note"] = further.pop("comment")
    if further or not cell:
        cell = json_line(metadata(cell) | further)
    return {column: row.get(key, "") for key, column in MAROT_COLUMNS.items()} | {"metadata": cell}


def folded(cells: dict[str, str], key: str) -> dict[str, str]:
    """A row with the JSON of a further column inside its metadata."""
    if key not in cells:
        return cells
    cell = json_line(metadata(cells["metadata"]) | {key: parse_json(cells[key])})
    return {column: cells[column] for column in MAROT_COLUMNS.values()} | {"metadata": cell}


def unfolded(cells: dict[str, str], key: str) -> dict[str, str]:
    """The inverse of `folded`."""
    held = metadata(cells["metadata"]) if f'"{key}"' in cells.get("metadata", "") else {}
    if key not in held:
        return cells
    return cells | {key: json_line(held.pop(key)), "metadata": json_line(held)}
