"""The word difference: each stretch of the hypothesis that the reference words otherwise."""

from typing import Literal, NamedTuple

from hypref.metrics.wer import Alignment
from hypref.text.excerpts import shorten
from hypref_server.engine.explaining import differing_runs


class Change(NamedTuple):
    """Where the hypothesis has `start..end`, the reference has `wanted`. Either can be empty."""

    start: int
    end: int
    wanted: str


def changes(alignment: Alignment, reference: str) -> list[Change]:
    own, other = alignment.hypothesis_tokens, alignment.reference_tokens
    found = []
    for here, there in differing_runs(alignment):
        wanted = reference[other[there[0]].start : other[there[-1]].end] if there else ""
        if here:
            found.append(Change(own[here[0]].start, own[here[-1]].end, wanted))
        else:
            place = own[here.start - 1].end if here.start else 0
            found.append(Change(place, place, wanted))
    return found


Style = Literal["plain", "strong", "label", "removed", "added"]

_UNCHANGED_CHARACTERS = 50  # a longer stretch between two changes is folded


class Span(NamedTuple):
    text: str
    style: Style = "plain"


def difference_spans(
    text: str, other: str, alignment: Alignment, offset: int, limit: int | None
) -> list[Span]:
    """What would have to be removed from `text`, and added, to make it the `other`."""
    found = changes(alignment, other)
    if not found:
        return [Span("none", "label")]
    start, end = _window_bounds(len(text), offset, limit)
    spans = [Span("…")] if start else []
    done = start
    for change in found:
        if change.end < start or change.start > end:
            continue
        spans.append(Span(_fold(text[done : max(done, change.start)])))
        removed = text[max(change.start, start) : min(change.end, end)]
        wanted = window(change.wanted, 0, limit)
        # A missing word has no spaces of its own in the hypothesis.
        space = Span(" " if " " in text or " " in other else "")
        if removed:
            spans += [Span(removed, "removed"), Span(wanted, "added")]
        else:
            spans += [space, Span(wanted, "added")] if change.start else [Span(wanted, "added"), space]
        done = min(change.end, end)
    return [*spans, Span(_fold(text[done:end])), Span("…" if end < len(text) else "")]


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
    start, end = _window_bounds(len(text), int(share * len(text)), limit)
    return f"{'…' if start else ''}{text[start:end]}{'…' if end < len(text) else ''}"
