"""What XLIFF says of a segment: its state (also in Trados and memoQ), its limits, and what is to be kept."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from hypref_server.formats.base import HYPOTHESIS, SOURCE, Column, Field, Record
from hypref_server.formats.codec import Guarded
from hypref_server.formats.facts import Languages, LengthLimit, SegmentFacts, State, limit_in
from hypref_server.formats.markup.elements import Element
from hypref_server.formats.markup.xml_text import content_field

_YES = ("yes", "true", "locked", "1")
_STATES: dict[str, State] = {
    **dict.fromkeys(("new", "needs-translation", "initial"), "untranslated"),
    **dict.fromkeys(("signed-off", "final"), "signed-off"),
}
_TRADOS_STATES: dict[str, State] = {
    "Unspecified": "untranslated",
    **dict.fromkeys(("Draft", "RejectedTranslation", "RejectedSignOff"), "needs-review"),
    "ApprovedSignOff": "signed-off",
}
_MEMOQ_STATES: dict[str, State] = {
    "NotStarted": "untranslated",
    **dict.fromkeys(("PartiallyEdited", "Rejected", "AssembledFromFragments"), "needs-review"),
    **dict.fromkeys(("Proofread", "Reviewer2Confirmed"), "signed-off"),
}
_UNITS: dict[str, Literal["char", "byte"]] = {"char": "char", "byte": "byte"}
_LONE_CODE = re.compile(r"<(?:ph|sc|ec)[\d-][\w.-]*>")
_OPENING_PAIR = re.compile(r"<pc([\d-][\w.-]*)>")


def languages_of(element: Element) -> Languages:
    """The languages of the file that an element is in."""
    source = element.inherited("source-language") or element.inherited("srcLang")
    target = element.inherited("target-language") or element.inherited("trgLang")
    return Languages(source or "", target or "")


def segment_facts(unit: Element, holder: Element, marker_id: str, languages: Languages) -> SegmentFacts:
    """The facts of the segment in `holder`, which is the unit itself in XLIFF 1."""
    target = holder.child("target")
    if target and not languages.target:
        languages = languages._replace(target=target.attributes.get("xml:lang", ""))
    return SegmentFacts(_state(unit, holder, target, marker_id), languages, limit=_limit(unit, holder))


def _state(unit: Element, holder: Element, target: Element | None, marker_id: str) -> State:
    own = unit.attributes
    trados = _trados_attributes(unit, marker_id)
    if (trados.get("locked") or own.get("mq:locked") or "").lower() in _YES:
        return "locked"
    if "conf" in trados:
        return _TRADOS_STATES.get(trados["conf"], "translated")
    if "mq:status" in own:
        return _MEMOQ_STATES.get(own["mq:status"], "translated")
    state = holder.attributes.get("state") or (target.attributes.get("state", "") if target else "")
    if state.startswith("needs-") and state not in _STATES:
        return "needs-review"
    return _STATES.get(state) or ("signed-off" if own.get("approved") == "yes" else "translated")


def _trados_attributes(unit: Element, marker_id: str) -> dict[str, str]:
    definitions = unit.child("sdl:seg-defs") if marker_id else None
    wanted = marker_id.replace("_x0020_", " ")  # the id of a segment that was split
    found = (each.attributes for each in (definitions.children if definitions else ()))
    return next((attributes for attributes in found if attributes.get("id") == wanted), {})


def _limit(unit: Element, holder: Element) -> LengthLimit | None:
    """A limit in characters or bytes. One in pixels cannot be checked."""
    if unit is holder:
        if most := limit_in(unit.inherited("maxbytes")):
            return LengthLimit(most, limit_in(unit.inherited("minbytes")), "byte")
        most, least = limit_in(unit.inherited("maxwidth")), limit_in(unit.inherited("minwidth"))
        if not (most or least):
            most = limit_in(unit.attributes.get("mq:maxlengthchars"))
            return LengthLimit(most) if most else None
        # The standard's default is pixels, but tools that name no unit mean characters.
        measure = _UNITS.get(unit.inherited("size-unit") or "char")
        return LengthLimit(most, least, measure) if measure else None
    for name, value in unit.attributes.items():
        if name.endswith((":sizeRestriction", ":storageRestriction")):
            low, _, high = value.rpartition(",")
            return LengthLimit(limit_in(high), limit_in(low), "char" if ":size" in name else "byte")
    return None


def has_part_to_translate(unit: Element) -> bool:
    return any(unit.outermost(lambda element: element.attributes.get("translate") == "yes"))


def protected_parts(text: str, source: Element) -> Iterator[str]:
    """The stretches of a source that `translate="no"` or `mtype="protected"` keeps from the translator."""
    if source.inherited("translate") != "no":
        parts = [content_field(text, each).text for each in source.outermost(_is_protected)]
    else:
        freed = source.outermost(lambda element: element.attributes.get("translate") == "yes")
        pattern = "|".join(re.escape(content_field(text, each).text) or "$^" for each in freed)
        parts = re.split(pattern or "$^", content_field(text, source).text)
    return filter(None, map(str.strip, parts))


def _is_protected(element: Element) -> bool:
    attributes = element.attributes
    return element.name == "mrk" and (
        attributes.get("translate") == "no" or attributes.get("mtype") == "protected"
    )


def moved_codes(records: Sequence[Record]) -> list[tuple[str, ...]]:
    """For each segment of a unit, the codes that have moved between it and another, as XLIFF 2 allows."""

    def codes(record: Record, column: Column) -> set[str]:
        return _codes(record[column].text) if column in record else set()

    sources, targets = ([codes(record, column) for record in records] for column in (SOURCE, HYPOTHESIS))
    kept = set[str]().union(*sources) & set[str]().union(*targets)
    return [tuple(sorted((source ^ target) & kept)) for source, target in zip(sources, targets, strict=True)]


def _codes(text: str) -> set[str]:
    """The stand-ins in a text, with each `<pc>` as the `<sc>` and `<ec>` that it is equal to."""
    pairs = (f"<{end}{id}>" for id in _OPENING_PAIR.findall(text) for end in ("sc", "ec"))
    return {*_LONE_CODE.findall(text), *pairs}


def pinned(field: Field) -> Field:
    """A field that is edited in place only while its codes stay the same."""
    codes = _codes(field.text)
    return field._replace(codec=Guarded(field.codec, lambda raw: _codes(field.codec.decode(raw)) == codes))
