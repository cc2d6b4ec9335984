"""Maps a span of a segment's old text onto its new one."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Literal, NamedTuple
from unicodedata import normalize

from rapidfuzz.distance import Indel, Postfix, Prefix

from hypref.text.words import ANCHOR_WORDS
from hypref_server.files.document import occurrences

_SENTENCE_END = re.compile(r"[.!?…](?!\S)|[。！？]")
LONG = 2000  # characters; a longer text is first cut down to the part around the span
_TOO_LONG = 10_000  # if that part is longer still, only one alignment of the whole is affordable
_FORMS: tuple[Literal["NFC", "NFD"], ...] = ("NFC", "NFD")
_LANDMARK = 40
_OCCURRENCES = 8


class MappedSpan(NamedTuple):
    start: int
    end: int
    changed: bool


class ErrorSpan(NamedTuple):
    """An error's stretch of a text. Where something is `missing`, anything may be added."""

    start: int
    end: int
    missing: bool


class _Stretch(NamedTuple):
    """A part of the old text, and what stands for it in the new."""

    start: int
    end: int
    new_start: int
    new_end: int


def map_span(old: str, start: int, end: int, new: str, additions_count: bool = False) -> MappedSpan:
    """Where the marked text is now, or what stands in its place.

    Text added at its edge changes it only if `additions_count`, or if it is empty.
    """
    if old == new:
        return MappedSpan(start, end, False)
    for form in _FORMS if len(old) <= _TOO_LONG else ():  # the same text in another normal form
        if normalize(form, old) == new:
            return MappedSpan(len(normalize(form, old[:start])), len(normalize(form, old[:end])), False)
    part = _narrowed(old, start, end, new)
    if max(part.end - part.start, part.new_end - part.new_start) > _TOO_LONG + end - start:
        first, last = _replacement(_changes(old, new), start, end)
        return MappedSpan(first, last, new[first:last] != old[start:end])
    old, new = old[part.start : part.end], new[part.new_start : part.new_end]
    start, end = start - part.start, end - part.start
    found = _map(old, start, end, new, additions_count or start == end)
    return MappedSpan(part.new_start + found.start, part.new_start + found.end, found.changed)


def gained_words(old: str, new: str) -> bool:
    """Whether words were added anywhere, rather than put in the place of others."""
    return any(
        change.start == change.end and any(map(str.isalnum, new[change.new_start : change.new_end]))
        for change in _changes(old, new)
    )


def differs_only_at(old: str, marks: Iterable[ErrorSpan], new: str) -> bool:
    """Whether `new` is `old` with at most the marked stretches, and the spaces beside them, changed."""
    merged = _merged(old, marks)
    edges = [0, *(edge for mark in merged for edge in mark[:2]), len(old)]
    kept = [normalize("NFC", old[start:end]) for start, end in zip(edges[::2], edges[1::2], strict=True)]
    new, head = normalize("NFC", new.strip()), kept[0].strip()
    if not new.startswith(head) or not _keeps_word_breaks(new, 0, kept[0].lstrip()):
        return False
    at = len(head)
    for mark, following in zip(merged, kept[1:], strict=True):
        marked, sought = normalize("NFC", old[mark.start : mark.end]), following.strip()
        if mark is merged[-1]:
            places: Iterable[int] = [len(new) - len(sought)] if new.endswith(sought, at) else []
        else:  # what follows may also occur within the marked text
            untouched = new.startswith(marked.strip(), at + new.startswith(" ", at))
            places = occurrences(sought, new, at + untouched * len(marked.strip()))
        place = next((place for place in places if _keeps_word_breaks(new, place, following)), None)
        if place is None or not (mark.missing or _is_correction(marked, new[at:place])):
            return False
        at = place + len(sought)
    return at == len(new)


def only_inserted(old: str, new: str) -> bool:
    """Whether `new` is `old` with something added at one place."""
    before, after = ANCHOR_WORDS.split(old), ANCHOR_WORDS.split(new)
    return len(after) > len(before) <= Prefix.similarity(before, after) + Postfix.similarity(before, after)


def _merged(text: str, marks: Iterable[ErrorSpan]) -> list[ErrorSpan]:
    """The spans in order, with those that overlap or have only spaces between them as one."""
    merged: list[ErrorSpan] = []
    for mark in sorted(marks):
        if merged and not text[merged[-1].end : mark.start].strip():
            last = merged.pop()
            merged.append(ErrorSpan(last.start, max(last.end, mark.end), last.missing or mark.missing))
        else:
            merged.append(mark)
    return merged


def _keeps_word_breaks(text: str, place: int, piece: str) -> bool:
    """Whether a piece that stands here without its outer spaces still ends words where it had them."""
    stop = place + len(piece.strip())
    return not (piece[:1].isspace() and _inside_word(text, place)) and not (
        piece[-1:].isspace() and _inside_word(text, stop)
    )


def _is_correction(marked: str, replacement: str) -> bool:
    """Whether a replacement only corrects: further words or sentences are new text that nobody has read."""
    before, after = (
        " ".join(filter(str.isalnum, ANCHOR_WORDS.split(text))) for text in (marked, replacement)
    )
    stays = f" {before} " in f" {after} " if before else marked.strip() and marked.strip() in replacement
    if stays and before != after:
        return False
    ends = [len(_SENTENCE_END.findall(text.rstrip().rstrip(".!?…。！？"))) for text in (marked, replacement)]
    return ends[1] <= ends[0]


def _map(old: str, start: int, end: int, new: str, additions_count: bool) -> MappedSpan:
    if old == new:
        return MappedSpan(start, end, False)
    if _double_removed(old[:start], old[start:end], old[end:], new):
        place = _point(old, start, new, _changes(old, new))
        return MappedSpan(place, place, True)
    kept = _kept_at(old, start, end, new) if start < end else None
    if kept is not None and not additions_count:
        return MappedSpan(kept, kept + end - start, False)
    head, tail = old[:start], old[end:]
    if len(head) + len(tail) <= len(new) and new.startswith(head) and new.endswith(tail):
        stop = len(new) - len(tail)
        if start < end or new[start:stop].strip():
            return MappedSpan(start, stop, True)
    changes = _changes(old, new)
    if start < end and kept is None:
        return MappedSpan(*_replacement(changes, start, end), True)
    for change in changes:
        touches = not old[min(change.end, start) : start].strip() and not old[end : change.start].strip()
        was, now = old[change.start : change.end], new[change.new_start : change.new_end]
        if touches and len(ANCHOR_WORDS.split(now)) > len(ANCHOR_WORDS.split(was)):
            first, last = (change.new_start, change.new_end) if kept is None else (kept, kept + end - start)
            return MappedSpan(min(first, change.new_start), max(last, change.new_end), True)
    place = _point(old, start, new, changes) if kept is None else kept
    return MappedSpan(place, place + end - start, False)


def _kept_at(old: str, start: int, end: int, new: str) -> int | None:
    """Where the marked text still stands, if the edit is no larger for keeping it there."""
    head, marked, tail = old[:start], old[start:end], old[end:]
    if marked not in new:
        return None
    expected = _replacement(_changes(old, new), start, end)
    places = sorted(occurrences(marked, new), key=lambda place: abs(place - expected[0]))[:_OCCURRENCES]
    least = Indel.distance(old, new)
    cost, _, place = min(
        (Indel.distance(head, new[:place]) + Indel.distance(tail, new[place + len(marked) :]), rank, place)
        for rank, place in enumerate(places)
    )
    stop = place + len(marked)
    context = (head[-3:] == new[:place][-3:]) + (tail[:3] == new[stop : stop + 3])
    edges = (place, start), (stop, end)
    if any(_inside_word(new, now) > _inside_word(old, then) for now, then in edges):
        # Typed at its edge, unless these are the same letters in some other word.
        grown = new[:place].endswith(head[-8:]) or new[stop:].startswith(tail[:8])
        between = head[-8:] in new[:place][-30:] and tail[:8] in new[stop : stop + 30]
        return place if cost <= least and (grown or between) else None
    if cost <= least + 2 * context and (context or expected[0] <= place <= expected[1]):
        return place
    moved = len(places) == 1 == old.count(marked) and (len(marked) > 3 or context == 2)
    return place if moved and not _replaced_in_place(head, tail, new, expected) else None


def _double_removed(head: str, marked: str, tail: str, new: str) -> bool:
    """Whether one of `the the` was deleted. It could be either, but is surely the one that was marked."""
    word = marked.strip()
    doubled = bool(word) and (head.rstrip().endswith(word) or tail.lstrip().startswith(word))
    if not doubled or new.count(word) >= (head + marked + tail).count(word):
        return False
    return Indel.distance(head + tail, new) + len(marked) <= Indel.distance(head + marked + tail, new)


def _replaced_in_place(head: str, tail: str, new: str, at: tuple[int, int]) -> bool:
    return at[0] < at[1] and new.endswith(head[-6:], 0, at[0]) and new.startswith(tail[:6], at[1])


def _inside_word(text: str, offset: int) -> bool:
    return 0 < offset < len(text) and ANCHOR_WORDS.spans(text[offset - 1 : offset + 1]) == [(0, 2)]


@lru_cache(maxsize=8)
def _changes(old: str, new: str) -> tuple[_Stretch, ...]:
    """The stretches that differ, in whole tokens, without the white space that both have at their ends."""
    before, after = ANCHOR_WORDS.spans(old), ANCHOR_WORDS.spans(new)
    blocks = Indel.opcodes([old[a:b] for a, b in before], [new[a:b] for a, b in after]).as_matching_blocks()
    kept = [(*before[block.a + n], *after[block.b + n]) for block in blocks for n in range(block.size)]
    changes = []
    start = new_start = 0
    for end, next_start, new_end, next_new_start in [*kept, (len(old), 0, len(new), 0)]:
        if old[start:end] != new[new_start:new_end]:
            while start < end and new_start < new_end and old[start] == new[new_start] == " ":
                start, new_start = start + 1, new_start + 1
            while start < end and new_start < new_end and old[end - 1] == new[new_end - 1] == " ":
                end, new_end = end - 1, new_end - 1
            changes.append(_Stretch(start, end, new_start, new_end))
        start, new_start = next_start, next_new_start
    return tuple(changes)


def _replacement(changes: tuple[_Stretch, ...], start: int, end: int) -> tuple[int, int]:
    new_start, new_end = start, end
    for change in changes:
        shift = change.new_end - change.end
        if change.start <= start:
            new_start = start + shift if change.end <= start else change.new_start
        if change.start < end:
            new_end = end + shift if change.end <= end else change.new_end
    return new_start, max(new_start, new_end)


def _point(old: str, offset: int, new: str, changes: tuple[_Stretch, ...]) -> int:
    if new.startswith(old[:offset]):
        return offset
    if new.endswith(old[offset:]):
        return len(new) - len(old) + offset
    return _replacement(changes, offset, offset)[0]


def _narrowed(old: str, start: int, end: int, new: str) -> _Stretch:
    """A part of both texts that holds the span, cut at stretches that each text has just once."""
    if max(len(old), len(new)) <= LONG:
        return _Stretch(0, len(old), 0, len(new))
    steps = [_LANDMARK * 2**power for power in range(8)]
    left = next(_landmarks(old, new, [start - step for step in steps]), (0, 0))
    right = next(_landmarks(old, new, [end + step - _LANDMARK for step in steps]), None)
    stop, new_stop = (right[0] + _LANDMARK, right[1] + _LANDMARK) if right else (len(old), len(new))
    if left[1] >= new_stop:
        left, stop, new_stop = (0, 0), len(old), len(new)
    # Text that repeats itself has no landmarks, but most of it is the same at both ends.
    one, other = old[left[0] : stop], new[left[1] : new_stop]
    head = max(0, min(Prefix.similarity(one, other), start - left[0]) - _LANDMARK)
    tail = Postfix.similarity(one[head:], other[head:])
    tail = max(0, min(tail, stop - end) - _LANDMARK)
    return _Stretch(left[0] + head, stop - tail, left[1] + head, new_stop - tail)


def _landmarks(old: str, new: str, offsets: list[int]) -> Iterator[tuple[int, int]]:
    for offset in offsets:
        if 0 <= offset <= len(old) - _LANDMARK:
            piece = old[offset : offset + _LANDMARK]
            if old.count(piece) == 1 == new.count(piece):
                yield offset, new.index(piece)
