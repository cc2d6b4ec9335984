"""Scoring and checking the systems of one test set together, so that what they share is done once."""

from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest

from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.rows import Row, Texts
from hypref_server.steps import TERMINAL_SECONDS, Work, in_steps


def make_rows_together(evaluations: Sequence[Evaluation]) -> Iterator[float]:
    """Makes rows for systems that have yet to be scored, which they find as they settle. Yields its progress.

    Equal outputs for a segment, a third of all in sentences, get one row. And a segment's outputs follow one
    another, so that what was read of its reference and its source is still in the caches.
    """
    first = evaluations[0]
    alike = [each for each in evaluations if _basis(each) == _basis(first)]
    if len(alike) < 2 or first.scorer.needs_corpus or first.scorer.needs_models:
        return
    columns = [list(map(each.matching.texts, range(len(each.rows)))) for each in alike]
    in_turn = dict.fromkeys(chain.from_iterable(zip_longest(*columns)))
    wanted = [texts for texts in in_turn if texts and not texts.is_long]  # `set_aside` keeps no long one
    rows: dict[Texts | None, Row] = {}

    def make(batch: list[Texts]) -> None:
        rows.update(zip(batch, first.maker.make(batch), strict=True))

    work = Work(in_steps(make, wanted, lambda texts: texts.size))
    while not work.run(TERMINAL_SECONDS):
        yield len(rows) / len(wanted)
    for evaluation, column in zip(alike, columns, strict=True):
        evaluation.maker.set_aside(filter(None, map(rows.get, column)))


def _basis(evaluation: Evaluation) -> tuple[object, ...]:
    """All that a row depends on besides its `Texts`. A check may know the words of the whole reference."""
    scorer, sides = evaluation.scorer, evaluation.sides
    partners = sides.reference_labels(), [side.segments.texts for side in sides.references or sides.peers]
    return scorer.options, scorer.setup, evaluation.checks, list(evaluation.file_checks), partners
