"""`escape`: a string that is written so that the program's build refuses it, as its format has found."""

from collections.abc import Iterator

from hypref_server.checks.base import Correction, Finding, ScoredSegment
from hypref_server.checks.screening import only_with


@only_with(lambda facts: facts.bad_escape)
def check_escape(scored: ScoredSegment) -> Iterator[Finding]:
    if scored.facts.bad_escape:
        offset, message = scored.facts.bad_escape
        # The text stays as it is: writing it anew is what escapes it.
        is_apostrophe = scored.segment.hypothesis.startswith("'", offset)
        correction = Correction("Escape the apostrophe", offset, offset + 1, "'") if is_apostrophe else None
        yield Finding("escape", "error", message, offset, offset + 1, correction=correction)
