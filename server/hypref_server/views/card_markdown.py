"""A card as Markdown. Users' text is escaped or fenced, never interpreted."""

import re
from base64 import b64encode
from collections.abc import Sequence

from hypref_server.views.card import Card, Line
from hypref_server.views.card_text import BRACKETS, card_text
from hypref_server.views.safe_text import is_right_to_left, printable
from hypref_server.views.spans import Span, Style
from hypref_server.views.thumbnail import thumbnail_uri
from hypref_server.views.tree_svg import tree_svg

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
