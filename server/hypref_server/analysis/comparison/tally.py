"""How often something happens in each of two systems, and on which lines they differ."""

import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping
from typing import Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)


class Tally(Generic[Key]):
    def __init__(self) -> None:
        self.baseline: Counter[Key] = Counter()
        # A segment stands here once for each time that the system has the key more, or fewer, times.
        self.more: dict[Key, array[int]] = defaultdict(lambda: array("i"))
        self.fewer: dict[Key, array[int]] = defaultdict(lambda: array("i"))

    def add(self, segment: int, baseline: Mapping[Key, int], system: Mapping[Key, int]) -> None:
        self.baseline.update(baseline)
        if baseline == system:
            return
        for key, count in system.items():
            if (surplus := count - baseline.get(key, 0)) > 0:
                self.more[key].extend([segment] * surplus)
        for key, count in baseline.items():
            if (lack := count - system.get(key, 0)) > 0:
                self.fewer[key].extend([segment] * lack)

    def change(self, key: Key) -> int:
        return len(self.more.get(key, ())) - len(self.fewer.get(key, ()))

    def system(self, key: Key) -> int:
        return self.baseline[key] + self.change(key)

    def is_clear(self, key: Key) -> bool:
        """Whether the lines agree on the direction: frequent words are both lost and gained by chance."""
        more, fewer = len(self.more.get(key, ())), len(self.fewer.get(key, ()))
        return more != fewer and (not more or not fewer or abs(more - fewer) >= 2 * math.sqrt(more + fewer))

    def segments(self, key: Key) -> list[int]:
        """Those that move the count the way it goes as a whole, the ones that move it most first."""
        return by_count((self.more if self.change(key) > 0 else self.fewer).get(key, ()))


def by_count(segments: Iterable[int]) -> list[int]:
    return [segment for segment, _ in Counter(segments).most_common()]
