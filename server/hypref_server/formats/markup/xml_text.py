"""An XML element's content as a field."""

import re
from functools import cache
from typing import cast

from hypref_server.formats.base import Field
from hypref_server.formats.codec import FIXED, Codec
from hypref_server.formats.markup.absent import empty_element, missing_element
from hypref_server.formats.markup.elements import MAX_DEPTH, Element, is_well_formed
from hypref_server.formats.markup.inline import CDATA_END, CDATA_START, IMITATION, Marks, stand_in
from hypref_server.formats.markup.syntax import (
    LINE_BREAK,
    SPACE,
    TAG,
    escaped,
    lacks_layout,
    referenced,
    without_layout,
)

_MAY_HAVE_MARKS = re.compile(r"[&<\n]")
_SEGMENT_MARKER = re.compile(r"""mtype\s*=\s*["']seg["']""")
_TAG_NAME = re.compile(r"<([^\s>/]+)")


class _Content(Codec):
    def __init__(self, keeps_space: bool, needs_text: bool) -> None:
        self._keeps_space = keeps_space
        self._needs_text = needs_text
        self._marks = Marks(keeps_space)
        self.marks = cast("re.Pattern[str]", self._marks)  # only `finditer` is asked of it

    def meaning(self, mark: str) -> str:
        if mark[0] == "&":
            return referenced(mark)
        return stand_in(mark) if mark[0] == "<" else "" if mark == CDATA_END else " "

    def decode(self, raw: str) -> str:
        if not _MAY_HAVE_MARKS.search(raw):
            return raw
        parts: list[str] = []
        offset = 0
        for mark in self._marks.finditer(raw):
            parts += raw[offset : mark.start()], self.meaning(mark[0])
            offset = mark.end()
        return "".join([*parts, raw[offset:]])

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
            and not IMITATION.search(raw)
            and not (self._needs_text and not self.decode(raw).strip())
        )

    def escape(self, text: str) -> str:
        return escaped(text) if self._keeps_space else escaped(text).replace("\n", "&#10;")

    def may_drop(self, mark: str) -> bool:
        return mark[0] == "&" or mark[0] in SPACE


class _Section(_Content):
    """The inside of a CDATA section that is all of its element."""

    def __init__(self, keeps_space: bool, needs_text: bool) -> None:
        super().__init__(keeps_space, needs_text)
        self.marks = None if keeps_space else re.compile(LINE_BREAK)

    def decode(self, raw: str) -> str:
        return Codec.decode(self, raw)

    def fits(self, raw: str) -> bool:
        return CDATA_END not in raw and self._stays_one_field(raw) and is_well_formed(_in_section(raw))

    def escape(self, text: str) -> str:
        return text

    def enclose(self, raw: str) -> str | None:
        split = raw.replace(CDATA_END, f"]]{CDATA_END}{CDATA_START}>")
        usable = CDATA_END in raw and "\n" not in raw and self.fits(raw.replace(CDATA_END, "___"))
        return split if usable else None


@cache
def _codec(in_section: bool, keeps_space: bool, needs_text: bool) -> Codec:
    return (_Section if in_section else _Content)(keeps_space, needs_text)


def _in_section(raw: str) -> str:
    return CDATA_START + raw + CDATA_END


def _is_one_section(raw: str) -> bool:
    return raw.startswith(CDATA_START) and raw.find(CDATA_END) == len(raw) - len(CDATA_END)


def _depth(raw: str) -> int:
    depth = deepest = 0
    for tag in TAG.findall(raw):
        depth += -1 if tag[1] == "/" else not tag.endswith("/>")
        deepest = max(deepest, depth)
    return deepest


def content_field(text: str, element: Element, needs_text: bool = False) -> Field:
    """With `needs_text`, the file reads differently once this is blank, so such an edit is parsed in full."""
    start = _start_tag_end(text, element)
    if text[start - 2] == "/":
        return empty_element(start, _written_name(text, element), _codec(False, False, False))
    end, keeps_space = element.close, element.inherited("xml:space") == "preserve"
    if not keeps_space:
        start, end = without_layout(text, start, end)
    in_section = text.startswith(CDATA_START, start) and _is_one_section(text[start:end])
    if in_section:
        start, end = start + len(CDATA_START), end - len(CDATA_END)
        if not keeps_space:
            start, end = without_layout(text, start, end)
    codec = _codec(in_section, keeps_space, needs_text)
    return Field(start, end, codec.decode(text[start:end]), codec)


def missing_field(text: str, name: str, after: Element) -> Field:
    """For the content of an element that would follow this one, with the same prefix."""
    prefix = _written_name(text, after).removesuffix(after.name)
    return missing_element(end_of(text, after), prefix + name, _codec(False, False, False))


def id_field(text: str, element: Element, id: str) -> Field:
    """On the element's start tag, short of the `/>` that a field of its content may cover."""
    end = _start_tag_end(text, element)
    return Field(element.start, end - 2 * (text[end - 2] == "/"), id, FIXED)


def end_of(text: str, element: Element) -> int:
    start = _start_tag_end(text, element)
    return start if text[start - 2] == "/" else text.index(">", element.close) + 1


def _written_name(text: str, element: Element) -> str:
    """With its prefix."""
    found = _TAG_NAME.match(text, element.start)
    return found[1] if found else element.name


def _start_tag_end(text: str, element: Element) -> int:
    tag = TAG.match(text, element.start)
    assert tag, "expat has read a tag here"
    return tag.end()
