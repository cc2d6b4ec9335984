"""The lines that are won and lost against the baseline, and why."""

from collections.abc import Sequence

from hypref.text.excerpts import plural
from hypref_server.analysis.comparison.causes import LINES_LOST, LINES_WON, Cause, CauseGroup
from hypref_server.engine.baseline import baseline_row
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.survey import Survey
from hypref_server.views.baseline_text import edits_against
from hypref_server.views.review_tree.rows import Listing, TreeRow, line_row, listing


def baseline_rows(survey: Survey) -> Listing:
    def side(key: str, label: str, lines: Sequence[int], which: str) -> TreeRow:
        tooltip = f"Lines that need {which} word edits than the baseline's to become the reference."
        return TreeRow(key, label, plural(len(lines), "line"), key, tooltip, "collapsed")

    rows = [side("lost", "Lost", survey.lost, "more"), side("won", "Won", survey.won, "fewer")]
    why = TreeRow("why", "Why", "", "why", "Where the two differ most.", "collapsed")
    return Listing([*rows, why])


def compared_lines(
    evaluation: Evaluation, baseline: Evaluation, indexes: Sequence[int], limit: int
) -> Listing:
    def row(index: int) -> TreeRow:
        own, other = evaluation.rows[index], baseline_row(evaluation, baseline, index)
        return line_row(evaluation, index, edits_against(other.edits, own.edits) if own and other else "")

    return listing(indexes, row, limit)


def cause_rows(
    evaluation: Evaluation,
    baseline: Evaluation,
    groups: Sequence[CauseGroup],
    path: Sequence[str],
    limit: int,
) -> Listing:
    if not path:
        return listing(
            groups, lambda group: _group_row(group, is_first=group is groups[0]), limit, "No difference"
        )
    causes = next((group.causes for group in groups if group.key == path[0]), ())
    if len(path) == 1:
        causes = [cause for cause in causes if cause.label not in (LINES_LOST, LINES_WON)]  # they are above
        return listing(causes, _cause_row, limit)
    indexes = next((cause.segments for cause in causes if cause.label == path[1]), ())
    return compared_lines(evaluation, baseline, indexes, limit)


def _group_row(group: CauseGroup, is_first: bool) -> TreeRow:
    return TreeRow(group.key, group.title, children="expanded" if is_first else "collapsed")


def _cause_row(cause: Cause) -> TreeRow:
    row = TreeRow(cause.label, cause.label, cause.summary, tooltip=f"{cause.label}: {cause.summary}")
    return row._replace(children="collapsed") if len(cause.segments) else row
