"""Lets checks see whole words where the text is in subword pieces."""

from collections.abc import Iterator
from functools import lru_cache

from hypref.segment import Segment
from hypref.text.rewrites import NORMALIZERS, trace
from hypref_server.checks.base import Check, Finding, ScoredSegment


def on_whole_words(*checks: Check) -> Check:
    """One check that runs these on joined subwords, or "19@@ 87" would be a changed number as well as debris.

    Its findings have the offsets of the pieces.
    """

    def check(scored: ScoredSegment) -> Iterator[Finding]:
        return (finding for each in checks for finding in each(scored))

    def run(scored: ScoredSegment) -> Iterator[Finding]:
        segment, source = scored.segment, scored.source_or_key.text if scored.source_or_key else ""
        if not any(map(_in_pieces, (segment.hypothesis, *segment.references, source))):
            yield from check(scored)
            return
        whole = Segment(_joined(segment.hypothesis).text, [_joined(text).text for text in segment.references])
        for finding in check(ScoredSegment(whole, scored.scores, scored.context, _joined(source).text)):
            start, end = _joined(segment.hypothesis).original(finding.start, finding.end)
            if related := finding.related:
                there = _joined(segment.references[related.reference]).original(related.start, related.end)
                related = related._replace(start=there[0], end=there[1])
            yield finding._replace(start=start, end=end, related=related)

    return run


class _Joined:
    def __init__(self, pieces: str) -> None:
        self.text, self._starts, self._ends = trace(
            pieces, NORMALIZERS["subwords"] if _in_pieces(pieces) else ()
        )

    def original(self, start: int, end: int) -> tuple[int, int]:
        return (self._starts[start], self._ends[end - 1]) if start < end else (0, 0)


_joined = lru_cache(maxsize=8)(_Joined)


def _in_pieces(text: str) -> bool:
    """Whether a text is in subword pieces. A stray ▁ does not make its spaces the joints of pieces."""
    return text.startswith("▁") if "▁" in text else "@@" in text or " ##" in text
