"""From a table's segment numbers to the lines of a file."""

from collections.abc import Sequence

from rapidfuzz.distance import Indel

from hypref.text.excerpts import plural, quote
from hypref_server.analysis.correlation.table import Row, Table
from hypref_server.errors import InputError
from hypref_server.formats.key_names import plain

_FROM_ONE = ("line", "lineno", "linenumber")  # as every editor counts
_SAMPLE_ROWS, _SAMPLE_CHARACTERS = 200, 300


def line_indexes(
    table: Table, column: str, file: str, lines: Sequence[str], quoted: str | None, notices: list[str]
) -> list[int]:
    """One for each row. `quoted` is a column whose texts are those of the `lines`, or resemble them."""
    numbers = []
    for row in table.rows:
        if (number := _number(row, column)) is None:
            raise table.fault(
                row, f"the {column} {quote(row.label(column))} is not a number, and {file} has no ids."
            )
        numbers.append(number)
    first = table.first_id
    if first is None and (first := _first_number(table, column, lines, quoted)) is None:
        raise InputError(
            f"{table.name} does not show whether its {column} counts from 0 or from 1: none is 0, and "
            f"none is {len(lines)}, the number of segments in {file}. Add --first-id 0 or --first-id 1."
        )
    if not first and table.first_id is None:
        notices.append(f"In {table.name} the {column} is taken to count from 0.")
    for row, number in zip(table.rows, numbers, strict=True):
        if not 0 <= number - first < len(lines):
            cause = f"{file} has {plural(len(lines), 'segment')}, counted from {first}"
            raise table.fault(row, f"the {column} is {number}, but {cause}.")
    return [number - first for number in numbers]


def _number(row: Row, column: str) -> int | None:
    label = row.label(column)
    return int(label) if label.isdecimal() and len(label) < 20 else None


def _first_number(table: Table, column: str, lines: Sequence[str], quoted: str | None) -> int | None:
    """0 or 1, or None if nothing tells. Any row may be absent, the first and the last too."""
    numbers = {_number(row, column) for row in table.unfiltered or table.rows}
    own = [number for row in table.rows if (number := _number(row, column)) is not None]
    if 0 in numbers:
        return 0
    if max(own, default=len(lines)) >= len(lines):
        return 1
    votes = [0, 0]
    step = len(own) // _SAMPLE_ROWS + 1
    for row, number in zip(table.rows[::step], own[::step], strict=True) if quoted else ():
        text = row.label(quoted)[:_SAMPLE_CHARACTERS]
        fits = [
            Indel.normalized_similarity(text, lines[number - first][:_SAMPLE_CHARACTERS]) for first in (0, 1)
        ]
        votes[fits[1] > fits[0]] += fits[0] != fits[1]
    if max(votes) > 3 * min(votes):
        return votes.index(max(votes))
    return 1 if len(lines) in numbers or plain(column) in _FROM_ONE else None
