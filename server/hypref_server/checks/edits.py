"""`substitution`, `insertion` and `deletion`: each run of edits, which in a transcript are all errors."""

from collections.abc import Iterator

from hypref.text.excerpts import quote
from hypref.text.rules import span_of
from hypref_server.checks.base import Finding, Related, ScoredSegment

CONFUSED_WITH = " → "  # in a substitution's subject, between the reference's words and the hypothesis's


def check_edits(scored: ScoredSegment) -> Iterator[Finding]:
    scorer, segment = scored.context.scorer, scored.segment
    rate = scored.scores.get(scorer.wer.name)
    if not scored.scores or (rate and rate.score == 0):
        return
    alignment = scorer.wer.explain(segment)
    reference = segment.references[alignment.reference]
    labels = scored.context.reference_labels
    for edit in alignment.edits:
        if edit.kind == "match":
            continue
        start, end = span_of(alignment.hypothesis_tokens, edit.hypothesis)
        there = span_of(alignment.reference_tokens, edit.reference)
        written, wanted = segment.hypothesis[start:end], " ".join(reference[slice(*there)].split())
        message, subject = {
            "substitution": (f"{quote(written)} for {quote(wanted)}.", wanted + CONFUSED_WITH + written),
            "insertion": (f"{quote(written)} is inserted.", written),
            "deletion": (f"{quote(wanted)} is missing.", wanted),
        }[edit.kind]
        message = f"{message[:-1]}, against {labels[alignment.reference]}." if len(labels) > 1 else message
        related = Related(alignment.reference, *there, "the reference") if wanted else None
        yield Finding(edit.kind, "warning", message, start, end, related, subject=subject)
