"""A segment's findings, as its state in the file allows: none if it is final, and one if it is unfinished."""

from collections.abc import Sequence

from hypref_server.checks.base import SEVERITIES, Check, Finding, ScoredSegment, is_final
from hypref_server.checks.registry import as_configured

_OF_SCORES = ("score", "reordering")  # facts about a reference, which no state changes
_MOST_FAULTS = 3  # that a `needs-review` finding names


def findings_of(scored: ScoredSegment, checks: Sequence[Check]) -> tuple[Finding, ...]:
    """Runs the checks on a segment, as the user has configured them."""
    facts, settings, text = scored.facts, scored.context.settings, scored.segment.hypothesis
    found = (finding for check in checks for finding in check(scored))
    if not facts.state:
        return as_configured(found, settings)
    if is_final(facts):
        return (
            as_configured((each for each in found if each.code == "score"), settings)
            if scored.references
            else ()
        )
    source = scored.source_or_key
    if not scored.references and facts.is_untranslated(text, source.text if source else None):
        progress = [Finding("empty", "hint", "Not translated yet.", 0, len(text))] if source else []
        return as_configured(progress, settings)
    # A program that crashes on a message is not helped by hearing only that it is cut short.
    findings = as_configured(found, settings, always=("placeholder",) if text.strip() else ())
    if facts.state != "needs-review" or settings.levels.get("needs-review") == "off":
        return findings
    of_scores = tuple(each for each in findings if each.code in _OF_SCORES)
    faults = [each for each in findings if each.code not in _OF_SCORES and each.severity != "hint"]
    if not faults and facts.plural and facts.plural.name != facts.plural.written[0]:
        return of_scores  # the first form has said it
    return *as_configured([_needs_review(text, faults)], settings), *of_scores


def _needs_review(text: str, faults: list[Finding]) -> Finding:
    """The one finding of a fuzzy segment. Its faults may be those of a guess, so they are only named."""
    faults.sort(key=lambda each: SEVERITIES.index(each.severity))
    message = " ".join(["Needs review.", *(each.message for each in faults[:_MOST_FAULTS])])
    correction = faults[0].correction if faults else None
    return Finding("needs-review", "information", message, 0, len(text), correction=correction)
