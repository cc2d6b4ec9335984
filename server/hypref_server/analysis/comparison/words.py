"""Text cut into what a reader would call words and marks, whatever tokens the metrics use."""

from collections.abc import Sequence
from dataclasses import replace

import regex

from hypref.text.excerpts import shorten
from hypref.text.rules import TokenRules
from hypref.text.words import COMPOUND_WORDS, JAPANESE_COMPOUND_WORDS, choose_tokenizer

_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}\p{Bidi_Class=AN}]")
_ISOLATE, _END_ISOLATE = "\u2068", "\u2069"


class WordCutter:
    """Follows the pair's choices of case and normalisation."""

    def __init__(self, rules: TokenRules, references: Sequence[str]) -> None:
        fitting = choose_tokenizer(references)
        self.spaced = fitting == "13a"
        self._rules = replace(rules, tokenize="none")
        self._policy = JAPANESE_COMPOUND_WORDS if fitting == "char" else COMPOUND_WORDS

    def pieces(self, text: str) -> list[str]:
        return self._policy.split(self._rules.rewrite(text))

    def join(self, pieces: Sequence[str]) -> str:
        return " ".join(pieces) if self.spaced or all(map(str.isascii, pieces)) else "".join(pieces)


def quote_word(word: str) -> str:
    """Isolated if it reads from right to left, or it would turn round the arrows and figures beside it."""
    word = shorten(word, 30)
    return f"“{_ISOLATE}{word}{_END_ISOLATE}”" if _RIGHT_TO_LEFT.search(word) else f"“{word}”"


def without_isolates(label: str) -> str:
    return label.replace(_ISOLATE, "").replace(_END_ISOLATE, "")
