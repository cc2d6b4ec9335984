"""From what was typed in a cell to the smallest edit of its file."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from hypref_server.errors import InputError
from hypref_server.files.document import Place
from hypref_server.formats.segments import Segments
from hypref_server.views.segment.difference import Change, change_between
from hypref_server.views.segment.word_edits import word_edits

_MOST_EDITS = 200  # each is checked against its whole field, so more than these are made one
_SPACES = re.compile(" {2,}")

FileEdit = tuple[Place, Place, str]


class ConflictError(InputError):
    """The file has changed in the very words that were typed over."""


class CellEdit(NamedTuple):
    """Edits to the file, which do not overlap, and the segment's text once they are made."""

    edits: list[FileEdit]
    text: str
    kept_tags: bool  # which the user has typed over


def edit_cell(segments: Segments, index: int, seen: str, typed: str) -> CellEdit:
    """The edit for a cell that showed `seen` and now holds `typed`. Raises `InputError` if none is safe."""
    if segments.facts(index).state == "locked":
        raise InputError("The file marks this segment as locked.")
    text, markup = segments.texts[index], segments.markup(index)
    tags, seams = [span for span in markup if span[0] < span[1]], [at for at, end in markup if at == end]
    wanted = _merged(seen, typed, text)
    # A format may have no way to write spaces at an end, or several in a row. The next key may mend that.
    for spelling in dict.fromkeys([wanted, wanted.lstrip(" "), wanted.strip(" "), _squeezed(wanted)]):
        changes = _around_tags(text, tags, change_between(text, spelling))
        if (edits := _file_edits(segments, index, changes, seams)) is not None:
            result = _applied(text, changes)
            return CellEdit(edits, result, result != spelling)
    if wanted.count("\n") > text.count("\n"):
        raise InputError("This file cannot hold a line break there.")
    if tags or "<" in change_between(text, wanted).wanted:
        raise InputError("Inline tags can be added or moved only in the text editor.")
    raise InputError("This text cannot be written in the file's format. Use the text editor.")


def _squeezed(text: str) -> str:
    return _SPACES.sub(" ", text).strip(" ")


def _applied(text: str, changes: Sequence[Change]) -> str:
    for start, end, wanted in reversed(changes):
        text = text[:start] + wanted + text[end:]
    return text


def _merged(seen: str, typed: str, now: str) -> str:
    """What the user has typed, with whatever else has happened to the text since they saw it."""
    if now in (seen, typed) or _squeezed(now) == _squeezed(seen):
        return typed
    own, other = change_between(seen, typed), change_between(seen, now)
    # Typing that goes on from letters which are gone would join another word.
    gone = seen[other.start : other.end]
    if own.end < other.start or (own.end == other.start and not gone[:1].strip()):
        return _applied(seen, [own, other])
    if other.end < own.start or (other.end == own.start and not gone[-1:].strip()):
        return _applied(seen, [other, own])
    raise ConflictError("These words have been changed elsewhere meanwhile.")


def _around_tags(text: str, tags: Sequence[tuple[int, int]], change: Change) -> list[Change]:
    """A change as several that leave the tags in its stretch standing, also any that it would cut into."""
    touched = [(start, end) for start, end in tags if start < change.end and change.start < end]
    if not touched:
        return [change]
    done, last = min(change.start, touched[0][0]), max(change.end, touched[-1][1])
    rest = text[done : change.start] + change.wanted + text[change.end : last]
    if not all(text[start:end] in rest for start, end in touched):
        rest = change.wanted  # without the halves of tags
    changes = []
    for start, end in touched:
        before, _, rest = rest.partition(text[start:end])
        changes.append(Change(done, start, before))
        done = end
    return [*changes, Change(done, last, rest)]


def _file_edits(
    segments: Segments, index: int, changes: Sequence[Change], seams: Sequence[int]
) -> list[FileEdit] | None:
    """The edits for these changes: word by word if that can be, so that the escapes between them stay."""
    text = segments.texts[index]
    whole = [each for each in changes if text[each.start : each.end] != each.wanted]
    by_word = [part for each in whole for part in _by_word(text, each)]
    for chosen in [by_word, whole] if len(by_word) <= _MOST_EDITS else [whole]:
        parts = [part for each in chosen for part in _around_seams(seams, each)]
        edits = list(filter(None, (segments.replacement(index, *part) for part in parts)))
        if len(edits) == len(parts) and all(one[1] <= other[0] for one, other in pairwise(edits)):
            return edits
    return None


def _by_word(text: str, change: Change) -> Iterator[Change]:
    old = text[change.start : change.end]
    if not (old and change.wanted):
        yield change
        return
    for start, end, wanted in word_edits(change.wanted, old):
        narrow, shift = change_between(old[start:end], wanted), change.start + start
        yield Change(shift + narrow.start, shift + narrow.end, narrow.wanted)


def _around_seams(seams: Sequence[int], change: Change) -> list[Change]:
    """A change in parts that cross none of these offsets, where the file has markup that shows as nothing."""
    bounds = [change.start, *sorted({at for at in seams if change.start < at < change.end}), change.end]
    return [Change(*span, "" if number else change.wanted) for number, span in enumerate(pairwise(bounds))]
