"""`placeholder`: a message's code that is lost, damaged or made up, or that a program could not read."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from hypref.text.excerpts import quote
from hypref.text.words import Span
from hypref_server.checks.base import Finding, Partner, ScoredSegment
from hypref_server.checks.messages.icu import read_icu
from hypref_server.checks.messages.message import blanked
from hypref_server.checks.messages.parsing import MOST_FORMS, plural_forms
from hypref_server.checks.messages.plurals import are_few, cldr_counts, counts_of
from hypref_server.checks.mismatches.arguments import argument_findings
from hypref_server.checks.mismatches.branches import icu_findings
from hypref_server.checks.mismatches.comparison import CodeComparison, fault_finding, replacing
from hypref_server.checks.mismatches.markup import tag_findings
from hypref_server.checks.mismatches.names import variable_findings
from hypref_server.checks.mismatches.quoted_code import literal_findings, protected_findings
from hypref_server.checks.reading.text import TokenizedText
from hypref_server.checks.screening import SegmentColumns, screened_by

_LONGEST_LABEL = 8  # words; in a longer text, an underscore is more likely part of a name
_JOINT_OF_A_NAME = re.compile(r"(?<=\w)_[A-Z][a-z]")  # Page_Down
_SIGNS_OF_CODE = "%<{}`"


def _with_code_or_forms(columns: SegmentColumns) -> Iterable[int]:
    return columns.with_code.union(index for index, facts in enumerate(columns.facts) if facts.plural)


@screened_by(_with_code_or_forms)
def check_placeholder(scored: ScoredSegment) -> Iterator[Finding]:
    own, partners, is_form = scored.hypothesis, scored.partners, scored.facts.plural is not None
    if not partners or not own.text.strip():
        return
    if not is_form and _has_same_code(own, partners[0]):
        yield from _accelerator_findings(own, partners[0])
        return
    compared = CodeComparison(scored, own, partners[0], partners[1:])
    if is_form and scored.source:
        yield from _of_plural_form(compared)
    elif own.message.forms or partners[0].message.forms:
        findings = (finding for each in _symfony_forms(compared) for finding in _findings(each))
        yield from {finding.message: finding for finding in findings}.values()
    else:
        yield from list(_findings(compared)) or _lost_repeats(compared)


def _has_same_code(own: TokenizedText, partner: TokenizedText) -> bool:
    """A quick test that most translations pass: their code is the partner's, to the letter and in order."""
    ours, theirs = own.message, partner.message
    if not (ours.code or theirs.code or ours.faults or theirs.faults):
        return "%" not in own.text
    if any(each.faults or each.asides for each in (ours, theirs)) or "'{" in own.text:
        return False
    written, due = ([text.text[slice(*span)] for span in text.message.code] for text in (own, partner))
    return written == due and all(own.text.count(sign) == "".join(due).count(sign) for sign in _SIGNS_OF_CODE)


def _lost_repeats(compared: CodeComparison) -> Iterator[Finding]:
    """The variables that come less often than in any partner. A program runs, and a pronoun may do."""
    texts = compared.own, compared.partner, *compared.others
    if any(text.message.asides for text in texts):
        return
    own, *theirs = (Counter(p.argument or p.name for p in text.placeholders) for text in texts)
    for key, each in {p.argument or p.name: p for p in compared.partner.placeholders}.items():
        if each.kind in ("variable", "icu", "printf") and 0 < own[key] < min(due[key] for due in theirs):
            yield compared.missing(each, "information")


def _of_plural_form(compared: CodeComparison) -> list[Finding]:
    """The findings on a plural form. As in gettext, it is held against the source's plural."""
    facts, form = compared.own.facts, compared.own.facts.plural
    assert form
    counts = counts_of(facts)
    if counts is None and form.name == "0" and len(form.written) > 1:  # the header does not say
        counts = (1,)
    compared = compared._replace(few_counts=are_few(counts))
    # A form named for few counts answers to the source's form of that name, as to any text for a key.
    if compared.partner.text not in form.sources or (form.rule is None and compared.few_counts):
        return list(_findings(compared._replace(may_add_count=True)))
    one, many = (Partner(text, compared.partner.name, None, facts) for text in form.sources)
    findings = list(_findings(compared._replace(partner=many, singular=one)))
    if findings and 1 in (counts or ()):
        # The program passes all that the singular takes, which may be more than the plural does.
        is_loose = compared.few_counts and not compared.own.syntax.flagged
        as_singular = compared._replace(partner=one, few_counts=False)
        if (is_loose or _arguments(one) > _arguments(many)) and not any(_findings(as_singular)):
            return []
    return findings


def _arguments(text: TokenizedText) -> set[tuple[str, str]]:
    return {(each.argument or each.name, each.type) for each in text.placeholders}


def _symfony_forms(compared: CodeComparison) -> Iterator[CodeComparison]:
    """Each of the forms that `|` parts, against the source's last, unless it has just its own form's code."""
    own, partner, facts = compared.own.text, compared.partner, compared.own.facts
    forms, theirs = plural_forms(own)[:MOST_FORMS], partner.message.forms or [(0, len(partner.text))]
    last = Partner(_only(partner.text, theirs[-1]), partner.name, partner.reference, facts)
    by_place = list(cldr_counts(facts.languages.target).values()) or [(1,)]
    is_parallel = len(forms) == len(theirs)
    for number, form in enumerate(forms):
        has_interval = form[0] > 0 and own[form[0] - 1] != "|"
        counts = by_place[number] if number < len(by_place) <= len(forms) else None
        # Three forms where English has two start with one for none.
        is_few = form != forms[-1] and (has_interval or are_few(counts) or (is_parallel and len(forms) > 2))
        text = TokenizedText(_only(own, form), facts)
        singular = TokenizedText(_only(partner.text, theirs[number if is_parallel else 0]), facts)
        if not (is_parallel and number < len(forms) - 1 and _arguments(text) == _arguments(singular)):
            yield CodeComparison(compared.scored, text, last, few_counts=is_few, singular=singular)


def _only(text: str, span: Span) -> str:
    return blanked(text, [(0, span[0]), (span[1], len(text))])


def _findings(compared: CodeComparison) -> Iterator[Finding]:
    own, theirs = compared.own.message, compared.partner.message
    source = read_icu(compared.partner.text) if own.icu or theirs.icu else None
    if source and not source.code.faults:
        yield from icu_findings(compared, source)
    elif own.faults and not theirs.faults and not own.icu:
        _, start, end = fault = own.faults[0]
        sign = compared.own.text[start:end]
        # With all its fields whole, a brace in Python's syntax can only be meant as itself.
        is_text = (
            sign in ("{", "}") and compared.own.placeholder_counts == compared.partner.placeholder_counts
        )
        is_text &= compared.own.syntax.braces != "java"
        yield fault_finding(fault, replacing((start, end), sign * 2) if is_text else None)
        return
    else:
        yield from literal_findings(compared)
    yield from variable_findings(compared, is_icu=source is not None)
    yield from argument_findings(compared)
    yield from tag_findings(compared)
    yield from protected_findings(compared)
    yield from _accelerator_findings(compared.own, compared.partner)


def _accelerator_findings(own: TokenizedText, partner: Partner) -> Iterator[Finding]:
    ours, theirs = own.message.accelerators, partner.message.accelerators
    if len(theirs) != 1 or len(ours) == 1 or len(partner.text.split()) > _LONGEST_LABEL:
        return
    if _JOINT_OF_A_NAME.match(partner.text, theirs[0]):
        return
    sign, key = partner.text[theirs[0]], partner.text[theirs[0] : theirs[0] + 2]
    if ours:
        message = f"This is a second accelerator. Write {quote(sign * 2)} for the sign."
        yield Finding("placeholder", "information", message, ours[1], ours[1] + 2, subject=sign)
    else:
        message = f"The accelerator is missing: {partner.name} has {quote(key)}."
        yield Finding("placeholder", "information", message, *own.last_word, subject=sign)
