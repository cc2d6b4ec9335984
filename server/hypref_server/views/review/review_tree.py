"""The review view: the rows under each of its nodes, for an editor to draw as a tree."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from hypref.alignment.written_forms import FORMS
from hypref.metrics.base import Score
from hypref.text.excerpts import plural
from hypref_server.analysis.comparison.causes import LINES_LOST, LINES_WON, Cause, CauseGroup
from hypref_server.annotations.review import Review
from hypref_server.checks.base import SEVERITIES, FileFinding, Finding
from hypref_server.checks.likely_error import marked_share
from hypref_server.checks.registry import TITLES
from hypref_server.engine.evaluation import Evaluation, baseline_row
from hypref_server.engine.sides import Sides
from hypref_server.engine.survey import Survey
from hypref_server.views.findings.finding_reports import finding_places
from hypref_server.views.review.annotation_rows import annotation_rows, mqm_rows, suggestion_row
from hypref_server.views.review.annotation_text import progress_detail
from hypref_server.views.review.scorecard_rows import scorecard_row, scorecard_rows
from hypref_server.views.review.tree_rows import Children, TreeRow, line_row, listing, note, warning_row
from hypref_server.views.score_reports import status_rows
from hypref_server.views.segment.baseline_text import baseline_doubt, edits_against

_COSTLIEST = "By the number of words that differ from the reference. A difference need not be an error."
_SUGGESTED = "Error spans from elsewhere, the most confident first. They count once you accept them."
_PEERS = "Other systems' outputs for the same segments. Words that few of them share are more often wrong."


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
    ranking: Sequence[int]  # by one metric, the worst first
    causes: Sequence[CauseGroup]


def problem_rows(problem: Finding | None, node: Sequence[str]) -> Children:
    """The view of a file that cannot be read."""
    message = problem.message if problem else ""
    return Children([] if node else [TreeRow("problem", "No scores", message, "error", message)])


def children(state: ReviewState, node: Sequence[str], limit: int) -> Children:
    """The first `limit` rows under a node, which is named by the keys from the top down."""
    match node:
        case []:
            return Children(list(_top(state)))
        case ["scores"]:
            return Children([*_score_rows(state), *mqm_rows(state.review)])
        case ["suggestions"]:
            return listing(state.review.suggestions(), suggestion_row, limit)
        case ["peers"]:
            return _peer_rows(state.evaluation.sides, limit)
        case ["annotations", *path]:
            return annotation_rows(state.evaluation, state.review, state.blind, path, limit)
        case ["scorecard", *path]:
            return scorecard_rows(state.review, path, limit)
        case _ if state.progress is not None:
            return note(f"Scoring… {state.progress:.0%}")
        case ["baseline", *path]:
            return _against_baseline(state, path, limit)
        case ["scores", metric]:
            return _worst_rows(state, metric, limit)
    return _surveyed_rows(state, state.survey, node, limit) if state.survey else Children([])


def _surveyed_rows(state: ReviewState, survey: Survey, node: Sequence[str], limit: int) -> Children:
    evaluation = state.evaluation
    match node:
        case ["costliest"]:
            return _costliest_rows(state, survey, limit)
        case ["findings", *path]:
            return _finding_rows(evaluation, survey, path, limit)
        case ["speakers", *path] if evaluation.sides.references:
            return _speaker_rows(evaluation, survey, path, limit)
        case ["forms", *path]:
            return _form_rows(evaluation, survey, path, limit)
        case ["confusions", *path]:
            return _confusion_rows(evaluation, survey, path, limit)
    return Children([])


def _against_baseline(state: ReviewState, path: Sequence[str], limit: int) -> Children:
    evaluation, baseline, survey = state.evaluation, state.baseline, state.survey
    match path:
        case ["why", *rest] if baseline:
            return _cause_rows(state, baseline, rest, limit)
        case [] if state.baseline_problem:
            return note(state.baseline_problem)
        case [] if survey:
            doubt = baseline_doubt(evaluation, baseline)
            warnings = [warning_row(doubt)._replace(key="doubt")] if doubt else []
            return Children([*warnings, *_baseline_rows(evaluation, survey)])
        case ["lost" | "won" as side] if baseline and survey:
            return _compared_lines(evaluation, baseline, survey.lost if side == "lost" else survey.won, limit)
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
        yield _likely_error_switch(evaluation)
        yield _peers_row(evaluation.sides)
    if sides.references and sides.profile == "transcript":
        yield TreeRow("speakers", "Speakers", "", "speakers", children="collapsed")
        yield TreeRow("confusions", "Confused pairs", "reference → hypothesis", "confusions", "", "collapsed")
        yield _forms_row(evaluation, survey)
    if not state.blind and (baseline := state.baseline_path):
        yield TreeRow("baseline", "Baseline", baseline.name, "baseline", str(baseline), "expanded")
    elif not state.blind:
        yield TreeRow("no-baseline", "Baseline", "choose…", "no-baseline", "Compare with another output.")
    reviewed = f"{progress.reviewed}/{progress.segments} reviewed"
    reviewed += f", {progress.changed} changed" if progress.changed else ""
    detail = progress_detail(progress)
    if pending := len(state.review.pending()):
        yield TreeRow("suggestions", "Suggestions", f"{pending:,}", "suggestions", _SUGGESTED, "collapsed")
    if scorecard := scorecard_row(state.review):
        yield scorecard
    yield TreeRow("annotations", "Annotations", reviewed, "annotations", detail, "expanded")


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


def _score_rows(state: ReviewState) -> Iterator[TreeRow]:
    """Each metric's corpus score, with its change from a sound baseline or else from the opening scores."""
    evaluation, baseline, settled = state.evaluation, state.baseline, state.progress is None
    earlier, since = state.opening_scores, f"since {state.since}"
    if baseline and settled and baseline.complete and evaluation.complete and not baseline.doubtful:
        earlier, since = baseline.corpus_scores(), "against the baseline"
    rows = status_rows(evaluation.scorer, evaluation.corpus_scores(), earlier)
    for name, row in zip(evaluation.scorer.metrics, rows, strict=True):
        change = f"{row['change']} {since}" if row["change"] else ""
        tooltip = "\n".join(filter(None, (row["brief"], change, row["detail"], row["signature"])))
        yield TreeRow(name, row["brief"], change or row["detail"], "", tooltip, "collapsed")
    yield from map(warning_row, evaluation.queries.notices() if evaluation.queries else ())


def _worst_rows(state: ReviewState, name: str, limit: int) -> Children:
    def row(index: int) -> TreeRow:
        evaluation = state.evaluation
        scored, metric = evaluation.rows[index], evaluation.scorer.metrics[name]
        figure = metric.wording.brief(evaluation.maker.line_score(scored, name)) if scored else ""
        return line_row(evaluation, index, figure, _line_kind(state.review, index))

    return listing(state.ranking, row, limit, "No line has this score")


def _costliest_rows(state: ReviewState, survey: Survey, limit: int) -> Children:
    def row(index: int) -> TreeRow:
        edits = plural(state.evaluation.edits(index), "edit")
        return line_row(state.evaluation, index, edits, _line_kind(state.review, index))

    return listing(survey.costliest, row, limit, "No scored line has a word edit")


def _line_kind(review: Review, index: int) -> str:
    return "reviewed" if review.is_reviewed(index) else "changed" if review.is_changed(index) else "line"


def _finding_rows(evaluation: Evaluation, survey: Survey, path: Sequence[str], limit: int) -> Children:
    """The kinds of finding, the most severe first; and under each, its findings."""
    if path:
        return listing(survey.findings.get(path[0], ()), partial(_finding_row, evaluation), limit)

    def worst(code: str) -> int:
        return min(map(SEVERITIES.index, {finding.severity for _, finding in survey.findings[code]}))

    def kind_row(code: str) -> TreeRow:
        count, severity = len(survey.findings[code]), SEVERITIES[worst(code)]
        hints = sum(finding.severity == "hint" for _, finding in survey.findings[code])
        # The Problems view and `check` leave hints out, and their counts should be seen to agree with this.
        counted = f"{count - hints:,}, and {plural(hints, 'hint')}" if 0 < hints < count else f"{count:,}"
        return TreeRow(code, TITLES.get(code, code), counted, severity, f"Code: {code}", "collapsed")

    return listing(sorted(survey.findings, key=lambda code: (worst(code), code)), kind_row, limit)


def _finding_row(evaluation: Evaluation, found: FileFinding) -> TreeRow:
    index, finding = found
    span = finding_places(evaluation.sides.hypothesis.segments, index, finding)
    key = f"{index} {finding.start} {finding.subject} {finding.message}"
    return TreeRow(key, f"{span[0].line + 1}", finding.message, tooltip=finding.message, span=span)


def _likely_error_switch(evaluation: Evaluation) -> TreeRow:
    peers = len(evaluation.sides.peers)
    share = marked_share(evaluation.checks, peers)
    basis = plural(peers, "peer") if peers else "no peers"
    amount = f"{share * 100:g}% of the text" if share else "off"
    tooltip = "Marks the few spans that are most worth a look. They are guesses, and better ones with peers."
    kind = "likely-on" if share else "likely-off"
    return TreeRow("likely-error", "Likely errors", f"{amount}, {basis}", kind, tooltip)


def _peers_row(sides: Sides) -> TreeRow:
    if not sides.peers and not sides.left_out:
        return TreeRow("no-peers", "Peers", "take the other outputs", "no-peers", _PEERS)
    return TreeRow("peers", "Peers", f"{len(sides.peers):,}", "peers", _PEERS, "collapsed")


def _peer_rows(sides: Sides, limit: int) -> Children:
    rows = list(map(warning_row, sides.left_out))
    rows += [TreeRow(str(peer.path), sides.name(peer), tooltip=str(peer.path)) for peer in sides.peers]
    return listing(rows, lambda row: row, limit)


def _speaker_rows(evaluation: Evaluation, survey: Survey, path: Sequence[str], limit: int) -> Children:
    """The speakers, the highest error rate first; and under each, their costliest lines."""
    edits = evaluation.edits
    if path:
        lines = sorted(filter(edits, survey.speakers.get(path[0], ())), key=edits, reverse=True)
        return listing(lines, lambda index: line_row(evaluation, index, plural(edits(index), "error")), limit)
    tallies = [
        (sum(map(edits, own)), sum(row.words for index in own if (row := evaluation.rows[index])), speaker)
        for speaker, own in survey.speakers.items()
    ]
    tallies.sort(key=lambda tally: -tally[0] / max(1, tally[1]))

    def speaker_row(tally: tuple[int, int, str]) -> TreeRow:
        errors, words, speaker = tally
        figures = f"WER {errors / max(1, words):.1%}, {errors} of {plural(words, 'word')}"
        return TreeRow(speaker, speaker, figures, children="collapsed" if errors else "none")

    return listing(tallies, speaker_row, limit)


def _forms_row(evaluation: Evaluation, survey: Survey | None) -> TreeRow:
    count = sum(sum(own.values()) for own in survey.forms.values()) if survey else 0
    errors = plural(sum(map(evaluation.edits, survey.costliest)), "error") if survey else ""
    tooltip = "Errors that are only of case, of punctuation or of the writing of numbers."
    return TreeRow("forms", "Only form", errors and f"{count:,} of {errors}", "forms", tooltip, "collapsed")


def _form_rows(evaluation: Evaluation, survey: Survey, path: Sequence[str], limit: int) -> Children:
    """The kinds of error that are only of form; and under each, the lines with the most."""
    if path:
        own = survey.forms.get(path[0], {})
        lines = sorted(own, key=own.__getitem__, reverse=True)
        return listing(lines, lambda index: line_row(evaluation, index, plural(own[index], "error")), limit)

    def form_row(form: str) -> TreeRow:
        count = sum(survey.forms.get(form, {}).values())
        return TreeRow(form, form.capitalize(), f"{count:,}", children="collapsed" if count else "none")

    return listing(FORMS, form_row, limit)


def _confusion_rows(evaluation: Evaluation, survey: Survey, path: Sequence[str], limit: int) -> Children:
    pairs: dict[str, list[FileFinding]] = defaultdict(list)
    for found in survey.findings.get("substitution", ()):
        pairs[found[1].subject].append(found)
    if path:
        return listing(pairs[path[0]], partial(_finding_row, evaluation), limit)
    ranked = sorted(pairs, key=lambda pair: -len(pairs[pair]))
    return listing(
        ranked, lambda pair: TreeRow(pair, pair, f"{len(pairs[pair]):,}", children="collapsed"), limit
    )


def _baseline_rows(evaluation: Evaluation, survey: Survey) -> list[TreeRow]:
    def side(key: str, label: str, lines: Sequence[int], which: str) -> TreeRow:
        tooltip = f"Lines that need {which} word edits than the baseline's to become the reference."
        return TreeRow(key, label, plural(len(lines), "line"), key, tooltip, "collapsed")

    why = TreeRow("why", "Why", "", "why", "Where the two differ most.", "collapsed")
    if not evaluation.sides.references:
        return [why]
    return [side("lost", "Lost", survey.lost, "more"), side("won", "Won", survey.won, "fewer"), why]


def _compared_lines(
    evaluation: Evaluation, baseline: Evaluation, indexes: Sequence[int], limit: int
) -> Children:
    def row(index: int) -> TreeRow:
        own, other = evaluation.rows[index], baseline_row(evaluation, baseline, index)
        if own and other and evaluation.sides.references:
            return line_row(evaluation, index, edits_against(other.edits, own.edits))
        return line_row(evaluation, index, "")

    return listing(indexes, row, limit)


def _cause_rows(state: ReviewState, baseline: Evaluation, path: Sequence[str], limit: int) -> Children:
    """The groups of causes; under each, its causes; and under each of those, the lines that show it."""

    def group_row(group: CauseGroup) -> TreeRow:
        return TreeRow(group.key, group.title, children="expanded" if group is groups[0] else "collapsed")

    groups = state.causes
    if not path:
        return listing(groups, group_row, limit, "No difference")
    causes = next((group.causes for group in groups if group.key == path[0]), ())
    if len(path) == 1:
        causes = [cause for cause in causes if cause.label not in (LINES_LOST, LINES_WON)]  # they are above
        return listing(causes, _cause_row, limit)
    indexes = next((cause.segments for cause in causes if cause.label == path[1]), ())
    return _compared_lines(state.evaluation, baseline, indexes, limit)


def _cause_row(cause: Cause) -> TreeRow:
    row = TreeRow(cause.label, cause.label, cause.summary, tooltip=f"{cause.label}: {cause.summary}")
    return row._replace(children="collapsed") if len(cause.segments) else row
