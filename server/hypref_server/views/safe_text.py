"""Users' text, made fit to be drawn."""

import re
from collections import Counter
from unicodedata import bidirectional

# Control characters steer terminals, and with lone surrogates and non-characters they break XML.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_LINE_BREAKS = re.compile(r"[\t\n\v\f\r\x1c-\x1f\x85\u2028\u2029]")
_FORMULA = re.compile(r"""\s*[=+\-@"＝＋－＠]""")


def printable(text: str) -> str:
    """`text` on one line, with its control characters replaced."""
    return text if text.isprintable() else _UNPRINTABLE.sub("\ufffd", _LINE_BREAKS.sub(" ", text))


def spreadsheet_text(text: str) -> str:
    """`text` as a cell of TSV. An apostrophe keeps it from being a formula, or from opening a quote."""
    return "'" * bool(_FORMULA.match(text)) + printable(text)


def is_right_to_left(text: str) -> bool:
    """Whether most of the letters of `text` read from right to left."""
    directions = Counter(map(bidirectional, text))
    return directions["R"] + directions["AL"] > directions["L"]


def has_right_to_left(text: str) -> bool:
    """Whether any letter of `text` reads from right to left."""
    return not text.isascii() and not {"R", "AL"}.isdisjoint(map(bidirectional, text))


def without_isolates(text: str) -> str:
    """`text` without the invisible marks that set a right-to-left word apart."""
    return text.replace("\u2068", "").replace("\u2069", "")
