"""Code that a text quotes: literals, roles and links, and what is marked as not to be translated."""

import re
from collections.abc import Iterator

from rapidfuzz.fuzz import ratio

from hypref.text.excerpts import quote
from hypref_server.checks.base import Finding, Severity
from hypref_server.checks.messages.literals import LINK
from hypref_server.checks.messages.message import Placeholder
from hypref_server.checks.mismatches.comparison import CodeComparison, warning

_AROUND_CODE = re.compile(r"^(?::[^`]*:)?`+|`+$")
_EXAMPLES = ("", ":file:", ":samp:", ":math:")
_OPTION = re.compile(r"(?<![\w-])--\w[\w-]*")
_ONE_NAME = re.compile(r"\**\w+(?:\(\))?")
_MOST_CANDIDATES = 100  # for what a lost literal has become


def protected_findings(compared: CodeComparison) -> Iterator[Finding]:
    for stretch in compared.own.facts.protected:
        if stretch in compared.partner.text and stretch not in compared.own.text:
            message = f"{quote(stretch)} is marked as not to be translated, but is missing."
            yield warning(message, compared.own.last_word, stretch)


def literal_findings(compared: CodeComparison) -> Iterator[Finding]:
    """Translators add and merge literals freely, so only those that are gone altogether are reported."""
    sides = compared.own, compared.partner
    own, theirs = ({p.name: p for p in side.placeholders if p.kind == "literal"} for side in sides)
    surplus = [each for name, each in own.items() if name not in theirs][:_MOST_CANDIDATES]
    letters = "".join(compared.own.text.split())  # a literal may be there with other markup or spacing
    lost = [p for name, p in theirs.items() if name not in own and (name == LINK or _code(p) not in letters)]
    for original in lost:
        alike = (each for each in surplus if _markup(each) == _markup(original))
        changed = max(alike, key=lambda each: ratio(each.name, original.name), default=None)
        if changed is None:
            yield compared.missing(original, "warning" if _markup(original) else "information")
            continue
        surplus.remove(changed)
        is_sure = len(lost) == 1 and not (changed.has_words or original.has_words)
        finding = compared.changed(
            (changed.start, changed.end), compared.written(original), original, is_sure
        )
        if _markup(original) != ":term:":  # the glossary's entries are translated too
            yield finding._replace(severity=_severity_of_change(original, changed, len(lost)))


def _severity_of_change(original: Placeholder, changed: Placeholder, lost: int) -> Severity:
    """A reference and an option must stay. The names in an example are often translated on purpose."""
    if _markup(original) not in _EXAMPLES or _OPTION.findall(original.name) != _OPTION.findall(changed.name):
        return "warning"
    return "information" if lost == 1 and _ONE_NAME.fullmatch(original.name.strip("`")) else "hint"


def _code(literal: Placeholder) -> str:
    return "".join(_AROUND_CODE.sub("", literal.name).split())


def _markup(literal: Placeholder) -> str:
    """A role with its colons, `LINK`, or nothing for a plain literal."""
    return literal.name.partition("`")[0]
