"""Pairs the lines of two files of unequal length, by finding where one of them lacks lines."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from hypref.text.words import WORDS
from hypref_server.files.document import Splice
from hypref_server.steps import Steps, take_stale

_SAMPLE, _SAMPLED_LINES, _SAMPLED_PAIRS = 1500, 300, 12  # the first in characters
_TAIL_LINES = 20
_SLIP_LINES = 2  # a file this much too short has more likely lost lines than stopped early
# Words in common that speak against the place of an Enter, further than the lines that it touched.
_OVERRULING_WORDS, _EDITED_LINES = 10, 2
_BLANK_WORDS = 3  # the overlap that it costs to pair a blank line with a written one


class Gap:
    """Where two files part: the first `at` lines are paired from the top and the rest from the bottom.

    `at` is the place that gives the most word overlap. The search takes a look at every line, so it
    runs in steps, and until it is done `at` is the caller's guess. If the files were `seen` to part
    there, by Enter, only clear evidence moves it.
    """

    def __init__(
        self,
        hypothesis: Sequence[str],
        reference: Sequence[str],
        counts: tuple[int, int],
        guess: int,
        seen: bool = False,
    ):
        self._hypothesis, self._reference = hypothesis, reference
        self.counts = counts
        self._pairs = min(counts)
        self.surplus = counts[0] - counts[1]  # lines that the hypothesis has too many, or too few if negative
        self._skip_hypothesis, self._skip_reference = max(self.surplus, 0), max(-self.surplus, 0)
        self.at = min(guess, self._pairs) if self.surplus else self._pairs
        self._seen = self.at if seen else None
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

    def seen_after(self, splice: Splice, is_enter: bool) -> int | None:
        """The line that Enter has made in the hypothesis, if that alone has parted the files."""
        start, removed, added = splice
        if abs(added - removed) != 1 or min(added, removed) > 1:
            return None
        if self.surplus:  # Enter once more, or one taken back
            is_beside = self._seen is not None and -1 <= start - self._seen <= self.surplus
            return self._seen if is_beside and self.surplus + added - removed > 0 else None
        return start + removed if is_enter else None

    def invalidate(self, indexes: range) -> None:
        """Makes `at` a guess again, after an edit to these lines of either side."""
        for index in indexes if self.surplus else ():
            for pair in (index, index - abs(self.surplus)):
                if 0 <= pair < self._pairs:
                    self._stale[pair], self.is_guess = 1, True

    def search(self) -> Steps[None]:
        """Moves `at` to the best place."""
        for pair in take_stale(self._stale):
            shorter, longer = self._hypothesis, self._reference
            if self.surplus > 0:
                shorter, longer = longer, shorter
            words, upper, lower = _word_set(shorter[pair]), longer[pair], longer[pair + abs(self.surplus)]
            self._gains[pair] = _overlap(words, upper) - _overlap(words, lower)
            yield
        if self.is_guess:
            self.at, self.is_guess = self._best(), False

    def is_cut_otherwise(self) -> bool:
        """Whether the files hold one text in other lines, and neither lacks any."""
        if not self._samples_are_cut_otherwise():  # asked first, since it does not read every line
            return False
        sides = zip((self._hypothesis, self._reference), self.counts, strict=True)
        shorter, longer = sorted(sum(map(len, texts[:count])) for texts, count in sides)
        return shorter > 0.6 * longer

    def _samples_are_cut_otherwise(self) -> bool:
        own, other, (count, other_count) = self._hypothesis, self._reference, self.counts
        alike = min(
            _shared(_start(own, count), _start(other, other_count)),
            _shared(_end(own, count), _end(other, other_count)),
        )
        if alike < 0.25:
            return False
        pairs = [(at, self.reference_index(at)) for at in range(0, count, count // _SAMPLED_PAIRS + 1)]
        paired = [
            _shared(own[at][:_SAMPLE], other[there][:_SAMPLE]) for at, there in pairs if there is not None
        ]
        if sum(paired) < 0.45 * alike * len(paired):
            return True
        # Else a line was joined to its neighbour, which then has its words.
        shorter, longer = (other, own) if self.surplus > 0 else (own, other)
        near, far = max(0, self.at - 1), self.at + abs(self.surplus)
        lost = _sample_words(_start(longer[self.at : far]))
        spare = _sample_words(_start(shorter[near : min(self.at + 1, self._pairs)]))
        spare -= _sample_words(
            _start([*longer[near : self.at], *longer[far : min(far + 1, max(self.counts))]])
        )
        return (lost & spare).total() > 0.5 * alike * lost.total()

    def _best(self) -> int:
        overlaps = np.concatenate([[0], np.cumsum(self._gains)])
        at = self._pairs - int(np.argmax(overlaps[::-1]))  # the last of equals
        if (seen := self._seen) is not None and (
            abs(at - seen) <= _EDITED_LINES or overlaps[at] - overlaps[seen] < _OVERRULING_WORDS
        ):
            return seen
        if self.surplus < 0 and at < self._pairs and self._ends_alike_by_chance(at):
            return self._pairs
        return at

    def _ends_alike_by_chance(self, at: int) -> bool:
        """Whether a draft's last lines, poor or half typed, are like the reference's last only by chance.

        The fewer they are, the more of their words it takes to believe that they belong there.
        """
        tail = range(max(at, self._pairs - _TAIL_LINES), self._pairs)
        size = sum(
            len(_word_set(self._hypothesis[pair]))
            + len(_word_set(self._reference[pair + self._skip_reference]))
            for pair in tail
        )
        gain = -2 * int(self._gains[at:].sum())
        if -self.surplus <= _SLIP_LINES:
            return len(tail) == 1 and gain < 0.25 * size
        return gain < (0.1 + 0.3 / len(tail)) * size


def _start(texts: Sequence[str], count: int = _SAMPLED_LINES) -> str:
    """The beginning of the first `count` texts, as one."""
    return " ".join([text[:_SAMPLE] for text in texts[: min(count, _SAMPLED_LINES)]])[:_SAMPLE]


def _end(texts: Sequence[str], count: int) -> str:
    """The end of the first `count` texts, as one."""
    return " ".join([text[-_SAMPLE:] for text in texts[max(0, count - _SAMPLED_LINES) : count]])[-_SAMPLE:]


def _sample_words(text: str) -> Counter[str]:
    return Counter(WORDS.split(text[:_SAMPLE].lower()))


@lru_cache(maxsize=64)  # each keystroke asks again
def _shared(one: str, other: str) -> float:
    """The share of the longer text's words that the other has."""
    words, others = _sample_words(one), _sample_words(other)
    return (words & others).total() / max(1, words.total(), others.total())


def _overlap(words: set[str], other: str) -> int:
    return -_BLANK_WORDS if words and not other.strip() else len(words & _word_set(other))


def _word_set(text: str) -> set[str]:
    return set(WORDS.split(text.lower()))
