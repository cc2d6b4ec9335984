"""`plural`: a message that lacks a plural form which its language needs, or a header whose rule is broken."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence

from hypref.text.excerpts import first_few, in_words, plural
from hypref_server.checks.base import FileFinding, Finding, ScoredSegment, Severity, is_final
from hypref_server.checks.file_check import SEGMENT_END, FileCheck, FileResult, PairTexts
from hypref_server.checks.messages.icu import PLURALS, Argument, all_arguments
from hypref_server.checks.messages.parsing import is_count, plural_forms
from hypref_server.checks.messages.plurals import (
    Counts,
    PluralRuleError,
    cldr_counts,
    gettext_counts,
)
from hypref_server.checks.reading.text import TokenizedText
from hypref_server.checks.screening import SegmentColumns, screened_by
from hypref_server.formats.facts import PLURAL_CATEGORIES, SegmentFacts, base_language
from hypref_server.project.settings.schema import CheckSettings
from hypref_server.steps import Steps

# CLDR gives these two forms, but a noun after a number stays in the singular.
_SINGULAR_AFTER_NUMBERS = {"az", "bn", "eu", "fa", "hu", "hy", "ka", "kk", "ky", "mn", "tk", "tr", "ug", "uz"}
_OPTIONAL_ENDING = re.compile(r"\w\(\w{1,4}\)")
_EXACT = re.compile(r"=([0-9]{1,9})")


def _with_choices(columns: SegmentColumns) -> Iterable[int]:
    return columns.hypotheses.containing("{", "}") | columns.sources.containing("|")


@screened_by(_with_choices)
def check_plural(scored: ScoredSegment) -> Iterator[Finding]:
    """Checks the messages that hold all their forms in one text: ICU's and Symfony's."""
    own, language = scored.hypothesis, scored.facts.languages.target
    if not language or not scored.source or not own.text.strip():
        return
    if own.message.icu:
        arguments = list(all_arguments(own.message.icu.arguments))
        shown = {each.name for each in arguments if not each.branches}
        for choice in arguments:
            if choice.type in PLURALS:
                yield from _of_choice(choice, own, choice.name in shown)
    elif len(theirs := scored.source.message.forms) == 2 and not theirs[0][0]:
        yield from _of_symfony(own.text, language)


def _of_choice(choice: Argument, own: TokenizedText, shows_number: bool) -> Iterator[Finding]:
    """A category that lacks a branch gets `other`: poor grammar, but no failure, and so no warning."""
    written, language = {branch.selector for branch in choice.branches}, own.facts.languages.target
    exact = {int(found[1]) for found in map(_EXACT.fullmatch, written) if found}
    if "other" not in written or len(exact) + len(written.intersection(PLURAL_CATEGORIES)) < len(written):
        return  # it is broken, which `placeholder` reports
    main = choice.main_branch
    words = own.without_markup[main.start : main.end]
    if not any(map(str.isalpha, words)):  # only the number varies
        return
    counts = cldr_counts(language, choice.type == "selectordinal")
    # In French 0 has the form of 1, but `=1` is meant to stand for `one`.
    covered = {name for name, served in counts.items() if exact.issuperset(served[1:] or served)}
    if lacking := _lacking(counts, written | covered, language, falls_back=True):
        # Without the number a word is only singular or plural, and "file(s)" is meant for any.
        matters = (shows_number or "one" in lacking) and not _OPTIONAL_ENDING.search(words)
        severity: Severity = "information" if matters else "hint"
        end = choice.type_start + len(choice.type)
        yield Finding("plural", severity, _message(lacking, counts), choice.start, end, subject=choice.name)


def _of_symfony(text: str, language: str) -> Iterator[Finding]:
    from babel.messages.plurals import get_plural

    forms = plural_forms(text)
    # Symfony's rules are gettext's, which have fewer forms than CLDR's for some languages.
    known = len(cldr_counts(language))
    needed = known and min(known, get_plural(base_language(language)).num_plurals)
    has_intervals = sum(end - start for start, end in forms) + len(forms) - 1 < len(text)
    if len(forms) < needed and not has_intervals:
        # A lone form is shown for any count, but with two of three the program fails.
        severity: Severity = "warning" if len(forms) > 1 else "information" if needed > 2 else "hint"
        message = (
            f"This has {plural(len(forms), 'plural form')}, but its language needs {needed}, parted by “|”."
        )
        yield Finding("plural", severity, message, 0, len(text))


def _lacking(counts: Counts, written: Collection[str], language: str, falls_back: bool) -> list[str]:
    """The categories that need a form. If it `falls_back` on `other`, that can stand for one of them."""
    lacking = [name for name in counts if name not in written]
    if base_language(language) == "vi" and "other" in written:
        return []  # only the newest CLDR gives it a second form, which few programs know of
    if falls_back and "other" in written:
        is_free = "other" not in counts and lacking[-1:] == list(counts)[-1:] and len(lacking) == 1
        if is_free or base_language(language) in _SINGULAR_AFTER_NUMBERS:
            return []
    return lacking


def _message(lacking: Sequence[str], counts: Counts, name: str = "“{}”") -> str:
    forms = [
        name.format(each) + (f" (for {first_few(map(str, counts[each]), 3)})" if counts.get(each) else "")
        for each in lacking
    ]
    return (
        f"The plural form {forms[0]} is missing."
        if len(forms) == 1
        else f"The plural forms {in_words(forms)} are missing."
    )


class PluralForms(FileCheck):
    """Checks the messages that have a segment for each form: gettext's, Android's and i18next's."""

    def __init__(self, pair: PairTexts, settings: CheckSettings) -> None:
        self._first_forms: list[int] = []

    def update(self, pair: PairTexts, edited: Collection[int] | None) -> Steps[FileResult]:
        if edited is None:
            first_forms = []
            is_catalog = pair.segments and pair.facts(0).state
            for index in range(pair.segments if is_catalog else 0):
                if (form := pair.facts(index).plural) and form.name == form.written[0]:
                    first_forms.append(index)
                yield
            self._first_forms = first_forms
        findings: dict[int | str, FileFinding] = {}
        for first in self._first_forms:
            facts = pair.facts(first)
            if facts.state != "needs-review" and not is_final(facts):
                for index, finding in _of_message(pair, first, facts):
                    findings.setdefault(finding.subject or index, (index, finding))  # the header's fault once
            yield
        return FileResult(list(findings.values()))


def _of_message(pair: PairTexts, first: int, facts: SegmentFacts) -> Iterator[tuple[int, Finding]]:
    assert facts.plural
    written, rule = facts.plural.written, facts.plural.rule
    texts = pair.hypothesis.texts[first : first + len(written)]
    if rule is None:
        forms = (pair.facts(index).plural for index in range(first, first + len(texts)))
        if [form and form.name for form in forms] != list(written):  # JSON's keys may stand apart
            texts = [texts[0]] * len(written)
    # gettext takes a message as untranslated if its first form is.
    if not (any(texts) if rule is None else texts[0]):
        return
    filled = [name for name, text in zip(written, texts, strict=False) if text]
    try:
        message = (
            _of_categories(filled, texts[0], facts) if rule is None else _of_gettext(rule, written, filled)
        )
    except PluralRuleError as error:
        message = f"{error}, so no plural form can be chosen."
        yield first, Finding("plural", "warning", message, 0, SEGMENT_END, subject="header")
        return
    if message:
        place = texts.index("") if "" in texts else 0
        yield first + place, Finding("plural", "warning", message, 0, SEGMENT_END)


def _of_categories(filled: Sequence[str], first_text: str, facts: SegmentFacts) -> str:
    """What is wrong with a message of Android's or i18next's that has these forms, if anything."""
    language, is_android = facts.languages.target, any("android" in flag for flag in facts.flags)
    shows_count = any(map(is_count, TokenizedText(first_text, facts).placeholders))
    if facts.plural and facts.plural.written == ("other",) and not (is_android or shows_count):
        return ""  # a lone `category_other` is no plural
    counts = cldr_counts(language)
    lacking = _lacking(counts, filled, language, falls_back=is_android)
    if "other" not in (*filled, *lacking):  # it is for fractions, and what a program falls back on
        lacking.append("other")
    return _message(lacking, counts) if lacking else ""


def _of_gettext(rule: str, written: Sequence[str], filled: Sequence[str]) -> str:
    """What is wrong with a PO entry that has these forms, if anything."""
    counts = gettext_counts(rule)
    if lacking := [name for name in counts if name not in filled]:
        return _message(lacking, counts, "msgstr[{}]")
    if list(written) == list(counts):
        return ""
    order = in_words([f"msgstr[{name}]" for name in counts])
    return f"The header has “nplurals={len(counts)}”, so the forms must be {order}."
