"""The user's term list: `[[term]]` entries, and the glossary files that `terms` names."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from hypref.validation import OptionError, list_of, table, text


class Term(NamedTuple):
    source: str = ""  # empty where the forbidden words are forbidden everywhere
    targets: tuple[str, ...] = ()
    forbidden: tuple[str, ...] = ()
    note: str = ""


@dataclass(frozen=True)
class TermList:
    terms: tuple[Term, ...] = ()

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        """The list's hash, taken once, since each line looks up the list's index by it."""
        return hash(self.terms)


def term_list(entries: Iterable[Term]) -> TermList:
    """The list of these entries, in which those for the same source term add up."""
    merged: dict[object, Term] = {}
    for term in entries:
        key = (term.source if term.source.isupper() else term.source.casefold()) or term
        if earlier := merged.get(key):
            targets, forbidden = earlier.targets + term.targets, earlier.forbidden + term.forbidden
            note = earlier.note or term.note
            term = Term(earlier.source, tuple(dict.fromkeys(targets)), tuple(dict.fromkeys(forbidden)), note)
        merged[key] = term
    return TermList(tuple(merged.values()))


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
            f'{name} names a TSV or CSV file, as in {name} = "glossary.tsv"; '
            "write a term here as [[term]] with `source` and `target`"
        )
    return list_of(text)(name, value)
