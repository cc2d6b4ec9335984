"""What there is to say about a pair as a whole: its lengths, its ids and how its files were read."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from hypref.scorer import Scorer
from hypref.text.excerpts import first_few, in_words, plural, quote
from hypref_server.checks.base import FileFinding, Finding, Related
from hypref_server.engine.joins.by_id import Ids, Join, are_named
from hypref_server.engine.joins.gap import Gap
from hypref_server.engine.matching import Matching
from hypref_server.engine.sides import Side, Sides
from hypref_server.files.document import Place
from hypref_server.project.settings.schema import Settings

NO_SCORES = "There is no reference, so there are checks but no scores."
NO_LIKELY_ERRORS = (
    "`likely-error` marks nothing in a draft that has no reference and no peers. Name either, or add "
    "`coverage` to `metrics`, so that a model compares it with its source."
)
RESEGMENT_ADVICE = (
    " As wholes the texts match, so they may only be cut differently: "
    "add --resegment, or set resegment = true."
)


def line_count_finding(sides: Sides, matching: Matching, drafting: bool) -> FileFinding | None:
    """The one `line-count` finding. While `drafting`, a draft that stops early is work in progress."""
    unequal = [(partner, gap) for partner, gap in matching.gaps.items() if gap.surplus]
    if not unequal:
        return None
    partner, gap = min(unequal, key=lambda item: item[1].stops_early)
    own_name, other_name = sides.name(sides.hypothesis), sides.name(partner)
    unit = "line" if sides.hypothesis.reading.traits.plain and partner.reading.traits.plain else "segment"
    segment = min(gap.at, matching.count - 1) if matching.count else None
    length = 0 if segment is None else len(sides.hypothesis.segments.texts[segment])
    there, related = min(gap.at, gap.counts[1] - 1), None
    if there >= 0 and partner in sides.references:
        number = sides.references.index(partner)
        related = Related(number, 0, len(partner.segments.texts[there]), "where they part", there)

    is_cut_otherwise = partner is sides.primary_side and bool(sides.references) and gap.is_cut_otherwise()
    if gap.stops_early and drafting and not is_cut_otherwise:
        message = f"Work in progress: {gap.counts[0]} of the {plural(gap.counts[1], unit)} of {other_name}."
        return segment, Finding("line-count", "information", message, length, length, related)
    message = (
        f"{own_name} has {plural(gap.counts[0], unit)} and {other_name} has {gap.counts[1]}. "
        f"They part at {unit} {gap.at + 1}: {_unpaired(gap, own_name, other_name, unit)}."
    )
    message += RESEGMENT_ADVICE * (is_cut_otherwise and not sides.hypothesis.recut)
    return segment, Finding("line-count", "error", message, 0, length, related)


def _unpaired(gap: Gap, own_name: str, other_name: str, unit: str) -> str:
    longer, shorter = (own_name, other_name) if gap.surplus > 0 else (other_name, own_name)
    if gap.at == min(gap.counts):
        return f"{shorter} ends before it"
    first, last = gap.at + 1, gap.at + abs(gap.surplus)
    if first == last:
        return f"that {unit} of {longer} has no partner"
    return f"{unit}s {first} to {last} of {longer} have no partner"


def source_finding(sides: Sides, matching: Matching) -> FileFinding | None:
    if sides.source_problem:
        return None, Finding("unreadable", "warning", f"{sides.source_problem} The source is left out.")
    if sides.source is None or matching.source_fits or matching.has_gap:
        return None
    message = (
        f"{sides.name(sides.source)} has {plural(len(sides.source.segments.texts), 'line')} and "
        f"{sides.name(sides.hypothesis)} has {matching.count}, so the source is left out."
    )
    return None, Finding("line-count", "warning", message)


def left_out_notices(sides: Sides, matching: Matching) -> Iterator[str]:
    yield from sides.left_out
    if (join := matching.time_join) and any(join.unpaired):
        own, theirs = (plural(count, "cue") for count in join.unpaired)
        yield (
            f"Not checked against each other, since their times do not match: {own} of "
            f"{sides.name(sides.hypothesis)} and {theirs} of {sides.name(join.source)}."
        )
    for peer in () if matching.has_gap else sides.peers:
        if not matching.fits(peer):
            yield (
                f"{sides.name(peer)} has {plural(len(peer.segments.texts), 'segment')} and "
                f"{sides.name(sides.hypothesis)} has {matching.count}. That peer is left out."
            )


def parse_error_findings(sides: Sides) -> Iterator[FileFinding]:
    """A finding for each file that is half typed. The hypothesis's is marked at the parse error."""
    for side in {side.document: side for side in sides.files() if side.reading.parse_error}.values():
        place, cause = side.reading.parse_error or (Place(0, 0), "")
        message = (
            f"{sides.name(side)}, line {place.line + 1}: {cause.rstrip('.')}. "
            "Until that is mended, the results are the last good ones."
        )
        span = (place, place) if side.document is sides.hypothesis.document else None
        yield None, Finding("unreadable", "error", message, span=span)


def reading_notices(sides: Sides) -> Iterator[str]:
    yield from sides.remarks
    for side in sides.files():
        yield from (f"{sides.name(side)}: {notice}" for notice in side.reading.notices)
        if found := side.document.carriage_returns:
            yield (
                f"{sides.name(side)} has a lone carriage return (CR) inside line {found[0].line + 1}. "
                "It counts as a space, though some editors start a new line there."
            )
    own = sides.hypothesis
    for side in sides.files():
        mixed = (side.segments.ids is None) != (own.segments.ids is None) and not are_named(side, own)
        in_order = side.reading.traits.in_plain_order or own.reading.traits.in_plain_order
        if mixed and side in sides.references and not in_order:
            lacking, keyed = (side, own) if side.segments.ids is None else (own, side)
            how = "in the order of the ids, which fits the texts, not " if side.id_order else ""
            paired = f"it is paired with {sides.name(keyed)} {how}by position"
            yield f"{sides.name(lacking)} has no ids, so {paired}."


def no_reference_notice(settings: Settings, scorer: Scorer) -> str | None:
    unchecked = [name for name in settings.checks.limited if name not in scorer.metrics]
    limits = f" The threshold on {in_words(unchecked)} cannot apply." if unchecked else ""
    if not scorer.metrics:
        return NO_SCORES + limits
    asked = settings.options.metrics if "metrics" in settings.given else unchecked
    lost = [name for name in asked if name not in scorer.metrics]
    return f"There is no reference, so there is no {', '.join(lost)}.{limits}" if lost else None


_LISTED = 5  # ids in a summary
_Weight = Literal["broken", "doubtful", "skipped"]


class IdProblem(NamedTuple):
    """The segments of one side that share a problem."""

    code: Literal["missing-id", "duplicate-id"]
    side: Side
    indexes: Sequence[int]
    what: str  # follows an id, or a list of them
    weight: _Weight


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
    unknown: _Weight = "skipped" if skipping else "broken"
    unanswered: _Weight = "skipped" if subset else "broken"
    for side, join in joins.items():
        name = sides.name(side)
        problems += [
            _repeats(join.other, name, "broken"),
            IdProblem("missing-id", own, join.unknown, f"in {own_name} but not in {name}", unknown),
            IdProblem("missing-id", side, join.unanswered, f"in {name} but not in {own_name}", unanswered),
        ]
    return [problem for problem in problems if problem.indexes]


def unknown_recordings(sides: Sides, settings: Settings, most: int | None) -> Iterator[FileFinding]:
    """A finding on each recording or document of a resegmented hypothesis that the reference lacks."""
    if (recut := sides.hypothesis.recut) is None:
        return
    own, other = sides.name(sides.hypothesis), sides.name(recut.reference)
    may_skip = settings.missing_ids == "skip" and any(each.written for each in recut.stretches.shared)
    for name, index in [] if may_skip else list(recut.stretches.unknown.items())[:most]:
        message = f"The recording {quote(name, 80)} is in {own} but not in {other}."
        message = message if name else f"{other} has no segments to fit {own} to."
        yield None, Finding("missing-id", "error", message, subject=name, span=recut.written.span(index))


def recording_notices(sides: Sides, settings: Settings) -> Iterator[str]:
    """What becomes of the recordings or documents that only one side of a resegmented pair has."""
    if (recut := sides.hypothesis.recut) is None:
        return
    _, unknown, silent = recut.stretches
    skipped = list(unknown) if settings.missing_ids == "skip" else []
    for side, names, outcome in (
        (recut.reference, silent, "Those words count as deleted"),
        (sides.hypothesis, skipped, "Those words are left out"),
    ):
        if any(names):
            listed = first_few((quote(name, 60) for name in names), _LISTED)
            yield f"Only {sides.name(side)} has the recording{'s' * (len(names) > 1)} {listed}. {outcome}."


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


def _repeats(ids: Ids, name: str, weight: _Weight) -> IdProblem:
    return IdProblem("duplicate-id", ids.side, ids.repeats, f"in {name} more than once", weight)


def id_summary(problem: IdProblem) -> str:
    """A problem's ids in one sentence, with the line of the first."""
    count, line = len(problem.indexes), problem.side.segments.id_span(problem.indexes[0])[0].line + 1
    first, *rest = (quote(_id(problem.side, index), 60) for index in problem.indexes[: _LISTED + 1])
    listed = first_few([f"{first} (line {line})", *rest], _LISTED)
    said = f"{plural(count, 'id')} {'is' if count == 1 else 'are'} {problem.what}: {listed}."
    left_out = f" {'It is' if count == 1 else 'They are'} left out."
    return said + left_out if problem.weight == "skipped" else said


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
            related = Related(sides.references.index(side), 0, 0, "its segment", index)
            yield None, finding._replace(related=related)
        else:
            yield None, finding
    if most is not None and len(problem.indexes) > most:
        yield None, Finding(problem.code, severity, f"{id_summary(problem)} `hypref check` lists them all.")


def _id(side: Side, index: int) -> str:
    return side.segments.id(index) or ("" if side.segments.ids is not None else str(index))
