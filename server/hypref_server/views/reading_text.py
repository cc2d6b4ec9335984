"""How a pair's files were read and joined, in words and as JSON."""

from collections.abc import Iterator, Sequence

from hypref.text.excerpts import in_words, plural
from hypref_server import Json
from hypref_server.engine.joins.by_id import can_join
from hypref_server.engine.joins.by_time import join_times
from hypref_server.engine.sides import Side, Sides
from hypref_server.formats.folder import Folder
from hypref_server.formats.key_names import listed

_JOINS = {"position": ", paired by position", "id order": ", paired in the order of the ids"}


def reading_report(sides: Sides) -> Json:
    """How each of a pair's files was read and joined, for each of its roles, and in words as `summary`."""
    references = {side.reading: side for side in sides.references}.values()
    source = sides.worded_source
    roles = [("hypothesis", sides.hypothesis), *(("reference", side) for side in references)]
    roles += [("source", source)] if source else []
    described = [_described(sides, side, role) for role, side in roles]
    return {
        "hypothesis": described[0],
        "references": described[1 : len(references) + 1],
        "source": described[-1] if source else None,
        "summary": [*_summary(sides, roles), *_recut_summary(sides)],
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
    if own.recut and side.reading is own.recut.reference.reading:
        return "time" if own.recut.goes_by_time else "resegmenting"
    if side is sides.source and join_times(sides):
        return "time"
    if not can_join(own, side):
        return "position"
    lacks_ids = side.segments.ids is None or own.segments.ids is None
    is_numbered = side.reading.traits.numbered or own.reading.traits.numbered
    return "id order" if side.id_order or (lacks_ids and is_numbered) else "id"


def _summary(sides: Sides, roles: Sequence[tuple[str, Side]]) -> Iterator[str]:
    """How the files were read: a line for each, or one for all if they are plain."""
    if all(side.reading.traits.plain for _, side in roles):
        read = sides.hypothesis.document
        files = len(read.files) if isinstance(read, Folder) else 0
        what, how = (f" in {plural(files, 'file')}", "file name and ") if files else ("", "")
        paired = len(roles) > 1 and not sides.hypothesis.recut
        yield f"Read as plain lines{what}" + (f", paired by {how}position." if paired else ".")
        return
    for reading in dict.fromkeys(side.reading for _, side in roles):
        own = [(role, side) for role, side in roles if side.reading is reading]
        held = [f"{role} in {listed(keys)}" if (keys := _keys(side, role)) else role for role, side in own]
        side = own[0][1]
        name, system = sides.name(side), _system_words(side)
        yield f"Read {name} as {reading.format}{system}: {in_words(held)}{_join_words(sides, side)}."


def _recut_summary(sides: Sides) -> Iterator[str]:
    if recut := sides.hypothesis.recut:
        count = len(recut.stretches.shared)
        within = f" within each of {count} recordings or documents" if count > 1 else ""
        how = "by time" if recut.goes_by_time else f"with the fewest word errors{within}"
        wanted = plural(len(recut.texts), "segment")
        yield f"Resegmented to the {wanted} of {sides.name(recut.reference)}, {how}."


def _system_words(side: Side) -> str:
    system, key = side.reading.system, side.reading.keys.system
    return f" ({key or 'system'} {listed([system])})" if system else ""


def _join_words(sides: Sides, side: Side) -> str:
    how = _joined_by(sides, side)
    if how != "id":
        return ", paired by time" if how == "time" and side is sides.source else _JOINS.get(how, "")
    own, theirs = (listed(each.reading.keys.id) or "id" for each in (side, sides.hypothesis))
    return f", joined by {own}" + ("" if theirs in (own, "id") else f" to {theirs}")
