"""The formats. A new one is a module in this package and an entry here."""

from collections.abc import Iterator, Sequence
from importlib import import_module
from typing import NamedTuple

from hypref_server.errors import InputError
from hypref_server.files.document import Document
from hypref_server.formats import signs
from hypref_server.formats.base import Format
from hypref_server.formats.lines import SUBMISSION, LinesReading
from hypref_server.formats.segments import Reading, ReadOptions, Role
from hypref_server.formats.unsupported import unsupported_kind


class _Entry(NamedTuple):
    source: str  # `module.NAME` of the `Format`
    sign: signs.Sign
    extensions: tuple[str, ...] = ()  # in lower case, with the dot; these decide, whatever the text


DEFAULT_FORMAT = "lines"
# The first that recognises a file has it, so those with the surest signs come first.
_PARSED = {
    "xliff": _Entry(
        "markup.xliff.XLIFF", signs.opens_a_tag, (".xlf", ".xliff", ".sdlxliff", ".mqxliff", ".mxliff")
    ),
    "wmt-xml": _Entry("markup.wmt_xml.WMT_XML", signs.opens_a_tag),
    "sgml": _Entry("markup.sgml.SGML", signs.opens_a_tag, (".sgm", ".sgml")),
    "po": _Entry("po.PO", signs.has_msgstr, (".po", ".pot")),
    "coco": _Entry("coco.COCO", signs.opens_json),
    "catalog": _Entry("coco.CATALOG", signs.opens_json),
    "jsonl": _Entry("jsonl.JSONL", signs.opens_json, (".jsonl", ".ndjson", ".jsonlines")),
    "fairseq": _Entry("fairseq.FAIRSEQ", signs.has_a_scored_tag),
    "tsv": _Entry("tables.TSV", signs.always),
    "csv": _Entry("tables.CSV", signs.always, (".csv",)),
    "trn": _Entry("trn.TRN", signs.always, (".trn",)),
    "kaldi": _Entry("kaldi.KALDI", signs.always, (".kaldi",)),
    "blocks": _Entry("blocks.BLOCKS", signs.has_a_blank_line),
}
FORMATS = (DEFAULT_FORMAT, *_PARSED)
# From here on the signs are slight, and many a file that we do not read has them too.
_FIRST_GUESSED = "tsv"


def parsed_format(name: str) -> Format:
    module, _, attribute = _PARSED[name].source.rpartition(".")
    format: Format = getattr(import_module(f"{__package__}.{module}"), attribute)
    return format


def read_document(document: Document, format: str, role: Role, options: ReadOptions) -> Reading:
    """`role` is what the file is used as. An `InputError` from here does not name the file."""
    if format not in FORMATS:
        raise InputError(f"This is {format}, a format that hypref does not read.")
    # Only references come in blocks; their draft and source have a segment on each line.
    is_plain = format == DEFAULT_FORMAT or (format == "blocks" and role != "reference")
    if is_plain and not options.scored_lines:
        return LinesReading(document, role)
    from hypref_server.formats.reading import ParsedReading

    return ParsedReading(document, SUBMISSION if is_plain else parsed_format(format), role, options)


def detect_format(name: str, head: Sequence[str], partner_heads: Sequence[Sequence[str]] = ()) -> str:
    """From a file's name and first lines, of which the last may be cut off, and its partners' first lines.

    One that is not among `FORMATS` is given as a description, by which `read_document` refuses the file.
    """
    fitting = _fitting(name.lower(), _unmarked(head), [_unmarked(each) for each in partner_heads])
    return next(fitting, DEFAULT_FORMAT)


def _fitting(name: str, head: Sequence[str], partner_heads: Sequence[Sequence[str]]) -> Iterator[str]:
    yield from (format for format, entry in _PARSED.items() if name.endswith(entry.extensions))
    for format, entry in _PARSED.items():
        if format == _FIRST_GUESSED and not name.endswith((".tsv", ".tab")):
            yield from filter(None, [unsupported_kind(name, head)])
        if entry.sign(name, head) and parsed_format(format).recognises(name, head, partner_heads):
            yield format


def held_roles(name: str, head: Sequence[str], options: ReadOptions) -> frozenset[Role]:
    """The sides that a file holds when it is taken as a draft; none unless its text says that it is one."""
    format = detect_format(name, head)
    return parsed_format(format).holds(_unmarked(head), options) if format in _PARSED else frozenset()


def _unmarked(head: Sequence[str]) -> list[str]:
    return [line.lstrip("\ufeff").removesuffix("\r") for line in head]
