"""`score`: the figures of each line that differs from its reference."""

import re
from collections.abc import Iterator
from dataclasses import replace

from hypref_server.findings.model import SEVERITIES, Finding, ScoredSegment, Severity

_FIRST_WORD = re.compile(r"\S+")


def check_score(scored: ScoredSegment) -> Iterator[Finding]:
    segment, scorer = scored.segment, scored.context.scorer
    hypothesis, references = segment.tokens(replace(scorer.setup.rules, tokenize="none"))
    if hypothesis in references or not scored.scores:
        return
    message = " · ".join(metric.summary(scored.scores[metric.name]) for metric in scorer.headline)
    severity, reason = next(_passed_thresholds(scored), ("hint", ""))
    word = _FIRST_WORD.search(segment.hypothesis)
    start, end = word.span() if word else (0, 0)
    if word and scorer.setup.unspaced:  # where the whole line would be one word
        end = min(end, start + 2)
    yield Finding("score", severity, message + reason, start, end)


def _passed_thresholds(scored: ScoredSegment) -> Iterator[tuple[Severity, str]]:
    for severity in SEVERITIES:
        for name, metric in scored.context.scorer.metrics.items():
            limit, value = (
                scored.context.settings.thresholds.get(name, {}).get(severity),
                scored.scores[name].score,
            )
            # A dash says that the figure, though it has one, means nothing here.
            if limit is None or value is None or metric.brief(scored.scores[name]).endswith("–"):
                continue
            if value < limit if metric.higher_is_better else value > limit:
                yield (
                    severity,
                    f" ({metric.label} {'under' if metric.higher_is_better else 'over'} {limit:g})",
                )
