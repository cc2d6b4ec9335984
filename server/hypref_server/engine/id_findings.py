"""`missing-id` and `duplicate-id`."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from hypref.text.excerpts import plural, quote
from hypref_server.checks.base import FileFinding, Finding, Related
from hypref_server.engine.join import Ids, Join
from hypref_server.engine.matching import Matching
from hypref_server.engine.sides import Side, Sides

_LISTED = 5  # ids in a summary


class IdProblem(NamedTuple):
    """The segments of one side that share a problem."""

    code: Literal["missing-id", "duplicate-id"]
    side: Side
    indexes: Sequence[int]
    what: str  # follows an id, or a list of them
    weight: Literal["broken", "doubtful", "skipped"]


def id_problems(sides: Sides, matching: Matching, missing_ids: str | None) -> list[IdProblem]:
    """The missing and repeated ids. Without `missing_ids`, only COCO's results may omit references."""
    own, own_name = sides.hypothesis, sides.name(sides.hypothesis)
    joins = _leading_joins(sides, matching)
    problems = []
    if matching.ids:  # in a file that holds both sides a repeated id does no harm to the scores
        problems.append(_repeats(matching.ids, own_name, "broken" if joins else "doubtful"))
    # Skipping must not leave nothing to score, or pair each segment with its neighbour's reference.
    skipping = missing_ids == "skip" and not any(
        join.is_disjoint or join.is_off_by_one for join in joins.values()
    )
    subset = skipping or (missing_ids is None and own.reading.traits.annotation_files)
    for side, join in joins.items():
        name = sides.name(side)
        problems += [
            _repeats(join.other, name, "broken"),
            IdProblem(
                "missing-id",
                own,
                join.unknown,
                f"in {own_name} but not in {name}",
                "skipped" if skipping else "broken",
            ),
            IdProblem(
                "missing-id",
                side,
                join.unanswered,
                f"in {name} but not in {own_name}",
                "skipped" if subset else "broken",
            ),
        ]
    return [problem for problem in problems if problem.indexes]


def missing_id_advice(sides: Sides, matching: Matching) -> str:
    for side, join in _leading_joins(sides, matching).items():
        if join.is_off_by_one:
            names = f"{sides.name(sides.hypothesis)} and {sides.name(side)}"
            return f"Of {names}, one seems to count from 0 and the other from 1. Number them alike."
        if join.is_disjoint:
            return "They have no id in common. Give the same segments the same ids."
    return "To score just the ids that both have, set missing-ids=skip."


def _leading_joins(sides: Sides, matching: Matching) -> dict[Side, Join]:
    """The joins with the files that say which segments there should be."""
    return {
        side: join for side, join in matching.joins.items() if side in (*sides.references, sides.primary_side)
    }


def _repeats(ids: Ids, name: str, weight: Literal["broken", "doubtful"]) -> IdProblem:
    return IdProblem("duplicate-id", ids.side, ids.repeats, f"in {name} more than once", weight)


def summary(problem: IdProblem) -> str:
    """A problem's ids in one sentence, with the line of the first."""
    count, line = len(problem.indexes), problem.side.segments.id_span(problem.indexes[0])[0].line + 1
    first, *rest = (quote(_id(problem.side, index), 60) for index in problem.indexes[:_LISTED])
    listed = ", ".join([f"{first} (line {line})", *rest, *(["…"] if count > _LISTED else [])])
    said = f"{plural(count, 'id')} {'is' if count == 1 else 'are'} {problem.what}: {listed}."
    return (
        f"{said} {'It is' if count == 1 else 'They are'} left out." if problem.weight == "skipped" else said
    )


def id_findings(sides: Sides, problem: IdProblem, most: int | None) -> Iterator[FileFinding]:
    """A finding for each of a problem's ids; past `most`, one more that sums them all up."""
    if problem.weight == "skipped":
        return
    severity: Literal["error", "warning"] = "error" if problem.weight == "broken" else "warning"
    side = problem.side
    for index in problem.indexes[:most]:
        identity = _id(side, index)
        finding = Finding(
            problem.code, severity, f"The id {quote(identity, 80)} is {problem.what}.", subject=identity
        )
        if side is sides.hypothesis:
            yield index, finding._replace(span=side.segments.id_span(index))
        elif side in sides.references:
            yield (
                None,
                finding._replace(related=Related(sides.references.index(side), 0, 0, "its segment", index)),
            )
        else:
            yield None, finding
    if most is not None and len(problem.indexes) > most:
        yield None, Finding(problem.code, severity, f"{summary(problem)} `hypref check` lists them all.")


def _id(side: Side, index: int) -> str:
    return side.segments.id(index) or ("" if side.segments.ids is not None else str(index))
