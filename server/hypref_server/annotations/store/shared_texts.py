"""A sidecar has each long text once, on a line of its own, and its later versions as edits.

In memory a record's fields hold a `LongText` where its line holds a reference.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from hypref_server import Json
from hypref_server.annotations.store.records import field
from hypref_server.files.long_text import LongText, hold

REFERENCE = "hypref-text"  # the key of a reference, and the `type` of a text's line
_DEPTH = 3  # as of `anchor.continues`


class MissingTextError(ValueError):
    def __init__(self, identity: str) -> None:
        super().__init__(f"the file lacks the text {identity}, which it refers to")
        self.identity = identity


def with_held_texts(fields: Json, shared: Mapping[str, LongText] | None = None) -> Json:
    """A record's fields with its long texts held. Given the `shared` ones, also those that it refers to."""

    def held(value: object) -> object:
        if shared is not None and isinstance(value, dict) and value.keys() == {REFERENCE}:
            return _looked_up(field(value, REFERENCE, str), shared)
        return hold(value) if isinstance(value, str) else value

    return {key: _converted(value, held, _DEPTH - 1) for key, value in fields.items()}


def _converted(value: Any, convert: Callable[[object], object], depth: int) -> object:
    value = convert(value)
    if depth and isinstance(value, dict):
        return {key: _converted(each, convert, depth - 1) for key, each in value.items()}
    return (
        [_converted(each, convert, depth - 1) for each in value] if depth and type(value) is list else value
    )


def long_texts(value: object, depth: int = _DEPTH) -> Iterator[LongText]:
    """The long texts that a record's fields hold."""
    if isinstance(value, LongText):
        yield value
    elif depth and isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from long_texts(each, depth - 1)


def reference_to(text: LongText) -> Json:
    return {REFERENCE: text.id}


def text_fields(text: LongText, stored: Iterable[LongText]) -> Json:
    """The line of a text: as edits to the most similar of those `stored`, if that is much shorter."""
    named = {"type": REFERENCE, "id": text.id}
    for base in text.nearest(stored, 1):
        edits = list(base.edits_to(text))
        if sum(len(new) + 20 for _, _, new in edits) < len(str(text)) / 2:
            return named | {"base": base.id, "edits": edits}
    return named | {"text": str(text)}


def read_shared_text(fields: Json, shared: Mapping[str, LongText]) -> LongText:
    """The text of a line. Its id vouches that it is the one that was judged."""
    if "base" in fields:
        text = _edited(str(_looked_up(field(fields, "base", str), shared)), field(fields, "edits", list))
    else:
        text = field(fields, "text", str)
    held = hold(text)
    if not isinstance(held, LongText) or held.id != fields.get("id"):
        raise ValueError("its text has been altered, so it is not the one that was judged")
    return held


def _edited(base: str, edits: list[object]) -> str:
    parts, done = [], 0
    for edit in edits:
        match edit:
            case [int(start), int(end), str(new)] if done <= start <= end:
                parts += [base[done:start], new]
                done = end
            case _:
                raise ValueError("its `edits` are not in order, each as a start, an end and a text")
    return "".join([*parts, base[done:]])


def _looked_up(identity: str, shared: Mapping[str, LongText]) -> LongText:
    if identity not in shared:
        raise MissingTextError(identity)
    return shared[identity]
