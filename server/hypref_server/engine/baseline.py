"""Which segment of another output stands for a segment of this one."""

from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.rows import Row


def baseline_index(system: Evaluation, baseline: Evaluation, index: int) -> int | None:
    """By way of their first reference, so that a stray line in either does not put them out of step."""
    there = system.matching.partner_index(system.sides.primary_side, index)
    return None if there is None else baseline.matching.hypothesis_index(baseline.sides.primary_side, there)


def baseline_row(system: Evaluation, baseline: Evaluation, index: int) -> Row | None:
    """Scored now, if it was still waiting."""
    there = baseline_index(system, baseline, index)
    if there is None:
        return None
    baseline.refresh(range(there, there + 1))
    return baseline.rows[there]


def reference_order(evaluation: Evaluation) -> dict[int, int]:
    """For each paired segment, its place in the first reference: files with ids come in any order."""
    places = (
        evaluation.matching.partner_index(evaluation.sides.primary_side, index)
        for index in range(evaluation.matching.count)
    )
    return {index: place for index, place in enumerate(places) if place is not None}
