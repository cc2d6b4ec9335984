"""A card as lines of text, for terminals and for editors that draw no pictures."""

from collections.abc import Iterator, Sequence

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from hypref.text.excerpts import shorten
from hypref_server.views.card import Card, Line
from hypref_server.views.outline import Branch
from hypref_server.views.safe_text import printable
from hypref_server.views.spans import Span, Style

_TREE_WIDTH = 120  # a leaf can hold a whole paragraph

BRACKETS: dict[Style, tuple[str, str]] = {"removed": ("[-", "-]"), "added": ("{+", "+}")}
_STYLES: dict[Style, str] = {
    "plain": "",
    "strong": "bold",
    "label": "dim",
    "removed": "red",
    "added": "green",
}


def card_text(card: Card, width: int) -> list[Text]:
    """The headline first. Lines are broken here, because editors break them without regard for columns."""
    margin = min(max(cell_len(line.label) for line in [*card.lines, *card.after_tree]) + 2, width // 3)
    lines = [_styled(card.headline)]
    for line in card.lines:
        lines += _labelled(line, margin, width)
    if card.tree:
        lines += [Text(" " * margin) + row for row in _tree(card.tree, "", "", width - margin)]
    for line in [*card.after_tree, *([Line("Image", [Span(card.image)])] if card.image else [])]:
        lines += _labelled(line, margin, width)
    return lines


def _styled(spans: Sequence[Span]) -> Text:
    text = Text()
    for span in spans:
        if span.text:
            opening, closing = BRACKETS.get(span.style, ("", ""))
            text.append(opening + printable(span.text) + closing, _STYLES[span.style])
    return text


def _labelled(line: Line, margin: int, width: int) -> Iterator[Text]:
    label = printable(line.label)
    for row in _wrap(line.spans, max(10, width - margin)):
        row.rstrip()
        yield Text.assemble((label + " " * max(1, margin - cell_len(label)), "dim"), row)
        label = ""


def _wrap(spans: Sequence[Span], width: int) -> Sequence[Text]:
    return list(_styled(spans).wrap(Console(width=width), width))


def _tree(branch: Branch, own_indent: str, indent: str, width: int) -> Iterator[Text]:
    style = "yellow" if branch.marked else ""
    if not branch.children:
        moved = "  (moved)" if branch.marked else ""
        words = shorten(
            printable(branch.label),
            max(12, min(width, _TREE_WIDTH) - len(own_indent + branch.ranks + moved) - 1),
        )
        yield Text.assemble((own_indent, "dim"), (branch.ranks, "dim"), " ", (words + moved, style))
        return
    yield Text.assemble((own_indent, "dim"), (branch.label, style))
    for child in branch.children:
        last = child is branch.children[-1]
        yield from _tree(
            child, indent + ("└─ " if last else "├─ "), indent + ("   " if last else "│  "), width
        )
