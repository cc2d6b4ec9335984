"""Numbers in digits, with every value that some convention gives them, and numbers in words.

Words only ever excuse a numeral, so a chance match costs little.
"""

import math
import re
import tomllib
import unicodedata
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from hypref.text.language import language_of_line
from hypref.text.words import main_script
from hypref_server.checks.reading.locales import number_signs
from hypref_server.checks.reading.text import TokenizedText

_HAN_SCALES = {
    **dict.fromkeys("百백", 100),
    **dict.fromkeys("千천", 1000),
    **dict.fromkeys("万萬만", 10**4),
    **dict.fromkeys("亿億억", 10**8),
    **dict.fromkeys("兆", 10**12),
}
_HAN_DIGITS = {sign: value for value, signs in enumerate(
    ["〇零", "一", "二两兩双俩", "三", "四", "五", "六", "七", "八", "九"]) for sign in signs}  # fmt: skip
_HAN_NUMBER = re.compile(f"[{''.join(_HAN_DIGITS)}十百千万萬亿億]{{1,20}}")
_NEXT_WORD = re.compile(r"[\s-]?([^\s\d.,;:!?()\"'”’/।-]+)")
_HEBREW_PREFIXES = "והבלמשכ"


def _lexicon(entries: Iterable[tuple[str, int]]) -> dict[str, set[int]]:
    lexicon: dict[str, set[int]] = {}
    for forms, value in entries:
        for form in forms.split("/"):
            lexicon.setdefault(form, set()).add(value)
    return lexicon


class _NumberWords:
    """The lexicons of `number_words.toml`, each from a word's form to its values."""

    def __init__(self) -> None:
        tables = tomllib.loads(Path(__file__).with_name("number_words.toml").read_text(encoding="utf-8"))
        values = [*range(1, 20), *range(20, 101, 10)]
        self.languages = {"Cjk", *tables["counting"]}  # or scripts
        self.counting = _lexicon(
            entry
            for forms in tables["counting"].values()
            for entry in zip(forms.split(), values, strict=True)
        )
        self.scales = _lexicon((forms, 10 ** int(power)) for power, forms in tables["scales"].items())
        self.months = _lexicon(zip(tables["months"].split(), range(1, 13), strict=True))
        self.idioms = [(re.compile(pattern), meant) for pattern, meant in tables["idioms"].items()]


_number_words = cache(_NumberWords)


def knows_number_words(text: TokenizedText) -> bool:
    """Whether a small number that this text spelled out would be found."""
    known = _number_words().languages
    return main_script(text.words) in known or language_of_line(text.text, text.words) in known


def _word_scales(text: str) -> tuple[tuple[int, ...], int]:
    """What a word at the start of `text` may multiply by, as "million" does, and where that word ends."""
    word = _NEXT_WORD.match(text)
    scales = _scale_values(word[1]) if word else None
    if not word or not scales:
        return (), 0
    may_be_a_unit = len(word[1]) == 1 or word[1] == "mil"
    return (*scales, *[1] * may_be_a_unit), word.end()


def spelled_values(text: TokenizedText) -> set[int]:
    """The values of a text's number words, alone and in runs such as "two hundred and five", and months."""
    values = {value for match in _HAN_NUMBER.finditer(text.text) for value in _han_values(match[0])}
    lowered = text.text.lower()
    values.update(
        value for signs, meant in _number_words().idioms if signs.search(lowered) for value in meant
    )
    run: set[int] = set()
    values.update(*map(_month_values, text.words))
    for word, own in zip(text.words, map(_word_values, text.words), strict=True):
        if own:
            run = own | {_joined(earlier, value) for earlier in sorted(run)[-4:] for value in own}
            run = {value for value in run if value < 10**15}
            values |= run
        elif word not in ("and", "y", "et", "e"):
            run = set()
    return values


@lru_cache(maxsize=4096)
def _scale_values(word: str) -> set[int]:
    return _look_up(word.lower(), _number_words().scales)


@lru_cache(maxsize=4096)
def _month_values(word: str) -> set[int]:
    return _look_up(word, _number_words().months)


@lru_cache(maxsize=4096)
def _word_values(word: str) -> set[int]:
    counting, scales = _number_words().counting, _number_words().scales
    values = _look_up(word, counting) | (_look_up(word, scales) if len(word) > 2 else set())
    for joint in ("und", "hundert", "tausend"):  # fünfundzwanzig, dreihundert
        head, _, tail = word.partition(joint)
        for first in _look_up(head, counting) if head != word else ():
            scale = {"und": 1, "hundert": 100, "tausend": 1000}[joint]
            values |= {first * scale + rest for rest in _look_up(tail, counting) or {0}}
    return values


def _joined(earlier: int, value: int) -> int:
    return earlier * value if value >= 100 and value > earlier else earlier + value


def _look_up(word: str, lexicon: dict[str, set[int]]) -> set[int]:
    """The values of the whole word, or else of its longest known beginning."""
    beginnings = [word[:length] + "*" for length in range(min(len(word), 12), 2, -1)]
    found = next(filter(None, map(lexicon.get, [word, *beginnings])), set())
    if not found and 3 <= len(word) <= 12 and word[0] in _HEBREW_PREFIXES:
        return _look_up(word[1:], lexicon)
    return found


def _han_values(written: str) -> Iterator[int]:
    digits = [_HAN_DIGITS[sign] for sign in written if sign in _HAN_DIGITS]
    if len(digits) == len(written):  # a year such as 二〇二一, or "two or three"
        yield from (int("".join(map(str, digits))), *digits)
        return
    total = group = digit = 0
    for sign in written:
        scale = _HAN_SCALES.get(sign, 10)
        if sign in _HAN_DIGITS:
            digit = _HAN_DIGITS[sign]
        elif scale < 10**4:
            group, digit = group + (digit or 1) * scale, 0
        else:
            total, group, digit = total + (group + digit or 1) * scale, 0, 0
    yield total + group + digit


Values = frozenset[Decimal]

_SPACE = "[ \u00a0\u2009\u202f]"
_NUMERAL = re.compile(
    r"(?=\d)(?:"  # with which the search skips all else
    rf"\d{{1,3}}(?:{_SPACE}\d{{3}})+(?!\d)(?:[.,]\d+)?"
    r"|(?<!/)[۰-۹]++/[۰-۹]++(?!/)"  # Persian's decimal sign, or a fraction
    r"|\d+(?:[.,:'’．：∶٫٬・]\d+|，\d{3}(?!\d))*)"
)
_SIGNS = str.maketrans("/．・，：∶٫٬’\u00a0\u2009\u202f'", "...,::.,     ")
# In threes, or in twos before the last three as in India.
_GROUPED = re.compile(r"([1-9]\d{0,2}([., ])(?:\d{2,3}\2)*\d{3})(?:(?!\2)[.,](\d+))?")
_PLAIN = re.compile(r"(\d+)(?:[.,](\d+))?")
_CLOCK = re.compile(r"([01]?\d|2[0-4])[.:][0-5]\d(?::\d\d)?")
_DAY_AND_MONTH = re.compile(r"[0-3]?\d\.[01]?\d\.")
_HOUR_WORD = re.compile(
    r"\s?(?:[ap]\.?m\b|uhr|h\b|h\d|heures|hod|godz|час|год|[時时点點시]|बजे)", re.IGNORECASE
)
_HAN_SCALE = re.compile(f" ?([{''.join(_HAN_SCALES)}]{{1,3}})")
_LONGEST = 24  # characters; anything longer is a code, and only has to be the same


class Numeral(NamedTuple):
    """A number written in digits: where it stands, and what it may mean."""

    start: int
    end: int
    values: frozenset[Decimal | str]
    # What a translation may make of it: 8 for 20:00, 90 for the 1990s, 5 for 5 million.
    loose: Values = frozenset()
    # Of a time, a date or a list, which a translation may write one by one.
    parts: tuple["Numeral", ...] = ()


def numerals(text: str, language: str = "") -> list[Numeral]:
    """A text's numbers in digits. Its language, if that is declared, decides what 1,250 means."""
    found: list[Numeral] = []
    for match in _NUMERAL.finditer(text):
        numeral = _read(match, text, language)
        if found and _continues(found[-1], numeral, text):
            numeral = _sum(found.pop(), numeral)
        found.append(numeral)
    return found


def _read(match: re.Match[str], text: str, language: str) -> Numeral:
    start, end = match.span()
    written = match[0] if match[0].isdigit() else match[0].translate(_SIGNS)
    if not written.isascii():
        written = "".join(str(unicodedata.decimal(sign, sign)) for sign in written)
    if len(written) > _LONGEST:
        return Numeral(start, end, frozenset([written]))
    values, after = _values(written, language), text[end : end + 24]
    scales, length = _scales(after)
    if values and scales:
        return Numeral(start, end + length, frozenset(v * s for v in values for s in scales), values)
    if written.isdigit():
        return Numeral(start, end, values, frozenset(map(Decimal, _other_forms(int(written), after))))
    clock = _CLOCK.fullmatch(written) is not None
    listed = " " in written or "・" in match[0] or "/" in match[0]
    divisible = clock or not values or listed or _DAY_AND_MONTH.fullmatch(written + after[:1])
    parts = tuple(_parts(written, start, clock)) if divisible else ()
    run_together = [Decimal(written.replace(":", ""))] if clock and "." not in written else []  # 0630 hours
    return Numeral(start, end, values or frozenset([written]), frozenset(run_together), parts)


@lru_cache(maxsize=4096)
def _values(written: str, language: str) -> Values:
    """Each value that digits can have: 1,234 is both a thousand and more, and one and a bit."""
    grouped, plain = _GROUPED.fullmatch(written), _PLAIN.fullmatch(written)
    if grouped and plain and language:
        decimal, group = number_signs(language)
        plain = None if grouped[2] == group else plain
        grouped = None if grouped[2] == decimal else grouped
    values = [f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}"] if grouped else []
    if plain and not (grouped and written.endswith("00")):
        values.append(f"{plain[1]}.{plain[2] or 0}")
    return frozenset(map(Decimal, values))


def _scales(after: str) -> tuple[tuple[int, ...], int]:
    """What the word after a number may multiply it by, and that word's length."""
    han = _HAN_SCALE.match(after)
    if not han:
        return _word_scales(after)
    return (math.prod(_HAN_SCALES[sign] for sign in han[1]),), han.end()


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
    if first.end != second.start or sign not in _HAN_SCALES:
        return False
    return all(isinstance(value, Decimal) and value < 10**12 for value in second.values)


def _sum(first: Numeral, second: Numeral) -> Numeral:
    high, low = Decimal(max(first.values)), Decimal(max(second.values))
    # In 2千5百万 the last sign multiplies all that stands before it.
    scale = next((scale for scale in (10**8, 10**4) if high < scale <= low), 1)
    return Numeral(first.start, second.end, frozenset([high * scale + low]))
