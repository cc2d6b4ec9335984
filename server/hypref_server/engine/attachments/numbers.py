"""A file of per-line scores, as scorers and spreadsheets write them."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from hypref.text.excerpts import quote
from hypref_server.errors import InputError
from hypref_server.formats.base import ParseError
from hypref_server.formats.cells import Dialect, Rows
from hypref_server.formats.key_names import listed, plain
from hypref_server.formats.numbers import has_decimal_commas, is_score, read_score

_COMET_LINE = re.compile(r"\tSegment \d+\tscore: (\S+)$")
_ID_HEADING = re.compile(
    r"(seg(ment)?|sent(ence)?|utt(erance)?|line|image|item|sample)?(id|no|number)?|idx|index|key"
)
_QUOTED_TEXT = re.compile(r'(?<![^,;\t\n])"(?![-+\d.,]*")(?:[^"]|"")*"(?![^,;\t\n])')
_TRUTHS = {"true": "1", "false": "0"}
_LARGEST = 1e12  # sums are held in fixed point
_SAMPLE = 50  # lines that decide the delimiter
_SPACES = " "


class Numbers(NamedTuple):
    """Each is a float as text, or empty where there is none."""

    values: list[str]
    ids: list[str] | None  # if another column names the segments


class _Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, column: int) -> str:
        return "".join(self.cells[column : column + 1])


def read_numbers(lines: Sequence[str], name: str, metric: str) -> Numbers:
    """A number on each line; or a table, with or without a header; or what `comet-score` prints."""
    rows = [_Row(n, [found[1]]) for n, line in enumerate(lines, 1) if (found := _COMET_LINE.search(line))]
    rows = rows or _rows(lines, name)
    above = list(takewhile(lambda row: not any(map(_is_value, row.cells)), rows))
    header = next((row for row in reversed(above) if any(row.cells)), None) if rows[len(above) :] else None
    rows = rows[rows.index(header) + 1 :] if header else rows
    filled = sorted({column for row in rows for column, cell in enumerate(row.cells) if cell})
    if len(filled) > 1:  # in a lone column, a blank line is a missing score
        rows = [row for row in rows if any(row.cells)]
    key, column = _named_columns(header, rows, filled, name, metric) if header else _placed_columns(filled)
    commas = has_decimal_commas(row.cell(column) for row in rows)
    values = [_value(row, column, commas, name) for row in rows]
    return Numbers(values, None if key is None else [re.sub(r"^(\d+)\.0$", r"\1", r.cell(key)) for r in rows])


def _is_value(cell: str) -> bool:
    return bool(cell) and (is_score(cell) or cell.lower() in _TRUTHS)


def _rows(lines: Sequence[str], name: str) -> list[_Row]:
    # What stands in quotes says nothing of the delimiter, and can span lines.
    sample = _QUOTED_TEXT.sub("text", "\n".join(lines[:_SAMPLE])).split("\n")
    delimiter = _delimiter([line for line in sample if line.strip()])
    if delimiter == _SPACES:
        return [_Row(number, line.split()) for number, line in enumerate(lines, 1)]
    width = max((line.count(delimiter) + 1 for line in sample), default=1)
    rows = read_rows(lines, Dialect(delimiter, always_quotes=True), width, name)
    return [_Row(line, [cell.strip() for cell in cells]) for line, cells in rows]


def read_rows(
    lines: Sequence[str], dialect: Dialect, width: int, name: str, line: int = 1
) -> Iterator[tuple[int, list[str]]]:
    """Each row's first line, counted from `line`, and its cells. A quoted cell can span lines."""
    text, counted = "".join(f"{each}\n" for each in lines), 0
    try:
        for cells in Rows(dialect, width).read(text):
            line, counted = line + text.count("\n", counted, cells[0].start), cells[0].start
            yield line, [cell.text for cell in cells]
    except ParseError as error:
        line += text.count("\n", counted, error.offset)
        raise InputError(f"{name}, line {line}: {error}") from error


def _delimiter(lines: Sequence[str]) -> str:
    """One for the whole file, since `4,1` alone could be a score, or an id and a score."""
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
        return "," if any(", " in line for line in bare) else _SPACES
    return "\t"


def _placed_columns(filled: Sequence[int]) -> tuple[int | None, int]:
    return (filled[0] if filled[1:] else None), (filled[-1] if filled else 0)


def _named_columns(
    header: _Row, rows: Sequence[_Row], used: Sequence[int], name: str, metric: str
) -> tuple[int | None, int]:
    """The scores are under the metric's name, or `score`, or are the only numbers besides the ids."""
    headings = list(map(plain, header.cells))
    if used[-1] >= len(headings):  # a title, or a header that leaves out the column of ids
        return _placed_columns(used)
    keys = [column for column in used if _ID_HEADING.fullmatch(headings[column])]
    numeric = [c for c in used if c not in keys and any(_is_value(row.cell(c)) for row in rows)]
    named = [headings.index(each) for each in (plain(metric), "score") if each in headings]
    if not named and len(numeric) != 1:
        raise InputError(
            f"{name} has the columns {listed(header.cells)}. Call the one with the scores {metric} or score."
        )
    column = (named or numeric)[0]
    keys.sort(key=lambda key: not headings[key])  # pandas's own index has no heading
    return next((key for key in (*keys, *used[:1]) if key != column and key not in numeric), None), column


def _value(row: _Row, column: int, decimal_commas: bool, name: str) -> str:
    cell = row.cell(column)
    try:
        number = read_score(_TRUTHS.get(cell.lower(), cell), decimal_commas)
        if number and abs(number) >= _LARGEST:
            raise ValueError("is too large")
    except ValueError as error:
        raise InputError(f"{name}, line {row.line}: the score {quote(cell, 30)} {error}.") from error
    return "" if number is None else repr(number)
