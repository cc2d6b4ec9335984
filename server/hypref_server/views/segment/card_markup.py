"""A card as terminal text, Markdown or JSON. Users' text is escaped or fenced, never interpreted."""

import io
import os
import re
import stat
from base64 import b64encode
from collections.abc import Iterator, Sequence
from functools import lru_cache

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from hypref.text.excerpts import shorten
from hypref_server import Json
from hypref_server.views.safe_text import printable
from hypref_server.views.segment.card import Card, CardLine
from hypref_server.views.segment.difference import Span, Style
from hypref_server.views.segment.order_tree import Branch, tree_svg

# Even noise of this size stays under the 100,000 characters at which VS Code cuts a hover.
_THUMBNAIL_BOX = 320, 160
_JPEG_QUALITY = 75

_TREE_WIDTH = 120  # a leaf can hold a whole paragraph

_BRACKETS: dict[Style, tuple[str, str]] = {"removed": ("[-", "-]"), "added": ("{+", "+}")}
_STYLES: dict[Style, str] = {
    "plain": "",
    "strong": "bold",
    "label": "dim",
    "removed": "red",
    "added": "green",
}

FENCE_WIDTH = 78

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# VS Code drops a style that is not written in exactly this shape.
_HTML: dict[Style, tuple[str, str]] = {
    "strong": ("<b>", "</b>"),
    "label": ('<span style="color:var(--vscode-descriptionForeground);"><b>', "</b></span>"),
    "removed": (
        '<span style="background-color:var(--vscode-diffEditor-removedTextBackground);"><del>',
        "</del></span>\u200a",
    ),
    "added": ('<span style="background-color:var(--vscode-diffEditor-insertedTextBackground);">', "</span>"),
}
_MARKDOWN: dict[Style, tuple[str, str]] = {
    "strong": ("**", "**"),
    "label": ("*", "*"),
    **{style: (f"\\{opening}", closing) for style, (opening, closing) in _BRACKETS.items()},
}


def card_text(card: Card, width: int) -> list[Text]:
    """A card as lines, the headline first. They are broken here, since editors would ignore the columns."""
    labels = [line.label for line in [*card.lines, *card.after_tree]] + ["Order"] * bool(card.tree)
    margin = min(max(map(cell_len, labels), default=0) + 2, width // 3)
    lines = [_styled(card.headline)]
    for line in card.lines:
        lines += _labelled(line, margin, width)
    if card.tree:
        is_captioned = bool(card.lines) and card.lines[-1].topic == "drawn parts"  # by the order's score
        for number, row in enumerate(_tree_text(card.tree, "", "", width - margin)):
            lines.append(
                Text.assemble((("" if number or is_captioned else "Order").ljust(margin), "dim"), row)
            )
    for line in [*card.after_tree, *([CardLine("Image", [Span(card.image)])] if card.image else [])]:
        lines += _labelled(line, margin, width)
    return lines


def _styled(spans: Sequence[Span]) -> Text:
    text = Text()
    for span in spans:
        if span.text:
            opening, closing = _BRACKETS.get(span.style, ("", ""))
            text.append(opening + printable(span.text) + closing, _STYLES[span.style])
    return text


def _labelled(line: CardLine, margin: int, width: int) -> Iterator[Text]:
    label = printable(line.label)
    room = max(10, width - margin)
    for row in _styled(line.spans).wrap(Console(width=room), room):
        row.rstrip()
        yield Text.assemble((label + " " * max(1, margin - cell_len(label)), "dim"), row)
        label = ""


def _tree_text(branch: Branch, own_indent: str, indent: str, width: int) -> Iterator[Text]:
    style = "yellow" if branch.marked else ""
    if not branch.children:
        moved = "  (moved)" if branch.marked else ""
        room = min(width, _TREE_WIDTH) - len(own_indent + branch.ranks + moved) - 1
        words = shorten(printable(branch.label), max(12, room))
        yield Text.assemble((own_indent, "dim"), (branch.ranks, "dim"), " ", (words + moved, style))
        return
    yield Text.assemble((own_indent, "dim"), (branch.label, style))
    for child in branch.children:
        fork, below = ("└─ ", "   ") if child is branch.children[-1] else ("├─ ", "│  ")
        yield from _tree_text(child, indent + fork, indent + below, width)


def rich_markdown(card: Card, html: bool) -> str:
    """A card for editors that draw pictures. Hard line breaks take less height than paragraphs do."""
    markup = _HTML if html else _MARKDOWN
    rows = [_spans_markdown(card.headline, _MARKDOWN), *(_line_markdown(line, markup) for line in card.lines)]
    if thumbnail := card.image and thumbnail_uri(card.image):
        rows.insert(1, f"![the image]({thumbnail})")
    if card.tree:
        picture = b64encode(tree_svg(card.tree).encode()).decode()
        rows.append(f"![permutation tree](data:image/svg+xml;base64,{picture})")
    rows += [_line_markdown(line, markup) for line in card.after_tree]
    return "  \n".join(filter(None, rows))


def fenced_markdown(card: Card) -> str:
    """A card for editors that show Markdown much as it is written."""
    headline = "".join(f"**{span.text}**" if span.style == "strong" else span.text for span in card.headline)
    body = "\n".join(line.plain for line in card_text(card, FENCE_WIDTH)[1:])
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", body))])
    return f"{headline}\n{fence}text\n{body}\n{fence}" if body else headline


def _line_markdown(line: CardLine, markup: dict[Style, tuple[str, str]]) -> str:
    body = _spans_markdown(line.spans, markup).strip()
    if line.right_to_left:
        body = f"\u2067{body}\u2069"
    label = _spans_markdown([Span(line.label, "label")], markup)
    return f"{label}\u2002{body}"


def _spans_markdown(spans: Sequence[Span], markup: dict[Style, tuple[str, str]]) -> str:
    pieces = []
    for span in spans:
        if span.text:
            opening, closing = markup.get(span.style, ("", ""))
            pieces.append(opening + _PUNCTUATION.sub(r"\\\g<0>", printable(span.text)) + closing)
    return "".join(pieces)


def card_json(card: Card) -> Json:
    """A card as plain data, for an editor that draws it by itself."""
    return {
        "headline": _spans_json(card.headline),
        "lines": list(map(_line_json, card.lines)),
        "tree": tree_svg(card.tree) if card.tree else None,
        "image": thumbnail_uri(card.image) if card.image else None,
        "afterTree": list(map(_line_json, card.after_tree)),
    }


def _line_json(line: CardLine) -> Json:
    return {
        "label": printable(line.label),
        "spans": _spans_json(line.spans),
        "rightToLeft": line.right_to_left,
    }


def _spans_json(spans: Sequence[Span]) -> list[Json]:
    return [{"text": printable(span.text), "style": span.style} for span in spans if span.text]


def thumbnail_uri(path: str) -> str | None:
    """An image as a data: URI that fits a hover; None if Pillow is not installed, or it is no image."""
    try:
        status = os.stat(path)
        stamp = status.st_mtime_ns, status.st_size
        return _thumbnail(path, stamp) if stat.S_ISREG(status.st_mode) else None
    except (OSError, ValueError, ImportError):  # not remembered: the file or Pillow may yet come
        return None


@lru_cache(maxsize=128)
def _thumbnail(path: str, stamp: tuple[int, int]) -> str | None:
    from PIL import Image, ImageOps

    try:
        with Image.open(path) as image:
            # A JPEG is then decoded at up to an eighth of its size.
            image.draft("RGB", (max(_THUMBNAIL_BOX), max(_THUMBNAIL_BOX)))
            small = ImageOps.exif_transpose(image).convert("RGBA")
        small.thumbnail(_THUMBNAIL_BOX)
        opaque = Image.alpha_composite(Image.new("RGBA", small.size, "white"), small).convert("RGB")
        content = io.BytesIO()
        opaque.save(content, "JPEG", quality=_JPEG_QUALITY)
    except Exception:  # Pillow's decoders raise many kinds
        return None
    return f"data:image/jpeg;base64,{b64encode(content.getvalue()).decode()}"
