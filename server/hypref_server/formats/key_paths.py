"""Key paths into a JSON record, such as `choices.message.content`. A path passes through lists."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from hypref_server.formats.json_values import Value, by_key, items

KeyPath = tuple[str, ...]  # in a list a whole number picks an item, from 0, or from the end if it is negative

_INDEX = re.compile(r"-?\d{1,9}")
_DEPTH = 8
_ITEMS = 3  # of a list, whose keys are looked at
_MOST_KEYS = 200  # of a nested object; more are data, such as a vocabulary


def parse_path(written: str) -> KeyPath:
    """`a.0.b` and `a[0].b` are one path, and so are `a.b`, `a[].b` and `a.*.b`."""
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
