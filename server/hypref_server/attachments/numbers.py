"""A file of per-line scores, as scorers and spreadsheets write them."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from hypref.text.excerpts import quote
from hypref_server.errors import InputError

_MISSING = {"", "-", "–", "none", "null", "nan", "na", "n/a"}
_COMET_LINE = re.compile(r"\tSegment \d+\tscore: (\S+)$")
_NUMBER = re.compile(r"[-+−]?(\d+\.?\d*|\.\d+|\d+,\d+)([eE][-+]?\d+)?", re.ASCII)
_LARGEST = 1e12  # sums are held in fixed point


class Numbers(NamedTuple):
    """Each is a float as text, or empty where there is none."""

    values: list[str]
    ids: list[str] | None  # if a column before the numbers names the segments


def read_numbers(lines: Sequence[str], name: str) -> Numbers:
    """A number on each line, perhaps after an id, under a header; or what `comet-score` prints."""
    numbered = list(enumerate(lines, start=1))
    if comet := [(number, found[1]) for number, line in numbered if (found := _COMET_LINE.search(line))]:
        numbered = comet
    rows = [(number, *_cells(line)) for number, line in numbered]
    if len(rows) > 1 and _value(rows[0][2]) is None:
        del rows[0]
    values = []
    for number, _, written in rows:
        if (value := _value(written)) is None:
            raise InputError(f"{name}, line {number}: {quote(written, 30)} is not a score.")
        values.append(value)
    ids = [key for _, key, _ in rows]
    return Numbers(values, ids if any(ids) else None)


def _cells(line: str) -> tuple[str, str]:
    """The id, if any, and the score. A lone `0,5` has a decimal comma."""
    whole = line.strip().strip('"')
    if _NUMBER.fullmatch(whole):
        return "", whole
    separator = next((mark for mark in "\t;, " if mark in line.strip(" ")), "\t")
    cells = [cell.strip().strip('"') for cell in line.strip(" ").split(separator)]
    return (cells[0] if cells[1:] else ""), cells[-1]


def _value(written: str) -> str | None:
    """None if it cannot be read."""
    if written.lower() in _MISSING:
        return ""
    if written.lower() in ("true", "false"):
        return str(float(written.lower() == "true"))
    number = float(written.replace(",", ".").replace("−", "-")) if _NUMBER.fullmatch(written) else math.inf
    return repr(number) if abs(number) < _LARGEST else None
