"""The cheapest way to edit one list of words into another."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

from rapidfuzz.distance import Levenshtein

EditKind = Literal["match", "substitution", "deletion", "insertion"]

_KINDS: dict[str, EditKind] = {
    "equal": "match",
    "replace": "substitution",
    "delete": "deletion",
    "insert": "insertion",
}


class Edit(NamedTuple):
    """A run of one kind, as token indexes. One range is empty for a deletion or an insertion."""

    kind: EditKind
    hypothesis: range
    reference: range


def count_edits(hypothesis: Sequence[str], reference: Sequence[str]) -> tuple[int, int, int]:
    """Substitutions, deletions and insertions, along the same path as `align`."""
    tags = Counter(edit[0] for edit in Levenshtein.editops(reference, hypothesis).as_list())
    return tags["replace"], tags["delete"], tags["insert"]


def align(hypothesis: Sequence[str], reference: Sequence[str]) -> tuple[Edit, ...]:
    return tuple(
        Edit(_KINDS[run.tag], range(run.dest_start, run.dest_end), range(run.src_start, run.src_end))
        for run in Levenshtein.opcodes(reference, hypothesis)
    )


def closest(hypothesis: Sequence[str], references: Sequence[Sequence[str]]) -> int:
    """The index of the reference with the fewest errors; the first of equals."""
    if len(references) == 1:
        return 0
    distances = [Levenshtein.distance(reference, hypothesis) for reference in references]
    return distances.index(min(distances))
