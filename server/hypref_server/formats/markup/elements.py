"""XML elements with their offsets, and XML's errors in words for someone who was typing a translation.

Expat reads them; it expands no declared entity and fetches nothing.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from xml.parsers import expat
from xml.parsers.expat import errors

from hypref_server.errors import InputError, ParseError
from hypref_server.formats.markup.syntax import TAG
from hypref_server.steps import pausing

_WRITTEN_NAME = re.compile(r"</?([^\s<>/]{0,40})")
_REFERENCE = re.compile(r"&[#\w.:-]{0,40};?")
_CDATA = "<![CDATA["
_NEED_OPEN_TAGS = (errors.XML_ERROR_TAG_MISMATCH, errors.XML_ERROR_NO_ELEMENTS)  # to be described


def _described(text: str, offset: int, code: int, open_tags: Sequence[int]) -> ParseError:
    """The parse error for where expat gave up. `open_tags` are the offsets of the unclosed start tags."""
    kind = errors.messages[code]
    if kind == errors.XML_ERROR_TAG_MISMATCH:
        return _mismatch(text, text.rfind("<", 0, offset + 1), open_tags)
    if kind == errors.XML_ERROR_NO_ELEMENTS:
        lacking = f"</{_name_at(text, open_tags[-1])}>" if open_tags else "any element"
        return ParseError(len(text.rstrip()), f"The file ends before {lacking}.")
    if kind == errors.XML_ERROR_UNCLOSED_CDATA_SECTION:
        start = text.find(_CDATA, text.rfind("]]>") + 1)
        return ParseError(start, "This CDATA section is not closed with ]]>.")
    if kind == errors.XML_ERROR_UNDEFINED_ENTITY and text.startswith("&", offset):
        return _unknown_entity(text, offset)
    if kind in (errors.XML_ERROR_INVALID_TOKEN, errors.XML_ERROR_UNCLOSED_TOKEN):
        return _bad_token(text, offset + (kind == errors.XML_ERROR_UNCLOSED_TOKEN))
    if kind == errors.XML_ERROR_JUNK_AFTER_DOC_ELEMENT:
        return ParseError(offset, "This stands after the tag that ends the document.")
    return ParseError(offset, f"This is not well-formed XML: {kind}.")


def _unknown_entity(text: str, offset: int) -> ParseError:
    found = _REFERENCE.match(text, offset)
    entity = found[0] if found else "this entity"
    return ParseError(offset, f"XML does not know {entity}. Write the character itself, or &amp; for &.")


def _name_at(text: str, offset: int) -> str:
    found = _WRITTEN_NAME.match(text, offset)
    return found[1] if found else ""


def _mismatch(text: str, offset: int, open_tags: Sequence[int]) -> ParseError:
    closed, names = _name_at(text, offset), [_name_at(text, start) for start in open_tags]
    if closed not in names:
        return ParseError(offset, f"</{closed}> closes nothing: the open element is <{names[-1]}>.")
    return ParseError(
        open_tags[-1], f"<{names[-1]}> is not closed: </{names[-1]}> must come before </{closed}>."
    )


def _bad_token(text: str, offset: int) -> ParseError:
    sign = text[offset : offset + 1]
    if sign and (sign in "\ufffe\uffff" or (sign < " " and sign not in "\t\n\r")):
        return ParseError(offset, f"XML does not allow the character U+{ord(sign):04X}.")
    if (comment := text.rfind("<!--", 0, offset + 3)) > text.rfind("-->", 0, offset):
        return ParseError(comment, "This comment is not closed with -->, or has -- in it.")
    ampersand = text.rfind("&", 0, offset)
    if ampersand >= 0 and ";" not in text[ampersand:offset] and _REFERENCE.fullmatch(text, ampersand, offset):
        return ParseError(ampersand, "This & starts no entity. Write &amp; for the sign itself.")
    tag = text.rfind("<", 0, offset)
    if tag >= 0 and not text.startswith(("<!", "<?"), tag) and not TAG.match(text, tag, offset):
        return ParseError(tag, "This tag is unfinished or malformed. Write &lt; for the sign < itself.")
    if text.startswith("]]>", max(0, offset - 2)):
        return ParseError(offset - 2, "]]> closes no CDATA section. Write ]]&gt; for the signs themselves.")
    return ParseError(offset, "This is not well-formed XML.")


MAX_DEPTH = 200
_CHUNK = 1 << 14  # bytes
# XML 1.0 forbids references to control characters, but translation tools write them.
_CONTROL = re.compile(r"&#(?:x0*(?:[1-8bcefBCEF]|1[0-9a-fA-F])|0*(?:[1-8]|1[124-9]|2[0-9]|3[01]));")


@dataclass(slots=True, eq=False)
class Element:
    name: str  # without a prefix if it is in the root's namespace
    attributes: dict[str, str]
    parent: "Element | None"  # without its children: cycles would leave a file's elements to the collector
    start: int  # of its start tag
    close: int  # where its end tag starts, if it has one
    children: list["Element"]  # kept only within the elements that were asked for

    def child(self, name: str) -> "Element | None":
        return next((child for child in self.children if child.name == name), None)

    def outermost(self, is_wanted: Callable[["Element"], bool]) -> Iterator["Element"]:
        """The wanted elements within this one, but for those within another that is wanted."""
        for child in self.children:
            yield from [child] if is_wanted(child) else child.outermost(is_wanted)

    def lineage(self) -> Iterator["Element"]:
        """The element, then its ancestors outwards."""
        element: Element | None = self
        while element:
            yield element
            element = element.parent

    def inherited(self, attribute: str) -> str | None:
        element: Element | None = self
        while element and attribute not in element.attributes:
            element = element.parent
        return element.attributes[attribute] if element else None


def is_well_formed(content: str) -> bool:
    """Whether a text is well formed as the content of an element."""
    try:
        expat.ParserCreate("utf-8").Parse(_encoded(f"<r>{content}</r>"), True)
    except expat.ExpatError:
        return False
    return True


def _encoded(text: str) -> bytes:
    return _CONTROL.sub(lambda found: "_" * len(found[0]), text).encode("utf-8", "surrogatepass")


class ElementReader:
    """Reads the outermost elements with the `wanted` names, whole, from a document with this root."""

    def __init__(self, text: str, root: str, wanted: frozenset[str]) -> None:
        self._text, self._root, self._wanted = text, root, wanted
        bare = text.lstrip()  # a blank line before the declaration is no reason to refuse a file
        self._bytes = _encoded(bare)
        self._margin = len(text) - len(bare)
        self._byte, self._offset = 0, self._margin  # the latest event's position, counted both ways
        self._open: list[Element] = []
        self._children: list[list[Element]] = []  # of each open element, from the wanted one inwards
        self._done: list[Element] = []
        self._prefix = ""
        self._parser = self._new_parser()

    def _new_parser(self) -> "expat.XMLParserType":
        # The text is decoded already, so the encoding named here overrides the one that it declares.
        parser = expat.ParserCreate("utf-8")
        parser.specified_attributes = True
        parser.EntityDeclHandler = self._refuse_entity
        parser.SkippedEntityHandler = self._skip_entity
        return parser

    def _feed(self) -> Iterator[None]:
        """Gives the parser the text, and yields after each chunk."""
        size = len(self._bytes)
        for start in pausing(range(0, size + 1, _CHUNK)):
            self._parser.Parse(self._bytes[start : start + _CHUNK], start + _CHUNK > size)
            yield

    def _fail_early(self) -> None:
        """Parses without handlers, which is many times faster: each key of a half-typed tag comes here."""
        try:
            for _ in self._feed():
                pass
        except expat.ExpatError as error:
            if errors.messages[error.code] not in _NEED_OPEN_TAGS:
                raise

    def __iter__(self) -> Iterator[Element]:
        try:
            self._fail_early()
            self._parser = self._new_parser()
            self._parser.StartElementHandler = self._start
            self._parser.EndElementHandler = self._end
            for _ in self._feed():
                yield from self._done
                self._done.clear()
        except expat.ExpatError as error:
            before = self._bytes[: max(0, self._parser.ErrorByteIndex)]
            offset = self._margin + len(before.decode("utf-8", "ignore"))
            raise _described(self._text, offset, error.code, [each.start for each in self._open]) from None
        finally:
            del self._parser  # its handlers refer back to this, which would keep the file's bytes alive

    def _position(self) -> int:
        byte = self._parser.CurrentByteIndex
        self._offset += len(self._bytes[self._byte : byte].decode())
        self._byte = byte
        return self._offset

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        parent = self._open[-1] if self._open else None
        element = Element(name, attributes, parent, self._position(), -1, [])
        if parent is None:
            self._check_root(element)
        elif len(self._open) >= MAX_DEPTH:
            raise InputError(
                f"Line {self._line()} is more than {MAX_DEPTH} elements deep, which is the limit."
            )
        self._open.append(element)
        if self._prefix or ":" in name:
            element.name = self._own_name(element)
        if self._children or element.name in self._wanted:
            self._children.append([])

    def _end(self, name: str) -> None:
        element = self._open.pop()
        element.close = self._position()
        if not self._children:
            return
        if children := self._children.pop():
            element = Element(
                element.name, element.attributes, element.parent, element.start, element.close, children
            )
        (self._children[-1] if self._children else self._done).append(element)

    def _check_root(self, root: Element) -> None:
        self._prefix, _, name = root.name.rpartition(":")
        if name != self._root:
            raise ParseError(root.start, f"This format starts with <{self._root}>, not <{name[:40]}>.")

    def _own_name(self, element: Element) -> str:
        prefix, _, name = element.name.rpartition(":")
        if prefix == self._prefix:
            return name
        namespace = element.inherited(f"xmlns:{prefix}" if prefix else "xmlns")
        own = self._open[0].attributes.get(f"xmlns:{self._prefix}" if self._prefix else "xmlns")
        is_own = namespace == own if namespace else not prefix
        return name if is_own else f"{prefix}:{name}"

    def _refuse_entity(self, name: str, *definition: object) -> None:
        raise InputError(
            f"The DOCTYPE declares the entity {name[:40]} on line {self._line()}. Entities are not expanded, "
            "since a few lines of them can fill all memory: write the text in their place and remove it."
        )

    def _skip_entity(self, name: str, is_parameter: bool) -> None:
        """Refuses an unknown entity, which expat lets pass where a DTD that was not read might declare it."""
        if not is_parameter:
            raise _unknown_entity(self._text, self._position())

    def _line(self) -> int:
        return self._text.count("\n", 0, self._position()) + 1
