"""Changes made to a text before it is split, and the way back to the original offsets."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Literal, NamedTuple

import regex

# The stretch start..end of a text becomes `length` characters.
Change = tuple[int, int, int]


class Rewrite(NamedTuple):
    """Scoring needs only `apply`. The slower `changes` runs when offsets are wanted."""

    apply: Callable[[str], str]
    changes: Callable[[str], Iterable[Change]]


def replacing(old: str, new: str) -> Rewrite:
    pattern = re.compile(re.escape(old))
    return Rewrite(lambda text: text.replace(old, new), partial(_matches, pattern, len(new)))


def removing(pattern: "re.Pattern[str] | regex.Pattern[str]") -> Rewrite:
    return Rewrite(partial(pattern.sub, ""), partial(_matches, pattern, 0))


def _matches(pattern: "re.Pattern[str] | regex.Pattern[str]", length: int, text: str) -> Iterator[Change]:
    for match in pattern.finditer(text):
        yield match.start(), match.end(), length


def _by_grapheme(convert: Callable[[str], str]) -> Rewrite:
    def changes(text: str) -> Iterator[Change]:
        for match in regex.finditer(r"\X", text):
            yield match.start(), match.end(), len(convert(match[0]))

    return Rewrite(convert, changes)


def _normal_form(form: Literal["NFC", "NFKC"]) -> Rewrite:
    return _by_grapheme(partial(unicodedata.normalize, form))


# In SentencePiece output the spaces divide pieces and U+2581 divides words.
_PIECE_SPACES = removing(regex.compile(" "))
_JOIN_PIECES = Rewrite(lambda text: _PIECE_SPACES.apply(text) if "▁" in text else text, _PIECE_SPACES.changes)

LOWERCASE = _by_grapheme(str.lower)
# Resolving alternatives leaves runs of spaces, which are no part of the reference.
SINGLE_SPACES = removing(re.compile(r"(?<=\s)\s+"))

# Applied in this order, whatever order they are asked for in: subword marks are punctuation too.
NORMALIZERS: dict[str, tuple[Rewrite, ...]] = {
    "subwords": (removing(regex.compile(r"@@(?: |$)| ##(?=\S)")), _JOIN_PIECES, replacing("▁", " ")),
    "nfc": (_normal_form("NFC"),),
    "nfkc": (_normal_form("NFKC"),),
    "punctuation": (removing(regex.compile(r"\p{P}+")),),
}


def trace(text: str, rewrites: Sequence[Rewrite]) -> tuple[str, Sequence[int], Sequence[int]]:
    """The rewritten text and, for each of its characters, its start and end in `text`."""
    starts: Sequence[int] = range(len(text))
    ends: Sequence[int] = range(1, len(text) + 1)
    for rewrite in rewrites:
        rewritten = rewrite.apply(text)
        if rewritten != text:
            origins = _origins(rewrite.changes(text), len(text))
            # NFKC can join characters across graphemes, so the changes may not add up exactly.
            origins += [(len(text) - 1, len(text) - 1)] * (len(rewritten) - len(origins))
            starts = [starts[first] for first, _ in origins]
            ends = [ends[last] for _, last in origins]
            text = rewritten
    return text, starts, ends


def _origins(changes: Iterable[Change], size: int) -> list[tuple[int, int]]:
    """For each new character, the first and last old character that it stands for."""
    origins: list[tuple[int, int]] = []
    done = 0
    for start, end, length in changes:
        if length != end - start:
            origins += [(index, index) for index in range(done, start)]
            origins += [(start, end - 1)] * length
            done = end
    return origins + [(index, index) for index in range(done, size)]
