"""The formats. A new one is a module in this package and an entry here."""

from collections.abc import Sequence

from hypref_server.files.document import Document
from hypref_server.formats.kaldi import KALDI
from hypref_server.formats.lines import LinesReading
from hypref_server.formats.model import Format
from hypref_server.formats.reading import ParsedReading
from hypref_server.formats.segments import Reading, ReadOptions, Role

DEFAULT_FORMAT = "lines"
# The first that recognises a file has it, so those with the surest signs come first.
PARSED_FORMATS: dict[str, Format] = {format.name: format for format in (KALDI,)}


def read_document(document: Document, format: str, role: Role, options: ReadOptions) -> Reading:
    """`role` is what the file is used as. An `InputError` from here does not name the file."""
    if format == DEFAULT_FORMAT:
        return LinesReading(document, role)
    return ParsedReading(document, PARSED_FORMATS[format], role, options)


def detect_format(name: str, head: Sequence[str], partner_heads: Sequence[Sequence[str]] = ()) -> str:
    """From a file's name and first lines, of which the last may be cut off, and its partners' first lines."""
    name, head, partner_heads = name.lower(), _unmarked(head), [_unmarked(each) for each in partner_heads]
    formats = PARSED_FORMATS.values()
    named = (format.name for format in formats if name.endswith(format.extensions))
    recognised = (format.name for format in formats if format.recognises(name, head, partner_heads))
    return next(named, None) or next(recognised, DEFAULT_FORMAT)


def held_roles(name: str, head: Sequence[str], options: ReadOptions) -> frozenset[Role]:
    """The sides that a file holds when it is taken as a draft; none unless its text says that it is one."""
    format = PARSED_FORMATS.get(detect_format(name, head))
    return format.holds(_unmarked(head), options) if format else frozenset()


def _unmarked(head: Sequence[str]) -> list[str]:
    return [line.lstrip("\ufeff").removesuffix("\r") for line in head]
