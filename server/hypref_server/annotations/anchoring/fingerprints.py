"""A number for each segment of a side, so that a text can be looked up without a walk over the file."""

import zlib
from collections.abc import Sequence

import numpy as np

from hypref_server.engine.sides import Side
from hypref_server.files.document import Splice, difference
from hypref_server.formats.segments import Segments
from hypref_server.steps import Steps, in_steps, take_stale

NOTHING = -1  # stands for a segment beyond the ends of the file


def fingerprint(text: str) -> int:
    """A number for a text. It is stored in sidecars, so it can never change."""
    return zlib.crc32(text.strip().encode(errors="surrogatepass"))


def fingerprint_at(texts: Sequence[str], index: int) -> int:
    return fingerprint(texts[index]) if 0 <= index < len(texts) else NOTHING


def write_fingerprints(values: Sequence[int]) -> str:
    return " ".join("-" if value == NOTHING else f"{value:08x}" for value in values)


def read_fingerprints(text: str) -> dict[int, int]:
    """Stored fingerprints by their distance from the middle one; none if they cannot be read."""
    try:
        values = [NOTHING if word == "-" else int(word, 16) & 0xFFFFFFFF for word in text.split()]
    except ValueError:
        return {}
    return dict(enumerate(values, start=-(len(values) // 2)))


class Fingerprints:
    """The fingerprints of one side's segments, kept current through edits."""

    def __init__(self, side: Side) -> None:
        self.side = side
        self.texts = side.segments.texts
        self._seen = list(self.texts)
        self._values = np.zeros(len(self.texts), dtype=np.uint32)
        self._stale = bytearray(b"\1" * len(self.texts))

    def update(self) -> Steps[object]:
        """Fingerprints the segments that have new text."""

        def read(indexes: list[int]) -> None:
            self._values[indexes] = [fingerprint(self.texts[index]) for index in indexes]

        return in_steps(read, take_stale(self._stale), lambda index: 20 + len(self.texts[index]))

    def apply_edit(self, splice: Splice) -> tuple[Splice, list[str]]:
        """Marks edited segments as stale. Returns those that have really changed, and their old texts."""
        start, removed, added = splice
        change = difference(start, self._seen[start : start + removed], self.texts[start : start + added])
        start, removed, added = change
        old = slice(start, start + removed)
        earlier, self._seen[old] = self._seen[old], self.texts[start : start + added]
        self._stale[old] = b"\1" * added
        if added != removed:
            fresh = np.zeros(added, dtype=np.uint32)
            self._values = np.concatenate([self._values[:start], fresh, self._values[old.stop :]])
        return change, earlier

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


class IdIndex:
    """The segments that have each id, in a format that has ids."""

    def __init__(self, segments: Segments) -> None:
        self._segments = segments
        self._read: list[str | None] = []
        self.places: dict[str, list[int]] = {}

    def update(self) -> Steps[None]:
        for index in range(len(self._read), len(self._segments.texts)):
            self._read.append(identity := self._segments.id(index))
            if identity is not None:
                self.places.setdefault(identity, []).append(index)
            yield

    def apply_edit(self, splice: Splice) -> bool:
        """Forgets the ids if an edit may have changed or moved any. Returns whether it has."""
        edited, in_place = range(splice.start, splice.start + splice.added), splice.removed == splice.added
        if in_place and all(self._read[i] == self._segments.id(i) for i in edited if i < len(self._read)):
            return False
        self._read, self.places = [], {}
        return True
