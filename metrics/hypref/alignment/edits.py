"""The cheapest way to edit one list of words into another."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import partial
from itertools import groupby
from operator import countOf, itemgetter
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Editops, Levenshtein

EditKind = Literal["match", "substitution", "deletion", "insertion"]

_KINDS: dict[str, EditKind] = {
    "equal": "match",
    "replace": "substitution",
    "delete": "deletion",
    "insert": "insertion",
}
_MANY_WORDS = 5000  # as characters, so many take rapidfuzz half the time, for which it holds the interpreter
_LONG_LINE = 50_000
_STEPS = {kind[0]: kind for kind in _KINDS.values()}


class Edit(NamedTuple):
    """A run of edits of one kind, as token indexes. One range is empty for a deletion or an insertion."""

    kind: EditKind
    hypothesis: range
    reference: range


_as_edit = partial(tuple.__new__, Edit)  # twice as quick as `Edit._make`


def _operations(hypothesis: Sequence[str], reference: Sequence[str]) -> Editops:
    if len(reference) > _MANY_WORDS and not isinstance(reference, str):
        hypothesis, reference = as_characters(hypothesis, reference)
    # A hint makes rapidfuzz try a narrow band first, which pays on the characters of a whole transcript.
    return Levenshtein.editops(reference, hypothesis, score_hint=64 if len(reference) > _LONG_LINE else None)


def count_edits(hypothesis: Sequence[str], reference: Sequence[str]) -> tuple[int, int, int]:
    """The numbers of substitutions, deletions and insertions, along the same path as `align`."""
    tags = [operation[0] for operation in _operations(hypothesis, reference).as_list()]
    return tags.count("replace"), tags.count("delete"), tags.count("insert")


def count_many_edits(hypotheses: Sequence[str], references: Sequence[str]) -> NDArray[np.int64]:
    """A row of `count_edits` for each pair. The deletions and insertions follow from the lengths."""
    paths = list(map(_operations, hypotheses, references))
    tag = itemgetter(0)
    substitutions = np.array([countOf(map(tag, path.as_list()), "replace") for path in paths], dtype=np.int64)
    errors, here, there = (np.fromiter(map(len, each), np.int64) for each in (paths, hypotheses, references))
    deletions = (errors - substitutions + there - here) // 2
    return np.column_stack([substitutions, deletions, errors - substitutions - deletions])


def align(hypothesis: Sequence[str], reference: Sequence[str]) -> tuple[Edit, ...]:
    runs = _operations(hypothesis, reference).as_opcodes().as_list()
    edits = [(_KINDS[tag], range(i, i_stop), range(j, j_stop)) for tag, j, j_stop, i, i_stop in runs]
    return tuple(map(_as_edit, edits))


def closest(hypothesis: Sequence[str], references: Sequence[Sequence[str]]) -> int:
    """The index of the reference with the fewest errors; the first of equals."""
    if len(references) == 1:
        return 0
    distances = [Levenshtein.distance(reference, hypothesis) for reference in references]
    return distances.index(min(distances))


def edits_along(path: str, i: int = 0, j: int = 0) -> tuple[Edit, ...]:
    """The edits of a path from the tokens `i` and `j` on. Each step is the first letter of its kind."""
    edits = []
    for step, run in groupby(path):
        length = len(list(run))
        here, there = range(i, i + length * (step != "d")), range(j, j + length * (step != "i"))
        edits.append(Edit(_STEPS[step], here, there))
        i, j = here.stop, there.stop
    return tuple(edits)


def tally(edits: Iterable[Edit]) -> tuple[int, int, int]:
    """The numbers of substitutions, deletions and insertions in these edits."""
    words: Counter[EditKind] = Counter()
    for edit in edits:
        words[edit.kind] += max(len(edit.hypothesis), len(edit.reference))
    return words["substitution"], words["deletion"], words["insertion"]


def as_characters(hypothesis: Sequence[str], reference: Sequence[str]) -> tuple[str, str]:
    """Both texts with a character for each word, since strings are quick to cut and search.

    A side's unshared words all get the same one.
    """
    words: Collection[str] = set(hypothesis).intersection(reference)
    if len(words) > 256:  # rapidfuzz has a quicker table for so many characters, which go to the commonest
        words = sorted(words, key=Counter(hypothesis).__getitem__, reverse=True)
    shared = {word: chr(code) for code, word in enumerate(words, start=2)}
    return (
        "".join([shared.get(word, "\0") for word in hypothesis]),
        "".join([shared.get(word, "\1") for word in reference]),
    )
