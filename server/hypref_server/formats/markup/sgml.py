"""The SGML of NIST's mteval and of WMT until 2020, and the XML that NIST and IWSLT made of it.

No XML parser reads these files: they have bare `&` and `<`, unquoted attributes and tags in any case.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from hypref_server.errors import ParseError
from hypref_server.formats.base import Field, Format, Parsed
from hypref_server.formats.codec import FIXED, Codec
from hypref_server.formats.markup.syntax import (
    LINE_BREAK,
    attributes_of,
    empty_element,
    escaped,
    lacks_layout,
    referenced,
    root_name,
    without_layout,
)
from hypref_server.formats.markup.wmt_table import (
    SideSegment,
    missing_notices,
    names_in,
    tabulate,
    with_documents,
)
from hypref_server.formats.records import choose_system
from hypref_server.formats.segments import ReadOptions, Role, Traits

_SETS: dict[str, Role] = {"srcset": "source", "refset": "reference", "tstset": "hypothesis"}
_TAG = re.compile(r"<(/?)(srcset|refset|tstset|doc|seg)(?![\w:-])[^<>]*(>?)", re.IGNORECASE)
# The first is where a segment ends; the others show that its end was missed.
_PAST_TEXT = re.compile(r"(</seg\s*>)|<seg\s+id\b|</doc\s*>", re.IGNORECASE)


class _SegmentText(Codec):
    def __init__(self, entities: str) -> None:
        self.marks = re.compile(f"{entities}|{LINE_BREAK}")

    def meaning(self, mark: str) -> str:
        return referenced(mark) if mark[0] == "&" else " "

    def fits(self, raw: str) -> bool:
        return lacks_layout(raw) and not _PAST_TEXT.search(raw)

    def escape(self, text: str) -> str:
        return escaped(text)


# mteval's four. BLEU's tokeniser reads them too, so what it would read a second time is left to it.
_SGML_TEXT = _SegmentText(r"&(?:quot|lt|gt);|&amp;(?!quot;|amp;)")
_XML_TEXT = _SegmentText(r"&(?:quot|lt|gt|amp|apos|#[0-9]+|#x[0-9a-fA-F]+);")


def _parse(text: str, role: Role, options: ReadOptions) -> Parsed:
    documents: dict[str, Mapping[str, str]] = {}
    cells = list(_cells(text, role, documents))
    if not cells:
        raise ParseError(0, "The file has no <seg> in it.")
    held = {cell.column[0] for cell in cells}
    if role not in held:  # what a file is used as counts for more than what it calls itself
        used = next(kind for kind in ("hypothesis", "reference", "source") if kind in held)
        cells = [cell._replace(column=(role, cell.column[1])) for cell in cells if cell.column[0] == used]
    system = choose_system(names_in(cells, role), options.system) if role == "hypothesis" else None
    rows, columns, _ = tabulate(cells, system)
    parsed = Parsed(rows, columns, notices=missing_notices(rows, system), system=system or None)
    return with_documents(parsed, rows, documents)


def _cells(text: str, role: Role, described: dict[str, Mapping[str, str]]) -> Iterator[SideSegment]:
    """The segments of all sides. `described` gets each document's attributes."""
    codec = _XML_TEXT if root_name([text[:10_000]]) == "mteval" else _SGML_TEXT
    set_name = name = document = ""
    documents = Counter[tuple[str, str]]()  # these counts stand in for ids that are missing
    offset = segments = 0
    while tag := _TAG.search(text, offset):
        _check(tag)
        offset, kind, attributes = tag.end(), tag[2].lower(), attributes_of(tag[0])
        if tag[1]:
            continue
        if kind in _SETS:
            role = _SETS[kind]
            name = set_name = attributes.get("refid") or attributes.get("sysid", "")
        elif kind == "doc":
            name, segments = attributes.get("sysid") or set_name, 0
            documents[role, name] += 1
            document = attributes.get("docid") or str(documents[role, name])
            described.setdefault(document, attributes)
        else:
            segments += 1
            field, offset = _content(text, tag, codec)
            number = attributes.get("id") or segments
            id = Field(tag.start(), min(tag.end(), field.start), f"{document}#{number}", FIXED)
            yield SideSegment((role, "" if role == "source" else name), id, field)


def _check(tag: re.Match[str]) -> None:
    if not tag[3]:
        raise ParseError(tag.start(), f"This <{tag[1]}{tag[2]}> tag is not finished with >.")
    if tag[1] and tag[2].lower() == "seg":
        raise ParseError(tag.start(), f"</{tag[2]}> closes nothing: its <{tag[2]}> is missing or misspelt.")


def _content(text: str, tag: re.Match[str], codec: Codec) -> tuple[Field, int]:
    """The field after a segment's start tag, and where the segment ends."""
    if tag[0].endswith("/>"):
        return empty_element(tag.end(), tag[2], codec), tag.end()
    close = _PAST_TEXT.search(text, tag.end())
    if not close or not close[1]:
        raise ParseError(tag.start(), f"This <{tag[2]}> is not closed with </{tag[2]}>.")
    start, end = without_layout(text, tag.end(), close.start())
    return Field(start, end, codec.decode(text[start:end]), codec), close.end()


def _recognises(name: str, head: Sequence[str], partner_heads: Sequence[Sequence[str]]) -> bool:
    root = root_name(head)
    return root in (*_SETS, "mteval") or (root in ("doc", "seg") and any(map(_PAST_TEXT.search, head)))


def _holds(head: Sequence[str], options: ReadOptions) -> frozenset[Role]:
    kinds = {tag[2].lower() for line in head for tag in _TAG.finditer(line)}
    return frozenset(_SETS[kind] for kind in kinds & _SETS.keys())


SGML = Format(_parse, recognises=_recognises, holds=_holds, traits=Traits(in_plain_order=True))
