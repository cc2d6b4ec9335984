"""From a table's segment numbers to the lines of a file."""

from hypref.text.excerpts import plural, quote
from hypref_server.correlation.table import Table


def line_indexes(table: Table, column: str, file: str, count: int, notices: list[str]) -> list[int]:
    """One for each row. The numbers count from 1, unless one of them is 0."""
    labels = [row.label(column) for row in table.rows]
    numbers = [int(label) if label.isdecimal() and len(label) < 20 else None for label in labels]
    first = 0 if 0 in numbers else 1
    if not first:
        notices.append(f"In {table.name} one {column} is 0, so they are taken to count from 0.")
    for row, label, number in zip(table.rows, labels, numbers, strict=True):
        if number is None:
            raise table.fault(row, f"the {column} {quote(label)} is not a number, and {file} has no ids.")
        if number - first >= count:
            raise table.fault(row, f"the {column} is {number}, but {file} has {plural(count, 'segment')}.")
    return [number - first for number in numbers if number is not None]
