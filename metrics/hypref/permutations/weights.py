"""How much each child of a flat straight or inverted node counts.

In a binary tree a child at depth d counts q**d, where q = 1 - beta. PET takes the tree that is
bracketed to the left; PEF takes the mean over all bracketings.
"""

from collections.abc import Callable
from functools import lru_cache
from math import ceil, log

import numpy as np

# The number of children and q, to one weight for each child.
ChildWeights = Callable[[int, float], tuple[float, ...]]

_NEGLIGIBLE = 1e-17


@lru_cache(maxsize=512)
def left_bracketed(children: int, q: float) -> tuple[float, ...]:
    return (q ** (children - 1), *(q**depth for depth in range(children - 1, 0, -1)))


@lru_cache(maxsize=512)
def all_bracketings(children: int, q: float) -> tuple[float, ...]:
    """The exact mean, without listing the trees.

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
