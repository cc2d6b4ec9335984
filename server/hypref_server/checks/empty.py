"""`empty`: nothing, or punctuation alone, where the reference or the source has something to say."""

from collections.abc import Iterable, Iterator

from hypref.text.excerpts import quote
from hypref_server.checks.base import Finding, ScoredSegment
from hypref_server.checks.screening import SegmentColumns, screened_by

_SIGN = 3  # characters; a catalogue may put any sign for so short a word, as a dash for "to"
_LABEL = 2  # words, for which it may put a symbol, as ">>" for "Next page"


def _without_a_first_letter(columns: SegmentColumns) -> Iterable[int]:
    return [index for index, text in enumerate(columns.hypotheses.texts) if not text[:1].isalnum()]


@screened_by(_without_a_first_letter)
def check_empty(scored: ScoredSegment) -> Iterator[Finding]:
    text = scored.segment.hypothesis
    if text[:1].isalnum() or scored.hypothesis.words:
        return
    partners = scored.references or ([scored.source_or_key] if scored.source_or_key else [])
    if not partners or (text.strip() and not all(partner.words for partner in partners)):
        return
    partner = partners[0]
    if scored.facts.state and text.strip():
        is_symbol = text.strip().strip(".,;:!?…。-–—\"'") != "" and len(partner.words) <= _LABEL
        if is_symbol or len(partner.text.strip()) <= _SIGN:
            return
    message = f"{'No words' if text.strip() else 'Empty'}, but {partner.name} has {quote(partner.text)}."
    related = partner.related(0, len(partner.text), "the reference")
    yield Finding("empty", "warning", message, 0, len(text), related)
