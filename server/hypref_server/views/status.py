"""The corpus scores as a status bar words them."""

from collections.abc import Mapping

from hypref.metrics.base import Score
from hypref.scorer import Scorer
from hypref_server.views.report import Json


def status_rows(
    scorer: Scorer, scores: Mapping[str, Score], earlier: Mapping[str, Score] | None
) -> list[Json]:
    return [
        {
            "brief": metric.corpus_brief(scores[name]),
            "change": metric.corpus_change(earlier[name], scores[name]) if earlier else "",
            "detail": metric.corpus_describe(scores[name]),
            "signature": scores[name].signature,
            "headline": metric in scorer.headline,
        }
        for name, metric in scorer.metrics.items()
    ]
