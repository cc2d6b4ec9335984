"""The lines of a report on systems: each segment once, with its source, its references and all outputs."""

from collections.abc import Hashable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from hypref.metrics.base import Statistics
from hypref_server import Json
from hypref_server.analysis.comparison.causes import segment_findings
from hypref_server.analysis.groups import Selection
from hypref_server.annotations.review import read_review
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.rows import Row, RowMaker, segment_of
from hypref_server.engine.segment_findings import is_notable
from hypref_server.engine.sides import Side
from hypref_server.views.html_report.review_notes import ReviewNotes, review_notes
from hypref_server.views.marked_row import (
    Direction,
    difference_marks,
    finding_note,
    shown_id,
    tree_of,
    with_cuts,
)
from hypref_server.views.pieces import Cutter, cutter_for

Outputs = Mapping[int, Json]  # of one system, by the index of its segment


class ScoredSystem(NamedTuple):
    """All that a report takes from a system's rows. It is plain data, which another process can make."""

    table: Statistics
    outputs: Outputs
    review: ReviewNotes
    notices: list[str]


def scored_system(evaluation: Evaluation, selection: Selection, index: int, with_trees: bool) -> ScoredSystem:
    """Reads the results and the review of the selection's system with this index, which is settled."""
    review = read_review(evaluation)  # first, since it takes out the findings that are dismissed
    notes = review_notes(review)
    outputs = _outputs(evaluation, notes.by_segment, with_trees)
    notices = [*evaluation.notices(), *review.problems]
    return ScoredSystem(selection.table(index, evaluation), outputs, notes, notices)


def _outputs(evaluation: Evaluation, reviewed: Outputs, with_trees: bool) -> Outputs:
    """The figures, marks and notes of a system's segments, with the keys that a review adds.

    A segment that has no score, for lack of a reference or by `--exclude`, is shown only if it is annotated.
    """
    scorer, labels, outputs = evaluation.scorer, evaluation.sides.reference_labels(), {}
    for index, findings in enumerate(segment_findings(evaluation)):
        row, output = evaluation.rows[index], dict(reviewed.get(index, {}))
        if row:
            segment = segment_of(row.texts)
            output |= difference_marks(scorer, segment) if evaluation.sides.references else {}
            output |= {
                "figures": _figures(evaluation.maker, row),
                "edits": row.edits,
                "findings": [finding_note(segment.hypothesis, each) for each in findings if is_notable(each)],
                "tree": tree_of(scorer, segment, labels) if with_trees else None,
            }
        if row or "annotations" in output:
            outputs[index] = {key: value for key, value in output.items() if value not in (None, [])}
    return outputs


def _figures(maker: RowMaker, row: Row) -> list[float | None]:
    figures = []
    for name, metric in maker.scorer.metrics.items():
        figure, wording = maker.line_figure(row, name), metric.wording
        figures.append(None if figure is None else round(figure * wording.scale, wording.digits))
    return figures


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
            line = {"line": own.segments.place(index, 0).line + 1, **self._text(own, text, cutter)}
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
