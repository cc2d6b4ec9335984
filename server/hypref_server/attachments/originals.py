"""The lines that imported numbers were made for, so that an edit to one can make its number stale.

Nothing in such a file says which text it scored. It is taken to be the hypothesis as it was when that version
of the file was first seen, and checksums of those lines are kept in the cache.
"""

import json
import zlib
from collections.abc import Callable

from hypref_server.files.cache import shared_cache
from hypref_server.formats.segments import Segments


class Originals:
    def __init__(self, version: str, segments: Callable[[], Segments]) -> None:
        """`version` names the hypothesis and changes whenever the numbers are written anew."""
        key = f"originals {version}"
        kept = shared_cache().get(key)
        self._sums: list[int]
        self._sums, kept_ids = json.loads(kept) if kept else _fingerprints(segments())
        self._places = {name: place for place, name in enumerate(kept_ids or ())}
        self._unkept = None if kept else {key: json.dumps([self._sums, kept_ids])}

    def __len__(self) -> int:
        return len(self._sums)

    def keep(self) -> None:
        """Once the numbers are known to fit these lines."""
        if self._unkept:
            shared_cache().put(self._unkept, patient=False)
            self._unkept = None

    def place(self, segment_id: str | None, position: int) -> int | None:
        """Where a segment stood then."""
        if self._places:
            return self._places.get(segment_id or "")
        return position if position < len(self._sums) else None

    def is_edited(self, place: int | None, text: str) -> bool:
        return place is None or self._sums[place] != _checksum(text)


def _fingerprints(segments: Segments) -> tuple[list[int], list[str]]:
    return list(map(_checksum, segments.texts)), list(segments.ids or ())


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode("utf-8", "surrogatepass"))
