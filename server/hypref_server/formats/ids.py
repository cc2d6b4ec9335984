"""The id of a record in a table or in JSON."""

from collections.abc import Sequence

from hypref_server.formats.base import ID, Column, Field
from hypref_server.formats.codec import FIXED, Reparsed


def id_text(written: str) -> str:
    """pandas writes 17.0 for 17 in a column that has a gap."""
    text = written.strip()
    return text[:-2] if text.endswith(".0") and text[:-2].isdigit() else text


def add_id(record: dict[Column, Field], parts: Sequence[Field]) -> None:
    """It is placed at its last part, unless that is one of the record's texts too."""
    start, end, _, _ = parts[-1]
    starts = [part.start for part in parts]
    for column, field in record.items():
        if field.start in starts:  # editing this text changes the id, so it must be parsed again
            record[column] = field._replace(codec=Reparsed(field.codec))
            end = start if field.start == start else end
    record[ID] = Field(start, end, ":".join(id_text(part.text) for part in parts), FIXED)
