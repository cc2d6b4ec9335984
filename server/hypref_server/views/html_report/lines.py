"""The lines of a report on systems: each segment once, with its source, its references and all outputs."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cache
from itertools import zip_longest
from typing import NamedTuple

from hypref.metrics.base import Score, Statistics
from hypref_server import Json
from hypref_server.analysis.comparison.causes import segment_findings
from hypref_server.analysis.groups import Selection
from hypref_server.annotations.review import read_review
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.rows import Row, RowMaker, segment_of
from hypref_server.engine.segment_findings import is_notable
from hypref_server.engine.sides import Side
from hypref_server.steps import Steps
from hypref_server.views.html_report.review_notes import ReviewNotes, review_notes
from hypref_server.views.segment.marked_row import (
    Direction,
    difference_marks,
    finding_note,
    shown_id,
    tree_of,
    with_cuts,
)
from hypref_server.views.segment.pieces import Cutter, cutter_for

Outputs = Mapping[int, Json]  # of one system, by the index of its segment


class ScoredSystem(NamedTuple):
    """All that a report takes from a system's rows. It is plain data, which another process can make."""

    table: Statistics
    outputs: Outputs
    review: ReviewNotes
    notices: list[str]


def scored_systems(
    evaluations: Mapping[int, Evaluation], selection: Selection, with_trees: bool
) -> Steps[dict[int, ScoredSystem]]:
    """Reads the results and reviews of settled systems, by their indexes in the selection, with progress."""
    figured: dict[Row, Json] = {}  # systems with the same output may share a row
    for evaluation in evaluations.values():
        if new := [row for row in evaluation.rows if row and row not in figured]:
            for row, figures in zip(new, _figures(evaluation.maker, new), strict=True):
                figured[row] = {"figures": figures, "edits": row.edits} if figures else {"edits": row.edits}
    marked: dict[Row, Json] = {}
    # Segment by segment, so that a reference is cut into words once.
    for rows in zip_longest(*(each.rows for each in evaluations.values())):
        for evaluation, own in zip(evaluations.values(), rows, strict=True):
            if own and own not in marked:
                marked[own] = _marks(evaluation, own, with_trees) | figured[own]
        yield "Marking", len(marked) / max(1, len(figured))
    return {
        system: _scored_system(evaluation, selection.table(system, evaluation), marked)
        for system, evaluation in evaluations.items()
    }


def _scored_system(evaluation: Evaluation, table: Statistics, marked: Mapping[Row, Json]) -> ScoredSystem:
    """A segment that has no score, for lack of a reference or by `--exclude`, is shown only if annotated."""
    review = read_review(evaluation)  # first, since it takes out the findings that are dismissed
    notes, outputs = review_notes(review), {}
    for index, findings in enumerate(segment_findings(evaluation)):
        row, output = evaluation.rows[index], dict(notes.by_segment.get(index, {}))
        if row:
            output |= marked[row]
            if found := [finding_note(row.texts.hypothesis, each) for each in findings if is_notable(each)]:
                output["findings"] = found
        if row or "annotations" in output:
            outputs[index] = output
    return ScoredSystem(table, outputs, notes, [*evaluation.notices(), *review.problems])


def _marks(evaluation: Evaluation, row: Row, with_tree: bool) -> Json:
    """Where a row differs from its reference, and its tree."""
    scorer, sides, segment = evaluation.scorer, evaluation.sides, segment_of(row.texts)
    marks = difference_marks(scorer, segment) if sides.references else {}
    tree = tree_of(scorer, segment, sides.reference_labels()) if with_tree else None
    return {key: value for key, value in (*marks.items(), ("tree", tree)) if value not in (None, [])}


def _figures(maker: RowMaker, rows: Sequence[Row]) -> list[list[float | None]]:
    """Each row's `line_figure` by each metric, as the page writes it."""
    scorer, table = maker.scorer, maker.statistics(rows)
    segments, lines = [segment_of(row.texts) for row in rows], [list[float | None]() for _ in rows]
    for name, metric in scorer.metrics.items():
        own, scale, digits = table[:, scorer.columns[name]], metric.wording.scale, metric.wording.digits
        if metric.judges_order:
            scores: Iterable[Score] = map(metric.corpus_score, own.tolist())
        else:
            scores = metric.batch_line_scores(own, segments)
        for line, figure in zip(lines, map(metric.figure, scores), strict=True):
            line.append(None if figure is None else round(figure * scale, digits))
    return lines


class SegmentTable:
    """The systems' outputs, joined by the reference that they answer. Texts are in `marked_row`'s form."""

    def __init__(
        self, evaluations: Sequence[Evaluation], selection: Selection, outputs: Sequence[Outputs]
    ) -> None:
        self.segments: list[Json] = []
        self._selection = selection
        self._groups = {row: name for name, rows in selection.groups.items() for row in rows}
        self._places: dict[Hashable, int] = {}
        self._direction = cache(lambda side: Direction(side.segments.texts))
        # For each system, where each of its segments stands in `segments`.
        self.places = [self._add(system, evaluations[system], own) for system, own in enumerate(outputs)]

    def _add(self, system: int, evaluation: Evaluation, outputs: Outputs) -> dict[int, int]:
        own, rows, places = evaluation.sides.hypothesis, self._selection.rows, {}
        for index, output in outputs.items():
            row = rows[system].get(index, -1)
            key = row if row >= 0 else (system, index)
            place = places[index] = self._places.setdefault(key, len(self.segments))
            if place == len(self.segments):
                group = {"group": self._groups[row]} if row in self._groups else {}
                self.segments.append(
                    self._shared(evaluation, index) | group | {"outputs": [None] * len(rows)}
                )
            text, shared = own.segments.texts[index], self.segments[place]
            cutter = cutter_for(
                [each["text"] for each in shared["references"]], shared.get("source", {}).get("text"), text
            )
            line = {"line": own.segments.line_number(index), **self._text(own, text, cutter)}
            if evaluation.scorer.setup.alternatives:  # each system is scored on its own reading of them
                line["references"] = self._shared(evaluation, index)["references"]
            self.segments[place]["outputs"][system] = line | output
        return places

    def _shared(self, evaluation: Evaluation, index: int) -> Json:
        sides, texts = evaluation.sides, evaluation.matching.texts(index)
        references, source = texts.references if texts else (), evaluation.matching.source_text(index)
        cutter = cutter_for(references, source, "")
        shared: Json = {
            "references": [
                self._text(*each, cutter) for each in zip(sides.references, references, strict=False)
            ]
        }
        if sides.source and source is not None:
            shared["source"] = self._text(sides.source, source, cutter)
        if identity := shown_id(sides.hypothesis.segments.id(index), source):
            shared["id"] = identity
        return shared

    def _text(self, side: Side, text: str, cutter: Cutter | None) -> Json:
        return with_cuts(self._direction(side).directed(text), cutter)
