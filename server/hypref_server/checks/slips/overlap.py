"""How alike lines are, by the features that they share, for many lines at once.

A line's features are the first letters of each word, since endings vary, and in scripts without spaces each
pair of characters. Likeness is in percent.
"""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from hypref.text.code_points import BASE, CharacterTable, Hashes, Places, Points, code_points
from hypref.text.words import is_unspaced, is_word_character

REACH = 3  # how many lines of the reference, to each side, every line is compared with
CHARACTERS_A_LINE = 600
_STEM_LETTERS = 5

Likeness = NDArray[np.uint8]  # a row for each line, and a column for each offset within reach
_Key = TypeVar("_Key", np.int64, np.uint64)

_OWNER = np.uint64(0xFFFF)  # so fewer texts than that can be taken at once
# A character's code is `_OTHER`, or its lower case added to its kind. A digit is a letter too.
_OTHER, _UNSPACED, _LETTER, _DIGIT = 1, 1 << 21, 2 << 21, 3 << 21


def measure_likeness(hypotheses: Sequence[str], references: Sequence[str], margin: int) -> Likeness:
    """Each hypothesis's likeness to the references within reach. `references[margin]` goes with the first.

    A key packs a feature's hash and its line, so the references' keys that one can match are neighbours
    once they are sorted. Hashes keep over 40 bits and only meet those of seven lines.
    """
    count, offsets = len(hypotheses), 2 * REACH + 1
    bits = (count + offsets).bit_length()
    mask = (1 << bits) - 1
    # A hypothesis takes the number of the first reference that it can reach.
    own, other = _sorted_keys(hypotheses, 0, bits), _sorted_keys(references, REACH - margin, bits)
    own_sizes = np.bincount(own & mask, minlength=count)[:, None]
    other_sizes = np.bincount(other & mask, minlength=count + offsets)
    sizes = own_sizes + other_sizes[np.arange(count)[:, None] + np.arange(offsets)]

    shared = np.zeros(count * offsets, dtype=np.int64)
    places, other = other.searchsorted(own), np.append(other, np.iinfo(np.int64).max)
    while len(own):
        apart = other.take(places) - own
        near = np.flatnonzero(apart < offsets)
        own, places = own.take(near), places.take(near) + 1
        shared += np.bincount((own & mask) * offsets + apart.take(near), minlength=len(shared))
    return _percent(shared.reshape(count, offsets), sizes).astype(np.uint8)


def _sorted_keys(texts: Sequence[str], first: int, bits: int) -> Places:
    """Each line's distinct features, with the line's number from `first` in the last `bits`."""
    hashes, lines = _features(texts)
    return _distinct((hashes >> np.uint64(bits + 2)).view(np.int64) << bits | lines + first)


def pair_likeness(hypotheses: Sequence[str], references: Sequence[str]) -> Places:
    """The likeness of each hypothesis to the reference at the same place."""
    count = len(hypotheses)
    hashes, texts = _once_each(*_features([*hypotheses, *references]))
    either = _once_each(hashes, texts % count)[1]
    sizes = np.bincount(texts % count, minlength=count)
    return _percent(sizes - np.bincount(either, minlength=count), sizes)


def line_keys(texts: Sequence[str]) -> tuple[Hashes, Places]:
    """What a line can be looked up by, and the index of its text.

    In a long or monotonous file no feature is rare, so each two in a row are a key too, as are all together.
    """
    hashes, owners = _features(texts)
    joined = owners[1:] == owners[:-1]
    twos = (_mixed(hashes[:-1]) + hashes[1:])[joined]
    wholes = np.zeros(len(texts), dtype=np.uint64)
    np.add.at(wholes, owners[1:][joined], _mixed(twos))
    whole = np.flatnonzero(wholes)
    keys = np.concatenate([hashes, twos, wholes[whole]])
    return _once_each(keys, np.concatenate([owners, owners[1:][joined], whole]))


def _percent(shared: Places, sizes: Places) -> Places:
    """Shared features in percent. The 2 keeps a match of two short lines from weighing much."""
    return 200 * shared // (sizes + 2)


def _once_each(hashes: Hashes, owners: Places) -> tuple[Hashes, Places]:
    """Hashes and their texts, sorted and without repeats. The text's index rides in the last bits."""
    packed = _distinct(hashes & ~_OWNER | owners.view(np.uint64))
    return packed & ~_OWNER, (packed & _OWNER).view(np.int64)


def _distinct(keys: NDArray[_Key]) -> NDArray[_Key]:
    """As `np.unique`, which hashes before it sorts, and so takes many times as long."""
    keys.sort()
    return keys.compress(np.append(True, keys[1:] != keys[:-1])[: len(keys)])


def _features(texts: Sequence[str]) -> tuple[Hashes, Places]:
    """The hash of each stem and of each pair of unspaced characters, and the index of its text."""
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    if lengths.max(initial=0) > CHARACTERS_A_LINE:
        texts, lengths = [text[:CHARACTERS_A_LINE] for text in texts], lengths.clip(max=CHARACTERS_A_LINE)
    codes = _CODES.of(code_points(" ".join(["", *texts, " " * _STEM_LETTERS])))
    bounds = np.append(0, (lengths + 1).cumsum())
    letters = codes >= _LETTER
    starts = np.flatnonzero(letters[1:] > letters[:-1]) + 1
    unspaced = (codes >= _UNSPACED) > letters
    pairs = np.flatnonzero(unspaced[:-1] & unspaced[1:])
    owners = [np.arange(len(texts)).repeat(np.diff(each.searchsorted(bounds))) for each in (starts, pairs)]
    pair_hashes = _extended(_extended(np.zeros(len(pairs), np.uint64), codes[pairs]), codes[pairs + 1])
    return np.concatenate([_stem_hashes(codes, starts), pair_hashes]), np.concatenate(owners)


def _stem_hashes(codes: Points, starts: Places) -> Hashes:
    """The hash of each word's first letters, and of the digits that follow those."""
    hashes, goes_on = np.zeros(len(starts), dtype=np.uint64), np.ones(len(starts), dtype=np.bool_)
    for step in range(_STEM_LETTERS):
        letters = codes[step:].take(starts)
        goes_on &= letters >= _LETTER
        hashes = _extended(hashes, letters * goes_on)
    step = _STEM_LETTERS
    words = np.flatnonzero(goes_on & (codes[step:].take(starts) >= _DIGIT))
    while len(words):
        hashes[words] = _extended(hashes[words], codes[starts[words] + step])
        step += 1
        words = words[codes[starts[words] + step] >= _DIGIT]
    return hashes


def _extended(hashes: Hashes, codes: Points) -> Hashes:
    return (hashes + codes) * np.uint64(BASE)


def _mixed(hashes: Hashes) -> Hashes:
    return (hashes ^ hashes >> np.uint64(29)) * np.uint64(BASE)


def _code_of(character: str) -> int:
    if is_unspaced(character):
        return _UNSPACED + ord(character)
    if not is_word_character(character):
        return _OTHER
    letter = "σ" if character == "ς" else character.lower()[0]  # Σ is either
    return (_DIGIT if "0" <= character <= "9" else _LETTER) + ord(letter)


_CODES = CharacterTable(_code_of, np.uint32)
