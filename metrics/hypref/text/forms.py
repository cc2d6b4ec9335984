"""Text that looks alike and is encoded otherwise: ü as one code point, or as u and a mark."""

import unicodedata
from collections.abc import Iterable
from functools import partial

from hypref.segment import Segment
from hypref.text.rules import TokenRules
from hypref.text.scripts import WORDS_AND_PUNCTUATION, is_word


def all_composed(texts: Iterable[str]) -> bool:
    return all(map(partial(unicodedata.is_normalized, "NFC"), texts))


def other_forms(segment: Segment, rules: TokenRules) -> list[tuple[int, int]]:
    """Where the hypothesis has words that a reference has only in another normal form."""
    texts = (segment.hypothesis, *segment.references)
    if {"nfc", "nfkc"} & set(rules.normalize) or all_composed(texts):
        return []
    written = set(filter(is_word, WORDS_AND_PUNCTUATION.split(" ".join(segment.references))))
    composed = {unicodedata.normalize("NFC", word) for word in written}
    return [
        (start, end)
        for start, end in WORDS_AND_PUNCTUATION.spans(segment.hypothesis)
        if (word := segment.hypothesis[start:end]) not in written
        and unicodedata.normalize("NFC", word) in composed
    ]
