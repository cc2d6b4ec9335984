"""`truncated`: far shorter than the references and the source."""

import re
from collections.abc import Iterator

from hypref.text.excerpts import quote
from hypref_server.checks.base import Finding, ScoredSegment

_SENTENCE_END = re.compile(r"[.!?…。．！？।॥؟۔።։။។][\s\"'”“’»«)）」』\]\u200e\u200f]*$")

# The share of the expected size that is too little, and the least that must be missing, in Latin letters.
# A line that breaks off in mid-sentence needs less evidence than one that may just be terse.
_BROKEN_OFF = 0.62, 8
_UNPUNCTUATED = 0.52, 14
_FINISHED = 0.48, 24
_AGAINST_SOURCE = 0.8  # a line this near the source's size is whole, however wordy the reference is


def check_truncated(scored: ScoredSegment) -> Iterator[Finding]:
    text, source = scored.segment.hypothesis, scored.source
    references = scored.references
    partners = references or ([source] if source else [])
    if not partners or not text.strip() or any(len(text) > 0.8 * len(each.text) for each in references):
        return
    own = scored.hypothesis.size
    shortest = min(partners, key=lambda partner: partner.size)
    expected = shortest.size
    if own >= _BROKEN_OFF[0] * expected:
        return
    finished = _is_finished(text)
    broken_off = not finished and any(_is_finished(partner.text) for partner in (shortest, source) if partner)
    share, missing = _BROKEN_OFF if broken_off else _FINISHED if finished else _UNPUNCTUATED
    if own >= share * expected or expected - own < missing:
        return
    if source and not broken_off and own >= _AGAINST_SOURCE * source.size:
        return
    start, end = scored.hypothesis.last_word
    length = f"{own / expected:.0%} of the length of {shortest.name}"
    message = f"Breaks off after {quote(text[start:end])}, at {length}." if broken_off else f"Only {length}."
    related = shortest.related(0, len(shortest.text), "the whole reference")
    yield Finding("truncated", "warning", message, start, end, related)


def _is_finished(text: str) -> bool:
    return _SENTENCE_END.search(text.rstrip()[-8:]) is not None
