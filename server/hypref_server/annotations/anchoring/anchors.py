"""Noting, when an annotation is made, the evidence that will find its segment again."""

from collections.abc import Sequence

from hypref_server.annotations.anchoring.fingerprints import fingerprint_at, write_fingerprints
from hypref_server.annotations.anchoring.likeness import UNRELATED, excerpt, likeness, nearest_texts
from hypref_server.annotations.store.records import Anchor
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.sides import Side, Sides

RADIUS = 3  # neighbours on each side whose fingerprints are kept
EXCERPTS = 2  # and those of which an excerpt is kept
SEARCHED = 300  # segments on each side among which a similar text is looked for
DRIFT = 8  # and those that are all given a closer look


def make_anchor(evaluation: Evaluation, index: int, texts: tuple[str, ...]) -> Anchor:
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
        texts,
        id=segments.id(index),
        total=len(draft),
        rival=_rival(draft, index, texts[0]),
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
