"""Whether a segment is still the text that was reviewed."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from hypref_server.annotations.anchoring.likeness import comparable
from hypref_server.annotations.anchoring.spans import ErrorSpan, differs_only_at, map_span, only_inserted
from hypref_server.annotations.mqm import OMISSION, is_draft_error, standard_name
from hypref_server.annotations.store.records import Record
from hypref_server.files.document import edited_stretch

_VERSIONS = 3  # of the texts that were judged, how many of the closest are tried

# Both texts are stored ones, so every keystroke asks the same again.
_map_span = lru_cache(maxsize=1024)(map_span)


def standing_raters(text: str, records: Sequence[tuple[Record, int]]) -> set[str]:
    """The raters who judged a text from which this segment differs nowhere but at its marked errors.

    Each of its records comes with which of that record's segments it is, from 0.
    """
    own = [(record, min(nth, len(record.anchor.body) - 1)) for record, nth in records]
    judged: dict[str, set[str]] = {}
    for record, nth in own:
        judged.setdefault(record.rater, set()).update((record.anchor.body[nth], *record.confirmed))
    errors = [
        (record, nth)
        for record, nth in own
        if record.kind == "annotation" and is_draft_error(record.category)
    ]
    return {rater for rater, texts in judged.items() if _is_as_judged(text, texts, errors)}


def _is_as_judged(text: str, judged: set[str], errors: Sequence[tuple[Record, int]]) -> bool:
    if text in judged or comparable(text) in map(comparable, judged):
        return True
    if not text.strip():  # to wipe a line corrects nothing
        return False
    closest = sorted(judged, key=lambda old: (sum(edited_stretch(old, text)[1:]), old))[:_VERSIONS]
    unplaced = any(_is_omission(record) and record.span in (None, (0, 0)) for record, _ in errors)
    return any(
        differs_only_at(old, _marks(old, errors), text) or (unplaced and only_inserted(old, text))
        for old in closest
    )


def _marks(judged: str, errors: Sequence[tuple[Record, int]]) -> Iterator[ErrorSpan]:
    """Where the errors stand in this text, also those that were marked on an earlier or a later one."""
    for record, nth in errors:
        if record.span is None:
            continue
        own, offset = record.anchor.body[nth], sum(len(text) + 1 for text in record.anchor.body[:nth])
        start, end = (min(max(edge - offset, 0), len(own)) for edge in record.span)
        found = _map_span(own, start, end, judged)
        if not found.changed:
            yield ErrorSpan(found.start, found.end, start == end or _is_omission(record))


def _is_omission(record: Record) -> bool:
    return standard_name(record.category) == OMISSION
