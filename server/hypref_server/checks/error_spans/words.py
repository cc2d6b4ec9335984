"""The units that can be marked: words, punctuation marks, and the characters of scripts without spaces."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from hypref.text.patterns import unicode_pattern
from hypref.text.scripts import UNSPACED

Pair = tuple[str, str]

_LETTER = rf"(?:(?=[[\p{{L}}\p{{N}}]--[{UNSPACED}ー]])\X)"
_INNER = rf"(?:['’\u00ad](?={_LETTER})|(?<=\d)[.,](?=\d))"  # as in don't and 1,000.5
_LOANWORD = r"(?:(?=[\p{Katakana}ー]|(?<=[\p{Katakana}ー])・\p{Katakana})\X){1,40}"  # in Japanese
# Whole graphemes. An endless word is cut up, since it would fit no budget.
_WORD = rf"(?V1){_LETTER}(?:{_LETTER}|{_INNER}){{0,39}}|{_LOANWORD}|(?![\p{{Cf}}\p{{M}}])\X"
_LOOKALIKES = str.maketrans(
    dict.fromkeys("“”„«»「」『』", '"')
    | dict.fromkeys("‘’‚", "'")
    | dict.fromkeys("‐–—", "-")
    | dict.fromkeys("\u00ad\u200c\u200d")
)
_SHORT_CHUNK = 24  # characters; a longer one is unlikely to recur
_PIECE = 4


def placed_words(text: str) -> tuple[list[str], list[tuple[int, int]]]:
    """The words as they are compared, and where each stands."""
    words: list[str] = []
    spans: list[tuple[int, int]] = []
    at = 0
    for chunk in text.split():
        at = text.index(chunk, at)
        own, places = _read(chunk)
        words += own
        spans += [(at + start, at + end) for start, end in places]
        at += len(chunk)
    return words, spans


def words_of(text: str) -> list[str]:
    words: list[str] = []
    for chunk in text.split():
        is_short = len(chunk) <= _SHORT_CHUNK
        words += _read_short(chunk)[0] if is_short else map(_plain, unicode_pattern(_WORD).findall(chunk))
    return words


def pairs_of(words: Sequence[str]) -> list[Pair]:
    """One more than there are words: the ends of the line count as neighbours."""
    return list(pairwise(("", *words, "")))


def is_punctuation(word: str) -> bool:
    return unicodedata.category(word[0])[0] == "P"


@lru_cache(maxsize=1 << 14)
def pieces_of(word: str) -> tuple[str, ...]:
    """Its runs of four letters, which an inflected form or a compound shares with it."""
    padded = f" {word} "
    return tuple(padded[at : at + _PIECE] for at in range(max(1, len(padded) - _PIECE + 1)))


def _read(chunk: str) -> tuple[tuple[str, ...], tuple[tuple[int, int], ...]]:
    return (_read_short if len(chunk) <= _SHORT_CHUNK else _read_any)(chunk)


def _read_any(chunk: str) -> tuple[tuple[str, ...], tuple[tuple[int, int], ...]]:
    found = list(unicode_pattern(_WORD).finditer(chunk))
    return tuple(_plain(word[0]) for word in found), tuple(word.span() for word in found)


_read_short = lru_cache(maxsize=1 << 14)(_read_any)


@lru_cache(maxsize=1 << 13)
def _plain(word: str) -> str:
    """Case, Unicode form and the style of quotes and dashes make no difference."""
    return unicodedata.normalize("NFKC", word).casefold().translate(_LOOKALIKES) or word
