"""Users' text, made fit to be drawn."""

import re
from collections import Counter
from unicodedata import bidirectional

# Control characters steer terminals, and with lone surrogates and non-characters they break XML.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_LINE_BREAKS = re.compile(r"[\t\n\v\f\r\x1c-\x1f\x85\u2028\u2029]")


def printable(text: str) -> str:
    return text if text.isprintable() else _UNPRINTABLE.sub("\ufffd", _LINE_BREAKS.sub(" ", text))


def is_right_to_left(text: str) -> bool:
    directions = Counter(map(bidirectional, text))
    return directions["R"] + directions["AL"] > directions["L"]
