"""Words and lengths that can be compared across scripts, whatever tokeniser the metrics use."""

import re
from functools import lru_cache

import regex

from hypref.text.scripts import UNSPACED_RANGES
from hypref_server.checks.reading.markup import placeholders, without_markup

Span = tuple[int, int]

# Thai to Tibetan, Myanmar, Khmer, kana and Han: each character counts as a word of its own.
UNSPACED = UNSPACED_RANGES
_FIRST_UNSPACED = "\u0e00"
_UNSPACED = re.compile(f"[{UNSPACED}]")
_WORD = regex.compile(rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}]]+|[{UNSPACED}]", regex.V1)
_ASCII_WORD = re.compile("[A-Za-z0-9]+")

# How many more Latin letters it takes to say what one character of these scripts says.
_DENSE_SCRIPTS = [
    (re.compile("[\u3400-\u9fff]+"), 2.3),  # Han
    (re.compile("[\u3041-\u30ff]+"), 0.8),  # kana
    (re.compile("[\uac00-\ud7a3\u1200-\u137f]+"), 1.2),  # Hangul, Ethiopic
    (re.compile("[\u05d0-\u05ea\u0621-\u064a]+"), 0.3),  # Hebrew, Arabic
]
_DENSE = re.compile("[\u05d0-\u064a\u1200-\u137f\u3041-\ud7a3]")


@lru_cache(maxsize=16)  # several checks ask about the same few texts in turn
def words(text: str) -> tuple[str, ...]:
    """In lower case, without punctuation."""
    if text.isascii():
        return tuple(_ASCII_WORD.findall(text.lower()))
    if _UNSPACED.search(text):
        return tuple(map(str.lower, _WORD.findall(text)))
    found: list[str] = []
    for chunk in text.split():  # the same words, several times sooner
        found += _words_of_chunk(chunk)
    return tuple(found)


@lru_cache(maxsize=1 << 15)
def _words_of_chunk(chunk: str) -> tuple[str, ...]:
    return tuple(map(str.lower, _WORD.findall(chunk)))


@lru_cache(maxsize=4)
def word_spans(text: str) -> tuple[Span, ...]:
    """Where each of `words` stands."""
    return tuple(match.span() for match in _WORD.finditer(text))


def has_words(text: str) -> bool:
    return _WORD.search(text) is not None


def is_unspaced(word: str) -> bool:
    return word >= _FIRST_UNSPACED and _UNSPACED.match(word) is not None


def last_word(text: str) -> Span:
    """Where to mark something that a line lacks."""
    end = len(text.rstrip())
    tail = text[max(0, end - 30) : end].split()[-1] if end else ""
    return end - (min(len(tail), 3) if _UNSPACED.search(tail) else len(tail)), end


def size(text: str) -> float:
    """About how many characters the text would have in Latin letters. Any placeholder is a short word."""
    text = " ".join(without_markup(text).split()) + "word" * len(placeholders(text))
    if text.isascii() or not _DENSE.search(text):
        return len(text)
    return len(text) + sum(more * len("".join(script.findall(text))) for script, more in _DENSE_SCRIPTS)
