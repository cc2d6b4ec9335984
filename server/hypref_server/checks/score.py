"""`score`: the figures of each line that differs from its reference."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, cast

from hypref.metrics import AnyMetric
from hypref_server.checks.base import SEVERITIES, UNWORDED, Finding, ScoredSegment, Severity, summary_of

if TYPE_CHECKING:
    from hypref.metrics.wer import WerScore

_FIRST_WORD = re.compile(r"\S+")


def check_score(scored: ScoredSegment) -> Iterator[Finding]:
    text, scorer, settings = scored.segment.hypothesis, scored.context.scorer, scored.context.settings
    if not scorer.metrics:
        return
    is_right = _equals_a_reference(scored)
    passed = None
    if settings.thresholds:
        # Equalling the reference settles only what is measured against it.
        metrics = [metric for metric in scorer.metrics.values() if not (is_right and metric.needs_reference)]
        passed = next(_passed_thresholds(scored, metrics), None)
    if is_right and not passed:
        return
    word = _FIRST_WORD.search(text)
    start, end = word.span() if word else (0, 0)
    if word and scorer.setup.unspaced:  # where the whole line would be one word
        end = min(end, start + 2)
    if passed or settings.levels.get("score", "hint") != "hint":
        severity, reason = passed or ("hint", "")
        summary = summary_of(scorer.headline, [scored.scores[metric.name] for metric in scorer.headline])
        yield Finding("score", severity, summary + reason, start, end)
    else:
        yield _hint(start, end)


@lru_cache(maxsize=256)  # so that rows share it
def _hint(start: int, end: int) -> Finding:
    return Finding("score", "hint", UNWORDED, start, end)


def _equals_a_reference(scored: ScoredSegment) -> bool:
    segment, rules = scored.segment, scored.context.word_rules
    if scored.context.wer_compares_words and cast("WerScore", scored.scores["wer"]).errors:
        return False
    if words := rules.tokens(segment.hypothesis):
        return words in map(rules.tokens, segment.references)
    return words in segment.tokens(rules)[1]  # a blank one counts only if all are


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
