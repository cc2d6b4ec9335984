"""`omission`, `addition` and `mismatch`: what the links between a translation and its source leave out.

Each line is judged alone and by fixed limits, so the length of its file does not matter.
`tests/benchmarks/coverage.py` sets the limits on some languages, and measures them on others.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple, cast

from hypref.text.excerpts import quote
from hypref.text.words import Span, is_unspaced, is_word
from hypref_server.checks.base import Finding, ScoredSegment, is_message_key
from hypref_server.checks.link_evidence import (
    LinkedWord,
    UnlinkedStretch,
    gaps,
    is_label,
    is_unrelated,
    prose_words,
    strangeness,
)
from hypref_server.checks.screening import only_if

if TYPE_CHECKING:  # a command loads only the metrics that are on
    from hypref.metrics.coverage import Coverage, SourceLinks


class Limits(NamedTuple):
    """One model's limits, on the scales of `link_evidence`."""

    omission: float  # the least evidence of a gap in the source that is marked
    addition: float  # and of one in the translation
    mismatch: float  # the `strangeness` over which a line translates something else
    doubts: tuple[float, float]


_DEFAULT_LIMITS = Limits(0.521, 1.157, 0.02, (0.3, 0.1))
_SMALL_LIMITS = Limits(0.719, 1.665, -0.045, (1, 0.6))  # its cosines vary more from line to line
_QUOTED = 120  # characters


def source_links(scored: ScoredSegment) -> "SourceLinks | None":
    """A segment's links, if `coverage` is on, its model has answered, and the source is no mere key."""
    metric = cast("Coverage | None", scored.context.scorer.metrics.get("coverage"))
    links = metric.explain(scored.segment) if metric else None
    return None if links is None or is_message_key(links.source) else links


def limits_for(scored: ScoredSegment) -> Limits:
    from hypref.metrics.linking import SMALL_MODEL

    metric = cast("Coverage", scored.context.scorer.metrics["coverage"])
    return _SMALL_LIMITS if metric.model.measured_as == SMALL_MODEL else _DEFAULT_LIMITS


@only_if(lambda context: "coverage" in context.scorer.metrics)
def check_coverage(scored: ScoredSegment) -> Iterator[Finding]:
    if (links := source_links(scored)) is None:
        return
    own, source = prose_words(links, scored.hypothesis)
    if is_label(own, source):
        return
    text, limits = scored.segment.hypothesis, limits_for(scored)
    if not (own and source):  # one is blank, or is code or an address alone
        is_other = is_word(text) and is_word(links.source) and is_unrelated(own or source)
    else:
        is_other = strangeness(own, source, links.meaning.links, limits.doubts) > limits.mismatch
    if is_other:
        message = f"This seems to translate something other than {quote(links.source.strip(), _QUOTED)}."
        yield Finding("mismatch", "warning", message, len(text) - len(text.lstrip()), len(text.rstrip()))
        return
    for gap in gaps(source, own, limits.omission):
        said = links.source[slice(*gap.span)]
        side, (start, end) = _place_of(gap, links, own)
        message = (
            f"Nothing seems to render {quote(said, _QUOTED)}, which belongs {side} {quote(text[start:end])}."
        )
        yield Finding("omission", "information", message, start, end, subject=said)
    for gap in gaps(own, source, limits.addition):
        said = text[slice(*gap.span)]
        message = f"{quote(said, _QUOTED)} seems to render nothing in the source."
        yield Finding("addition", "information", message, *gap.span, subject=said)


def _place_of(gap: UnlinkedStretch, links: "SourceLinks", own: Sequence[LinkedWord]) -> tuple[str, Span]:
    """The words that a gap in the source belongs `after` or `before`: where the fewest links would cross."""
    votes = dict.fromkeys((word.token for word in own), 0)
    for here, there in links.links:
        if here in votes:
            votes[here] += (there < gap.words[0].token) - (there > gap.words[-1].token)
    sums = [0, *accumulate(votes.values())]
    cut = max(reversed(range(len(sums))), key=sums.__getitem__)
    width = 2 if is_unspaced(own[max(cut - 1, 0)].text) else 1  # one character is hard to see
    beside = own[max(cut - width, 0) : cut] or own[:width]
    return "after" if cut else "before", (beside[0].span[0], beside[-1].span[1])
