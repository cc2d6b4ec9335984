"""The registry of checks on one segment.

A new one is a module here, an entry in `CHECKS` and `TITLES`, and its code in `ADJUSTABLE_CODES`.
"""

from collections.abc import Iterable, Mapping

from hypref_server.findings.edits import check_edits
from hypref_server.findings.empty import check_empty
from hypref_server.findings.joining import on_whole_words
from hypref_server.findings.likely_error import check_likely_error
from hypref_server.findings.meaning import check_meaning, check_questions
from hypref_server.findings.model import Check, Finding
from hypref_server.findings.number import check_number
from hypref_server.findings.placeholder import check_placeholder
from hypref_server.findings.reordering import check_reordering
from hypref_server.findings.repetition import check_repetition
from hypref_server.findings.score import check_score
from hypref_server.findings.subword import check_subword
from hypref_server.findings.term import check_term
from hypref_server.findings.truncated import check_truncated
from hypref_server.findings.unicode_form import check_unicode_form
from hypref_server.findings.untranslated import check_untranslated
from hypref_server.settings.checks import CheckSettings


def _unless_off(code: str, check: Check) -> Check:
    return lambda scored: () if scored.context.settings.levels.get(code) == "off" else check(scored)


_ON_WORDS = {
    "truncated": check_truncated,
    "repetition": check_repetition,
    "untranslated": check_untranslated,
    "placeholder": check_placeholder,
    "term": check_term,
    "number": check_number,
}
CHECKS: list[Check] = [
    check_score,
    _unless_off("reordering", check_reordering),
    check_empty,
    check_subword,
    check_unicode_form,
    check_edits,
    check_likely_error,
    check_meaning,
    check_questions,
    on_whole_words(*(_unless_off(code, check) for code, check in _ON_WORDS.items())),
]

TITLES: Mapping[str, str] = {
    "line-count": "Unequal line counts",
    "unreadable": "Unreadable file",
    "missing-id": "Missing id",
    "duplicate-id": "Repeated id",
    "shifted": "Lines slipped",
    "empty": "Empty",
    "truncated": "Cut short",
    "repetition": "Looping",
    "untranslated": "Untranslated",
    "subword": "Subword debris",
    "placeholder": "Placeholder or tag",
    "term": "Term list",
    "number": "Number differs",
    "substitution": "Substituted",
    "insertion": "Inserted",
    "deletion": "Deleted",
    "unicode-form": "Other Unicode form",
    "meaning": "Meaning differs",
    "question": "Question not answered",
    "likely-error": "Likely error",
    "reordering": "Word order differs",
    "score": "Differs from the reference",
}

# One cause gets one mark: a line that is cut short has lost its numbers too.
_EXPLAINS = {
    "empty": ("truncated", "placeholder", "term", "number"),
    "truncated": ("placeholder", "term", "number"),
    "untranslated": ("truncated", "term", "number"),
}


def as_configured(findings: Iterable[Finding], settings: CheckSettings) -> tuple[Finding, ...]:
    """Without those that are turned off or that another explains, and at the user's severities."""
    kept = []
    for finding in findings:
        level = settings.levels.get(finding.code)
        if level is None or (finding.code == "score" and finding.severity != "hint" and level != "off"):
            kept.append(finding)  # a threshold that a line has passed says more than the general level
        elif level != "off":
            kept.append(finding._replace(severity=level))
    explained = {code for finding in kept for code in _EXPLAINS.get(finding.code, ())}
    return tuple(finding for finding in kept if finding.code not in explained)
