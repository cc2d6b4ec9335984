"""JSON values with their positions, and key paths to them, such as `choices.message.content`.

The standard library checks and decodes; this steps between values. A path passes through lists.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import numpy as np

from hypref_server.errors import InputError, ParseError
from hypref_server.formats.base import Field
from hypref_server.formats.codec import FIXED, Absent, Codec, end_of

MAX_DEPTH = 200

# Objects are dropped as soon as they are checked, and numbers of any length are left as they are written.
_DECODER = json.JSONDecoder(object_hook=len, parse_int=len, parse_float=len)
_STRING = r'"[^"\\]*(?:\\.[^"\\]*)*'
_SPACE = re.compile(r"[ \t\r\n]*")
_GAP = re.compile(r"[ \t\r\n,]*")
_KEY = re.compile(rf'[ \t\r\n,]*({_STRING}")[ \t\r\n]*:[ \t\r\n]*')
_NEITHER_QUOTE_NOR_BRACKET = bytes(set(range(256)).difference(b'"[]{}'))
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
_BLANKS = {written: Absent(_JSON_STRING, '"', '"', written) for written in ("null", "NaN")}


def _whole_characters(text: str) -> str:
    """A text without halves of surrogate pairs, which cannot be printed or sent."""
    try:
        text.encode()  # many times as fast as searching
    except UnicodeEncodeError:
        return _SURROGATE.sub("\ufffd", text)
    return text


def check_depth(text: str) -> None:
    """Refuses JSON that is nested too deeply. Call it before reading a value: the decoder recurses."""
    if text.count("[") + text.count("{") > MAX_DEPTH:
        unescaped = text.encode("ascii", "replace").replace(b"\\\\", b"").replace(b'\\"', b"")
        outside_strings = unescaped.translate(None, _NEITHER_QUOTE_NOR_BRACKET).split(b'"')[::2]
        brackets = np.frombuffer(b"".join(outside_strings), np.uint8)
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


def sole_value(text: str, surplus: str) -> Value:
    """The one value that a text consists of, checked in full. `surplus` is the message if more follows."""
    check_depth(text)
    value = value_at(text, past_space(text))
    if (rest := past_space(text, value.end)) < len(text):
        raise ParseError(rest, surplus)
    return value


def documents(text: str) -> Iterator[Value]:
    """The values that follow each other at the top level, each checked in full."""
    offset = 0
    while (offset := past_space(text, offset)) < len(text):
        yield (value := value_at(text, offset))
        offset = value.end


def items(text: str, start: int) -> Iterator[Value]:
    """The items of the list at `start`. Commas are not checked, so this also reads a list cut off."""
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


def openers(text: str, start: int) -> Iterator[tuple[str, str]]:
    """The keys of an object that may be cut off or half typed, each with the first sign of its value."""
    offset = start + 1
    with suppress(ParseError):
        while (found := _KEY.match(text, offset)) and found.end() < len(text):
            yield value_at(text, found.start(1)).string or "", text[found.end()]
            offset = value_at(text, found.end()).end


def by_key(text: str, start: int) -> dict[str, Value]:
    """The values of an object that has been checked. It runs for every record, so avoids `members`."""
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


def fields_of(text: str, value: Value) -> list[Field]:
    """A field for each item of a list, else one."""
    values = items(text, value.start) if text[value.start] == "[" else [value]
    return [field_of(text, each) for each in values]


def field_of(text: str, value: Value, shift: int = 0) -> Field:
    """A string or a number as a field. `shift` is where `text` starts in what is being parsed."""
    start, end, string = value
    if string is not None:
        return Field(shift + start + 1, shift + end - 1, _whole_characters(string), _JSON_STRING)
    if text[start] in "[{":
        raise ParseError(shift + start, "Text is expected here, not a list or an object.")
    written = text[start:end]
    if written in _BLANKS:
        return Field(shift + start, shift + end, "", _BLANKS[written])
    return Field(shift + start, shift + end, written, FIXED)


KeyPath = tuple[str, ...]  # in a list a whole number picks an item, from 0, or from the end if it is negative

_INDEX = re.compile(r"-?\d{1,9}")
_DEPTH = 8
_ITEMS = 3  # of a list, whose keys are looked at
_MOST_KEYS = 200  # of a nested object; more are data, such as a vocabulary


def parse_path(written: str) -> KeyPath:
    """A key path's parts. `a.0.b` and `a[0].b` are one path, and so are `a.b`, `a[].b` and `a.*.b`."""
    return tuple(part for part in re.split(r"[.\[\]]", written) if part not in ("", "*"))


def paths_in(text: str, values: Mapping[str, Value], depth: int = _DEPTH) -> Iterator[KeyPath]:
    """The paths to all that is no object, among an object's values."""
    for key, value in values.items():
        yield from ((key, *rest) for rest in _paths_below(text, value, depth - 1))


def _paths_below(text: str, value: Value, depth: int) -> Iterator[KeyPath]:
    opener = text[value.start]
    if opener == "{":
        if depth and len(values := by_key(text, value.start)) <= _MOST_KEYS:
            yield from paths_in(text, values, depth)
    elif opener != "[" or not (members := list(islice(items(text, value.start), _ITEMS))):
        yield ()
    elif len(members) > 1 and _is_turn(text, members[0]):  # of a conversation, the last turn is the answer
        *_, last = items(text, value.start)
        yield from (("-1", *rest) for rest in _paths_below(text, last, depth))
    else:
        for member in members:
            yield from _paths_below(text, member, depth)


def _is_turn(text: str, value: Value) -> bool:
    return text[value.start] == "{" and not {"role", "from"}.isdisjoint(by_key(text, value.start))


def values_at(text: str, values: Mapping[str, Value], path: KeyPath) -> list[Value] | None:
    """All that a path leads to from an object's values, with lists flattened; None if it leads nowhere."""
    value = values.get(path[0])
    if value is None:
        return None
    return [value] if value.string is not None and len(path) == 1 else _below(text, value, path[1:])


def _below(text: str, value: Value, path: Sequence[str]) -> list[Value] | None:
    opener = text[value.start]
    if opener == "[":
        members = list(items(text, value.start))
        if path and _INDEX.fullmatch(path[0]):
            index = int(path[0])
            return _below(text, members[index], path[1:]) if -len(members) <= index < len(members) else None
        found = [each for member in members if (each := _below(text, member, path)) is not None]
        return [leaf for each in found for leaf in each] if found or not path else None
    if not path:
        return [value]
    values = by_key(text, value.start) if opener == "{" else {}
    kind = values.get("type")
    if kind and kind.string == "reasoning":  # the Responses API lists a model's thoughts before its answer
        return None
    return values_at(text, values, tuple(path))
