"""A table of the segments' labels, such as WMT's `.docs`, Kaldi's `utt2spk` or a spreadsheet.

Its rows go with the segments by their ids or documents if a column holds these, and else by position.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from hypref.text.excerpts import plural, quote
from hypref_server.errors import InputError
from hypref_server.files.archives import extension_of
from hypref_server.files.cells import Dialect
from hypref_server.files.document import Document
from hypref_server.files.reading import read_text
from hypref_server.files.table import (
    SPACES,
    TITLE_LINES,
    WHOLE_LINE,
    RowError,
    commonest_delimiter,
    json_rows,
    read_rows,
)
from hypref_server.formats.key_names import listed, plain
from hypref_server.formats.records import id_text

_Row = list[str]
_Keys = Mapping[int, str]  # an id or a document for each segment, by its place


class _Join(NamedTuple):
    """A column that holds the segments' keys."""

    column: int
    keys: _Keys


def read_label_file(
    path: Path,
    column: str | None,
    encoding: str | None,
    places: Sequence[int],
    count: int,
    keys: Sequence[_Keys],
) -> dict[int, str]:
    """The labels of the segments at these places, of the `count` that the reference has.

    `column` is a header or a number from 1. Without it, that is the first, unless the first holds the keys.
    """
    rows = _rows(path, read_text(path, encoding), column, keys)
    at, rows, has_header = _choose_column(path, rows, column)
    if join := _find_join(rows, keys):
        at += column is None and join.column == 0 and any(len(row) > 1 for row in rows)
        return _by_key(path, rows, join, at)
    rows = _one_for_each(path, rows, at, range(max(places, default=-1) + 1, count + 1), has_header)
    return {place: _cell(rows[place], at) for place in places}


def _rows(path: Path, text: str, column: str | None, keys: Sequence[_Keys]) -> list[_Row]:
    if text.lstrip().removeprefix("[").lstrip().startswith("{"):
        return _json_rows(path, text)
    lines = Document(text).lines
    dialect = Dialect(_delimiter(path, lines, column, keys), True, loose=True)
    return [list(map(str.strip, row.cells)) for row in read_rows(lines, dialect, str(path))]


def _json_rows(path: Path, text: str) -> list[_Row]:
    """JSON records as rows, under a header of their keys."""
    try:
        records = [record if isinstance(record, dict) else {} for _, record in json_rows(text)]
    except RowError as error:
        raise InputError("{}, line {}: {}.".format(path, *error.args)) from error
    names = list(dict.fromkeys(name for record in records for name in record))
    return [
        names,
        *(["" if each.get(name) is None else str(each[name]) for name in names] for each in records),
    ]


def _delimiter(path: Path, lines: Sequence[str], column: str | None, keys: Sequence[_Keys]) -> str:
    """What parts the columns. In a file of one column, a comma or a space is part of a label."""
    filled, suffix = [line for line in lines if line.strip()], extension_of(path.name)
    sign = commonest_delimiter(lines)
    having = sum(sign in line for line in filled)
    if having and (sign == "\t" or suffix == "csv" or having >= max(len(filled) - 2, 0.8 * len(filled))):
        return sign
    firsts = {line.split()[0] for line in filled if len(line.split()) > 1}
    is_keyed = any(2 * len(firsts.intersection(own.values())) > len(set(own.values())) for own in keys)
    is_whole = column is None or any(plain(line) == plain(column) for line in filled[:TITLE_LINES])
    return WHOLE_LINE if is_whole and not is_keyed and suffix != "docs" else SPACES


def _choose_column(path: Path, rows: list[_Row], column: str | None) -> tuple[int, list[_Row], bool]:
    """The column's index, the rows below any header that names it, and whether one does."""
    if column is None:
        return 0, rows, False
    width = max(map(len, rows), default=0)
    if column.isdecimal():
        if not 0 < int(column) <= width:
            raise InputError(
                f"{path} has {plural(width, 'column')}, counted from 1, so none is number {column}."
            )
        return int(column) - 1, rows, False
    first = rows[:TITLE_LINES]
    named = [
        (n, at) for n, row in enumerate(first) for at, cell in enumerate(row) if plain(cell) == plain(column)
    ]
    if not named:
        widest = max(first, key=_width, default=[])
        raise InputError(
            f"{path} has no column {listed([column])}. It begins with {listed(widest)}. "
            f"If it has no header, give the column's number, as in {path.name}:2."
        )
    number, at = max(named, key=lambda place: _width(rows[place[0]]))  # a title may have the word too
    return at, [row for row in rows[number + 1 :] if row != rows[number]], True


def _find_join(rows: Sequence[_Row], keys: Sequence[_Keys]) -> _Join | None:
    """A column with a different key in each row, which has most of the segments' keys."""
    for own in keys:
        wanted = set(own.values())
        for column in range(max(map(len, rows), default=0)):
            found = [key for row in rows if (key := id_text(_cell(row, column))) in wanted]
            if len(set(found)) == len(found) > len(wanted) / 2:
                return _Join(column, own)
    return None


def _by_key(path: Path, rows: Sequence[_Row], join: _Join, at: int) -> dict[int, str]:
    labels = {id_text(_cell(row, join.column)): _cell(row, at) for row in rows}
    if lacking := [key for key in dict.fromkeys(join.keys.values()) if key not in labels]:
        more = f" and {len(lacking) - 1} more" if lacking[1:] else ""
        raise InputError(f"{path} has no row for {quote(lacking[0], 60)}{more}. Each segment needs a group.")
    return {place: labels[key] for place, key in join.keys.items()}


def _one_for_each(path: Path, rows: list[_Row], at: int, counts: range, has_header: bool) -> list[_Row]:
    """The rows without titles, header and blank ones, so that there is one for each segment."""
    filled = list(filter(any, rows))
    to_last = rows[: max((number for number, row in enumerate(rows, 1) if any(row)), default=0)]
    # A blank row is a segment without a label only if the rows are too few without it.
    for own in (filled, to_last):
        if len(own) in counts:
            return own
        above = len(own) - counts[-1]
        if not has_header and 0 < above <= TITLE_LINES and _is_heading(own[:above], own[above:], at):
            return own[above:]
    raise InputError(
        f"{path} has {plural(len(filled), 'row')} for {plural(counts[0], 'segment')}. It needs one for "
        "each, in the reference's order, or a column with their ids."
    )


def _is_heading(above: Sequence[_Row], body: Sequence[_Row], at: int) -> bool:
    """Whether surplus rows are titles and a header, and not labels of segments that the reference lacks."""
    labels, width = {_cell(row, at) for row in body}, max(map(_width, body), default=0)
    are_titles = width == 1 or all(_width(row) < width for row in above[:-1])
    return are_titles and not any(_cell(row, at) in labels for row in above)


def _width(row: _Row) -> int:
    return sum(map(bool, row))


def _cell(row: _Row, column: int) -> str:
    return row[column] if column < len(row) else ""
