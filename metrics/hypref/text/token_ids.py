"""Texts encoded with one character, its id, for each token: quick to compare, search and count.

The commonest tokenisers are done here as arithmetic on characters, for a whole corpus at once.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np

from hypref.text.code_points import (
    BASE,
    CharacterTable,
    Flags,
    Hashes,
    Kinds,
    Places,
    Points,
    code_points,
    runs,
    text_of,
    token_hashes,
)
from hypref.text.rules import TokenRules
from hypref.text.tokenizers import MIXED_CHARACTER, ZH_CHARACTER
from hypref.text.words import is_word_character, unicode_pattern

# From a text that begins and ends with white space, to its tokens' starts and stops.
Cut = Callable[[Points], tuple[Places, Places]]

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


def _setting_apart(pattern: str) -> CharacterTable[np.uint8]:
    """The kinds of characters for a tokeniser to which those of this pattern are symbols too."""

    def kind_of(character: str) -> int:
        kind = _kind_of(character)
        return _SYMBOL if kind != _SPACE and unicode_pattern(pattern).match(character) else kind

    return CharacterTable(kind_of, np.uint8)


_MIXED_KINDS, _ZH_KINDS = _setting_apart(MIXED_CHARACTER), _setting_apart(ZH_CHARACTER)


def _cut_mixed(points: Points) -> tuple[Places, Places]:
    kinds = _MIXED_KINDS.of(points)
    for at in np.flatnonzero(points == ord("’")):  # the one character that depends on its neighbours
        if not unicode_pattern(MIXED_CHARACTER).match(text_of(points[at - 1 : at + 2]), 1):
            kinds[at] = _OTHER
    return _cut_kinds(kinds)


def _cut_kinds(kinds: Kinds, edges: Flags | bool = False) -> tuple[Places, Places]:
    """13a's cuts: a symbol stands alone, as do a stop or comma not between digits and a hyphen after one.

    To a stop, the `edges` are as digits: `zh` does not pad a text with spaces.
    """
    written, stop, digit = kinds != _SPACE, kinds == _STOP, kinds == _DIGIT
    holds = digit if edges is False else digit | edges
    alone = kinds == _SYMBOL
    alone[1:-1] |= stop[1:-1] & ~(holds[:-2] & holds[2:]) | (kinds[1:-1] == _HYPHEN) & digit[:-2]
    # The rule takes two characters at a time, so in "...5" the last stop's fate depends on their number.
    for last in (np.flatnonzero(stop[:-2] & stop[1:-1] & digit[2:]) + 1).tolist():
        before = last
        while stop[before]:
            before -= 1
        alone[last] = (last - before + bool(holds[before])) % 2
    joins = written & ~alone
    apart = ~(joins[:-1] & joins[1:])
    return np.flatnonzero(apart & written[1:]) + 1, np.flatnonzero(apart & written[:-1]) + 1


_CUTS: dict[str, Cut] = {
    "none": lambda points: runs(_KINDS.of(points) != _SPACE),
    "rouge": lambda points: runs(_KINDS.of(points) >= _LETTER),
    "13a": lambda points: _cut_kinds(_KINDS.of(points)),
    "zh": lambda points: _cut_kinds(_ZH_KINDS.of(points), points == ord(_BETWEEN_TEXTS)),
    "mixed": _cut_mixed,
}

MOST_CHARACTERS = 500_000  # in the texts that are encoded together, since each token takes a code point

_BETWEEN_TEXTS = "\x1c"  # white space, which no rewrite touches


class TokenIds(NamedTuple):
    """Texts with a character for each token. Equal tokens have equal characters, in all of `texts`."""

    texts: list[str]
    tokens: Callable[[], Iterable[tuple[int, str]]]  # each with its code point

    def without_case(self) -> tuple[list[str], list[str]]:
        """The texts encoded with case ignored, and the token in lower case for each code point."""
        ids = _new_ids()
        lower = {code: ids[token.lower()] for code, token in self.tokens()}
        return [text.translate(lower) for text in self.texts], list(ids)


def encode_tokens(texts: Sequence[str], rules: TokenRules) -> TokenIds:
    return _encode_at_once(texts, rules) or _encode_each(texts, rules)


def _new_ids() -> dict[str, str]:
    return defaultdict(map(chr, count()).__next__)


def _encode_each(texts: Sequence[str], rules: TokenRules) -> TokenIds:
    ids = _new_ids()
    encoded = ["".join(map(ids.__getitem__, rules.tokens(text))) for text in texts]
    return TokenIds(encoded, lambda: enumerate(ids))


def _encode_at_once(texts: Sequence[str], rules: TokenRules) -> TokenIds | None:
    """Cuts all the texts as one array, and numbers the tokens by their hashes. No token becomes a string."""
    if rules.cut not in (*_CUTS, "char"):
        return None
    prepared = texts if rules.is_local else map(rules.prepare, texts)
    joined = _BETWEEN_TEXTS.join(["", *map(str.strip, prepared), ""])
    if joined.count(_BETWEEN_TEXTS) != len(texts) + 1:
        return None
    if rules.is_local:
        joined = rules.prepare(joined + ".")[:-1]  # the stop keeps blank texts from being stripped off
    points = code_points(joined)
    if rules.cut == "char":  # each is its own id
        starts = np.flatnonzero(_KINDS.of(points) != _SPACE)
        encoded = text_of(points.take(starts))
        return TokenIds(
            _by_text(encoded, starts, points), lambda: ((ord(each), each) for each in set(encoded))
        )
    starts, stops = _CUTS[rules.cut](points)
    # Only the tokens of one segment are ever compared, so two that collide are far too rare to meet.
    numbers, examples = _numbered(token_hashes(points, starts, stops))

    def tokens() -> Iterator[tuple[int, str]]:
        return enumerate(
            map(joined.__getitem__, map(slice, starts[examples].tolist(), stops[examples].tolist()))
        )

    return TokenIds(_by_text(text_of(numbers), starts, points), tokens)


def _by_text(encoded: str, starts: Places, points: Points) -> list[str]:
    """Each text's part of `encoded`, whose tokens have these `starts` among the `points` of all the texts."""
    bounds = starts.searchsorted(np.flatnonzero(points == ord(_BETWEEN_TEXTS))).tolist()
    return [encoded[start:stop] for start, stop in pairwise(bounds)]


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
