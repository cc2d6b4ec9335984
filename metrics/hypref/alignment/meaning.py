"""Links between the words of two texts by meaning, from what an encoder says of their subword pieces.

Two pieces are linked if each is the other's nearest, and two words if any of their pieces are: the argmax
method of SimAlign (Jalili Sabet et al. 2020). A word is any stretch that the caller gives.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from hypref.alignment.links import Link
from hypref.inference.queries import Answer
from hypref.text.words import Span


class MeaningLinks(NamedTuple):
    """The links between two texts' words, and how like each word is to its nearest on the other side."""

    links: dict[Link, float]  # in order, each with the cosine of its closest pieces
    likeness: tuple[list[float], list[float]]  # for each text: a cosine; 1 for a word that the model skips

    def one_to_one(self) -> list[Link]:
        """The links that are left, in order, if the closest are taken first and no word has two."""
        ours: dict[int, int] = {}
        theirs: set[int] = set()
        for i, j in sorted(self.links, key=self.links.__getitem__, reverse=True):
            if i not in ours and j not in theirs:
                ours[i] = j
                theirs.add(j)
        return sorted(ours.items())


def link_by_meaning(answer: Answer, ours: Sequence[Span], theirs: Sequence[Span]) -> MeaningLinks:
    """Links the words at these offsets, by the answer of `inference.neighbours` for their two texts."""
    first, second = answer["texts"]
    here, there = _words_of_pieces(first["spans"], ours), _words_of_pieces(second["spans"], theirs)
    links: dict[Link, float] = {}
    for piece, (partner, cosine) in enumerate(zip(first["nearest"], first["cosines"], strict=True)):
        if partner >= 0 and second["nearest"][partner] == piece:
            for link in ((i, j) for i in here[piece] for j in there[partner]):
                links[link] = max(cosine, links.get(link, cosine))
    likeness = _likeness(first["cosines"], here, len(ours)), _likeness(second["cosines"], there, len(theirs))
    return MeaningLinks(dict(sorted(links.items())), likeness)


def _words_of_pieces(offsets: Sequence[int], words: Sequence[Span]) -> list[range]:
    """For each piece, the words that it overlaps: a piece of Chinese can hold several."""
    starts, ends = [start for start, _ in words], [end for _, end in words]
    pieces = zip(offsets[::2], offsets[1::2], strict=True)
    return [range(bisect_right(ends, start), bisect_left(starts, end)) for start, end in pieces]


def _likeness(cosines: Sequence[float], words_of_pieces: Sequence[range], count: int) -> list[float]:
    by_word: list[list[float]] = [[] for _ in range(count)]
    for cosine, words in zip(cosines, words_of_pieces, strict=True):
        for word in words:
            by_word[word].append(cosine)
    return [sum(own) / len(own) if own else 1.0 for own in by_word]
