"""An XML element's content as a field, and what stands for its markup in the segment's text.

A tag stands as its name and id, such as `<g1>`: the `placeholder` check knows that form, it has no space to
split a word at, and it leaves out the attributes and native code that would be scored as words.
"""

import re
import zlib
from collections.abc import Iterator
from functools import cache
from typing import cast

from hypref_server.formats.base import Field
from hypref_server.formats.codec import FIXED, Codec
from hypref_server.formats.markup.elements import MAX_DEPTH, Element, is_well_formed
from hypref_server.formats.markup.syntax import (
    LINE_BREAK,
    SPACE,
    TAG,
    attributes_of,
    character,
    empty_element,
    escaped,
    lacks_layout,
    missing_element,
    name_of,
    referenced,
    without_layout,
)

CDATA_START, CDATA_END = "<![CDATA[", "]]>"
_NATIVE_CODE = ("bpt", "ept", "ph", "it", "ut")  # XLIFF 1's elements that hold the original file's markup
_REMARKS = ("mrk", "sm", "em", "hi")
_IDENTITIES = ("id", "startref", "i", "x")  # the last two are TMX's, where a code may also have none
_MARK = rf"&[#\w]+;|<!\[CDATA\[|<!--.*?(?:-->|\Z)|<\?.*?(?:\?>|\Z)|{TAG.pattern}"
_WHOLE = re.compile(".*", re.DOTALL)
_HEX = re.compile(r"[0-9a-fA-F]{1,8}")
# A stand-in that is written as text: a quick fix would have copied it from the reference.
_IMITATION = re.compile(
    r"(?:&lt;|<)(?:g|x|bx|ex|bpt|ept|ph|it|ut|pc|sc|ec)[\d-][\w.-]*(?:&gt;|>)|&lt;/(?:g|pc)(?:&gt;|>)"
)


class _InlineMarks:
    """Finds marks as a pattern does. No pattern could: within CDATA, tags and entities are text."""

    def __init__(self, keeps_space: bool) -> None:
        line_break = "" if keeps_space else f"|{LINE_BREAK}"
        self._outside = re.compile(_MARK + line_break, re.DOTALL)
        self._inside = re.compile(re.escape(CDATA_END) + line_break)

    def finditer(self, raw: str) -> Iterator[re.Match[str]]:
        offset, pattern = 0, self._outside
        while mark := pattern.search(raw, offset):
            if mark[0] in (CDATA_START, CDATA_END):
                pattern = self._inside if mark[0] == CDATA_START else self._outside
            elif _opens(mark[0]) and _hides_content(mark[0]):
                mark = _WHOLE.match(raw, mark.start(), self._element_end(raw, mark.end())) or mark
            yield mark
            offset = mark.end()

    def _element_end(self, raw: str, offset: int) -> int:
        depth = 1
        while depth and (mark := self._outside.search(raw, offset)):
            offset = mark.end()
            if mark[0] == CDATA_START:
                end = raw.find(CDATA_END, offset)
                offset = len(raw) if end < 0 else end
            depth += _opens(mark[0]) - mark[0].startswith("</")
        return offset


def _opens(mark: str) -> bool:
    return mark[0] == "<" and mark[1] not in "/!?" and not mark.endswith("/>")


def _hides_content(tag: str) -> bool:
    name = name_of(tag)
    if name != "mrk":
        return name in _NATIVE_CODE
    attributes = attributes_of(tag)  # a tracked deletion, in Trados and in memoQ
    return attributes.get("mtype") == "x-sdl-deleted" or attributes.get("mq:tctype") == "del"


def _stand_in(markup: str) -> str:
    """The text that stands for a tag, an element of native code, a comment or the like."""
    tag, name = TAG.match(markup), name_of(markup)
    if markup[1] in "!?" or not tag or name in _REMARKS:
        return ""
    if markup[1] == "/":
        return "" if name == "cp" else f"</{name}>"
    attributes = attributes_of(tag[0])
    if name == "cp":
        code = attributes.get("hex", "")
        return character(int(code, 16)) if _HEX.fullmatch(code) else "\ufffd"
    written = next(filter(None, map(attributes.get, _IDENTITIES)), "0" if name in _NATIVE_CODE else "")
    identity = re.sub(r"[^\w.-]", "_", written)
    if len(identity) > 32:  # longer names are not taken for tags
        identity = f"{identity[:23]}_{zlib.crc32(identity.encode()):08x}"
    return f"<{name}{'-' if identity and not identity[0].isdigit() else ''}{identity}>"


_MAY_HAVE_MARKS = re.compile(r"[&<\n]")
_SEGMENT_MARKER = re.compile(r"""mtype\s*=\s*["']seg["']""")
_TAG_NAME = re.compile(r"<([^\s>/]+)")


class _XmlContent(Codec):
    def __init__(self, keeps_space: bool, needs_text: bool) -> None:
        self._keeps_space = keeps_space
        self._needs_text = needs_text
        self._marks = _InlineMarks(keeps_space)
        self.marks = cast("re.Pattern[str]", self._marks)  # only `finditer` is asked of it

    def meaning(self, mark: str) -> str:
        if mark[0] == "&":
            return referenced(mark)
        return _stand_in(mark) if mark[0] == "<" else "" if mark == CDATA_END else " "

    def decode(self, raw: str) -> str:
        return self.decode_marks(raw, self._marks.finditer(raw)) if _MAY_HAVE_MARKS.search(raw) else raw

    def fits(self, raw: str) -> bool:
        return (
            self._stays_one_field(raw)
            and not _is_one_section(raw)
            and is_well_formed(raw)
            and not _SEGMENT_MARKER.search(raw)
            and _depth(raw) < MAX_DEPTH // 2
        )

    def _stays_one_field(self, raw: str) -> bool:
        return (
            (self._keeps_space or lacks_layout(raw))
            and not _IMITATION.search(raw)
            and not (self._needs_text and not self.decode(raw).strip())
        )

    def escape(self, text: str) -> str:
        return escaped(text) if self._keeps_space else escaped(text).replace("\n", "&#10;")

    def may_drop(self, mark: str) -> bool:
        return mark[0] == "&" or mark[0] in SPACE


class _CdataContent(_XmlContent):
    """The inside of a CDATA section that is all of its element."""

    def __init__(self, keeps_space: bool, needs_text: bool) -> None:
        super().__init__(keeps_space, needs_text)
        self.marks = None if keeps_space else re.compile(LINE_BREAK)

    def decode(self, raw: str) -> str:
        return Codec.decode(self, raw)

    def fits(self, raw: str) -> bool:
        section = CDATA_START + raw + CDATA_END
        return CDATA_END not in raw and self._stays_one_field(raw) and is_well_formed(section)

    def escape(self, text: str) -> str:
        return text

    def enclose(self, raw: str) -> str | None:
        split = raw.replace(CDATA_END, f"]]{CDATA_END}{CDATA_START}>")
        usable = CDATA_END in raw and "\n" not in raw and self.fits(raw.replace(CDATA_END, "___"))
        return split if usable else None


@cache
def _codec(in_section: bool, keeps_space: bool, needs_text: bool) -> Codec:
    return (_CdataContent if in_section else _XmlContent)(keeps_space, needs_text)


def _is_one_section(raw: str) -> bool:
    return raw.startswith(CDATA_START) and raw.find(CDATA_END) == len(raw) - len(CDATA_END)


def _depth(raw: str) -> int:
    depth = deepest = 0
    for tag in TAG.findall(raw):
        depth += -1 if tag[1] == "/" else not tag.endswith("/>")
        deepest = max(deepest, depth)
    return deepest


def content_field(text: str, element: Element, needs_text: bool = False) -> Field:
    """An element's content as a field. With `needs_text`, an edit that blanks it is parsed in full."""
    span = inner_span(text, element)
    if span is None:
        return empty_content(text, element, _codec(False, False, False))
    (start, end), keeps_space = span, element.inherited("xml:space") == "preserve"
    if not keeps_space:
        start, end = without_layout(text, start, end)
    in_section = text.startswith(CDATA_START, start) and _is_one_section(text[start:end])
    if in_section:
        start, end = start + len(CDATA_START), end - len(CDATA_END)
        if not keeps_space:
            start, end = without_layout(text, start, end)
    codec = _codec(in_section, keeps_space, needs_text)
    return Field(start, end, codec.decode(text[start:end]), codec)


def inner_span(text: str, element: Element) -> tuple[int, int] | None:
    """Where an element's content starts and ends; None for `<name/>`."""
    start = _start_tag_end(text, element)
    return None if text[start - 2] == "/" else (start, element.close)


def empty_content(text: str, element: Element, content: Codec) -> Field:
    """The field for the content of `<name/>`."""
    return empty_element(_start_tag_end(text, element), _written_name(text, element), content)


def missing_field(text: str, name: str, after: Element) -> Field:
    """The field for the content of an element that would follow `after`, with the same prefix."""
    prefix = _written_name(text, after).removesuffix(after.name)
    return missing_element(end_of(text, after), prefix + name, _codec(False, False, False))


def id_field(text: str, element: Element, id: str) -> Field:
    """A field for an id, on the element's start tag, short of any `/>` that its content's field covers."""
    end = _start_tag_end(text, element)
    return Field(element.start, end - 2 * (text[end - 2] == "/"), id, FIXED)


def end_of(text: str, element: Element) -> int:
    start = _start_tag_end(text, element)
    return start if text[start - 2] == "/" else text.index(">", element.close) + 1


def _written_name(text: str, element: Element) -> str:
    """An element's name, with its prefix."""
    found = _TAG_NAME.match(text, element.start)
    return found[1] if found else element.name


def _start_tag_end(text: str, element: Element) -> int:
    tag = TAG.match(text, element.start)
    assert tag, "expat has read a tag here"
    return tag.end()
