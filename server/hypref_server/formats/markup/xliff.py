"""XLIFF 1.0 to 2.2, also as Trados and memoQ write it: a source and a target for each segment."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from hypref_server.formats.base import HYPOTHESIS, ID, SOURCE, Column, Field, Format, Parsed, Record
from hypref_server.formats.codec import FIXED, Codec, Guarded
from hypref_server.formats.facts import SegmentFacts
from hypref_server.formats.markup.elements import Element, ElementReader
from hypref_server.formats.markup.syntax import root_name
from hypref_server.formats.markup.xliff_facts import (
    has_part_to_translate,
    languages_of,
    moved_codes,
    pinned,
    protected_parts,
    segment_facts,
)
from hypref_server.formats.markup.xml_text import content_field, end_of, id_field, missing_field
from hypref_server.formats.segments import ReadOptions, Role, Traits

_UNITS = frozenset({"trans-unit", "unit"})


class _Unit(NamedTuple):
    file: Element | None
    group: Element | None
    id: str
    segments: list[dict[Column, Field]]  # the id of each is its own within the unit
    facts: list[SegmentFacts]  # of each segment


def _parse(text: str, role: Role, options: ReadOptions) -> Parsed:
    units = [
        _unit(text, element, number)
        for number, element in enumerate(ElementReader(text, "xliff", _UNITS), 1)
        if element.inherited("translate") != "no" or has_part_to_translate(element)
    ]
    segments = zip(_with_full_ids(units), (facts for unit in units for facts in unit.facts), strict=True)
    kept = [(record, facts) for record, facts in segments if not _is_only_tags(text, record.get(SOURCE))]
    return Parsed([record for record, _ in kept], (ID, HYPOTHESIS, SOURCE), facts=[each for _, each in kept])


def _is_only_tags(text: str, source: Field | None) -> bool:
    """Whether a source is nothing but tags: a unit of layout, which tools show to no translator."""
    if source is None or "<" not in source.text or not source.codec.marks:
        return False
    raw = text[source.start : source.end]
    tags = [source.codec.meaning(mark[0]) for mark in source.codec.marks.finditer(raw) if mark[0][0] == "<"]
    return "".join(tags) == "".join(source.text.split())


def _unit(text: str, unit: Element, number: int) -> _Unit:
    file = next((outer for outer in unit.lineage() if outer.name == "file"), None)
    group = unit.parent if unit.parent and unit.parent.name == "group" else None
    id = unit.attributes.get("id") or unit.attributes.get("resname") or str(number)
    languages = languages_of(unit)
    if unit.name == "trans-unit":
        records = _marked_segments(text, unit)
        facts = [segment_facts(unit, unit, record[ID].text, languages) for record in records]
        return _Unit(file, group, id, records, _with_protected(text, [unit] * len(records), records, facts))
    segments = [child for child in unit.children if child.name == "segment"]
    records = [
        _whole(
            text, segment, unit if len(segments) == 1 else segment, segment.attributes.get("id") or str(place)
        )
        for place, segment in enumerate(segments, 1)
    ]
    facts = [segment_facts(unit, each, "", languages) for each in segments]
    if len(records) > 1:
        moved = moved_codes(records)
        facts = [each._replace(moved=codes) for each, codes in zip(facts, moved, strict=True)]
        records = [{column: pinned(field) for column, field in record.items()} for record in records]
    return _Unit(file, group, id, records, _with_protected(text, segments, records, facts))


def _with_protected(
    text: str, holders: Sequence[Element], records: Sequence[Record], facts: list[SegmentFacts]
) -> list[SegmentFacts]:
    """The facts of some segments, with the parts of their sources that are not to be translated."""
    for index, (holder, record) in enumerate(zip(holders, records, strict=True)):
        source = holder.child("source")
        if source and source.children and SOURCE in record:
            parts = tuple(part for part in protected_parts(text, source) if part in record[SOURCE].text)
            facts[index] = facts[index]._replace(protected=parts)
    return facts


def _whole(
    text: str, holder: Element, named: Element, id: str, needs_text: bool = False
) -> dict[Column, Field]:
    """The segment made of an element's own source and target. A problem of its id is marked on `named`."""
    record = {ID: id_field(text, named, id)}
    source, target = holder.child("source"), holder.child("target")
    if source:
        record[SOURCE] = _source_field(text, source)
    if target:
        record[HYPOTHESIS] = content_field(text, target, needs_text)
    elif source:
        record[HYPOTHESIS] = missing_field(text, "target", after=holder.child("seg-source") or source)
    return record


def _source_field(text: str, element: Element) -> Field:
    """A source's field. Its segment's facts depend on any markers in it, also on those typed later."""
    field = content_field(text, element)
    return field._replace(
        codec=_without_markers(field.codec, any(element.outermost(lambda e: e.name == "mrk")))
    )


@lru_cache(maxsize=16)
def _without_markers(codec: Codec, has_any: bool) -> Codec:
    return Guarded(codec, lambda raw: not has_any and "mrk" not in raw)


def _marked_segments(text: str, unit: Element) -> list[dict[Column, Field]]:
    """An XLIFF 1 unit's segments, which <mrk mtype="seg"> may mark in <seg-source> and <target>."""
    segmented, target = unit.child("seg-source"), unit.child("target")
    sources = _by_marker_id(segmented)
    if not sources:
        return [_whole(text, unit, unit, "")]
    targets = _by_marker_id(target)
    if target and not targets and content_field(text, target).text.strip():
        return [_whole(text, unit, unit, "", needs_text=True)]
    records = []
    for key, marker in (sources | targets).items():
        record = {ID: id_field(text, marker, key[0])}
        if key in sources:
            record[SOURCE] = _source_field(text, sources[key])
        end = end_of(text, marker)
        record[HYPOTHESIS] = content_field(text, marker) if key in targets else Field(end, end, "", FIXED)
        records.append(record)
    return records


def _by_marker_id(element: Element | None) -> dict[tuple[str, int], Element]:
    """An element's segment markers by id and a count, so that a repeated id is kept and found."""
    markers, seen = {}, Counter[str]()
    for place, marker in enumerate(element.outermost(_is_marker) if element else (), 1):
        id = marker.attributes.get("mid") or str(place)
        seen[id] += 1
        markers[id, seen[id]] = marker
    return markers


def _is_marker(element: Element) -> bool:
    return element.name == "mrk" and element.attributes.get("mtype") == "seg"


def _with_full_ids(units: Sequence[_Unit]) -> Iterator[Record]:
    """The units' records, with no more parts to an id than it needs: versions differ in the others."""
    files = _names([unit.file for unit in units], ("original", "id"))
    groups = _names([unit.group for unit in units], ("id", "resname", "name"))
    uses = Counter((unit.file, unit.id) for unit in units)
    for file, group, id, segments, _ in units:
        path = [files[file]] if file and len(files) > 1 else []
        path += [groups[group]] if group and uses[file, id] > 1 else []
        for record in segments:
            start, end, own, codec = record[ID]
            full = "/".join([*path, id]) + (f"#{own}" if len(segments) > 1 else "")
            yield record | {ID: Field(start, end, full, codec)}


def _names(holders: Sequence[Element | None], attributes: Sequence[str]) -> dict[Element, str]:
    """A name for each element: its first of these attributes, numbered if that does not tell it apart."""
    names, seen = {}, Counter[str]()
    for holder in filter(None, dict.fromkeys(holders)):
        name = next(filter(None, map(holder.attributes.get, attributes)), holder.name)
        seen[name] += 1
        names[holder] = name if seen[name] == 1 else f"{name}({seen[name]})"
    return names


XLIFF = Format(
    _parse,
    recognises=lambda name, head, partner_heads: root_name(head) == "xliff",
    holds=lambda head, options: frozenset({"hypothesis", "source"}),
    traits=Traits(bilingual=True, inline_tags=True),
)
