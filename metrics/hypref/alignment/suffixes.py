"""Equal stretches of two long lists of words, found without trying each pair of places."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Indexes = NDArray[np.int64]


class Suffixes:
    """The suffixes of a hypothesis and a reference, ranked so that equal stretches can be found.

    Places count through the hypothesis, an end mark, the reference and another end mark.
    """

    def __init__(self, hypothesis: Sequence[str], reference: Sequence[str]) -> None:
        ids: dict[str | int, int] = {}
        words: list[str | int] = [*hypothesis, 0, *reference, 1]
        ranks = np.array([ids.setdefault(word, len(ids)) for word in words], dtype=np.int64)
        self.size = len(words)
        self.reference_start = len(hypothesis) + 1
        # `_ranks[k]` numbers the stretches of 2**k words. Doubling ends when no two are equal.
        self._ranks = [ranks]
        while ranks.max() + 1 < self.size:
            half = 1 << (len(self._ranks) - 1)
            following = np.concatenate([ranks[half:], np.zeros(half, dtype=np.int64)])
            ranks = np.unique(ranks * self.size + following, return_inverse=True)[1]
            self._ranks.append(ranks)
        self.longest_repeat = (1 << (len(self._ranks) - 1)) - 1  # at most

    def names(self, places: Indexes, length: int) -> Indexes:
        """Numbers that are equal where the `length` words from these places on are."""
        level = length.bit_length() - 1
        ranks = self._ranks[level]
        return ranks[places] * self.size + ranks[places + length - (1 << level)]

    def in_order(self) -> tuple[Indexes, Indexes]:
        """The places, sorted by what follows them, and how many words each shares with the next."""
        places = np.argsort(self._ranks[-1])
        shared = np.zeros(self.size - 1, dtype=np.int64)
        for level, ranks in reversed(list(enumerate(self._ranks))):
            shared += (ranks[places[:-1] + shared] == ranks[places[1:] + shared]) * (1 << level)
        return places, shared
