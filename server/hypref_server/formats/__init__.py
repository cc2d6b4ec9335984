"""From a document to its segments, each with an id and a map back to places in the file."""

from collections.abc import Callable
from functools import partial

from hypref_server.files.document import Document
from hypref_server.formats.registry import (
    DEFAULT_FORMAT,
    PARSED_FORMATS,
    detect_format,
    held_roles,
    read_document,
)
from hypref_server.formats.segments import Fault, Reading, ReadOptions, Role, Segments

__all__ = [
    "DEFAULT_FORMAT",
    "FORMATS",
    "Fault",
    "ReadOptions",
    "Reading",
    "Role",
    "Segments",
    "detect_format",
    "held_roles",
    "read_document",
]


def _main_side(format: str, document: Document) -> Segments:
    return read_document(document, format, "hypothesis", ReadOptions()).own("hypothesis")[0][1]


FORMATS: dict[str, Callable[[Document], Segments]] = {
    name: partial(_main_side, name) for name in (DEFAULT_FORMAT, *PARSED_FORMATS)
}
