"""The rows of an MQM table, as WMT publishes it or as a spreadsheet saves it."""

import re
from collections.abc import Callable
from typing import NamedTuple

from hypref_server.errors import InputError
from hypref_server.files.table import find_header, verbatim_rows_below

Cells = dict[str, str]  # by the header's own spelling

_NEEDED = ("target", "category", "severity")
_ALIASES = {"globalsegid": "seg_id", "docsegid": "doc_id", "segid": "seg_id", "docid": "doc_id"}


class MqmRow(NamedTuple):
    line: int
    cells: Cells


def column_key(column: str) -> str:
    key = column.strip().lower()
    return _ALIASES.get(re.sub(r"[ _-]", "", key), key)


def keyed(cells: Cells) -> Cells:
    return {column_key(column): value for column, value in cells.items()}


def read_mqm_rows(text: str, name: str, in_draft: Callable[[str], bool]) -> list[MqmRow]:
    """The rows of an MQM table. `in_draft` tells whether a target cell is a segment of the draft."""
    lines = re.split(r"\r*\n" if "\n" in text else "\r", text)
    header = find_header(lines, lambda header: set(_NEEDED) <= set(map(column_key, header.names)))
    if header is None:
        raise InputError(
            f"{name} is neither JSON Lines nor an MQM table, whose header names the columns target, category "
            "and severity. To move annotations, export them with --format tsv or jsonl."
        )
    keys = list(map(column_key, header.names))
    if twice := next((key for key in keys if key and keys.count(key) > 1), None):
        raise InputError(f"{name}, line {header.line + 1}: there are two columns named {twice}.")
    target = keys.index("target")
    rows = verbatim_rows_below(
        header, lines, name, lambda row: any(map(in_draft, row.cells[target : target + 1]))
    )
    return [_mqm_row(line, cells, list(header.names), keys, name) for line, cells in rows]


def _mqm_row(line: int, cells: list[str], header: list[str], keys: list[str], name: str) -> MqmRow:
    if (
        len(cells) == len(header) + 1
        and cells[-1].strip()
        and keys[-1] == "severity"
        and "comment" not in keys
    ):
        header = [*header, "comment"]  # some of WMT's files leave this column out of the header
    if any(map(str.strip, cells[len(header) :])) or len(cells) <= max(map(keys.index, _NEEDED)):
        raise InputError(
            f"{name}, line {line}: {len(cells)} cells, but the header names {len(header)} columns."
        )
    padded = [*cells, *[""] * (len(header) - len(cells))]
    pairs = enumerate(zip(header, padded, strict=False), start=1)
    return MqmRow(line, {column or f"column {n}": cell for n, (column, cell) in pairs if column or cell})
