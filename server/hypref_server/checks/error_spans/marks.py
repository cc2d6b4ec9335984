"""Joins the words that the budget allows into spans, and says why each is marked."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from operator import attrgetter

from hypref.text.excerpts import quote
from hypref_server.checks.base import Finding
from hypref_server.checks.error_spans.candidates import Candidate, Candidates, LineEvidence
from hypref_server.checks.error_spans.vocabulary import words_of


@lru_cache(maxsize=64)  # one keystroke asks several times
def marks_of(proposal: Finding, candidates: Candidates | None, text: str, count: int) -> Sequence[Finding]:
    """The findings for the first `count` of a text's candidates, at the severity of their `proposal`."""
    if candidates is None:
        return ()
    marks, line = [], candidates.evidence
    for run in _runs(candidates.first(count)):
        start, end, worst = run[0].start, run[-1].end, max(run, key=attrgetter("level"))
        confidence = min(max(round(worst.confidence, 2), 0.01), 0.99)
        reason = _reason(run, text[start:end], line) + _further_reason(run, line)
        message = f"{quote(text[start:end])} {reason} (confidence {confidence:.0%})."
        # The span grows and shrinks with edits to other lines. Its worst word stays.
        subject = text[worst.start : worst.end]
        marks.append(
            Finding(
                proposal.code, proposal.severity, message, start, end, subject=subject, confidence=confidence
            )
        )
    return tuple(marks)


def _runs(words: Sequence[Candidate]) -> Iterator[list[Candidate]]:
    """The candidates in runs of neighbours, within which position and rank rise alike."""
    ranked = enumerate(sorted(words, key=attrgetter("position")))
    for _, run in groupby(ranked, key=lambda each: each[1].position - each[0]):
        yield [candidate for _, candidate in run]


def _reason(run: Sequence[Candidate], text: str, line: LineEvidence) -> str:
    """Why a span is marked. It quotes no reference, so that a blind review can show it."""
    if not (line.references or line.peers):
        is_linked = any(candidate.own for candidate in run)
        return (
            "is only loosely like the source's words" if is_linked else "is linked to no word of the source"
        )
    # Nobody has the whole span who lacks one of its pairs of words.
    within = min([candidate.own for candidate in run] + [candidate.before for candidate in run[1:]])
    around = min(run[0].before, run[-1].after)
    if 2 * sum(candidate.repeated for candidate in run) > len(run) and within:
        return "repeats earlier words of the line"
    if within < line.enough:
        return f"is {_found_in(within, line, exact=not within or len(words_of(text)) <= 2)}"
    if around < line.enough:
        return f"is, in this context, {_found_in(around, line, exact=False)}"
    return "repeats earlier words of the line"


def _found_in(count: int, line: LineEvidence, exact: bool) -> str:
    """The words for where a span is found, if no reference has it and `count` of the peers do."""
    references, peers = line.references, line.peers
    reference = "the reference" if references == 1 else "the references"
    systems = "the other system" if peers == 1 else f"{peers} other systems"
    if not peers:
        return f"not in {reference}"
    if not count and references:
        return f"in neither {reference} nor {'any of ' * (peers > 1)}{systems}"
    if not count:
        return f"in none of {systems}" if peers > 1 else "not in the other system"
    some = f"in {'' if exact else 'at most '}{count} of {systems}"
    if not references:
        return some
    return f"not in {reference}, and {some}" if count < peers else f"not in {reference}"


def _further_reason(run: Sequence[Candidate], line: LineEvidence) -> str:
    if 2 * sum(each.other_script and each.own < line.in_reference for each in run) > len(run):
        return "; it is in another script"
    return "; the line is unusually long" if line.too_long else ""
