"""`truncated`: far shorter than the references and the source."""

from collections.abc import Iterable, Iterator

from hypref.text.excerpts import quote
from hypref.text.language import common_words
from hypref.text.words import count_words, latin_length
from hypref_server.checks.base import Finding, ScoredSegment, Severity
from hypref_server.checks.reading.columns import SIZE_ERROR
from hypref_server.checks.reading.locales import languages_in, usual_length
from hypref_server.checks.reading.sentences import WITHOUT_FINAL_MARKS, ending_of, script_beyond_latin
from hypref_server.checks.reading.text import TokenizedText
from hypref_server.checks.screening import SegmentColumns, screened_by, where

# The share of the expected size that is too little, and the least that must be missing, in Latin letters.
# A line that breaks off in mid-sentence needs less evidence than one that may just be terse.
_BROKEN_OFF = 0.62, 8
_UNPUNCTUATED = 0.52, 14
_FINISHED = 0.48, 24
# A catalogue's messages are put tersely to fit their place, so above these shares they only get a hint.
_IN_CATALOGUE = {_BROKEN_OFF: 0.55, _UNPUNCTUATED: 0.42, _FINISHED: 0.42}
_NEVER_TERSE = 0.35
_LABEL = 5  # words; a catalogue may put fewer as briefly as it likes
_TELLING_WORDS = 5  # besides the likes of "the" and "of", which many languages do without
_SURELY_WHOLE = 0.8  # of a partner's characters
_AGAINST_SOURCE = 0.8  # a line this near the source's size is whole, however wordy the reference is


def _short_ones(columns: SegmentColumns) -> Iterable[int]:
    own, sources = columns.hypotheses, columns.sources
    yield from columns.with_code
    yield from where(own.sizes - SIZE_ERROR < _BROKEN_OFF[0] * columns.largest_references)
    may_be_short = (own.lengths <= _SURELY_WHOLE * sources.lengths).tolist()
    for index in columns.without_reference:
        if may_be_short[index] or not sources.texts[index].isascii():
            yield index


@screened_by(_short_ones)
def check_truncated(scored: ScoredSegment) -> Iterator[Finding]:
    text, source = scored.segment.hypothesis, scored.source
    references = scored.references
    partners = references or ([source] if source else [])
    if (
        not partners
        or not text.strip()
        or any(len(text) > _SURELY_WHOLE * len(each.text) for each in references)
    ):
        return
    if (
        not references
        and partners[0].text.isascii()
        and latin_length(text) > _SURELY_WHOLE * len(partners[0].text)
    ):
        return
    own = scored.hypothesis.size
    shortest = min(partners, key=lambda partner: partner.size)
    expected = shortest.size * (1 if references else usual_length(languages_in(scored.facts)))
    if own >= _BROKEN_OFF[0] * expected:
        return
    finished = _is_finished(scored.hypothesis)
    ends_in_code = bool(scored.facts.state) and not scored.hypothesis.prose.text.rstrip("\"'”»«")[-1:].strip()
    may_end_so = finished or ends_in_code or script_beyond_latin(text) in WITHOUT_FINAL_MARKS
    broken_off = not may_end_so and any(_is_finished(partner) for partner in (shortest, source) if partner)
    limits = _BROKEN_OFF if broken_off else _FINISHED if finished else _UNPUNCTUATED
    share, missing = limits
    in_catalogue = bool(scored.facts.state) and not references
    if own >= share * expected or expected - own < missing:
        return
    if in_catalogue and count_words(shortest.main_reading.prose.words) < _LABEL:
        return
    if source and not broken_off and own >= _AGAINST_SOURCE * source.size:
        return
    start, end = scored.hypothesis.last_word
    length = f"{own / shortest.size:.0%} of the length of {shortest.name}"
    message = f"Breaks off after {quote(text[start:end])}, at {length}." if broken_off else f"Only {length}."
    related = shortest.related(0, len(shortest.text), "the whole reference")
    severity: Severity = "warning"
    if in_catalogue and own >= _IN_CATALOGUE[limits] * expected:
        severity = "hint"
    elif in_catalogue and not broken_off and own >= _NEVER_TERSE * expected:
        is_terse = finished or len(set(shortest.prose.words) - common_words("English")) < _TELLING_WORDS
        severity = "hint" if is_terse else "information"
    yield Finding("truncated", severity, message, start, end, related)


def _is_finished(text: TokenizedText) -> bool:
    whole = text.main_reading.text.rstrip()
    return ending_of(whole).mark not in ("", "colon") or whole.endswith(";")
