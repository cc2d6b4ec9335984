"""Numbers written in digits, with every value that some convention gives them."""

import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from hypref_server.checks.reading.number_words import HAN_SCALES, scales_after

Values = frozenset[Decimal]

_SPACE = "[ \u00a0\u2009\u202f]"
_NUMERAL = re.compile(
    rf"\d{{1,3}}(?:{_SPACE}\d{{3}})+(?!\d)(?:[.,]\d+)?"
    r"|\d+(?:[.,:'’．：٫٬・]\d+|，\d{3}(?!\d))*"
)
_SIGNS = str.maketrans("．・，：٫٬’\u00a0\u2009\u202f'", "..,:.,     ")
# In threes, or in twos before the last three as in India.
_GROUPED = re.compile(r"([1-9]\d{0,2}([., ])(?:\d{2,3}\2)*\d{3})(?:(?!\2)[.,](\d+))?")
_PLAIN = re.compile(r"(\d+)(?:[.,](\d+))?")
_CLOCK = re.compile(r"([01]?\d|2[0-4])[.:][0-5]\d(?::\d\d)?")
_DAY_AND_MONTH = re.compile(r"[0-3]?\d\.[01]?\d\.")
_HOUR_WORD = re.compile(
    r"\s?(?:[ap]\.?m\b|uhr|h\b|h\d|heures|hod|godz|час|год|[時时点點시]|बजे)", re.IGNORECASE
)
_HAN_SCALE = re.compile(f" ?([{''.join(HAN_SCALES)}]{{1,3}})")
_LONGEST = 24  # characters; anything longer is a code, and only has to be the same


class Numeral(NamedTuple):
    start: int
    end: int
    values: frozenset[Decimal | str]
    # What a translation may make of it: 8 for 20:00, 90 for the 1990s, 5 for 5 million.
    loose: Values = frozenset()
    # Of a time, a date or a list, which a translation may write one by one.
    parts: tuple["Numeral", ...] = ()


def numerals(text: str) -> list[Numeral]:
    found: list[Numeral] = []
    for match in _NUMERAL.finditer(text):
        numeral = _read(match, text)
        if found and _continues(found[-1], numeral, text):
            numeral = _sum(found.pop(), numeral)
        found.append(numeral)
    return found


def _read(match: re.Match[str], text: str) -> Numeral:
    start, end = match.span()
    written = match[0].translate(_SIGNS)
    if not written.isascii():
        written = "".join(str(unicodedata.decimal(sign, sign)) for sign in written)
    if len(written) > _LONGEST:
        return Numeral(start, end, frozenset([written]))
    values, after = frozenset(_values(written)), text[end : end + 24]
    scales, length = _scales(after)
    if values and scales:
        return Numeral(start, end + length, frozenset(v * s for v in values for s in scales), values)
    if written.isdigit():
        return Numeral(start, end, values, frozenset(map(Decimal, _other_forms(int(written), after))))
    clock = _CLOCK.fullmatch(written) is not None
    listed = " " in written or "・" in match[0]
    divisible = clock or not values or listed or _DAY_AND_MONTH.fullmatch(written + after[:1])
    parts = tuple(_parts(written, start, clock)) if divisible else ()
    run_together = frozenset(
        [Decimal(written.replace(":", ""))] if clock and "." not in written else []
    )  # 0630 hours
    return Numeral(start, end, values or frozenset([written]), run_together, parts)


def _values(written: str) -> Iterator[Decimal]:
    """Each value that digits can have: 1,234 is both a thousand and more, and one and a bit."""
    grouped = _GROUPED.fullmatch(written)
    if grouped:
        yield Decimal(f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}")
    plain = _PLAIN.fullmatch(written)
    if plain and not (grouped and written.endswith("00")):
        yield Decimal(f"{plain[1]}.{plain[2] or 0}")


def _scales(after: str) -> tuple[tuple[int, ...], int]:
    """What the word after a number may multiply it by, and that word's length."""
    han = _HAN_SCALE.match(after)
    if not han:
        return scales_after(after)
    scale = 1
    for sign in han[1]:
        scale *= HAN_SCALES[sign]
    return (scale,), han.end()


def _other_forms(value: int, after: str) -> Iterator[int]:
    if value <= 24 and _HOUR_WORD.match(after):
        yield (value + 12) % 24
    if 1000 < value < 2100:
        yield value % 100
        if after.startswith(("s", "'s", "’s", "er", "年代")):
            yield value // 100 + 1  # the century
    if value < 100 and after.lstrip().startswith(("割", "成", "折")):  # tenths; 8折 is 20% off
        share = value * 10 if value < 10 else value
        yield from (share, 100 - share)


def _parts(written: str, start: int, clock: bool) -> Iterator[Numeral]:
    for index, part in enumerate(re.finditer(r"\d+", written)):
        value = int(part[0])
        if value or not clock or not index:  # 8:00 is 8
            loose = _other_forms(value, "h" if clock and not index else "")
            span = start + part.start(), start + part.end()
            yield Numeral(*span, frozenset([Decimal(value)]), frozenset(map(Decimal, loose)))


def _continues(first: Numeral, second: Numeral, text: str) -> bool:
    """Whether the second numeral is the rest of the first, as 5000 is of 3万."""
    sign = text[first.end - 1]
    if first.end != second.start or sign not in HAN_SCALES:
        return False
    return all(isinstance(value, Decimal) and value < 10**12 for value in second.values)


def _sum(first: Numeral, second: Numeral) -> Numeral:
    high, low = Decimal(max(first.values)), Decimal(max(second.values))
    # In 2千5百万 the last sign multiplies all that stands before it.
    scale = next((scale for scale in (10**8, 10**4) if high < scale <= low), 1)
    return Numeral(first.start, second.end, frozenset([high * scale + low]))
