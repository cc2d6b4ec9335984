"""Pairs a translated catalogue with the source locale's, key by key.

Unlike a test set, a translation may lack keys, and have plural forms that the source language does not.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property

from hypref.text.excerpts import first_few, plural, quote
from hypref_server.checks.base import FileFinding, Finding
from hypref_server.engine.sides import Side, Sides
from hypref_server.files.document import Splice
from hypref_server.formats.facts import PLURAL_CATEGORIES, PluralForm, SegmentFacts
from hypref_server.formats.message_keys import may_show_count, plural_key

_GENERAL_FORMS = ("other", "plural")


def join_locales(sides: Sides) -> "LocaleJoin | None":
    """The join of a catalogue with its source locale, if the pair is one."""
    own, source = sides.hypothesis, sides.source
    if sides.source_locale:
        return LocaleJoin(own, sides.source_locale)
    if source is None or sides.source_is_output or source.reading is own.reading:
        return None
    are_locales = own.reading.traits.one_locale and source.reading.traits.one_locale
    return LocaleJoin(own, source) if are_locales else None


def _keys(side: Side) -> Sequence[str]:
    """A side's message keys, changed in place: its ids, or in XLIFF and PO its sources."""
    if side.reading.traits.one_locale:
        return side.segments.ids or []
    return next((keys.texts for _, keys in side.reading.own("source")), [])


class LocaleJoin:
    """Which message of the source locale each translation is of."""

    def __init__(self, hypothesis: Side, source: Side) -> None:
        self._hypothesis, self.source = hypothesis, source
        self._keys = {side: list(_keys(side)) for side in (hypothesis, source)}
        own, theirs = self._in_context(hypothesis), self._in_context(source)
        self._first = {key: index for index, key in reversed(list(enumerate(theirs)))}
        self._stems = [plural_key(key) for key in theirs]
        general = {stem: index for index, (stem, form) in enumerate(self._stems) if form in _GENERAL_FORMS}
        # For each translation, the source with its key, and the one for any count if it is a plural form.
        self._same = list(map(self._first.get, own))
        self._general = [general.get(plural_key(key)[0]) for key in own] if general else [None] * len(own)
        self._translations: dict[int, list[int]] = {}
        for index, partners in enumerate(zip(self._same, self._general, strict=True)):
            for partner in set(partners):
                if partner is not None:
                    self._translations.setdefault(partner, []).append(index)

    def _in_context(self, side: Side) -> list[str]:
        contexts = (side.segments.facts(index).context for index in range(len(self._keys[side])))
        return [
            f"{each}\4{key}" if each else key for each, key in zip(contexts, self._keys[side], strict=True)
        ]

    def reference_index(self, index: int) -> int | None:
        if index >= len(self._same):
            return None
        same, general = self._same[index], self._general[index]
        if same is None or general is None:
            return general if same is None else same
        # "One file" is no source for a form that shows its number.
        sources, text = self.source.segments.texts, self._hypothesis.segments.texts[index]
        adds_number = may_show_count(text) and not may_show_count(sources[same])
        return general if adds_number and may_show_count(sources[general]) else same

    def completed(self, index: int, facts: SegmentFacts) -> SegmentFacts:
        """A translation's facts, with its source's limit, and the source's own form and its plural."""
        if (there := self.reference_index(index)) is None:
            return facts
        source, general = self.source.segments, self._general[index]
        if not facts.limit and (limit := source.facts(there).limit):
            facts = facts._replace(limit=limit)
        if general is not None and (form := facts.plural or self._form_without_other(index, general)):
            sources = form.sources or (source.texts[there], source.texts[general])
            facts = facts._replace(plural=form._replace(sources=sources))
        return facts

    def _form_without_other(self, index: int, general: int) -> PluralForm | None:
        """A plural form that only the source locale shows to be one, as its own file lacks `other`."""
        keys, theirs = self._keys[self._hypothesis], self.source.segments.facts(general).plural
        names = (plural_key(keys[each])[1] for each in self._translations[general])
        written, name = tuple(each for each in names if each in PLURAL_CATEGORIES), plural_key(keys[index])[1]
        return PluralForm(name, written) if theirs and len(theirs.written) > 1 and name in written else None

    def hypothesis_index(self, index: int) -> int | None:
        found = self._translations.get(index, ())
        return next((each for each in found if self._same[each] == index), next(iter(found), None))

    def unchanged_by(self, side: Side, splice: Splice) -> bool:
        """Whether an edit has left the keys alone, and any source that several translations share."""
        edited = range(splice.start, splice.start + splice.added) if side is self.source else ()
        is_shared = any(len(self._translations.get(index, ())) > 1 for index in edited)
        return side not in self._keys or (not is_shared and self._keys[side] == _keys(side))

    @cached_property
    def obsolete(self) -> list[int]:
        """The translations whose keys the source locale lacks."""
        pairs = enumerate(zip(self._same, self._general, strict=True))
        return [index for index, partners in pairs if partners == (None, None)]

    @cached_property
    def lacking(self) -> list[int]:
        """The source locale's messages that have no translation, in any plural form."""
        begun = {self._stems[index][0] for index in self._general if index is not None}
        firsts = (index for index in self._first.values() if index not in self._translations)
        return sorted(index for index in firsts if self._stems[index][0] not in begun)


def key_findings(sides: Sides, join: LocaleJoin, drafting: bool, most: int | None) -> Iterator[FileFinding]:
    """The keys that only one of the two locales has. Those to translate are told only while `drafting`."""
    own, name = sides.hypothesis.segments, sides.name(join.source)
    if own.texts and len(join.obsolete) == len(own.texts):
        message = f"No key of {sides.name(sides.hypothesis)} is in {name}, so that is no use as its source."
        yield None, Finding("missing-id", "warning", message)
        return
    if drafting and join.lacking:
        keys = _keys(join.source)
        listed = first_few((quote(keys[index], 60) for index in join.lacking), 3)
        message = f"Work in progress: {plural(len(join.lacking), 'key')} of {name} yet to translate: {listed}"
        yield None, Finding("missing-id", "information", message)
    for index in () if sides.source_locale else join.obsolete[:most]:
        key = own.id(index) or ""
        message = f"{name} has no {quote(key, 80)} to translate, so this is unused."
        yield index, Finding("missing-id", "hint", message, subject=key, span=own.id_span(index))
