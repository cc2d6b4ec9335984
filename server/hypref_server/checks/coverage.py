"""`omission`, `addition` and `mismatch`: what the links between a translation and its source leave out.

A line is judged by fixed limits and its nearest neighbours alone, so the length of its file does not matter.
"""

from collections.abc import Iterator
from itertools import accumulate
from typing import TYPE_CHECKING, cast

from hypref.text.excerpts import plural, quote
from hypref.text.words import Span, is_unspaced
from hypref_server.checks.base import Finding, ScoredSegment, is_message_key
from hypref_server.checks.screening import only_if

if TYPE_CHECKING:  # a command loads only the metrics that are on
    from hypref.metrics.coverage import Coverage, Rival, SourceLinks
    from hypref_server.checks.link_evidence import Words

_QUOTED = 120  # characters


def source_links(scored: ScoredSegment) -> "SourceLinks | None":
    """A segment's links, if `coverage` is on, its model has answered, and the source is no mere key."""
    metric = cast("Coverage | None", scored.context.scorer.metrics.get("coverage"))
    links = metric.explain(scored.segment) if metric else None
    return None if links is None or is_message_key(links.source) else links


@only_if(lambda context: "coverage" in context.scorer.metrics)
def check_coverage(scored: ScoredSegment) -> Iterator[Finding]:
    if (links := source_links(scored)) is None:
        return
    from hypref_server.checks.link_evidence import Evidence, shipped_judge

    metric = cast("Coverage", scored.context.scorer.metrics["coverage"])
    judge, evidence = shipped_judge(metric.model.measured_as), Evidence(links, scored.hypothesis)
    text = scored.segment.hypothesis
    if (rival := evidence.rival()) or judge.is_mismatch(evidence):
        message = f"This seems to translate {_instead(links.source, rival)}"
        yield Finding("mismatch", "warning", message, len(text) - len(text.lstrip()), len(text.rstrip()))
        return
    for gap in judge.gaps(evidence, "omission"):
        said = links.source[slice(*_span_of(gap))]
        side, (start, end) = _place_of(gap, links, evidence.prose[0])
        message = (
            f"Nothing seems to render {quote(said, _QUOTED)}, which belongs {side} {quote(text[start:end])}."
        )
        yield Finding("omission", "information", message, start, end, subject=said)
    for start, end in map(_span_of, judge.gaps(evidence, "addition")):
        message = f"{quote(text[start:end], _QUOTED)} seems to render nothing in the source."
        yield Finding("addition", "information", message, start, end, subject=text[start:end])


def _instead(source: str, rival: "Rival | None") -> str:
    if rival is None:
        return f"something other than its source: {quote(source.strip(), _QUOTED)}"
    where = f"{plural(abs(rival.offset), 'segment')} {'below' if rival.offset > 0 else 'above'}"
    return f"the source {where}: {quote(rival.source.strip(), _QUOTED)}"


def _span_of(words: "Words") -> Span:
    return words[0].span[0], words[-1].span[1]


def _place_of(gap: "Words", links: "SourceLinks", own: "Words") -> tuple[str, Span]:
    """The words that a gap in the source belongs `after` or `before`: where the fewest links would cross."""
    votes = dict.fromkeys((word.token for word in own), 0)
    for here, there in links.links:
        if here in votes:
            votes[here] += (there < gap[0].token) - (there > gap[-1].token)
    sums = [0, *accumulate(votes.values())]
    ends_clause = [False, *(word.bounds[1] for word in own)]  # which decides among equals
    cut = max(range(len(sums)), key=lambda at: (sums[at], ends_clause[at], at))
    width = 2 if is_unspaced(own[max(cut - 1, 0)].text) else 1  # one character is hard to see
    return "after" if cut else "before", _span_of(own[max(cut - width, 0) : cut] or own[:width])
