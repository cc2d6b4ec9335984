"""`likely-error`: the spans that a judge is most likely to mark.

A segment cannot know how many of its words the file's budget allows. So the check gives one finding that only
bears the candidates, and `engine.segment_findings` shows marks in its place.
"""

from collections.abc import Iterator

from hypref_server.checks.base import Finding, ScoredSegment
from hypref_server.checks.error_spans.ranking import candidates_of
from hypref_server.checks.error_spans.weights import shipped_model


def check_likely_error(scored: ScoredSegment) -> Iterator[Finding]:
    context = scored.context
    if not context.settings.likely_share:
        return
    if found := candidates_of(scored.segment, context.vocabulary, shipped_model()):
        yield Finding("likely-error", "information", "", rank=1, candidates=found)
