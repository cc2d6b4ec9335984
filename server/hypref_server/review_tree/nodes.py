"""The children of each node."""

import math
from collections.abc import Iterator, Sequence

from hypref_server.annotations.review import Review
from hypref_server.engine.evaluation import Evaluation
from hypref_server.live.session import Session
from hypref_server.presentation.annotation_text import progress_detail
from hypref_server.review_tree.annotations import annotation_rows, dismissed_rows, fine_rows, mqm_rows
from hypref_server.review_tree.baseline import baseline_rows, cause_rows, compared_lines
from hypref_server.review_tree.findings import finding_kinds, finding_rows
from hypref_server.review_tree.peers import likely_error_switch, peer_rows, peers_row
from hypref_server.review_tree.rows import Listing, TreeRow, note
from hypref_server.review_tree.scores import costliest_rows, score_rows, worst_rows
from hypref_server.review_tree.transcripts import confusion_rows, speaker_rows

_COSTLIEST = "By the number of words that differ from the reference. A difference need not be an error."


def children(session: Session, node: Sequence[str], blind: bool, limit: int) -> Listing:
    evaluation, annotations = session.evaluation, session.review
    if evaluation is None or annotations is None:
        message = session.problem.message if session.problem else ""
        return Listing([] if node else [TreeRow("problem", "No scores", message, "error", message)])
    match node:
        case []:
            return Listing(list(_top(session, evaluation, annotations, blind)))
        case ["scores"]:
            return Listing([*_scores(session, evaluation, blind).rows, *mqm_rows(annotations)])
        case ["peers"]:
            return peer_rows(evaluation.sides, limit)
        case ["annotations"]:
            return annotation_rows(annotations, limit)
        case ["annotations", "fine"]:
            return fine_rows(annotations, limit)
        case ["annotations", "dismissed"]:
            return dismissed_rows(evaluation, annotations, limit)
    if not session.settled:
        return note(f"Scoring… {session.progress:.0%}")
    if node[0] == "baseline":
        return _against_baseline(session, evaluation, node, blind, limit)
    return _own_lines(session, evaluation, annotations, node, blind, limit)


def _against_baseline(
    session: Session, evaluation: Evaluation, node: Sequence[str], blind: bool, limit: int
) -> Listing:
    baseline = session.baseline
    match node:
        case ["baseline", "why", *path] if baseline and not blind:
            return cause_rows(evaluation, baseline, session.causes() or [], path, limit)
        case ["baseline"] if session.baseline_problem:
            return note(session.baseline_problem)
        case ["baseline"] if survey := session.survey():
            return baseline_rows(survey, blind)
        case ["baseline", "lost" | "won" as side] if baseline and (survey := session.survey()):
            return compared_lines(evaluation, baseline, survey.lost if side == "lost" else survey.won, limit)
    return Listing([])


def _own_lines(
    session: Session,
    evaluation: Evaluation,
    annotations: Review,
    node: Sequence[str],
    blind: bool,
    limit: int,
) -> Listing:
    match node:
        case ["scores", metric] if not blind and (ranking := session.worst_lines(metric)):
            return worst_rows(evaluation, annotations, metric, ranking, limit)
        case ["costliest"] if survey := session.survey():
            return costliest_rows(evaluation, annotations, survey, limit)
        case ["findings", *path] if survey := session.survey():
            return finding_rows(evaluation, survey, path, blind, limit)
        case ["speakers", *path] if survey := session.survey():
            return speaker_rows(evaluation, survey, path, limit)
        case ["confusions", *path] if not blind and (survey := session.survey()):
            return confusion_rows(evaluation, survey, path, limit)
    return Listing([])


def _top(session: Session, evaluation: Evaluation, annotations: Review, blind: bool) -> Iterator[TreeRow]:
    sides, baseline, progress = evaluation.sides, session.pair.baseline, annotations.progress()
    yield TreeRow("scores", "Scores", _state(session, evaluation), "scores", children="expanded")
    if sides.references:
        yield TreeRow("costliest", "Costliest lines", "", "costliest", _COSTLIEST, "collapsed")
    survey = session.survey() if session.settled else None
    found = f"{sum(len(survey.findings[code]) for code in finding_kinds(survey, blind)):,}" if survey else ""
    yield TreeRow("findings", "Findings", found, "findings", children="expanded")
    if sides.references:
        yield likely_error_switch(evaluation)
        yield peers_row(evaluation.sides)
    if sides.profile == "transcript":
        yield TreeRow("speakers", "Speakers", "", "speakers", children="collapsed")
    if sides.profile == "transcript" and not blind:
        yield TreeRow("confusions", "Confused pairs", "reference → hypothesis", "confusions", "", "collapsed")
    if baseline:
        yield TreeRow("baseline", "Baseline", baseline.name, "baseline", str(baseline), "expanded")
    else:
        yield TreeRow("no-baseline", "Baseline", "choose…", "no-baseline", "Compare with another output.")
    reviewed = f"{progress.reviewed}/{progress.segments} reviewed"
    yield TreeRow(
        "annotations", "Annotations", reviewed, "annotations", progress_detail(progress), "expanded"
    )


def _state(session: Session, evaluation: Evaluation) -> str:
    if not evaluation.sides.references:
        return "no reference"
    if not evaluation.complete:
        return "partial"
    if not session.settled:
        return f"{session.progress:.0%} done"
    if waiting := evaluation.unanswered:
        return f"models {100 - math.ceil(100 * waiting / len(evaluation.rows))}% done"
    return ""


def _scores(session: Session, evaluation: Evaluation, blind: bool) -> Listing:
    baseline = session.baseline
    if baseline and session.settled and baseline.complete and evaluation.complete:
        return score_rows(evaluation, baseline.corpus_scores(), "against the baseline", blind)
    return score_rows(evaluation, session.opening_scores(), f"since {session.since}", blind)
