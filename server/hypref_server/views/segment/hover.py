"""A card, cut down for a hover: VS Code's is about twelve rows high, and diagnostics stand above ours.

So the scores, BLEU's parts and the tree come first, and of each text only what is near the pointer.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from rich.cells import cell_len

from hypref_server.views.segment.card import Card, CardLine, Topic
from hypref_server.views.segment.difference import Span
from hypref_server.views.segment.order_tree import Branch

_ROW_CELLS = 92  # what a row of VS Code's hover holds, in a wide font
_ROWS: dict[Topic, int] = {"difference": 2, "reference": 2, "source": 2, "other text": 1}
_ROWS_WITHOUT_SCORES = 9  # the source is then all that there is to read
_LONGEST_WORD = 20  # characters that a cut may give up, so as to fall between two words

_BELOW_TREE = "note", "difference", "reference", "source", "word", "parts", "drawn parts", "other text"


def hover_card(card: Card) -> Card:
    """What a hover shows of a card, the most useful part first."""
    lines = [*card.lines, *card.after_tree]
    if not any(line.topic in ("parts", "drawn parts") for line in lines):
        return replace(card, lines=[_fitted(line, _ROWS_WITHOUT_SCORES) for line in card.lines])
    differences = (span for line in lines if line.topic == "difference" for span in line.spans)
    if any(span.style in ("removed", "added") for span in differences):  # which has the reference's words
        lines = [line for line in lines if line.topic != "reference"]
    first = next((line for line in lines if line.topic == "parts"), None)
    rest = [line for topic in _BELOW_TREE for line in lines if line.topic == topic and line is not first]
    below = [_fitted(line, _ROWS.get(line.topic, 0)) for line in rest]
    above = [line for line in lines if line.topic == "passage" or line is first]
    return replace(card, lines=above, tree=_brief(card.tree), after_tree=below)


def _brief(tree: Branch | None) -> Branch | None:
    """The tree of a line in which nothing has moved would only say its words again."""
    is_in_order = tree and not tree.children and "mixed" not in tree.ranks
    return Branch("no linked word has moved", ranks="in order:") if is_in_order else tree


def _fitted(line: CardLine, rows: int) -> CardLine:
    """A line that quotes a text, cut to so many rows. Any other stays whole."""
    if line.topic not in _ROWS:
        return line
    text = "".join(span.text for span in line.spans)
    start, end = _bounds(text, line.focus, rows * _ROW_CELLS - cell_len(line.label))
    # A space beside the dots says that the word there is whole.
    before = Span(f"…{' ' * text[start - 1].isspace()}" if start else "")
    after = Span(f"{' ' * text[end].isspace()}…" if end < len(text) else "")
    return line._replace(spans=[before, *_sliced(line.spans, start, end), after])


def _bounds(text: str, focus: int, cells: int) -> tuple[int, int]:
    """The stretch of a text around `focus` that fills so many cells, of which a Chinese character has two."""
    start = end = min(focus, len(text))
    while cells > 0 and (start or end < len(text)):
        if end < len(text):
            cells, end = cells - cell_len(text[end]), end + 1
        if start:
            cells, start = cells - cell_len(text[start - 1]), start - 1
    if start and (space := text.find(" ", start - 1, min(focus, start + _LONGEST_WORD))) >= 0:
        start = space + 1
    if end < len(text) and (space := text.rfind(" ", max(focus, end - _LONGEST_WORD), end + 1)) >= 0:
        end = space
    return _past_marks(text, start) if start else 0, _past_marks(text, end)


def _past_marks(text: str, offset: int) -> int:
    """An offset, moved on until it parts no letter from its combining marks."""
    reach = range(offset, min(len(text), offset + _LONGEST_WORD))
    return next((at for at in reach if cell_len(text[at])), reach.stop)


def _sliced(spans: Sequence[Span], start: int, end: int) -> Iterator[Span]:
    for span in spans:
        if start < len(span.text) and end > 0:
            yield span._replace(text=span.text[max(0, start) : end])
        start, end = start - len(span.text), end - len(span.text)
