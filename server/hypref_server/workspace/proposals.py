"""What a reviewer can accept or reject with a key: imported suggestions, and the checks' findings."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from hypref_server.annotations.listing import Placed
from hypref_server.annotations.suggestions import judgement_of, standing
from hypref_server.checks.base import FileFinding, Finding
from hypref_server.checks.file_check import SEGMENT_END
from hypref_server.errors import InputError
from hypref_server.files.document import Place
from hypref_server.steps import Steps
from hypref_server.views.findings.finding_reports import finding_places
from hypref_server.workspace.draft import Draft

Rank = tuple[float, int, int, str]  # the standing, the segment and the id


class Proposal(NamedTuple):
    """A suggestion or a finding, with what it would be as an annotation."""

    id: str
    segment: int
    start: Place
    end: Place
    category: str
    severity: str
    about: Placed | Finding

    @property
    def rank(self) -> Rank:
        # A segment's proposals keep their order while it is edited, which their places would not.
        return *standing(self.about.confidence, self.severity), self.segment, self.id


def proposals_on(draft: Draft, index: int, start: int = 0, end: int = SEGMENT_END) -> list[Proposal]:
    """A segment's suggestions, and its findings between these offsets that are no annotations yet."""
    suggested = [_suggested(each) for each in draft.review.pending() if each.segment == index]
    near = (each for each in draft.dismissible(index) if each.start <= end and start <= each.end)
    return [*suggested, *_found(draft, ((index, finding) for finding in near))]


def proposal_at(draft: Draft, place: Place, identity: str | None) -> Proposal:
    """The proposal of this id, or else the narrowest at the cursor, or else the only one of its segment."""
    cursor = draft.cursor_at(place, in_record=True)
    own = proposals_on(draft, cursor.segment) if cursor else []
    if identity is not None:
        own = [each for each in own if each.id == identity]
    touched = [each for each in own if each.start <= place <= each.end]
    if touched:
        return min(touched, key=lambda each: (_width(each), each.rank))
    marks = draft.review.on_segment(cursor.segment) if cursor else ()
    if any(each.start and each.end and each.start <= place <= each.end for each in _errors(marks)):
        raise InputError("This has been annotated already.")
    if len(own) != 1:
        raise InputError(
            f"This line has {len(own)} suggestions and findings. Put the cursor on one."
            if own
            else "There is no suggestion or finding here."
        )
    return own[0]


def next_proposal(
    draft: Draft, after: Rank | None, backwards: bool
) -> Steps[tuple[Proposal, int, int] | None]:
    """The suggestion or likely error that follows the rank `after`, its number from 1, and their count."""
    survey = yield from draft.survey()
    likely = _found(draft, survey.findings.get("likely-error", ()))
    ranked = [*map(_suggested, draft.review.pending()), *likely]
    ranked.sort(key=lambda each: each.rank)
    ranks = [each.rank for each in ranked]
    if backwards:
        at = (bisect_left(ranks, after) if after else len(ranks)) - 1
    else:
        at = bisect_right(ranks, after) if after else 0
    return (ranked[at], at + 1, len(ranked)) if 0 <= at < len(ranked) else None


def _suggested(each: Placed) -> Proposal:
    start, end = each.start or Place(0, 0), each.end or Place(0, 0)
    return Proposal(each.id, each.segment or 0, start, end, each.category, each.severity, each)


def _found(draft: Draft, findings: Iterable[FileFinding]) -> Iterator[Proposal]:
    """Those of the findings that have no annotation yet."""
    for index, finding in findings:
        places = finding_places(draft.evaluation.sides.hypothesis.segments, index, finding)
        identity = f"{finding.code} {finding.start} {finding.subject}"
        found = Proposal(
            identity, index or 0, *places, *judgement_of(finding, draft.review.settings), finding
        )
        if not _is_annotated(draft, found, finding):
            yield found


def _errors(marks: Iterable[Placed]) -> list[Placed]:
    return [each for each in marks if each.state == "open" and not each.is_approval]


def _is_annotated(draft: Draft, found: Proposal, finding: Finding) -> bool:
    """Whether a finding has its annotation. A likely error needs none once any mark touches it."""

    def covers(mark: Placed) -> bool:
        if finding.code == "likely-error":
            return bool(mark.start and mark.end and mark.start < found.end and found.start < mark.end)
        is_its = draft.review.sidecar.records[mark.id].fields.get("finding") == list(finding.key)
        return is_its and (mark.start == found.start or finding.span is not None)

    return any(map(covers, _errors(draft.review.on_segment(found.segment))))


def _width(proposal: Proposal) -> tuple[int, int]:
    return proposal.end.line - proposal.start.line, proposal.end.column - proposal.start.column
