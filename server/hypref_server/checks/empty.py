"""`empty`: nothing, or punctuation alone, where the reference or the source has something to say."""

from collections.abc import Iterator

from hypref.text.excerpts import quote
from hypref_server.checks.base import Finding, ScoredSegment


def check_empty(scored: ScoredSegment) -> Iterator[Finding]:
    text = scored.segment.hypothesis
    if scored.hypothesis.words:
        return
    partners = scored.references or ([scored.source_or_key] if scored.source_or_key else [])
    if not partners or (text.strip() and not all(partner.words for partner in partners)):
        return
    partner = partners[0]
    message = f"{'No words' if text.strip() else 'Empty'}, but {partner.name} has {quote(partner.text)}."
    related = partner.related(0, len(partner.text), "the reference")
    yield Finding("empty", "warning", message, 0, len(text), related)
