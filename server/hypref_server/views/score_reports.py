"""A pair's scores as the JSON that the terminal prints and the server answers with."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from hypref.metrics.base import Score
from hypref.scorer import Scorer, plain_scores
from hypref_server import Json
from hypref_server.engine.sides import Sides
from hypref_server.project.pairing.pair import Pair
from hypref_server.views.reading_text import reading_report

if TYPE_CHECKING:  # `hypref score` does without it for plain files
    from hypref_server.engine.evaluation import Evaluation


def unscored_report(pair: Pair, notices: list[str]) -> Json:
    """The report of a pair that has no scores, which has every key of one that has."""
    return {
        "hypothesis": str(pair.hypothesis),
        "references": [str(path) for path in pair.references],
        "source": str(pair.source) if pair.source else None,
        "segments": 0,
        "reading": None,
        "complete": False,
        "doubtful": False,
        "corpus": {},
        "pending": [],
        "notices": notices,
    }


def scores_report(
    pair: Pair, sides: Sides, segments: int, scores: Mapping[str, Score], notices: list[str], doubtful: bool
) -> Json:
    """The report of a pair whose scores are complete and final, however they were worked out."""
    unscored = unscored_report(pair, notices)
    return unscored | {
        "references": [str(path) for path in sides.reference_paths()],
        "source": str(sides.worded_source.path) if sides.worded_source else unscored["source"],
        "segments": segments,
        "reading": reading_report(sides),
        "complete": True,
        "doubtful": doubtful,
        "corpus": plain_scores(scores),
    }


def corpus_report(pair: Pair, evaluation: Evaluation) -> Json:
    """The report of an evaluation as it stands, with the metrics that are still pending."""
    scores, count = evaluation.corpus_scores(), evaluation.matching.count
    report = scores_report(pair, evaluation.sides, count, scores, evaluation.notices(), evaluation.doubtful)
    pending = [name for name in scores if not evaluation.settled or getattr(scores[name], "pending", False)]
    return report | {"complete": evaluation.complete, "pending": pending}


def scored_lines(evaluation: Evaluation) -> Iterator[tuple[int, int, str | None, Mapping[str, Score]]]:
    """Each segment's number, line, id and scores, as they are at this call, however late they are drawn."""
    segments = evaluation.sides.hypothesis.segments
    rows = evaluation.rows[: evaluation.matching.count]
    places = [(segments.line_number(index), segments.id(index)) for index in range(len(rows))]
    unpaired = {name: Score(None, score.signature) for name, score in evaluation.corpus_scores().items()}
    return (
        (number, *place, evaluation.maker.line_scores(row) if row else unpaired)
        for number, (row, place) in enumerate(zip(rows, places, strict=True), start=1)
    )


def line_report(segment: int, line: int, id: str | None, scores: Mapping[str, Score]) -> Json:
    """One segment's scores as JSON."""
    return {"segment": segment, "line": line, "id": id, "scores": plain_scores(scores)}


def status_rows(
    scorer: Scorer, scores: Mapping[str, Score], earlier: Mapping[str, Score] | None
) -> list[Json]:
    """Each metric's corpus score as a status bar words it, with its change since the `earlier` scores."""
    return [
        {
            "brief": metric.wording.corpus_brief(scores[name]),
            "change": metric.wording.corpus_change(earlier[name], scores[name]) if earlier else "",
            "detail": metric.wording.corpus_describe(scores[name]),
            "signature": scores[name].signature,
            "headline": metric in scorer.headline,
        }
        for name, metric in scorer.metrics.items()
    ]
