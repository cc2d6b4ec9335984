"""The flat permutation tree, built in linear time, and which of its blocks count as moved."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from math import comb, prod
from typing import Literal

NodeKind = Literal["leaf", "straight", "inverted", "prime"]


@dataclass(slots=True, eq=False, repr=False)
class Node:
    """A block: the positions `start..end` of a permutation, which hold the values from `low` up.

    Its children are in order (`straight`), in reverse order (`inverted`), or in an order that
    no smaller blocks explain (`prime`). No straight or inverted node has a child of its own kind.
    """

    kind: NodeKind
    start: int
    end: int
    low: int
    children: list["Node"] = field(default_factory=list)

    @property
    def width(self) -> int:
        return self.end - self.start

    def walk(self) -> Iterator["Node"]:
        """This node and all below it, parents first. A tree can be too deep for recursion."""
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            stack += reversed(node.children)

    def __repr__(self) -> str:
        parts = []
        stack: list[Node | str] = [self]
        while stack:
            item = stack.pop()
            if isinstance(item, str):
                parts.append(item)
            elif item.children:
                parts.append(f"{item.kind}(")
                stack += [")", *reversed(item.children)]
            else:
                parts.append(str(item.low))
        return " ".join(parts).replace("( ", "(").replace(" )", ")")


@dataclass(slots=True)
class _Start:
    """A position at which a block may yet begin, and the range of values up to the next such position."""

    position: int
    first_node: int
    low: int
    high: int


def permutation_tree(permutation: Sequence[int]) -> Node | None:
    """The flat tree of a permutation of 1..n, or None if n is 0."""
    size = len(permutation)
    if sorted(permutation) != list(range(1, size + 1)):
        raise ValueError(f"not a permutation: expected each of the numbers 1 to {size} once")
    # The values not yet read, as a doubly linked list.
    below = list(range(-1, size + 1))
    above = list(range(1, size + 3))
    nodes: list[Node] = []
    starts: list[_Start] = []
    for position, value in enumerate(map(int, permutation)):
        unread_below, unread_above = below[value], above[value]
        above[unread_below], below[unread_above] = unread_above, unread_below
        leaf = Node("leaf", position, position + 1, value, [])
        run = nodes[-1] if nodes else leaf
        if run.kind == "straight" and starts[-1].position == run.start and starts[-1].high == value - 1:
            current = starts.pop()  # most words only continue a run in order
            current.high, run.end = value, position + 1
            run.children.append(leaf)
        else:
            current = _Start(position, len(nodes), value, value)
            nodes.append(leaf)
        while starts:
            start = starts[-1]
            low = start.low if start.low < current.low else current.low  # far quicker than `min`
            high = start.high if start.high > current.high else current.high
            if low < unread_below or high > unread_above:
                break  # a value in this range is still to come
            starts.pop()
            if high - low == position - start.position:
                nodes[start.first_node :] = [_join(nodes[start.first_node :], low)]
                start.low, start.high = low, high
                current = start
            else:  # a value in this range came before `start`, which can so never begin a block
                starts[-1].low = min(starts[-1].low, start.low)
                starts[-1].high = max(starts[-1].high, start.high)
        starts.append(current)
    return nodes[0] if nodes else None


def _join(children: list[Node], low: int) -> Node:
    first, last = children[0], children[-1]
    if len(children) > 2:
        return Node("prime", first.start, last.end, low, children)
    kind: NodeKind = "straight" if first.low < last.low else "inverted"
    if first.kind != kind:
        return Node(kind, first.start, last.end, low, children)
    first.children.append(last)
    first.end, first.low = last.end, low
    return first


def count_trees(permutation: Sequence[int]) -> int:
    """The size of the permutation forest: each straight or inverted node can be bracketed in many ways."""
    tree = permutation_tree(permutation)
    if tree is None:
        return 0
    joins = [len(node.children) - 1 for node in tree.walk() if node.kind in ("straight", "inverted")]
    return prod(comb(2 * count, count) // (count + 1) for count in joins)


def moved_blocks(tree: Node, size: Callable[[Node], float]) -> Iterator[tuple[Node, Node]]:
    """Each moved block with its parent: a swap has two sides, and only the smaller one travelled.

    At every node the largest set of children that are in order stays.
    """
    stack = [tree]
    while stack:
        children = (node := stack.pop()).children
        stack += [child for child in reversed(children) if child.children]
        if node.kind in ("inverted", "prime"):
            staying = _heaviest_rising([child.low for child in children], [size(child) for child in children])
            yield from ((child, node) for index, child in enumerate(children) if index not in staying)


def _heaviest_rising(values: Sequence[int], weights: Sequence[float]) -> set[int]:
    """The indexes of the rising subsequence of greatest weight; of equals, the one that ends lowest."""
    # The chains worth extending: each ends in a higher value, and weighs more, than the one before.
    end_values: list[int] = []
    totals: list[float] = []
    end_indexes: list[int] = []
    previous: list[int | None] = []
    for index, (value, weight) in enumerate(zip(values, weights, strict=True)):
        place = bisect_left(end_values, value)
        total = weight + (totals[place - 1] if place else 0)
        previous.append(end_indexes[place - 1] if place else None)
        beaten = slice(place, bisect_right(totals, total, place))
        end_values[beaten], totals[beaten], end_indexes[beaten] = [value], [total], [index]
    chain = set()
    link: int | None = end_indexes[-1]
    while link is not None:
        chain.add(link)
        link = previous[link]
    return chain
