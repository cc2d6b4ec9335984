"""`escape`: a string that is written so that the program's build refuses it, as its format has found."""

from collections.abc import Iterator

from hypref_server.checks.base import Finding, ScoredSegment


def check_escape(scored: ScoredSegment) -> Iterator[Finding]:
    if scored.facts.bad_escape:
        offset, message = scored.facts.bad_escape
        yield Finding("escape", "error", message, offset, offset + 1)
