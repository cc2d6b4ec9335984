"""`overlong`: far longer than the references and the source, as a model's refusal or commentary is."""

import re
from collections.abc import Iterable, Iterator

from hypref.text.excerpts import quote
from hypref.text.words import latin_length
from hypref_server.checks.base import Finding, ScoredSegment
from hypref_server.checks.reading.columns import SIZE_ERROR, Signs
from hypref_server.checks.reading.sentences import is_list
from hypref_server.checks.screening import SegmentColumns, screened_by, where

# How many times the expected size is too much, and the least surplus in Latin letters. Either pair will do:
# a label may well double, but a paragraph does not grow by half.
_AGAINST_REFERENCE = (2.0, 50), (1.5, 150)
_AGAINST_SOURCE = (2.4, 70), (1.9, 200)  # languages differ in length
_WITH_A_SIGN = ((1.3, 30),)
_SURELY_FITTING = 1.2  # times a reference's characters
_DENSE = Signs(lambda sign: latin_length(sign) > 1)
_SHORTEST = 20  # characters; no script says a surplus in fewer

# What a model writes around a translation: the end of its code block, or a word for translating.
_SIGN = re.compile(
    r"```|translat|tradu[cçiksz]|übersetz|vertal|översätt|overs[æe]tt|þýð|p[řr]e(?:klad|lož)|tłumacz|çevir"
    r"|перев[оеё]д|перевест|перекла|ترجم|תרג[ום]|अनुवाद|翻[译譯訳]|[译譯]文|번역|แปล",
    re.IGNORECASE,
)
_REFUSAL = re.compile(
    r"\W{0,3}(?:I apologi[sz]e|I(?:['’]m| am) (?:sorry|unable|not able)|Sorry|As an AI"
    r"|I (?:will not|won['’]t|cannot|can['’]t|do not|don['’]t))\b[^.!?]{0,120}?\btranslat"
)


def _long_ones(columns: SegmentColumns) -> Iterable[int]:
    own, alone = columns.hypotheses, columns.without_reference
    yield from own.containing("translat")  # as a refusal does
    (times, surplus), expected = _WITH_A_SIGN[0], columns.largest_references - SIZE_ERROR
    is_large = (own.sizes >= times * expected) & (own.sizes >= expected + surplus)
    yield from (where(is_large) | columns.with_code) - alone
    if alone:
        yield from alone & (own.having(_DENSE) | where(own.lengths >= columns.sources.lengths + _SHORTEST))


@screened_by(_long_ones)
def check_overlong(scored: ScoredSegment) -> Iterator[Finding]:
    text = scored.segment.hypothesis
    if len(text) < _SHORTEST or not scored.partners:
        return
    refuses = _REFUSAL.match(text) is not None  # which can be shorter than the paragraph that it refuses
    if not refuses and any(len(text) < _SURELY_FITTING * len(each.text) for each in scored.references):
        return
    if not refuses and scored.source and latin_length(text) < len(scored.source.text) + _SHORTEST:
        return
    longest = max(scored.partners, key=lambda partner: partner.main_reading.size)
    own, expected = scored.hypothesis.main_reading.size, max(longest.main_reading.size, 1)
    if not refuses and (not _exceeds(own, expected, _WITH_A_SIGN) or is_list(longest.text)):
        return
    if scored.facts.state and _addresses(text) > _addresses(longest.text):
        return  # translators are asked to add their names, or where to report their mistakes
    has_sign = _SIGN.search(text) and not any(_SIGN.search(each.text) for each in scored.partners)
    length = f"{own / expected:.1f} times as long as {longest.name}"
    if refuses and has_sign:
        message = f"Reads like a model's refusal: {quote(text, 60)}."
    elif has_sign:
        message = f"{length}, and reads like a model's commentary."
    elif _exceeds(own, expected, _AGAINST_REFERENCE if scored.references else _AGAINST_SOURCE):
        message = f"{length}."
    else:
        return
    related = longest.related(0, len(longest.text), "the whole reference")
    yield Finding("overlong", "warning", message, 0, len(text), related)


def _addresses(text: str) -> int:
    return text.count("://") + text.count("@")


def _exceeds(size: float, expected: float, limits: tuple[tuple[float, int], ...]) -> bool:
    return any(size >= times * expected and size - expected >= surplus for times, surplus in limits)
