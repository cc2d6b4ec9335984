"""Between offsets in code points, which we count in, and in UTF-16 units, as browsers and Excel count."""

import re
from bisect import bisect_left

_TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def utf16_offsets(text: str, offsets: list[int]) -> list[int]:
    """How many UTF-16 units come before each of these offsets in a text."""
    if not offsets or text.isascii():
        return offsets
    wide = [found.start() for found in _TWO_UNITS.finditer(text)]
    return [offset + bisect_left(wide, offset) for offset in offsets]


def code_point_offset(text: str, units: int) -> int:
    """The offset in a text that so many UTF-16 units come before. Half a character counts as one."""
    start = text.encode("utf-16-le", "surrogatepass")[: 2 * max(0, units)]
    return len(start.decode("utf-16-le", "surrogatepass"))
