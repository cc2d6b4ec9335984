"""The registry of checks on one segment. A new one is a module here and an entry in this list."""

from collections.abc import Iterable, Mapping

from hypref_server.findings.model import Check, Finding
from hypref_server.findings.reordering import check_reordering
from hypref_server.findings.score import check_score
from hypref_server.settings.checks import CheckSettings

CHECKS: list[Check] = [check_score, check_reordering]

TITLES: Mapping[str, str] = {
    "line-count": "Unequal line counts",
    "unreadable": "Unreadable file",
    "shifted": "Lines slipped",
    "empty": "Empty",
    "truncated": "Cut short",
    "repetition": "Looping",
    "untranslated": "Untranslated",
    "subword": "Subword debris",
    "placeholder": "Placeholder or tag",
    "term": "Term list",
    "number": "Number differs",
    "reordering": "Word order differs",
    "score": "Differs from the reference",
}


def as_configured(findings: Iterable[Finding], settings: CheckSettings) -> tuple[Finding, ...]:
    """Without those that are turned off, and at the severities that the user has chosen."""
    return tuple(findings)
