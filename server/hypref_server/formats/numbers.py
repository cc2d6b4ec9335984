"""Scores as people and spreadsheets write them."""

import math
import re
import unicodedata
from collections.abc import Iterable

_MISSING = frozenset(("", "none", "nan", "null", "na", "n/a", "#n/a", "<na>", "-", "–", "—"))
_NUMBER = re.compile(r"[-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d+)?")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


def _bare(cell: object) -> str:
    return unicodedata.normalize("NFKC", str(cell)).strip().lower().replace("−", "-")


def is_score(cell: object) -> bool:
    """A missing one counts."""
    return _bare(cell) in _MISSING or bool(_NUMBER.fullmatch(_bare(cell).removesuffix("%").rstrip()))


def has_decimal_commas(cells: Iterable[object]) -> bool:
    return any(
        "," in text and is_score(text) and not _THOUSANDS.fullmatch(text) for text in map(_bare, cells)
    )


def read_score(cell: object, decimal_commas: bool) -> float | None:
    """None if it is missing. Raises ValueError, with what is wrong with it."""
    text = _bare(cell)
    if text in _MISSING:
        return None
    if not is_score(text):
        raise ValueError("is not a number")
    if _THOUSANDS.fullmatch(text) and not decimal_commas:
        raise ValueError("could have a decimal comma or a thousands separator; write it without the comma")
    value = float(text.removesuffix("%").replace(",", "."))
    if not math.isfinite(value * value):
        raise ValueError("is too large")
    return value
