"""JSON values with their positions. The standard library checks and decodes; this steps between values."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hypref_server.errors import InputError, ParseError
from hypref_server.formats.base import Field
from hypref_server.formats.codec import FIXED, Codec, end_of

MAX_DEPTH = 200

# Objects are dropped as soon as they are checked, and numbers of any length are left as they are written.
_DECODER = json.JSONDecoder(object_hook=len, parse_int=len, parse_float=len)
_STRING = r'"[^"\\]*(?:\\.[^"\\]*)*'
_SPACE = re.compile(r"[ \t\r\n]*")
_GAP = re.compile(r"[ \t\r\n,]*")
_KEY = re.compile(rf'[ \t\r\n,]*({_STRING}")[ \t\r\n]*:[ \t\r\n]*')
_ALL_BUT_BRACKETS = re.compile(rf'{_STRING}"?|[^"\[\]{{}}]+')
_SURROGATE = re.compile("[\ud800-\udfff]")
_ESCAPED = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t"}
_MESSAGES = {
    "Unterminated string": "this string has no closing quote",
    "Invalid control character": "a string has no closing quote, or holds a tab or a line break",
}


class Value(NamedTuple):
    start: int
    end: int
    string: str | None  # None unless it is one


class _String(Codec):
    marks = re.compile(r"\\(?:u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|.)")

    def meaning(self, mark: str) -> str:
        return _ESCAPED.get(mark[1], mark[1]) if len(mark) == 2 else self.decode(mark)

    def fits(self, raw: str) -> bool:
        try:
            return _DECODER.raw_decode(f'"{raw}"')[1] == len(raw) + 2
        except json.JSONDecodeError:
            return False

    def escape(self, text: str) -> str:
        return json.dumps(text, ensure_ascii=False)[1:-1]

    def decode(self, raw: str) -> str:
        return _whole_characters(json.loads(f'"{raw}"'))


_JSON_STRING = _String()


def _whole_characters(text: str) -> str:
    """Half of a surrogate pair cannot be printed or sent."""
    try:
        text.encode()  # many times as fast as searching
    except UnicodeEncodeError:
        return _SURROGATE.sub("\ufffd", text)
    return text


def check_depth(text: str) -> None:
    """To be called before any value of `text` is read, since the decoder recurses."""
    if text.count("[") + text.count("{") > MAX_DEPTH:
        brackets = np.frombuffer(_ALL_BUT_BRACKETS.sub("", text).encode(), np.uint8)
        if np.cumsum(np.where(np.isin(brackets, list(b"[{")), 1, -1)).max(initial=0) > MAX_DEPTH:
            raise InputError(f"The JSON is nested more than {MAX_DEPTH} levels deep, which is the limit.")


def value_at(text: str, start: int) -> Value:
    try:
        decoded, end = _DECODER.raw_decode(text, start)
    except json.JSONDecodeError as error:
        known = (message for cause, message in _MESSAGES.items() if error.msg.startswith(cause))
        cause = next(known, error.msg[0].lower() + error.msg[1:].removesuffix(" at"))
        raise ParseError(error.pos, f"Not valid JSON: {cause}.") from error
    return Value(start, end, decoded if isinstance(decoded, str) else None)


def past_space(text: str, offset: int = 0) -> int:
    return end_of(_SPACE, text, offset)


def documents(text: str) -> Iterator[Value]:
    """The values that follow each other at the top level, each checked in full."""
    offset = 0
    while (offset := past_space(text, offset)) < len(text):
        yield (value := value_at(text, offset))
        offset = value.end


def items(text: str, start: int) -> Iterator[Value]:
    """Of the list at `start`. Commas are not checked, so this also reads a list that is cut off."""
    offset = start + 1
    while not text.startswith("]", offset := end_of(_GAP, text, offset)):
        yield (value := value_at(text, offset))
        offset = value.end


def members(text: str, start: int) -> Iterator[tuple[Value, Value]]:
    """The keys and values of the object at `start`."""
    offset = start + 1
    while found := _KEY.match(text, offset):
        yield value_at(text, found.start(1)), (value := value_at(text, found.end()))
        offset = value.end


def by_key(text: str, start: int) -> dict[str, Value]:
    """Of an object that has been checked. This runs for every record, so it spares what `members` spends."""
    values, end = {}, start + 1
    while found := _KEY.match(text, end):
        key, start = found[1], found.end()
        decoded, end = _DECODER.raw_decode(text, start)
        value = Value(start, end, decoded if type(decoded) is str else None)
        values[json.loads(key) if "\\" in key else key[1:-1]] = value
    return values


def plain_value(text: str, value: Value) -> str:
    """A string or a number as text. An object or a list has none."""
    return "" if text[value.start] in "[{" else field_of(text, value).text


def fields_of(text: str, value: Value, shift: int = 0) -> list[Field]:
    """One for each item of a list, else one. `shift` is where `text` starts in what is being parsed."""
    if text[value.start] != "[":
        return [field_of(text, value, shift)]
    return [field_of(text, each, shift) for each in items(text, value.start)]


def field_of(text: str, value: Value, shift: int = 0) -> Field:
    start, end, string = value
    if string is not None:
        return Field(shift + start + 1, shift + end - 1, _whole_characters(string), _JSON_STRING)
    if text[start] in "[{":
        raise ParseError(shift + start, "Text is expected here, not a list or an object.")
    written = text[start:end]
    return Field(shift + start, shift + end, "" if written in ("null", "NaN") else written, FIXED)
