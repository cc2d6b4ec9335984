"""Fields for text that has no place yet, so that a quick fix can make one."""

import re
from functools import lru_cache

from hypref_server.formats.base import Field
from hypref_server.formats.codec import Codec


class _Absent(Codec):
    """`written` is what the field covers now. Text that is put here comes between `before` and `after`."""

    marks = re.compile(r"/>\Z")

    def __init__(self, written: str, before: str, after: str, content: Codec) -> None:
        self._written, self._before, self._after, self._content = written, before, after, content

    def fits(self, raw: str) -> bool:
        return raw == self._written

    def escape(self, text: str) -> str:
        return self._content.escape(text)

    def enclose(self, raw: str) -> str | None:
        raw, codec = raw.removesuffix(self._written), self._content
        reads_back = codec.fits(raw) and codec.escape(codec.decode(raw)) == raw
        return self._before + raw + self._after if reads_back else None


_absent = lru_cache(maxsize=32)(_Absent)


def empty_element(end: int, name: str, content: Codec) -> Field:
    """For `<name/>`, which ends here."""
    return Field(end - 2, end, "", _absent("/>", ">", f"</{name}>", content))


def missing_element(offset: int, name: str, content: Codec) -> Field:
    return Field(offset, offset, "", _absent("", f"<{name}>", f"</{name}>", content))
