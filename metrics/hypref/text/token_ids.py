"""Texts encoded with one character, its id, for each token: quick to compare, search and count.

The commonest tokenisers are done here as arithmetic on characters, for a whole corpus at once.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hypref.text.code_points import (
    BASE,
    CharacterTable,
    Hashes,
    Places,
    Points,
    code_points,
    runs,
    text_of,
    token_hashes,
)
from hypref.text.rules import TokenRules
from hypref.text.tokenizers import MIXED_CHARACTER
from hypref.text.words import is_word_character, unicode_pattern

# From a text that begins and ends with white space, to its tokens' starts and stops. None if it cannot tell.
Cut = Callable[[Points], tuple[Places, Places] | None]

_SPACE, _SYMBOL, _STOP, _HYPHEN, _OTHER, _LETTER, _DIGIT = range(1, 8)
_ASCII_KINDS = {
    **dict.fromkeys('!"#$%&()*+/:;<=>?@[\\]^_`{|}~', _SYMBOL),
    **dict.fromkeys(".,", _STOP),
    **dict.fromkeys("0123456789", _DIGIT),
    "-": _HYPHEN,
}


def _kind_of(character: str) -> int:
    if character.isspace():
        return _SPACE
    return _ASCII_KINDS.get(character) or (_LETTER if is_word_character(character) else _OTHER)


_KINDS = CharacterTable(_kind_of, np.uint8)


def _mixed_kind_of(character: str) -> int:
    kind = _kind_of(character)
    return _SYMBOL if kind != _SPACE and unicode_pattern(MIXED_CHARACTER).match(character) else kind


_MIXED_KINDS = CharacterTable(_mixed_kind_of, np.uint8)


def _cut_mixed(points: Points) -> tuple[Places, Places] | None:
    kinds = _MIXED_KINDS.of(points)
    for at in np.flatnonzero(points == ord("’")):  # the one character that depends on its neighbours
        if not unicode_pattern(MIXED_CHARACTER).match(text_of(points[at - 1 : at + 2]), 1):
            kinds[at] = _OTHER
    return _cut_kinds(kinds)


def _cut_kinds(kinds: NDArray[np.uint8]) -> tuple[Places, Places] | None:
    """13a's cuts: a symbol stands alone, as do a stop or comma not between digits and a hyphen after one."""
    written, stop, digit = kinds != _SPACE, kinds == _STOP, kinds == _DIGIT
    if (stop[:-2] & stop[1:-1] & digit[2:]).any():  # in "...5" it depends on how many stops there are
        return None
    alone = kinds == _SYMBOL
    alone[1:-1] |= stop[1:-1] & ~(digit[:-2] & digit[2:]) | (kinds[1:-1] == _HYPHEN) & digit[:-2]
    joins = written & ~alone
    apart = ~(joins[:-1] & joins[1:])
    return np.flatnonzero(apart & written[1:]) + 1, np.flatnonzero(apart & written[:-1]) + 1


_CUTS: dict[str, Cut] = {
    "none": lambda points: runs(_KINDS.of(points) != _SPACE),
    "rouge": lambda points: runs(_KINDS.of(points) >= _LETTER),
    "13a": lambda points: _cut_kinds(_KINDS.of(points)),
    "mixed": _cut_mixed,
}

MOST_CHARACTERS = 500_000  # in the texts that are encoded together, since each token takes a code point

_BETWEEN_TEXTS = "\x1c"  # white space, which no rewrite touches


class TokenIds(NamedTuple):
    """Texts with a character for each token. Equal tokens have equal characters, in all of `texts`."""

    texts: list[str]
    tokens: Callable[[], Iterable[str]]  # by code point

    def without_case(self) -> list[str]:
        ids = _new_ids()
        lower = [ids[token.lower()] for token in self.tokens()]
        return [text.translate(lower) for text in self.texts]


def encode_tokens(texts: Sequence[str], rules: TokenRules) -> TokenIds:
    return _encode_at_once(texts, rules) or _encode_each(texts, rules)


def _new_ids() -> dict[str, str]:
    return defaultdict(map(chr, count()).__next__)


def _encode_each(texts: Sequence[str], rules: TokenRules) -> TokenIds:
    ids = _new_ids()
    return TokenIds(["".join(map(ids.__getitem__, rules.tokens(text))) for text in texts], ids.keys)


def _encode_at_once(texts: Sequence[str], rules: TokenRules) -> TokenIds | None:
    """Cuts all the texts as one array, and numbers the tokens by their hashes. No token becomes a string."""
    joined = _BETWEEN_TEXTS.join(["", *texts, ""])
    if rules.cut not in _CUTS or "\n" in joined or joined.count(_BETWEEN_TEXTS) != len(texts) + 1:
        return None
    joined = rules.prepare(joined + ".")[:-1]  # the stop keeps blank texts from being stripped off
    points = code_points(joined)
    if (cuts := _CUTS[rules.cut](points)) is None:
        return None
    starts, stops = cuts
    # Only the tokens of one segment are ever compared, so two that collide are far too rare to meet.
    numbers, examples = _numbered(token_hashes(points, starts, stops))
    encoded = text_of(numbers)
    bounds = starts.searchsorted(np.flatnonzero(points == ord(_BETWEEN_TEXTS))).tolist()

    def tokens() -> Iterator[str]:
        return map(joined.__getitem__, map(slice, starts[examples].tolist(), stops[examples].tolist()))

    return TokenIds([encoded[start:stop] for start, stop in pairwise(bounds)], tokens)


def _numbered(hashes: Hashes) -> tuple[Points, Places]:
    """A number from 0 for each hash, the same for equal ones, and for each number a place that has it.

    Each hash writes its place into a table, and reads back the place that won. Only the few that lost
    their slot to another hash need sorting.
    """
    bits = len(hashes).bit_length() + 1
    slots = (hashes * np.uint64(BASE) >> np.uint64(64 - bits)).view(np.int64)
    table = np.empty(1 << bits, dtype=np.int64)
    table[slots] = places = np.arange(len(hashes))
    winners = table.take(slots)
    lost = np.flatnonzero(hashes.take(winners) != hashes)
    _, firsts, inverse = np.unique(hashes[lost], return_index=True, return_inverse=True)
    winners[lost] = lost[firsts][inverse]
    examples = np.flatnonzero(winners == places)
    numbers = np.empty(len(hashes), dtype=np.uint32)
    numbers[examples] = np.arange(len(examples))
    return numbers.take(winners), examples
