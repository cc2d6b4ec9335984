"""Scores, and tables of them that may have no header, as people, scorers and spreadsheets write them."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import takewhile

from hypref_server.files.cells import Dialect
from hypref_server.files.table import SPACES, TableRow, declared_delimiter, read_rows

TRUTHS = {"true": "1", "false": "0"}

_MISSING = frozenset(("", "none", "nan", "null", "na", "n/a", "#n/a", "<na>", "-", "–", "—"))
_NUMBER = re.compile(r"[-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d+)?")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_QUOTED_TEXT = re.compile(r'(?<![^,;\t\n])"(?![-+\d.,]*")(?:[^"]|"")*"(?![^,;\t\n])')
_SAMPLE = 50  # lines that decide the delimiter


def _bare(cell: object) -> str:
    return unicodedata.normalize("NFKC", str(cell)).strip().lower().replace("−", "-")


def is_score(cell: object) -> bool:
    """Whether a cell is a number, or says that its score is missing."""
    return _bare(cell) in _MISSING or bool(_NUMBER.fullmatch(_bare(cell).removesuffix("%").rstrip()))


def has_decimal_commas(cells: Iterable[object]) -> bool:
    return any(
        "," in text and is_score(text) and not _THOUSANDS.fullmatch(text) for text in map(_bare, cells)
    )


def read_score(cell: object, decimal_commas: bool) -> float | None:
    """A cell's number; None if it is missing. Raises ValueError, with what is wrong with it."""
    text = _bare(cell)
    if text in _MISSING:
        return None
    if not is_score(text):
        raise ValueError("is not a number")
    if _THOUSANDS.fullmatch(text) and not decimal_commas:
        raise ValueError("could have a decimal comma or a thousands separator; write it without the comma")
    value = float(text.removesuffix("%").replace(",", "."))
    if not math.isfinite(value * value):
        raise ValueError("is too large")
    return value


def is_value(cell: str) -> bool:
    """Whether a cell is filled with a score or a truth value, and so is no heading."""
    return bool(cell) and (is_score(cell) or cell.lower() in TRUTHS)


def read_score_table(lines: Sequence[str], name: str) -> tuple[TableRow | None, list[TableRow]]:
    """A table with any headings or none: the last filled row above its first value, and those below."""
    # What stands in quotes says nothing of the delimiter, and can span lines.
    sample = _QUOTED_TEXT.sub("text", "\n".join(lines[:_SAMPLE])).split("\n")
    delimiter = _declared(lines) or _delimiter([line for line in sample if line.strip()])
    dialect = Dialect(delimiter, always_quotes=True, width=max(line.count(delimiter) + 1 for line in sample))
    rows = [TableRow(line, list(map(str.strip, cells))) for line, cells in read_rows(lines, dialect, name)]
    above = list(takewhile(lambda row: not any(map(is_value, row.cells)), rows))
    header = next((row for row in reversed(above) if any(row.cells)), None) if rows[len(above) :] else None
    return header, rows[rows.index(header) + 1 :] if header else rows


def _declared(lines: Sequence[str]) -> str | None:
    """The delimiter that a `sep=` line names. A lone column gets tabs, between which quotes are text."""
    if mark := declared_delimiter(lines):
        cells = (cell.strip(' "') for line in lines if mark in line for cell in line.split(mark))
        return mark if any(map(is_value, cells)) else "\t"
    return None


def _delimiter(lines: Sequence[str]) -> str:
    """One delimiter for the whole file, since `4,1` alone could be a score, or an id and a score."""
    for mark in "\t;":
        if 2 * sum(mark in line for line in lines) > len(lines):
            return mark
    bare = [line.strip().strip('"') for line in lines]
    with_commas = [line for line in bare if "," in line]
    firsts = [line.partition(",")[0] for line in bare]
    counts_up = len(bare) > 2 and any(firsts == [str(n + at) for at in range(len(bare))] for n in (0, 1))
    if with_commas and (counts_up or not all(is_score(line.split()[-1]) for line in with_commas)):
        return ","
    is_spaced = 2 * sum(len(line.split()) > 1 and not is_score(line) for line in bare) > len(bare)
    if is_spaced:
        return "," if any(", " in line for line in bare) else SPACES
    return "\t"


def split_scores(line: str, several: bool) -> list[str]:
    """The cells of a line of scores under no header. Unless `several` are expected, `4,1` is one score."""
    if not several and is_score(line.strip('"')):
        return [line.strip(' "')]
    delimiter = next((each for each in "\t;" if each in line), None)
    cells = line.split(delimiter or (None if " " in line.strip().replace(", ", ",") else ","))
    return [cell.strip(' "') for cell in cells] or [""]
