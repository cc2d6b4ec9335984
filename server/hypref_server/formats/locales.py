"""Which locale a name stands for: a file's or a folder's such as `pt_BR`, or a column's such as `German`."""

import re
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache

from hypref_server.errors import LanguageChoiceError, SystemChoiceError
from hypref_server.formats.facts import base_language
from hypref_server.formats.key_names import listed

# A language, then any script, region and variant.
LOCALE = r"[a-z]{2,3}(?:[-_](?i:han[st]|latn|cyrl|arab|deva|[a-z]{2}|\d{3}|valencia))*(?:@[a-z]+)?"
_FORMER_CODES = ("iw", "ji", "tl", "sh", "mo")
_OWN_NAMES = {
    "deutsch": "de", "français": "fr", "español": "es", "italiano": "it", "português": "pt", "polski": "pl",
    "nederlands": "nl", "svenska": "sv", "dansk": "da", "norsk": "nb", "suomi": "fi", "čeština": "cs",
    "magyar": "hu", "română": "ro", "türkçe": "tr", "ελληνικά": "el", "русский": "ru", "українська": "uk",
    "العربية": "ar", "עברית": "he", "हिन्दी": "hi", "ไทย": "th", "日本語": "ja", "한국어": "ko", "中文": "zh",
    "简体中文": "zh-Hans", "繁體中文": "zh-Hant",
}  # fmt: skip
_CHINESE = {"zh-cn": "zh-hans", "zh-sg": "zh-hans", "zh-tw": "zh-hant"}
_HEADING = re.compile(
    r"(?i)(?:(?:source|target|text|term|translation|value)[\W_]+)?(.+?)(?:[\W_]+(?:text|term|translation))?"
)
_BRACKETED = re.compile(r"(.*?)\s*[(\[](.+)[)\]]")
_LONGEST_HEADING = 60


@cache
def _codes() -> frozenset[str]:
    from babel.localedata import locale_identifiers

    return frozenset(name for name in locale_identifiers() if "_" not in name).union(_FORMER_CODES)


@cache
def _names() -> dict[str, str]:
    """The locales by their names in English and in themselves, and by their three-letter codes."""
    from babel.core import Locale, get_global

    aliases = {code: tag for code, tag in get_global("language_aliases").items() if len(code) == 3}
    english = {name.casefold(): tag for tag, name in Locale("en").languages.items()}
    known = {name: tag for name, tag in (aliases | english).items() if base_language(tag) in _codes()}
    return {name: tag for name, tag in known.items() if name not in ("src", "key")} | _OWN_NAMES


@cache
def _variants() -> dict[str, str]:
    """The regions and scripts by their codes and names, as in `Portuguese (Brazil)`."""
    from babel.core import Locale

    english = Locale("en")
    named = (*english.territories.items(), *english.scripts.items())
    return {spelt.casefold(): code for code, name in named for spelt in (code, name)}


def is_locale(name: str) -> bool:
    """Whether a name is a locale's code, such as `de`, `pt_BR` or `zh-Hans`."""
    return re.fullmatch(LOCALE, name.lower()) is not None and base_language(name) in _codes()


@lru_cache(maxsize=1024)
def locale_of_heading(heading: str) -> str:
    """The locale that a column is named for, as in `de`, `German`, `German (de)` and `text_de`; or blank."""
    name = heading.strip(" :*")
    if not 1 < len(name) <= _LONGEST_HEADING:
        return ""
    if bracketed := _BRACKETED.fullmatch(name):
        outer, inner = locale_of_heading(bracketed[1]), locale_of_heading(bracketed[2])
        if not outer or base_language(outer) == base_language(inner):
            return inner
        variant = _variants().get(bracketed[2].casefold())
        return f"{outer}-{variant}" if variant else outer
    bare = found[1] if (found := _HEADING.fullmatch(name)) else name
    if is_locale(bare):
        return bare.lower() if bare.isalpha() else bare
    return _names().get(re.sub(r"(?<=^[a-z]{3})_[A-Z][a-z]{3}$", "", bare).casefold(), "")  # `deu_Latn`


def normal_locale(locale: str) -> str:
    """A locale as it is compared: `pt-br` for `pt_BR`, and Chinese by its script."""
    spelt = locale.lower().replace("_", "-")
    return _CHINESE.get(spelt, spelt)


def closest_locale(wanted: str, locales: Iterable[str]) -> str | None:
    """Of some locales, the wanted one in any spelling; else its bare language, or a lone variant of that."""
    spelt = {normal_locale(locale): locale for locale in locales}
    own, language = normal_locale(wanted), base_language(wanted)
    variants = [locale for locale in spelt.values() if own == language == base_language(locale) != ""]
    fallback = variants[0] if len(variants) == 1 else None if own == "zh-hant" else spelt.get(language)
    return spelt.get(own) or fallback


def presumed_source(locales: Sequence[str], in_order: bool = True) -> int:
    """Which language is the source, if a file does not say: the first of two `in_order`, else English."""
    english = (place for place, locale in enumerate(locales) if base_language(locale) == "en")
    return next(english, 0) if len(locales) > 2 or not in_order else 0


def choose_translation(locales: dict[str, str], wanted: str | None) -> str:
    """The name of the translation to read, among a file's, which are given with their locales."""
    names = list(locales)
    if len(names) == 1 and wanted is None:
        return names[0]
    if wanted is None:
        choice = "Choose one with --system or the `system` setting."
        raise LanguageChoiceError(f"It holds {len(names)} translations: {listed(names)}. {choice}", names)
    closest = closest_locale(locale_of_heading(wanted) or wanted, locales.values())
    chosen = [wanted] if wanted in locales else [name for name in names if locales[name] == closest]
    if len(chosen) != 1:
        raise SystemChoiceError(f'It has no translation named "{wanted}". It holds {listed(names)}.', names)
    return chosen[0]
