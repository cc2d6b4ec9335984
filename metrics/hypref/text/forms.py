"""Text that looks alike and is encoded otherwise: ü as one code point, or as u and a mark."""

import unicodedata
from collections.abc import Iterable
from functools import partial

from hypref.segment import Segment
from hypref.text.patterns import unicode_pattern
from hypref.text.rules import TokenRules

_WORD = (
    r"(?V1)[\p{Han}\p{Hiragana}\p{Katakana}]\p{M}*|[[\p{L}\p{M}\p{N}]--[\p{Han}\p{Hiragana}\p{Katakana}]]+"
)


def all_composed(texts: Iterable[str]) -> bool:
    return all(map(partial(unicodedata.is_normalized, "NFC"), texts))


def other_forms(segment: Segment, rules: TokenRules) -> list[tuple[int, int]]:
    """Where the hypothesis has words that a reference has only in another normal form."""
    texts = (segment.hypothesis, *segment.references)
    if {"nfc", "nfkc"} & set(rules.normalize) or all_composed(texts):
        return []
    words = unicode_pattern(_WORD)
    written = {word for reference in segment.references for word in words.findall(reference)}
    composed = {unicodedata.normalize("NFC", word) for word in written}
    return [
        word.span()
        for word in words.finditer(segment.hypothesis)
        if word[0] not in written and unicodedata.normalize("NFC", word[0]) in composed
    ]
