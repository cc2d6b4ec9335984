"""Runs the checks that `codes` lists, as the user has configured them."""

from collections.abc import Iterable
from importlib import import_module

from hypref_server.checks.base import Check, Finding
from hypref_server.checks.joining import on_whole_words
from hypref_server.codes import CODES
from hypref_server.project.settings.checks import CheckSettings


def _load(source: str) -> Check:
    """It does not run when all of its codes are off."""
    module, function = source.split(".")
    check: Check = getattr(import_module(f"{__package__}.{module}"), function)
    off = {name: "off" for name, code in CODES.items() if code.check == source}.items()
    return lambda scored: () if off <= scored.context.settings.levels.items() else check(scored)


def checks_of(names: Iterable[str]) -> list[Check]:
    sources = {code.check: code.whole_words for name in names if (code := CODES[name]).check}
    plain, on_words = ([_load(each) for each in sources if sources[each] == kind] for kind in (False, True))
    return [*plain, on_whole_words(*on_words)] if on_words else plain


CHECKS = checks_of(CODES)
TITLES = {name: code.title for name, code in CODES.items()}


def as_configured(findings: Iterable[Finding], settings: CheckSettings) -> tuple[Finding, ...]:
    """Without those that are turned off or that another explains, and at the user's severities."""
    kept = []
    for finding in findings:
        level = settings.levels.get(finding.code)
        if level is None or (finding.code == "score" and finding.severity != "hint" and level != "off"):
            kept.append(finding)  # a threshold that a line has passed says more than the general level
        elif level != "off":
            kept.append(finding._replace(severity=level))
    explained = {code for finding in kept for code in CODES[finding.code].explains}
    return tuple(finding for finding in kept if finding.code not in explained)
