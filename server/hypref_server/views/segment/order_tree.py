"""A permutation tree, cut down to what fits in a hover and drawn as a picture."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from html import escape
from itertools import groupby

from rich.cells import cell_len

from hypref.alignment.links import Link
from hypref.metrics.order import WordOrder
from hypref.permutations.tree import Node
from hypref.text.excerpts import shorten
from hypref_server.views.safe_text import is_right_to_left, printable
from hypref_server.views.segment.difference import written

_MAX_LEAVES = 9
_MAX_DEPTH = 4
_MAX_CHILDREN = 7
_MAX_TRIES = 40
_KIND_NAMES = {"straight": "in order", "inverted": "swapped", "prime": "shuffled"}

_MAX_WIDTH = 700  # a hover is 750 px wide and does not scale pictures down
_CELL = 6.7  # the width of a character of an 11 px monospace font
_BOX_HEIGHT, _LEVEL_HEIGHT, _PADDING, _SPACING = 17, 22, 5, 4
_PLAIN, _MARKED, _LINE, _RANKS = "#566072", "#a8500c", "#8b93a1", "#ffe9a8"


@dataclass(frozen=True)
class Branch:
    """A part of an outline: a node, labelled with its kind and cost, or a leaf of words and their ranks."""

    label: str
    children: tuple["Branch", ...] = ()
    ranks: str = ""
    marked: bool = False  # a node that loses score, or a leaf that has moved

    def leaves(self) -> Iterator["Branch"]:
        if not self.children:
            yield self
        for child in self.children:
            yield from child.leaves()

    @property
    def depth(self) -> int:
        return max((child.depth + 1 for child in self.children), default=0)


def outline(order: WordOrder, hypothesis: str, source_links: Sequence[Link] = ()) -> Branch | None:
    """A line's tree with runs in order as leaves, and the costliest nodes open while it stays small.

    Against the source, which `source_links` lead to, it has no costs, since a swap is no error there.
    """
    if order.tree is None or not order.tree.children:
        return None
    parents = {child: node for node in order.tree.walk() for child in node.children}
    outliner = _Outliner(replace(order, losses=()) if source_links else order, hypothesis, source_links)
    opened = {order.tree}
    for loss in order.losses[:_MAX_TRIES]:
        path = [loss.node]
        while path[-1] in parents and len(path) <= _MAX_DEPTH:
            path.append(parents[path[-1]])
        wider = opened | set(path)
        if len(path) <= _MAX_DEPTH and (len(opened) == 1 or _count_leaves(order.tree, wider) <= _MAX_LEAVES):
            opened = wider
    root = outliner.branch(order.tree, opened)
    if len(root.children) == 1:  # nothing has moved, so one row says it all
        return replace(root.children[0], ranks=f"{root.label}: {root.children[0].ranks}")
    return root


def _parts(node: Node, opened: set[Node]) -> list[Sequence[Node]]:
    """The children of an open node, in groups that are each drawn as one."""
    if node.kind != "straight":
        alone = node.children if len(node.children) <= _MAX_CHILDREN else node.children[: _MAX_CHILDREN - 1]
        rest = node.children[len(alone) :]
        return [*([child] for child in alone), *([rest] if rest else [])]
    parts: list[Sequence[Node]] = []
    for is_open, group in groupby(node.children, key=opened.__contains__):
        children = list(group)
        parts += [[child] for child in children] if is_open else [children]
    return parts


def _count_leaves(node: Node, opened: set[Node]) -> int:
    return sum(
        _count_leaves(part[0], opened) if _is_open(part, opened) else 1 for part in _parts(node, opened)
    )


def _is_open(part: Sequence[Node], opened: set[Node]) -> bool:
    return len(part) == 1 and part[0] in opened


class _Outliner:
    """Turns a permutation tree's nodes into branches."""

    def __init__(self, order: WordOrder, hypothesis: str, further_links: Sequence[Link]) -> None:
        self._order = order
        in_tree = {index for index, _ in order.links}
        self._further = {link for link in further_links if link[0] not in in_tree}
        self._hypothesis = hypothesis
        self._losses = {loss.node: loss.amount for loss in order.losses}
        self._moved = {move.block for move in order.moves}

    def branch(self, node: Node, opened: set[Node]) -> Branch:
        parts = _parts(node, opened)
        children = tuple(
            self.branch(part[0], opened) if _is_open(part, opened) else self._leaf(part) for part in parts
        )
        label = _KIND_NAMES[node.kind]
        if node in self._losses:
            amount = self._losses[node]
            label += f" −{amount:.2f}" if amount >= 0.005 else " <0.01"
        return Branch(label, children, marked=node in self._losses)

    def _leaf(self, nodes: Sequence[Node]) -> Branch:
        values = [leaf.low for node in nodes for leaf in node.walk() if not leaf.children]
        low, high = min(values), max(values)
        ranks = str(low) if low == high else f"{low}–{high}"
        if values != list(range(low, high + 1)):
            ranks += " mixed"
        words = self._words(nodes[0].start, nodes[-1].end)
        return Branch(words, ranks=ranks, marked=len(nodes) == 1 and nodes[0] in self._moved)

    def _words(self, start: int, end: int) -> str:
        """The linked words as they are written, with a dot where unlinked ones stand between."""
        tokens = self._order.hypothesis_tokens
        indexes = sorted({index for link in self._order.links[start:end] for index in self._run_of(*link)})
        groups = groupby(enumerate(indexes), key=lambda at: at[1] - at[0])
        runs = ([index for _, index in group] for _, group in groups)
        return " · ".join(written(self._hypothesis, tokens, range(run[0], run[-1] + 1)) for run in runs)

    def _run_of(self, index: int, partner: int) -> range:
        """A linked token and its neighbours that render the same word, as the characters of 博物馆 do."""
        start, stop = index, index + 1
        while (start - 1, partner) in self._further:
            start -= 1
        while (stop, partner) in self._further:
            stop += 1
        return range(start, stop)


def tree_svg(root: Branch) -> str:
    """An outline as SVG. A picture cannot see the editor's theme, so all text stands on coloured boxes."""
    right_to_left = is_right_to_left(" ".join(leaf.label for leaf in root.leaves()))
    for limit in range(90, 1, -2):  # characters in a leaf: as many as fit
        drawing = _Drawing(limit, root.depth, right_to_left)
        drawing.add(root, 0)
        if drawing.width <= _MAX_WIDTH:
            break
    width, height = round(drawing.width), root.depth * _LEVEL_HEIGHT + _BOX_HEIGHT + 2
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 -2 {width} {height}" '
        'font-family="Menlo,Consolas,DejaVu Sans Mono,monospace" font-size="11" text-anchor="middle">'
        f'<path d="{"".join(drawing.lines)}" fill="none" stroke="{_LINE}" stroke-width="1.2"/>'
        f"{''.join(drawing.boxes)}</svg>"
    )


@dataclass
class _Drawing:
    """The lines and boxes of an SVG so far, with leaves of at most `limit` characters."""

    limit: int
    depth: int
    right_to_left: bool
    width: float = 0.0
    lines: list[str] = field(default_factory=list)
    boxes: list[str] = field(default_factory=list)

    def add(self, branch: Branch, level: int, least_width: float = 0.0) -> tuple[float, int]:
        """Draws a branch to the right of what is there; returns the middle of the top of its box."""
        if not branch.children:
            label = shorten(printable(branch.label), self.limit)
            width = max(_box_width(f"{branch.ranks} {label}"), least_width)
            x, y = self.width + width / 2, self.depth * _LEVEL_HEIGHT
            self.width += width + _SPACING
            # The isolate keeps right-to-left words from drawing the ranks into their own order.
            text = f'<tspan fill="{_RANKS}">{branch.ranks}</tspan> \u2068{escape(label)}\u2069'
            self._box(x, y, width, text, branch.marked, radius=3)
            return x, y
        width = _box_width(branch.label)
        children = branch.children[::-1] if self.right_to_left else branch.children
        share = max(width, least_width) / len(children)
        tops = [self.add(child, level + 1, share) for child in children]
        x, y = (tops[0][0] + tops[-1][0]) / 2, level * _LEVEL_HEIGHT
        bar = y + _BOX_HEIGHT / 2
        self.lines.append(f"M{tops[0][0]:.1f} {bar}H{tops[-1][0]:.1f}")
        self.lines += [f"M{child_x:.1f} {bar}V{child_y}" for child_x, child_y in tops]
        self._box(x, y, width, escape(branch.label), branch.marked, radius=8)
        return x, y

    def _box(self, x: float, y: int, width: float, text: str, marked: bool, radius: int) -> None:
        self.boxes.append(
            f'<rect x="{x - width / 2:.1f}" y="{y}" width="{width:.1f}" height="{_BOX_HEIGHT}" rx="{radius}" '
            f'fill="{_MARKED if marked else _PLAIN}"/>'
            f'<text x="{x:.1f}" y="{y + 12.5}" fill="#fff">{text}</text>'
        )


def _box_width(text: str) -> float:
    return cell_len(text) * _CELL + 2 * _PADDING
