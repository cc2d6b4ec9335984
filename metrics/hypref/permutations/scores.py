"""PET and PEF: one minus what the tree's inverted and prime nodes lose."""

from collections.abc import Sequence
from math import fsum
from typing import Literal, NamedTuple

from hypref.permutations.tree import Node, permutation_tree
from hypref.permutations.weights import ChildWeights, all_bracketings, left_bracketed

DEFAULT_BETA = 0.6
LEAST_BETA = 1e-6  # below this, rounding in 1 - beta would show in the score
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
    lost = fsum(loss.amount for loss in tree_losses(tree, metric, beta))
    return 0.0 if tree is None else max(0.0, 1.0 - lost)


def tree_losses(
    tree: Node | None, metric: Literal["pet", "pef"] = "pet", beta: float = DEFAULT_BETA
) -> list[Loss]:
    """What each inverted or prime node loses, most first. The losses add up to 1 minus the score.

    A few scrambled permutations lose slightly more than the reversal does; their score stops at 0.
    """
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
        count = len(node.children)
        weights = (q,) * count if node.kind == "prime" else child_weights(count, q)
        weighted = list(zip(node.children, weights, strict=True))
        if node.kind != "straight":
            kept = fsum(child.width * weight for child, weight in weighted)
            losses.append(Loss(node, reach * (node.width - kept) / reversal))
        stack += [(child, reach * weight) for child, weight in weighted if child.children]
    return sorted(losses, key=lambda loss: (-loss.amount, loss.node.start))
