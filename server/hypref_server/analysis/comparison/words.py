"""Text cut into what a reader would call words and marks, whatever tokens the metrics use."""

from collections.abc import Sequence
from dataclasses import replace

import regex

from hypref.text.excerpts import shorten
from hypref.text.rules import TokenRules
from hypref.text.scripts import choose_tokenizer

_NO_WORD_BREAKS = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}\u200c\u200d]--[\p{{Han}}\p{{Hiragana}}\p{{Katakana}}{_NO_WORD_BREAKS}]]"
# Apostrophes, hyphens and Hebrew's abbreviation marks stand inside words; points and commas inside numbers.
_WORD = rf"""{_LETTER}+(?:(?:['’\-־׳״]|(?<=\p{{Hebrew}})"|(?<=\d)[.,:](?=\d)){_LETTER}+)*"""
_REST = rf"\p{{Katakana}}[\p{{Katakana}}ー]*|\p{{Hiragana}}+|{_WORD}|(?=[^\s\p{{C}}])\X"
_PIECES = regex.compile(_REST, regex.V1)
# A change of script is a fair guess at a Japanese word's end. Chinese has none, so it goes by characters.
_JAPANESE_PIECES = regex.compile(rf"\p{{Han}}+|{_REST}", regex.V1)
_LETTER_OR_DIGIT = regex.compile(r"[\p{L}\p{N}]")
_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}\p{Bidi_Class=AN}]")
_ISOLATE, _END_ISOLATE = "\u2068", "\u2069"


class WordCutter:
    """Follows the pair's choices of case and normalisation."""

    def __init__(self, rules: TokenRules, references: Sequence[str]) -> None:
        fitting = choose_tokenizer(references)
        self.spaced = fitting == "13a"
        self._rules = replace(rules, tokenize="none")
        self._pattern = _JAPANESE_PIECES if fitting == "char" else _PIECES

    def pieces(self, text: str) -> list[str]:
        pieces: list[str] = []
        for stretch in self._rules.tokens(text):
            pieces += [stretch] if stretch.isascii() and stretch.isalnum() else self._pattern.findall(stretch)
        return pieces

    def join(self, pieces: Sequence[str]) -> str:
        return " ".join(pieces) if self.spaced or all(map(str.isascii, pieces)) else "".join(pieces)


def is_word(piece: str) -> bool:
    return piece.isalnum() or _LETTER_OR_DIGIT.search(piece) is not None


def quote_word(word: str) -> str:
    """Isolated if it reads from right to left, or it would turn round the arrows and figures beside it."""
    word = shorten(word, 30)
    return f"“{_ISOLATE}{word}{_END_ISOLATE}”" if _RIGHT_TO_LEFT.search(word) else f"“{word}”"


def without_isolates(label: str) -> str:
    return label.replace(_ISOLATE, "").replace(_END_ISOLATE, "")
