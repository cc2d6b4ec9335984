"""The table's columns: the texts that stand beside a draft's, and its scores."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import Literal, NamedTuple

import numpy as np

from hypref.metrics.wording import signed_change
from hypref_server.engine.evaluation import Evaluation, baseline_index, baseline_row
from hypref_server.engine.revision.changes import Revision
from hypref_server.engine.rows import Row
from hypref_server.engine.sides import Side, short_name
from hypref_server.formats.locales import is_locale, normal_locale
from hypref_server.views.segment.marked_row import Direction, font_language
from hypref_server.workspace.draft import Draft

_SAMPLE = 60  # segments, and characters of each, by which a column's script is judged

Kind = Literal["source", "earlier", "draft", "reference", "system"]


class TextColumn(NamedTuple):
    label: str
    kind: Kind
    text: Callable[[int], str | None]  # for a segment of the draft; None if it has no counterpart
    direction: Direction
    language: str


class MetricColumn(NamedTuple):
    name: str
    label: str
    higher_is_better: bool
    figure: Callable[[int], float | None]  # for a segment of the draft
    write: Callable[[float | None], str]
    change: Callable[[int], str] = lambda _: ""  # against the baseline


def text_columns(draft: Draft) -> list[TextColumn]:
    """In a blind review the draft's evaluation has no references and its session no other outputs."""
    evaluation, session, sides = draft.evaluation, draft.session, draft.evaluation.sides
    languages, columns = sides.languages, []

    def add(label: str, kind: Kind, text: Callable[[int], str | None], side: Side) -> None:
        direction, by_script = _script_of(tuple(text[:_SAMPLE] for text in side.segments.texts[:_SAMPLE]))
        declared = languages.source if kind == "source" else languages.target
        columns.append(
            TextColumn(label, kind, text, direction, normal_locale(declared) or _named(side) or by_script)
        )

    if sides.worded_source:
        add("Source", "source", evaluation.matching.source_text, sides.worded_source)
    if revision := session.changes:
        add(f"Before ({revision.earlier.name})", "earlier", partial(_before, revision), sides.hypothesis)
    add("Draft", "draft", draft.text, sides.hypothesis)
    for number, (label, side) in enumerate(zip(sides.reference_labels(), sides.references, strict=True)):
        add(label, "reference", partial(_reference, draft, number), side)
    others = [each for each in (session.baseline, *session.other_outputs.values()) if each]
    paths = [draft.path, *(each.sides.hypothesis.path for each in others)]
    for other in others:
        own = other.sides.hypothesis
        label = short_name(own.path, paths) + " (baseline)" * (other is session.baseline)
        add(label, "system", partial(_output, evaluation, other), own)
    return columns


def _named(side: Side) -> str:
    """The language in a plain file's name, such as `hyp.he.txt`."""
    parts = reversed(side.path.name.split(".")[1:]) if side.reading.traits.plain else ()
    return next((part for part in parts if len(part) == 2 and is_locale(part)), "")


def _before(revision: Revision, index: int) -> str | None:
    change = revision.change_of(index)
    return change.before if change and change.kind == "changed" else None


def _reference(draft: Draft, number: int, index: int) -> str | None:
    texts = draft.compared_texts(index)
    return texts.references[number] if texts else None


def _output(evaluation: Evaluation, other: Evaluation, index: int) -> str | None:
    there = baseline_index(evaluation, other, index)
    return None if there is None else other.sides.hypothesis.segments.texts[there]


@lru_cache(maxsize=32)
def _script_of(sample: tuple[str, ...]) -> tuple[Direction, str]:
    return Direction(sample), font_language(sample)


def score_columns(draft: Draft) -> Iterator[MetricColumn]:
    evaluation, baseline = draft.evaluation, draft.session.baseline

    def figure(name: str, index: int) -> float | None:
        row = evaluation.rows[index]
        return _figure(evaluation, row, name) if row else None

    def change(name: str, index: int) -> str:
        row, wording = baseline and baseline_row(evaluation, baseline, index), metrics[name].wording
        before = _figure(baseline, row, name) if baseline and row else None
        return signed_change(before, figure(name, index), wording.scale, [wording.digits])

    metrics = evaluation.scorer.metrics
    for name, metric in metrics.items():
        wording, compared = metric.wording, baseline is not None and name in baseline.scorer.metrics
        label = metric.label + wording.suffix
        column = MetricColumn(
            name, label, metric.higher_is_better, partial(figure, name), wording.write_figure
        )
        yield column._replace(change=partial(change, name)) if compared else column
    if revision := draft.session.changes:
        write = revision.scorer.metrics["ter"].wording.write_figure
        yield MetricColumn("hter", "HTER", False, partial(_hter, revision), write)


def _figure(evaluation: Evaluation, row: Row, name: str) -> float | None:
    """The figure of a line's hint. For word order that is the order alone, which its tree explains."""
    metric = evaluation.scorer.metrics[name]
    if not metric.judges_order:
        return evaluation.maker.line_figure(row, name)
    score = metric.corpus_score(np.frombuffer(row.statistics)[evaluation.scorer.columns[name]].tolist())
    return score.score if metric.figure(score) else None


def _hter(revision: Revision, index: int) -> float | None:
    return revision.line_hter(index).score if revision.change_of(index) else None
