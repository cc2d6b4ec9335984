"""How a line differs from the baseline's, in words."""

from collections.abc import Mapping

from hypref.metrics.base import Score
from hypref.scorer import Scorer
from hypref.text.excerpts import plural


def line_changes(scorer: Scorer, before: Mapping[str, Score], now: Mapping[str, Score]) -> dict[str, str]:
    """For each headline metric, what to write after its figure: ` (+3.2)`, or nothing."""
    changes = {
        metric.name: metric.line_change(before[metric.name], now[metric.name]) for metric in scorer.headline
    }
    return {name: f" ({change})" if change else "" for name, change in changes.items()}


def edits_against(baseline_edits: int, edits: int) -> str:
    if edits == baseline_edits:
        return "as many edits"
    return plural(abs(edits - baseline_edits), "more edit" if edits > baseline_edits else "fewer edit")
