"""`term`: a line that does not follow the user's term list."""

from collections.abc import Iterator
from functools import cached_property, lru_cache

from hypref.text.excerpts import quote
from hypref.text.words import Span
from hypref_server.checks.base import Finding, ScoredSegment
from hypref_server.checks.reading.phrases import PhraseIndex, mentions
from hypref_server.checks.reading.text import TokenizedText
from hypref_server.checks.screening import only_if
from hypref_server.project.settings.terms import Term, TermList


class _Indexes:
    """The phrases of a term list, indexed on first use."""

    def __init__(self, terms: TermList) -> None:
        self._terms = terms.terms

    @cached_property
    def sources(self) -> PhraseIndex[Term]:
        return PhraseIndex((term.source, term) for term in self._terms if term.source)

    @cached_property
    def targets(self) -> PhraseIndex[Term]:
        return PhraseIndex((target, term) for term in self._terms for target in term.targets)

    @cached_property
    def forbidden(self) -> PhraseIndex[Term | None]:
        """The forbidden phrases, and the accepted ones of the same terms, which win where they are longer."""
        strict = [term for term in self._terms if term.forbidden]
        accepted = [(phrase, None) for term in strict for phrase in term.targets]
        return PhraseIndex([*((phrase, term) for term in strict for phrase in term.forbidden), *accepted])


_indexes = lru_cache(maxsize=4)(_Indexes)


@only_if(lambda context: context.settings.terms.terms)
def check_term(scored: ScoredSegment) -> Iterator[Finding]:
    terms = scored.context.settings.terms
    if not terms.terms:
        return
    text, indexes = scored.hypothesis, _indexes(terms)
    due = _due(scored, indexes)
    reported = set()
    for start, end, meanings in indexes.forbidden.find(text.prose):
        for term in meanings:
            if term and term not in reported and (term in due or not term.source):
                reported.add(term)
                use = f"; use {_choices(term)}" if term.targets else ""
                meant = f" for {quote(term.source)}" if term.source else ""
                message = (
                    f"The term list forbids {quote(text.prose.text[start:end])}{meant}{use}.{_note(term)}"
                )
                start -= any(start <= at < end for at in text.message.accelerators)  # see `without_markup`
                yield Finding(
                    "term", "warning", message, start, end, subject=term.source or term.forbidden[0]
                )
    for term in due:
        if term.targets and term not in reported and not _uses(text, term):
            message = f"The term list has {_choices(term)} for {quote(term.source)}.{_note(term)}"
            yield Finding("term", "warning", message, *_place_of_missing(text, term), subject=term.source)


def _due(scored: ScoredSegment, indexes: _Indexes) -> list[Term]:
    """The terms in the source; without one, those whose translation every reference uses."""
    if source := scored.source:
        return list(dict.fromkeys(t for found in indexes.sources.find(source.prose) for t in found.meanings))
    first, *others = [reference.prose for reference in scored.references] or [TokenizedText("")]
    due = []
    for found in indexes.targets.find(first):
        # A word may translate several terms, and nothing tells which is meant.
        met = [t for t in found.meanings if _uses(scored.hypothesis, t)]
        due += met or found.meanings[:1]
    return [term for term in dict.fromkeys(due) if term.source and all(_uses(text, term) for text in others)]


def _uses(text: TokenizedText, term: Term) -> bool:
    return any(mentions(text.without_accelerators, target) for target in term.targets)


def _place_of_missing(text: TokenizedText, term: Term) -> Span:
    """The one word that the text shares with a translation of several, as in `day card`; else its end."""
    wanted = {word.casefold() for target in term.targets for word in target.split() if len(word) > 2}
    words = zip(text.prose.words, text.prose.spans, strict=True)
    shared = [span for word, span in words if word.casefold() in wanted]
    return shared[0] if len(shared) == 1 else text.last_word


def _choices(term: Term) -> str:
    return " or ".join(map(quote, term.targets[:4]))


def _note(term: Term) -> str:
    return f" Note: {term.note}" if term.note else ""
