"""printf's arguments: a translation must take the same ones as its source, as the same types."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from hypref.text.excerpts import quote
from hypref_server.checks.base import Correction, Finding, Severity
from hypref_server.checks.messages.message import Placeholder, SyntaxFault, blanked
from hypref_server.checks.messages.parsing import is_count
from hypref_server.checks.messages.printf import ANY_TYPE, DIALECTS, read_printf
from hypref_server.checks.mismatches.comparison import CodeComparison, fault_finding, replacing, warning
from hypref_server.checks.reading.text import TokenizedText

Directives = Sequence[Placeholder]

_DATE_FORMAT = re.compile(r"%-?[YyHMBAb](?![A-Za-z\d_]{2}|[A-F\d])")  # each language has its own
_POSITION = re.compile(r"%\d+\$")


def argument_findings(compared: CodeComparison) -> list[Finding]:
    """The findings against the source or, without one, against the first reference if none of them agrees."""
    findings = list(_findings(compared))
    others = compared.others if findings and compared.partner.reference is not None else ()
    return findings if all(any(_findings(compared._replace(partner=each))) for each in others) else []


def _findings(compared: CodeComparison) -> Iterator[Finding]:
    own, partner, syntax = compared.own, compared.partner, compared.own.syntax
    if not syntax.printf or ("%" not in own.text and "%" not in partner.text):
        return
    is_flagged, source = "printf" in syntax.flagged, _format_string(partner)
    if not is_flagged and _DATE_FORMAT.search(source):
        return
    seen, due = _directives(partner), read_printf(source, syntax.printf)
    if not is_flagged and _lists_phrases(seen) and {each.name for each in _directives(own)} == {"%@"}:
        return
    types = {(each.argument, each.type) for each in due.placeholders}
    is_sound = not due.faults and len(types) == len(dict(types))  # no argument has two types
    if is_sound and (is_flagged or 0 < len(seen) == len(due.placeholders)):
        found = read_printf(_format_string(own), syntax.printf)
        # In running text, a "%" beside a placeholder is seldom meant for printf.
        faults = found.faults if own.facts.state or due.rest else ()
        yield from _of_format(compared, due.placeholders, found.placeholders, faults)
    elif not is_flagged or syntax.printf == "printf":  # that language may have directives of its own
        lost, surplus = _by_type(seen, _without_added_count(compared, seen, _directives(own)))
        yield from compared.differences(compared.unexcused(lost), surplus)


def _directives(text: TokenizedText) -> Directives:
    return [each for each in text.placeholders if each.kind == "printf"]


def _lists_phrases(directives: Directives) -> bool:
    """Whether a text lists ways to say one thing, as for Siri: Apple's tools number several arguments."""
    return len(directives) > 2 and all(
        each.end - each.start == 2 and each.name == "%@" for each in directives
    )


def _format_string(text: TokenizedText) -> str:
    """A text without the code of other syntaxes that may have a `%`: Symfony's, Qt's, a literal."""
    if "printf" in text.syntax.flagged:
        return text.text
    kinds = ("variable", "literal") if "rst" in text.syntax.others else ("variable",)
    return blanked(text.text, ((each.start, each.end) for each in text.placeholders if each.kind in kinds))


def _of_format(
    compared: CodeComparison, wanted: Directives, own: Directives, faults: Sequence[SyntaxFault]
) -> Iterator[Finding]:
    """The findings on a translation of a sound format string."""
    text = compared.own.text
    if mixed := next((fault for fault in faults if text[fault.start : fault.end] != "%"), None):
        yield fault_finding(mixed)
        return
    own = _without_added_count(compared, wanted, own)
    due, taken = {each.argument: each for each in wanted}, {each.argument for each in own}
    lost = [each for argument, each in due.items() if argument not in taken]
    wrong = [each for each in own if not _fits(compared, each, due.get(each.argument))]
    if not wrong and _may_omit(compared, lost, len(taken)):
        # gettext lets such a form leave out any argument, but only the number is left out on purpose.
        severity: Severity = "information" if "printf" in compared.own.syntax.flagged else "warning"
        findings = list(compared.differences(compared.unexcused(lost), (), severity))
    elif any(_POSITION.match(text, each.start) or not each.argument.isdigit() for each in own):
        findings = list(_of_positions(compared, due, lost, wrong))
    else:
        findings = list(_of_sequence(compared, wanted, own, faults)) or [_order(compared, wanted, own)]
    yield from findings
    for fault in faults[:1]:
        if not any(each.start == fault.start and each.correction for each in findings):
            yield fault_finding(fault, replacing((fault.start, fault.end), "%%"))


def _fits(compared: CodeComparison, own: Placeholder, wanted: Placeholder | None) -> bool:
    if wanted is None:
        return False
    return own.type == wanted.type or (compared.few_counts and ANY_TYPE in (own.type, wanted.type))


def _without_added_count(compared: CodeComparison, wanted: Directives, own: Directives) -> Directives:
    if not compared.may_add_count or any(map(is_count, wanted)) or len(own) != len(wanted) + 1:
        return own
    due = {each.argument for each in wanted}
    return [each for each in own if each.argument in due]


def _may_omit(compared: CodeComparison, lost: Directives, taken: int) -> bool:
    """Whether the program would run without these arguments, when so many others are taken."""
    if not lost or not compared.few_counts:
        return not lost
    positions, dialect = [int(p.argument) for p in lost if p.argument.isdigit()], compared.own.syntax.printf
    if not positions:
        return True
    if dialect == "python":  # a tuple must be used up
        return False
    return not DIALECTS[dialect].walks_list or min(positions) > taken


def _of_positions(
    compared: CodeComparison, due: dict[str, Placeholder], lost: list[Placeholder], wrong: Directives
) -> Iterator[Finding]:
    """The differences of directives that say which argument they take."""
    for each in wrong:
        if original := due.get(each.argument) or (lost.pop(0) if lost else None):
            is_sure = not lost and len(wrong) == 1
            yield compared.changed((each.start, each.end), _with_position(original), original, is_sure)
        else:
            yield compared.added(each)
    for original in lost:
        message = f"{quote(_with_position(original))} from {compared.partner.name} is missing."
        yield compared.missing(original)._replace(message=message)


def _with_position(directive: Placeholder) -> str:
    name = directive.name
    return f"%{directive.argument}${name[1:]}" if directive.argument.isdigit() else name


def _of_sequence(
    compared: CodeComparison, wanted: Directives, own: Directives, strays: Sequence[SyntaxFault]
) -> Iterator[Finding]:
    """The differences of directives that take their arguments in turn, with their order set aside."""
    text, (lost, surplus) = compared.own.text, _by_type(wanted, own)
    for each in surplus:
        if each.name.startswith("% "):
            message = f"{quote(each.name)} is read as a directive. Write “%%” for the sign."
            yield warning(
                message, (each.start, each.end), "syntax", replacing((each.start, each.start + 1), "%%")
            )
    surplus = [each for each in surplus if not each.name.startswith("% ")]
    # A directive may have been typed with a letter of another script.
    mistyped = [fault.start for fault in strays if text[fault.end : fault.end + 1].isalpha()][: len(lost)]
    yield from compared.differences(
        lost, [*surplus, *(Placeholder(text[at : at + 2], at, at + 2) for at in mistyped)]
    )


def _by_type(wanted: Directives, own: Directives) -> tuple[list[Placeholder], list[Placeholder]]:
    """The lost directives and the surplus ones: those that have no like of their type, and name if any."""

    def kind(directive: Placeholder) -> tuple[str, str]:
        return "" if directive.argument.isdigit() else directive.argument, directive.type

    def unmatched(these: Directives, those: Directives) -> Iterator[Placeholder]:
        left = Counter(map(kind, those))
        for each in these:
            left[kind(each)] -= 1
            if left[kind(each)] < 0:
                yield each

    return list(unmatched(wanted, own)), list(unmatched(own, wanted))


def _order(compared: CodeComparison, wanted: Directives, own: Directives) -> Finding:
    """The finding on directives that have the right types in another order."""
    due = {each.argument: each for each in wanted}
    first = next((each for each in own if not _fits(compared, each, due.get(each.argument))), own[0])
    message = (
        f"{quote(first.name)} stands where the program passes {quote(due.get(first.argument, first).name)}."
    )
    if compared.own.syntax.printf == "python":
        return warning(f"{message} Python keeps the source's order.", (first.start, first.end), "order")
    by_type, correction = {each.type: each.argument for each in wanted}, None
    if len(by_type) == len(own) == len({each.start for each in own}):
        correction = _numbering(
            compared.own.text, [each._replace(argument=by_type[each.type]) for each in own]
        )
    message += " To change their order, give each its position."
    return warning(message, (first.start, first.end), "order", correction)


def _numbering(text: str, directives: Directives) -> Correction:
    gaps = [text[left.end : right.start] for left, right in pairwise(directives)]
    numbered = list(map(_with_position, directives))
    new = "".join(each + gap for each, gap in zip(numbered, [*gaps, ""], strict=True))
    return Correction(
        f"Number the arguments: {', '.join(numbered)}", directives[0].start, directives[-1].end, new
    )
