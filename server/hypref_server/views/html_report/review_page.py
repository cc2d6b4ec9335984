"""The report of a review, which a client gets: the scorecard, what has changed, and then each error."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from hypref.text.excerpts import plural
from hypref_server import Json
from hypref_server.analysis.reviewed import ReviewedDraft
from hypref_server.analysis.systems import short_names
from hypref_server.annotations.mqm import penalty
from hypref_server.annotations.scorecard import Scorecard, build_scorecard
from hypref_server.engine.file_findings import no_reference_notice
from hypref_server.engine.revision.changes import KINDS, Effort, Revision, total_effort
from hypref_server.engine.sides import short_name
from hypref_server.project.settings.review import SEVERITIES
from hypref_server.views.html_report.page import render_page
from hypref_server.views.html_report.review_lines import ReviewLines
from hypref_server.views.review import scorecard_text
from hypref_server.views.review.revision_text import write_hter, write_share
from hypref_server.views.review.scorecard_text import ScoreTable
from hypref_server.views.score_reports import status_rows

_SIGNS = {"critical": "◆", "major": "▲", "minor": "●", "neutral": "○"}  # which outlast a grey print
_STATUSES = {
    "open": "still in the text",
    "changed": "edited since, and not yet confirmed by a reviewer",
    "fixed": "corrected, and confirmed by a reviewer",
    "orphaned": "its segment is gone, so it does not count",
}


def render_review(drafts: Sequence[ReviewedDraft], marks: Sequence[str]) -> str:
    """The page of settled drafts. `marks` are for `is_report_of`."""
    card = _named_for_others(build_scorecard([draft.review for draft in drafts]))
    names = [each.name for each in card.drafts]
    lines: list[Json] = [
        line | {"draft": number}
        for number, (draft, own) in enumerate(zip(drafts, card.drafts, strict=True))
        for line in ReviewLines(draft, own)
    ]
    lines.sort(key=lambda line: (-(line.get("penalty") or 0), not line.get("errors")))
    totals, *tables = scorecard_text.tables(card)
    return render_page(
        "review",
        {"drafts": names, "lines": lines, "signs": _SIGNS},
        marks,
        subject=names[0] if len(names) == 1 else plural(len(names), "draft"),
        facts=list(_facts(drafts, card)),
        totals=card.totals,
        outcome=scorecard_text.outcome(card.totals),
        verdict=scorecard_text.verdict(card.totals),
        figures=totals.rows,
        tables=tables,
        notes=scorecard_text.notes(card),
        notices=list(review_notices(drafts)),
        severities=[
            (each, _SIGNS[each], f"{penalty('Other', each, card.settings.weights):g}") for each in SEVERITIES
        ],
        statuses={status: meaning for status, meaning in _STATUSES.items() if card.statuses[status]},
        changes=_changes(drafts, names),
        scores=_scores(drafts, names),
        findings=sum(len(line.get("findings", ())) for line in lines),
        has_lines=bool(lines),
    )


def _named_for_others(card: Scorecard) -> Scorecard:
    """A scorecard whose drafts are named without the reviewer's own folders."""
    names = short_names([each.path for each in card.drafts])
    return card._replace(
        drafts=[each._replace(path=Path(name)) for each, name in zip(card.drafts, names, strict=True)]
    )


def _facts(drafts: Sequence[ReviewedDraft], card: Scorecard) -> Iterator[str]:
    sides = drafts[0].evaluation.sides
    yield plural(card.totals.segments, "segment")
    if len(drafts) == 1 and sides.source and sides.source.path != sides.hypothesis.path:
        yield f"source: {sides.name(sides.source)}"
    if raters := sorted({rater for segment in card.segments for rater in segment.raters if rater}):
        yield f"reviewed by {', '.join(raters)}"


def review_notices(drafts: Sequence[ReviewedDraft]) -> Iterator[str]:
    """What is wrong with the files as a whole. That they lack a reference is no news here."""
    names = short_names([draft.evaluation.sides.hypothesis.path for draft in drafts])
    for name, (evaluation, review, _) in zip(names, drafts, strict=True):
        known = no_reference_notice(evaluation.settings, evaluation.scorer)
        said = [notice for notice in (*evaluation.notices(), *review.problems) if notice != known]
        yield from (f"{name}: {notice}" if len(drafts) > 1 else notice for notice in said)


def _changes(drafts: Sequence[ReviewedDraft], names: Sequence[str]) -> Json | None:
    revised = [
        (name, draft.revision, draft.revision.effort, draft)
        for name, draft in zip(names, drafts, strict=True)
        if draft.revision and draft.revision.effort
    ]
    if not revised:
        return None
    header = [*map(str.capitalize, KINDS), "Segments touched", "HTER"]
    total = total_effort([effort for _, _, effort, _ in revised])
    done = [draft.is_signed_off(index) for _, revision, _, draft in revised for index in revision.stops()]
    rows = [[name, *_effort_cells(effort)] for name, _, effort, _ in revised if any(effort.counts.values())]
    return {
        "since": _earlier_name([revision for _, revision, _, _ in revised]),
        "figures": [
            *zip(header, _effort_cells(total), strict=True),
            ("Changes reviewed", f"{sum(done):,} of {len(done):,}"),
        ],
        "table": ScoreTable("Changes", ["Draft", *header], rows) if rows and len(revised) > 1 else None,
    }


def _effort_cells(effort: Effort) -> list[str]:
    return [*(f"{effort.counts[kind]:,}" for kind in KINDS), write_share(effort), write_hter(effort.hter)]


def _earlier_name(revisions: Sequence[Revision]) -> str:
    earlier, draft = revisions[0].earlier, revisions[0].evaluation.sides.hypothesis.path
    if earlier.commit:
        return earlier.name
    return (
        short_name(earlier.path.resolve(), [draft.resolve()])
        if len(revisions) == 1
        else "the earlier version"
    )


def _scores(drafts: Sequence[ReviewedDraft], names: Sequence[str]) -> list[tuple[str, list[Json]]]:
    """The corpus scores of the drafts that have any, as one with a reference does."""
    scored = ((name, draft.evaluation) for name, draft in zip(names, drafts, strict=True))
    return [
        (name, status_rows(each.scorer, each.corpus_scores(), None))
        for name, each in scored
        if each.scorer.metrics and each.complete
    ]
