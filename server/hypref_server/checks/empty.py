"""`empty`: nothing, or punctuation alone, where the reference or the source has something to say."""

from collections.abc import Iterator

from hypref.text.excerpts import quote
from hypref_server.checks.base import Finding, ScoredSegment
from hypref_server.checks.partners import references_of, source_of
from hypref_server.checks.reading.words import has_words


def check_empty(scored: ScoredSegment) -> Iterator[Finding]:
    text = scored.segment.hypothesis
    if has_words(text):
        return
    source = source_of(scored, even_a_key=True)
    partners = references_of(scored) or ([source] if source else [])
    if not partners or (text.strip() and not all(has_words(partner.text) for partner in partners)):
        return
    partner = partners[0]
    message = f"{'No words' if text.strip() else 'Empty'}, but {partner.name} has {quote(partner.text)}."
    related = partner.related(0, len(partner.text), "the reference")
    yield Finding("empty", "warning", message, 0, len(text), related)
