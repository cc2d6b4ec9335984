"""Texts written with one character for each token. Such strings are quick to compare, search and count."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from hypref.text.rules import TokenRules

K = TypeVar("K")

# Each token and its lower case take a code point, of which there are 1.1 million.
MOST_CHARACTERS = 450_000  # in the texts that are spelt between two calls of `make_room`
_MOST_WORDS = 100_000


class _Memo(dict[K, str]):
    """Known keys are looked up without a call into Python."""

    def __init__(self, compute: Callable[[K], str]) -> None:
        self._compute = compute

    def __missing__(self, key: K) -> str:
        value = self[key] = self._compute(key)
        return value


class Speller:
    """Equal tokens get equal characters in all that one speller spells."""

    def __init__(self, rules: TokenRules) -> None:
        self._rules = rules
        self._tokens: list[str] = []  # by code point
        self._letters = _Memo(self._new_letter)
        self._words = _Memo(self._spell_word)
        self._lower_letters = _Memo[int](lambda code: self._letters[self._tokens[code].lower()])
        self._keeps_plain_words = rules.keeps_plain_words
        self._splits_off_stops = rules.splits_off_stops

    def make_room(self) -> None:
        """May forget all that it knows, after which texts are spelt differently."""
        if max(len(self._letters), len(self._words)) > _MOST_WORDS:
            for known in (self._tokens, self._letters, self._words, self._lower_letters):
                known.clear()

    def spell(self, texts: Iterable[str]) -> list[str]:
        """Where no rule looks past white space, each distinct word is tokenised only once."""
        if not self._rules.works_by_word:
            return list(map(self._spell_whole, texts))
        word, whole = self._words.__getitem__, self._spell_whole
        return [whole(text) if "\n" in text else "".join(map(word, text.split())) for text in texts]

    def lower(self, spelt: Iterable[str]) -> list[str]:
        return [text.translate(self._lower_letters) for text in spelt]

    def _spell_whole(self, text: str) -> str:
        return "".join(map(self._letters.__getitem__, self._rules.tokens(text)))

    def _spell_word(self, word: str) -> str:
        cased = word.lower() if self._rules.lowercase else word
        if self._keeps_plain_words and cased.isalnum():
            return self._letters[cased]
        if self._splits_off_stops and word[-1] in ".,!?" and word[:-1].isalnum():
            return self._words[word[:-1]] + self._words[word[-1]]
        return self._spell_whole(word)

    def _new_letter(self, token: str) -> str:
        self._tokens.append(token)
        return chr(len(self._tokens) - 1)
