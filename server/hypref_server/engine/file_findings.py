"""What there is to say about a pair as a whole."""

from collections.abc import Iterator

from hypref.text.excerpts import plural
from hypref_server.engine.gap import Gap
from hypref_server.engine.matching import Matching
from hypref_server.engine.sides import Sides
from hypref_server.findings.model import Finding, Related

# A finding and the hypothesis segment that it stands on; None for the top of the file.
FileFinding = tuple[int | None, Finding]


def line_count_finding(sides: Sides, matching: Matching, drafting: bool) -> FileFinding | None:
    """One for all references. While `drafting`, a hypothesis that only stops early is work in progress."""
    unequal = [(number, gap) for number, gap in enumerate(matching.gaps) if gap.surplus]
    if not unequal:
        return None
    number, gap = min(unequal, key=lambda item: item[1].stops_early)
    reference = sides.references[number]
    own_name, other_name = sides.name(sides.hypothesis), sides.name(reference)
    segment = min(gap.at, matching.count - 1) if matching.count else None
    length = 0 if segment is None else len(sides.hypothesis.segments.texts[segment])
    there = min(gap.at, gap.counts[1] - 1)
    related = (
        Related(number, 0, len(reference.segments.texts[there]), "where they part", there)
        if there >= 0
        else None
    )

    if gap.stops_early and drafting:
        message = f"Work in progress: {gap.counts[0]} of the {plural(gap.counts[1], 'line')} of {other_name}."
        return segment, Finding("line-count", "information", message, length, length, related)
    message = (
        f"{own_name} has {plural(gap.counts[0], 'line')} and {other_name} has {gap.counts[1]}. "
        f"They part at line {gap.at + 1}: {_unpaired(gap, own_name, other_name)}."
    )
    return segment, Finding("line-count", "error", message, 0, length, related)


def _unpaired(gap: Gap, own_name: str, other_name: str) -> str:
    longer, shorter = (own_name, other_name) if gap.surplus > 0 else (other_name, own_name)
    if gap.at == min(gap.counts):
        return f"{shorter} ends before it"
    first, last = gap.at + 1, gap.at + abs(gap.surplus)
    return (
        f"that line of {longer} has no partner"
        if first == last
        else f"lines {first} to {last} of {longer} have no partner"
    )


def source_finding(sides: Sides, matching: Matching) -> FileFinding | None:
    if sides.source_problem:
        return None, Finding("unreadable", "warning", f"{sides.source_problem} The source is left out.")
    if sides.source is None or matching.source_fits or not matching.complete:
        return None
    message = (
        f"{sides.name(sides.source)} has {plural(len(sides.source.segments.texts), 'line')} and "
        f"{sides.name(sides.hypothesis)} has {matching.count}, so the source is left out."
    )
    return None, Finding("line-count", "warning", message)


def carriage_return_notices(sides: Sides) -> Iterator[str]:
    for side in sides:
        if found := side.document.carriage_returns:
            yield (
                f"{sides.name(side)} has a lone carriage return (CR) inside line {found[0].line + 1}. "
                "It counts as a space, though some editors start a new line there."
            )
