"""Of the alignments with the same numbers of each kind of edit, the one that pairs words that look alike."""

from collections.abc import Iterator, Sequence
from itertools import product, repeat

from rapidfuzz.distance import Levenshtein

from hypref.alignment.edits import Edit, edits_along, tally

_LEAST_LIKENESS = 0.34  # any two words share a letter or two
_MOST_STATES = 2000  # of the search in one stretch
_MOST_PAIRS = 2000  # of words in one stretch, that are looked through for other matches
_FIRM_MATCHES = 3  # so many in a row are taken to be in every good alignment


def pair_look_alikes(
    edits: tuple[Edit, ...], hypothesis: Sequence[str], reference: Sequence[str]
) -> tuple[Edit, ...]:
    """The edits, which are the fewest, with their substitutions moved to the most similar words."""
    kinds = {edit.kind for edit in edits}
    if "substitution" not in kinds or kinds.isdisjoint(("deletion", "insertion")):
        return edits
    paths = (_best_path(part, hypothesis, reference, _FIRM_MATCHES) for part in _split(edits, _FIRM_MATCHES))
    return edits_along("".join(paths))


def choose_matches(
    edits: tuple[Edit, ...], hypothesis: Sequence[str], reference: Sequence[str]
) -> tuple[Edit, ...]:
    """Edits with the same matches as those of `pair_look_alikes`. Few stretches need its search for that."""
    chosen: list[Edit] = []
    for part in _split(edits, _FIRM_MATCHES):
        if len(part) > 1 and _may_match_otherwise(part, hypothesis, reference):
            path = _best_path(part, hypothesis, reference, _FIRM_MATCHES)
            chosen += edits_along(path, part[0].hypothesis.start, part[0].reference.start)
        else:
            chosen += part
    return tuple(chosen)


def _may_match_otherwise(edits: Sequence[Edit], hypothesis: Sequence[str], reference: Sequence[str]) -> bool:
    """Whether as few edits could match two words of a stretch that these do not. A long one is not tried."""
    matches = [(here, there) for kind, here, there in edits if kind == "match"]
    if not matches:
        return False
    first, start = edits[0].hypothesis.start, edits[0].reference.start
    words, wanted = hypothesis[first : edits[-1].hypothesis.stop], reference[start : edits[-1].reference.stop]
    if len(words) * len(wanted) > _MOST_PAIRS:
        return True
    if sum(map(wanted.count, words)) == sum([len(here) for here, _ in matches]):
        return False
    equal = {(i, j) for i, word in enumerate(words) for j, other in enumerate(wanted) if other == word}
    equal -= {(i - first, j - start) for runs in matches for i, j in zip(*runs, strict=True)}
    distance, fewest = Levenshtein.distance, Levenshtein.distance(words, wanted)
    return any(
        distance(words[:i], wanted[:j]) + distance(words[i + 1 :], wanted[j + 1 :]) == fewest
        for i, j in equal
    )


def _split(edits: Sequence[Edit], matches: int) -> Iterator[Sequence[Edit]]:
    """The runs of at least so many matches, and the stretches between them."""
    start = 0
    for index, edit in enumerate(edits):
        if edit.kind == "match" and len(edit.hypothesis) >= matches:
            yield from filter(None, (edits[start:index], [edit]))
            start = index + 1
    if start < len(edits):
        yield edits[start:]


def _best_path(edits: Sequence[Edit], hypothesis: Sequence[str], reference: Sequence[str], firm: int) -> str:
    """A stretch's steps, as `edits_along` reads them. They stay as they are unless others are better."""
    path = "".join(kind[0] * max(len(here), len(there)) for kind, here, there in edits)
    if "s" not in path or ("d" not in path and "i" not in path):
        return path
    _, deletions, insertions = tally(edits)
    pairs = len(path) - deletions - insertions
    if (pairs + 1) * (deletions + 1) * (insertions + 1) > _MOST_STATES:
        parts = _split(edits, 1) if firm > 1 else ()
        return "".join(_best_path(part, hypothesis, reference, 1) for part in parts) or path
    words = hypothesis[edits[0].hypothesis.start : edits[-1].hypothesis.stop]
    wanted = reference[edits[0].reference.start : edits[-1].reference.stop]
    runs = (zip(here, there, strict=True) for _, here, there in edits if here and there)
    known = sum(_worth(hypothesis[i], reference[j], pairs) for run in runs for i, j in run)
    worth, best = _search(words, wanted, deletions, insertions)
    return best if worth > known + 1e-6 else path


def _search(
    words: Sequence[str], wanted: Sequence[str], deletions: int, insertions: int
) -> tuple[float, str]:
    """The worthiest path with just so many deletions and insertions, and its worth."""
    pairs = len(words) - insertions
    # How alike the words are that a path can pair, by how far the reference's is ahead.
    worths = {
        ahead: list(map(_worth, words[max(0, -ahead) :], wanted[max(0, ahead) :], repeat(pairs)))
        for ahead in range(-insertions, deletions + 1)
    }
    # By deletions and insertions, the best path for each number of pairs.
    best: dict[tuple[int, int], list[tuple[float, str]]] = {}
    never = [(-1.0, "")] * (pairs + 1)
    for deleted, inserted in product(range(deletions + 1), range(insertions + 1)):
        deleting = best.get((deleted - 1, inserted), never)
        inserting = best.get((deleted, inserted - 1), never)
        worth, path = 0.0, "i" * inserted + "d" * deleted
        own = best[deleted, inserted] = [(worth, path)]
        gains = worths[deleted - inserted][min(deleted, inserted) :]
        for gain, one, other in zip(gains, deleting[1:], inserting[1:], strict=False):
            worth, path = worth + gain, path + ("m" if gain > 1 else "s")
            if one[0] > worth:
                worth, path = one[0], one[1] + "d"
            if other[0] > worth:
                worth, path = other[0], other[1] + "i"
            own.append((worth, path))
    return best[deletions, insertions][-1]


def _worth(word: str, other: str, pairs: int) -> float:
    """How alike two words are, up to 1. A match outweighs all the likeness of so many pairs."""
    if word == other:
        return pairs + 1
    return Levenshtein.normalized_similarity(word.lower(), other.lower(), score_cutoff=_LEAST_LIKENESS)
