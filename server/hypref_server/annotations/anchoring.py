"""Noting, when an annotation is made, the evidence that will find its segment again."""

from collections.abc import Sequence

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from hypref_server.annotations.fingerprints import fingerprint_at, write_fingerprints
from hypref_server.annotations.records import Anchor
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.sides import Side, Sides

RADIUS = 3  # neighbours on each side whose fingerprints are kept
EXCERPTS = 2  # and those of which an excerpt is kept
SEARCHED = 300  # segments on each side among which a similar text is looked for
UNRELATED = 0.45  # sentences that have nothing to do with each other are seldom more similar than this
_EXCERPT_END = 24
_COMPARED_END = 200


def make_anchor(evaluation: Evaluation, index: int, texts: tuple[str, ...]) -> Anchor:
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
    """A draft without a reference stands in as its own, which is no evidence."""
    named = {"source": sides.source, "reference": sides.references[0]}
    return {name: side for name, side in named.items() if side and side is not sides.hypothesis}


def excerpt(text: str) -> str:
    return _ends(text, _EXCERPT_END)


def clipped(text: str) -> str:
    """Enough of a text to compare it by, however long it is."""
    return _ends(text, _COMPARED_END)


def similarity(one: str, other: str) -> float:
    return Levenshtein.normalized_similarity(one, other, processor=clipped)


def similar_segments(draft: Sequence[str], among: range, text: str, least: float) -> list[tuple[int, float]]:
    """The three that are most like `text`, the best first."""
    start = max(0, among.start)
    choices = [
        line if len(line) <= 2 * _COMPARED_END else clipped(line)
        for line in draft[start : max(0, among.stop)]
    ]
    scorer = Levenshtein.normalized_similarity
    found = process.extract(clipped(text), choices, scorer=scorer, score_cutoff=min(least, 1), limit=3)
    return [(start + position, score) for _, score, position in found]


def _rival(draft: Sequence[str], index: int, text: str) -> float:
    if draft.count(text) > (draft[index] == text):
        return 1.0
    found = similar_segments(draft, range(index - SEARCHED, index + SEARCHED + 1), text, UNRELATED)
    return next((min(0.99, round(score, 2)) for other, score in found if other != index), 0.0)


def _around(texts: Sequence[str], index: int) -> str:
    return write_fingerprints([fingerprint_at(texts, index + step) for step in range(-RADIUS, RADIUS + 1)])


def _ends(text: str, length: int) -> str:
    return text if len(text) <= 2 * length + 1 else f"{text[:length]}…{text[-length:]}"
