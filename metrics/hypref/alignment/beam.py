"""Edit distance within Tercom's beam: only the cells near the table's diagonal may be used."""

import math
from collections.abc import Iterator

from hypref.alignment.distance_rows import place_masks

BEAM = 25

# As in `distance_rows`, the first cell and the masks of rises and falls, but of the cells in the beam alone.
BeamRow = tuple[int, int, int]


class Beam:
    """Tercom's banded table of edit distances to one reference.

    Row i is for the first i words of a hypothesis. Each character of these strings stands for a word.
    """

    def __init__(self, hypothesis_length: int, reference: str) -> None:
        self._reference = reference
        self._places = place_masks(reference)
        columns = len(reference) + 1
        slope = len(reference) / hypothesis_length if hypothesis_length else 1
        reach = math.ceil(slope / 2 + BEAM) if slope > 2 * BEAM else BEAM
        centres = [int(row * slope) for row in range(hypothesis_length + 1)]
        self._lows = [centre - reach if centre > reach else 0 for centre in centres]
        self._highs = [centre + reach if centre + reach < columns else columns for centre in centres]
        self._highs[-1] = columns
        self._highs[0] = self._highs[min(1, hypothesis_length)]

    def table(self, hypothesis: str) -> list[BeamRow]:
        top = 0, (1 << self._highs[0] - 1) - 1, 0
        return [top, *self._rows_after(top, 0, hypothesis)]

    def changed_table(
        self, table: list[BeamRow], hypothesis: str, start: int, end: int
    ) -> tuple[list[BeamRow], int]:
        """The rows from `start + 1` for a hypothesis that changed in `start..end`, and the distance saved.

        They stop where a row has its old shape again, since all later ones then differ by the same amount.
        """
        rows = []
        for index, row in enumerate(self._rows_after(table[start], start, hypothesis), start + 1):
            rows.append(row)
            if index >= end and row[1:] == table[index][1:]:
                return rows, table[index][0] - row[0]
        return rows, distance(table[-1]) - distance(rows[-1])

    def _rows_after(self, row: BeamRow, done: int, hypothesis: str) -> Iterator[BeamRow]:
        """The rows of the table for further words of the hypothesis.

        Leaving the beam gains nothing if no word may match outside it, so those matches are masked.
        """
        first, rises, falls = row
        places, lows, highs = self._places, self._lows, self._highs
        low, high = lows[done], highs[done]
        for index in range(done + 1, len(hypothesis) + 1):
            dropped = lows[index] - low
            everything = (1 << highs[index] - 1 - low) - 1
            equal = places.get(hypothesis[index - 1], 0) >> low & everything
            if highs[index] > high:
                rises |= everything & -1 << high - 1 - low
                equal &= (1 << high - low) - 1
                high = highs[index]
            if dropped > 1:
                equal &= -1 << dropped - 1
            same_as_diagonal = (((equal & rises) + rises) ^ rises) | equal | falls
            grew = (falls | ~(same_as_diagonal | rises)) << 1 | 1
            rises = ((same_as_diagonal & rises) << 1 | ~(same_as_diagonal | grew)) & everything
            falls = same_as_diagonal & grew & everything
            first += 1
            if dropped:
                left = (1 << dropped) - 1
                first += (rises & left).bit_count() - (falls & left).bit_count()
                rises, falls, low = rises >> dropped, falls >> dropped, low + dropped
            yield first, rises, falls

    def path(self, table: list[BeamRow], hypothesis: str) -> str:
        """The cheapest edits, a letter a step: match, substitution, insertion, deletion.

        Ties go in that order, from the end.
        """
        reference, lows, highs = self._reference, self._lows, self._highs
        i, j = len(hypothesis), len(reference)
        cost = distance(table[-1])
        steps = []
        while i and j:
            low, high = lows[i - 1], highs[i - 1]
            if hypothesis[i - 1] == reference[j - 1] and low < j <= high:
                steps.append("m")
                i, j = i - 1, j - 1
                continue
            cost -= 1
            if low < j <= high and _cell(table[i - 1], j - 1 - low) == cost:
                steps.append("s")
                i, j = i - 1, j - 1
            elif j < high and _cell(table[i - 1], j - low) == cost:
                steps.append("i")
                i -= 1
            else:
                steps.append("d")
                j -= 1
        return "i" * i + "d" * j + "".join(reversed(steps))


def distance(last_row: BeamRow) -> int:
    first, rises, falls = last_row
    return first + rises.bit_count() - falls.bit_count()


def _cell(row: BeamRow, index: int) -> int:
    first, rises, falls = row
    left = (1 << index) - 1
    return first + (rises & left).bit_count() - (falls & left).bit_count()
