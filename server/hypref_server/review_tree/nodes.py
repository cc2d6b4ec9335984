"""The children of each node."""

from collections.abc import Sequence

from hypref_server.annotations.review import Review
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.survey import Survey
from hypref_server.live.session import Session
from hypref_server.presentation.annotation_text import progress_detail
from hypref_server.review_tree.annotations import annotation_rows, dismissed_rows, fine_rows, mqm_rows
from hypref_server.review_tree.baseline import baseline_rows, cause_rows, compared_lines
from hypref_server.review_tree.findings import finding_kinds, finding_rows
from hypref_server.review_tree.rows import Listing, TreeRow, note
from hypref_server.review_tree.scores import costliest_rows, score_rows
from hypref_server.review_tree.transcripts import confusion_rows, speaker_rows

_COSTLIEST = "By the number of words that differ from the reference. A difference need not be an error."


def children(session: Session, node: Sequence[str], blind: bool, limit: int) -> Listing:
    evaluation, annotations = session.evaluation, session.review
    if evaluation is None or annotations is None:
        message = session.problem.message if session.problem else ""
        return Listing([] if node else [TreeRow("problem", "No scores", message, "error", message)])
    match node:
        case []:
            return _top(session, evaluation, annotations, blind)
        case ["scores"]:
            return Listing([*_scores(session, evaluation).rows, *mqm_rows(annotations)])
        case ["annotations"]:
            return annotation_rows(annotations, limit)
        case ["annotations", "fine"]:
            return fine_rows(annotations, limit)
        case ["annotations", "dismissed"]:
            return dismissed_rows(evaluation, annotations, limit)
    if not session.settled:
        return note(f"Scoring… {session.progress:.0%}")
    if node[0] != "baseline" and (survey := session.survey()):
        return _own_lines(evaluation, annotations, survey, node, blind, limit)
    return _against_baseline(session, evaluation, node, blind, limit)


def _against_baseline(
    session: Session,
    evaluation: Evaluation,
    node: Sequence[str],
    blind: bool,
    limit: int,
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
    evaluation: Evaluation, annotations: Review, survey: Survey, node: Sequence[str], blind: bool, limit: int
) -> Listing:
    match node:
        case ["costliest"]:
            return costliest_rows(evaluation, annotations, survey, limit)
        case ["findings", *path]:
            return finding_rows(evaluation, survey, path, blind, limit)
        case ["speakers", *path]:
            return speaker_rows(evaluation, survey, path, limit)
        case ["confusions", *path] if not blind:
            return confusion_rows(evaluation, survey, path, limit)
    return Listing([])


def _top(session: Session, evaluation: Evaluation, annotations: Review, blind: bool) -> Listing:
    survey, progress = session.survey() if session.settled else None, annotations.progress()
    state = (
        "partial" if not evaluation.complete else "" if session.settled else f"{session.progress:.0%} done"
    )
    found = f"{sum(len(survey.findings[code]) for code in finding_kinds(survey, blind)):,}" if survey else ""
    reviewed, baseline = f"{progress.reviewed}/{progress.segments} reviewed", session.pair.baseline
    is_scored, is_transcript = bool(evaluation.sides.references), evaluation.sides.profile == "transcript"
    rows = [
        TreeRow("scores", "Scores", state if is_scored else "no reference", "scores", children="expanded"),
        is_scored and TreeRow("costliest", "Costliest lines", "", "costliest", _COSTLIEST, "collapsed"),
        TreeRow("findings", "Findings", found, "findings", children="expanded"),
        is_transcript and TreeRow("speakers", "Speakers", "", "speakers", children="collapsed"),
        is_transcript
        and not blind
        and TreeRow(
            "confusions", "Confused pairs", "reference → hypothesis", "confusions", children="collapsed"
        ),
        baseline and TreeRow("baseline", "Baseline", baseline.name, "baseline", str(baseline), "expanded"),
        not baseline
        and TreeRow(
            "no-baseline", "Baseline", "choose…", "no-baseline", "Compare with another system or version."
        ),
        TreeRow("annotations", "Annotations", reviewed, "annotations", progress_detail(progress), "expanded"),
    ]
    return Listing([row for row in rows if isinstance(row, TreeRow)])


def _scores(session: Session, evaluation: Evaluation) -> Listing:
    baseline = session.baseline
    if baseline and session.settled and baseline.complete and evaluation.complete:
        return score_rows(evaluation, baseline.corpus_scores(), "against the baseline")
    return score_rows(evaluation, session.opening_scores(), f"since {session.since}")
