"""Long texts that share memory with their near copies, such as the versions of a two-hour transcript."""

import hashlib
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from heapq import nsmallest
from itertools import accumulate, pairwise
from pathlib import Path
from typing import overload

import numpy as np

from hypref_server.files.document import edited_stretch
from hypref_server.files.reading import LARGEST_FILE, is_plain_utf8

LONGEST_PLAIN = 10_000  # characters
_SCATTER = np.uint64(0x9E3779B97F4A7C15)  # an odd number whose bits are well mixed
_CUT_BELOW = np.uint64(2**64 // 512)  # so that a piece has some 512 characters
_SHORTEST_PIECE = 32


class LongText:
    """A text as interned pieces; `str` gives it back.

    Where a piece ends depends only on the eight characters there, so an edit leaves all other pieces alone.
    """

    def __init__(self, text: str) -> None:
        low_bytes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint8)[::4].copy()
        eights = np.ndarray(len(text) - 7, "<u8", low_bytes, strides=1)
        cuts = np.flatnonzero(eights * _SCATTER < _CUT_BELOW)
        edges = [0, *cuts[np.diff(cuts, prepend=0) >= _SHORTEST_PIECE].tolist(), len(text)]
        self.pieces = tuple(sys.intern(text[start:end]) for start, end in pairwise(edges))
        self._hash = hash(self.pieces)

    def __str__(self) -> str:
        return _joined(self)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, LongText) and self._hash == other._hash and self.pieces == other.pieces

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def id(self) -> str:
        """A name that follows from the text. It is stored in sidecars, so it can never change."""
        return "t" + hashlib.sha256(str(self).encode(errors="surrogatepass")).hexdigest()[:16]

    def nearest(self, others: Iterable["LongText"], count: int) -> list["LongText"]:
        """Those of the others that differ from this text in the fewest pieces; of equals, the first."""
        own = set(self.pieces)
        return nsmallest(count, others, key=lambda other: len(own.symmetric_difference(other.pieces)))

    def edits_to(self, other: "LongText") -> Iterator[tuple[int, int, str]]:
        """The stretches of this text that the other has otherwise, in order, each with what it has there."""
        from rapidfuzz.distance import Indel  # slow to import

        starts = list(accumulate(map(len, self.pieces), initial=0))
        here = there = 0
        for block in Indel.opcodes(self.pieces, other.pieces).as_matching_blocks():
            old, new = "".join(self.pieces[here : block.a]), "".join(other.pieces[there : block.b])
            if old != new:
                head, removed, added = edited_stretch(old, new)
                yield starts[here] + head, starts[here] + head + removed, new[head : head + added]
            here, there = block.a + block.size, block.b + block.size


Held = str | LongText  # as `hold` gives it, so that equal texts are equal


def hold(text: Held) -> Held:
    """A text in the form in which it is best kept."""
    return _in_pieces(text) if isinstance(text, str) and len(text) > LONGEST_PLAIN else text


# One text is mostly asked for several times in a row.
_in_pieces = lru_cache(maxsize=8)(LongText)


@lru_cache(maxsize=8)
def _joined(text: LongText) -> str:
    return "".join(text.pieces)


class HeldTexts(Sequence[str]):
    """A list of texts, of which the long ones are put together only while they are read."""

    def __init__(self, texts: Iterable[Held]) -> None:
        self._held = list(map(hold, texts))

    def __len__(self) -> int:
        return len(self._held)

    def __iter__(self) -> Iterator[str]:
        return map(str, self._held)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> "HeldTexts": ...
    def __getitem__(self, index: int | slice) -> "str | HeldTexts":
        return HeldTexts(self._held[index]) if isinstance(index, slice) else str(self._held[index])


def read_held_lines(path: Path, encoding: str | None) -> HeldTexts | None:
    """A file's lines without their ends, if it is plain UTF-8, so that it need not be read all at once."""
    with suppress(OSError):
        if os.path.isfile(path) and os.path.getsize(path) <= LARGEST_FILE:
            held: list[Held] = []
            with path.open("rb") as file:
                while lines := file.readlines(1 << 20):
                    if not is_plain_utf8(b"".join(lines), encoding):
                        return None
                    held += (hold(line.decode("utf-8-sig").rstrip("\r\n")) for line in lines)
            return HeldTexts(held)
    return None
