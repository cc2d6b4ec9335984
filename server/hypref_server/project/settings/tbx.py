"""Reads a termbase in TBX, version 2 or 3."""

from collections.abc import Iterator
from functools import lru_cache

from hypref_server.errors import InputError, ParseError
from hypref_server.formats.markup.elements import Element, ElementReader
from hypref_server.formats.markup.syntax import TAG, root_name
from hypref_server.formats.markup.xml_text import content_field
from hypref_server.project.settings.terms import Concept, Termbase

_ENTRIES = frozenset({"termEntry", "conceptEntry"})
_REJECTED = ("deprecated", "superseded", "notrecommended", "obsolete", "forbidden")  # how a status starts
_STATUSES = ("administrativeStatus", "normativeAuthorization", "usageStatus")


@lru_cache(maxsize=8)  # settings are loaded again for each file that is opened
def parse_tbx(text: str, name: str) -> Termbase:
    root = "tbx" if root_name([text[:10_000]]) == "tbx" else "martif"
    concepts, declared = [], None
    try:
        for entry in ElementReader(text, root, _ENTRIES):
            concepts.append(_concept(text, entry))
            declared = entry.inherited("xml:lang") or None
    except ParseError as error:
        raise InputError(f"{name}, line {text.count(chr(10), 0, error.offset) + 1}: {error}") from error
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    locales = dict.fromkeys(locale for each in concepts for locale in (*each.accepted, *each.forbidden))
    return Termbase(name, tuple(locales), tuple(concepts), declared)


def _concept(text: str, entry: Element) -> Concept:
    accepted: dict[str, tuple[str, ...]] = {}
    forbidden: dict[str, tuple[str, ...]] = {}
    for section in _named(entry, "langSet", "langSec"):
        locale = section.attributes.get("xml:lang", "")
        for group in _named(section, "tig", "ntig", "termSec"):
            statuses = (
                note for note in _named(group, "termNote") if note.attributes.get("type") in _STATUSES
            )
            is_rejected = any(_text(text, status).lower().startswith(_REJECTED) for status in statuses)
            terms = forbidden if is_rejected else accepted
            terms[locale] = (
                *terms.get(locale, ()),
                *filter(None, (_text(text, t) for t in _named(group, "term"))),
            )
    note = entry.child("note")
    return Concept(accepted, forbidden, _text(text, note) if note else "")


def _named(element: Element, *names: str) -> Iterator[Element]:
    return element.outermost(lambda each: each.name.rpartition(":")[2] in names)


def _text(text: str, element: Element) -> str:
    written = content_field(text, element).text
    return " ".join((TAG.sub("", written) if element.children else written).split())
