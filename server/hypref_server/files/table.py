"""The one reader of tables, as people and spreadsheets save them.

Title rows, Excel's `sep=` line, delimiters, quoting, blank rows, repeated headers and line numbers are
decided here. A caller says which headers it knows.
"""

import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from hypref_server.errors import InputError, ParseError
from hypref_server.files.cells import QUOTED_CELL, CellSplitter, Dialect

if TYPE_CHECKING:
    from _csv import Reader

TITLE_LINES = 30  # the header is among so many lines
MAX_COLUMNS = 20_000
SPACES = " "  # as a delimiter: any white space
WHOLE_LINE = ""  # as a delimiter: none, so that the comma in a lone column's number is part of it

_SEPARATOR_LINE = re.compile(r'"?sep=([^\w"])"?[\s,;]*', re.IGNORECASE)
_BETWEEN_JSON_ROWS = re.compile(r"[\s,\[\]\ufeff]*")
_HEADER_LINES = 10  # over which the quoted cells of a loose header may run
_SAMPLE_CHARACTERS = 20_000


class RowError(Exception):
    """A row that cannot be read. The arguments are its line and the cause."""


class Header(NamedTuple):
    """One of a table's first lines, read as the names of its columns."""

    line: int  # from 0
    body: int  # the first line below it
    written: str
    dialect: Dialect
    names: tuple[str, ...]
    known: int = 0  # how much its names mean to the caller


class TableRow(NamedTuple):
    line: int  # its first, from 1
    cells: list[str]

    def cell(self, column: int) -> str:
        """The cell in a column; "" if the row stops short of it."""
        return "".join(self.cells[column : column + 1])


def find_header(
    lines: Sequence[str],
    known: Callable[[Header], int],
    delimiters: str = "\t,;",
    loose: bool = False,
    within: int = TITLE_LINES,
) -> Header | None:
    """The first of the lines that mean most to `known`, if any does. A title may have a known word too."""
    candidates = header_candidates(lines, known, delimiters, loose, within)
    return max((header for header in candidates if header.known), key=lambda each: each.known, default=None)


def header_candidates(
    lines: Sequence[str],
    known: Callable[[Header], int],
    delimiters: str,
    loose: bool = False,
    within: int = TITLE_LINES,
) -> Iterator[Header]:
    """Each of the first lines as a header, split at the delimiter that makes most sense of it.

    Of readings that are as well known, the wider has split the line where it should; then the first wins.
    """
    for index, marked in enumerate(islice(lines, within)):
        line = marked.lstrip("\ufeff")
        if declared := declared_delimiter([line]):
            delimiters = declared
        elif line.strip():
            others = delimiters.replace(SPACES, "")
            tried = others if any(map(line.__contains__, others)) else delimiters
            readings = (_header_at(lines, index, Dialect(each, True, loose=loose)) for each in tried)
            rated = (header._replace(known=known(header)) for header in readings)
            yield max(rated, key=lambda header: (header.known, len(header.names)))


def _header_at(lines: Sequence[str], index: int, dialect: Dialect) -> Header:
    """A line as a header. It has no names if it cannot be split, or is too wide to be one."""
    line, height = lines[index].lstrip("\ufeff"), 1
    cells: list[str] = []
    with suppress(InputError, csv.Error):
        if dialect.loose:
            reader = _csv_reader([line, *lines[index + 1 : index + _HEADER_LINES]], dialect.delimiter, False)
            cells, height = next(reader), reader.line_num
        elif line.count(dialect.delimiter) < MAX_COLUMNS:
            cells = next(_split([line], dialect, "", 1)).cells
    dialect = dialect._replace(always_quotes='"' in line, width=len(cells))
    return Header(index, index + height, line, dialect, tuple(map(str.strip, cells)))


def declared_delimiter(lines: Iterable[str]) -> str | None:
    """The delimiter that a `sep=` line among the first names, as Excel reads it."""
    found = (_SEPARATOR_LINE.fullmatch(line.lstrip("\ufeff")) for line in islice(lines, TITLE_LINES))
    return next((each[1] for each in found if each), None)


def commonest_delimiter(lines: Sequence[str]) -> str:
    """The delimiter of a table of words that may have no header: the one that most lines have.

    Of equals a tab wins, then a semicolon, since texts hold those less often than commas.
    """
    sample = [line for line in "\n".join(lines)[:_SAMPLE_CHARACTERS].split("\n") if not line.startswith("# ")]
    return declared_delimiter(lines) or max("\t;,", key=lambda sign: sum(sign in line for line in sample))


def read_rows(lines: Sequence[str], dialect: Dialect, name: str, start: int = 0) -> Iterator[TableRow]:
    """All the rows from line `start` on, blank ones too. `name` is the file's, for messages."""
    body = _without_marks(lines[start:])
    declaring = {
        n for n, line in enumerate(body, start + 1) if "=" in line and _SEPARATOR_LINE.fullmatch(line)
    }
    return (row for row in _split(body, dialect, name, start + 1) if row.line not in declaring)


def _without_marks(lines: Sequence[str]) -> Sequence[str]:
    """Lines without byte-order marks. They are copied only if need be, since they may be `HeldTexts`."""
    is_marked = any(line.startswith("\ufeff") for line in lines)
    return [line.lstrip("\ufeff") for line in lines] if is_marked else lines


def rows_below(header: Header, lines: Sequence[str], name: str) -> Iterator[TableRow]:
    """The rows of data under a header."""
    return _data_rows(header, read_rows(lines, header.dialect, name, header.body))


def verbatim_rows_below(
    header: Header, lines: Sequence[str], name: str, fits: Callable[[TableRow], bool]
) -> Iterator[TableRow]:
    """The rows of data under a header, where even a cell that is wholly in quotes may be meant so.

    Between tabs, a program's quotes are text, but a spreadsheet's are not. Where both readings are possible,
    the one wins that has more rows that the caller `fits`.
    """
    delimiter, body = header.dialect.delimiter, _without_marks(lines[header.body :])

    def rows(is_quoted: bool) -> Iterator[TableRow]:
        if is_quoted:
            return _csv_rows(body if body[-1] else body[:-1], delimiter, name, header.body + 1, strict=True)
        return (TableRow(number, line.split(delimiter)) for number, line in enumerate(body, header.body + 1))

    is_quoted = any('"' in line for line in body) and (delimiter != "\t" or _has_only_quoted_cells(body))
    if is_quoted and delimiter == "\t":
        fitting = list(map(fits, rows(True)))
        has_escapes = len(fitting) < sum(map(bool, body)) or any('""' in line for line in body)
        is_quoted = sum(fitting) + (header.dialect.always_quotes or has_escapes) > sum(map(fits, rows(False)))
    return _data_rows(header, rows(is_quoted))


def _has_only_quoted_cells(lines: Iterable[str]) -> bool:
    """Whether each quotation mark between tabs stands as a spreadsheet would write it."""
    cell = rf'(?:{QUOTED_CELL}|[^"\t\n]*+)'
    row, spanned, quotes = re.compile(rf"{cell}(?:\t{cell})*+"), [], 0
    for line in lines:
        spanned.append(line)
        if (quotes := quotes + line.count('"')) % 2 == 0:
            if not row.fullmatch("\n".join(spanned)):
                return False
            spanned = []
    return not spanned


def json_rows(text: str) -> Iterator[tuple[int, Any]]:
    """JSON values, each with its first line, whether they follow each other or stand in a list."""
    decoder, line, start, end = json.JSONDecoder(), 1, 0, 0
    while (gap := _BETWEEN_JSON_ROWS.match(text, end)) and gap.end() < len(text):
        line, start = line + text.count("\n", start, gap.end()), gap.end()
        try:
            value, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            cause = error.msg.lower() if isinstance(error, json.JSONDecodeError) else "it is too large"
            raise RowError(line, f"not valid JSON ({cause})") from error
        yield line, value


def _data_rows(header: Header, rows: Iterable[TableRow]) -> Iterator[TableRow]:
    """Leaves out the header, which joining files repeats, and blank rows.

    In a single column, though, a blank line is a missing value.
    """
    names = [name.strip('"') for name in header.names]
    for row in rows:
        cells = row.cells
        repeated = names[0] in row.cell(0) and [cell.strip().strip('"') for cell in cells] == names
        if not repeated and (len(names) == 1 or any(map(str.strip, cells))):
            yield row


def _split(lines: Sequence[str], dialect: Dialect, name: str, line: int) -> Iterator[TableRow]:
    """The rows on these lines, of which the first has the number `line`. A quoted cell can span lines."""
    if dialect.delimiter == SPACES:
        yield from (TableRow(number, text.split()) for number, text in enumerate(lines, line))
    elif dialect.delimiter == WHOLE_LINE:
        yield from (TableRow(number, [text.strip().strip('"')]) for number, text in enumerate(lines, line))
    elif dialect.loose:
        yield from _csv_rows(lines, dialect.delimiter, name, line, strict=False)
    elif not any('"' in text for text in lines):
        yield from (
            TableRow(number, text.split(dialect.delimiter)) for number, text in enumerate(lines, line)
        )
    else:
        text, counted = "".join(f"{each}\n" for each in lines), 0
        try:
            for cells in CellSplitter(dialect).rows(text):
                line, counted = line + text.count("\n", counted, cells[0].start), cells[0].start
                yield TableRow(line, [cell.text for cell in cells])
        except ParseError as error:
            line += text.count("\n", counted, error.offset)
            raise InputError(f"{name}, line {line}: {error}") from error


def _csv_rows(lines: Sequence[str], delimiter: str, name: str, line: int, strict: bool) -> Iterator[TableRow]:
    reader, start = _csv_reader(lines, delimiter, strict), 0
    try:
        for cells in reader:
            spanned = lines[start : reader.line_num]
            if not strict and len(spanned) > 1 and "".join(spanned).count('"') % 2:
                raise InputError(f"{name}, line {line + start}: a quotation mark is never closed.")
            yield TableRow(line + start, cells)
            start = reader.line_num
    except csv.Error as error:
        raise InputError(f"{name}, line {line + start}: the quotes do not pair up ({error}).") from error


def _csv_reader(lines: Sequence[str], delimiter: str, strict: bool) -> "Reader":
    csv.field_size_limit(max(csv.field_size_limit(), sum(map(len, lines)) + len(lines)))
    padded = not strict or delimiter != "\t"
    ended = (f"{line}\n" for line in lines)
    return csv.reader(ended, delimiter=delimiter, strict=strict, skipinitialspace=padded)
