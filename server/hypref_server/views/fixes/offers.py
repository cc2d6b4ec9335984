"""The fixes for a place in a segment, each titled with what it does to the line's scores."""

import re
from collections.abc import Iterator, Sequence

from hypref.metrics import AnyMetric
from hypref.metrics.base import Score
from hypref.metrics.order import OrderMetric, WordOrder
from hypref.scorer import Scorer
from hypref.segment import Segment
from hypref.text.rewrites import INLINE_TAG
from hypref_server.engine.counterparts import word_alignment, word_metric
from hypref_server.views.fixes.moving import move_fixes
from hypref_server.views.fixes.wording import Fix, wording_fixes

# Editors ask at every move of the cursor, so a line of more characters than this is judged by WER alone.
_LONG_LINE = 4000


def offer_fixes(scorer: Scorer, segment: Segment, start: int, end: int) -> list[Fix]:
    metrics = [word_metric(scorer)] if len(segment.hypothesis) > _LONG_LINE else scorer.headline
    fixes: dict[str, Fix] = {}
    for fix in _fixes(scorer, metrics, segment, start, end):
        if not scorer.options.inline_tags or _tags(fix.text) == _tags(segment.hypothesis):
            fixes.setdefault(fix.text, fix)
    fixes.pop(segment.hypothesis, None)
    before = _scores(metrics, segment) if fixes else []
    offers = []
    for fix in fixes.values():
        # Not its attachments: alignments and imported scores are those of the old text.
        after = _scores(metrics, Segment(fix.text, segment.references, peers=segment.peers))
        changes = [
            (metric.label, metric.line_change(*scores))
            for metric, *scores in zip(metrics, before, after, strict=True)
        ]
        effect = ", ".join(f"{label} {change}" for label, change in changes if change)
        offers.append(fix._replace(title=f"{fix.title} ({effect or 'no change in score'})"))
    return offers


def _fixes(
    scorer: Scorer, metrics: Sequence[AnyMetric], segment: Segment, start: int, end: int
) -> Iterator[Fix]:
    if order_metric := next((metric for metric in metrics if isinstance(metric, OrderMetric)), None):
        order: WordOrder = order_metric.explain(segment)
        yield from move_fixes(segment, order, start, end)
    yield from wording_fixes(segment, word_alignment(scorer, segment), start, end)


def _tags(text: str) -> list[str]:
    return re.findall(INLINE_TAG, text)


def _scores(metrics: Sequence[AnyMetric], segment: Segment) -> list[Score]:
    return [metric.line_score(metric.statistics([segment])[0].tolist(), segment) for metric in metrics]
