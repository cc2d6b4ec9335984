"""The units that can be marked: words, punctuation marks, and the characters of scripts without spaces."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from hypref.text.words import MARKABLE_WORDS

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


def is_punctuation(word: str) -> bool:
    return unicodedata.category(word[0])[0] == "P"


@lru_cache(maxsize=1 << 14)
def pieces_of(word: str) -> tuple[str, ...]:
    """A word's runs of four letters, which an inflected form or a compound shares with it."""
    padded = f" {word} "
    return tuple(padded[at : at + _PIECE] for at in range(max(1, len(padded) - _PIECE + 1)))


@lru_cache(maxsize=1 << 15)
def _plain(word: str) -> str:
    """A word without its case, its Unicode form, or the style of its quotes and dashes."""
    return unicodedata.normalize("NFKC", word).casefold().translate(_LOOKALIKES) or word
