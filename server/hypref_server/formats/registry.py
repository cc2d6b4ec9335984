"""The formats. A new one is a module in this package and an entry here."""

from collections.abc import Sequence

from hypref_server.files.document import Document
from hypref_server.formats.blocks import BLOCKS
from hypref_server.formats.coco import COCO
from hypref_server.formats.fairseq import FAIRSEQ
from hypref_server.formats.jsonl import JSONL
from hypref_server.formats.kaldi import KALDI
from hypref_server.formats.lines import LinesReading
from hypref_server.formats.markup import MARKUP_FORMATS
from hypref_server.formats.model import Format
from hypref_server.formats.reading import ParsedReading
from hypref_server.formats.segments import Reading, ReadOptions, Role
from hypref_server.formats.tables import CSV, TSV
from hypref_server.formats.trn import TRN

DEFAULT_FORMAT = "lines"
# The first that recognises a file has it, so those with the surest signs come first.
PARSED_FORMATS: dict[str, Format] = {
    format.name: format for format in (*MARKUP_FORMATS, COCO, JSONL, FAIRSEQ, TSV, CSV, TRN, KALDI, BLOCKS)
}
FORMATS = (DEFAULT_FORMAT, *PARSED_FORMATS)


def read_document(document: Document, format: str, role: Role, options: ReadOptions) -> Reading:
    """`role` is what the file is used as. An `InputError` from here does not name the file."""
    # Only references come in blocks; their draft and source have a segment on each line.
    if format == DEFAULT_FORMAT or (format == BLOCKS.name and role != "reference"):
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
