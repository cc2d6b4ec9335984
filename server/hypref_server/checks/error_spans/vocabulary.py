"""The words that can be marked, and which are usual in the file's language, as far as its references tell."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, pairwise
from sys import intern
from typing import Any, NamedTuple

from hypref.text.words import MARKABLE_WORDS, is_unspaced

Bigram = tuple[str, str]

_LOOKALIKES = str.maketrans(
    dict.fromkeys("“”„«»「」『』", '"')
    | dict.fromkeys("‘’‚", "'")
    | dict.fromkeys("‐–—", "-")
    | dict.fromkeys("\u00ad\u200c\u200d")
)
_PIECE = 4


def words_of(text: str) -> list[str]:
    """A text's words and punctuation marks, in the form in which they are compared."""
    return list(map(_plain, MARKABLE_WORDS.split(text)))


def pairs_of(words: Sequence[str]) -> list[Bigram]:
    """The bigrams of a line, whose ends count as neighbours, so one more than there are words."""
    return list(pairwise(("", *words, "")))


@lru_cache(maxsize=1 << 14)
def pieces_of(word: str) -> tuple[str, ...]:
    """A word's runs of four letters, which an inflected form or a compound shares with it."""
    padded = f" {word} "
    # Interned, since the words in the cache share most of theirs.
    return tuple([intern(padded[at : at + _PIECE]) for at in range(max(1, len(padded) - _PIECE + 1))])


@lru_cache(maxsize=1 << 15)
def _plain(word: str) -> str:
    """A word without its case, its Unicode form, or the style of its quotes and dashes."""
    return unicodedata.normalize("NFKC", word).casefold().translate(_LOOKALIKES) or word


SAMPLE_CHARACTERS = 60_000  # about what the model was trained with
_BOND = 0.15  # the share of the rarer character's uses in which the two stand together


class Vocabulary(NamedTuple):
    """The pieces of words that the references use."""

    pieces: frozenset[str] = frozenset()  # runs of letters
    bonds: frozenset[Bigram] = frozenset()  # characters that form a word, in a script without spaces

    def __xor__(self, other: "Vocabulary") -> "Vocabulary":
        return Vocabulary(self.pieces ^ other.pieces, self.bonds ^ other.bonds)

    def __or__(self, other: "Vocabulary") -> "Vocabulary":
        return Vocabulary(self.pieces | other.pieces, self.bonds | other.bonds)

    def bears_on(self, text: str) -> bool:
        words = words_of(text)
        pieces = chain.from_iterable(map(pieces_of, words))
        return not (self.pieces.isdisjoint(pieces) and self.bonds.isdisjoint(pairwise(words)))


class WordCounts:
    """Counts a sample of the references. A recount reads only the texts that have changed."""

    def __init__(self) -> None:
        self._texts: set[str] = set()
        self._words: Counter[str] = Counter()
        self._pairs: Counter[Bigram] = Counter()

    def recount(self, references: Iterable[str]) -> bool:
        """Counts a new sample of the references. Returns whether it differs from the last."""
        earlier, self._texts = self._texts, _sample(references)
        for texts, change in ((self._texts - earlier, Counter.update), (earlier - self._texts, _take_away)):
            for words in map(words_of, texts):
                change(self._words, words)
                change(self._pairs, _unspaced_pairs(words))
        return earlier != self._texts

    def vocabulary(self) -> Vocabulary:
        words = self._words
        bonds = (
            pair
            for pair, count in self._pairs.items()
            if count > 1 and count >= _BOND * min(words[pair[0]], words[pair[1]])
        )
        return Vocabulary(frozenset(chain.from_iterable(map(pieces_of, words))), frozenset(bonds))


def _sample(references: Iterable[str]) -> set[str]:
    sample, room = set(), SAMPLE_CHARACTERS
    for text in references:
        sample.add(text[:room])
        room -= len(text) + 1
        if room <= 0:
            break
    return sample


def _unspaced_pairs(words: Sequence[str]) -> list[Bigram]:
    return [pair for pair in pairwise(words) if is_unspaced(pair[0]) and is_unspaced(pair[1])]


def _take_away(counts: Counter[Any], units: Iterable[Any]) -> None:
    for unit in units:
        counts[unit] -= 1
        if not counts[unit]:
            del counts[unit]
