"""From a record's segment to its exact place and its state."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from rapidfuzz.distance import Indel

from hypref.text.words import ANCHOR_WORDS
from hypref_server import Json
from hypref_server.annotations.anchoring.fingerprints import fingerprint_at, read_fingerprints
from hypref_server.annotations.anchoring.likeness import is_same_text
from hypref_server.annotations.anchoring.spans import MappedSpan, gained_words, map_span
from hypref_server.annotations.mqm import OMISSION, REFERENCE_ERROR, SOURCE_ERROR, standard_name
from hypref_server.annotations.store.records import Record, SourceSpan
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.sides import Side
from hypref_server.errors import InputError
from hypref_server.files.document import Place
from hypref_server.formats import Role

PIECES = 3  # how many times a segment may have been split, on each side of its largest piece
_END = 2000  # characters
_PARTNERS: tuple[Role, ...] = ("reference", "source")


class Spot(NamedTuple):
    """Where a record stands: segments, and offsets in them. `last` may be the empty line after them all."""

    first: int
    start: int
    last: int
    end: int
    fixed: bool
    verified: bool = False  # a reviewer has confirmed the correction, in the text as it is now

    @property
    def segments(self) -> range:
        """The segments that the record is on, which is not one at whose start it ends."""
        return range(self.first, self.last + (self.end > 0 or self.last == self.first))


def locate(draft: Side, place: Place) -> tuple[int, int] | None:
    """The segment and offset at a place, also one in a source or reference that shares the draft's file."""
    if found := draft.segments.find(place):
        return found
    for segments in (side for role in _PARTNERS for _, side in draft.reading.own(role)):
        if other := segments.find(place):
            index = other[0]
            return index, 0 if place <= draft.segments.place(index, 0) else len(draft.segments.texts[index])
    return None


def selection(draft: Side, start: Place, end: Place) -> tuple[int, tuple[str, ...], tuple[int, int]]:
    """A range's first segment, the texts that it touches, and its offsets in them, joined by line ends."""
    start, end = sorted((start, end))
    texts = draft.segments.texts
    first, last = locate(draft, start) if min(start) >= 0 else None, locate(draft, end)
    is_whole_lines = end.column == 0 and start.line < end.line
    if first and not last and end.line >= len(draft.document.lines) - 1:  # it takes in the file's end
        last = (len(texts) - 1, len(texts[-1])) if draft.document.lines[-1] else (len(texts), 0)
    elif first and is_whole_lines and (not last or end < draft.segments.place(last[0], 0)):
        # Whole lines of a file that holds more than the texts: the last line end belongs to no segment.
        above = draft.segments.on_lines(range(start.line, end.line))
        last = (above[-1], len(texts[above[-1]])) if above else None
    _refuse_unread(draft, start, end)
    if not first or not last:
        line = (end if first else start).line + 1
        raise InputError(f"Line {line} holds no segment of the draft, so it cannot be annotated.")
    touched = (*texts[first[0] : last[0]], texts[last[0]] if last[1] or last[0] == first[0] else "")
    before_last = sum(len(text) + 1 for text in touched[:-1])
    return first[0], touched, (min(first[1], len(touched[0])), before_last + min(last[1], len(touched[-1])))


def _refuse_unread(side: Side, start: Place, end: Place) -> None:
    """Refuses a range on segments whose texts are older than their lines: it would mark other words."""
    if (error := side.reading.parse_error) and side.reading.unread:
        selected = side.segments.on_lines(range(start.line, end.line + 1))
        edited = side.segments.on_lines(side.reading.unread)
        if selected.start < edited.stop and edited.start < selected.stop:
            raise InputError(
                f"{side.path.name} does not parse, and this segment has been edited since it last did. "
                f"Mend line {error.place.line + 1} before you annotate it."
            )


def extent(
    texts: Sequence[str], index: int, old: Sequence[str], is_neighbour: Callable[[int], bool]
) -> range:
    """The segments that now hold the text of `old`, given one of them: more, if it was split."""
    whole = range(index, index + len(old))
    if tuple(texts[index : whole.stop]) == tuple(old):
        return whole
    near = [other for other in (index - 1, index + 1) if 0 <= other < len(texts)]
    if len(old) == 1 and all(map(is_neighbour, near)):
        return range(index, index + 1)
    text = "\n".join(old)

    def cost(end: slice, segments: range) -> tuple[int, int]:
        """How badly these segments fit. Only one end is compared, however long the text is."""
        distance = Indel.distance(*map(ANCHOR_WORDS.split, (text[end], joined(texts, segments)[end])))
        return distance, abs(len(segments) - len(old))

    def free(others: range) -> list[int]:
        taken = (n for n, other in enumerate(others) if not 0 <= other < len(texts) or is_neighbour(other))
        return list(others[: next(taken, len(others))])

    lasts = free(range(index + 1, whole.stop + PIECES))
    # Of a long selection, only ends near the old one, or near the last that there can be, are worth a try.
    stop = min(
        (range(index, last + 1) for last in [index, *lasts[-2 * PIECES - 1 :]]),
        key=partial(cost, slice(-_END, None)),
    ).stop
    firsts = free(range(index - 1, index - PIECES - 1, -1))
    return min((range(first, stop) for first in [index, *firsts]), key=partial(cost, slice(_END)))


def joined(texts: Sequence[str], segments: range) -> str:
    return "\n".join(texts[segments.start : segments.stop])


def place_record(record: Record, segments: range, evaluation: Evaluation) -> Spot:
    texts = evaluation.sides.hypothesis.segments.texts
    if record.dismissal:
        return Spot(segments.start, 0, segments.start, 0, False)
    line_ends = len(record.anchor.held) - len(record.anchor.body)
    mapped = _map_row if "wmt" in record.fields and not record.fields.get("verbatim") else _map
    start, end, fixed = mapped(record, joined(texts, segments) + "\n" * line_ends)
    if fixed and evaluation.sides.hypothesis.recut:  # a new cut may have given its words to a neighbour
        wider = range(max(0, segments.start - 1), min(segments.stop + 1, len(texts)))
        if not line_ends and not (found := mapped(record, joined(texts, wider))).changed:
            (start, end, fixed), segments = found, wider
    segments = range(segments.start, segments.stop + line_ends)
    first, last = _segment_at(texts, segments, start), _segment_at(texts, segments, end)
    if first[0] == len(texts):
        first = len(texts) - 1, len(texts[-1])
    if record.about:
        fixed = _partner_corrected(record, first[0], evaluation)
    spot = Spot(*first, *last, fixed)
    if fixed and record.verified is not None:
        now = corrected_text(record, spot, evaluation)
        return spot._replace(verified=is_same_text(str(record.verified), now))
    return spot


def corrected_text(record: Record, spot: Spot, evaluation: Evaluation) -> str:
    """The text in which an error is put right: that of its segments, or of the partners that it blames."""
    blamed = partner_texts(evaluation, spot.first, record.category) if record.about else ()
    return "\n".join(blamed) or joined(evaluation.sides.hypothesis.segments.texts, spot.segments)


def source_selection(evaluation: Evaluation, start: Place, end: Place) -> tuple[int, SourceSpan] | None:
    """The draft's segment, and the span of its source, that a range of the source's file marks, if any."""
    source = evaluation.sides.source
    first, last = (source.segments.find(place) if source else None for place in sorted((start, end)))
    if not (source and first and last) or first[0] != last[0] or first == last:
        return None
    _refuse_unread(source, *sorted((start, end)))
    index = evaluation.matching.hypothesis_index(source, first[0])
    marked = SourceSpan(source.segments.texts[first[0]][first[1] : last[1]], first[1], last[1])
    return (index, marked) if index is not None and marked.text else None


def partner_texts(evaluation: Evaluation, index: int, category: str) -> list[str]:
    """The references or the source of a segment, if this category blames them."""
    return [
        side.segments.texts[partner]
        for side in _blamed_sides(evaluation, category)
        if (partner := evaluation.matching.partner_index(side, index)) is not None
    ]


def with_subject(evaluation: Evaluation, fields: Json, index: int | None) -> Json:
    """An annotation's fields, with the text of the reference or the source if the error is there."""
    about = [] if index is None else partner_texts(evaluation, index, fields["category"])
    return {key: value for key, value in fields.items() if key != "about"} | (
        {"about": about} if about else {}
    )


def _blamed_sides(evaluation: Evaluation, category: str) -> list[Side]:
    sides = evaluation.sides
    blamed = {REFERENCE_ERROR: sides.references, SOURCE_ERROR: (sides.source,)}
    return [side for side in blamed.get(standard_name(category), ()) if side and side is not sides.hypothesis]


def _partner_corrected(record: Record, index: int, evaluation: Evaluation) -> bool:
    """Whether the blamed reference or source has been corrected, and not just added to or paired anew."""
    old, now = set(map(str, record.about)), set(partner_texts(evaluation, index, record.category))
    sides = _blamed_sides(evaluation, record.category)
    if not sides or (now and (now <= old or old <= now)):
        return False
    is_source = standard_name(record.category) == SOURCE_ERROR
    around = read_fingerprints(record.anchor.source if is_source else record.anchor.reference)
    first = sides[0].segments.texts

    def support(at: int) -> int:
        return sum(fingerprint_at(first, at + step) == value for step, value in around.items() if step)

    def holds(side: Side) -> bool:
        """Whether a side still has the blamed text, and not just a copy away from the old neighbours."""
        copies = [at for at, text in enumerate(side.segments.texts) if text in old]
        places = {record.anchor.index, evaluation.matching.partner_index(side, index) or 0}
        others = [at for at in places if fingerprint_at(first, at) not in around.values()]
        return bool(copies) and max(map(support, copies)) >= max(map(support, others), default=0)

    return sum(map(holds, sides)) < min(len(old), len(sides))


def _map_row(record: Record, new: str) -> MappedSpan:
    """Maps an imported row's span. Rating tools pad its text with spaces, and raters mark them too."""
    old, text = record.anchor.text, new.strip()
    if old == new or not old.strip():
        return _map(record, new)
    head, tail = old[: len(old) - len(old.lstrip())], old[len(old.rstrip()) :]
    found, shift = _map(record, head + text + tail), len(new) - len(new.lstrip()) - len(head)
    start, end = (min(max(edge + shift, 0), len(new)) for edge in found[:2])
    return MappedSpan(start, end, found.changed)


def _map(record: Record, new: str) -> MappedSpan:
    old, category = record.anchor.text, standard_name(record.category)
    start, end = record.span or (0, 0)
    if old == new:
        return MappedSpan(start, end, False)
    if record.is_approval and end - start == len(old):
        return MappedSpan(0, len(new), not is_same_text(old, new))
    found = map_span(old, start, end, new, additions_count=category == OMISSION)
    if category in (REFERENCE_ERROR, SOURCE_ERROR):
        return found._replace(changed=False)
    if category == OMISSION and end == 0:  # at the start of its segment, it does not say where
        return found._replace(changed=found.changed or gained_words(old, new))
    is_about_all = record.is_approval or record.span is None
    return found._replace(changed=not is_same_text(old, new)) if is_about_all else found


def _segment_at(texts: Sequence[str], segments: range, offset: int) -> tuple[int, int]:
    for index in segments[:-1]:
        if offset <= len(texts[index]):
            return index, offset
        offset -= len(texts[index]) + 1
    return segments[-1], offset
