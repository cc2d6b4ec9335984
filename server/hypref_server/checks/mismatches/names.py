"""Variables and marks: a translation must have the same names as its source, in any order."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from hypref_server.checks.base import Finding
from hypref_server.checks.messages.message import Placeholder
from hypref_server.checks.messages.parsing import is_count
from hypref_server.checks.mismatches.comparison import CodeComparison, warning
from hypref_server.checks.reading.text import TokenizedText

# A usage line, or options in columns. There [FILE2] and {input-file} stand for what the user types.
_HELP_TEXT = re.compile(r"\A\s*[Uu]sage:|^ +\S.{0,40}?\S {2,}\S", re.MULTILINE)
_METAVARIABLE = re.compile(r"[\[{%](?=\D)[^a-z]{2,}[\]}%]|\{\w+(?:-\w+)+\}")
_QT_ARGUMENT = re.compile(r"%\d+")


def variable_findings(compared: CodeComparison, is_icu: bool) -> Iterator[Finding]:
    """The findings on variables, which may come any number of times, and on marks, which are counted."""

    def variables(text: TokenizedText) -> list[Placeholder]:
        found = (each for each in text.placeholders if each.kind in ("variable", "mark"))
        return [each for each in found if not (is_icu and "{" in each.name)]

    partner, flagged = compared.partner, compared.own.syntax.flagged
    own, theirs = variables(compared.own), variables(partner)
    if not own and not theirs:
        return
    if "braces" not in flagged and _HELP_TEXT.search(partner.text):
        own, theirs = (
            [each for each in side if not _METAVARIABLE.fullmatch(each.name)] for side in (own, theirs)
        )
    have, (due, allowed) = compared.own.placeholder_counts, compared.due(Counter(p.name for p in theirs))
    lost = [p for p in theirs if have[p.name] < (due[p.name] if p.kind == "mark" else min(due[p.name], 1))]
    surplus = [each for each in own if each.name not in allowed and not _may_be_added(compared, each, lost)]
    # Qt complains of any argument that it cannot place.
    needed = [each for each in lost if "kde" not in flagged and _QT_ARGUMENT.fullmatch(each.name)]
    is_free = compared.few_counts and bool(flagged) and not needed and not surplus
    lost = lost if needed else compared.unexcused(list({each.name: each for each in lost}.values()))
    if lost or surplus:
        yield from compared.differences(lost, surplus, "information" if is_free else "warning")
    elif "qt" in flagged:
        yield from _unlike_simple_qt(compared, own, theirs)
    elif compared.own.facts.state and any("{" in each.name for each in theirs):
        yield from _stray_brace(compared)


def _may_be_added(compared: CodeComparison, extra: Placeholder, lost: Sequence[Placeholder]) -> bool:
    partner = compared.partner
    if compared.may_add_count and is_count(extra) and not lost:
        return True
    # With no source to tell, the reference may have put [PERSON2] into its script.
    return partner.reference is not None and extra.name[0] == "[" and "[" in partner.without_markup


def _unlike_simple_qt(
    compared: CodeComparison, own: Sequence[Placeholder], theirs: Sequence[Placeholder]
) -> Iterator[Finding]:
    """An `%L1` where the source has only the likes of `%1`: the program's call may know no others."""
    if all(each.end - each.start == 2 for each in theirs if _QT_ARGUMENT.fullmatch(each.name)):
        originals = {each.name: each for each in theirs}
        for each in own:
            if _QT_ARGUMENT.fullmatch(each.name) and each.end - each.start > 2 and each.name in originals:
                yield compared.changed((each.start, each.end), each.name, originals[each.name])


def _stray_brace(compared: CodeComparison) -> Iterator[Finding]:
    """A brace without a partner among variables in braces: most programs fail on it, and the rest show it."""
    own, theirs = compared.own.without_markup, compared.partner.without_markup
    if own.count("{") != own.count("}") and theirs.count("{") == theirs.count("}"):
        sign = max("{}", key=own.count)
        at = own.rindex(sign)
        yield warning(f"This “{sign}” has no partner.", (at, at + 1), "syntax")
