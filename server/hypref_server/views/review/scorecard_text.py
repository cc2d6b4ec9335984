"""A scorecard in words: tables that the terminal, the workbook and the report all show, and its JSON."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import click

from hypref.significance.bootstrap import ENOUGH_SEGMENTS
from hypref.significance.raters import RaterFigure
from hypref.text.excerpts import plural
from hypref_server import Json
from hypref_server.annotations.raters import RaterAgreement, RaterScore, agreement, rater_scores
from hypref_server.annotations.scorecard import ReviewTotals, Scorecard
from hypref_server.project.settings.review import SEVERITIES
from hypref_server.views.columns import aligned
from hypref_server.views.safe_text import printable

ScoreCell = str | int | float | None
NO_NAME = "(no name)"
_COSTLIEST = 10  # segments, in the terminal
_INTERVAL = "95% interval"


class ScoreTable(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[ScoreCell]]


def verdict(totals: ReviewTotals) -> str:
    """Pass or fail with the figure that decides it, or that figure alone."""
    if totals.per_thousand_words is None:
        return "No words have been reviewed."
    figure = f"{totals.per_thousand_words:,.2f} penalty points for 1,000 words"
    if totals.passed is None:
        return f"{figure}."
    side = "within" if totals.passed else "over"
    return f"{outcome(totals)}: {figure}, {side} the {totals.pass_mark:g} allowed."


def outcome(totals: ReviewTotals) -> str:
    return {True: "PASS", False: "FAIL", None: ""}[totals.passed]


def title(card: Scorecard) -> str:
    return (
        f"Scorecard of {card.drafts[0].name if len(card.drafts) == 1 else plural(len(card.drafts), 'draft')}"
    )


def worded(cell: ScoreCell) -> str:
    if isinstance(cell, str):
        return printable(cell)
    return "" if cell is None else f"{cell:,.2f}" if isinstance(cell, float) else f"{cell:,}"


def tables(card: Scorecard) -> list[ScoreTable]:
    """A scorecard's tables with every cell in words."""
    return [each._replace(rows=[list(map(worded, row)) for row in each.rows]) for each in figure_tables(card)]


def figure_tables(card: Scorecard) -> list[ScoreTable]:
    """A scorecard's tables, with numbers as numbers. One that would be empty is left out, as is a column."""
    found = [
        totals_table(card),
        _category_table(card),
        _draft_table(card),
        rater_table(rater_scores(card.segments)),
        agreement_table(agreement(card.segments)),
    ]
    return [without_empty_columns(each) for each in found if each.rows]


def without_empty_columns(table: ScoreTable) -> ScoreTable:
    kept = [n for n in range(len(table.header)) if any(row[n] not in (None, "") for row in table.rows)]
    kept = kept or list(range(len(table.header)))
    return ScoreTable(
        table.title, [table.header[n] for n in kept], [[row[n] for n in kept] for row in table.rows]
    )


def totals_table(card: Scorecard) -> ScoreTable:
    totals, statuses = card.totals, card.statuses
    rows: dict[str, ScoreCell] = {
        "Segments reviewed": f"{totals.reviewed:,} of {totals.segments:,}",
        "Source words reviewed": totals.words,
        "Penalty": totals.penalty,
        "Penalty per segment": totals.per_segment,
        "Penalty for 1,000 words": totals.per_thousand_words,
        "Pass mark, at most": totals.pass_mark,
        "Mean score, 0 to 100": totals.score,
        "Errors still open": statuses["open"],
        "Errors changed, not confirmed": statuses["changed"] or None,
        "Errors confirmed as fixed": statuses["fixed"] or None,
    }
    return ScoreTable("Totals", ["Totals", ""], [row for row in rows.items() if row[1] is not None])


def _category_table(card: Scorecard) -> ScoreTable:
    rows: list[list[ScoreCell]] = [
        [each.category, *each.counts.values(), each.penalty] for each in card.categories
    ]
    sums = [sum(each.counts[severity] for each in card.categories) for severity in SEVERITIES]
    total: list[ScoreCell] = ["All", *sums, card.totals.penalty]
    header = ["Category", *map(str.capitalize, SEVERITIES), "Penalty"]
    return ScoreTable("Errors", header, [*rows, total] if rows else [])


def _draft_table(card: Scorecard) -> ScoreTable:
    header = ["Draft", "Segments", "Words", "Penalty", "Per segment", "For 1,000 words", "Score", "Result"]
    rows: list[list[ScoreCell]] = [
        [
            name,
            each.reviewed,
            each.words,
            each.penalty,
            each.per_segment,
            each.per_thousand_words,
            each.score,
            outcome(each),
        ]
        for name, each in ((draft.name, draft.totals) for draft in card.drafts)
    ]
    return ScoreTable("Drafts", header, rows if len(rows) > 1 else [])


def rater_table(raters: Sequence[RaterScore]) -> ScoreTable:
    header = ["Rater", "Segments", "Errors", "Per segment", "For 1,000 words", _INTERVAL, "Score", _INTERVAL]
    rows: list[list[ScoreCell]] = [
        [
            *(each.rater or NO_NAME, each.reviewed, each.errors, each.penalty / each.reviewed),
            *_cells(each.per_thousand_words),
            *_cells(each.score),
        ]
        for each in raters
    ]
    return ScoreTable("Raters", header, rows)


def agreement_table(agreed: RaterAgreement | None) -> ScoreTable:
    labels = "Span F1, by characters", "Krippendorff's alpha, scores", "Krippendorff's alpha, penalties"
    figures = (agreed.span_f1, agreed.score_alpha, agreed.penalty_alpha) if agreed else ()
    rows: list[list[ScoreCell]] = [
        [label, *_cells(figure), figure.segments]
        for label, figure in zip(labels, figures, strict=False)
        if figure
    ]
    return ScoreTable("Agreement", ["Agreement", "Value", _INTERVAL, "Segments"], rows)


def _cells(figure: RaterFigure | None) -> tuple[float | None, str]:
    return figure.value if figure else None, " to ".join(map(worded, (figure and figure.interval) or ()))


def notes(card: Scorecard) -> list[str]:
    """What a reader needs beside the tables."""
    said, shared = list(card.notices), sum(len(segment.raters) > 1 for segment in card.segments)
    if shared:
        said.append(
            "Errors are counted for every rater, and a segment's penalty is the mean over its raters."
        )
    if 0 < shared < ENOUGH_SEGMENTS:
        said.append(f"An interval needs at least {ENOUGH_SEGMENTS} segments.")
    if card.statuses["changed"] or card.statuses["fixed"]:
        said.append("Penalties are for the text as it was reviewed, before any correction.")
    return said


def scorecard_text(card: Scorecard) -> Iterator[str]:
    colour = {True: "green", False: "red", None: None}[card.totals.passed]
    yield printable(title(card))
    yield click.style(verdict(card.totals), fg=colour, bold=True)
    for table in filter(None, (*figure_tables(card), _costliest(card))):
        yield ""
        rows = [table.header, *([*map(worded, row)] for row in table.rows)]
        yield from aligned(rows, right=range(1, len(table.header)), narrow=0)
    if said := notes(card):
        yield from ("", *map(printable, said))


def _costliest(card: Scorecard) -> ScoreTable | None:
    costly = [(draft.name, each) for draft in card.drafts for each in draft.segments if each.penalty]
    worst = sorted(costly, key=lambda pair: -pair[1].penalty)[:_COSTLIEST]
    label = f"Costliest {len(worst)} of {len(costly):,} segments" if len(worst) < len(costly) else "Segment"
    rows: list[list[ScoreCell]] = [
        [f"{name}:{each.line}", len(each.errors), each.penalty, each.score] for name, each in worst
    ]
    table = ScoreTable("Segments", [label, "Errors", "Penalty", "Score"], rows)
    return without_empty_columns(table) if rows else None


def scorecard_json(card: Scorecard) -> Json:
    agreed = agreement(card.segments)
    return _totals_json(card.totals) | {
        "raters": list(map(_figures_json, rater_scores(card.segments))),
        "agreement": agreed and _figures_json(agreed),
        "categories": [
            {"category": each.category, **each.counts, "penalty": each.penalty} for each in card.categories
        ],
        "errors": dict(card.statuses),
        "drafts": [
            {"file": str(draft.path), "system": draft.system, **_totals_json(draft.totals)}
            | {
                "lines": [
                    {
                        "segment": each.index + 1,
                        "line": each.line,
                        "words": each.words,
                        "penalty": each.penalty,
                    }
                    | {"score": each.score, "scores": dict(each.scores)}
                    for each in draft.segments
                ]
            }
            for draft in card.drafts
        ],
        "notices": list(card.notices),
    }


def _totals_json(totals: ReviewTotals) -> Json:
    keys = "words", "penalty", "per_thousand_words", "passed", "pass_mark", "per_segment", "score"
    return {key: getattr(totals, key) for key in (*keys, "segments", "reviewed")}


def _figures_json(figures: RaterScore | RaterAgreement) -> Json:
    """Counts as they are, and each figure as its value and, under another key, its interval."""
    report: Json = {}
    for key, value in figures._asdict().items():
        if value is None or isinstance(value, RaterFigure):
            report |= {key: value and value.value, f"{key}_interval": value and value.interval}
        else:
            report[key] = None if value == "" else value
    return report
