"""Runs the checks that `codes` lists, as the user has configured them."""

from collections.abc import Iterable
from functools import cache
from importlib import import_module
from typing import Any

from hypref_server.checks.base import Check, Finding
from hypref_server.checks.file_check import FileCheck, PairTexts
from hypref_server.checks.joining import on_whole_words
from hypref_server.codes import CODES
from hypref_server.project.settings.checks import CheckSettings


@cache
def _load(source: str) -> Any:
    """Imports a check when it is first needed: `hypref score` needs next to none."""
    module, name = source.split(".")
    return getattr(import_module(f"{__package__}.{module}"), name)


def _segment_check(source: str) -> Check:
    """The check at `source`, which does not run when all of its codes are off."""
    off = {name: "off" for name, code in CODES.items() if code.check == source}.items()
    return lambda scored: () if off <= scored.context.settings.levels.items() else _load(source)(scored)


def start_file_checks(pair: PairTexts, settings: CheckSettings, scores_only: bool) -> dict[str, FileCheck]:
    """The file checks that apply, by code. For `scores_only`, just those that can cast doubt on scores."""
    kinds: dict[str, type[FileCheck]] = {
        name: _load(code.file_check)
        for name, code in CODES.items()
        if code.file_check and settings.levels.get(name) != "off" and (code.casts_doubt or not scores_only)
    }
    return {name: kind(pair, settings) for name, kind in kinds.items() if kind.applies(settings)}


def checks_of(names: Iterable[str]) -> list[Check]:
    sources = {code.check: code.whole_words for name in names if (code := CODES[name]).check}
    plain, on_words = (
        [_segment_check(each) for each in sources if sources[each] == kind] for kind in (False, True)
    )
    return [*plain, on_whole_words(*on_words)] if on_words else plain


CHECKS = checks_of(CODES)
TITLES = {name: code.title for name, code in CODES.items()}


def as_configured(findings: Iterable[Finding], settings: CheckSettings) -> tuple[Finding, ...]:
    """The findings at the user's severities, less those that are off or that another explains."""
    kept = []
    for finding in findings:
        level = settings.levels.get(finding.code)
        if level is None or (finding.code == "score" and finding.severity != "hint" and level != "off"):
            kept.append(finding)  # a threshold that a line has passed says more than the general level
        elif level != "off":
            kept.append(finding._replace(severity=level))
    explained = {code for finding in kept for code in CODES[finding.code].explains}
    return tuple(finding for finding in kept if finding.code not in explained)
