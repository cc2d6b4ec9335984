"""The corpus scores and the costliest lines."""

from collections.abc import Mapping

from hypref.metrics.base import Score
from hypref.text.excerpts import plural
from hypref_server.annotations.review import Review
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.survey import Survey
from hypref_server.presentation.status import status_rows
from hypref_server.review_tree.rows import Listing, TreeRow, line_row, listing


def score_rows(evaluation: Evaluation, earlier: Mapping[str, Score] | None, since: str) -> Listing:
    rows = []
    for row in status_rows(evaluation.scorer, evaluation.corpus_scores(), earlier):
        change = f"{row['change']} {since}" if row["change"] else ""
        tooltip = "\n".join(filter(None, (row["brief"], change, row["detail"], row["signature"])))
        rows.append(TreeRow(row["signature"], row["brief"], change or row["detail"], tooltip=tooltip))
    return Listing(rows)


def costliest_rows(evaluation: Evaluation, review: Review, survey: Survey, limit: int) -> Listing:
    def row(index: int) -> TreeRow:
        scored = evaluation.rows[index]
        kind = "reviewed" if review.is_reviewed(index) else "line"
        return line_row(evaluation, index, plural(scored.edits if scored else 0, "edit"), kind)

    return listing(survey.costliest, row, limit, "Every line equals its reference")
