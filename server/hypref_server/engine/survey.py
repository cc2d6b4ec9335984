"""A whole file at a glance: which lines cost most, which have findings, which differ from the baseline."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from hypref_server.checks.base import Finding
from hypref_server.engine.evaluation import Evaluation, baseline_row
from hypref_server.engine.explaining import reasons_for
from hypref_server.engine.rows import Row
from hypref_server.engine.segment_findings import is_notable
from hypref_server.steps import BLOCKED, Steps, in_thread

_Forms = tuple[tuple[str, int], ...]
# Kept between surveys, since each takes an alignment and an edit changes few rows.
_FORMS = WeakKeyDictionary[Evaluation, dict[Row, _Forms]]()


class Survey(NamedTuple):
    """A file at a glance. Rankings are segment indexes, the most telling first and equals in file order."""

    costliest: Sequence[int]
    findings: Mapping[str, Sequence[tuple[int | None, Finding]]]  # by code, without plain scores
    lost: Sequence[int]
    won: Sequence[int]
    speakers: Mapping[str, Sequence[int]]  # in a transcript, the segments of each
    forms: Mapping[str, Mapping[int, int]]  # in a transcript, by form and segment, the errors of only that


def take_survey(evaluation: Evaluation, baseline: Evaluation | None) -> Steps[Survey]:
    """Surveys a settled file. The steps must not be resumed after either evaluation has changed."""
    edits, surplus = np.zeros((2, len(evaluation.rows)), dtype=np.int64)
    findings: dict[str, list[tuple[int | None, Finding]]] = defaultdict(list)
    speakers: dict[str, list[int]] = defaultdict(list)
    is_transcript = evaluation.sides.profile == "transcript"
    for place, finding in evaluation.file_findings(drafting=True):
        findings[finding.code].append((place, finding))
    for index, row in enumerate(evaluation.rows):
        yield
        if row is None:
            continue
        edits[index] = row.edits
        if is_transcript and (speaker := evaluation.sides.hypothesis.segments.speaker(index)):
            speakers[speaker].append(index)
        if before := baseline and baseline_row(evaluation, baseline, index):
            surplus[index] = row.edits - before.edits
        for finding in filter(is_notable, evaluation.findings(index)):
            findings[finding.code].append((index, finding))
    forms = (yield from _errors_of_form(evaluation)) if is_transcript else {}
    yield
    return Survey(_ranked(edits), dict(findings), _ranked(surplus), _ranked(-surplus), dict(speakers), forms)


def _errors_of_form(evaluation: Evaluation) -> Steps[dict[str, dict[int, int]]]:
    known, forms = _FORMS.setdefault(evaluation, {}), defaultdict[str, dict[int, int]](dict)
    for index, row in enumerate(evaluation.rows):
        if row is None or not row.edits:
            continue
        if row not in known and row.texts.is_long:
            job = in_thread(partial(_forms_of, evaluation, row))
            while not job.done():
                yield BLOCKED
            known[row] = job.result()
        elif row not in known:
            known[row] = _forms_of(evaluation, row)
        for form, count in known[row]:
            forms[form][index] = count
        yield
    _FORMS[evaluation] = {row: known[row] for row in evaluation.rows if row and row.edits}
    return dict(forms)


def _forms_of(evaluation: Evaluation, row: Row) -> _Forms:
    counts = reasons_for(evaluation, row.texts).alignment().errors_of_form()
    return tuple(item for item in counts.items() if item[1])


def rank_lines(evaluation: Evaluation, name: str) -> Steps[list[int]]:
    """The segments that a metric scores, the worst first. The steps must not be resumed after a change."""
    metric, figures = evaluation.scorer.metrics[name], np.full(len(evaluation.rows), np.nan)
    for index, row in enumerate(evaluation.rows):
        yield
        if row and (figure := metric.figure(evaluation.maker.line_score(row, name))) is not None:
            figures[index] = figure
    order = np.argsort(figures if metric.higher_is_better else -figures, kind="stable")
    ranked: list[int] = order[~np.isnan(figures[order])].tolist()
    return ranked


def _ranked(values: NDArray[np.int64]) -> list[int]:
    positive = np.flatnonzero(values > 0)
    ranked: list[int] = positive[np.argsort(-values[positive], kind="stable")].tolist()
    return ranked
