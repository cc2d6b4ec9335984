"""`unicode-form`: words that look like the reference's, but are encoded otherwise and so do not match."""

from collections.abc import Iterable, Iterator

from hypref.text.excerpts import quote
from hypref.text.rules import all_composed, other_forms
from hypref_server.checks.base import Finding, ScoredSegment
from hypref_server.checks.screening import SegmentColumns, screened_by


def _decomposed_ones(columns: SegmentColumns) -> Iterable[int]:
    for side in columns.hypotheses, *columns.references:
        if not all_composed(side.texts):
            yield from (index for index, text in enumerate(side.texts) if not all_composed([text]))


@screened_by(_decomposed_ones)
def check_unicode_form(scored: ScoredSegment) -> Iterator[Finding]:
    """Reports words in another normal form once for a line: the cause is the same for all of them."""
    text = scored.segment.hypothesis
    if not scored.references:
        return
    rules = scored.context.scorer.setup.rules
    if tokens := other_forms(text, scored.segment.references, rules):
        start, end = tokens[0]
        names = (
            each.name for each in scored.references if tokens[0] in other_forms(text, [each.text], rules)
        )
        more = f" (and {len(tokens) - 1} more)" if len(tokens) > 1 else ""
        message = (
            f"{quote(text[start:end])}{more} differs from {next(names, 'the references')} "
            "only in Unicode normal form. Set normalize to nfc to count it as a match."
        )
        yield Finding("unicode-form", "information", message, start, end)
