"""Word alignments in Pharaoh format: `0-0 1-2` links source word 0 to word 0, and source word 1 to word 2."""

import re

from hypref.text.excerpts import plural, quote

Points = list[tuple[int, int]]

_POINT = re.compile(r"([0-9]{1,5})-([0-9]{1,5})")


class AlignmentError(ValueError):
    pass


def read_points(text: str, target_words: int) -> Points:
    points = []
    for item in text.split():
        match = _POINT.fullmatch(item)
        if not match:
            raise AlignmentError(f"has {quote(item, 20)}, which is no pair of word numbers such as 0-1")
        if int(match[2]) >= target_words:
            raise AlignmentError(f"has {item}, but the text has only {plural(target_words, 'word')}")
        points.append((int(match[1]), int(match[2])))
    return points


def source_ranks(points: Points, source_words: int) -> tuple[int, ...]:
    """Each source word's rank, from 1, in the translation. One without a point follows the word before."""
    first = dict(sorted(points, reverse=True))
    positions = [0]
    for word in range(source_words):
        positions.append(first.get(word, positions[-1]))
    ranks = [0] * source_words
    for rank, word in enumerate(sorted(range(source_words), key=lambda word: positions[word + 1]), start=1):
        ranks[word] = rank
    return tuple(ranks)
