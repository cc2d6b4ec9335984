"""RIBES's alignment: a word is placed by the shortest context that each side has exactly once."""

from collections.abc import Sequence

import numpy as np

from hypref.alignment.edits import as_characters
from hypref.alignment.suffixes import Suffixes

_LONG_LINE = 150

# For each word of the hypothesis that is placed: its index, its index in the reference, and the context's
# reach from it, which is negative to the left.
Placement = tuple[int, int, int]


def place_words(hypothesis: Sequence[str], reference: Sequence[str]) -> list[Placement]:
    place = place_by_sorting if len(hypothesis) > _LONG_LINE else place_by_search
    return place(hypothesis, reference)


def place_by_search(hypothesis: Sequence[str], reference: Sequence[str]) -> list[Placement]:
    here, there = as_characters(hypothesis, reference)
    placements = []
    for index in range(len(here)):
        reaches = [0]
        for reach in reaches:  # a context that the reference lacks is not widened
            start, end = index + min(reach, 0), index + max(reach, 0) + 1
            context = here[start:end]
            if start < 0 or end > len(here) or (place := there.find(context)) < 0:
                continue
            if place == there.rfind(context) and here.find(context) == here.rfind(context):
                placements.append((index, place + index - start, reach))
                break
            reaches += [reach + (1 if reach > 0 else -1)] if reach else [-1, 1]
    return placements


def place_by_sorting(hypothesis: Sequence[str], reference: Sequence[str]) -> list[Placement]:
    placed = {i: (i, j, reach) for i, j, reach in _to_the_right(hypothesis, reference)}
    for mirrored_i, mirrored_j, reach in _to_the_right(hypothesis[::-1], reference[::-1]):
        i, j = len(hypothesis) - 1 - mirrored_i, len(reference) - 1 - mirrored_j
        if i not in placed or reach <= placed[i][2]:
            placed[i] = i, j, -reach
    return sorted(placed.values())


def _to_the_right(hypothesis: Sequence[str], reference: Sequence[str]) -> list[Placement]:
    """The words that a context to their right places.

    Two sorted suffixes have such a context if they share more than either does with a third.
    """
    suffixes = Suffixes(hypothesis, reference)
    places, shared = suffixes.in_order()
    around = np.pad(shared, 1)
    with_a_third = np.maximum(around[:-2], around[2:])
    i = np.minimum(places[:-1], places[1:])
    j = np.maximum(places[:-1], places[1:]) - suffixes.reference_start
    found = (shared > with_a_third) & (i < suffixes.reference_start) & (j >= 0)
    return list(zip(i[found].tolist(), j[found].tolist(), with_a_third[found].tolist(), strict=True))
