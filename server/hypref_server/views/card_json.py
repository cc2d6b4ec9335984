"""A card as plain data, for an editor that draws it by itself."""

from collections.abc import Sequence

from hypref_server.views.card import Card, Line
from hypref_server.views.report import Json
from hypref_server.views.safe_text import is_right_to_left, printable
from hypref_server.views.spans import Span
from hypref_server.views.thumbnail import thumbnail_uri
from hypref_server.views.tree_svg import tree_svg


def card_json(card: Card) -> Json:
    return {
        "headline": _spans(card.headline),
        "lines": list(map(_line, card.lines)),
        "tree": tree_svg(card.tree) if card.tree else None,
        "image": thumbnail_uri(card.image) if card.image else None,
        "afterTree": list(map(_line, card.after_tree)),
    }


def _line(line: Line) -> Json:
    right_to_left = is_right_to_left("".join(span.text for span in line.spans))
    return {"label": printable(line.label), "spans": _spans(line.spans), "rightToLeft": right_to_left}


def _spans(spans: Sequence[Span]) -> list[Json]:
    return [{"text": printable(span.text), "style": span.style} for span in spans if span.text]
