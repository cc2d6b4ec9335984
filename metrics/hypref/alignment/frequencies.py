"""The n-grams of many texts as arrays, and in how many segments each occurs."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hypref.text.code_points import BASE, code_points, token_hashes

Keys = NDArray[np.uint64]
Integers = NDArray[np.int64]

ORDERS = 4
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
    rolling, all_keys, all_starts = words, [words], [np.arange(len(words))]
    for order in range(1, ORDERS):
        rolling = rolling[:-1] * np.uint64(BASE) + words[order:]
        fitting = np.flatnonzero(room > order)
        all_keys.append(rolling[fitting])
        all_starts.append(fitting)
    orders = np.repeat(np.arange(ORDERS), list(map(len, all_keys)))

    keys, ranking = sort_stably(np.concatenate(all_keys))
    starts = np.concatenate(all_starts).take(ranking)
    owners = owners.take(starts)
    first = np.flatnonzero(changes(keys, owners))
    counts = np.diff(first, append=len(keys))
    return Ngrams(keys[first], owners[first], orders.take(ranking[first]), starts[first], counts)


def sort_stably(keys: Keys) -> tuple[Keys, Integers]:
    """The keys in order, and where each stood.

    Sorting is several times as fast as ranking, so each key carries its index in place of its last bits.
    """
    mask = np.uint64((1 << len(keys).bit_length()) - 1)
    ranking = (np.sort(keys & ~mask | np.arange(len(keys), dtype=np.uint64)) & mask).view(np.int64)
    ranked = keys.take(ranking)
    if (ranked[1:] < ranked[:-1]).any():  # two keys differ only in those bits
        ranking = ranking[ranked.argsort(kind="stable")]
        ranked = keys.take(ranking)
    return ranked, ranking


def word_keys(words: Sequence[str]) -> Keys:
    lengths = np.fromiter(map(len, words), np.int64, len(words))
    stops = lengths.cumsum() + 1
    return token_hashes(code_points(" " + "".join(words)), stops - lengths, stops)


def changes(*columns: Keys | Integers) -> NDArray[np.bool_]:
    """A mask that is true at the first row, and wherever any column differs from the row before."""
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
        """Counts one segment's texts in (`sign` 1) or out (-1)."""
        self.segments += sign
        number = len(self._waiting)
        self._waiting += [(text, number, sign) for text in texts]
        if len(self._waiting) >= _TEXTS_AT_ONCE:
            self._count_waiting()

    def look_up(self, keys: Keys) -> Integers:
        """How many segments have each of these n-grams. Fastest if the keys are sorted."""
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
