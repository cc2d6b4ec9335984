"""The unit or currency beside a number, by CLDR's names for it in English and another language."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from hypref.text.words import is_unspaced, script_of
from hypref_server.checks.reading.locales import locale_of
from hypref_server.checks.reading.numerals import Numeral

if TYPE_CHECKING:
    from babel import Locale

# CLDR's units, by what they measure, each with its size.
_SIZES: dict[str, dict[str, float]] = {
    "length": {"millimeter": 0.001, "centimeter": 0.01, "meter": 1, "kilometer": 1000, "inch": 0.0254,
               "foot": 0.3048, "yard": 0.9144, "mile": 1609.3},
    "mass": {"microgram": 1e-6, "milligram": 0.001, "gram": 1, "kilogram": 1000, "ounce": 28.35,
             "pound": 453.6},
    "volume": {"milliliter": 0.001, "centiliter": 0.01, "deciliter": 0.1, "liter": 1, "gallon": 3.785},
    "duration": {"microsecond": 1e-6, "millisecond": 0.001, "second": 1, "minute": 60, "hour": 3600,
                 "day": 86_400, "week": 604_800, "month": 2.63e6, "year": 3.156e7},
    "digital": {"bit": 0.125, "byte": 1, "kilobyte": 1e3, "megabyte": 1e6, "gigabyte": 1e9, "terabyte": 1e12},
    "speed": {"kilometer-per-hour": 1, "mile-per-hour": 1.609},
    "temperature": {"celsius": 1, "fahrenheit": 1 / 1.8},
    "power": {"milliwatt": 0.001, "watt": 1, "kilowatt": 1e3, "megawatt": 1e6},
    "frequency": {"hertz": 1, "kilohertz": 1e3, "megahertz": 1e6, "gigahertz": 1e9},
    "concentr": {"percent": 10, "permille": 1},
}  # fmt: skip
_CURRENCIES = {
    "USD": "$", "EUR": "€", "GBP": "£", "JPY": "¥￥円", "CNY": "¥￥", "INR": "₹", "RUB": "₽", "KRW": "₩",
    "TRY": "₺", "ILS": "₪", "UAH": "₴", "CHF": "", "PLN": "",
}  # fmt: skip
_CURRENCY_BEFORE = re.compile(rf"([{''.join(_CURRENCIES.values())}]|\b(?:{'|'.join(_CURRENCIES)}))\s?$")
_DIGITS = re.compile(r"[\d\W]*\d")
_GAP = re.compile(r"[\s\u200e\u200f-]{0,2}")
_GOES_ON = re.compile(r" ?[/²³]|(?<=^.)['’]\w")  # m/s and m² are other units than m, and d'un is none
_MORE_OFTEN_NO_UNIT = frozenset({"a", "in", "'", '"', "′", "″", "#", "°", "度", "us", "new"})
_LONGEST = 24  # characters of a name
_ROUNDING = 0.12


class Unit(NamedTuple):
    measures: str
    name: str


class Quantity(NamedTuple):
    """A number, each unit that the word beside it may be (`m` is a metre or a minute), and their stretch."""

    numeral: Numeral
    units: frozenset[Unit]
    start: int
    end: int

    def measures_like(self, other: "Quantity") -> bool:
        return any(own.measures == theirs.measures for own in self.units for theirs in other.units)

    def converts_to(self, other: "Quantity") -> bool:
        """Whether the two are about as much in different units, as 10 miles and 16 km are."""
        return any(
            own.measures == theirs.measures and own != theirs and abs(a - b) <= _ROUNDING * abs(b) + slack
            for own, a in self._amounts()
            for theirs, b in other._amounts()
            for slack in [own.measures == "temperature"]
        )

    def _amounts(self) -> Iterator[tuple[Unit, float]]:
        values = [float(value) for value in self.numeral.values if not isinstance(value, str)]
        for unit in self.units:
            if size := _SIZES.get(unit.measures, {}).get(unit.name):
                yield from ((unit, (value - 32 * (unit.name == "fahrenheit")) * size) for value in values)


def quantity_at(text: str, numeral: Numeral, language: str) -> Quantity:
    """A numeral of a text with its unit, if it has one."""
    names, beginnings = _unit_names(language), _beginnings(language)
    start = max(0, numeral.start - 5)
    if sign := _CURRENCY_BEFORE.search(text, start, numeral.start):
        return Quantity(numeral, names[sign[1].lower()], sign.start(), numeral.end)
    digits = _DIGITS.match(text, numeral.start, numeral.end)  # the "m" of "5 m" was read as a million
    for end in dict.fromkeys((numeral.end, digits.end() if digits else numeral.end)):
        gap = _GAP.match(text, end)
        start = gap.end() if gap else end
        after, known = text[start : start + _LONGEST + 1].lower().replace("\xa0", " "), 0
        while known < min(len(after), _LONGEST) and after[: known + 1] in beginnings:
            known += 1
        for length in range(known, 0, -1):
            if after[:length] in names and _may_end(after, length):
                return Quantity(numeral, names[after[:length]], numeral.start, start + length)
    return Quantity(numeral, frozenset(), numeral.start, numeral.end)


def _may_end(text: str, at: int) -> bool:
    last = text[at - 1]
    if _GOES_ON.match(text, at):
        return False
    return not text[at : at + 1].isalnum() or not last.isalpha() or _runs_on(last) or _runs_on(text[at])


def _runs_on(letter: str) -> bool:
    return is_unspaced(letter) or script_of(letter) == "Hangul"


@lru_cache(maxsize=32)
def _unit_names(language: str) -> dict[str, frozenset[Unit]]:
    """The units that each name stands for, in a language and in English, whose symbols all use."""
    names = dict(_unit_names("en")) if language != "en" else {}
    signs = [(name, Unit("money", code)) for code, signs in _CURRENCIES.items() for name in (code, *signs)]
    locale = locale_of(language)
    for written, unit in {*signs, *(_names_in(locale) if locale else ())}:
        name = " ".join(written.lower().split()).rstrip(".")
        if name not in _MORE_OFTEN_NO_UNIT:
            names[name] = names.get(name, frozenset()) | {unit}
    return names


@lru_cache(maxsize=32)
def _beginnings(language: str) -> set[str]:
    return {name[:length] for name in _unit_names(language) for length in range(1, len(name) + 1)}


def _names_in(locale: "Locale") -> Iterator[tuple[str, Unit]]:
    from babel.localedata import LocaleDataDict, load

    # Babel formats with these tables, but has no call that reads a unit.
    tables: Any = load(str(locale))
    data = LocaleDataDict(tables)
    patterns, currencies = data["unit_patterns"], data["currency_names_plural"]
    for measures, sizes in _SIZES.items():
        for name in sizes:
            for forms in patterns.get(f"{measures}-{name}", {}).values():
                after = (form.partition("{0}")[2] for form in forms.values() if isinstance(form, str))
                yield from ((written, Unit(measures, name)) for written in after if written)
    for code in _CURRENCIES:
        for written in currencies.get(code, {}).values():
            yield from ((word, Unit("money", code)) for word in (written, *re.split(r"[\s-]", written)))
