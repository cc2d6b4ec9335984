from collections.abc import Iterator

from hypref_server.findings.model import Finding, ScoredSegment


def check_likely_error(scored: ScoredSegment) -> Iterator[Finding]:
    yield from ()
