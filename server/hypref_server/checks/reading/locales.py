"""What a declared language implies: its script, its numbers, its length. All but the last is CLDR's."""

import re
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING

from hypref.text.words import main_script
from hypref_server.formats.facts import Languages, SegmentFacts, base_language

if TYPE_CHECKING:
    from babel import Locale

# A translation's `latin_length` over its English source's: the medians in GLib's and GTK's catalogues.
_LENGTHS = {
    language: length
    for length, languages in {
        0.9: "as ko mai mn mr pa th zh",
        0.95: "az gu he hi ne",
        1.05: "da hu id ms sk sv ta tg uk",
        1.1: "af bg eu fa hy km kn mk my nl pl pt ru sq",
        1.15: "ast ca es gl ml ro",
        1.2: "co de dz el fr it oc ug",
    }.items()
    for language in languages.split()
}
_ALSO_IN_LATIN = frozenset({"be", "kk", "sr", "tt", "uz"})
_ALSO_IN_CYRILLIC = frozenset({"az", "bs", "uz"})


@lru_cache(maxsize=256)
def locale_of(tag: str) -> "Locale | None":
    """CLDR's data for a locale's name, or else for its language; None if it has neither."""
    if not base_language(tag):
        return None
    from babel import Locale, UnknownLocaleError

    for name in re.split("[.@]", tag.strip())[0].replace("-", "_"), base_language(tag):
        with suppress(ValueError, UnknownLocaleError):
            return Locale.parse(name)
    return None


def language_name(tag: str) -> str:
    """A locale's language in English, such as `German`."""
    locale = locale_of(tag)
    return (locale.get_language_name("en") if locale else None) or tag


def languages_in(facts: SegmentFacts) -> Languages:
    """A segment's languages. A catalogue that names only its target's, as gettext's do, is from English."""
    source, target = facts.languages
    return Languages("en", target) if target and facts.state and not source else facts.languages


@lru_cache(maxsize=256)
def scripts_of(tag: str) -> frozenset[str]:
    """The scripts that a language is written in, as `script_of` names them. Empty if unknown."""
    locale, language = locale_of(tag), base_language(tag)
    if locale is None or "@" in tag:  # sr@latin, en@shaw
        return frozenset()
    scripts = {
        main_script(locale.get_language_name() or "") if locale.language != "ko" else "Hangul",
        "Latin" * (language in _ALSO_IN_LATIN),
        "Cyrillic" * (language in _ALSO_IN_CYRILLIC),
    }
    return frozenset(scripts - {""})


def is_same_language(languages: Languages, source: str) -> bool:
    """Whether a text needs no translating, as from `en` to `en-GB`.

    Some tools write the target's language for both. Then the source's script may give them away.
    """
    language = base_language(languages.target)
    if not language or language != base_language(languages.source):
        return False
    scripts = scripts_of(languages.target)
    return not scripts or main_script(source) in (*scripts, "")


@lru_cache(maxsize=256)
def number_signs(tag: str) -> tuple[str, str]:
    """A locale's decimal sign and its sign between thousands. Blank if unknown."""
    locale = locale_of(tag)
    signs = locale.number_symbols["latn"] if locale else {}
    return signs.get("decimal", ""), signs.get("group", "")


@lru_cache(maxsize=256)
def usual_length(languages: Languages) -> float:
    """How many times as long as its source a translation usually is; 1 unless both languages are known."""
    source, target = map(base_language, languages)
    return _LENGTHS.get(target, 1.0) / _LENGTHS.get(source, 1.0) if source and target else 1.0
