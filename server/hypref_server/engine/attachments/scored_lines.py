"""Tells whether a line has been edited since another tool scored it."""

import json
import zlib
from collections.abc import Callable
from pathlib import Path

from hypref_server.files.cache import shared_cache
from hypref_server.formats.segments import Segments


class ScoredLines:
    """The lines that imported numbers were made for, so that an edit to one can make its number stale.

    Nothing in such a file says which text it scored. It is taken to be the hypothesis as it was when those
    numbers were first seen, and checksums of its lines are kept in the cache.
    """

    def __init__(self, hypothesis: Path, numbers: str, segments: Callable[[], Segments]) -> None:
        """Looks the lines up by `numbers`, a text that changes when the numbers do."""
        key, anywhere = f"originals {hypothesis} {numbers}", f"originals {hypothesis.name} {numbers}"
        kept = shared_cache().get(key)
        found = json.loads(kept) if kept else _first_seen(segments(), shared_cache().get(anywhere))
        self._sums: list[int] = found[0]
        self._places = {name: place for place, name in enumerate(found[1])}
        self._unkept = None if kept else dict.fromkeys([key, anywhere], json.dumps(found))

    def __len__(self) -> int:
        return len(self._sums)

    def keep(self) -> None:
        """Stores these lines in the cache, once the numbers are known to fit them."""
        if self._unkept:
            shared_cache().put(self._unkept, wait=False)
            self._unkept = None

    def place(self, segment_id: str | None, position: int) -> int | None:
        """Where a segment stood then."""
        if self._places:
            return self._places.get(segment_id or "")
        return position if position < len(self._sums) else None

    def is_edited(self, place: int | None, text: str) -> bool:
        return place is None or self._sums[place] != _checksum(text)


def _first_seen(segments: Segments, namesake: str | None) -> tuple[list[int], list[str]]:
    """The lines' checksums and ids. A namesake with these numbers and mostly these lines is a copy."""
    sums = list(map(_checksum, segments.texts))
    earlier, ids = json.loads(namesake) if namesake else ([], [])
    is_copy = bool(earlier) and 2 * len(set(earlier) & set(sums)) >= len(set(earlier))
    return (earlier, ids) if is_copy else (sums, list(segments.ids or ()))


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode("utf-8", "surrogatepass"))
