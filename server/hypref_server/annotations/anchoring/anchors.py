"""Anchors: the evidence that is noted when an annotation is made, and what it says of a segment now."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from rapidfuzz import fuzz

from hypref_server.annotations.anchoring.fingerprints import (
    NOTHING,
    Fingerprints,
    fingerprint,
    fingerprint_at,
    read_fingerprints,
    write_fingerprints,
)
from hypref_server.annotations.anchoring.likeness import (
    EXCERPT_END,
    UNRELATED,
    edit_likeness,
    excerpt,
    is_distinctive,
    likeness,
    nearest_texts,
)
from hypref_server.annotations.store.records import Anchor
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.matching import Matching
from hypref_server.engine.sides import Side, Sides
from hypref_server.files.long_text import Held, hold

RADIUS = 3  # neighbours on each side whose fingerprints are kept
EXCERPTS = 2  # and those of which an excerpt is kept
SEARCHED = 300  # segments on each side among which a similar text is looked for
DRIFT = 8  # and those that are all given a closer look
_STEPS = [step for step in range(-RADIUS, RADIUS + 1) if step]
_NEIGHBOUR_WEIGHTS = (0.5, 0.3, 0.2)  # the nearest first
_SLIP = 30  # how far off a reference is looked for that fits a segment better than its partner does
_LONGEST_SOUGHT = 800  # characters, for a rough search within a segment
REACH = DRIFT + RADIUS  # how far from a segment the evidence about it lies


def make_anchor(evaluation: Evaluation, index: int, texts: tuple[Held, ...]) -> Anchor:
    """The anchor of a record on `texts`, the first of which is segment `index` of the draft."""
    evaluation.pairing.finish()  # what is stored for good must not rest on a guess
    segments = evaluation.sides.hypothesis.segments
    draft, near = segments.texts, range(1, EXCERPTS + 1)
    partners = {
        name: _around(side.segments.texts, partner)
        for name, side in partner_sides(evaluation.sides).items()
        if (partner := evaluation.matching.partner_index(side, index)) is not None
    }
    return Anchor(
        index,
        tuple(map(hold, texts)),
        id=segments.id(index),
        total=len(draft),
        rival=_rival(draft, index, str(texts[0])),
        draft=_around(draft, index),
        source=partners.get("source", ""),
        reference=partners.get("reference", ""),
        before=tuple(excerpt(draft[index - step]) for step in near if index - step >= 0),
        after=tuple(excerpt(draft[index + step]) for step in near if index + step < len(draft)),
    )


def partner_sides(sides: Sides) -> dict[str, Side]:
    """The source and the first reference, but not a draft that only stands in as its own reference."""
    named = {"source": sides.source, "reference": next(iter(sides.references), None)}
    return {name: side for name, side in named.items() if side and side is not sides.hypothesis}


def _rival(draft: Sequence[str], index: int, text: str) -> float:
    if draft.count(text) > (draft[index] == text):
        return 1.0
    others = nearest_texts(draft, range(index - SEARCHED, index + SEARCHED + 1), text, UNRELATED)
    others += range(max(0, index - DRIFT), min(index + DRIFT + 1, len(draft)))
    rival = max((likeness(text, draft[other]) for other in others if other != index), default=0.0)
    return min(0.99, round(rival, 2)) if rival > UNRELATED else 0.0


def _around(texts: Sequence[str], index: int) -> str:
    return write_fingerprints([fingerprint_at(texts, index + step) for step in range(-RADIUS, RADIUS + 1)])


class CurrentTexts(NamedTuple):
    """The draft and its partners as they are now. `partners` are keyed as the anchor's fields are."""

    draft: Fingerprints
    partners: Mapping[str, Fingerprints]
    matching: Matching
    ids: Mapping[str, list[int]]


class Evidence:
    """What one anchor's neighbours and partners say of any segment, which is given by its index."""

    def __init__(self, anchor: Anchor, current: CurrentTexts) -> None:
        self._anchor, self._current = anchor, current
        self._text, self._texts = anchor.texts[0], current.draft.texts
        # The old fingerprints, by their distance from the segment.
        self.around = read_fingerprints(anchor.draft) | {0: fingerprint(self._text)}
        stored = {"source": anchor.source, "reference": anchor.reference}
        self.partners = {name: old for name in current.partners if (old := read_fingerprints(stored[name]))}
        self._resemblances: dict[tuple[int, int], float] = {}

    def side(self, index: int, direction: int) -> float:
        """How far the segments on one side of this one are those that stood there, from 0 to 1."""
        support = 0.0
        for distance, weight in enumerate(_NEIGHBOUR_WEIGHTS, start=1):
            alike = self._resemblance(index + direction * distance, direction * distance)
            support += weight * (1 if alike == 1 else 0.7 * alike if alike > UNRELATED else 0)
        return support

    def partner_support(self, index: int) -> list[float]:
        """How far the source and the reference here, with their neighbours, are the old ones, from 0 to 1."""
        return [0.4 * own + 0.6 * others for own, others in self._partner_matches(index)] or [0.0]

    def partners_replaced(self, index: int) -> bool:
        """Whether this segment has a new source and a new reference among the old ones, and so is new."""
        return sum(not own and others > 0.5 for own, others in self._partner_matches(index)) == 2

    def is_neighbour(self, index: int) -> bool:
        """Whether this segment is one that stood near the anchor's, and so is no piece of it."""
        own = range(len(self._anchor.body))
        return any(self._resemblance(index, step) > 0.7 for step in _STEPS if step not in own)

    def displaced(self, index: int, alike: float) -> bool:
        """Whether this segment is rather an old neighbour, which is no longer where it would be."""
        own = max(0.55, alike, edit_likeness(excerpt(self._text), excerpt(self._texts[index])))
        for step in _STEPS:
            here = self._resemblance(index, step)
            margin = 0 if here == 1 else 0.1 if own > 0.55 else 0.02  # an excerpt is rough evidence
            if here - margin > own and here - margin > self._resemblance(index + step, step):
                return True
        return False

    def joined(self, index: int) -> bool:
        """Whether this segment holds the anchor's text, and that of an old neighbour beside it."""
        text, now = self._text.strip(), self._texts[index]
        if len(now) <= len(text) or self._current.draft.at(index) in self.around.values():
            return False
        own = _stretch_like(text, now)
        if own is None:
            return False
        head, tail = now[: own[0]][-2 * EXCERPT_END :], now[own[1] :][: 2 * EXCERPT_END]
        ends = [(old[-EXCERPT_END:], head) for old in self._anchor.before[:1]]
        ends += [(old[:EXCERPT_END], tail) for old in self._anchor.after[:1]]
        return any(_stretch_like(old.strip(), beside) for old, beside in ends)

    def passed_by_neighbours(self, index: int) -> bool:
        """Whether those that stood before it now reach past this place, or those that stood after it do."""
        return any(
            self.side(index - direction * distance, direction) > max(0.25, self.side(index, direction))
            for direction in (-1, 1)
            for distance in range(1, DRIFT + 1)
        )

    def out_of_step(self, index: int) -> bool:
        """Whether the draft has slipped here, so that a segment's partner says nothing about it."""
        reference = self._current.partners.get("reference")
        there = self._current.matching.partner_index(reference.side, index) if reference else None
        if reference is None or there is None:
            return False
        slipped = 0
        for step in (-2, -1, 0, 1, 2):
            if 0 <= index + step < len(self._texts) and 0 <= there + step < len(reference.texts):
                text = self._texts[index + step]
                fit = likeness(text, reference.texts[there + step])
                others = nearest_texts(reference.texts, range(there - _SLIP, there + _SLIP + 1), text, 0.25)
                best = max((likeness(text, reference.texts[other]) for other in others), default=0.0)
                slipped += (1 + (step == 0)) * (1 if best > max(0.5, fit + 0.12) else -(fit > UNRELATED))
        return slipped >= 2

    def _resemblance(self, index: int, step: int) -> float:
        """How like this segment is to the one that stood `step` from the anchor's: 1 only if the same."""
        alike = self._resemblances.get((index, step))
        if alike is None:
            excerpts = self._anchor.before if step < 0 else self._anchor.after
            alike = float(self._current.draft.at(index) == self.around.get(step))
            if alike and not 0 <= index < len(self._texts):  # the end of the file must be just as far away
                inward = 1 if index < 0 else -1
                beyond = -1 - index if index < 0 else index - len(self._texts)
                edge = step + inward * beyond
                alike = float(self.around.get(edge) == NOTHING != self.around.get(edge + inward))
            if not alike and abs(step) <= len(excerpts) and 0 <= index < len(self._texts):
                alike = min(0.99, edit_likeness(excerpts[abs(step) - 1], excerpt(self._texts[index])))
            self._resemblances[index, step] = alike
        return alike

    def _partner_matches(self, index: int) -> Iterator[tuple[bool, float]]:
        """For each partner: whether it is the old one, and what share of its neighbours are."""
        for name, around in self.partners.items():
            partner = self._current.partners[name]
            there = self._current.matching.partner_index(partner.side, index)
            if there is not None:
                others = sum(partner.at(there + step) == old for step, old in around.items() if step)
                yield partner.at(there) == around[0], others / max(1, len(around) - 1)


def _stretch_like(part: str, text: str) -> tuple[int, int] | None:
    """Where `text` holds `part`: as it is or, unless it is short or very long, lightly edited."""
    if part and part in text:
        return text.index(part), text.index(part) + len(part)
    if not is_distinctive(part) or not len(part) <= len(text) <= _LONGEST_SOUGHT:
        return None
    found = fuzz.partial_ratio_alignment(part, text, score_cutoff=75)
    return (found.dest_start, found.dest_end) if found else None
