from collections.abc import Iterator

from hypref_server.findings.model import Finding, ScoredSegment


def check_meaning(scored: ScoredSegment) -> Iterator[Finding]:
    yield from ()


def check_questions(scored: ScoredSegment) -> Iterator[Finding]:
    yield from ()
