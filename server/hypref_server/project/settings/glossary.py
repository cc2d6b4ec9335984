"""Reads a term list as a spreadsheet or a text editor saves it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice

from hypref_server.errors import InputError
from hypref_server.files.cells import Dialect
from hypref_server.files.table import (
    Header,
    TableRow,
    commonest_delimiter,
    find_header,
    read_rows,
    rows_below,
)
from hypref_server.project.settings.terms import Term

_HEADINGS = {
    "source": ("source", "source term", "source text", "src", "term"),
    "target": ("target", "targets", "target term", "target text", "tgt", "translation", "translations"),
    "forbidden": ("forbidden", "avoid", "do not use", "deprecated"),
    "note": ("note", "notes", "comment", "comments"),
}
_COLUMN_OF = {heading: column for column, headings in _HEADINGS.items() for heading in headings}
_LANGUAGE = re.compile(
    r"(ar|cs|de|en|es|fr|he|hi|it|ja|ko|nl|pl|pt|ro|ru|uk|zh)([-_ ]\w{2,4})?"
    r"|arabic|chinese|czech|dutch|english|french|german|hebrew|hindi|italian|japanese|korean|polish"
    r"|portuguese|romanian|russian|spanish|ukrainian"
)
_HEADER_ROWS = 10  # fewer than in other tables, since an entry such as `it, es` looks like a header
_ADVICE = "A glossary has two columns, term and translation, or a header: source, target, forbidden, note."


@lru_cache(maxsize=8)  # settings are loaded again for each file that is opened
def parse_glossary(text: str, name: str) -> tuple[Term, ...]:
    lines = re.split(r"\r\n?|\n", text.removesuffix("\n").removesuffix("\r"))
    dialect = Dialect(commonest_delimiter(lines), loose=True)
    first_rows = islice(_entries(read_rows(lines, dialect, name)), _HEADER_ROWS)
    within = max((row.line for row in first_rows), default=0)
    header = find_header(lines, _is_header, dialect.delimiter, loose=True, within=within)
    rows = rows_below(header, lines, name) if header else read_rows(lines, dialect, name)
    columns = _columns(header.names) if header else {"source": 0, "target": 1}
    width = len(header.names) if header else 2
    terms = []
    for line, cells in _entries(rows):
        filled = max(index for index, cell in enumerate(cells) if cell) + 1
        if filled > width or (header is None and len(cells) < 2):
            count = "only one column" if filled == 1 else f"{filled} columns where {width} were expected"
            raise InputError(f"{name}, line {line}: {count}. {_ADVICE}")
        named = {column: cells[index] for column, index in columns.items() if index < len(cells)}
        targets, forbidden = _choices(named.get("target", "")), _choices(named.get("forbidden", ""))
        sources = _choices(named.get("source", ""))
        if targets and not sources and not forbidden:
            raise InputError(f"{name}, line {line}: {targets[0]!r} has no source term.")
        if targets or forbidden:  # else its translation is still to be decided
            terms += [Term(source, targets, forbidden, named.get("note", "")) for source in sources or [""]]
    return tuple(terms)


def _entries(rows: Iterable[TableRow]) -> Iterator[TableRow]:
    """The rows that are neither blank nor comments, with single spaces in their cells."""
    for line, written in rows:
        cells = [" ".join(cell.split()) for cell in written]
        if any(cells) and not _is_comment(cells):
            yield TableRow(line, cells)


def _is_comment(cells: Sequence[str]) -> bool:
    return cells[0].split()[:1] == ["#"]


def _is_header(header: Header) -> bool:
    return bool(_columns(header.names)) and not _is_comment(header.names)


def _columns(cells: Sequence[str]) -> dict[str, int]:
    """The columns that a row names, if it is a header. Two languages stand for the source and the target."""
    headings = [" ".join(cell.lower().split()).replace("_", " ").strip(" :*") for cell in cells]
    columns = {_COLUMN_OF[h]: index for index, h in reversed(list(enumerate(headings))) if h in _COLUMN_OF}
    languages = [index for index, heading in enumerate(headings) if _LANGUAGE.fullmatch(heading)]
    if len(languages) == 2 and "target" not in columns:
        columns |= {"source": languages[0], "target": languages[1]}
    complete = {"source", "target"} <= columns.keys() or (
        "forbidden" in columns and len(columns) >= min(2, len(cells))
    )
    return columns if complete else {}


def _choices(cell: str) -> tuple[str, ...]:
    return tuple(filter(None, (choice.strip() for choice in cell.split("|"))))
