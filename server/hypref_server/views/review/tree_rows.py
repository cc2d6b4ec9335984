"""The rows of an editor's tree views, as plain data."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple, TypeVar

from hypref.text.excerpts import shorten
from hypref_server.engine.evaluation import Evaluation
from hypref_server.files.document import Place
from hypref_server.views.safe_text import is_right_to_left

T = TypeVar("T")


class TreeRow(NamedTuple):
    """A row of the view. `key` tells it from its siblings; the keys from the top down make a node's path."""

    key: str
    label: str
    description: str = ""
    kind: str = ""  # decides the icon, and what can be done with the row
    tooltip: str = ""
    children: Literal["none", "collapsed", "expanded"] = "none"
    span: tuple[Place, Place] | None = None


class Children(NamedTuple):
    """The rows under a node, and how many more it has."""

    rows: Sequence[TreeRow]
    more: int = 0


def listing(items: Sequence[T], row: Callable[[T], TreeRow], limit: int, if_empty: str = "None") -> Children:
    if not items:
        return note(if_empty)
    return Children([row(item) for item in items[:limit]], max(0, len(items) - limit))


def note(text: str) -> Children:
    return Children([TreeRow("note", "", text)])


def warning_row(text: str) -> TreeRow:
    return TreeRow(text, "", text, "warning", text)


def line_row(evaluation: Evaluation, index: int, remark: str = "", kind: str = "") -> TreeRow:
    """The row for a segment. The figures come first, because a side bar cuts long rows short."""
    segments = evaluation.sides.hypothesis.segments
    start, text = segments.place(index, 0), segments.texts[index]
    # The side bar cuts a row on the right, which is where right-to-left text begins.
    excerpt = text[:24] if is_right_to_left(text[:120]) else text[:120]
    label = f"{start.line + 1}: {remark}" if remark else f"{start.line + 1}"
    return TreeRow(
        str(index), label, excerpt.strip() or "(blank)", kind, shorten(text, 600), span=(start, start)
    )
