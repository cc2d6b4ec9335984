"""The corpus scores, the worst lines by each, and the costliest lines."""

from collections.abc import Mapping

from hypref.metrics.base import Score
from hypref.text.excerpts import plural
from hypref_server.annotations.review import Review
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.survey import Ranking, Survey
from hypref_server.views.report import status_rows
from hypref_server.views.review_tree.rows import Listing, TreeRow, line_row, listing


def score_rows(evaluation: Evaluation, earlier: Mapping[str, Score] | None, since: str) -> Listing:
    scorer, rows = evaluation.scorer, []
    for name, row in zip(
        scorer.metrics, status_rows(scorer, evaluation.corpus_scores(), earlier), strict=True
    ):
        change = f"{row['change']} {since}" if row["change"] else ""
        tooltip = "\n".join(filter(None, (row["brief"], change, row["detail"], row["signature"])))
        rows.append(TreeRow(name, row["brief"], change or row["detail"], "", tooltip, "collapsed"))
    failures = evaluation.queries.notices() if evaluation.queries else []
    return Listing([*rows, *(TreeRow(text, "", text, "warning", text) for text in failures)])


def worst_rows(evaluation: Evaluation, review: Review, name: str, ranking: Ranking, limit: int) -> Listing:
    def row(index: int) -> TreeRow:
        scored, metric = evaluation.rows[index], evaluation.scorer.metrics[name]
        figure = metric.brief(evaluation.maker.line_score(scored, name)) if scored else ""
        return line_row(evaluation, index, figure, _line_kind(review, index))

    return listing(ranking.segments, row, limit, "No line has this score")


def costliest_rows(evaluation: Evaluation, review: Review, survey: Survey, limit: int) -> Listing:
    def row(index: int) -> TreeRow:
        scored = evaluation.rows[index]
        return line_row(
            evaluation, index, plural(scored.edits if scored else 0, "edit"), _line_kind(review, index)
        )

    return listing(survey.costliest, row, limit, "No scored line has a word edit")


def _line_kind(review: Review, index: int) -> str:
    return "reviewed" if review.is_reviewed(index) else "changed" if review.is_changed(index) else "line"
