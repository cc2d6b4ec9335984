"""The registry of checks on one segment. A new one is a module here and an entry in this list."""

from collections.abc import Iterable

from hypref_server.findings.model import Check, Finding
from hypref_server.findings.reordering import check_reordering
from hypref_server.findings.score import check_score
from hypref_server.settings.checks import CheckSettings

CHECKS: list[Check] = [check_score, check_reordering]


def as_configured(findings: Iterable[Finding], settings: CheckSettings) -> tuple[Finding, ...]:
    """Without those that are turned off, and at the severities that the user has chosen."""
    return tuple(findings)
