"""A file of per-line scores, as scorers and spreadsheets write them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from hypref.text.excerpts import quote
from hypref_server.errors import InputError
from hypref_server.files.scores import TRUTHS, has_decimal_commas, is_value, read_score, read_score_table
from hypref_server.files.table import TableRow
from hypref_server.formats.key_names import listed, plain
from hypref_server.formats.records import id_text

_COMET_LINE = re.compile(r"\tSegment \d+\tscore: (\S+)$")
_ID_HEADING = re.compile(
    r"(seg(ment)?|sent(ence)?|utt(erance)?|line|image|item|sample)?(id|no|number)?|idx|index|key"
)
_LARGEST = 1e12  # sums are held in fixed point


class ScoreColumn(NamedTuple):
    """A file's scores, each a float as text, or empty where there is none."""

    values: list[str]
    ids: list[str] | None  # if another column names the segments


def read_numbers(lines: Sequence[str], name: str, metric: str) -> ScoreColumn:
    """Reads a number on each line; or a table, with or without a header; or what `comet-score` prints."""
    rows = [TableRow(n, [found[1]]) for n, line in enumerate(lines, 1) if (found := _COMET_LINE.search(line))]
    header, rows = (None, rows) if rows else read_score_table(lines, name)
    filled = sorted({column for row in rows for column, cell in enumerate(row.cells) if cell})
    if len(filled) > 1:  # in a lone column, a blank line is a missing score
        rows = [row for row in rows if any(row.cells)]
    key, column = _named_columns(header, rows, filled, name, metric) if header else _placed_columns(filled)
    commas = has_decimal_commas(row.cell(column) for row in rows)
    values = [_value(row, column, commas, name) for row in rows]
    return ScoreColumn(values, None if key is None else [id_text(row.cell(key)) for row in rows])


def _placed_columns(filled: Sequence[int]) -> tuple[int | None, int]:
    return (filled[0] if filled[1:] else None), (filled[-1] if filled else 0)


def _named_columns(
    header: TableRow, rows: Sequence[TableRow], used: Sequence[int], name: str, metric: str
) -> tuple[int | None, int]:
    """The scores are under the metric's name, or `score`, or are the only numbers besides the ids."""
    headings = list(map(plain, header.cells))
    if used[-1] >= len(headings):  # a title, or a header that leaves out the column of ids
        return _placed_columns(used)
    keys = [column for column in used if _ID_HEADING.fullmatch(headings[column])]
    numeric = [c for c in used if c not in keys and any(is_value(row.cell(c)) for row in rows)]
    named = [headings.index(each) for each in (plain(metric), "score") if each in headings]
    if not named and len(numeric) != 1:
        raise InputError(
            f"{name} has the columns {listed(header.cells)}. Call the one with the scores {metric} or score."
        )
    column = (named or numeric)[0]
    keys.sort(key=lambda key: not headings[key])  # pandas's own index has no heading
    return next((key for key in (*keys, *used[:1]) if key != column and key not in numeric), None), column


def _value(row: TableRow, column: int, decimal_commas: bool, name: str) -> str:
    cell = row.cell(column)
    try:
        number = read_score(TRUTHS.get(cell.lower(), cell), decimal_commas)
        if number and abs(number) >= _LARGEST:
            raise ValueError("is too large")
    except ValueError as error:
        raise InputError(f"{name}, line {row.line}: the score {quote(cell, 30)} {error}.") from error
    return "" if number is None else repr(number)
