"""What can be wrong with numbers that are all there: unit, sign, order, or half of the day."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from hypref.text.excerpts import quote
from hypref_server.checks.base import Correction, Finding
from hypref_server.checks.reading.locales import locale_of
from hypref_server.checks.reading.units import Quantity

_MINUS = re.compile(r"(?:^|(?<=[(\[=:：（\u3000-\u9fff])|(?<=[^\d\s]\s))[-−](?=\d)")
_DASHES = "-−–‐‑－▲"
_BELOW_ZERO = re.compile(
    r"m[ií]+nu[sz]|moins|men[oy]|neg[aá]t|négat|м[иі]нус|μείον|eksi|unter null|below|frost|gr[aá]d[oe]s? bajo"
    r"|零下|负|負|マイナス|氷点下|영하|마이너스|ลบ|מינוס|سالب|تحت الصفر|منفی|माइनस|ऋण|âm ",
    re.IGNORECASE,
)
_HALF_OF_DAY = re.compile(r"\s?([ap])\.?m\b", re.IGNORECASE)
_RANGE = re.compile(r"\s?–\s?| to ")
_DATE_OR_TIME = re.compile(r"\d[./:-]\d|(?<!\d)(?:19|20)\d\d(?!\d)")
_LONGEST_JOINT = 6  # characters between the two ends of a range


class Quantities(NamedTuple):
    """A text without its markup, with its numbers and their units."""

    text: str
    with_markup: str
    found: Sequence[Quantity]
    language: str

    def written(self, quantity: Quantity) -> str:
        return self.text[quantity.start : quantity.end]

    def digits(self, quantity: Quantity) -> str:
        return self.text[quantity.numeral.start : quantity.numeral.end]

    def equal_to(self, quantity: Quantity) -> list[Quantity]:
        return [each for each in self.found if each.numeral.values & quantity.numeral.values]


def compare_quantities(own: Quantities, source: Quantities) -> Iterator[Finding]:
    """Compares each number of the source with the equal ones of the translation."""
    pairs = [(theirs, mine) for theirs in source.found if (mine := own.equal_to(theirs))]
    if swap := _swapped(pairs, own, source):
        yield swap
        return
    for theirs, mine in pairs:
        alike = source.equal_to(theirs)
        if theirs is alike[0]:
            yield from _other_unit(mine, own, alike, source)
            yield from _other_sign(mine, own, alike, source)
            yield from _other_half_of_day(mine, own, alike, source)
    once = [(theirs, mine[0]) for theirs, mine in pairs if len(mine) == len(source.equal_to(theirs)) == 1]
    yield from _other_order(once, own, source)


def _differs(
    code: str, mine: Quantity, own: Quantities, wanted: str, fix: Correction | None = None
) -> Finding:
    message = f"{quote(own.written(mine))} here, but the source has {quote(wanted)}."
    return Finding(code, "warning", message, mine.start, mine.end, subject=own.written(mine), correction=fix)


def _other_unit(
    mine: list[Quantity], own: Quantities, theirs: list[Quantity], source: Quantities
) -> Iterator[Finding]:
    if not all(each.units for each in (*mine, *theirs)):
        return
    kept = frozenset[object]().union(*(each.units for each in mine))
    lost = next((each for each in theirs if not each.units & kept), None)
    for each in mine if lost else ():
        if lost and each.measures_like(lost) and not any(each.units & other.units for other in theirs):
            yield _differs("unit", each, own, source.written(lost), _same_symbol(each, own, lost, source))
            return


def _same_symbol(mine: Quantity, own: Quantities, theirs: Quantity, source: Quantities) -> Correction | None:
    """The source's unit in place of another, where both are symbols, which no language inflects."""
    written, wanted = (
        side.written(each).replace(side.digits(each), "").strip()
        for side, each in ((own, mine), (source, theirs))
    )
    if not (0 < len(written) <= 2 and 0 < len(wanted) <= 2) or (written.isalpha() and not written.isascii()):
        return None
    start = own.text.rindex(written, mine.start, mine.end)
    return Correction(f"Use {quote(wanted)} for {quote(written)}", start, start + len(written), wanted)


def _other_sign(
    mine: list[Quantity], own: Quantities, theirs: list[Quantity], source: Quantities
) -> Iterator[Finding]:
    lost = next((each for each in theirs if _is_negative(each, source.text)), None)
    if lost and not any(_may_be_negative(each, own.text) for each in mine):
        at = mine[0].numeral.start
        sign = source.text[lost.numeral.start - 1]
        fix = Correction("Add the minus sign", at, at, sign)
        yield _differs("number", mine[0], own, sign + source.written(lost), fix)
    added = next((each for each in mine if _is_negative(each, own.text)), None)
    if added and not any(_may_be_negative(each, source.text) for each in theirs):
        at = added.numeral.start
        fix = Correction("Remove the minus sign", at - 1, at, "")
        yield _differs("number", added._replace(start=at - 1), own, source.written(theirs[0]), fix)


def _is_negative(quantity: Quantity, text: str) -> bool:
    start = quantity.numeral.start
    # After a Hebrew prefix a hyphen only joins, and at a line's start without a unit it may be a bullet.
    return start > 0 and _MINUS.match(text, start - 1) is not None and (start > 1 or bool(quantity.units))


def _may_be_negative(quantity: Quantity, text: str) -> bool:
    start, end = quantity.start, quantity.numeral.end
    beside = text[max(0, start - 2) : quantity.numeral.start] + text[end : end + 1]
    return any(sign in _DASHES for sign in beside) or _BELOW_ZERO.search(text) is not None


def _other_half_of_day(
    mine: list[Quantity], own: Quantities, theirs: list[Quantity], source: Quantities
) -> Iterator[Finding]:
    if not _HALF_OF_DAY.match(source.text, theirs[0].numeral.end):
        return
    halves = list(_HALF_OF_DAY.finditer(source.text))
    if len(halves) != 1 or halves[0].start() != theirs[0].numeral.end or source.digits(theirs[0])[:2] == "12":
        return
    half, lowered = halves[0][1].lower(), own.text.lower()
    said = {each for each, words in _times_of_day(own.language).items() if words.search(lowered)}
    if said and half not in said:
        time = quote(source.digits(theirs[0]) + halves[0][0])
        message = f"The source has {time}, but this is in the other half of the day."
        yield Finding("number", "warning", message, mine[0].start, mine[0].end, subject=own.written(mine[0]))


@lru_cache(maxsize=32)
def _times_of_day(language: str) -> dict[str, re.Pattern[str]]:
    """Patterns for a language's words that put an hour before noon (`a`) or after it (`p`)."""
    locale = locale_of(language)
    names = dict(locale.day_periods["format"]["wide"]) if locale else {}
    patterns = {}
    for half, periods in ("a", ("am", "morning")), ("p", ("pm", "afternoon", "evening")):
        words = [re.escape(name.lower()) for period, name in names.items() if period.startswith(periods)]
        known = [word for word in words if word not in ("am", "pm")]
        patterns[half] = re.compile("|".join([rf"(?<=\d)\s?{half}\.?m\b", *known]))
    return patterns


def _swapped(
    pairs: list[tuple[Quantity, list[Quantity]]], own: Quantities, source: Quantities
) -> Finding | None:
    """Finds a number that has lost its unit to another one."""
    for theirs, mine in pairs:
        if not theirs.units or any(each.units & theirs.units for each in mine):
            continue
        for other, others in pairs:
            rightly = any(each.units & theirs.units for each in source.equal_to(other))
            taker = next((each for each in others if each.units & theirs.units), None)
            if taker and not rightly:
                what = f"{quote(own.written(taker))} here, but the source has {quote(source.written(theirs))}"
                return _swap_finding("number", mine[0], taker, own, f"{what}: two numbers are swapped.")
    return None


def _other_order(
    pairs: list[tuple[Quantity, Quantity]], own: Quantities, source: Quantities
) -> Iterator[Finding]:
    """Finds neighbours that have changed places, with no unit to show that their words have too."""
    for (first, mine), (second, following) in pairwise(pairs):
        if mine.start <= following.start or first.units & mine.units or second.units & following.units:
            continue
        shown = f"{quote(own.digits(following))} comes before {quote(own.digits(mine))}"
        if (
            _RANGE.fullmatch(source.text, first.end, second.start)
            and mine.start - following.end <= _LONGEST_JOINT
        ):
            yield _swap_finding("number", following, mine, own, f"{shown}, so the range is reversed.")
        elif not _DATE_OR_TIME.search(source.text, first.start, second.end):
            yield _swap_finding("number-order", following, mine, own, f"{shown}, but after it in the source.")
        return


def _swap_finding(code: str, one: Quantity, other: Quantity, own: Quantities, message: str) -> Finding:
    first, second = sorted((one.numeral, other.numeral), key=lambda numeral: numeral.start)
    subject = f"{own.digits(one)} {own.digits(other)}"
    if code != "number":
        return Finding(code, "hint", message, first.start, second.end, subject=subject)
    text = own.with_markup
    swapped = text[second.start : second.end] + text[first.end : second.start] + text[first.start : first.end]
    fix = Correction("Swap the two numbers", first.start, second.end, swapped)
    return Finding(code, "warning", message, first.start, second.end, subject=subject, correction=fix)
