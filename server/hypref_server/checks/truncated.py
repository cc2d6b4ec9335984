"""`truncated`: far shorter than the references and the source."""

import re
from collections.abc import Iterator
from operator import itemgetter

from hypref.text.excerpts import quote
from hypref_server.checks.base import Finding, ScoredSegment
from hypref_server.checks.partners import references_of, source_of
from hypref_server.checks.reading.words import last_word, size

_SENTENCE_END = re.compile(r"[.!?…。．！？।॥؟۔።։။។][\s\"'”“’»«)）」』\]\u200e\u200f]*$")

# The share of the expected size that is too little, and the least that must be missing, in Latin letters.
# A line that breaks off in mid-sentence needs less evidence than one that may just be terse.
_BROKEN_OFF = 0.62, 8
_UNPUNCTUATED = 0.52, 14
_FINISHED = 0.48, 24
_AGAINST_SOURCE = 0.8  # a line this near the source's size is whole, however wordy the reference is


def check_truncated(scored: ScoredSegment) -> Iterator[Finding]:
    text, source = scored.segment.hypothesis, source_of(scored)
    references = references_of(scored)
    partners = references or ([source] if source else [])
    if not partners or not text.strip() or any(len(text) > 0.8 * len(each.text) for each in references):
        return
    own = size(text)
    expected, shortest = min(((size(partner.text), partner) for partner in partners), key=itemgetter(0))
    if own >= _BROKEN_OFF[0] * expected:
        return
    finished = _is_finished(text)
    broken_off = not finished and any(_is_finished(partner.text) for partner in (shortest, source) if partner)
    share, missing = _BROKEN_OFF if broken_off else _FINISHED if finished else _UNPUNCTUATED
    if own >= share * expected or expected - own < missing:
        return
    if source and not broken_off and own >= _AGAINST_SOURCE * size(source.text):
        return
    start, end = last_word(text)
    length = f"{own / expected:.0%} of the length of {shortest.name}"
    message = f"Breaks off after {quote(text[start:end])}, at {length}." if broken_off else f"Only {length}."
    related = shortest.related(0, len(shortest.text), "the whole reference")
    yield Finding("truncated", "warning", message, start, end, related)


def _is_finished(text: str) -> bool:
    return _SENTENCE_END.search(text.rstrip()[-8:]) is not None
