"""The n-grams of many texts as arrays, and in how many segments each occurs."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Keys = NDArray[np.uint64]
Integers = NDArray[np.int64]

ORDERS = 4
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_TEXTS_AT_ONCE = 512


class Ngrams(NamedTuple):
    """An entry for each distinct n-gram of each text, sorted by key and then by text.

    A key is a 64-bit hash. Among five million n-grams, the odds that any two share one are about 1 in 10⁶.
    """

    keys: Keys
    texts: Integers
    orders: Integers  # from 0
    starts: Integers  # where it first occurs, counting words through all the texts
    counts: Integers


def count_ngrams(texts: Sequence[Sequence[str]]) -> Ngrams:
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    words = word_keys(list(chain.from_iterable(texts)))
    owners = np.repeat(np.arange(len(texts)), lengths)
    room = np.repeat(lengths.cumsum(), lengths) - np.arange(len(words))
    rolling, all_keys, all_places = words, [words], [np.arange(len(words)) * ORDERS]
    for order in range(1, ORDERS):
        rolling = rolling[:-1] * _MULTIPLIER + words[order:]
        fitting = np.flatnonzero(room > order)
        all_keys.append(rolling[fitting])
        all_places.append(fitting * ORDERS + order)
    keys, places = np.concatenate(all_keys), np.concatenate(all_places)

    # Two quick sorts beat one stable sort: the second orders the places within each key.
    ranking = keys.argsort()
    keys = keys[ranking]
    bits = (len(words) * ORDERS).bit_length()
    places = np.sort(changes(keys).cumsum() << bits | places[ranking]) & (1 << bits) - 1
    starts = places // ORDERS
    first = np.flatnonzero(changes(keys, owners[starts]))
    starts = starts[first]
    counts = np.diff(first, append=len(keys))
    return Ngrams(keys[first], owners[starts], places[first] - starts * ORDERS, starts, counts)


def word_keys(words: Sequence[str]) -> Keys:
    return np.frombuffer(b"".join(map(_digest, words)), dtype="<u8")


@lru_cache(maxsize=1 << 16)
def _digest(word: str) -> bytes:
    """Python's own hash differs between processes, and sums would then round differently."""
    from hashlib import blake2b

    return blake2b(word.encode("utf-8", "surrogatepass"), digest_size=8).digest()


def changes(*columns: Keys | Integers) -> NDArray[np.bool_]:
    """True at the first row, and wherever any column differs from the row before."""
    changed = np.zeros(len(columns[0]), dtype=np.bool_)
    changed[:1] = True
    for column in columns:
        changed[1:] |= column[1:] != column[:-1]
    return changed


class DocumentFrequencies:
    """For each n-gram, the number of segments that have it in any of their texts.

    The counts lie in sorted runs, each under half as long as the one before, and add up across them.
    So an edit adds a short run instead of moving millions of entries.
    """

    def __init__(self) -> None:
        self.segments = 0
        self._runs: list[tuple[Keys, Integers]] = []
        self._waiting: list[tuple[list[str], int, int]] = []  # a text, its segment's number, the sign

    def add(self, texts: Sequence[list[str]], sign: int) -> None:
        """One segment joins (1) or leaves (-1)."""
        self.segments += sign
        number = len(self._waiting)
        self._waiting += [(text, number, sign) for text in texts]
        if len(self._waiting) >= _TEXTS_AT_ONCE:
            self._count_waiting()

    def look_up(self, keys: Keys) -> Integers:
        """Fastest if the keys are sorted."""
        self._count_waiting()
        found = np.zeros(len(keys), dtype=np.int64)
        for known, counts in self._runs:
            places = known[:-1].searchsorted(keys)
            found += counts[places] * (known[places] == keys)
        return found

    def _count_waiting(self) -> None:
        if not self._waiting:
            return
        texts, numbers, signs = zip(*self._waiting, strict=True)
        self._waiting = []
        ngrams = count_ngrams(texts)
        once = changes(ngrams.keys, np.array(numbers)[ngrams.texts])
        keys, counts = _summed(ngrams.keys[once], np.array(signs)[ngrams.texts[once]])
        while self._runs and 2 * len(keys) >= len(self._runs[-1][0]):
            earlier_keys, earlier_counts = self._runs.pop()
            keys, counts = np.concatenate([earlier_keys, keys]), np.concatenate([earlier_counts, counts])
            ranking = keys.argsort(kind="stable")  # which merges two sorted halves in one pass
            keys, counts = _summed(keys[ranking], counts[ranking])
        if len(keys):
            self._runs.append((keys, counts))


def _summed(keys: Keys, counts: Integers) -> tuple[Keys, Integers]:
    """Each of the sorted keys once, unless its counts cancel."""
    first = np.flatnonzero(changes(keys))
    sums = np.add.reduceat(counts, first)
    return keys[first[sums != 0]], sums[sums != 0]
