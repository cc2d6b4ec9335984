"""The user's term list: `[[term]]` entries, and the glossary files that `terms` names."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from hypref.validation import OptionError, list_of, table, text
from hypref_server.formats.facts import Languages
from hypref_server.formats.locales import closest_locale, presumed_source

_SAMPLE_SEGMENTS, _SAMPLE_CHARACTERS, _SAMPLE_CONCEPTS = 1000, 50_000, 1000  # to guess a draft's language by


class Term(NamedTuple):
    source: str = ""  # empty where the forbidden words are forbidden everywhere
    targets: tuple[str, ...] = ()
    forbidden: tuple[str, ...] = ()
    note: str = ""


class Concept(NamedTuple):
    """One thing that a termbase has words for, by their locales."""

    accepted: Mapping[str, tuple[str, ...]]
    forbidden: Mapping[str, tuple[str, ...]]
    note: str = ""


@dataclass(frozen=True)
class Termbase:
    """A glossary that names its languages. Which two of them apply depends on the draft."""

    name: str
    locales: tuple[str, ...]
    concepts: tuple[Concept, ...] = field(hash=False)
    source: str | None = None  # the locale that it gives as its source; blank for a column such as `term`

    def choose(self, languages: Languages, draft: Sequence[str]) -> Languages | None:
        """The two of its locales for a draft, which may declare none; None if it has no such two."""
        if len(self.locales) < 2:
            return None
        source = closest_locale(languages.source, self.locales) if languages.source else None
        if source is None and languages.source and self.source != "":
            return None
        if source is None and self.source is not None:
            source = self.source and closest_locale(self.source, self.locales)
        source = self.locales[presumed_source(self.locales)] if source is None else source
        others = [locale for locale in self.locales if locale != source]
        target = closest_locale(languages.target, others) if languages.target else self._likest(others, draft)
        return Languages(source, target) if target else None

    def _likest(self, locales: Sequence[str], draft: Sequence[str]) -> str:
        """The locale whose terms a draft uses most."""
        text = "\n".join(draft[:_SAMPLE_SEGMENTS])[:_SAMPLE_CHARACTERS].casefold() if locales[1:] else ""

        def used(locale: str) -> int:
            terms = (
                term for each in self.concepts[:_SAMPLE_CONCEPTS] for term in each.accepted.get(locale, ())
            )
            return sum(len(term) for term in terms if term.casefold() in text)

        return max(locales, key=used)

    def terms(self, chosen: Languages) -> Iterator[Term]:
        for accepted, forbidden, note in self.concepts:
            targets, avoided = accepted.get(chosen.target, ()), forbidden.get(chosen.target, ())
            sources = (*accepted.get(chosen.source, ()), *forbidden.get(chosen.source, ()))
            if avoided or (targets and sources):
                yield from (Term(source, targets, avoided, note) for source in sources or [""])


@dataclass(frozen=True)
class TermList:
    terms: tuple[Term, ...] = ()
    termbases: tuple[Termbase, ...] = ()  # which `for_draft` turns into terms
    notices: tuple[str, ...] = ()  # on the languages that it had to guess for that

    def for_draft(self, languages: Languages, draft: Sequence[str]) -> "TermList":
        """The list with the termbases' terms in a draft's languages."""
        if not self.termbases:
            return self
        chosen = [(each, pair) for each in self.termbases if (pair := each.choose(languages, draft))]
        notices = (
            f"The draft declares no language. Of {each.name}, the terms in {pair.target} fit it best."
            for each, pair in chosen
            if len(each.locales) > 2 and not languages.target
        )
        listed = term_list([*(term for each, pair in chosen for term in each.terms(pair)), *self.terms])
        return TermList(listed.terms, (), tuple(notices))

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        """The list's hash, taken once, since each line looks up the list's index by it."""
        return hash(self.terms)


def term_list(entries: Iterable[Term | Termbase]) -> TermList:
    """The list of these entries, in which those for the same source term add up."""
    merged: dict[object, Term] = {}
    termbases = []
    for term in entries:
        if isinstance(term, Termbase):
            termbases.append(term)
            continue
        key = (term.source if term.source.isupper() else term.source.casefold()) or term
        if earlier := merged.get(key):
            targets, forbidden = earlier.targets + term.targets, earlier.forbidden + term.forbidden
            note = earlier.note or term.note
            term = Term(earlier.source, tuple(dict.fromkeys(targets)), tuple(dict.fromkeys(forbidden)), note)
        merged[key] = term
    return TermList(tuple(merged.values()), tuple(termbases))


def parse_term(name: str, value: object) -> Term:
    keys = {"source": text, "target": list_of(text), "forbidden": list_of(text), "note": text}
    parsed = table(keys)(name, value)
    term = Term(targets=parsed.pop("target", ()), **parsed)
    if not term.forbidden and not (term.source and term.targets):
        raise OptionError("each [[term]] needs `source` and `target`, or `forbidden`")
    return term


def parse_term_files(name: str, value: object) -> tuple[str, ...]:
    if isinstance(value, Mapping):
        raise OptionError(
            f'{name} names a table or a TBX file, as in {name} = "glossary.tsv"; '
            "write a term here as [[term]] with `source` and `target`"
        )
    return list_of(text)(name, value)
