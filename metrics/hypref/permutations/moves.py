"""Which blocks to call moved: a swap has two sides, and only the smaller one travelled."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence

from hypref.permutations.tree import Node


def moved_blocks(tree: Node, size: Callable[[Node], float]) -> Iterator[tuple[Node, Node]]:
    """Each moved block with its parent. At every node the largest set of children that are in order stays."""
    for node in tree.walk():
        if node.kind in ("inverted", "prime"):
            children = node.children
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
