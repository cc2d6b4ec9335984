"""A number for each segment of a side, so that a text can be looked up without a walk over the file."""

import zlib
from collections.abc import Sequence

import numpy as np

from hypref_server.engine.sides import Side
from hypref_server.files.document import Splice
from hypref_server.formats.segments import Segments

NOTHING = -1  # stands for a segment beyond the ends of the file
_AT_ONCE = 250
_IDS_AT_ONCE = 5000
_CHARACTERS_AT_ONCE = 300_000


def fingerprint(text: str) -> int:
    """Stored in sidecars, so it can never change."""
    return zlib.crc32(text.strip().encode(errors="surrogatepass"))


def fingerprint_at(texts: Sequence[str], index: int) -> int:
    return fingerprint(texts[index]) if 0 <= index < len(texts) else NOTHING


def write_fingerprints(values: Sequence[int]) -> str:
    return " ".join("-" if value == NOTHING else f"{value:08x}" for value in values)


def read_fingerprints(text: str) -> dict[int, int]:
    """By their distance from the one in the middle. Evidence that cannot be read is no evidence."""
    try:
        values = [NOTHING if word == "-" else int(word, 16) & 0xFFFFFFFF for word in text.split()]
    except ValueError:
        return {}
    return dict(enumerate(values, start=-(len(values) // 2)))


class Fingerprints:
    def __init__(self, side: Side) -> None:
        self.side = side
        self.texts = side.segments.texts
        self._seen = list(self.texts)
        self._values = np.zeros(len(self.texts), dtype=np.uint32)
        self._unknown = bytearray(b"\1" * len(self.texts))

    @property
    def settled(self) -> bool:
        return 1 not in self._unknown

    def step(self) -> None:
        start, budget = 0, _CHARACTERS_AT_ONCE
        while budget > 0 and (start := self._unknown.find(1, start)) >= 0:
            known = self._unknown.find(0, start, start + _AT_ONCE)
            stop = known if known >= 0 else min(start + _AT_ONCE, len(self.texts))
            texts = self.texts[start:stop]
            self._values[start:stop] = [fingerprint(text) for text in texts]
            self._unknown[start:stop] = bytes(stop - start)
            budget -= sum(map(len, texts)) + 50 * len(texts)

    def follow(self, splice: Splice) -> tuple[Splice, list[str]]:
        """Which segments have really changed, and their texts before."""
        texts, seen = self.texts, self._seen
        start, stop, old_stop = splice.start, splice.start + splice.added, splice.start + splice.removed
        while start < min(stop, old_stop) and texts[start] == seen[start]:
            start += 1
        while start < min(stop, old_stop) and texts[stop - 1] == seen[old_stop - 1]:
            stop, old_stop = stop - 1, old_stop - 1
        earlier = seen[start:old_stop]
        seen[start:old_stop] = texts[start:stop]
        self._unknown[start:old_stop] = b"\1" * (stop - start)
        if stop != old_stop:
            fresh = np.zeros(stop - start, dtype=np.uint32)
            self._values = np.concatenate([self._values[:start], fresh, self._values[old_stop:]])
        return Splice(start, old_stop - start, stop - start), earlier

    def at(self, index: int) -> int:
        return self._values.item(index) if 0 <= index < len(self._values) else NOTHING

    def find(self, value: int, near: int, limit: int) -> list[int]:
        """The segments with this fingerprint: at most `limit` on each side of `near`."""
        if value == NOTHING:
            return []
        found = (self._values == value).nonzero()[0]
        middle = int(found.searchsorted(near)) if len(found) > limit else 0
        nearest: list[int] = found[max(0, middle - limit) : middle + limit].tolist()
        return nearest


class Ids:
    """The segments that have each id, in a format that has ids. It is read in steps."""

    def __init__(self, segments: Segments) -> None:
        self._segments = segments
        self._read: list[str | None] = []
        self.places: dict[str, list[int]] = {}

    @property
    def settled(self) -> bool:
        return len(self._read) == len(self._segments.texts)

    def step(self) -> None:
        for index in range(len(self._read), min(len(self._read) + _IDS_AT_ONCE, len(self._segments.texts))):
            self._read.append(identity := self._segments.id(index))
            if identity is not None:
                self.places.setdefault(identity, []).append(index)

    def follow(self, splice: Splice) -> bool:
        """Returns whether any id may have changed or moved."""
        edited, in_place = range(splice.start, splice.start + splice.added), splice.removed == splice.added
        if in_place and all(self._read[i] == self._segments.id(i) for i in edited if i < len(self._read)):
            return False
        self._read, self.places = [], {}
        return True
