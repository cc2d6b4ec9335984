"""`placeholder`: a message's code that is lost, damaged or made up, or that a program could not read."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from hypref.text.excerpts import quote
from hypref.text.words import Span
from hypref_server.checks.base import Finding, Partner, ScoredSegment
from hypref_server.checks.messages.icu import read_icu
from hypref_server.checks.messages.message import Placeholder, blanked
from hypref_server.checks.messages.parsing import is_count, plural_forms
from hypref_server.checks.messages.plurals import are_few, cldr_counts, counts_of
from hypref_server.checks.mismatches.arguments import argument_findings
from hypref_server.checks.mismatches.branches import icu_findings
from hypref_server.checks.mismatches.comparison import Comparison, fault_finding, replacing
from hypref_server.checks.mismatches.markup import tag_findings
from hypref_server.checks.mismatches.quoted_code import literal_findings, protected_findings
from hypref_server.checks.reading.text import TokenizedText

_QT_ARGUMENT = re.compile(r"%\d+")
_LONGEST_LABEL = 8  # words; in a longer text, an underscore is more likely part of a name


def check_placeholder(scored: ScoredSegment) -> Iterator[Finding]:
    own, partners, form = scored.hypothesis, scored.partners, scored.facts.plural
    if not partners or not own.text.strip():
        return
    messages = own.message, partners[0].message
    if not (
        form or "%" in own.text or any(each.code or each.faults or each.accelerators for each in messages)
    ):
        return
    compared = Comparison(scored, own, partners[0], partners[1:])
    if form and scored.source:
        yield from _of_plural_form(compared)
    elif own.message.forms or compared.partner.message.forms:
        findings = (finding for each in _symfony_forms(compared) for finding in _findings(each))
        yield from {finding.message: finding for finding in findings}.values()
    else:
        yield from _findings(compared)


def _of_plural_form(compared: Comparison) -> list[Finding]:
    """The findings on a plural form. As in gettext, it is held against the source's plural."""
    facts = compared.own.facts
    assert facts.plural
    counts = counts_of(facts)
    if counts is None and facts.plural.name == "0" and len(facts.plural.written) > 1:
        counts = (1,)
    compared = compared._replace(few_counts=are_few(counts))
    if not facts.plural.sources:
        return list(_findings(compared._replace(may_add_count=True)))
    one, many = (Partner(text, compared.partner.name, None, facts) for text in facts.plural.sources)
    findings = list(_findings(compared._replace(partner=many, singular=one)))
    if findings and 1 in (counts or ()):
        # The program passes all that the singular takes, which may be more than the plural does.
        passed, due = (
            {(each.argument or each.name, each.type) for each in text.placeholders} for text in (one, many)
        )
        may_follow = passed > due or (compared.few_counts and not compared.own.syntax.flagged)
        if may_follow and not any(_findings(compared._replace(partner=one, few_counts=False))):
            return []
    return findings


def _symfony_forms(compared: Comparison) -> Iterator[Comparison]:
    """Each of the forms that `|` parts, against the source's last."""
    own, partner, facts = compared.own, compared.partner, compared.own.facts
    forms, theirs = plural_forms(own.text), partner.message.forms or [(0, len(partner.text))]
    last = Partner(_only(partner.text, theirs[-1]), partner.name, partner.reference, facts)
    by_place = list(cldr_counts(facts.languages.target).values()) or [(1,)]
    for number, form in enumerate(forms):
        interval = own.text[forms[number - 1][1] if number else 0 : form[0]].strip("| ")
        counts = by_place[number] if number < len(by_place) and len(forms) >= len(by_place) else None
        is_few = number < len(forms) - 1 and (
            bool(interval) or are_few(counts) or len(forms) == len(theirs) > 2
        )
        singular = TokenizedText(
            _only(partner.text, theirs[number if len(forms) == len(theirs) else 0]), facts
        )
        yield Comparison(
            compared.scored, TokenizedText(_only(own.text, form), facts), last, (), is_few, singular
        )


def _only(text: str, span: Span) -> str:
    return blanked(text, [(0, span[0]), (span[1], len(text))])


def _findings(compared: Comparison) -> Iterator[Finding]:
    own, theirs = compared.own.message, compared.partner.message
    source = read_icu(compared.partner.text) if own.icu or theirs.icu else None
    if source and not source.code.faults:
        yield from icu_findings(compared, source)
    elif own.faults and not theirs.faults and not own.icu:
        fault = own.faults[0]
        sign = compared.own.text[fault.start : fault.end]
        is_plain = (
            sign in "{}" and sign * 2 in fault.message and not any(_variable_findings(compared, is_icu=False))
        )
        yield fault_finding(fault, replacing((fault.start, fault.end), sign * 2) if is_plain else None)
        return
    else:
        yield from literal_findings(compared)
    yield from _variable_findings(compared, is_icu=source is not None)
    yield from argument_findings(compared)
    yield from tag_findings(compared)
    yield from protected_findings(compared)
    yield from _accelerator_findings(compared)


def _variable_findings(compared: Comparison, is_icu: bool) -> Iterator[Finding]:
    """The findings on variables, which may come any number of times, and on marks, which are counted."""

    def variables(text: TokenizedText) -> list[Placeholder]:
        found = (each for each in text.placeholders if each.kind in ("variable", "mark"))
        return [each for each in found if not (is_icu and "{" in each.name)]

    partner, flagged = compared.partner, compared.own.syntax.flagged
    own, theirs = variables(compared.own), variables(partner)
    if not own and not theirs:
        return
    have, (due, allowed) = compared.own.placeholder_counts, compared.due(Counter(p.name for p in theirs))
    lost = [p for p in theirs if have[p.name] < (due[p.name] if p.kind == "mark" else min(due[p.name], 1))]
    surplus = [each for each in own if each.name not in allowed and not _may_be_added(compared, each, lost)]
    # Qt complains of any argument that it cannot place.
    needed = [each for each in lost if "kde" not in flagged and _QT_ARGUMENT.fullmatch(each.name)]
    is_free = compared.few_counts and bool(flagged) and not needed and not surplus
    lost = lost if needed else compared.unexcused(list({each.name: each for each in lost}.values()))
    yield from compared.differences(lost, surplus, "information" if is_free else "warning")
    if "qt" in flagged and not lost and not surplus:
        yield from _unlike_simple_qt(compared, own, theirs)


def _may_be_added(compared: Comparison, extra: Placeholder, lost: Sequence[Placeholder]) -> bool:
    partner = compared.partner
    if compared.may_add_count and is_count(extra) and not lost:
        return True
    # With no source to tell, the reference may have put [PERSON2] into its script.
    return partner.reference is not None and extra.name[0] == "[" and "[" in partner.without_markup


def _unlike_simple_qt(
    compared: Comparison, own: Sequence[Placeholder], theirs: Sequence[Placeholder]
) -> Iterator[Finding]:
    """An `%L1` where the source has only the likes of `%1`: the program's call may know no others."""
    if all(each.end - each.start == 2 for each in theirs if _QT_ARGUMENT.fullmatch(each.name)):
        originals = {each.name: each for each in theirs}
        for each in own:
            if _QT_ARGUMENT.fullmatch(each.name) and each.end - each.start > 2 and each.name in originals:
                yield compared.changed((each.start, each.end), each.name, originals[each.name])


def _accelerator_findings(compared: Comparison) -> Iterator[Finding]:
    own, partner = compared.own, compared.partner
    ours, theirs = own.message.accelerators, partner.message.accelerators
    if len(theirs) != 1 or len(ours) == 1 or len(partner.text.split()) > _LONGEST_LABEL:
        return
    sign, key = partner.text[theirs[0]], partner.text[theirs[0] : theirs[0] + 2]
    if ours:
        message = f"This is a second accelerator. Write {quote(sign * 2)} for the sign."
        yield Finding("placeholder", "information", message, ours[1], ours[1] + 2, subject=sign)
    else:
        message = f"The accelerator is missing: {partner.name} has {quote(key)}."
        yield Finding("placeholder", "information", message, *own.last_word, subject=sign)
