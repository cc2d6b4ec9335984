"""The commonest tokenisers as arithmetic on characters, for a whole corpus at once."""

import unicodedata
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from hypref.text.code_points import CharacterTable, Places, Points, runs, text_of
from hypref.text.scripts import unicode_pattern
from hypref.text.tokenizers import MIXED_CHARACTER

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
    return _ASCII_KINDS.get(character) or (_LETTER if _is_word_character(character) else _OTHER)


def _is_word_character(character: str) -> bool:
    category = unicodedata.category(character)
    if category == "Cn":  # `regex` may know a later Unicode than Python does
        return unicode_pattern(r"[\p{L}\p{M}\p{N}]").match(character) is not None
    return category[0] in "LMN"


_KINDS = CharacterTable(_kind_of, np.uint8)


def _cut_at_spaces(points: Points) -> tuple[Places, Places]:
    return runs(_KINDS.of(points) != _SPACE)


def _cut_rouge(points: Points) -> tuple[Places, Places]:
    return runs(_KINDS.of(points) >= _LETTER)


def _cut_13a(points: Points) -> tuple[Places, Places] | None:
    return _cut_kinds(_KINDS.of(points))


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
    """A symbol stands alone; so does a stop or comma unless it is between digits, and a hyphen after one."""
    written, stop, digit = kinds != _SPACE, kinds == _STOP, kinds == _DIGIT
    if (stop[:-2] & stop[1:-1] & digit[2:]).any():  # in "...5" it depends on how many stops there are
        return None
    alone = kinds == _SYMBOL
    alone[1:-1] |= stop[1:-1] & ~(digit[:-2] & digit[2:]) | (kinds[1:-1] == _HYPHEN) & digit[:-2]
    joins = written & ~alone
    apart = ~(joins[:-1] & joins[1:])
    return np.flatnonzero(apart & written[1:]) + 1, np.flatnonzero(apart & written[:-1]) + 1


CUTS: dict[str, Cut] = {"none": _cut_at_spaces, "rouge": _cut_rouge, "13a": _cut_13a, "mixed": _cut_mixed}
