"""Which counts a plural form serves: by gettext's rule in the header, or by CLDR's for the language."""

import gettext
import re
from collections.abc import Callable, Mapping
from functools import lru_cache

from hypref_server.checks.reading.locales import locale_of
from hypref_server.formats.facts import PLURAL_CATEGORIES, SegmentFacts, base_language

_COUNTS = range(1001)  # those that msgfmt tries
_FEW = 4  # up to so many of them, msgfmt lets a form leave the number out
_FORMS = re.compile(r"nplurals\s*=\s*([0-9]{1,3})\b")
_EXPRESSION = re.compile(r"\bplural\s*=([^;]*)")

Counts = Mapping[str, tuple[int, ...]]  # by the name of each form


class PluralRuleError(ValueError):
    """A header's `Plural-Forms` cannot be used. The message says why."""


@lru_cache(maxsize=16)
def gettext_counts(rule: str) -> Counts:
    """The counts of each form that a header's `Plural-Forms` declares."""
    forms, expression = _FORMS.search(rule), _EXPRESSION.search(rule)
    if not rule:
        raise PluralRuleError("The header has no “Plural-Forms”")
    if not forms or not expression:
        raise PluralRuleError("The header's “Plural-Forms” needs both “nplurals=” and “plural=”")
    try:
        form_for = gettext.c2py(expression[1].strip())
        counts = _by_form(lambda count: str(int(form_for(count))))
    except (ValueError, SyntaxError) as error:
        raise PluralRuleError("The expression in the header's “Plural-Forms” cannot be read") from error
    except ZeroDivisionError as error:
        raise PluralRuleError("The expression in the header's “Plural-Forms” divides by zero") from error
    declared = {str(form): counts.get(str(form), ()) for form in range(int(forms[1]))}
    if beyond := [form for form in counts if form not in declared]:
        raise PluralRuleError(
            f"The header's “Plural-Forms” chooses form {beyond[0]}, but has nplurals={forms[1]}"
        )
    return declared


@lru_cache(maxsize=64)
def cldr_counts(language: str, ordinal: bool = False) -> Counts:
    """The counts of each category that a language has for whole numbers. Empty if it is not known."""
    tag = "pt_PT" if re.fullmatch("pt[-_]r?PT", language) else base_language(language)  # its 0 is plural
    if (locale := locale_of(tag)) is None:
        return {}
    counts = _by_form(locale.ordinal_form if ordinal else locale.plural_form)
    return {category: counts[category] for category in PLURAL_CATEGORIES if category in counts}


def _by_form(form_for: Callable[[int], str]) -> Counts:
    counts: dict[str, list[int]] = {}
    for count in _COUNTS:
        counts.setdefault(form_for(count), []).append(count)
    return {form: tuple(served) for form, served in counts.items()}


def counts_of(facts: SegmentFacts) -> tuple[int, ...] | None:
    """The counts up to 1,000 that a segment serves. None if it is no plural form, or they are not known."""
    if (form := facts.plural) is None:
        return None
    if form.rule is None:
        return category_counts(form.name, facts.languages.target)
    try:
        counts = gettext_counts(form.rule).get(form.name)
    except PluralRuleError:
        return None
    possible = tuple(count for count in counts or () if count in (form.passed or _COUNTS))
    return possible if counts and len(possible) <= 1 else counts  # as msgfmt has it


def category_counts(category: str, language: str, ordinal: bool = False) -> tuple[int, ...] | None:
    """The counts that a CLDR category serves. Where a language lacks it or is not known, its name tells."""
    by_name = {"zero": (0,), "one": (1,), "two": (2,)}
    return cldr_counts(language, ordinal).get(category) or by_name.get(category)


def are_few(counts: tuple[int, ...] | None) -> bool:
    """Whether a form's words can say these counts, so that it need not show the number."""
    return counts is not None and len(counts) <= _FEW
