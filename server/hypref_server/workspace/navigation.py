"""Where to go from a place: to the same word or segment in another file, or to the next line to review."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from hypref.metrics.base import Attachment
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.explaining import counterpart, links_to_source, reasons_for
from hypref_server.engine.sides import Side, Sides
from hypref_server.files.document import Document, Place
from hypref_server.steps import Steps
from hypref_server.workspace.draft import Cursor, Draft
from hypref_server.workspace.workspace import Workspace

PlaceIn = Callable[[Document], Place]  # an editor's position, whose columns depend on the document's text


class Jump(NamedTuple):
    """A jump from a word to the one that stands for it in a segment on the other side."""

    side: Side
    segment: int
    find: Callable[[], tuple[int, int]]  # the word's offsets in that segment; a thread may call it
    is_long: bool


def jumps_to_reference(cursor: Cursor) -> Iterator[Jump]:
    draft, index, offset = cursor
    if texts := draft.compared_texts(index):
        closest = reasons_for(draft.evaluation, texts).alignment().reference
        yield from _jump(draft.evaluation, index, closest, offset, from_reference=False)


def jumps_to_source(cursor: Cursor) -> Iterator[Jump]:
    """The jumps from a word of a draft to the source's words that it renders."""
    draft, index, offset = cursor
    links = links_to_source(draft.evaluation, index)
    if links and (found := _source_segment(draft.evaluation, index, links.source)):
        yield from _linked_jumps(*found, links.rendered(offset))


def _source_sides(sides: Sides) -> Iterator[Side]:
    """The sides from which `coverage` may have a segment's source."""
    own = sides.attachments.get(Attachment("coverage.source"))
    return filter(None, (own, sides.source_locale, sides.source))


def _source_segment(evaluation: Evaluation, index: int, source: str) -> tuple[Side, int] | None:
    """Where the source stands that a segment is linked to."""
    for side in _source_sides(evaluation.sides):
        there, texts = evaluation.matching.partner_index(side, index), side.segments.texts
        if there is not None and there < len(texts) and texts[there] == source:
            return side, there
    return None


def _linked_jumps(side: Side, segment: int, spans: Iterable[tuple[int, int]]) -> Iterator[Jump]:
    return (Jump(side, segment, partial(_known, span), is_long=False) for span in spans)


def _known(span: tuple[int, int]) -> tuple[int, int]:
    return span


def jumps_from_source(workspace: Workspace, path: Path, place_in: PlaceIn) -> Iterator[Jump]:
    """The jumps from a word of a source to the words that render it, in the drafts that are open."""
    for evaluation in filter(None, (session.evaluation for session in workspace.sessions.values())):
        for side in _source_sides(evaluation.sides):
            found = side.segments.find(place_in(side.document)) if side.path == path else None
            index = evaluation.matching.hypothesis_index(side, found[0]) if found else None
            if found is None or index is None or (links := links_to_source(evaluation, index)) is None:
                continue
            if _source_segment(evaluation, index, links.source) == (side, found[0]):
                yield from _linked_jumps(evaluation.sides.hypothesis, index, links.rendering(found[1]))


def jumps_to_hypotheses(workspace: Workspace, path: Path, place_in: PlaceIn) -> Iterator[Jump]:
    """The jumps from a word of a reference, which may stand in a hypothesis's own file."""
    pairs = [pair for pair in workspace.pairs_of(path) if path in (pair.hypothesis, *pair.references)]
    # The hypotheses that are open are the ones that the user is working on.
    opened = [session.evaluation for pair in pairs if (session := workspace.session(pair.hypothesis))]
    for evaluation in filter(None, opened or map(workspace.open_unscored, pairs)):
        for number, side in enumerate(evaluation.sides.references):
            found = side.segments.find(place_in(side.document)) if side.path == path else None
            index = evaluation.matching.hypothesis_index(side, found[0]) if found else None
            if found and index is not None:
                yield from _jump(evaluation, index, number, found[1], from_reference=True)


def _jump(
    evaluation: Evaluation, index: int, number: int, offset: int, from_reference: bool
) -> Iterator[Jump]:
    reference = evaluation.sides.references[number]
    texts, there = evaluation.matching.texts(index), evaluation.matching.partner_index(reference, index)
    if texts and there is not None:
        both = texts.hypothesis, texts.references[number]
        target = (evaluation.sides.hypothesis, index) if from_reference else (reference, there)
        find = partial(counterpart, evaluation.scorer, *both, offset, from_reference)
        yield Jump(*target, find, texts.is_long)


def same_segments(workspace: Workspace, path: Path | None, place_in: PlaceIn) -> list[tuple[Side, int]]:
    """The segment at a place, in each other file of the open pairs that this file is in."""
    found = {}
    for evaluation in filter(None, (session.evaluation for session in workspace.sessions.values())):
        own = next((side for side in evaluation.sides if side.path == path), None)
        here = own.segments.find(place_in(own.document)) if own else None
        index = evaluation.matching.hypothesis_index(own, here[0]) if own and here else None
        for side in (side for side in evaluation.sides if side.path != path):
            if index is not None and (there := evaluation.matching.partner_index(side, index)) is not None:
                found[side.path] = side, there
    return list(found.values())


def next_unreviewed(draft: Draft, place: Place, backwards: bool) -> int | None:
    """The nearest segment that is not reviewed."""
    return next((index for index in _round(draft, place, backwards) if not draft.review.is_done(index)), None)


def next_change(
    draft: Draft, place: Place, backwards: bool, unreviewed: bool
) -> Steps[tuple[int, int, int] | None]:
    """The nearest segment that differs from the earlier version, its number among those, and their count."""
    revision = yield from draft.find_changes()
    numbers = {index: number for number, index in enumerate(revision.stops() if revision else (), start=1)}
    stops = (index for index in _round(draft, place, backwards) if index in numbers)
    found = next((index for index in stops if not (unreviewed and draft.review.is_done(index))), None)
    return None if found is None else (found, numbers[found], len(numbers))


def _round(draft: Draft, place: Place, backwards: bool) -> Iterable[int]:
    """All segments from a place on, going round the file's end; the one at `place` comes last."""
    count = draft.evaluation.matching.count
    if cursor := draft.cursor_at(place, in_record=True):
        start = min(cursor.segment, count)
    else:  # between two segments, as on a line of markup
        start = bisect_left(range(count), place, key=lambda index: draft.place(index, 0)) - (not backwards)
    if backwards:
        return chain(reversed(range(start)), reversed(range(start, count)))
    return chain(range(start + 1, count), range(min(start + 1, count)))


class CostlyLine(NamedTuple):
    """A segment's standing among those that need word edits."""

    segment: int
    edits: int
    rank: int  # from 1
    of: int


def next_costliest(draft: Draft, after: tuple[int, int] | None, backwards: bool) -> Steps[CostlyLine | None]:
    """The next segment by its word edits.

    `after` has the negated edits and the index that the last one had, since correcting it moves it far down.
    """

    def standing(index: int) -> tuple[int, int]:
        return -draft.evaluation.edits(index), index

    ranking = (yield from draft.survey()).costliest
    if backwards:  # to look again, so reviewed lines count too
        ranks: Iterable[int] = reversed(range(bisect_left(ranking, after, key=standing) if after else 0))
    else:
        start = bisect_right(ranking, after, key=standing) if after else 0
        ranks = (rank for rank in range(start, len(ranking)) if not draft.review.is_done(ranking[rank]))
    lines = (CostlyLine(ranking[rank], -standing(ranking[rank])[0], rank + 1, len(ranking)) for rank in ranks)
    return next(lines, None)
