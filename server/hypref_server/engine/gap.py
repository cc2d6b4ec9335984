"""Pairs the lines of two files of unequal length around one gap."""

from collections.abc import Sequence

import numpy as np

from hypref_server.project.pairing.content import word_set
from hypref_server.steps import Steps, take_stale

_TAIL_LINES = 20
_SLIP_LINES = 2  # a file this much too short has more likely lost lines than stopped early


class Gap:
    """Where two files part: the first `at` lines are paired from the top and the rest from the bottom.

    `at` is the place that gives the most word overlap. The search takes a look at every line, so it
    runs in steps, and until it is done `at` is the caller's guess.
    """

    def __init__(
        self, hypothesis: Sequence[str], reference: Sequence[str], counts: tuple[int, int], guess: int
    ):
        self._hypothesis, self._reference = hypothesis, reference
        self.counts = counts
        self._pairs = min(counts)
        self.surplus = counts[0] - counts[1]  # lines that the hypothesis has too many, or too few if negative
        self._skip_hypothesis, self._skip_reference = max(self.surplus, 0), max(-self.surplus, 0)
        self.at = min(guess, self._pairs) if self.surplus else self._pairs
        searched = self._pairs if self.surplus else 0
        # For each pair, how much more it overlaps when taken from the top than from the bottom.
        self._gains = np.zeros(searched, dtype=np.int64)
        self._stale = bytearray(b"\1" * searched)
        self.is_guess = searched > 0

    @property
    def stops_early(self) -> bool:
        return self.surplus < 0 and self.at == self._pairs

    def reference_index(self, index: int) -> int | None:
        return self._across(index, self.counts[0], self._skip_hypothesis, -self.surplus)

    def hypothesis_index(self, index: int) -> int | None:
        return self._across(index, self.counts[1], self._skip_reference, self.surplus)

    def _across(self, index: int, count: int, skipped: int, shift: int) -> int | None:
        if index < self.at:
            return index
        return index + shift if self.at + skipped <= index < count else None

    def invalidate(self, indexes: range) -> None:
        """Makes `at` a guess again, after an edit to these lines of either side."""
        for index in indexes if self.surplus else ():
            for pair in (index, index - abs(self.surplus)):
                if 0 <= pair < self._pairs:
                    self._stale[pair], self.is_guess = 1, True

    def search(self) -> Steps[None]:
        """Moves `at` to the best place."""
        for pair in take_stale(self._stale):
            top = self._hypothesis[pair], self._reference[pair]
            bottom = (
                self._hypothesis[pair + self._skip_hypothesis],
                self._reference[pair + self._skip_reference],
            )
            kept, upper, lower = (
                (top[1], top[0], bottom[0]) if self.surplus > 0 else (top[0], top[1], bottom[1])
            )
            words = word_set(kept)
            self._gains[pair] = len(words & word_set(upper)) - len(words & word_set(lower))
            yield
        if self.is_guess:
            self.at, self.is_guess = self._best(), False

    def _best(self) -> int:
        overlaps = np.concatenate([[0], np.cumsum(self._gains)])
        at = self._pairs - int(np.argmax(overlaps[::-1]))  # the last of equals
        if self.surplus < 0 and at < self._pairs and self._ends_alike_by_chance(at):
            return self._pairs
        return at

    def _ends_alike_by_chance(self, at: int) -> bool:
        """Whether a draft's last lines, poor or half typed, are like the reference's last only by chance.

        The fewer they are, the more of their words it takes to believe that they belong there.
        """
        tail = range(max(at, self._pairs - _TAIL_LINES), self._pairs)
        size = sum(
            len(word_set(self._hypothesis[pair]))
            + len(word_set(self._reference[pair + self._skip_reference]))
            for pair in tail
        )
        gain = -2 * int(self._gains[at:].sum())
        if -self.surplus <= _SLIP_LINES:
            return len(tail) == 1 and gain < 0.25 * size
        return gain < (0.1 + 0.3 / len(tail)) * size
