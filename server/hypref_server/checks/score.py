"""`score`: the figures of each line that differs from its reference."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from hypref.metrics import AnyMetric
from hypref_server.checks.base import SEVERITIES, Finding, ScoredSegment, Severity

_FIRST_WORD = re.compile(r"\S+")


def check_score(scored: ScoredSegment) -> Iterator[Finding]:
    segment, scorer = scored.segment, scored.context.scorer
    if not scored.scores:
        return
    hypothesis, references = segment.tokens(replace(scorer.setup.rules, tokenize="none"))
    is_right = hypothesis in references
    # Equalling the reference settles only what is measured against it.
    metrics = [metric for metric in scorer.metrics.values() if not (is_right and metric.needs_reference)]
    severity, reason = next(_passed_thresholds(scored, metrics), ("hint", ""))
    if is_right and not reason:
        return
    message = " · ".join(metric.wording.summary(scored.scores[metric.name]) for metric in scorer.headline)
    word = _FIRST_WORD.search(segment.hypothesis)
    start, end = word.span() if word else (0, 0)
    if word and scorer.setup.unspaced:  # where the whole line would be one word
        end = min(end, start + 2)
    yield Finding("score", severity, message + reason, start, end)


def _passed_thresholds(scored: ScoredSegment, metrics: Sequence[AnyMetric]) -> Iterator[tuple[Severity, str]]:
    for severity in SEVERITIES:
        for metric in metrics:
            score = scored.scores[metric.name]
            limit = scored.context.settings.thresholds.get(metric.name, {}).get(severity)
            if limit is None or score.score is None or not metric.is_meaningful(score):
                continue
            if score.score < limit if metric.higher_is_better else score.score > limit:
                side = "under" if metric.higher_is_better else "over"
                yield severity, f" ({metric.label} {side} {limit:g})"
