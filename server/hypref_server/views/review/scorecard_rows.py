"""The scorecard's rows in the review view."""

from collections.abc import Sequence
from functools import partial

from hypref_server.annotations.raters import agreement, rater_scores
from hypref_server.annotations.review import Review
from hypref_server.annotations.scorecard import CategoryRow, RatedSegment, Scorecard, build_scorecard
from hypref_server.views.review.scorecard_text import (
    ScoreTable,
    agreement_table,
    notes,
    outcome,
    rater_table,
    totals_table,
    verdict,
    worded,
)
from hypref_server.views.review.tree_rows import Children, TreeRow, listing

_MOST_LIVE = 1000  # reviewed segments. Adding up more after each pause would hold up the typing


def scorecard_row(review: Review) -> TreeRow | None:
    """The scorecard's node, once a segment has been reviewed."""
    progress = review.progress()
    row = TreeRow("scorecard", "Scorecard", "", "scorecard", children="collapsed")
    if progress.mqm is None:
        return None
    if progress.reviewed + progress.changed > _MOST_LIVE:
        return row
    totals = build_scorecard([review]).totals
    figure = "" if totals.per_thousand_words is None else f"{totals.per_thousand_words:,.1f} for 1,000 words"
    kind = {True: "scorecard-pass", False: "scorecard-fail", None: "scorecard"}[totals.passed]
    return row._replace(description=f"{outcome(totals)} {figure}".strip(), kind=kind, tooltip=verdict(totals))


def scorecard_rows(review: Review, path: Sequence[str], limit: int) -> Children:
    card = build_scorecard([review])
    match path:
        case []:
            rows = _overview(card, review.hides_others)
        case ["categories"]:
            rows = list(map(_category_row, card.categories))
        case ["raters"]:
            rows = _table_rows(rater_table(rater_scores(card.segments)), "speakers")
        case ["raters", rater]:
            rows = _figure_rows(rater_table(rater_scores(card.segments)), rater)
        case ["agreement"]:
            table = agreement_table(agreement(card.segments))
            rows = [_agreement_row(*map(worded, row)) for row in table.rows]
        case ["segments"]:
            costliest = sorted(card.segments, key=lambda each: (-each.penalty, each.score or 0))
            return listing(costliest, partial(_segment_row, review), limit)
        case _:
            rows = []
    return Children(rows)


def _overview(card: Scorecard, hides_others: bool) -> list[TreeRow]:
    rows = [TreeRow(str(label), str(label), worded(value)) for label, value in totals_table(card).rows]
    raters = set().union(*(each.raters for each in card.segments))
    nodes = {
        ("categories", "By category"): card.categories,
        ("segments", "By segment"): card.segments,
        ("raters", "By rater"): raters,
        ("agreement", "Agreement"): any(len(each.raters) > 1 for each in card.segments),
    }
    rows += [TreeRow(*node, children="collapsed") for node, shown in nodes.items() if shown]
    said = [*["Of your own marks: the others' are hidden."] * hides_others, *notes(card)]
    return [*rows, *(TreeRow(note, "", note, tooltip=note) for note in said)]


def _category_row(row: CategoryRow) -> TreeRow:
    counts = ", ".join(f"{count} {severity}" for severity, count in row.counts.items() if count)
    detail = f"{row.category}: {counts}; penalty {row.penalty:,.2f}"
    return TreeRow(row.category, row.category.rpartition("/")[2], counts, tooltip=detail)


def _table_rows(table: ScoreTable, kind: str) -> list[TreeRow]:
    """A node for each row of a table, named by its first cell."""
    return [TreeRow(str(row[0]), worded(row[0]), kind=kind, children="expanded") for row in table.rows]


def _figure_rows(table: ScoreTable, name: str) -> list[TreeRow]:
    """The further cells of the table's row of this name, each beside its heading."""
    cells = next((zip(table.header[1:], row[1:], strict=True) for row in table.rows if row[0] == name), ())
    return [TreeRow(str(n), label, worded(cell)) for n, (label, cell) in enumerate(cells) if worded(cell)]


def _agreement_row(label: str, value: str, interval: str, segments: str) -> TreeRow:
    figure = f"{value} ({interval})" if interval else value
    short = label.replace("Krippendorff's alpha", "Alpha").removesuffix(", by characters")
    return TreeRow(label, short, figure, tooltip=f"{label}: {figure}. Segments: {segments}.")


def _segment_row(review: Review, segment: RatedSegment) -> TreeRow:
    start = review.evaluation.sides.hypothesis.segments.place(segment.index, 0)
    score = "" if segment.score is None else f", score {segment.score:.3g}"
    scores = "".join(f"\n{rater}: {value:g}" for rater, value in segment.scores.items())
    label = f"{segment.line}: penalty {segment.penalty:.3g}{score}"
    detail = f"Errors marked: {len(segment.errors)}"
    return TreeRow(
        str(segment.index), label, segment.text[:200], tooltip=detail + scores, span=(start, start)
    )
