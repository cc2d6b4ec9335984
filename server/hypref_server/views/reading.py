"""How a pair's files were read: each one's format, the key of each side, and how they were joined."""

from collections.abc import Iterator, Sequence
from typing import Any

from hypref.text.excerpts import in_words
from hypref_server.engine.join import can_join
from hypref_server.engine.sides import Side, Sides
from hypref_server.formats import DEFAULT_FORMAT
from hypref_server.formats.key_names import listed

Json = dict[str, Any]


def reading_report(sides: Sides) -> Json:
    """A description of each file for each role that it has, and the same in words as `summary`."""
    references = {side.reading: side for side in sides.references}.values()
    source = None if sides.source_is_output else sides.source
    roles = [("hypothesis", sides.hypothesis), *(("reference", side) for side in references)]
    roles += [("source", source)] if source else []
    described = [_described(sides, side, role) for role, side in roles]
    return {
        "hypothesis": described[0],
        "references": described[1 : len(references) + 1],
        "source": described[-1] if source else None,
        "summary": list(_summary(sides, roles)),
    }


def _described(sides: Sides, side: Side, role: str) -> Json:
    return {
        "file": str(side.path),
        "format": side.reading.format,
        "keys": _keys(side, role),
        "id_keys": list(side.reading.keys.id),
        "system": side.reading.system,
        "joined_by": None if role == "hypothesis" else _joined_by(sides, side),
    }


def _keys(side: Side, role: str) -> list[str]:
    keys = side.reading.keys
    names = {"hypothesis": [keys.hypothesis], "reference": keys.references, "source": [keys.source]}
    return list(filter(None, names[role]))


def _joined_by(sides: Sides, side: Side) -> str:
    own = sides.hypothesis
    if side.reading is own.reading:
        return "record"
    if not can_join(own, side):
        return "position"
    lacks_ids = side.segments.ids is None or own.segments.ids is None
    return (
        "id order"
        if side.id_order or (lacks_ids and (side.reading.numbered or own.reading.numbered))
        else "id"
    )


def _summary(sides: Sides, roles: Sequence[tuple[str, Side]]) -> Iterator[str]:
    """A line for each file, or one for all if they are plain."""
    if all(side.reading.format == DEFAULT_FORMAT for _, side in roles):
        yield "Read as plain lines" + (", paired by position." if len(roles) > 1 else ".")
        return
    for reading in dict.fromkeys(side.reading for _, side in roles):
        own = [(role, side) for role, side in roles if side.reading is reading]
        held = [f"{role} in {listed(keys)}" if (keys := _keys(side, role)) else role for role, side in own]
        side = own[0][1]
        name, system = sides.name(side), _system_words(side)
        yield f"Read {name} as {reading.format}{system}: {in_words(held)}{_join_words(sides, side)}."


def _system_words(side: Side) -> str:
    system, key = side.reading.system, side.reading.keys.system
    return f" ({key or 'system'} {listed([system])})" if system else ""


def _join_words(sides: Sides, side: Side) -> str:
    how = _joined_by(sides, side)
    if how != "id":
        return {
            "record": "",
            "position": ", paired by position",
            "id order": ", paired in the order of the ids",
        }[how]
    own, theirs = (listed(each.reading.keys.id) or "id" for each in (side, sides.hypothesis))
    return f", joined by {own}" + ("" if theirs in (own, "id") else f" to {theirs}")
