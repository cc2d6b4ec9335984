"""Scores of a permutation of 1..n that need no tree. Each is 1 in order, and for a single word."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise


def rising_pairs(values: Sequence[int]) -> int:
    """The number of pairs in which the later value is the greater."""
    seen: list[int] = []
    count = 0
    for value in values:
        smaller = bisect_left(seen, value)
        seen.insert(smaller, value)
        count += smaller
    return count


def pair_count(size: int) -> int:
    return size * (size - 1) // 2


def longest_rising(values: Sequence[int]) -> int:
    ends: list[int] = []  # the lowest end of a rising subsequence of each length
    for value in values:
        length = bisect_left(ends, value)
        ends[length : length + 1] = [value]
    return len(ends)


def displacements(permutation: Sequence[int]) -> list[int]:
    """How many places later the reference has each word."""
    return [rank - place for place, rank in enumerate(permutation, start=1)]


def jumps(permutation: Sequence[int]) -> int:
    return sum(following != rank + 1 for rank, following in pairwise(permutation))


def kendall(permutation: Sequence[int]) -> float:
    size = len(permutation)
    return rising_pairs(permutation) / pair_count(size) if size > 1 else float(size)


def spearman(permutation: Sequence[int]) -> float:
    size = len(permutation)
    squares = sum(shift * shift for shift in displacements(permutation))
    return 1 - 3 * squares / (size * (size * size - 1)) if size > 1 else float(size)


def hamming(permutation: Sequence[int]) -> float:
    return displacements(permutation).count(0) / len(permutation) if permutation else 0.0


def ulam(permutation: Sequence[int]) -> float:
    size = len(permutation)
    return (longest_rising(permutation) - 1) / (size - 1) if size > 1 else float(size)


def fuzzy(permutation: Sequence[int]) -> float:
    size = len(permutation)
    return 1 - jumps(permutation) / (size - 1) if size > 1 else float(size)
