"""The markup within a segment of XML, and what stands for it in the segment's text.

A tag stands as its name and id, such as `<g1>`: the `placeholder` check knows that form, it has no space to
split a word at, and it leaves out the attributes and native code that would be scored as words.
"""

import re
import zlib
from collections.abc import Iterator

from hypref_server.formats.markup.syntax import LINE_BREAK, TAG, attributes_of, character, name_of

CDATA_START, CDATA_END = "<![CDATA[", "]]>"
_NATIVE_CODE = ("bpt", "ept", "ph", "it", "ut")  # XLIFF 1's elements that hold the original file's markup
_REMARKS = ("mrk", "sm", "em")
_MARK = rf"&[#\w]+;|<!\[CDATA\[|<!--.*?(?:-->|\Z)|<\?.*?(?:\?>|\Z)|{TAG.pattern}"
_WHOLE = re.compile(".*", re.DOTALL)
_HEX = re.compile(r"[0-9a-fA-F]{1,8}")
# A stand-in that is written as text: a quick fix would have copied it from the reference.
IMITATION = re.compile(
    r"(?:&lt;|<)(?:g|x|bx|ex|bpt|ept|ph|it|ut|pc|sc|ec)[\d-][\w.-]*(?:&gt;|>)|&lt;/(?:g|pc)(?:&gt;|>)"
)


class Marks:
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


def stand_in(markup: str) -> str:
    """For a tag, an element of native code, a comment or the like."""
    tag, name = TAG.match(markup), name_of(markup)
    if markup[1] in "!?" or not tag or name in _REMARKS:
        return ""
    if markup[1] == "/":
        return "" if name == "cp" else f"</{name}>"
    attributes = attributes_of(tag[0])
    if name == "cp":
        code = attributes.get("hex", "")
        return character(int(code, 16)) if _HEX.fullmatch(code) else "\ufffd"
    identity = re.sub(r"[^\w.-]", "_", attributes.get("id") or attributes.get("startref", ""))
    if len(identity) > 32:  # longer names are not taken for tags
        identity = f"{identity[:23]}_{zlib.crc32(identity.encode()):08x}"
    return f"<{name}{'-' if identity and not identity[0].isdigit() else ''}{identity}>"
