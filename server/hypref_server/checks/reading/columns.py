"""One side of many segments, read all at once: which texts have some signs, and what their words are."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from hypref.text.code_points import CharacterTable, Places, code_points, lower, text_of
from hypref.text.words import is_unspaced, is_word_character, latin_length

_OTHER, _SPACED, _UNSPACED = 1, 2, 3
_KINDS = CharacterTable(
    lambda sign: _UNSPACED if is_unspaced(sign) else _SPACED if is_word_character(sign) else _OTHER, np.uint8
)
_SPACE = 1
_TENTHS = CharacterTable(lambda sign: _SPACE if sign.isspace() else round(10 * latin_length(sign)), np.uint8)
SIZE_ERROR = 3  # `TextColumn.sizes` are too high, but by less than this


class Signs(CharacterTable[np.uint8]):
    """A class of characters to look for in a `TextColumn`."""

    def __init__(self, test: re.Pattern[str] | Callable[[str], object]) -> None:
        is_one = test.match if isinstance(test, re.Pattern) else test
        super().__init__(lambda sign: 1 + bool(is_one(sign)), np.uint8)


class TextColumn:
    """Texts that are searched as one. A question is answered with the indexes of those that it holds for."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.texts = texts
        self.lengths: Places = np.fromiter(map(len, texts), np.int64, len(texts))
        self.joined = "\0".join([*texts, ""])
        self.points = code_points(self.joined)
        self._ends = np.cumsum(self.lengths + 1) - 1

    def owners(self, places: Places) -> set[int]:
        """The texts that these places of `joined` lie in."""
        return set(self._ends.searchsorted(places).tolist())

    def having(self, signs: Signs) -> set[int]:
        return self.owners(self._places_of(signs))

    def counts(self, signs: Signs) -> Places:
        """How many of the signs each text has."""
        return np.bincount(self._ends.searchsorted(self._places_of(signs)), minlength=len(self.texts))

    def containing(self, *parts: str) -> set[int]:
        present = [part for part in parts if part in self.joined]
        return {index for part in present for index, text in enumerate(self.texts) if part in text}

    @cached_property
    def blank(self) -> set[int]:
        return {index for index, text in enumerate(self.texts) if not text or text.isspace()}

    @cached_property
    def sizes(self) -> NDArray[np.float64]:
        """A little more than the `TokenizedText.size` of each text that has no code."""
        tenths = _TENTHS.of(self.points)
        spaces = tenths == _SPACE
        tenths[spaces] = 10
        tenths[1:][spaces[1:] & spaces[:-1]] = 0
        return np.add.reduceat(tenths, self._ends - self.lengths, dtype=np.int64) / 10 - 0.5

    @cached_property
    def words(self) -> list[list[str]]:
        """Each text's `TokenizedText.words`."""
        kinds = _KINDS.of(self.points)
        points = np.where(kinds == _OTHER, ord(" "), self.points)
        points[self._ends] = ord("\n")
        if (unspaced := kinds == _UNSPACED).any():  # each gets a space to either side
            places = np.cumsum(1 + 2 * unspaced) - 1 - unspaced
            points, close = np.full(places[-1] + 1, ord(" "), np.uint32), points
            points[places] = close
        return list(map(str.split, lower(text_of(points)).split("\n")[:-1]))

    @cached_property
    def vocabularies(self) -> list[set[str]]:
        """Each text's distinct words."""
        return list(map(set, self.words))

    def _places_of(self, signs: Signs) -> Places:
        return np.flatnonzero(signs.of(self.points) == 2)
