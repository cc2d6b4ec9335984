"""`number`: a number that is changed, lost or made up."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cached_property

from hypref.text.excerpts import quote
from hypref_server.checks.base import Finding, Partner, ScoredSegment
from hypref_server.checks.reading.numerals import Numeral, knows_number_words, numerals, spelled_values
from hypref_server.checks.reading.text import TokenizedText

_DIGIT = re.compile(r"\d")
_NAME_BEFORE = re.compile(r"(?:[A-Za-z]-|[^\W\d\u0e00-\uffff])$")  # G7, COVID-19
_OFTEN_SPELLED = 20


class _Numbers:
    """The numbers of one text, which is read only as far as a question needs."""

    def __init__(self, text: TokenizedText) -> None:
        self.text = text.without_markup
        self._tokenized = text if self.text == text.text else TokenizedText(self.text)

    @cached_property
    def numerals(self) -> list[Numeral]:
        return numerals(self.text)

    @cached_property
    def values(self) -> Counter[Decimal | str]:
        return Counter(
            value for each in self.numerals for part in (each, *each.parts) for value in part.values
        )

    @cached_property
    def _loose(self) -> set[Decimal]:
        return {value for each in self.numerals for part in (each, *each.parts) for value in part.loose}

    @cached_property
    def _spelled(self) -> set[int]:
        return spelled_values(self._tokenized)

    @cached_property
    def readable(self) -> bool:
        return knows_number_words(self._tokenized)

    def has(self, numeral: Numeral) -> bool:
        return (
            any(value in self.values or value in self._loose for value in numeral.values)
            or any(value in self.values for value in numeral.loose)
            or (bool(numeral.parts) and all(map(self.has, numeral.parts)))
            or not self._spelled.isdisjoint(numeral.values | numeral.loose)
        )

    def in_address(self, numeral: Numeral) -> bool:
        return self._tokenized.prose.text[numeral.start] == " "

    def written(self, numeral: Numeral) -> str:
        return self.text[numeral.start : numeral.end]


def check_number(scored: ScoredSegment) -> Iterator[Finding]:
    text, partners = scored.segment.hypothesis, scored.partners
    if not partners or not any(map(_DIGIT.search, (text, *(partner.text for partner in partners)))):
        return
    own, theirs = _Numbers(scored.hypothesis), list(map(_Numbers, partners))
    added = [numeral for numeral in own.numerals if not any(other.has(numeral) for other in theirs)]
    # The first partner that writes its numbers in digits speaks for all.
    first = next((index for index, numbers in enumerate(theirs) if numbers.numerals), 0)
    partner, expected = partners[first], theirs[first]
    lost = [numeral for numeral in expected.numerals if not own.has(numeral)]
    if not added and not lost:
        return
    originals = lost or [numeral for numeral in expected.numerals if _is_rarer(numeral, own, expected)]
    findings = [
        _changed(new, own, old, expected, partner) for new, old in zip(added, originals, strict=False)
    ]
    for numeral in added[len(originals) :]:
        if _counts_alone(numeral, own, theirs):
            written = own.written(numeral)
            message = f"{quote(written)} is {scored.not_in_partners}."
            findings.append(Finding("number", "information", message, *numeral[:2], subject=written))
    for numeral in lost[len(added) :]:
        if all(other.has(numeral) for other in theirs) and _counts_alone(numeral, expected, [own]):
            written = expected.written(numeral)
            message = f"{quote(written)} from {partner.name} is missing."
            related = partner.related(numeral.start, numeral.end, f"{quote(written)} in the reference")
            place = scored.hypothesis.last_word
            findings.append(Finding("number", "information", message, *place, related, subject=written))
    yield from {finding.subject: finding for finding in findings}.values()


def _changed(new: Numeral, own: _Numbers, old: Numeral, expected: _Numbers, partner: Partner) -> Finding:
    written, original = own.written(new), quote(expected.written(old))
    message = f"{quote(written)} here, but {partner.name} has {original}."
    related = partner.related(old.start, old.end, f"{original} in the reference")
    return Finding("number", "information", message, new.start, new.end, related, subject=written)


def _is_rarer(numeral: Numeral, own: _Numbers, expected: _Numbers) -> bool:
    return all(0 < own.values[value] < expected.values[value] for value in numeral.values)


def _counts_alone(numeral: Numeral, side: _Numbers, others: Sequence[_Numbers]) -> bool:
    """Whether to report a number with none in its place: it may be an article, a word, or in a name."""
    if side.in_address(numeral) or _NAME_BEFORE.search(side.text[max(0, numeral.start - 2) : numeral.start]):
        return False
    value = next(iter(numeral.values))
    if len(numeral.values) > 1 or not isinstance(value, Decimal) or value > _OFTEN_SPELLED:
        return True
    return value not in (0, 1) and any(other.readable for other in others)
