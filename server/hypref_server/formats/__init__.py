"""From a document to its segments, each with an id and a map back to places in the file."""

from hypref_server.formats.registry import FORMATS, detect_format, held_roles, read_document, traits_of
from hypref_server.formats.segments import Reading, ReadOptions, Role, Segments

__all__ = [
    "FORMATS",
    "ReadOptions",
    "Reading",
    "Role",
    "Segments",
    "detect_format",
    "held_roles",
    "read_document",
    "traits_of",
]
