"""Texts written with one character for each token. Such strings are quick to compare, search and count."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np

from hypref.text.code_points import Places, Points, code_points, text_of
from hypref.text.cuts import CUTS
from hypref.text.hashes import BASE, Hashes, token_hashes
from hypref.text.rules import TokenRules

MOST_CHARACTERS = 500_000  # in the texts that are spelt together, since each token takes a code point

_BETWEEN_TEXTS = "\x1c"  # white space, which no rewrite touches


class Spelling(NamedTuple):
    """Equal tokens have equal characters, in all of `texts`."""

    texts: list[str]
    tokens: Callable[[], Iterable[str]]  # by code point

    def without_case(self) -> list[str]:
        letters = _new_letters()
        lower = [letters[token.lower()] for token in self.tokens()]
        return [text.translate(lower) for text in self.texts]


def spell(texts: Sequence[str], rules: TokenRules) -> Spelling:
    return _spell_at_once(texts, rules) or _spell_each(texts, rules)


def _new_letters() -> dict[str, str]:
    return defaultdict(map(chr, count()).__next__)


def _spell_each(texts: Sequence[str], rules: TokenRules) -> Spelling:
    letters = _new_letters()
    return Spelling(["".join(map(letters.__getitem__, rules.tokens(text))) for text in texts], letters.keys)


def _spell_at_once(texts: Sequence[str], rules: TokenRules) -> Spelling | None:
    """Cuts all the texts as one array, and numbers the tokens by their hashes. No token becomes a string."""
    joined = _BETWEEN_TEXTS.join(["", *texts, ""])
    if rules.cut not in CUTS or "\n" in joined or joined.count(_BETWEEN_TEXTS) != len(texts) + 1:
        return None
    joined = rules.prepare(joined + ".")[:-1]  # the stop keeps blank texts from being stripped off
    points = code_points(joined)
    if (cuts := CUTS[rules.cut](points)) is None:
        return None
    starts, stops = cuts
    # Only the tokens of one segment are ever compared, so two that collide are far too rare to meet.
    numbers, examples = _numbered(token_hashes(points, starts, stops))
    spelt = text_of(numbers)
    bounds = starts.searchsorted(np.flatnonzero(points == ord(_BETWEEN_TEXTS))).tolist()

    def tokens() -> Iterator[str]:
        return map(joined.__getitem__, map(slice, starts[examples].tolist(), stops[examples].tolist()))

    return Spelling([spelt[start:stop] for start, stop in pairwise(bounds)], tokens)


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
