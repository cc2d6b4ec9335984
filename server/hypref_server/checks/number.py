"""`number`: a number that is changed, lost or made up. It also runs `unit` and `number-order`."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from functools import lru_cache

from hypref.text.excerpts import quote
from hypref_server.checks.base import Correction, Finding, Partner, ScoredSegment, Severity
from hypref_server.checks.messages.plurals import are_few, counts_of
from hypref_server.checks.quantities import Quantities, compare_quantities
from hypref_server.checks.reading.columns import Signs
from hypref_server.checks.reading.locales import language_name, languages_in, locale_of, number_signs
from hypref_server.checks.reading.numerals import Numeral, knows_number_words, numerals, spelled_values
from hypref_server.checks.reading.text import TokenizedText, cached_property
from hypref_server.checks.reading.units import quantity_at
from hypref_server.checks.screening import SegmentColumns, screened_by
from hypref_server.formats.facts import SegmentFacts

_DIGIT = re.compile(r"\d")
_DIGITS = Signs(_DIGIT)
_NAME_BEFORE = re.compile(r"(?:[A-Za-z]-|[^\W\d\u0e00-\uffff])$")  # G7, COVID-19
_NAME_AFTER = re.compile(r"\d(?:[A-Z]{1,2}\b|[a-z]+\d)")  # 4K, 2FA: some scripts spell them out
_SETTING = re.compile(r"[a-z_]+(?::\w+)+")  # week_start:0, which a translator is asked to change
_OFTEN_SPELLED = 20
_SIGN_OR_TIME = re.compile(r"\d(?:(?<=[-−]\d)| ?[aApP]\.?[mM]\b)")
_FRACTION = re.compile(r"\d+([.,])\d{1,2}")
_MOST_QUANTITIES = 40  # of a text; each is compared with all the others


class _Numbers:
    """The numbers of one text, which is read only as far as a question needs."""

    def __init__(self, text: TokenizedText, language: str) -> None:
        self.language, self._with_markup = language, text.text
        text = text.main_reading
        self.text = text.without_markup
        self._tokenized = text if self.text == text.text else TokenizedText(self.text)

    @cached_property
    def numerals(self) -> list[Numeral]:
        return numerals(self.text, self.language)

    @cached_property
    def quantities(self) -> Quantities:
        numerals = [each for each in self.numerals[:_MOST_QUANTITIES] if not self.is_in_name(each)]
        found = [quantity_at(self.text, each, self.language) for each in numerals]
        return Quantities(self.text, self._with_markup, found, self.language)

    @cached_property
    def values(self) -> list[Decimal | str]:
        return [value for each in self.numerals for part in (each, *each.parts) for value in part.values]

    @cached_property
    def _exact(self) -> set[Decimal | str]:
        return set(self.values)

    @cached_property
    def value_counts(self) -> Counter[Decimal | str]:
        return Counter(self.values)

    @cached_property
    def _loose(self) -> set[Decimal]:
        return {value for each in self.numerals for part in (each, *each.parts) for value in part.loose}

    @cached_property
    def _spelled(self) -> set[int]:
        return spelled_values(self._tokenized)

    @cached_property
    def readable(self) -> bool:
        return knows_number_words(self._tokenized)

    def has_digits(self, numeral: Numeral) -> bool:
        return not self._exact.isdisjoint(numeral.values)

    def has(self, numeral: Numeral) -> bool:
        return (
            self.has_digits(numeral)
            or not self._loose.isdisjoint(numeral.values)
            or not self._exact.isdisjoint(numeral.loose)
            or (bool(numeral.parts) and all(map(self.has, numeral.parts)))
            or not self._spelled.isdisjoint(numeral.values | numeral.loose)
        )

    def in_address(self, numeral: Numeral) -> bool:
        return self._tokenized.prose.text[numeral.start] == " "

    def is_in_name(self, numeral: Numeral) -> bool:
        before = self.text[max(0, numeral.start - 2) : numeral.start]
        return _NAME_BEFORE.search(before) is not None or self.in_address(numeral)

    def written(self, numeral: Numeral) -> str:
        return self.text[numeral.start : numeral.end]


_partners_numbers = lru_cache(maxsize=8)(_Numbers)  # which stay the same from key to key


def _with_digits(columns: SegmentColumns) -> Iterable[int]:
    return columns.having(_DIGITS)


@screened_by(_with_digits)
def check_number(scored: ScoredSegment) -> Iterator[Finding]:
    text, partners = scored.segment.hypothesis, scored.partners
    if not partners or not any(map(_DIGIT.search, (text, *(partner.text for partner in partners)))):
        return
    if scored.facts.state and _SETTING.fullmatch(partners[0].text):
        return
    languages = languages_in(scored.facts)
    own = _Numbers(scored.hypothesis, languages.target)
    theirs = [_partners_numbers(each, languages[each is not scored.source]) for each in partners]
    found = list(_differing(scored, own, theirs))
    if scored.source and own.numerals and theirs[0].numerals and not found:
        found = list(_misused(own, theirs[0]))
        if found and scored.references:
            excused = {
                "number-order",
                *(each.code for other in theirs[1:] for each in _misused(other, theirs[0])),
            }
            found = [each for each in found if each.code not in excused]
    yield from found


def _misused(own: _Numbers, source: _Numbers) -> Iterator[Finding]:
    """Finds what is wrong with numbers that have the right digits."""
    if not any(each.units for each in source.quantities.found) and _are_plain(own, source):
        return
    yield from compare_quantities(own.quantities, source.quantities)
    for each in own.quantities.found if own.language else ():
        # Without a unit it may be a version.
        is_measure = any(each.units & other.units for other in source.quantities.equal_to(each))
        fraction = _FRACTION.fullmatch(own.written(each.numeral)) if is_measure else None
        is_time = any(unit.name == "hour" for unit in each.units)
        if fraction and not is_time and fraction[1] != (sign := number_signs(own.language)[0]) and sign:
            wanted, span = fraction[0].replace(fraction[1], sign), each.numeral[:2]
            message = f"{language_name(own.language)} writes {quote(fraction[0])} as {quote(wanted)}."
            fix = Correction(f"Use {quote(wanted)}", *span, wanted)
            yield Finding("number", "information", message, *span, subject=fraction[0], correction=fix)


def _are_plain(own: _Numbers, source: _Numbers) -> bool:
    """Whether the source has a single number, and neither text has a sign or a time of day."""
    return len(source.numerals) == 1 and not any(map(_SIGN_OR_TIME.search, (own.text, source.text)))


def _differing(scored: ScoredSegment, own: _Numbers, theirs: Sequence[_Numbers]) -> Iterator[Finding]:
    """Finds the numbers that are changed, lost or made up."""
    partners = scored.partners
    if own.numerals and [each.values for each in own.numerals] == [
        each.values for each in theirs[0].numerals
    ]:
        return
    added = [numeral for numeral in own.numerals if not _in_any(numeral, theirs)]
    # The first partner that writes its numbers in digits speaks for all.
    first = next((index for index, numbers in enumerate(theirs) if numbers.numerals), 0)
    partner, expected = partners[first], theirs[first]
    lost = [numeral for numeral in expected.numerals if not own.has(numeral)]
    if not added and not lost:
        return
    if added and lost:
        added, lost = _without_conversions(added, own, lost, expected)
    may_replace = expected.numerals if len(added) == 1 else ()  # several are more often an explanation
    originals = lost or [numeral for numeral in may_replace if _is_rarer(numeral, own, expected)]
    findings = [
        _changed(new, own, old, expected, partner) for new, old in zip(added, originals, strict=False)
    ]
    if len(added) > 1 or len(originals) > 1:  # which stands for which is a guess
        findings = [each._replace(correction=None) for each in findings]
    for numeral in added[len(originals) :]:
        if not _is_count(numeral, scored.facts) and (severity := _severity_alone(numeral, own, theirs)):
            written = own.written(numeral)
            message = f"{quote(written)} is {scored.not_in_partners}."
            findings.append(Finding("number", severity, message, *numeral[:2], subject=written))
    for numeral in lost[len(added) :]:
        is_due = all(other.has(numeral) for other in theirs)
        if is_due and (severity := _severity_alone(numeral, expected, [own])):
            written = expected.written(numeral)
            message = f"{quote(written)} from {partner.name} is missing."
            related = partner.related(numeral.start, numeral.end, f"{quote(written)} in the reference")
            place = scored.hypothesis.last_word
            findings.append(Finding("number", severity, message, *place, related, subject=written))
    if len(added) > 1 and scored.facts.state and "\n" in partner.text:  # a help text's example, made local
        findings = [each._replace(severity="hint") for each in findings]
    shown = (each for each in findings if each.severity != "hint" or not scored.references)
    yield from {finding.subject: finding for finding in shown}.values()


def _in_any(numeral: Numeral, texts: Sequence[_Numbers]) -> bool:
    """Whether one of the texts has a number. Its digits are sought first, since words are slow to read."""
    return any(each.has_digits(numeral) for each in texts) or any(each.has(numeral) for each in texts)


def _changed(new: Numeral, own: _Numbers, old: Numeral, expected: _Numbers, partner: Partner) -> Finding:
    written, wanted = own.written(new), expected.written(old)
    original = quote(wanted)
    message = f"{quote(written)} here, but {partner.name} has {original}."
    if not wanted.isdigit():
        value = _localised(old, wanted, own.language)
        if value and re.sub(r"\D", "", written) == re.sub(r"\D", "", wanted):
            language = language_name(own.language)
            message = (
                f"{quote(written)} here, but {partner.name}'s {original} is {quote(value)} in {language}."
            )
        wanted = value
    # A reference has its own fixes, and a time or a date is not written alike in all languages.
    is_plain = wanted and written[-1].isdigit() and partner.reference is None and not new.parts
    fix = Correction(f"Use {quote(wanted)} for {quote(written)}", *new[:2], wanted) if is_plain else None
    related = partner.related(old.start, old.end, f"{original} in the reference")
    return Finding("number", "information", message, *new[:2], related, subject=written, correction=fix)


def _localised(numeral: Numeral, written: str, language: str) -> str:
    """A number as a language writes it; blank if it is unsure what the number is, or what the language."""
    locale, value = locale_of(language), next(iter(numeral.values))
    if not locale or len(numeral.values) > 1 or isinstance(value, str) or numeral.parts or numeral.loose:
        return ""
    from babel.numbers import format_decimal

    return format_decimal(value, locale=locale, decimal_quantization=False) if written[-1].isdigit() else ""


def _without_conversions(
    added: list[Numeral], own: _Numbers, lost: list[Numeral], expected: _Numbers
) -> tuple[list[Numeral], list[Numeral]]:
    """Both lists without the numbers that are the same amount in other units."""
    converted = [
        (new.numeral, old.numeral)
        for new in own.quantities.found
        for old in expected.quantities.found
        if new.numeral in added and old.numeral in lost and new.converts_to(old)
    ]
    mine, theirs = {new for new, _ in converted}, {old for _, old in converted}
    return [each for each in added if each not in mine], [each for each in lost if each not in theirs]


def _is_count(numeral: Numeral, facts: SegmentFacts) -> bool:
    """Whether a numeral is the count that its plural form is for, as 2 is of a dual."""
    counts = counts_of(facts)
    return are_few(counts) and not numeral.values.isdisjoint(counts or ())


def _is_rarer(numeral: Numeral, own: _Numbers, expected: _Numbers) -> bool:
    return all(0 < own.value_counts[value] < expected.value_counts[value] for value in numeral.values)


def _severity_alone(numeral: Numeral, side: _Numbers, others: Sequence[_Numbers]) -> Severity | None:
    """How much a number matters that has none in its place: it may be an article, a word, or in a name."""
    value = next(iter(numeral.values))
    if side.is_in_name(numeral) or value in (0, 1):
        return None
    if _NAME_AFTER.match(side.text, numeral.start):
        return "hint"
    is_word = isinstance(value, Decimal) and (value <= _OFTEN_SPELLED or (value <= 100 and value % 10 == 0))
    if len(numeral.values) > 1 or not is_word or any(other.readable for other in others):
        return "information"
    return "hint"
