"""Reads a term list as a spreadsheet or a text editor saves it."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from hypref_server.errors import InputError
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
_HEADER_ROWS = 10  # a title may stand above the header
_ADVICE = "A glossary has two columns, term and translation, or a header: source, target, forbidden, note."

Row = tuple[int, list[str]]  # its line, from 1, and its cells


@lru_cache(maxsize=8)  # settings are loaded again for each file that is opened
def parse_glossary(text: str, name: str) -> tuple[Term, ...]:
    rows = list(_rows(text, name, _delimiter(text)))
    header = next((index for index, row in enumerate(rows[:_HEADER_ROWS]) if _columns(row[1])), None)
    if header is None:
        columns, width = {"source": 0, "target": 1}, 2
    else:
        columns, width, rows = _columns(rows[header][1]), len(rows[header][1]), rows[header + 1 :]
    terms = []
    for line, cells in rows:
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


def _delimiter(text: str) -> str:
    """The one that most lines have. Of equals a tab, then a semicolon: terms hold those less than commas."""
    lines = [line for line in text[:20_000].splitlines() if not line.startswith("# ")]
    return max("\t;,", key=lambda sign: sum(sign in line for line in lines))


def _rows(text: str, name: str, delimiter: str) -> Iterator[Row]:
    lines = list(io.StringIO(text, newline=""))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for row in reader:
            if reader.line_num > line and "".join(lines[line - 1 : reader.line_num]).count('"') % 2:
                raise InputError(f"{name}, line {line}: a quotation mark is never closed.")
            cells = [" ".join(cell.split()) for cell in row]
            if any(cells) and not f"{cells[0]} ".startswith(("# ", "sep=")):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{name}, line {line}: {error}. Is a quotation mark left open?") from error


def _columns(cells: Sequence[str]) -> dict[str, int]:
    """Empty unless this row is a header. Two languages stand for the source and the target."""
    headings = [cell.lower().replace("_", " ").strip(" :*") for cell in cells]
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
