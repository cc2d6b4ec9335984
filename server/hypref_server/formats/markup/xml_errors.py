"""From where expat gave up to where the fault is, in words for someone who was typing a translation."""

import re
from collections.abc import Sequence
from xml.parsers.expat import errors

from hypref_server.errors import ParseError
from hypref_server.formats.markup.syntax import TAG

_WRITTEN_NAME = re.compile(r"</?([^\s<>/]{0,40})")
_REFERENCE = re.compile(r"&[#\w.:-]{0,40};?")
_CDATA = "<![CDATA["


def needs_open_tags(code: int) -> bool:
    return errors.messages[code] in (errors.XML_ERROR_TAG_MISMATCH, errors.XML_ERROR_NO_ELEMENTS)


def describe(text: str, offset: int, code: int, open_tags: Sequence[int]) -> ParseError:
    """`open_tags` are the offsets of the start tags that are not yet closed."""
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
        return unknown_entity(text, offset)
    if kind in (errors.XML_ERROR_INVALID_TOKEN, errors.XML_ERROR_UNCLOSED_TOKEN):
        return _bad_token(text, offset + (kind == errors.XML_ERROR_UNCLOSED_TOKEN))
    if kind == errors.XML_ERROR_JUNK_AFTER_DOC_ELEMENT:
        return ParseError(offset, "This stands after the tag that ends the document.")
    return ParseError(offset, f"This is not well-formed XML: {kind}.")


def unknown_entity(text: str, offset: int) -> ParseError:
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
