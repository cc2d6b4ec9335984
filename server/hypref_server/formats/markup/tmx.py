"""TMX translation memories: each unit is a segment, with its source and one of its translations."""

from collections import Counter
from collections.abc import Iterator, Sequence

from hypref_server.errors import InputError
from hypref_server.formats.base import HYPOTHESIS, ID, SOURCE, Format, Parsed, Record
from hypref_server.formats.facts import Languages, SegmentFacts
from hypref_server.formats.key_names import listed
from hypref_server.formats.locales import choose_translation, closest_locale, presumed_source
from hypref_server.formats.markup.elements import Element, ElementReader
from hypref_server.formats.markup.syntax import root_name
from hypref_server.formats.markup.xml_text import content_field, id_field
from hypref_server.formats.segments import Keys, ReadOptions, Role, Traits

_ANY_LANGUAGE = "*all*"


def _parse(text: str, role: Role, options: ReadOptions) -> Parsed:
    elements = list(ElementReader(text, "tmx", frozenset({"header", "tu"})))
    units = [element for element in elements if element.name == "tu"]
    spellings = {_language(each).lower(): _language(each) for unit in units for each in _variants(unit)}
    if not spellings:
        return Parsed((), (ID, HYPOTHESIS, SOURCE))
    source = _source_language(elements, list(spellings.values()), options)
    others = {language: language for language in spellings.values() if language != source}
    wanted = next(iter(options.keys.get("hypothesis", ())), options.system)
    target = choose_translation(others, wanted) if others and role != "source" else ""
    ids = [unit.attributes.get("tuid", "") for unit in units]
    return Parsed(
        _records(text, units, source, target),
        (ID, HYPOTHESIS, SOURCE),
        keyed=all(ids) and len(set(ids)) == len(ids),
        keys=Keys(target or None, source=source),
        system=target if options.system else None,
        facts=[SegmentFacts("translated", Languages(source, target))] * len(units),
    )


def _variants(unit: Element) -> Iterator[Element]:
    return (child for child in unit.children if child.name == "tuv" and child.child("seg"))


def _language(variant: Element) -> str:
    return variant.attributes.get("xml:lang") or variant.attributes.get("lang", "")  # the latter in TMX 1.1


def _source_language(elements: Sequence[Element], languages: Sequence[str], options: ReadOptions) -> str:
    """The language that the settings name; else the one that the header or most units do."""
    for named in options.keys.get("source", ()):
        if found := closest_locale(named, languages):
            return found
        raise InputError(f'It has no language "{named}", as `keys.source` asks. It has {listed(languages)}.')
    declared = Counter(element.attributes.get("srclang", _ANY_LANGUAGE) for element in elements)
    present = (closest_locale(language, languages) for language, _ in declared.most_common())
    return next(filter(None, present), languages[presumed_source(languages)])


def _records(text: str, units: Sequence[Element], source: str, target: str) -> Iterator[Record]:
    for number, unit in enumerate(units, 1):
        segments = {_language(each).lower(): each.child("seg") for each in reversed(list(_variants(unit)))}
        record = {ID: id_field(text, unit, unit.attributes.get("tuid") or str(number))}
        for column, language in ((SOURCE, source), (HYPOTHESIS, target)):
            if segment := segments.get(language.lower()):
                record[column] = content_field(text, segment)
        yield record


TMX = Format(
    _parse,
    recognises=lambda name, head, partner_heads: root_name(head) == "tmx",
    holds=lambda head, options: frozenset({"hypothesis", "source"}),
    traits=Traits(bilingual=True, inline_tags=True, in_plain_order=True),
)
