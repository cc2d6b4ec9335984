"""A card as lines of text, for terminals and for editors that draw no pictures."""

import base64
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
from hypref_server.views.card import Card, Line
from hypref_server.views.difference import Span, Style
from hypref_server.views.order_tree import Branch, tree_svg
from hypref_server.views.report import Json
from hypref_server.views.safe_text import is_right_to_left, printable

# Even noise of this size stays under the 100,000 characters at which VS Code cuts a hover.
_BOX = 320, 160
_QUALITY = 75


def thumbnail_uri(path: str) -> str | None:
    """None if Pillow is not installed, or the file is no image."""
    try:
        status = os.stat(path)
        return (
            _thumbnail(path, (status.st_mtime_ns, status.st_size)) if stat.S_ISREG(status.st_mode) else None
        )
    except (OSError, ValueError, ImportError):  # not remembered: the file or Pillow may yet come
        return None


@lru_cache(maxsize=128)
def _thumbnail(path: str, stamp: tuple[int, int]) -> str | None:
    from PIL import Image, ImageOps

    try:
        with Image.open(path) as image:
            image.draft("RGB", (max(_BOX), max(_BOX)))  # a JPEG is decoded at up to an eighth of its size
            small = ImageOps.exif_transpose(image).convert("RGBA")
        small.thumbnail(_BOX)
        opaque = Image.alpha_composite(Image.new("RGBA", small.size, "white"), small).convert("RGB")
        content = io.BytesIO()
        opaque.save(content, "JPEG", quality=_QUALITY)
    except Exception:  # Pillow's decoders raise many kinds
        return None
    return f"data:image/jpeg;base64,{base64.b64encode(content.getvalue()).decode()}"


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
    **{style: (f"\\{opening}", closing) for style, (opening, closing) in BRACKETS.items()},
}


def rich_markdown(card: Card, html: bool) -> str:
    """For editors that draw pictures. Hard line breaks take less height than paragraphs do."""
    markup = _HTML if html else _MARKDOWN
    rows = [_spans(card.headline, _MARKDOWN), *(_line(line, markup) for line in card.lines)]
    if thumbnail := card.image and thumbnail_uri(card.image):
        rows.insert(1, f"![the image]({thumbnail})")
    if card.tree:
        picture = b64encode(tree_svg(card.tree).encode()).decode()
        rows.append(f"![permutation tree](data:image/svg+xml;base64,{picture})")
    rows += [_line(line, markup) for line in card.after_tree]
    return "  \n".join(rows)


def fenced_markdown(card: Card) -> str:
    """For editors that show Markdown much as it is written."""
    headline = "".join(f"**{span.text}**" if span.style == "strong" else span.text for span in card.headline)
    body = "\n".join(line.plain for line in card_text(card, FENCE_WIDTH)[1:])
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", body))])
    return f"{headline}\n{fence}text\n{body}\n{fence}"


def _line(line: Line, markup: dict[Style, tuple[str, str]]) -> str:
    body = _spans(line.spans, markup).strip()
    if is_right_to_left("".join(span.text for span in line.spans)):
        body = f"\u2067{body}\u2069"
    label = _spans([Span(line.label, "label")], markup)
    return f"{label}\u2002{body}"


def _spans(spans: Sequence[Span], markup: dict[Style, tuple[str, str]]) -> str:
    pieces = []
    for span in spans:
        if span.text:
            opening, closing = markup.get(span.style, ("", ""))
            pieces.append(opening + _escape(span.text) + closing)
    return "".join(pieces)


def _escape(text: str) -> str:
    return _PUNCTUATION.sub(r"\\\g<0>", printable(text))


def card_json(card: Card) -> Json:
    return {
        "headline": _spans_json(card.headline),
        "lines": list(map(_line_json, card.lines)),
        "tree": tree_svg(card.tree) if card.tree else None,
        "image": thumbnail_uri(card.image) if card.image else None,
        "afterTree": list(map(_line_json, card.after_tree)),
    }


def _line_json(line: Line) -> Json:
    right_to_left = is_right_to_left("".join(span.text for span in line.spans))
    return {"label": printable(line.label), "spans": _spans_json(line.spans), "rightToLeft": right_to_left}


def _spans_json(spans: Sequence[Span]) -> list[Json]:
    return [{"text": printable(span.text), "style": span.style} for span in spans if span.text]
