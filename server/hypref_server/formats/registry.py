"""Finding a file's format, and reading it. A new format is a module here and a line in `registry.json`.

That list is data because the VS Code extension reads it too. The first format that recognises a file has it,
so those with the surest signs come first.
"""

import json
import re
from collections.abc import Iterator, Sequence
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from hypref_server.errors import InputError
from hypref_server.files.archives import extension_of, unpacked_name
from hypref_server.files.document import Document
from hypref_server.formats.base import Format
from hypref_server.formats.lines import LINES, LinesReading
from hypref_server.formats.segments import Reading, ReadOptions, Role, Traits
from hypref_server.formats.unsupported import unsupported_kind


class _Registration(NamedTuple):
    """A line of `registry.json`: what is known of a format before its module is loaded."""

    source: str  # `module.NAME` of the `Format`
    extensions: str = ""  # in lower case, with spaces between; these decide, whatever the text
    shares: str = ""  # extensions that other formats have too, so that the text decides
    # A pattern that is in the first lines of every file that the format recognises. The module is loaded
    # only once that or a shared extension is seen, so plain text waits for few of them.
    sign: str = ""
    structured: bool = False  # files with its extensions may hold any data, and editors know their syntax


_LIST = json.loads(Path(__file__).with_name("registry.json").read_text(encoding="utf-8"))
_REGISTRY = {name: _Registration(**fields) for name, fields in _LIST.items()}
FORMATS = (LINES.name, *_REGISTRY)
STRUCTURED_EXTENSIONS = frozenset(
    " ".join(f"{each.extensions} {each.shares}" for each in _REGISTRY.values() if each.structured).split()
)
# From here on the signs are slight, and many a file that we do not read has them too.
_FIRST_GUESSED = "tsv"
_CATALOGUE = "catalog"


def parsed_format(name: str) -> Format:
    if name not in _REGISTRY:
        return LINES
    module, _, attribute = _REGISTRY[name].source.rpartition(".")
    format: Format = getattr(import_module(f"{__package__}.{module}"), attribute)
    return format._replace(name=name)


def traits_of(format: str | None) -> Traits:
    """The traits of a format. What is not among `FORMATS` has none."""
    return parsed_format(format).traits if format and format in FORMATS else Traits()


def read_document(document: Document, format: str, role: Role, options: ReadOptions) -> Reading:
    """Reads a document that is used as `role`. An `InputError` from here does not name the file."""
    if format not in FORMATS:
        raise InputError(f"This is {format}, a format that hypref does not read.")
    parser = parsed_format(format)
    if parser.traits.only_references and role != "reference":
        parser = LINES
    if parser.traits.plain and not options.scored_lines:
        return LinesReading(document, role)
    from hypref_server.formats.reading import ParsedReading

    return ParsedReading(document, parser, role, options)


def format_by_extension(name: str) -> str | None:
    """The format that a file's name decides on, whatever its text."""
    return next((format for format, each in _REGISTRY.items() if _ends_in(name, each.extensions)), None)


def detect_format(name: str, head: Sequence[str], partner_heads: Sequence[Sequence[str]] = ()) -> str:
    """A file's format, from its name, its first lines, of which the last may be cut off, and its partners'.

    One that is not among `FORMATS` is given as a description, by which `read_document` refuses the file.
    """
    fitting = _fitting(
        unpacked_name(name).lower(), _unmarked(head), [_unmarked(each) for each in partner_heads]
    )
    return format_by_extension(name) or next(fitting, LINES.name)


def _fitting(name: str, head: Sequence[str], partner_heads: Sequence[Sequence[str]]) -> Iterator[str]:
    text = "\n".join(head)
    for format, each in _REGISTRY.items():
        may_fit = _ends_in(name, each.shares) or re.search(each.sign, text)
        if format == _FIRST_GUESSED and name.endswith((".tsv", ".tab")):
            may_fit = True
        elif format == _FIRST_GUESSED:
            yield from filter(None, [unsupported_kind(name, head)])
        if may_fit and parsed_format(format).recognises(name, head, partner_heads):
            yield format


def reference_shares(named: str, hypothesis_looks: str, looks: str, head: Sequence[str]) -> bool:
    """Whether the format that a user names for a hypothesis is that of a reference with these first lines.

    The two `looks` are the formats that were detected.
    """
    format = parsed_format(named)
    if format.could_be and looks == LINES.name:
        return format.could_be(head)
    return looks == hypothesis_looks and not format.traits.numbered


def presumed_catalogue(head: Sequence[str]) -> str | None:
    """The format for a file whose path says that it is a catalogue, though its keys are those of a record."""
    could_be = parsed_format(_CATALOGUE).could_be
    return _CATALOGUE if could_be and could_be(_unmarked(head)) else None


def held_roles(name: str, head: Sequence[str], options: ReadOptions) -> frozenset[Role]:
    """The sides that a file holds when it is taken as a draft; none unless its text says that it is one."""
    return parsed_format(detect_format(name, head)).holds(_unmarked(head), options)


def _ends_in(name: str, extensions: str) -> bool:
    return extension_of(name) in extensions.split()


def _unmarked(head: Sequence[str]) -> list[str]:
    return [line.lstrip("\ufeff").removesuffix("\r") for line in head]
