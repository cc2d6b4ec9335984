"""The rows of a CSV or TSV text, as cells with positions, which the `csv` module does not give.

Most TSV files have no quoting, and a cell may well begin with a quotation mark. So between tabs, quotes are
syntax only where a CSV writer would have needed them: around a doubled quote, a tab or a line break.
"""

import re
from collections.abc import Iterator
from functools import partial
from typing import Literal, NamedTuple

from hypref_server.errors import ParseError

_INSIDE = r'[^"]*(?:""[^"]*)*'
_QUOTED = re.compile(f'"({_INSIDE})"')
QUOTED_CELL = r'"(?:[^"]|"")*+"'
_MOST_LINES = 500  # of a TSV row


class Dialect(NamedTuple):
    delimiter: str
    always_quotes: bool = False  # between tabs too, any cell that is wholly in quotes loses them
    width: int = 0  # the header's number of cells; without it, no row of a TSV text spans lines
    loose: bool = False  # typed by hand, so that text may follow a closing quote; such cells have no places


class Cell(NamedTuple):
    """One cell of a table. `start` and `end` are offsets in the table's text, inside any quotes."""

    start: int
    end: int
    text: str
    form: Literal["bare", "opens a quote", "quoted"]
    fragile: bool = False  # editing its text may change where its row's cells end


_cell = partial(tuple.__new__, Cell)  # half the time of `Cell(...)`, and a file may have millions


def needs_unquoting(cell: str, dialect: Dialect) -> bool:
    """Whether the quotes around a cell, as it is written between tabs, are syntax and not text."""
    found = _QUOTED.fullmatch(cell)
    return bool(found and (dialect.always_quotes or '""' in found[1]))


class CellSplitter:
    """Splits the text of a table into rows of cells."""

    def __init__(self, dialect: Dialect) -> None:
        self._dialect, self._width = dialect, dialect.width
        pad = "" if dialect.delimiter == "\t" else " *"
        end = f"(?![^{re.escape(dialect.delimiter)}\\n])"
        self._cell = re.compile(
            f'{pad}"({_INSIDE})"{pad}{end}|(?!{pad}")[^{re.escape(dialect.delimiter)}\\n]*'
        )
        self.crossed_lines = False  # whether a row's reading has depended on a later line

    def rows(self, text: str, offset: int = 0) -> Iterator[list[Cell]]:
        while offset < len(text):
            while text.startswith("\ufeff", offset):
                offset += 1
            end = text.find("\n", offset)
            end = len(text) if end < 0 else end
            line = text[offset:end]
            if '"' not in line:
                yield self._split(line, offset)
            elif self._dialect.delimiter == "\t":
                rows, end = self._tabbed(text, offset, end)
                yield from rows
            else:
                cells, end = self._unquote(text, offset, len(text))
                yield cells
            offset = end + 1

    def _split(self, line: str, offset: int) -> list[Cell]:
        cells = []
        for raw in line.split(self._dialect.delimiter):
            end = offset + len(raw)
            if not raw.startswith('"'):
                cells.append(_cell((offset, end, raw, "bare", False)))
            elif needs_unquoting(raw, self._dialect):
                cells.append(Cell(offset + 1, end - 1, raw[1:-1].replace('""', '"'), "quoted"))
            else:
                cells.append(Cell(offset, end, raw, "opens a quote"))
            offset = end + 1
        return cells

    def _unquote(self, text: str, offset: int, limit: int) -> tuple[list[Cell], int]:
        """A row by the rules of CSV, and where it ends."""
        cells = []
        while found := self._cell.match(text, offset, limit):
            if found[1] is None:
                cells.append(_cell((offset, found.end(), found[0], "bare", False)))
            else:
                cells.append(Cell(*found.span(1), found[1].replace('""', '"'), "quoted"))
                self.crossed_lines |= "\n" in found[1]
            offset = found.end() + 1
            if offset > limit or text[offset - 1] == "\n":
                return cells, offset - 1
        self.crossed_lines |= self._dialect.delimiter != "\t"
        raise ParseError(offset, 'This cell\'s quotes do not close at its end. Within it, write " as "".')

    def _tabbed(self, text: str, start: int, end: int) -> tuple[list[list[Cell]], int]:
        """The row on this line, or the rows on the lines that might have been part of it."""
        line = text[start:end]
        if not line.startswith('"') and '\t"' not in line:
            return [self._split(line, start)], end
        limit = self._reach(text, end, self._width - 1 - line.count("\t"))
        if limit == end and line.count("\t") < self._width:
            return [self._split(line, start)], end
        self.crossed_lines |= limit > end
        try:
            cells, row_end = self._unquote(text, start, limit)
            if row_end > end or len(cells) <= line.count("\t"):
                return [[cell._replace(fragile=True) for cell in cells]], row_end
            limit = end
        except ParseError:
            pass
        rows = []
        for each in text[start:limit].split("\n"):
            rows.append([cell._replace(fragile=True) for cell in self._split(each, start)])
            start += len(each) + 1
        return rows, limit

    def _reach(self, text: str, end: int, spare_tabs: int) -> int:
        """The end of the last of the following lines that could join a row without overfilling it."""
        offset = end
        for _ in range(_MOST_LINES):
            if offset == len(text):
                break
            following = text.find("\n", offset + 1)
            following = len(text) if following < 0 else following
            line = text[offset + 1 : following]
            if (spare_tabs := spare_tabs - line.count("\t")) < 0:
                break
            end, offset = following if line.strip() else end, following
        return end
