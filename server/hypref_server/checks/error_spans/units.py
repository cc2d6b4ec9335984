"""Makes words of the characters of a script without spaces, so that a mark seldom ends inside one."""

from collections.abc import Sequence
from itertools import pairwise

from hypref.text.words import is_unspaced
from hypref_server.checks.error_spans.vocabulary import Vocabulary

_LONGEST = 4  # characters


def units_of(words: Sequence[str], joints: Sequence[int], vocabulary: Vocabulary) -> list[tuple[int, int]]:
    """Slices of the words that are marked together. `joints`: who has each with the one before it."""
    if not any(map(is_unspaced, words)):
        return list(pairwise(range(len(words) + 1)))
    bound = [False, *map(vocabulary.bonds.__contains__, pairwise(words)), False]
    loose = [is_unspaced(word) and not any(sides) for word, sides in zip(words, pairwise(bound), strict=True)]
    starts = [0]
    for at in range(1, len(words)):
        is_unknown_word = loose[at - 1] and loose[at] and not joints[at]
        if not (bound[at] or is_unknown_word) or at - starts[-1] == _LONGEST:
            starts.append(at)
    return list(pairwise([*starts, len(words)]))
