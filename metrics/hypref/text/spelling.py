"""Texts written with one character for each token. Such strings are quick to compare, search and count."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import count, islice

from hypref.text.rules import TokenRules

# Each token and its lower case take a code point, of which there are 1.1 million.
MOST_CHARACTERS = 450_000  # in the texts that are spelt between two calls of `make_room`
_MOST_WORDS = 100_000


class Speller(dict[str, str]):
    """Equal tokens get equal characters in all that one speller spells.

    It maps each word to its spelling, so that a known word costs no call into Python.
    """

    def __init__(self, rules: TokenRules) -> None:
        self._rules = rules
        self._lowercase = rules.lowercase
        self._keeps_plain_words = rules.keeps_plain_words
        self._splits_off_stops = rules.splits_off_stops
        self._start_again()

    def make_room(self) -> None:
        """May forget all that it knows, after which texts are spelt differently."""
        if max(len(self), len(self._letters)) > _MOST_WORDS:
            self._start_again()

    def spell(self, texts: Iterable[str]) -> list[str]:
        """Where no rule looks past white space, each distinct word is tokenised only once."""
        if not self._rules.works_by_word:
            return list(map(self._spell_whole, texts))
        word, whole = self.__getitem__, self._spell_whole
        return [whole(text) if "\n" in text else "".join(map(word, text.split())) for text in texts]

    def lower(self, spelt: Iterable[str]) -> list[str]:
        new = list(islice(self._letters, len(self._lower_letters), None))
        self._lower_letters += [self._letters[token.lower()] for token in new]
        return [text.translate(self._lower_letters) for text in spelt]

    def __missing__(self, word: str) -> str:
        cased = word.lower() if self._lowercase else word
        if self._keeps_plain_words and cased.isalnum():
            spelt = self._letters[cased]
        elif self._splits_off_stops and word[-1] in ".,!?" and word[:-1].isalnum():
            spelt = self[word[:-1]] + self[word[-1]]
        else:
            spelt = self._spell_whole(word)
        self[word] = spelt
        return spelt

    def _spell_whole(self, text: str) -> str:
        return "".join(map(self._letters.__getitem__, self._rules.tokens(text)))

    def _start_again(self) -> None:
        self.clear()
        self._letters: dict[str, str] = defaultdict(map(chr, count()).__next__)
        self._lower_letters: list[str] = []  # by code point
