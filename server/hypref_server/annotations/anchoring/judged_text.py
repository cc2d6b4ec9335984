"""Whether a segment is still the text that was reviewed."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from heapq import nsmallest

from hypref_server.annotations.anchoring.likeness import comparable
from hypref_server.annotations.anchoring.spans import (
    ErrorSpan,
    MappedSpan,
    differs_only_at,
    map_span,
    only_inserted,
)
from hypref_server.annotations.mqm import OMISSION, is_draft_error, standard_name
from hypref_server.annotations.store.records import Record
from hypref_server.files.document import edited_stretch
from hypref_server.files.long_text import Held, LongText, hold

_VERSIONS = 3  # of the texts that were judged, how many of the closest are tried
_SHORTLIST = 12  # of a long line's versions, how many are put together to find those
_BESIDE = 40  # characters; an error that is further from every edit has no bearing on it


def standing_raters(text: str, records: Sequence[tuple[Record, int]]) -> set[str]:
    """The raters who judged a text from which this segment differs nowhere but at its marked errors.

    Each of its records comes with which of that record's segments it is, from 0.
    """
    own = [(record, min(nth, len(record.anchor.body) - 1)) for record, nth in records]
    judged: dict[str, set[Held]] = {}
    for record, nth in own:
        judged.setdefault(record.rater, set()).update((record.anchor.body[nth], *record.confirmed))
    errors = [
        (record, nth)
        for record, nth in own
        if record.kind == "annotation" and is_draft_error(record.category)
    ]
    return {rater for rater, texts in judged.items() if _is_as_judged(text, texts, errors)}


def _is_as_judged(text: str, judged: set[Held], errors: Sequence[tuple[Record, int]]) -> bool:
    if (now := hold(text)) in judged:
        return True
    if isinstance(now, LongText):
        long = sorted((each for each in judged if isinstance(each, LongText)), key=lambda each: each.id)
        judged = judged.difference(long).union(now.nearest(long, _SHORTLIST))
    if comparable(text) in map(comparable, map(str, judged)):
        return True
    if not text.strip():  # to wipe a line corrects nothing
        return False
    closest = nsmallest(
        _VERSIONS, map(str, judged), key=lambda old: (sum(edited_stretch(old, text)[1:]), old)
    )
    unplaced = any(_is_omission(record) and record.span in (None, (0, 0)) for record, _ in errors)
    return any(
        differs_only_at(old, _marks(hold(old), now, errors), text) or (unplaced and only_inserted(old, text))
        for old in closest
    )


def _marks(judged: Held, now: Held, errors: Sequence[tuple[Record, int]]) -> Iterator[ErrorSpan]:
    """Where the errors stand in a judged text, also those that were marked on an earlier or a later one.

    Of a long text, only those that may stand where it differs from the text of `now`.
    """
    edited = None
    if isinstance(judged, LongText) and isinstance(now, LongText):
        edited = [(start, end) for start, end, _ in judged.edits_to(now)]
    for record, nth in errors:
        if record.span is None:
            continue
        if (
            edited
            and len(record.anchor.held) == 1
            and _is_elsewhere(record, record.span[0], str(judged), edited)
        ):
            continue
        own, offset = record.anchor.body[nth], record.anchor.offset_of(nth)
        found, is_empty = _mapped(own, record.span[0] - offset, record.span[1] - offset, judged)
        if not found.changed:
            yield ErrorSpan(found.start, found.end, is_empty or _is_omission(record))


def _is_elsewhere(record: Record, offset: int, text: str, stretches: Sequence[tuple[int, int]]) -> bool:
    """Whether an error's words, or those that lead up to it, show that it is in none of these stretches."""
    reach = len(record.marked) + _BESIDE
    near = [text[max(0, start - reach - _BESIDE) : end + reach] for start, end in stretches]
    if not any(record.marked in each for each in near):
        return True
    lead = record.anchor.text[max(0, offset - _BESIDE) : offset]
    return not any(lead in each for each in near) and lead in text


@lru_cache(maxsize=2048)  # both texts are stored ones, so every keystroke asks the same again
def _mapped(own: Held, start: int, end: int, judged: Held) -> tuple[MappedSpan, bool]:
    """Where the part of a span that lies in one text stands in another, and whether that part is empty."""
    start, end = (min(max(edge, 0), len(str(own))) for edge in (start, end))
    return map_span(str(own), start, end, str(judged)), start == end


def _is_omission(record: Record) -> bool:
    return standard_name(record.category) == OMISSION
