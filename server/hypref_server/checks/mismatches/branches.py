"""ICU messages: a translation must be sound, with its source's keywords, and its arguments in each branch."""

import re
from collections.abc import Iterable, Iterator, Sequence

from hypref.text.excerpts import quote
from hypref_server.checks.base import Correction, Finding
from hypref_server.checks.messages.icu import (
    PLURALS,
    Argument,
    IcuBranch,
    IcuMessage,
    all_arguments,
    read_icu,
)
from hypref_server.checks.messages.message import Placeholder
from hypref_server.checks.messages.plurals import are_few, category_counts
from hypref_server.checks.mismatches.comparison import CodeComparison, fault_finding, replacing, warning
from hypref_server.formats.facts import PLURAL_CATEGORIES

Arguments = Sequence[Argument]  # all of a message's, at any depth

_CHOICES = (*PLURALS, "select")
# What a program passes for each type of argument.
_PASSED = {
    **dict.fromkeys((*PLURALS, "number", "spellout", "ordinal", "duration", "choice"), "number"),
    **dict.fromkeys(("date", "time"), "date"),
    **dict.fromkeys(("", "#", "select"), ""),
}
_EXACT = re.compile(r"=-?\d+(?:\.\d+)?")
_QUOTING = re.compile(r"'(?<!'')(?=\{\s*\w+\s*[,}])")
_MOST_CHOICES = 50  # in one message; each is sought among all the source's


def icu_findings(compared: CodeComparison, source: IcuMessage) -> list[Finding]:
    """The findings on a translation of a sound message. What one fault may have caused is left out."""
    text, original = compared.own.text, compared.partner.text
    if (quoting := _QUOTING.search(text)) and not _QUOTING.search(original):
        message = "To ICU this apostrophe starts a quotation, so what follows is not filled in. Double it."
        return [warning(message, quoting.span(), "apostrophe", replacing(quoting.span(), "''"))]
    own = read_icu(text)
    if own.code.faults:
        return [fault_finding(own.code.faults[0], _closing(text, original))]
    ours, theirs = list(all_arguments(own.arguments)), list(all_arguments(source.arguments))
    choices = [each for each in ours if each.branches][:_MOST_CHOICES]
    pairs = [(choice, _counterpart(choice, theirs)) for choice in choices]
    return (
        list(_types(compared, ours, theirs))
        or [*_names(compared, ours, theirs), *(finding for pair in pairs for finding in _selectors(*pair))]
        or [
            found
            for choice, other in pairs
            if other
            for found in _lost_in_branches(compared, choice, other, ours)
        ]
        or list(map(compared.missing, compared.unexcused(_lost(theirs, _shown(ours)))))
    )


def _closing(text: str, source: str) -> Correction | None:
    """Adds a lost last brace, where the source ends in one too."""
    bare = text.rstrip()
    if bare.endswith("}") and source.rstrip().endswith("}}") and not read_icu(bare + "}").code.faults:
        return Correction("Add the closing “}”", len(bare), len(bare), "}")
    return None


def _counterpart(choice: Argument, theirs: Arguments) -> Argument | None:
    """The source's choice on the same argument; of several, the one with the most of its selectors."""
    same = [each for each in theirs if each.branches and (each.name, each.type) == (choice.name, choice.type)]
    selectors = {branch.selector for branch in choice.branches}
    return max(same, key=lambda each: len(selectors & {b.selector for b in each.branches}), default=None)


def _types(compared: CodeComparison, ours: Arguments, theirs: Arguments) -> Iterator[Finding]:
    known = {each.type for each in theirs}  # a program may have types of its own
    types: dict[str, set[str]] = {}
    for each in theirs:
        types.setdefault(each.name, set()).add(each.type)
    for own in ours:
        due = types.get(own.name, set()) - {"", "#"}
        alike = [type for type in due if (type in _CHOICES) == bool(own.branches)]
        span, fix = (own.type_start, own.type_start + len(own.type)), alike[0] if len(alike) == 1 else ""
        passed = {_PASSED.get(type, "") for type in due} - {""}
        if own.type not in known and own.type not in (_CHOICES if own.branches else _PASSED):
            there = f": {compared.partner.name} has {quote(fix)}" if fix else ""
            message = f"ICU does not know the keyword {quote(own.type)}{there}."
        elif passed and _PASSED.get(own.type) and _PASSED[own.type] not in passed:
            message = f"{quote(own.name)} is a {min(passed)} in {compared.partner.name}."
        else:
            continue
        yield warning(message, span, own.type, replacing(span, fix))


def _names(compared: CodeComparison, ours: Arguments, theirs: Arguments) -> Iterator[Finding]:
    """The arguments that are made up, or lost altogether. A choice that shows nothing may be dropped."""
    own_names, their_names = {each.name for each in ours}, {each.name for each in theirs}
    unknown = [each for each in ours if each.name not in their_names and each.type != "#"]
    gone = {each.name: each for each in theirs if each.name not in own_names}
    if len(gone) == len(own_names - their_names) == 1:
        (original,) = gone.values()
        for each in unknown:
            span = (
                (each.name_start, each.name_start + len(each.name)) if each.type else (each.start, each.end)
            )
            wanted = _placeholder(original)
            yield compared.changed(span, original.name if each.type else wanted.name, wanted)
    else:
        lost = compared.unexcused(_lost(theirs, own_names))
        yield from compared.differences(lost, list(map(_placeholder, unknown)))


def _placeholder(argument: Argument) -> Placeholder:
    return Placeholder(f"{{{argument.name}}}", argument.start, argument.end, "icu")


def _shown(arguments: Iterable[Argument]) -> set[str]:
    """The names of the arguments that are put into the text, and do not just choose a branch."""
    return {each.name for each in arguments if not each.branches}


def _lost(theirs: Iterable[Argument], kept: set[str]) -> list[Placeholder]:
    lost = {each.name: each for each in theirs if not each.branches and each.name not in kept}
    return list(map(_placeholder, lost.values()))


def _selectors(choice: Argument, original: Argument | None) -> Iterator[Finding]:
    due = [branch.selector for branch in original.branches] if original else []
    written = [branch.selector for branch in choice.branches]
    seen: set[str] = set()
    known, lacking, is_sound = {*due, "other"}, set(due) - set(written), True
    for number, branch in enumerate(choice.branches):
        name, span = branch.selector, (branch.start, branch.start + len(branch.selector))
        in_place = due[number] if len(due) == len(written) and due[number] in lacking else ""
        message = ""
        if name in seen:
            message, in_place = f"There are two branches for {quote(name)}.", ""
        elif choice.type in PLURALS and name not in PLURAL_CATEGORIES and not _EXACT.fullmatch(name):
            message = f"{quote(name)} is no plural category. Their names are not translated."
        elif choice.type == "select" and lacking and name not in known:
            message = (
                f"The program never chooses {quote(name)}: the source has {quote(in_place or min(lacking))}."
            )
        if message:
            is_sound = False
            yield warning(message, span, name, replacing(span, in_place))
        seen.add(name)
    head = choice.start, choice.type_start + len(choice.type)
    if is_sound and "other" not in seen and choice.type in _CHOICES:
        yield warning("This choice has no “other” branch, which ICU needs.", head, "other")
    elif is_sound and choice.type == "select" and lacking:
        message = f"The source has a branch for {quote(min(lacking))}, which gets “other” here."
        yield Finding("placeholder", "information", message, *head, subject=min(lacking))


def _lost_in_branches(
    compared: CodeComparison, choice: Argument, original: Argument, ours: Arguments
) -> Iterator[Finding]:
    """The arguments that a branch lacks, unless they stand outside its choice or its words say the number."""
    outside = _shown(each for each in ours if not choice.start <= each.start < choice.end)
    models = {branch.selector: branch for branch in original.branches}
    for branch in choice.branches:
        is_few = _serves_few(choice, branch, compared.own.facts.languages.target)
        model = models.get(branch.selector) if is_few or choice.type == "select" else None
        if model is None and branch.selector in ("=0", "zero") and is_few:  # "Nothing yet" needs no arguments
            continue
        kept = outside | _shown(all_arguments(branch.arguments)) | ({choice.name} if is_few else set())
        for lost in _lost(all_arguments((model or original.main_branch).arguments), kept):
            what = f"{quote(compared.written(lost))} from {compared.partner.name}"
            message = f"{what} is missing in the {quote(branch.selector)} branch."
            yield warning(message, (branch.start, branch.end), f"{branch.selector} {lost.name}")


def _serves_few(choice: Argument, branch: IcuBranch, language: str) -> bool:
    if choice.type not in PLURALS:
        return False
    ordinal = choice.type == "selectordinal"
    return branch.selector[0] == "=" or are_few(category_counts(branch.selector, language, ordinal))
