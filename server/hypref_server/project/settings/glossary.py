"""Reads a term list as a spreadsheet, a text editor or a terminology tool saves it."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path

from hypref_server.errors import InputError
from hypref_server.files.cells import Dialect
from hypref_server.files.disk import Stamp, stamp
from hypref_server.files.reading import read_file
from hypref_server.files.table import (
    Header,
    TableRow,
    commonest_delimiter,
    find_header,
    read_rows,
    rows_below,
)
from hypref_server.files.workbook import SHEET_DELIMITER, WORKBOOK_EXTENSIONS, read_sheets
from hypref_server.formats.facts import base_language
from hypref_server.formats.locales import locale_of_heading
from hypref_server.project.settings.terms import Concept, Term, Termbase

_HEADINGS = {
    "source": ("source", "source term", "source text", "src", "term"),
    "target": ("target", "targets", "target term", "target text", "tgt", "translation", "translations"),
    "forbidden": ("forbidden", "avoid", "do not use", "deprecated"),
    "note": ("note", "notes", "comment", "comments"),
}
_COLUMN_OF = {heading: column for column, headings in _HEADINGS.items() for heading in headings}
_FORBIDDEN_IN = re.compile(r"(?i)(.*?)[\W_]*(?:forbidden|avoid|do not use|deprecated)[\W_]*(.*?)\W*")
_ENGLISH = re.compile(r"(?i).*\ben(?:glish|\b|_)")
_HEADER_ROWS = 10  # fewer than in other tables, since an entry such as `it, es` looks like a header
_ADVICE = "A glossary has two columns, term and translation, or a header: source, target, forbidden, note."


def read_glossary(path: Path, encoding: str | None) -> tuple[Term | Termbase, ...]:
    if path.suffix.lower() in WORKBOOK_EXTENSIONS:
        return _read_workbook(path, stamp(path))
    text = read_file(path, encoding)
    if path.suffix.lower() in (".tbx", ".xml"):
        from hypref_server.project.settings.tbx import parse_tbx

        return (parse_tbx(text.lstrip("\ufeff"), str(path)),)
    return parse_glossary(text, str(path))


@lru_cache(maxsize=8)
def _read_workbook(path: Path, _: Stamp | None) -> tuple[Term | Termbase, ...]:
    """The entries of each sheet that has a header; if none has, those of the first."""
    sheets = [(f"{path}, sheet {title}", text) for title, text in read_sheets(path).items()]
    dialect = Dialect(SHEET_DELIMITER, loose=True)
    headed = [(name, text) for name, text in sheets if _header(text.split("\n"), dialect, name)]
    return tuple(
        entry for name, text in headed or sheets[:1] for entry in parse_glossary(text, name, SHEET_DELIMITER)
    )


@lru_cache(maxsize=8)  # settings are loaded again for each file that is opened
def parse_glossary(text: str, name: str, delimiter: str | None = None) -> tuple[Term | Termbase, ...]:
    lines = re.split(r"\r\n?|\n", text.removesuffix("\n").removesuffix("\r"))
    dialect = Dialect(delimiter or commonest_delimiter(lines), loose=True)
    header = _header(lines, dialect, name)
    rows = rows_below(header, lines, name) if header else read_rows(lines, dialect, name)
    entries = _within_width(_entries(rows), len(header.names) if header else None, name)
    if header and (locales := _locales(header.names)):
        return (_termbase(entries, header.names, locales, name),)
    return tuple(_terms(entries, _columns(header.names) if header else {"source": 0, "target": 1}, name))


def _header(lines: Sequence[str], dialect: Dialect, name: str) -> Header | None:
    first_rows = islice(_entries(read_rows(lines, dialect, name)), _HEADER_ROWS)
    within = max((row.line for row in first_rows), default=0)
    header = find_header(lines, _is_header, dialect.delimiter, loose=True, within=within)
    # Below an entry, a row such as `to, bo` is another entry, though both are codes of languages.
    above = _entries(read_rows(lines[: header.line], dialect, name)) if header else ()
    follows_entries = any(all(row.cells) and len(row.cells) == 2 for row in above)
    is_rare_pair = (
        header and len(header.names) == 2 and _locales(header.names) and not _ENGLISH.match(header.written)
    )
    return None if follows_entries and is_rare_pair else header


def _within_width(rows: Iterable[TableRow], width: int | None, name: str) -> Iterator[TableRow]:
    """The rows, of which none may be wider than the header. Without one, they have two columns."""
    for row in rows:
        filled, expected = max(index for index, cell in enumerate(row.cells) if cell) + 1, width or 2
        if filled > expected or (width is None and len(row.cells) < 2):
            count = "only one column" if filled == 1 else f"{filled} columns where {expected} were expected"
            raise InputError(f"{name}, line {row.line}: {count}. {_ADVICE}")
        yield row


def _terms(rows: Iterable[TableRow], columns: Mapping[str, int], name: str) -> Iterator[Term]:
    for row in rows:
        named = {column: row.cell(index) for column, index in columns.items()}
        sources, targets, forbidden = (
            _choices(named.get(each, "")) for each in ("source", "target", "forbidden")
        )
        if targets and not sources and not forbidden:
            raise InputError(f"{name}, line {row.line}: {targets[0]!r} has no source term.")
        if targets or forbidden:  # else its translation is still to be decided
            yield from (Term(source, targets, forbidden, named.get("note", "")) for source in sources or [""])


def _termbase(
    rows: Iterable[TableRow], names: Sequence[str], locales: Mapping[str, int], name: str
) -> Termbase:
    """A table of languages. `de forbidden` says whose column it is; a bare `forbidden` is the second's."""
    columns, found = _columns(names), map(_FORBIDDEN_IN.fullmatch, names)
    avoided = {locale_of_heading(each[1] or each[2]): index for index, each in enumerate(found) if each}
    if "" in avoided:
        if len(locales) > 2:
            raise InputError(
                f"{name}: say which language `{names[avoided['']]}` is for, as in `de forbidden`."
            )
        avoided[list(locales)[-1]] = avoided.pop("")
    concepts = [
        Concept(
            {locale: _choices(row.cell(index)) for locale, index in locales.items()},
            {locale: _choices(row.cell(index)) for locale, index in avoided.items()},
            row.cell(columns["note"]) if "note" in columns else "",
        )
        for row in rows
    ]
    return Termbase(name, tuple(locales), tuple(concepts), "" if "" in locales else None)


def _entries(rows: Iterable[TableRow]) -> Iterator[TableRow]:
    """The rows that are neither blank nor comments, with single spaces in their cells."""
    for line, written in rows:
        cells = [" ".join(cell.split()) for cell in written]
        if any(cells) and not _is_comment(cells):
            yield TableRow(line, cells)


def _is_comment(cells: Sequence[str]) -> bool:
    return cells[0].split()[:1] == ["#"]


def _is_header(header: Header) -> bool:
    columns = _columns(header.names)
    complete = {"source", "target"} <= columns.keys() or (
        "forbidden" in columns and len(columns) >= min(2, len(header.names))
    )
    return not _is_comment(header.names) and (complete or bool(_locales(header.names)))


def _columns(cells: Sequence[str]) -> dict[str, int]:
    """The columns that a row names, other than languages."""
    headings = [" ".join(cell.lower().split()).replace("_", " ").strip(" :*") for cell in cells]
    return {_COLUMN_OF[h]: index for index, h in reversed(list(enumerate(headings))) if h in _COLUMN_OF}


def _locales(cells: Sequence[str]) -> dict[str, int]:
    """The column of each language, if a row names two. A source column is one whose locale is blank."""
    columns, locales = _columns(cells), dict[str, int]()
    for index, cell in enumerate(cells if "target" not in columns else ()):
        is_number = not locales and cell.strip(" .").lower() in ("id", "no")
        if not is_number and (locale := locale_of_heading(cell)):
            locales.setdefault(locale, index)
    if "source" in columns and not any(base_language(locale) == "en" for locale in locales):
        locales = {"": columns["source"]} | locales
    return locales if len(locales) > 1 else {}


def _choices(cell: str) -> tuple[str, ...]:
    return tuple(filter(None, (choice.strip() for choice in cell.split("|"))))
