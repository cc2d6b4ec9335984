"""What XML and SGML share: tags, entities, layout, and fields for text that has no place yet."""

import html
import re
from collections.abc import Sequence
from functools import lru_cache

from hypref_server.formats.base import Field
from hypref_server.formats.codec import Absent, Codec

# None of these reads past a `<`, so a search stays linear in half-typed text.
TAG = re.compile(r"""<[^<>"']*(?:(?:"[^"<]*"|'[^'<]*')[^<>"']*)*>""")
_NAME = re.compile(r"</?(?:[^\s<>/:]+:)?([^\s<>/]*)")
_ATTRIBUTE = re.compile(r"""(?<=[\s"'])([\w:.-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'>]*[^\s"'>/]))""")
_BEFORE_ROOT = re.compile(
    r"\s+|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*(?:\[.*?\]\s*)?>", re.DOTALL | re.IGNORECASE
)

LINE_BREAK = r"(?<![ \t])[ \t]*\n[ \t\n]*"  # with the indentation around it
SPACE = " \t\n"
_ENTITIES = {"&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&apos;": "'"}
_NUMBERED = re.compile(r"&#(?:x0*([0-9a-fA-F]{1,6})|0*([0-9]{1,7}));")


def name_of(tag: str) -> str:
    """A tag's name, without its prefix."""
    found = _NAME.match(tag)
    return found[1] if found else ""


def attributes_of(tag: str) -> dict[str, str]:
    """A tag's attributes, by their names in lower case, with the values as written."""
    return {name.lower(): "".join(values) for name, *values in _ATTRIBUTE.findall(tag)}


def root_name(head: Sequence[str]) -> str:
    """The name of the first element in a file's first lines, in lower case."""
    text, offset = "\n".join(head), 0
    while skipped := _BEFORE_ROOT.match(text, offset):
        offset = skipped.end()
    return name_of(text[offset : offset + 100]).lower()


def character(code: int) -> str:
    return "\ufffd" if code > 0x10FFFF or 0xD800 <= code <= 0xDFFF else chr(code)


def referenced(reference: str) -> str:
    """What an entity or a character reference stands for; itself if it is neither."""
    if numbered := _NUMBERED.fullmatch(reference):
        return character(int(numbered[1], 16) if numbered[1] else int(numbered[2]))
    return _ENTITIES.get(reference, reference)


def escaped(text: str) -> str:
    return html.escape(text, quote=False)


def without_layout(text: str, start: int, end: int) -> tuple[int, int]:
    """An element's content less the white space before it and the line breaks after it.

    A space at its end stays, or typing one there would be an edit outside the segment.
    """
    raw = text[start:end]
    bare = raw.lstrip(SPACE)
    start += len(raw) - len(bare)
    line_break = bare.find("\n", len(bare.rstrip(SPACE)))
    return start, end if line_break < 0 else start + line_break


def lacks_layout(raw: str) -> bool:
    return without_layout(raw, 0, len(raw)) == (0, len(raw))


_absent = lru_cache(maxsize=32)(Absent)


def empty_element(end: int, name: str, content: Codec) -> Field:
    """The field for the content of `<name/>`, which ends at `end`."""
    return Field(end - 2, end, "", _absent(content, ">", f"</{name}>", "/>"))


def missing_element(offset: int, name: str, content: Codec) -> Field:
    return Field(offset, offset, "", _absent(content, f"<{name}>", f"</{name}>"))
