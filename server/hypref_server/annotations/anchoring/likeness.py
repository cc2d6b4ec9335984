"""How alike two texts are, from 0 to 1."""

import math
import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

UNRELATED = 0.45  # sentences that have nothing to do with each other are seldom more alike than this
EXCERPT_END = 24
_COMPARED_END = 200
# Han and Hangul, which say more in fewer characters. An anchor's stored `rival` rests on this very class.
_IDEOGRAPH = re.compile("[\u3400-\u9fff\uac00-\ud7af]")

edit_likeness = Levenshtein.normalized_similarity


def comparable(text: str) -> str:
    """A text without what nobody can see: white space at the ends, and the normal form."""
    return unicodedata.normalize("NFC", text.strip())


def is_same_text(one: str, other: str) -> bool:
    return one == other or comparable(one) == comparable(other)


def is_distinctive(text: str) -> bool:
    """Whether a text is too long to come about twice by chance."""
    return len(text) >= 20 or len(text) + 2 * len(_IDEOGRAPH.findall(text)) >= 20


def excerpt(text: str) -> str:
    return _ends(text, EXCERPT_END)


def likeness(one: str, other: str) -> float:
    """How alike two texts are: by edit distance, or by n-grams, which outlast reordering and splitting."""
    one, other = _ends(one, _COMPARED_END), _ends(other, _COMPARED_END)
    first, second = _pieces(one), _pieces(other)
    shared = len(first & second) / math.sqrt((len(first) + 2) * (len(second) + 2))
    # The offset puts it on the same scale: unrelated sentences have 0.3 of their letters in line.
    return max(edit_likeness(one, other), 0.3 + 0.7 * shared)


def nearest_texts(texts: Sequence[str], among: range, text: str, least: float) -> list[int]:
    """A quick shortlist of the segments most like `text`, by edit distance alone."""
    start = max(0, among.start)
    choices = texts[start : max(0, among.stop)]
    if max(map(len, choices), default=0) > 2 * _COMPARED_END:
        choices = [_ends(choice, _COMPARED_END) for choice in choices]
    sought = _ends(text, _COMPARED_END)
    found = process.extract(sought, choices, scorer=edit_likeness, score_cutoff=least, limit=3)
    return [start + position for _, _, position in found]


@lru_cache(maxsize=256)
def _pieces(text: str) -> frozenset[str]:
    ideographs = _IDEOGRAPH.findall(text)
    text, size = f" {text.lower()} ", 2 if 4 * len(ideographs) > len(text) else 4
    return frozenset(ideographs + [text[start : start + size] for start in range(len(text) - size + 1)])


def _ends(text: str, length: int) -> str:
    return text if len(text) <= 2 * length + 1 else f"{text[:length]}…{text[-length:]}"
