"""A revision in the editor: its part of the hover, the hints, the status bar and the review view."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from hypref.text.excerpts import plural, shorten
from hypref_server import Json
from hypref_server.annotations.review import Review
from hypref_server.engine.revision.changes import Revised, Revision
from hypref_server.views.review.revision_text import (
    change_figure,
    change_places,
    count_changes,
    describe_change,
    effort_rows,
)
from hypref_server.views.review.tree_rows import Children, TreeRow, listing
from hypref_server.views.segment.card import Card, CardLine
from hypref_server.views.segment.difference import Span, window
from hypref_server.views.segment.word_edits import brief_difference, visible, word_edits

_CARD_CONTEXT = 300  # characters beside an edit
_MOST_SPANS, _MOST_REMOVED = 120, 3  # on a card


def revision_hint(revision: Revision, index: int) -> str:
    """What the end of a segment's line says of its change, and of segments that were removed beside it."""
    change, removed = revision.change_of(index), revision.removed_at(index)
    said = []
    if change:
        said.append(f"✎ {change_figure(revision, change)}")
    above = sum(each.segment <= index for each in removed)
    for count, side in (above, "above"), (len(removed) - above, "below"):
        said += [f"✂ {count:,} removed {side}"] if count else []
    return " ".join(said)


def with_change(card: Card | None, revision: Revision, index: int, limit: int) -> Card:
    """A segment's card with its difference from the earlier version, just below the source."""
    change, name = revision.change_of(index), revision.earlier.name
    state = change.kind.capitalize() if change else "Unchanged"
    headline = [Span(state, "strong"), Span(f" since {name}")]
    if change and change.kind == "changed":
        headline += [Span(" · "), Span(change_figure(revision, change), "strong")]
    own = list(_card_lines(revision, index, limit))
    if card is None:
        return Card(headline, own, None, [], None)
    if revision.evaluation.scorer.metrics:
        headline, own = list(card.headline), [CardLine("Revision", headline), *own]
    at = int(bool(card.lines) and card.lines[0].label == "Source")
    return replace(card, headline=headline, lines=[*card.lines[:at], *own, *card.lines[at:]])


def _card_lines(revision: Revision, index: int, limit: int) -> Iterator[CardLine]:
    def line(label: str, before: str, after: str) -> CardLine:
        return CardLine(label, brief_difference(before, after, _CARD_CONTEXT)[:_MOST_SPANS])

    change, removed = revision.change_of(index), revision.removed_at(index)
    if change and change.earlier_source is not None:
        yield line(
            "Source change", change.earlier_source, revision.evaluation.matching.source_text(index) or ""
        )
    if change and change.kind == "changed" and change.is_touched:
        yield line("Change", change.before, change.after)
    for each in removed[:_MOST_REMOVED]:
        yield CardLine("Removed", [Span(window(each.before, 0, limit) or "(blank)", "removed")])
    if len(removed) > _MOST_REMOVED:
        yield CardLine("Removed", [Span(plural(len(removed) - _MOST_REMOVED, "more segment"), "label")])


def revision_status(revision: Revision, review: Review) -> Json:
    """What the status bar says of a revision, besides its scores."""
    stops = revision.stops()
    return {
        "name": revision.earlier.name,
        "summary": count_changes(revision.effort) if revision.effort else "",
        "reviewed": sum(map(review.is_reviewed, stops)),
        "changes": len(stops),
    }


def with_revision_rows(
    others: Children, revision: Revision, review: Review, node: Sequence[str], limit: int
) -> Children:
    """The rows of a node of the review view, with those that a revision adds."""
    match node:
        case []:
            status = revision_status(revision, review)
            said = f"{status['reviewed']}/{status['changes']} reviewed, since {status['name']}"
            tooltip = f"Since {status['name']}: {status['summary']}."
            top = TreeRow("changes", "Changes", said, "changes", tooltip, "expanded")
            return others._replace(rows=[*others.rows[:1], top, *others.rows[1:]])
        case ["scores"]:
            rows = [
                TreeRow(
                    row["signature"],
                    row["brief"],
                    row["detail"],
                    tooltip=f"{row['detail']}\n{row['signature']}",
                )
                for row in effort_rows(revision)
            ]
            return others._replace(rows=[*rows, *others.rows])
        case ["changes"]:
            return listing(revision.changes, partial(_change_row, revision, review), limit)
    return others


def _edits_alone(change: Revised) -> str:
    """A change without the words that have stayed, since a side bar shows only a row's start."""
    if change.kind != "changed":
        return change.after or change.before or "(blank)"
    said = []
    for start, end, earlier in word_edits(change.before, change.after):
        old, new = (visible(text).strip() for text in (earlier, change.after[start:end]))
        said.append(f"{old} → {new}" if old and new else f"+ {new}" if new else f"− {old}")
    return " · ".join(said) or "the source has changed"


def _change_row(revision: Revision, review: Review, change: Revised) -> TreeRow:
    start, _ = change_places(revision, change)
    in_full = shorten(describe_change(revision, change, _CARD_CONTEXT), 600)
    is_done = change.kind != "removed" and review.is_reviewed(change.segment)
    return TreeRow(
        f"{change.segment} {change.origin}",
        f"{start.line + 1}",
        _edits_alone(change)[:200],
        "reviewed" if is_done else f"segment-{change.kind}",
        f"{change_figure(revision, change)}\n{in_full}",
        span=(start, start),
    )
