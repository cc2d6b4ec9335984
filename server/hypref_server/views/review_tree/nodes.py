"""Which rows stand under each node of the review view."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from hypref.metrics.base import Score
from hypref_server.analysis.comparison.causes import CauseGroup
from hypref_server.annotations.review import Review
from hypref_server.checks.base import Finding
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.survey import Ranking, Survey
from hypref_server.views.annotation_text import progress_detail
from hypref_server.views.baseline_text import baseline_doubt
from hypref_server.views.review_tree.rows import (
    Children,
    TreeRow,
    annotation_rows,
    baseline_rows,
    cause_rows,
    compared_lines,
    confusion_rows,
    costliest_rows,
    dismissed_rows,
    finding_rows,
    fine_rows,
    likely_error_switch,
    line_row,
    listing,
    mqm_rows,
    note,
    peer_rows,
    peers_row,
    score_rows,
    speaker_rows,
    worst_rows,
)

_COSTLIEST = "By the number of words that differ from the reference. A difference need not be an error."

_CHANGED = (
    "Lines that have been edited, other than at a marked error, since they were judged. Read them again."
)


class ReviewState(NamedTuple):
    """What the review view shows, at one moment. Of the last three, only what a node needs is filled in."""

    evaluation: Evaluation
    review: Review
    blind: bool
    progress: float | None  # of the scoring; None once it is settled
    baseline: Evaluation | None
    baseline_path: Path | None
    baseline_problem: str
    opening_scores: Mapping[str, Score] | None
    since: str  # when those were the scores
    survey: Survey | None
    ranking: Ranking
    causes: Sequence[CauseGroup]


def problem_rows(problem: Finding | None, node: Sequence[str]) -> Children:
    """The view of a file that cannot be read."""
    message = problem.message if problem else ""
    return Children([] if node else [TreeRow("problem", "No scores", message, "error", message)])


def children(state: ReviewState, node: Sequence[str], limit: int) -> Children:
    evaluation, annotations = state.evaluation, state.review
    match node:
        case []:
            return Children(list(_top(state)))
        case ["scores"]:
            return Children([*_scores(state).rows, *mqm_rows(annotations)])
        case ["peers"]:
            return peer_rows(evaluation.sides, limit)
        case ["annotations", *path]:
            return _annotations(state, path, limit)
    if state.progress is not None:
        return note(f"Scoring… {state.progress:.0%}")
    if node[0] == "baseline":
        return _against_baseline(state, node, limit)
    return _own_lines(state, node, limit)


def _annotations(state: ReviewState, path: Sequence[str], limit: int) -> Children:
    """The annotations. A blind review hides dismissals, whose messages may quote the reference."""
    evaluation, review, blind = state.evaluation, state.review, state.blind
    match path:
        case []:
            rows, more = annotation_rows(review, limit)
            rows = [row for row in rows if not (blind and row.key == "dismissed")]
            count = review.progress().changed
            changed = TreeRow(
                "changed", "Changed since review", f"{count:,}", "changed", _CHANGED, "collapsed"
            )
            return Children([changed, *rows] if count else rows, more)
        case ["changed"]:
            return listing(review.changed(), partial(line_row, evaluation), limit)
        case ["fine"]:
            return fine_rows(review, limit)
        case ["dismissed"] if not blind:
            return dismissed_rows(evaluation, review, limit)
    return Children([])


def _against_baseline(state: ReviewState, node: Sequence[str], limit: int) -> Children:
    evaluation, baseline, survey = state.evaluation, state.baseline, state.survey
    match node:
        case ["baseline", "why", *path] if baseline:
            return cause_rows(evaluation, baseline, state.causes, path, limit)
        case ["baseline"] if state.baseline_problem:
            return note(state.baseline_problem)
        case ["baseline"] if survey:
            doubt = baseline_doubt(evaluation, baseline)
            warnings = [TreeRow("doubt", "", doubt, "warning", doubt)] if doubt else []
            return Children([*warnings, *baseline_rows(survey).rows])
        case ["baseline", "lost" | "won" as side] if baseline and survey:
            return compared_lines(evaluation, baseline, survey.lost if side == "lost" else survey.won, limit)
    return Children([])


def _own_lines(state: ReviewState, node: Sequence[str], limit: int) -> Children:
    evaluation, annotations, survey = state.evaluation, state.review, state.survey
    match node:
        case ["scores", metric]:
            return worst_rows(evaluation, annotations, metric, state.ranking, limit)
        case ["costliest"] if survey:
            return costliest_rows(evaluation, annotations, survey, limit)
        case ["findings", *path] if survey:
            return finding_rows(evaluation, survey, path, limit)
        case ["speakers", *path] if evaluation.sides.references and survey:
            return speaker_rows(evaluation, survey, path, limit)
        case ["confusions", *path] if survey:
            return confusion_rows(evaluation, survey, path, limit)
    return Children([])


def _top(state: ReviewState) -> Iterator[TreeRow]:
    evaluation, sides, progress = state.evaluation, state.evaluation.sides, state.review.progress()
    yield TreeRow("scores", "Scores", _scores_remark(state), "scores", children="expanded")
    if sides.references:
        yield TreeRow("costliest", "Costliest lines", "", "costliest", _COSTLIEST, "collapsed")
    survey = state.survey
    found = f"{sum(map(len, survey.findings.values())):,}" if survey else ""
    yield TreeRow("findings", "Findings", found, "findings", children="expanded")
    if sides.references:
        yield likely_error_switch(evaluation)
        yield peers_row(evaluation.sides)
    if sides.references and sides.profile == "transcript":
        yield TreeRow("speakers", "Speakers", "", "speakers", children="collapsed")
        yield TreeRow("confusions", "Confused pairs", "reference → hypothesis", "confusions", "", "collapsed")
    if not state.blind:
        yield _baseline_row(state)
    reviewed = f"{progress.reviewed}/{progress.segments} reviewed"
    reviewed += f", {progress.changed} changed" if progress.changed else ""
    yield TreeRow(
        "annotations", "Annotations", reviewed, "annotations", progress_detail(progress), "expanded"
    )


def _baseline_row(state: ReviewState) -> TreeRow:
    if baseline := state.baseline_path:
        return TreeRow("baseline", "Baseline", baseline.name, "baseline", str(baseline), "expanded")
    return TreeRow("no-baseline", "Baseline", "choose…", "no-baseline", "Compare with another output.")


def _scores_remark(state: ReviewState) -> str:
    evaluation = state.evaluation
    if state.blind:
        return "hidden in a blind review"
    if not evaluation.sides.references:
        return "no reference"
    if not evaluation.complete:
        return "partial"
    if evaluation.doubtful:
        return "doubtful: lines seem to have slipped"
    if state.progress is not None:
        return f"{state.progress:.0%} done"
    if waiting := evaluation.unanswered:
        return f"models {100 - math.ceil(100 * waiting / len(evaluation.rows))}% done"
    return ""


def _scores(state: ReviewState) -> Children:
    evaluation, baseline, settled = state.evaluation, state.baseline, state.progress is None
    if baseline and settled and baseline.complete and evaluation.complete and not baseline.doubtful:
        return score_rows(evaluation, baseline.corpus_scores(), "against the baseline")
    return score_rows(evaluation, state.opening_scores, f"since {state.since}")
