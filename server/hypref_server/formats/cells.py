"""The rows of a CSV or TSV text, as cells with positions, which the `csv` module does not give.

Most TSV files have no quoting, and a cell may well begin with a quotation mark. So between tabs, quotes are
syntax only where a CSV writer would have needed them: around a doubled quote, a tab or a line break.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from hypref_server.formats.base import Field, ParseError
from hypref_server.formats.codec import Codec, Reparsed

_INSIDE = r'[^"]*(?:""[^"]*)*'
_QUOTED = re.compile(f'"({_INSIDE})"')
_QUOTABLE = re.compile(_INSIDE)
_MOST_LINES = 500  # of a TSV row


class Dialect(NamedTuple):
    delimiter: str
    always_quotes: bool = False  # as its header shows; for TSV
    error_marks: bool = False  # `<v>` and `</v>` are not text


def _quoted(raw: str) -> str:
    return '"' + raw.replace('"', '""') + '"'


def _needs_unquoting(cell: str, dialect: Dialect) -> bool:
    found = _QUOTED.fullmatch(cell)
    return bool(found and (dialect.always_quotes or '""' in found[1]))


class _Bare(Codec):
    def __init__(self, dialect: Dialect, opens_quote: bool = False) -> None:
        self._dialect, self._opens_quote = dialect, opens_quote
        self.marks = re.compile("</?v>") if dialect.error_marks else None

    def fits(self, raw: str) -> bool:
        tabbed = self._dialect.delimiter == "\t"
        if not raw.strip() or "\n" in raw or self._dialect.delimiter in raw or raw.startswith("\ufeff"):
            return False  # a row of blank cells is no segment
        opens_quote = (raw if tabbed else raw.lstrip(" ")).startswith('"')
        return opens_quote == self._opens_quote and not _needs_unquoting(raw, self._dialect)

    def enclose(self, raw: str) -> str | None:
        if self._dialect.delimiter != "\t":
            return _quoted(raw)
        if "\t" in raw or "\n" in raw:
            return None
        return _quoted(raw) if _needs_unquoting(raw, self._dialect) else raw


class _InQuotes(Codec):
    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect
        self.marks = re.compile('""|</?v>' if dialect.error_marks else '""')

    def meaning(self, mark: str) -> str:
        return '"' if mark == '""' else ""

    def decode(self, raw: str) -> str:
        return super().decode(raw) if self._dialect.error_marks else raw.replace('""', '"')

    def escape(self, text: str) -> str:
        return text.replace('"', '""')

    def fits(self, raw: str) -> bool:
        if self._dialect.delimiter == "\t":
            return "\t" not in raw and "\n" not in raw and _needs_unquoting(f'"{raw}"', self._dialect)
        return bool(_QUOTABLE.fullmatch(raw))


class Rows:
    """`width` is the header's number of cells, or 0 when reading the header itself."""

    def __init__(self, dialect: Dialect, width: int) -> None:
        self._dialect, self._width = dialect, width
        self._bare, self._opening, self.in_quotes = _Bare(dialect), _Bare(dialect, True), _InQuotes(dialect)
        pad = "" if dialect.delimiter == "\t" else " *"
        end = f"(?![^{re.escape(dialect.delimiter)}\\n])"
        self._cell = re.compile(
            f'{pad}"({_INSIDE})"{pad}{end}|(?!{pad}")[^{re.escape(dialect.delimiter)}\\n]*'
        )
        self.crossed_lines = False  # whether a row's reading has depended on a later line

    def read(self, text: str, offset: int = 0) -> Iterator[list[Field]]:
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

    def _split(self, line: str, offset: int) -> list[Field]:
        cells, marked = [], self._dialect.error_marks
        for raw in line.split(self._dialect.delimiter):
            end = offset + len(raw)
            if not raw.startswith('"'):
                cells.append(Field(offset, end, self._bare.decode(raw) if marked else raw, self._bare))
            elif _needs_unquoting(raw, self._dialect):
                cells.append(Field(offset + 1, end - 1, self.in_quotes.decode(raw[1:-1]), self.in_quotes))
            else:
                cells.append(Field(offset, end, self._opening.decode(raw), self._opening))
            offset = end + 1
        return cells

    def _unquote(self, text: str, offset: int, limit: int) -> tuple[list[Field], int]:
        """A row by the rules of CSV, and where it ends."""
        cells = []
        while found := self._cell.match(text, offset, limit):
            group, codec = (0, self._bare) if found[1] is None else (1, self.in_quotes)
            raw, (start, end), offset = found[group], found.span(group), found.end() + 1
            cells.append(Field(start, end, codec.decode(raw), codec))
            self.crossed_lines |= "\n" in raw
            if offset > limit or text[offset - 1] == "\n":
                return cells, offset - 1
        self.crossed_lines |= self._dialect.delimiter != "\t"
        raise ParseError(offset, 'This cell\'s quotes do not close at its end. Within it, write " as "".')

    def _tabbed(self, text: str, start: int, end: int) -> tuple[list[list[Field]], int]:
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
                return [[cell._replace(codec=Reparsed(cell.codec)) for cell in cells]], row_end
            limit = end
        except ParseError:
            pass
        rows = []
        for each in text[start:limit].split("\n"):
            rows.append([cell._replace(codec=Reparsed(cell.codec)) for cell in self._split(each, start)])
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
