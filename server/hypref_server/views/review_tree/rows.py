"""The rows in each part of the review view."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Literal, NamedTuple, TypeVar

from hypref.metrics.base import Score
from hypref.text.excerpts import plural, quote, shorten
from hypref_server.analysis.comparison.causes import LINES_LOST, LINES_WON, Cause, CauseGroup
from hypref_server.annotations.mqm import NO_ERROR
from hypref_server.annotations.review import Dismissed, Placed, Review
from hypref_server.checks.base import SEVERITIES, FileFinding
from hypref_server.checks.likely_error import marked_share
from hypref_server.checks.registry import TITLES
from hypref_server.engine.evaluation import Evaluation, baseline_row
from hypref_server.engine.sides import Sides
from hypref_server.engine.survey import Ranking, Survey
from hypref_server.files.document import Place
from hypref_server.views.annotation_text import describe_annotation, progress_detail
from hypref_server.views.baseline_text import edits_against
from hypref_server.views.report import finding_places, status_rows
from hypref_server.views.safe_text import is_right_to_left

T = TypeVar("T")


class TreeRow(NamedTuple):
    """A row of the view. `key` tells it from its siblings; the keys from the top down make a node's path."""

    key: str
    label: str
    description: str = ""
    kind: str = ""  # decides the icon, and what can be done with the row
    tooltip: str = ""
    children: Literal["none", "collapsed", "expanded"] = "none"
    span: tuple[Place, Place] | None = None


class Children(NamedTuple):
    """The rows under a node, and how many more it has."""

    rows: Sequence[TreeRow]
    more: int = 0


def listing(items: Sequence[T], row: Callable[[T], TreeRow], limit: int, if_empty: str = "None") -> Children:
    if not items:
        return note(if_empty)
    return Children([row(item) for item in items[:limit]], max(0, len(items) - limit))


def note(text: str) -> Children:
    return Children([TreeRow("note", "", text)])


def line_row(evaluation: Evaluation, index: int, remark: str = "", kind: str = "") -> TreeRow:
    """The row for a segment. The figures come first, because a side bar cuts long rows short."""
    segments = evaluation.sides.hypothesis.segments
    start, text = segments.place(index, 0), segments.texts[index]
    # The side bar cuts a row on the right, which is where right-to-left text begins.
    excerpt = text[:24] if is_right_to_left(text[:120]) else text[:120]
    label = f"{start.line + 1}: {remark}" if remark else f"{start.line + 1}"
    return TreeRow(
        str(index), label, excerpt.strip() or "(blank)", kind, shorten(text, 600), span=(start, start)
    )


def score_rows(evaluation: Evaluation, earlier: Mapping[str, Score] | None, since: str) -> Children:
    scorer, rows = evaluation.scorer, []
    for name, row in zip(
        scorer.metrics, status_rows(scorer, evaluation.corpus_scores(), earlier), strict=True
    ):
        change = f"{row['change']} {since}" if row["change"] else ""
        tooltip = "\n".join(filter(None, (row["brief"], change, row["detail"], row["signature"])))
        rows.append(TreeRow(name, row["brief"], change or row["detail"], "", tooltip, "collapsed"))
    failures = evaluation.queries.notices() if evaluation.queries else []
    return Children([*rows, *(TreeRow(text, "", text, "warning", text) for text in failures)])


def worst_rows(evaluation: Evaluation, review: Review, name: str, ranking: Ranking, limit: int) -> Children:
    def row(index: int) -> TreeRow:
        scored, metric = evaluation.rows[index], evaluation.scorer.metrics[name]
        figure = metric.wording.brief(evaluation.maker.line_score(scored, name)) if scored else ""
        return line_row(evaluation, index, figure, _line_kind(review, index))

    return listing(ranking.segments, row, limit, "No line has this score")


def costliest_rows(evaluation: Evaluation, review: Review, survey: Survey, limit: int) -> Children:
    def row(index: int) -> TreeRow:
        scored = evaluation.rows[index]
        return line_row(
            evaluation, index, plural(scored.edits if scored else 0, "edit"), _line_kind(review, index)
        )

    return listing(survey.costliest, row, limit, "No scored line has a word edit")


def _line_kind(review: Review, index: int) -> str:
    return "reviewed" if review.is_reviewed(index) else "changed" if review.is_changed(index) else "line"


def finding_rows(evaluation: Evaluation, survey: Survey, path: Sequence[str], limit: int) -> Children:
    def kind_row(code: str) -> TreeRow:
        count, severity = len(survey.findings[code]), SEVERITIES[_worst(survey, code)]
        return TreeRow(code, TITLES.get(code, code), f"{count:,}", severity, f"Code: {code}", "collapsed")

    kinds = sorted(survey.findings, key=lambda code: (_worst(survey, code), code))
    if not path:
        return listing(kinds, kind_row, limit)
    return listing(
        survey.findings[path[0]] if path[0] in kinds else (), partial(finding_row, evaluation), limit
    )


def finding_row(evaluation: Evaluation, found: FileFinding) -> TreeRow:
    index, finding = found
    span = finding_places(evaluation.sides.hypothesis.segments, index, finding)
    key = f"{index} {finding.start} {finding.subject} {finding.message}"
    return TreeRow(key, f"{span[0].line + 1}", finding.message, tooltip=finding.message, span=span)


def _worst(survey: Survey, code: str) -> int:
    return min(map(SEVERITIES.index, {finding.severity for _, finding in survey.findings[code]}))


_PEERS = "Other systems' outputs for the same segments. Words that few of them share are more often wrong."


def likely_error_switch(evaluation: Evaluation) -> TreeRow:
    peers = len(evaluation.sides.peers)
    share = marked_share(evaluation.checks, peers)
    basis = plural(peers, "peer") if peers else "no peers"
    amount = f"{share * 100:g}% of the text" if share else "off"
    tooltip = "Marks the few spans that are most worth a look. They are guesses, and better ones with peers."
    kind = "likely-on" if share else "likely-off"
    return TreeRow("likely-error", "Likely errors", f"{amount}, {basis}", kind, tooltip)


def peers_row(sides: Sides) -> TreeRow:
    if not sides.peers and not sides.left_out:
        return TreeRow("no-peers", "Peers", "take the other outputs", "no-peers", _PEERS)
    return TreeRow("peers", "Peers", f"{len(sides.peers):,}", "peers", _PEERS, "collapsed")


def peer_rows(sides: Sides, limit: int) -> Children:
    rows = [TreeRow(problem, "", problem, "warning", problem) for problem in sides.left_out]
    rows += [TreeRow(str(peer.path), sides.name(peer), tooltip=str(peer.path)) for peer in sides.peers]
    return listing(rows, lambda row: row, limit)


def speaker_rows(evaluation: Evaluation, survey: Survey, path: Sequence[str], limit: int) -> Children:
    """The speakers, the highest error rate first; and under each, their costliest lines."""

    def edits(index: int) -> int:
        return row.edits if (row := evaluation.rows[index]) else 0

    if path:
        indexes = sorted(filter(edits, survey.speakers.get(path[0], ())), key=edits, reverse=True)
        return listing(
            indexes, lambda index: line_row(evaluation, index, plural(edits(index), "error")), limit
        )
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


def confusion_rows(evaluation: Evaluation, survey: Survey, path: Sequence[str], limit: int) -> Children:
    pairs: dict[str, list[FileFinding]] = defaultdict(list)
    for found in survey.findings.get("substitution", ()):
        pairs[found[1].subject].append(found)
    if path:
        return listing(pairs[path[0]], lambda found: finding_row(evaluation, found), limit)
    ranked = sorted(pairs, key=lambda pair: -len(pairs[pair]))
    return listing(
        ranked, lambda pair: TreeRow(pair, pair, f"{len(pairs[pair]):,}", children="collapsed"), limit
    )


def baseline_rows(survey: Survey) -> Children:
    def side(key: str, label: str, lines: Sequence[int], which: str) -> TreeRow:
        tooltip = f"Lines that need {which} word edits than the baseline's to become the reference."
        return TreeRow(key, label, plural(len(lines), "line"), key, tooltip, "collapsed")

    rows = [side("lost", "Lost", survey.lost, "more"), side("won", "Won", survey.won, "fewer")]
    why = TreeRow("why", "Why", "", "why", "Where the two differ most.", "collapsed")
    return Children([*rows, why])


def compared_lines(
    evaluation: Evaluation, baseline: Evaluation, indexes: Sequence[int], limit: int
) -> Children:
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
) -> Children:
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


def annotation_rows(review: Review, limit: int) -> Children:
    """The marked errors. Lines that are fine have a node of their own: there is little to say of them."""
    errors = [each for each in review.placed() if each.category != NO_ERROR]
    fine = len(review.placed()) - len(errors)
    problems = [TreeRow(text, "", text, "warning", text) for text in review.problems]
    others = [("fine", "Nothing wrong", fine), ("dismissed", "Dismissed findings", len(review.dismissed()))]
    nodes = [TreeRow(key, label, f"{count:,}", children="collapsed") for key, label, count in others if count]
    listed = Children([]) if nodes and not errors else listing(errors, _annotation_row, limit, "None yet")
    return Children([*problems, *nodes, *listed.rows], listed.more)


def mqm_rows(review: Review) -> list[TreeRow]:
    progress = review.progress()
    if progress.mqm is None:
        return []
    if progress.mqm_open is None:
        left = "of lines that have changed since"
    else:
        left = (
            "per reviewed line"
            if progress.mqm_open == progress.mqm
            else f"{progress.mqm_open:.2f} still open"
        )
    if (raters := len(review.raters())) > 1:
        left += f", {raters} raters"
    # The key has a space, so that it is not the name of an imported score.
    return [TreeRow("own mqm", f"MQM {progress.mqm:.2f}", left, tooltip=progress_detail(progress))]


def fine_rows(review: Review, limit: int) -> Children:
    return listing([each for each in review.placed() if each.category == NO_ERROR], _annotation_row, limit)


def dismissed_rows(evaluation: Evaluation, review: Review, limit: int) -> Children:
    def row(each: Dismissed) -> TreeRow:
        segments = evaluation.sides.hypothesis.segments
        start = None if each.segment is None else segments.place(each.segment, 0)
        label = f"{start.line + 1}" if start else "Line gone"
        return TreeRow(each.id, label, each.message, "dismissed", each.message, span=start and (start, start))

    return listing(review.dismissed(), row, limit)


def _annotation_row(each: Placed) -> TreeRow:
    line = each.start.line + 1 if each.start else "Line gone"
    what = "Nothing wrong" if each.category == NO_ERROR else each.category.rpartition("/")[2]
    details = [quote(each.text) if each.text.strip() else "", each.comment]
    kind = each.state if each.state != "open" else each.severity
    return TreeRow(
        each.id,
        f"{line}: {what}",
        " ".join(filter(None, details)),
        f"annotation-{'fine' if each.category == NO_ERROR else kind}",
        describe_annotation(each),
        span=(each.start, each.end) if each.start and each.end else None,
    )
