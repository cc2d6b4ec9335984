"""PET and PEF: one minus what the tree's inverted and prime nodes lose.

In a binary tree a child at depth d counts q**d, where q = 1 - beta. For a flat node PET takes the tree
that is bracketed to the left; PEF takes the mean over all bracketings.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from math import ceil, fsum, log
from operator import mul
from typing import Literal, NamedTuple

import numpy as np

from hypref.permutations.tree import Node, permutation_tree

# The number of children and q, to one weight for each child.
ChildWeights = Callable[[int, float], tuple[float, ...]]


DEFAULT_BETA = 0.6
LEAST_BETA = 1e-6  # below this, rounding in 1 - beta would show in the score

_NEGLIGIBLE = 1e-17


@lru_cache(maxsize=512)
def left_bracketed(children: int, q: float) -> tuple[float, ...]:
    return (q ** (children - 1), *(q**depth for depth in range(children - 1, 0, -1)))


@lru_cache(maxsize=512)
def all_bracketings(children: int, q: float) -> tuple[float, ...]:
    """Each child's exact mean weight over all bracketings, found without listing the trees.

    The path down to a child passes l subtrees on its left and r on its right, in binom(l + r, l)
    orders, at depth l + r. `forests[a, l]` counts the ways to group a siblings into l subtrees.
    Counts are scaled by powers of two so that none overflows.
    """
    depth = min(children - 1, ceil(log(_NEGLIGIBLE) / log(q)) if 0 < q < 1 else 1 if q == 0 else children)
    siblings = np.arange(1, children, dtype=np.float64)
    catalan = np.concatenate([[1.0], np.cumprod((2 * siblings - 1) / (2 * siblings + 2))])

    forests = np.zeros((children, depth + 1))
    forests[0, 0] = 1.0
    forests[1:, 1] = catalan[:-1] / 2
    for left in range(1, depth):
        more = siblings[left:]
        growth = 2 * (left + 1) * (more - left) / (left * (2 * more - left - 1))
        forests[left + 1 :, left + 1] = forests[left + 1 :, left] * growth

    lefts = np.arange(depth + 1, dtype=np.float64)
    paths = np.empty((depth + 1, depth + 1))
    paths[:, 0] = (q / 2) ** lefts
    for right in range(1, depth + 1):
        paths[:, right] = paths[:, right - 1] * (lefts + right) / right * (q / 2)

    weights = (np.einsum("al,lr->ar", forests, paths) * forests[::-1]).sum(axis=1) / catalan[-1]
    return tuple(weights.tolist())


WEIGHTS: dict[str, ChildWeights] = {"pet": left_bracketed, "pef": all_bracketings}


class Loss(NamedTuple):
    """The part of the score that is lost at one node."""

    node: Node
    amount: float


def pet_score(permutation: Sequence[int], beta: float = DEFAULT_BETA) -> float:
    """The score of the canonical tree of a permutation of 1..n: 1 in order, 0 reversed."""
    return tree_score(permutation_tree(permutation), "pet", beta)


def pef_score(permutation: Sequence[int], beta: float = DEFAULT_BETA) -> float:
    """The mean score of all trees of a permutation of 1..n: 1 in order, 0 reversed."""
    return tree_score(permutation_tree(permutation), "pef", beta)


def tree_score(tree: Node | None, metric: Literal["pet", "pef"], beta: float) -> float:
    lost = fsum([amount for _, amount in _losses(tree, metric, beta)])
    return 0.0 if tree is None else max(0.0, 1.0 - lost)


def tree_losses(
    tree: Node | None, metric: Literal["pet", "pef"] = "pet", beta: float = DEFAULT_BETA
) -> list[Loss]:
    """What each inverted or prime node loses, most first. The losses add up to 1 minus the score.

    A few scrambled permutations lose slightly more than the reversal does; their score stops at 0.
    """
    losses = map(Loss._make, _losses(tree, metric, beta))
    return sorted(losses, key=lambda loss: (-loss.amount, loss.node.start))


def _losses(tree: Node | None, metric: Literal["pet", "pef"], beta: float) -> list[tuple[Node, float]]:
    if not LEAST_BETA <= beta <= 1:
        raise ValueError(f"beta must be from {LEAST_BETA:f} to 1, not {beta}")
    if metric not in WEIGHTS:
        raise ValueError(f"metric must be 'pet' or 'pef', not {metric!r}")
    if tree is None or not tree.children:
        return []
    q = 1.0 - float(beta)
    child_weights = WEIGHTS[metric]
    # Scores are rescaled so that the reversed permutation loses exactly 1.
    reversal = tree.width - fsum(child_weights(tree.width, q))
    losses = []
    stack = [(tree, 1.0)]
    while stack:
        node, reach = stack.pop()
        children, count, width = node.children, len(node.children), node.width
        weights = (q,) * count if node.kind == "prime" else child_weights(count, q)
        if node.kind != "straight":
            kept = fsum(map(mul, [child.end - child.start for child in children], weights))
            losses.append((node, reach * (width - kept) / reversal))
        for child, weight in zip(children, weights, strict=True):
            # Leaves lose nothing, nor does a straight node of leaves alone.
            if child.children and (child.kind != "straight" or len(child.children) < child.width):
                stack.append((child, reach * weight))
    return losses
