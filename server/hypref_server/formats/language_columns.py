"""Tables whose columns are named for languages, such as `key, en, de, fr`."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from hypref_server.formats import key_names as vocabulary
from hypref_server.formats.facts import Languages, base_language
from hypref_server.formats.key_names import is_hypothesis, is_reference, known, listed, plain
from hypref_server.formats.key_values import Sample, is_numeric
from hypref_server.formats.keys import choose_keys
from hypref_server.formats.locales import choose_translation, locale_of_heading, presumed_source
from hypref_server.formats.segments import Keys, ReadOptions, Role

_LIMIT = re.compile(r"max(?:imum)?(?:len|length|chars|characters)|(?:char|character|length)limit")
_ID_NAMES = (*vocabulary.IDS, *vocabulary.SEGMENT_IDS, *vocabulary.DOCUMENTS, "name")


class LanguageColumns(NamedTuple):
    """A table's source column, and the locale of each of its translations, by their columns' names."""

    source: str
    translations: dict[str, str]
    limit: str | None  # the column with the most characters that a translation may have
    notices: tuple[str, ...]

    def keys(self, sample: Sample, role: Role, options: ReadOptions) -> Keys:
        """The keys that the table is read by, with the translation that the options choose."""
        wanted = next(iter(options.keys.get("hypothesis", ())), options.system)
        texts = {"source": (self.source,)}
        if role != "source":
            texts["hypothesis"] = (choose_translation(self.translations, wanted),)
        named = {plain(name) for names in (*options.keys.values(), *texts.values()) for name in names}
        others = (name for name in sample if name not in self.translations)
        named.update(plain(name) for name in others if plain(name) in _ID_NAMES or is_reference(name))
        kept = {name: values for name, values in sample.items() if plain(name) in named}
        chosen = replace(options, system=None, keys={**options.keys, **texts})
        keys = choose_keys(list(kept), role, chosen, "column", kept)
        return keys._replace(notices=(*keys.notices, *self.notices))

    def languages(self, keys: Keys) -> Languages:
        return Languages(locale_of_heading(self.source), self.translations.get(keys.hypothesis or "", ""))


def count_languages(names: Iterable[str]) -> int:
    """How many of a header's names are those of languages, and mean nothing else."""
    return sum(bool(locale_of_heading(name)) for name in names if not known([name], ReadOptions()))


def language_columns(sample: Sample, options: ReadOptions) -> LanguageColumns | None:
    """A table's languages, unless its other columns or the settings say that it holds something else."""
    if any(is_hypothesis(name) and plain(name) != "mt" for name in sample):
        return None
    locales, by_plain = _locales(sample), {plain(name): name for name in reversed(list(sample))}
    wanted = options.keys.get("source", vocabulary.SOURCES)
    source = next(filter(None, (by_plain.get(plain(name)) for name in wanted)), None)
    targets = [by_plain[name] for name in ("translation", "target") if name in by_plain]
    if not locales or (source and targets) or ("mt" in by_plain and by_plain["mt"] not in locales):
        return None
    notices: tuple[str, ...] = ()
    if source is None and "source" not in options.keys:
        has_keys = any(plain(name) in ("key", "name") for name in sample)
        source = list(locales)[presumed_source(list(locales.values()), in_order=not has_keys)]
        if source != next(iter(locales)) or base_language(locales[source]) != "en":
            notices = (f"The column {listed([source])} is taken as the source. `keys.source` names another.",)
    translations = {name: locale for name, locale in locales.items() if name != source}
    translations = translations or dict.fromkeys(targets[:1], "")
    named = {plain(name) for name in options.keys.get("hypothesis", ())}
    if not source or not translations or not named <= set(map(plain, translations)):
        return None
    limit = next((name for name in sample if _LIMIT.fullmatch(plain(name))), None)
    return LanguageColumns(source, translations, limit, notices)


def _locales(sample: Sample) -> dict[str, str]:
    """The locale of each column that is named for one. `id`, `no` and `mt` mostly mean something else."""
    texts = [name for name, values in sample.items() if not is_numeric(values)]
    locales = {name: locale for name in texts if (locale := locale_of_heading(name))}
    first = next((name for name in locales if plain(name) not in ("id", "no", "doi")), None)
    before = texts[: texts.index(first)] if first else texts
    has_other_id = any(plain(name) in _ID_NAMES for name in before)
    return {
        name: locale
        for name, locale in locales.items()
        if name not in before
        and (plain(name) != "mt" or len(locales) > 3)
        and (plain(name) != "id" or has_other_id or any(" " in value for value in sample[name]))
    }
