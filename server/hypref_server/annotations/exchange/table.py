"""The rows of an MQM table, as WMT publishes it or as a spreadsheet saves it."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from hypref_server.errors import InputError

Cells = dict[str, str]  # by the header's own spelling

_NEEDED = ("target", "category", "severity")
_ALIASES = {"globalsegid": "seg_id", "docsegid": "doc_id", "segid": "seg_id", "docid": "doc_id"}
_TITLE_LINES = 20
_QUOTED = r'"(?:[^"]|"")*+"'


class Row(NamedTuple):
    line: int
    cells: Cells


def column_key(column: str) -> str:
    key = column.strip().lower()
    return _ALIASES.get(re.sub(r"[ _-]", "", key), key)


def keyed(cells: Cells) -> Cells:
    return {column_key(column): value for column, value in cells.items()}


def read_table(text: str, name: str, in_draft: Callable[[str], bool]) -> list[Row]:
    """`in_draft` tells whether a target cell is a segment of the draft."""
    lines = re.split(r"\r*\n" if "\n" in text else "\r", text)
    first, delimiter, header = _header(lines, name)
    body = lines[first + 1 :]
    plain = [(number, line.split(delimiter)) for number, line in enumerate(body, start=first + 2)]
    joined = "\n".join(body)
    cell = rf'(?:{_QUOTED}|[^"{delimiter}\n]*+)'
    if '"' in joined and (delimiter != "\t" or re.fullmatch(rf"{cell}(?:[{delimiter}\n]{cell})*+", joined)):
        # WMT's quotes are text, but a spreadsheet's are not. Where both readings fit, the draft decides.
        quoted = list(_quoted_rows(joined, delimiter, first + 2, name))
        target = [column_key(column) for column in header].index("target")

        def found(rows: list[tuple[int, list[str]]]) -> int:
            return sum(len(cells) > target and in_draft(cells[target]) for _, cells in rows)

        hint = '"' in lines[first] or '""' in joined or len(quoted) < len(list(filter(None, body)))
        if delimiter != "\t" or found(quoted) + hint > found(plain):
            plain = quoted
    filled = ((number, cells) for number, cells in plain if any(map(str.strip, cells)))
    return [_row(number, cells, header, name) for number, cells in filled if _names(cells) != header]


def _header(lines: list[str], name: str) -> tuple[int, str, list[str]]:
    for number, line in enumerate(lines[:_TITLE_LINES]):
        for delimiter in "\t,;":
            header = _names(line.split(delimiter))
            keys = [column_key(column) for column in header if column]
            if all(key in keys for key in _NEEDED):
                if twice := next((key for key in keys if keys.count(key) > 1), None):
                    raise InputError(f"{name}, line {number + 1}: there are two columns named {twice}.")
                return number, delimiter, header
    raise InputError(
        f"{name} is neither JSON Lines nor an MQM table, whose header names the columns target, category and "
        "severity. To move annotations, export them with --format tsv or jsonl."
    )


def _names(cells: list[str]) -> list[str]:
    return [cell.lstrip("\ufeff").strip().strip('"') for cell in cells]


def _quoted_rows(text: str, delimiter: str, line: int, name: str) -> Iterator[tuple[int, list[str]]]:
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    reader = csv.reader(
        io.StringIO(text), delimiter=delimiter, strict=True, skipinitialspace=delimiter != "\t"
    )
    start = line
    try:
        for cells in reader:
            yield start, cells
            start = line + reader.line_num
    except csv.Error as error:
        raise InputError(f"{name}, line {start}: the quotes do not pair up ({error}).") from error


def _row(line: int, cells: list[str], header: list[str], name: str) -> Row:
    keys = [column_key(column) for column in header]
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
    return Row(line, {column or f"column {n}": cell for n, (column, cell) in pairs if column or cell})
