"""Permutation trees by brute force: every tree is listed, and scores are exact fractions."""

from fractions import Fraction
from functools import cache
from itertools import combinations, pairwise, product


def is_block(values):
    return max(values) - min(values) + 1 == len(values)


def fewest_cuts(values):
    for count in range(1, len(values)):
        cuts = [
            [values[a:b] for a, b in pairwise((0, *places, len(values)))]
            for places in combinations(range(1, len(values)), count)
        ]
        if valid := [blocks for blocks in cuts if all(map(is_block, blocks))]:
            return valid
    raise AssertionError("single values are always blocks")


@cache
def raw_scores(values, beta):
    """One for each tree; the last is that of the tree bracketed to the left."""
    if len(values) == 1:
        return [Fraction(1)]
    scores = []
    for blocks in fewest_cuts(values):
        straight = len(blocks) == 2 and blocks[0][0] < blocks[1][0]
        for children in product(*(raw_scores(block, beta) for block in blocks)):
            mean = sum(len(block) * raw for block, raw in zip(blocks, children, strict=True)) / len(values)
            scores.append(beta * straight + (1 - beta) * mean)
    return scores


def pet_pef_and_count(values, beta):
    raws = raw_scores(tuple(values), beta)
    floors = raw_scores(tuple(sorted(values, reverse=True)), beta)
    pet = (raws[-1] - floors[-1]) / (1 - floors[-1])
    floor = sum(floors) / len(floors)
    pef = (sum(raws) / len(raws) - floor) / (1 - floor)
    return max(pet, 0), max(pef, 0), len(raws)
