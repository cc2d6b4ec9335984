"""Finding an anchor's segment in the draft as it is now.

Each kind of evidence names a few candidates. They are scored, and the best must also beat the case that
the segment has been deleted. Nothing here knows how the text came to be as it is.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from hypref_server.annotations.anchoring import (
    RADIUS,
    SEARCHED,
    UNRELATED,
    excerpt,
    similar_segments,
    similarity,
)
from hypref_server.annotations.fingerprints import NOTHING, Fingerprints, fingerprint, read_fingerprints
from hypref_server.annotations.records import Anchor
from hypref_server.engine.matching import Matching

_NEIGHBOUR_WEIGHTS = (0.5, 0.3, 0.2)  # the nearest first
_HITS = 3  # of a text that occurs many times, how many on each side of the old position are candidates
_DRIFT = 8  # how far from a candidate the segment may be when the draft has slipped against its partners
_SLIP = 30  # how far off a reference line is looked for that fits a candidate better than its partner
_DISTINCTIVE = 20  # characters; a shorter text can come about twice by chance
_SUPPORT = 0.15  # of a side's neighbours; less is noise


class Scene(NamedTuple):
    """The current texts. `partners` are keyed as the anchor's fields are."""

    draft: Fingerprints
    partners: Mapping[str, Fingerprints]
    matching: Matching
    ids: Mapping[str, list[int]]


class _Candidate(NamedTuple):
    score: float
    nearness: int
    segment: int
    distinct: bool  # its text alone tells that it is the segment


class Search:
    """After `run`, the result can only change if a segment in `seen` does, or one gets a text in `wanted`."""

    def __init__(self, anchor: Anchor, scene: Scene) -> None:
        self._anchor, self._scene, self._texts = anchor, scene, scene.draft.texts
        self._text = anchor.texts[0]
        self._around = read_fingerprints(anchor.draft) | {0: fingerprint(self._text)}
        stored = {"source": anchor.source, "reference": anchor.reference}
        self._partners = {name: read_fingerprints(stored[name]) for name in scene.partners if stored[name]}
        self._visited: set[int] = set()
        self.wanted = [self._around[0]]
        self.searched_widely = False

    @property
    def seen(self) -> range:
        visited = self._visited
        return range(min(visited) - RADIUS - 1, max(visited) + RADIUS + 2) if visited else range(0)

    def run(self) -> int | None:
        anchor = self._anchor
        if anchor.id is not None and self._scene.ids:
            named = self._scene.ids.get(anchor.id, [])
            self._visited.update(named)
            return max(named, key=lambda i: (self._likeness(i), -abs(i - anchor.index)), default=None)
        copies = self._scene.draft.find(self._around[0], anchor.index, _HITS)
        self._visited.update(copies)
        if len(copies) == 1 and anchor.rival < 1 and self._partner_support(copies[0]) == 1:
            return copies[0]
        leads = {*copies, *self._leads()}
        best = self._best(leads)
        if best is None or not (best.distinct or best.score >= 6):
            self.searched_widely = True
            best = self._best({*leads, *self._further_leads()})
        return best.segment if best else None

    def is_neighbour(self, index: int) -> bool:
        """Whether this segment is one that stood near the anchor's, and so is no piece of it."""
        return self._neighbour_likeness(index, len(self._anchor.texts)) > 0.7

    def _leads(self) -> Iterator[int]:
        anchor, scene = self._anchor, self._scene
        yield from self._expected()
        for step in (-2, -1, 1, 2):
            if step in self._around:
                self.wanted.append(self._around[step])
                yield from (hit - step for hit in scene.draft.find(self._around[step], anchor.index, _HITS))

    def _expected(self) -> set[int]:
        """The old position, from the top and from the bottom, and where the partners now put it."""
        anchor, scene = self._anchor, self._scene
        places = {anchor.index, anchor.index + len(self._texts) - (anchor.total or len(self._texts))}
        for name, around in self._partners.items():
            partner = scene.partners[name]
            for step in (0, -1, 1):
                hits = [hit - step for hit in partner.find(around.get(step, NOTHING), anchor.index, _HITS)]
                for hit in (hit for hit in hits if hit >= 0):
                    matched = scene.matching.hypothesis_index(partner.side, hit)
                    places.add(hit if matched is None else matched)
                if len(hits) == 1:
                    break
        return places

    def _further_leads(self) -> Iterator[int]:
        searched = 0
        for place in sorted(self._expected()):
            yield from range(place - _DRIFT, place + _DRIFT + 1)
            among = range(max(searched, place - SEARCHED), place + SEARCHED + 1)
            searched = among.stop
            self._visited.update((among.start, among.stop))
            least = max(0.6, self._anchor.rival)
            yield from (index for index, _ in similar_segments(self._texts, among, self._text, least))

    def _best(self, leads: Iterable[int]) -> _Candidate | None:
        places = [index for index in leads if 0 <= index <= len(self._texts)]
        self._visited.update(places)
        candidates = [self._weigh(index) for index in places if index < len(self._texts)]
        deleted = max(map(self._closed_up, places), default=0.0)
        return max((c for c in candidates if c and (c.distinct or c.score > deleted)), default=None)

    def _weigh(self, index: int) -> _Candidate | None:
        anchor = self._anchor
        same = self._scene.draft.at(index) == self._around[0]
        likeness = 1.0 if same else self._likeness(index)
        if not same and self._neighbour_likeness(index, 1) > max(likeness, 0.55) and not self._joined(index):
            return None
        before, after = self._side_support(index, -1), self._side_support(index, 1)
        partners = self._partner_support(index)
        long = len(self._text) >= _DISTINCTIVE
        distinct = anchor.rival < 1 if same else likeness > max(0.6 if long else 0.75, anchor.rival + 0.1)
        if not distinct and not self._vouched_for(index, likeness, sorted((before, after)), partners):
            return None
        own = max(0.0, likeness - 0.3) / 0.7 * (5 if distinct else 1.5) + 4 * (same and distinct and long)
        home = (2 if len(self._texts) == anchor.total else 0.3) * (index == anchor.index)
        score = own + 2 * (before + after) + 2.5 * partners + home
        return _Candidate(score, -abs(index - anchor.index), index, distinct)

    def _vouched_for(self, index: int, likeness: float, sides: list[float], partners: float) -> bool:
        """Whether its surroundings speak for a segment whose own text does not."""
        if likeness > 0.5:
            return sides[1] >= 0.3 or sides[0] > _SUPPORT or partners >= 0.4
        if sides[0] > _SUPPORT:
            return not self._partners_replaced(index)
        return partners >= 0.4 and not self._out_of_step(index)

    def _likeness(self, index: int) -> float:
        """A piece of a split segment, or one that has been joined to another, still shares one end."""
        text, now = self._text, self._texts[index]
        whole, shorter = similarity(text, now), min(len(text), len(now))
        if shorter < 8 or 4 * shorter > 3 * max(len(text), len(now)):
            return whole
        end = max(similarity(text[:shorter], now[:shorter]), similarity(text[-shorter:], now[-shorter:]))
        return max(whole, end * (0.8 if shorter >= _DISTINCTIVE else 0.6)) if end > 0.7 else whole

    def _joined(self, index: int) -> bool:
        text, now = self._text.strip(), self._texts[index].strip()
        unchanged = self._scene.draft.at(index) in self._around.values()
        return bool(text) and not unchanged and (now.startswith(text) or now.endswith(text))

    def _neighbour_likeness(self, index: int, first_after: int) -> float:
        value, anchor = self._scene.draft.at(index), self._anchor
        if any(value == old for step, old in self._around.items() if not 0 <= step < first_after):
            return 1.0
        now = excerpt(self._texts[index])
        olds = (*anchor.before, *anchor.after[first_after - 1 :])
        return max((similarity(old, now) for old in olds), default=0.0)

    def _side_support(self, index: int, direction: int) -> float:
        """How far the segments on one side of this one are those that stood there, from 0 to 1."""
        excerpts = self._anchor.before if direction < 0 else self._anchor.after
        support = 0.0
        for distance, weight in enumerate(_NEIGHBOUR_WEIGHTS, start=1):
            there = index + direction * distance
            if self._scene.draft.at(there) == self._around.get(direction * distance):
                support += weight
            elif distance <= len(excerpts) and 0 <= there < len(self._texts):
                alike = similarity(excerpts[distance - 1], excerpt(self._texts[there]))
                support += weight * 0.7 * alike if alike > UNRELATED else 0
        return support

    def _closed_up(self, index: int) -> float:
        """The score of the case that the segment stood just before this one, and was deleted."""
        before, after = self._side_support(index, -1), self._side_support(index - 1, 1)
        return 2 * (before + after) + 2 if min(before, after) > 0.25 else 0.0

    def _partner_matches(self, index: int) -> Iterator[tuple[bool, float]]:
        """For each partner: whether it is the old one, and what share of its neighbours are."""
        for name, around in self._partners.items():
            partner = self._scene.partners[name]
            there = self._scene.matching.partner_index(partner.side, index)
            if there is not None and around:
                others = sum(partner.at(there + step) == old for step, old in around.items() if step)
                yield partner.at(there) == around[0], others / max(1, len(around) - 1)

    def _partner_support(self, index: int) -> float:
        return max((0.4 * own + 0.6 * others for own, others in self._partner_matches(index)), default=0.0)

    def _partners_replaced(self, index: int) -> bool:
        """A segment with a new source and a new reference, among the old ones, is a new segment."""
        return sum(not own and others > 0.5 for own, others in self._partner_matches(index)) == 2

    def _out_of_step(self, index: int) -> bool:
        """Whether the draft has slipped here, so that a segment's partner says nothing about it."""
        reference = self._scene.partners.get("reference")
        there = self._scene.matching.partner_index(reference.side, index) if reference else None
        if reference is None or there is None:
            return False
        slipped = 0
        for step in (-2, -1, 0, 1, 2):
            if 0 <= index + step < len(self._texts) and 0 <= there + step < len(reference.texts):
                text = self._texts[index + step]
                fit = similarity(text, reference.texts[there + step])
                among = range(there - _SLIP, there + _SLIP + 1)
                better = similar_segments(reference.texts, among, text, max(0.35, fit + 0.15))
                slipped += (1 + (step == 0)) * (bool(better) - (not better and fit > 0.4))
        return slipped >= 2
