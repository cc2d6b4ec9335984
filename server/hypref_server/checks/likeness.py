"""How alike lines are, by the features that they share, for many lines at once.

A line's features are the first letters of each word, since endings vary, and in scripts without spaces each
pair of characters. Likeness is in percent.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from hypref.text.code_points import BASE, CharacterTable, Hashes, Kinds, Places, Points, lower_points, runs
from hypref.text.words import is_unspaced, is_word_character

REACH = 3  # how many lines of the reference, to each side, every line is compared with
CHARACTERS_A_LINE = 600
_STEM_LETTERS = 5

Likeness = NDArray[np.uint8]  # a row for each line, and a column for each offset within reach

_OWNER = np.uint64(0xFFFF)  # so fewer texts than that can be taken at once
_OTHER, _UNSPACED, _LETTER, _DIGIT = range(1, 5)  # a digit is a letter too


def measure_likeness(hypotheses: Sequence[str], references: Sequence[str], margin: int) -> Likeness:
    """Each hypothesis's likeness to the references within reach. `references[margin]` goes with the first.

    A key packs a feature's hash, its line and its side, so once they are sorted the keys with which
    one can match are among its next few. Hashes keep over 40 bits and only meet those of seven lines.
    """
    count, offsets = len(hypotheses), 2 * REACH + 1
    hashes, texts = _features([*hypotheses, *references])
    # Lines count from REACH before the first, and a gap after the last keeps the features apart.
    lines = np.concatenate([np.arange(count), np.arange(len(references)) - margin]) + REACH
    slots = 2 * lines + (np.arange(len(lines)) >= count)
    bits = (2 * (count + 2 * offsets)).bit_length()
    keys = (hashes >> np.uint64(bits + 2)).view(np.int64) << bits | slots[texts]
    keys.sort()
    keys = keys[np.diff(keys, prepend=-1) != 0]
    mask = (1 << bits) - 1

    shared = np.zeros(count * offsets, dtype=np.int64)
    places, step = np.flatnonzero(np.diff(keys) <= offsets), 1
    padded = np.append(keys, np.iinfo(np.int64).max)
    while len(places):
        first, second = padded[places], padded[places + step]
        apart = np.flatnonzero((first ^ second) & 1)
        first, second = first[apart] & mask, second[apart] & mask
        own = np.where(first & 1, second, first)
        own, other = own >> 1, (first + second - own) >> 1
        cells = ((own - REACH) * offsets + other - own + REACH)[np.abs(other - own) <= REACH]
        shared += np.bincount(cells, minlength=len(shared))
        step += 1
        places = places[padded[places + step] - padded[places] <= offsets]

    sizes = np.bincount(keys & mask, minlength=2 * (count + offsets))
    own_sizes = sizes[2 * REACH :: 2][:count, None]
    other_sizes = sizes[1::2][np.arange(count)[:, None] + np.arange(offsets)]
    return _percent(shared.reshape(count, offsets), own_sizes + other_sizes).astype(np.uint8)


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
    packed = np.sort(hashes & ~_OWNER | owners.astype(np.uint64))
    packed = packed[np.append(True, packed[1:] != packed[:-1])[: len(packed)]]
    return packed & ~_OWNER, (packed & _OWNER).astype(np.int64)


def _features(texts: Sequence[str]) -> tuple[Hashes, Places]:
    """The hash of each stem and of each pair of unspaced characters, and the index of its text."""
    joined = "\n".join(
        ["", *[text[:CHARACTERS_A_LINE].replace("\n", " ") for text in texts], " " * _STEM_LETTERS]
    )
    points = lower_points(joined)
    kinds = _KINDS.of(points)
    letters, unspaced = kinds >= _LETTER, kinds == _UNSPACED
    starts, stops = runs(letters)
    pairs = np.flatnonzero(unspaced[:-1] & unspaced[1:])
    line_starts = np.flatnonzero(points == ord("\n"))
    owners = [
        np.repeat(np.arange(len(texts)), np.diff(each.searchsorted(line_starts))) for each in (starts, pairs)
    ]
    pair_hashes = _extended(_extended(np.zeros(len(pairs), np.uint64), points[pairs]), points[pairs + 1])
    hashes = np.concatenate([_stem_hashes(points, kinds, starts, stops - starts), pair_hashes])
    return hashes, np.concatenate(owners)


def _stem_hashes(points: Points, kinds: Kinds, starts: Places, lengths: Places) -> Hashes:
    """The hash of each word's first letters, and of the digits that follow those."""
    hashes = np.zeros(len(starts), dtype=np.uint64)
    for step in range(_STEM_LETTERS):
        hashes = _extended(hashes, points[step:].take(starts) * (lengths > step))
    step = _STEM_LETTERS
    words = np.flatnonzero(lengths > step)
    while len(words := words[kinds[starts[words] + step] == _DIGIT]):
        hashes[words] = _extended(hashes[words], points[starts[words] + step])
        step += 1
    return hashes


def _extended(hashes: Hashes, points: Points) -> Hashes:
    return ((hashes ^ hashes >> np.uint64(29)) + points) * np.uint64(BASE)


def _mixed(hashes: Hashes) -> Hashes:
    return (hashes ^ hashes >> np.uint64(29)) * np.uint64(BASE)


def _kind_of(character: str) -> int:
    if is_unspaced(character):
        return _UNSPACED
    if is_word_character(character):
        return _DIGIT if "0" <= character <= "9" else _LETTER
    return _OTHER


_KINDS = CharacterTable(_kind_of, np.uint8)
