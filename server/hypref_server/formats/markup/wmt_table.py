"""What WMT's two formats share: sources, references and systems that each list the same segments."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from hypref_server.formats.base import HYPOTHESIS, ID, Column, Field, Parsed

_OTHER_SYSTEM = "other system"  # a kind of column, so that an edit to such a text needs no parse either
_Row = dict[Column, Field]


class SideSegment(NamedTuple):
    column: Column  # a role, and the name of the system or translator
    id: Field
    text: Field


def tabulate(
    cells: Sequence[SideSegment], system: str | None, editable: bool = True
) -> tuple[list[_Row], list[Column], set[str]]:
    """A row for each id, with this system as the hypothesis; the columns; and the ids that a side repeats.

    The other systems' texts get columns only if the file is `editable`.
    """
    names = {column: _renamed(column, system) for column in dict.fromkeys(cell.column for cell in cells)}
    rows: dict[tuple[str, int], _Row] = {}
    repeats = Counter[tuple[str, Column]]()
    for written, id, text in cells:
        column = names[written]
        row = rows.setdefault((id.text, 0), {ID: id})
        if column[0] == _OTHER_SYSTEM and (column in row or not editable):
            continue
        if column in row:
            repeats[id.text, column] += 1
            row = rows.setdefault((id.text, repeats[id.text, column]), {ID: id})
        row[column] = text
        if column == HYPOTHESIS:
            row[ID] = id
    columns = sorted(column for column in names.values() if editable or column[0] != _OTHER_SYSTEM)
    return list(rows.values()), [ID, *columns], {id for id, _ in repeats}


def _renamed(column: Column, system: str | None) -> Column:
    role, name = column
    if role != "hypothesis":
        return column
    return HYPOTHESIS if name == system else (_OTHER_SYSTEM, name)


def with_documents(
    parsed: Parsed, rows: Sequence[_Row], documents: Mapping[str, Mapping[str, str]]
) -> Parsed:
    """A parse whose segments have their document's name and attributes, such as its domain, as values."""
    own = [row[ID].text.rpartition("#")[0] for row in rows]
    attributes = dict.fromkeys(name for each in documents.values() for name in each)

    def values(lines: Sequence[str], names: Sequence[str]) -> dict[str, list[str]]:
        return {
            name: own if name == "document" else [documents.get(each, {}).get(name, "") for each in own]
            for name in names
        }

    return parsed._replace(key_names=["document", *attributes], values=values)


def names_in(cells: Iterable[SideSegment], role: str) -> list[str]:
    return sorted({cell.column[1] for cell in cells if cell.column[0] == role})


def missing_notices(rows: Sequence[_Row], system: str | None) -> list[str]:
    missing = [row[ID].text for row in rows if HYPOTHESIS not in row]
    if system is None or not missing:
        return []
    return [
        f"{system or 'The system'} lacks {len(missing):,} of the {len(rows):,} segments, "
        f"first {missing[0]}. They count as empty."
    ]
