"""Signs of careless writing, which judges punish by more than the few characters that they change."""

import unicodedata

from hypref.metrics.learned.pieces import Pieces
from hypref.text.words import unicode_pattern

_STOP = r"\p{Sentence_Terminal}"
_CLOSERS = r"""[\p{Pe}\p{Pf}\p{Pi}"']*+"""
# Not the dot in 3.5, after an initial, or in an ellipsis.
_END = rf"(?:(?<!\.|\b\p{{L}})\.(?!\.)|[!?]){_CLOSERS}(?=\s|$)|(?![.!?]){_STOP}(?!{_STOP})"
_LOWER_CASE_START = rf"(?:^|{_END})\s*+\p{{Ll}}"


def count_sentences(text: Pieces) -> int:
    return max(1, len(unicode_pattern(_END).findall(text.written)))


def lower_case_starts(hypothesis: Pieces, reference: Pieces) -> int:
    """How many more of its sentences start in lower case, unless the reference has no capitals at all."""
    if reference.written.islower():
        return 0
    here, there = (
        len(unicode_pattern(_LOWER_CASE_START).findall(t.written)) for t in (hypothesis, reference)
    )
    return max(0, here - there)


def foreign_words(hypothesis: Pieces, reference: Pieces) -> list[str]:
    """Those with letters that English lacks, unless the reference has them, with accents or not."""
    odd = [word for word in hypothesis.folded if not word.isascii() and word[0].isalpha()]
    known = set(map(_without_accents, reference.folded)) if odd else set()
    return [word for word in odd if _without_accents(word) not in known]


def _without_accents(word: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFD", word) if not unicodedata.combining(c))
