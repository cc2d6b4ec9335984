"""From a document to its segments, each with an id and a map back to places in the file."""

from hypref_server.formats.registry import DEFAULT_FORMAT, FORMATS, detect_format, held_roles, read_document
from hypref_server.formats.segments import ParseFailure, Reading, ReadOptions, Role, Segments

__all__ = [
    "DEFAULT_FORMAT",
    "FORMATS",
    "ParseFailure",
    "ReadOptions",
    "Reading",
    "Role",
    "Segments",
    "detect_format",
    "held_roles",
    "read_document",
]
