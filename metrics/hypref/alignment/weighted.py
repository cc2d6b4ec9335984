"""The cheapest edits when substitutions have their own costs."""

from collections.abc import Callable, Sequence
from functools import partial
from numbers import Real
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import Indel, Levenshtein

from hypref.alignment.edits import Edit, align, edits_along
from hypref.text.rewrites import function_name
from hypref.validation import OptionError

Table = NDArray[np.float64]

# Costs are summed as whole numbers, so that equal paths tie. Fractions up to sixteenths stay exact.
_UNIT = 720_720 * 1024
_NEVER = 1 << 61
_ROWS_AT_ONCE = 64


class Costs(NamedTuple):
    """What each substitution costs in a weighted alignment. An insertion or a deletion costs 1."""

    name: str
    substitutions: Callable[[Sequence[str], Sequence[str]], Table]  # reference words by hypothesis words
    least_substitution: float
    most_cells: int  # of the table, for one line
    in_rate: bool = True  # if not, the costs only choose the alignment, and the rate counts errors

    def of(self, wanted: str, word: str) -> float:
        return float(self.substitutions([wanted], [word])[0, 0])


def _sclite(wanted: Sequence[str], words: Sequence[str]) -> Table:
    rows, columns = (np.fromiter(map(hash, side), np.int64, len(side)) for side in (wanted, words))
    return np.not_equal.outer(rows, columns) * (4 / 3)


def _spelling(wanted: Sequence[str], words: Sequence[str]) -> Table:
    return np.asarray(process.cdist(wanted, words, scorer=Levenshtein.normalized_distance, dtype=np.float64))


SCLITE = Costs("sclite", _sclite, 4 / 3, 150_000_000, in_rate=False)
SPELLING = Costs("spelling", _spelling, 0, 50_000_000)


def costs_from(function: Callable[[str, str], float]) -> Costs:
    return Costs(function_name(function), partial(_ask, function), 0, 2_000_000)


def _ask(function: Callable[[str, str], float], wanted: Sequence[str], words: Sequence[str]) -> Table:
    def cost(one: str, other: str) -> float:
        value: object = 0 if one == other else function(one, other)
        if not isinstance(value, Real | np.bool_) or not float(value) >= 0:
            raise OptionError(
                f"the distance function gave {value!r} for {one!r} and {other!r}, not a number from 0 up"
            )
        return min(float(value), 3)  # above 2 a deletion and an insertion are cheaper anyway

    return np.array([[cost(one, other) for other in words] for one in wanted], dtype=np.float64)


def total_cost(
    edits: Sequence[Edit], hypothesis: Sequence[str], reference: Sequence[str], costs: Costs
) -> float:
    unpaired = sum(abs(len(edit.hypothesis) - len(edit.reference)) for edit in edits)
    runs = (zip(here, there, strict=True) for kind, here, there in edits if kind == "substitution")
    return unpaired + sum(costs.of(reference[j], hypothesis[i]) for run in runs for i, j in run)


def align_weighted(
    hypothesis: Sequence[str], reference: Sequence[str], costs: Costs
) -> tuple[Edit, ...] | None:
    """The cheapest edits by these costs; None past `costs.most_cells`.

    Ties go as in sclite: from the end, a pair, an insertion, a deletion.
    """
    if hypothesis == reference or not hypothesis or not reference:
        return align(hypothesis, reference)
    left, right = _band(hypothesis, reference, costs)
    if len(reference) * min(len(hypothesis), left + right + 1) > costs.most_cells:
        return None
    choices = _choices(hypothesis, reference, costs, left, right)
    steps = []
    i, j = len(hypothesis), len(reference)
    while i and j:
        byte, bit = divmod(i - max(0, j - left), 8)
        paired, inserted = choices[j - 1]
        if paired[byte] << bit & 128:
            steps.append("m" if hypothesis[i - 1] == reference[j - 1] else "s")
        else:
            steps.append("i" if inserted[byte] << bit & 128 else "d")
        i, j = i - (steps[-1] != "d"), j - (steps[-1] != "i")
    return edits_along("i" * i + "d" * j + "".join(reversed(steps)))


def _band(hypothesis: Sequence[str], reference: Sequence[str], costs: Costs) -> tuple[int, int]:
    """How many deletions, and how many insertions, a cheapest path can have.

    It costs no more than Levenshtein's path, and each word outside the longest common subsequence
    costs it at least half a substitution. The difference is all that it can spend on leaving words unpaired.
    """
    if len(hypothesis) <= _ROWS_AT_ONCE >= len(reference):
        return len(reference), len(hypothesis)
    half = costs.least_substitution / 2
    known = total_cost(align(hypothesis, reference), hypothesis, reference, costs)
    unpaired = int((known - half * Indel.distance(hypothesis, reference)) / (1 - half)) + 2
    surplus = len(hypothesis) - len(reference)
    return (unpaired - surplus) // 2, (unpaired + surplus) // 2


def _choices(
    hypothesis: Sequence[str], reference: Sequence[str], costs: Costs, left: int, right: int
) -> list[tuple[bytes, bytes]]:
    """For each reference word, bits for the cells of its band: reached by a pair; by an insertion."""
    # Cells are kept less the cost of inserting every word so far, which makes insertions a running minimum.
    row = np.full(len(hypothesis) + 1, _NEVER)
    row[: right + 1] = 0
    choices = []
    for done in range(0, len(reference), _ROWS_AT_ONCE):
        offset = max(0, done - left)
        block = costs.substitutions(
            reference[done : done + _ROWS_AT_ONCE], hypothesis[offset : done + _ROWS_AT_ONCE + right]
        )
        for j, substitutions in enumerate((block * _UNIT + 0.5).astype(np.int64) - _UNIT, done + 1):
            low, high = max(0, j - left), min(len(hypothesis), j + right) + 1
            first = max(1, low)
            by_pair = np.full(high - low, _NEVER)
            by_pair[first - low :] = (
                row[first - 1 : high - 1] + substitutions[first - 1 - offset : high - 1 - offset]
            )
            cells = np.minimum.accumulate(np.minimum(by_pair, row[low:high] + _UNIT))
            inserted = np.zeros(high - low, dtype=np.bool_)
            np.equal(cells[1:], cells[:-1], out=inserted[1:])
            choices.append((np.packbits(cells == by_pair).tobytes(), np.packbits(inserted).tobytes()))
            row[low:high] = cells
    return choices
