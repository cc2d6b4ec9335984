"""The children of each node."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

from hypref_server.annotations.review import Review
from hypref_server.engine.evaluation import Evaluation
from hypref_server.views.annotation_text import progress_detail
from hypref_server.views.baseline_text import baseline_doubt
from hypref_server.views.review_tree.annotations import annotation_rows, dismissed_rows, fine_rows, mqm_rows
from hypref_server.views.review_tree.baseline import baseline_rows, cause_rows, compared_lines
from hypref_server.views.review_tree.findings import finding_rows
from hypref_server.views.review_tree.peers import likely_error_switch, peer_rows, peers_row
from hypref_server.views.review_tree.rows import Listing, TreeRow, line_row, listing, note
from hypref_server.views.review_tree.scores import costliest_rows, score_rows, worst_rows
from hypref_server.views.review_tree.transcripts import confusion_rows, speaker_rows
from hypref_server.workspace.blind import BlindSession
from hypref_server.workspace.session import Session

_COSTLIEST = "By the number of words that differ from the reference. A difference need not be an error."

_CHANGED = (
    "Lines that have been edited, other than at a marked error, since they were judged. Read them again."
)


def children(session: Session, node: Sequence[str], limit: int) -> Listing:
    evaluation, annotations = session.evaluation, session.review
    if evaluation is None or annotations is None:
        message = session.problem.message if session.problem else ""
        return Listing([] if node else [TreeRow("problem", "No scores", message, "error", message)])
    match node:
        case []:
            return Listing(list(_top(session, evaluation, annotations)))
        case ["scores"]:
            return Listing([*_scores(session, evaluation).rows, *mqm_rows(annotations)])
        case ["peers"]:
            return peer_rows(evaluation.sides, limit)
        case ["annotations", *path]:
            return _annotations(session, evaluation, annotations, path, limit)
    if not session.settled:
        return note(f"Scoring… {session.progress:.0%}")
    if node[0] == "baseline":
        return _against_baseline(session, evaluation, node, limit)
    return _own_lines(session, evaluation, annotations, node, limit)


def _annotations(
    session: Session, evaluation: Evaluation, review: Review, path: Sequence[str], limit: int
) -> Listing:
    """A dismissal keeps its finding's message, which may quote the reference."""
    blind = isinstance(session, BlindSession)
    match path:
        case []:
            rows, more = annotation_rows(review, limit)
            rows = [row for row in rows if not (blind and row.key == "dismissed")]
            count = review.progress().changed
            changed = TreeRow(
                "changed", "Changed since review", f"{count:,}", "changed", _CHANGED, "collapsed"
            )
            return Listing([changed, *rows] if count else rows, more)
        case ["changed"]:
            return listing(review.changed(), partial(line_row, evaluation), limit)
        case ["fine"]:
            return fine_rows(review, limit)
        case ["dismissed"] if not blind:
            return dismissed_rows(evaluation, review, limit)
    return Listing([])


def _against_baseline(session: Session, evaluation: Evaluation, node: Sequence[str], limit: int) -> Listing:
    baseline = session.baseline
    match node:
        case ["baseline", "why", *path] if baseline:
            return cause_rows(evaluation, baseline, session.causes() or [], path, limit)
        case ["baseline"] if session.baseline_problem:
            return note(session.baseline_problem)
        case ["baseline"] if survey := session.survey():
            doubt = baseline_doubt(evaluation, baseline)
            warnings = [TreeRow("doubt", "", doubt, "warning", doubt)] if doubt else []
            return Listing([*warnings, *baseline_rows(survey).rows])
        case ["baseline", "lost" | "won" as side] if baseline and (survey := session.survey()):
            return compared_lines(evaluation, baseline, survey.lost if side == "lost" else survey.won, limit)
    return Listing([])


def _own_lines(
    session: Session,
    evaluation: Evaluation,
    annotations: Review,
    node: Sequence[str],
    limit: int,
) -> Listing:
    match node:
        case ["scores", metric] if ranking := session.worst_lines(metric):
            return worst_rows(evaluation, annotations, metric, ranking, limit)
        case ["costliest"] if survey := session.survey():
            return costliest_rows(evaluation, annotations, survey, limit)
        case ["findings", *path] if survey := session.survey():
            return finding_rows(evaluation, survey, path, limit)
        case ["speakers", *path] if evaluation.sides.references and (survey := session.survey()):
            return speaker_rows(evaluation, survey, path, limit)
        case ["confusions", *path] if survey := session.survey():
            return confusion_rows(evaluation, survey, path, limit)
    return Listing([])


def _top(session: Session, evaluation: Evaluation, annotations: Review) -> Iterator[TreeRow]:
    sides, progress = evaluation.sides, annotations.progress()
    yield TreeRow("scores", "Scores", _state(session, evaluation), "scores", children="expanded")
    if sides.references:
        yield TreeRow("costliest", "Costliest lines", "", "costliest", _COSTLIEST, "collapsed")
    survey = session.survey() if session.settled else None
    found = f"{sum(map(len, survey.findings.values())):,}" if survey else ""
    yield TreeRow("findings", "Findings", found, "findings", children="expanded")
    if sides.references:
        yield likely_error_switch(evaluation)
        yield peers_row(evaluation.sides)
    if sides.references and sides.profile == "transcript":
        yield TreeRow("speakers", "Speakers", "", "speakers", children="collapsed")
        yield TreeRow("confusions", "Confused pairs", "reference → hypothesis", "confusions", "", "collapsed")
    if not isinstance(session, BlindSession):
        yield _baseline_row(session)
    reviewed = f"{progress.reviewed}/{progress.segments} reviewed"
    reviewed += f", {progress.changed} changed" if progress.changed else ""
    yield TreeRow(
        "annotations", "Annotations", reviewed, "annotations", progress_detail(progress), "expanded"
    )


def _baseline_row(session: Session) -> TreeRow:
    if baseline := session.pair.baseline:
        return TreeRow("baseline", "Baseline", baseline.name, "baseline", str(baseline), "expanded")
    return TreeRow("no-baseline", "Baseline", "choose…", "no-baseline", "Compare with another output.")


def _state(session: Session, evaluation: Evaluation) -> str:
    if isinstance(session, BlindSession):
        return "hidden in a blind review"
    if not evaluation.sides.references:
        return "no reference"
    if not evaluation.complete:
        return "partial"
    if evaluation.doubtful:
        return "doubtful: lines seem to have slipped"
    if not session.settled:
        return f"{session.progress:.0%} done"
    if waiting := evaluation.unanswered:
        return f"models {100 - math.ceil(100 * waiting / len(evaluation.rows))}% done"
    return ""


def _scores(session: Session, evaluation: Evaluation) -> Listing:
    baseline = session.baseline
    if baseline and session.settled and baseline.complete and evaluation.complete and not baseline.doubtful:
        return score_rows(evaluation, baseline.corpus_scores(), "against the baseline")
    return score_rows(evaluation, session.opening_scores(), f"since {session.since}")
