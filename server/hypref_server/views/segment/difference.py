"""The word difference between a hypothesis and its reference, as changes and as styled spans that fit."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from hypref.metrics.wer import Alignment
from hypref.text.excerpts import shorten
from hypref.text.rules import Token, span_of
from hypref_server.engine.explaining import differing_runs
from hypref_server.files.document import edited_stretch

Style = Literal["plain", "strong", "label", "removed", "added"]

_UNCHANGED_CHARACTERS = 50  # a longer stretch between two changes is folded
_UNFOLDED_CHARACTERS = 140  # but not in a text this short


class Span(NamedTuple):
    """A stretch of text in one style."""

    text: str
    style: Style = "plain"


class Change(NamedTuple):
    """A stretch `start..end` of the hypothesis, for which another text has `wanted`. Either can be empty."""

    start: int
    end: int
    wanted: str


def change_between(old: str, new: str) -> Change:
    """The one change that makes `new` of `old`. The rest keeps its marks and the cursor."""
    start, removed, added = edited_stretch(old, new)
    return Change(start, start + removed, new[start : start + added])


def written(text: str, tokens: Sequence[Token], run: range) -> str:
    """A run of tokens as `text` has it."""
    return text[slice(*span_of(tokens, run))]


def changes(alignment: Alignment, reference: str) -> list[Change]:
    """Each stretch of the hypothesis that the reference words otherwise."""
    own, other = alignment.hypothesis_tokens, alignment.reference_tokens
    runs = differing_runs(alignment)
    return [Change(*span_of(own, here), written(reference, other, there)) for here, there in runs]


def difference_spans(
    text: str, other: str, alignment: Alignment, offset: int, limit: int | None
) -> tuple[list[Span], int]:
    """What to remove from `text`, and add, to make it the `other`; and how far into that `offset` lies."""
    found = changes(alignment, other)
    if not found:
        return [Span("none", "label")], 0
    # A missing word has no spaces of its own in the hypothesis.
    space = Span(" " if " " in text or " " in other else "")
    fold = _fold if len(text) > _UNFOLDED_CHARACTERS else str
    start, end = _window_bounds(len(text), offset, limit)
    pieces = [(start, start, Span("…" if start else ""))]  # each with the stretch of `text` that it shows
    done = start
    for change in found:
        if change.end < start or change.start > end:
            continue
        first, last = max(change.start, start), min(change.end, end)
        wanted = Span(window(change.wanted, 0, limit), "added")
        pieces.append((done, first, Span(fold(text[done:first]))))
        if first < last:
            pieces += [(first, last, Span(text[first:last], "removed")), (last, last, wanted)]
        else:
            pieces += [(last, last, span) for span in ((space, wanted) if change.start else (wanted, space))]
        done = last
    pieces += [(done, end, Span(fold(text[done:end]))), (end, end, Span("…" if end < len(text) else ""))]
    focus = sum(
        len(span.text) if last < offset else len(span.text) * (offset - first) // (last - first)
        for first, last, span in pieces
        if first < offset
    )
    return [span for _, _, span in pieces], focus


def _fold(text: str) -> str:
    if len(text) <= _UNCHANGED_CHARACTERS:
        return text
    return f"{' ' * text[0].isspace()}{shorten(text, _UNCHANGED_CHARACTERS - 10)}{' ' * text[-1].isspace()}"


def _window_bounds(length: int, centre: int, limit: int | None) -> tuple[int, int]:
    if limit is None or length <= limit:
        return 0, length
    # A text this long is seen through a narrow window, so that the figures below it stay in view.
    size = limit // 4
    start = max(0, min(centre - size // 2, length - size))
    return start, start + size


def window(text: str, share: float, limit: int | None) -> str:
    """`text`, or if it is longer than `limit`, the part that lies about `share` of the way through it."""
    start, end = _window_bounds(len(text), int(share * len(text)), limit)
    return f"{'…' if start else ''}{text[start:end]}{'…' if end < len(text) else ''}"
