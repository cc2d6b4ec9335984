"""The lines of a report on systems: each segment once, with its source, its references and all outputs."""

from collections.abc import Hashable, Mapping, Sequence
from functools import cache

from hypref.scorer import Scorer
from hypref.segment import Segment
from hypref_server import Json
from hypref_server.analysis.comparison.causes import segment_findings
from hypref_server.engine.evaluation import Evaluation, reference_order
from hypref_server.engine.rows import Row, segment_of
from hypref_server.engine.segment_findings import is_notable
from hypref_server.engine.sides import Side
from hypref_server.views.marked_row import Direction, difference_marks, finding_note, tree_of

Outputs = Mapping[int, Json]  # of one system, by the index of its segment


def scored_outputs(evaluation: Evaluation, reviewed: Outputs, with_trees: bool) -> Outputs:
    """The figures, marks and notes of a settled system's segments, with the keys that a review adds.

    A segment without a reference has no score, and is left out unless it has annotations.
    """
    scorer, labels, outputs = evaluation.scorer, evaluation.sides.reference_labels(), {}
    for index, findings in enumerate(segment_findings(evaluation)):
        row, output = evaluation.rows[index], dict(reviewed.get(index, {}))
        if row:
            segment = segment_of(row.texts)
            output |= difference_marks(scorer, segment) if evaluation.sides.references else {}
            output |= {
                "figures": _figures(scorer, row, segment),
                "edits": row.edits,
                "findings": [finding_note(segment.hypothesis, each) for each in findings if is_notable(each)],
                "tree": tree_of(scorer, segment, labels) if with_trees else None,
            }
        if row or "annotations" in output:
            outputs[index] = {key: value for key, value in output.items() if value not in (None, [])}
    return outputs


def _figures(scorer: Scorer, row: Row, segment: Segment) -> list[float | None]:
    statistics, figures = memoryview(row.statistics).cast("d").tolist(), []
    for name, metric in scorer.metrics.items():
        # A line's order score is that of a corpus of one, which spares linking its words again.
        if metric.judges_order:
            figure = scorer.corpus_figure(name, statistics)
        else:
            figure = metric.figure(scorer.line_score(name, statistics, segment))
        wording = metric.wording
        figures.append(None if figure is None else round(figure * wording.scale, wording.digits))
    return figures


class SegmentTable:
    """The systems' outputs, joined by the reference that they answer. Texts are in `marked_row`'s form."""

    def __init__(self, evaluations: Sequence[Evaluation], outputs: Sequence[Outputs]) -> None:
        self.segments: list[Json] = []
        self._rows: dict[Hashable, int] = {}
        self._systems = len(evaluations)
        self._direction = cache(lambda side: Direction(side.segments.texts))
        # For each system, the row of each of its segments.
        self.rows = [
            self._add(*each) for each in zip(range(self._systems), evaluations, outputs, strict=True)
        ]

    def row_of_reference(self, place: int) -> int | None:
        return self._rows.get(place)

    def _add(self, system: int, evaluation: Evaluation, outputs: Outputs) -> dict[int, int]:
        own, places, rows = evaluation.sides.hypothesis, reference_order(evaluation), {}
        for index, output in outputs.items():
            row = rows[index] = self._rows.setdefault(places.get(index, (system, index)), len(self.segments))
            if row == len(self.segments):
                self.segments.append(self._shared(evaluation, index) | {"outputs": [None] * self._systems})
            line = {
                "line": own.segments.place(index, 0).line + 1,
                **self._text(own, own.segments.texts[index]),
            }
            if evaluation.scorer.options.alternatives:  # each system is scored on its own reading of them
                line["references"] = self._shared(evaluation, index)["references"]
            self.segments[row]["outputs"][system] = line | output
        return rows

    def _shared(self, evaluation: Evaluation, index: int) -> Json:
        sides, texts = evaluation.sides, evaluation.matching.texts(index)
        shared: Json = {
            "references": list(map(self._text, sides.references, texts.references if texts else ()))
        }
        source, identity = evaluation.matching.source_text(index), sides.hypothesis.segments.id(index)
        if sides.source and source is not None:
            shared["source"] = self._text(sides.source, source)
        if identity and identity.replace("\\n", "\n") != source:  # a message's id is often its source
            shared["id"] = identity
        return shared

    def _text(self, side: Side, text: str) -> Json:
        return self._direction(side).directed(text)
