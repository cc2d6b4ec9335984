"""Links between the words of two texts by meaning, from what an encoder says of their subword pieces.

Two pieces are linked if each is the other's nearest, and two words if any of their pieces are: the argmax
method of SimAlign (Jalili Sabet et al. 2020). A word is any stretch that the caller gives.
"""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from hypref.alignment.links import Link
from hypref.inference.queries import Answer
from hypref.text.words import Span

_FEWEST_TIES, _LEAST_TIED = 3, 0.25  # the links that tie two sentences, and their share of either's


class WordMatch(NamedTuple):
    """How well the other text matches a word: means over the word's pieces."""

    # The defaults are for a word that the model skips.
    likeness: float = 1.0  # the cosine with the nearest piece
    outdone: float = 0.0  # by how much that piece is nearer to another
    mutual: float = 1.0  # the share of its pieces that are linked


class MeaningLinks(NamedTuple):
    """The links between two texts' words, and how well each word is matched."""

    links: dict[Link, float]  # in order, each with the cosine of its closest pieces
    matches: tuple[list[WordMatch], list[WordMatch]]
    deep_matches: tuple[list[WordMatch], list[WordMatch]]  # at the last layer that the encoder has run

    def one_to_one(self) -> list[Link]:
        """The links that are left, in order, if the closest are taken first and no word has two."""
        ours: dict[int, int] = {}
        theirs: set[int] = set()
        for i, j in sorted(self.links, key=self.links.__getitem__, reverse=True):
            if i not in ours and j not in theirs:
                ours[i] = j
                theirs.add(j)
        return sorted(ours.items())

    def in_phrases(self) -> list[Link]:
        """The links that have another close by in both texts, as a chance link seldom does."""
        steps = [(here, there) for here in (-2, -1, 1, 2) for there in (-2, -1, 1, 2)]
        return [(i, j) for i, j in self.links if any((i + a, j + b) in self.links for a, b in steps)]


def link_by_meaning(answer: Answer, ours: Sequence[Span], theirs: Sequence[Span]) -> MeaningLinks:
    """Links the words at these offsets, by the answer of `inference.neighbours` for their two texts."""
    first, second = answer["texts"]
    here, there = _words_of_pieces(first["spans"], ours), _words_of_pieces(second["spans"], theirs)
    links: dict[Link, float] = {}
    for piece, partner in mutual_pieces(first, second):
        for link in ((i, j) for i in here[piece] for j in there[partner]):
            links[link] = max(first["cosines"][piece], links.get(link, -1))

    def match(first: Answer, second: Answer) -> tuple[list[WordMatch], list[WordMatch]]:
        return _matches(first, second, here, len(ours)), _matches(second, first, there, len(theirs))

    matches = match(first, second)
    deep = match(first["deep"], second["deep"]) if "deep" in first else matches
    return MeaningLinks(dict(sorted(links.items())), matches, deep)


def mutual_pieces(first: Answer, second: Answer) -> Iterator[Link]:
    """The pieces of two texts of which each is the other's nearest."""
    return ((i, j) for i, j in enumerate(first["nearest"]) if j >= 0 and second["nearest"][j] == i)


def block_offsets(text: Answer) -> list[int]:
    """Where each of a text's blocks starts."""
    return [0, *(text["spans"][2 * piece] for piece in text["blocks"][1:])]


def _words_of_pieces(offsets: Sequence[int], words: Sequence[Span]) -> list[range]:
    """For each piece, the words that it overlaps: a piece of Chinese can hold several."""
    starts, ends = [start for start, _ in words], [end for _, end in words]
    pieces = zip(offsets[::2], offsets[1::2], strict=True)
    return [range(bisect_right(ends, start), bisect_left(starts, end)) for start, end in pieces]


def _matches(own: Answer, other: Answer, words_of_pieces: Sequence[range], count: int) -> list[WordMatch]:
    by_word: list[list[WordMatch]] = [[] for _ in range(count)]
    for piece, (nearest, cosine) in enumerate(zip(own["nearest"], own["cosines"], strict=True)):
        rival, its_cosine = (
            (other["nearest"][nearest], other["cosines"][nearest]) if nearest >= 0 else (-1, 0)
        )
        for word in words_of_pieces[piece]:
            by_word[word].append(WordMatch(cosine, its_cosine - cosine, rival == piece))
    return [WordMatch(*(sum(each) / len(own) for each in zip(*own, strict=True))) for own in by_word]


def parallel_blocks(ties: Iterable[Link]) -> list[Link]:
    """Where two texts can both be cut, so that each block of sentences translates the other text's block.

    `ties` has the two sentences of each link. This gives the first sentences of each block but the first.
    A sentence that has no counterpart stays with both its neighbours.
    """
    counts, ours, theirs = Counter(ties), Counter[int](), Counter[int]()
    for (i, j), count in counts.items():
        ours[i] += count
        theirs[j] += count
    tied = sorted(
        (i, j)
        for (i, j), count in counts.items()
        if count >= max(_FEWEST_TIES, _LEAST_TIED * min(ours[i], theirs[j]))
    )
    # No tie crosses a cut if as many stand before it in the one text as in the other.
    in_theirs, furthest, cuts = sorted(j for _, j in tied), -1, []
    for passed, (before, (i, j)) in enumerate(pairwise(tied), start=1):
        furthest = max(furthest, before[1])
        if (before[0], furthest) == (i - 1, j - 1) and bisect_left(in_theirs, j) == passed:
            cuts.append((i, j))
    return cuts
