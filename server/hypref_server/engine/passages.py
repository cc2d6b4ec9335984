"""The words around a place in a long line, and what stands for them in another text.

To explain all of a 30,000-word line takes seconds, and says little about any one place in it.
"""

from bisect import bisect_left, bisect_right
from dataclasses import replace
from functools import lru_cache
from itertools import islice

from hypref.alignment.edits import align
from hypref.scorer import Scorer
from hypref.text.words import ALIGNED_WORDS
from hypref_server.files.document import occurrences

_REACH = 30  # words on each side of the place
_SURROUNDINGS = 1200  # characters on each side that are aligned to find the passage's ends
_PHRASE = 3  # words that are sought together
_COPIES = 40  # a phrase that a text has more often says nothing of where we are
_AGREEMENT = 300  # characters, by which phrases may differ on how far the other text is ahead


def passage_at(text: str, offset: int) -> slice:
    """The whole words around an offset."""
    words = _words_near(text, offset)
    at = bisect_left(words, (offset, 0))
    near = words[max(0, at - _REACH) : at + _REACH]
    return slice(min(near[0][0], offset), max(near[-1][1], offset)) if near else slice(offset, offset)


def same_passage(text: str, passage: slice, other: str) -> str:
    """What another version of a text, such as its reference, has for a passage."""
    middle = (passage.start + passage.stop) // 2
    own = _words_near(text, middle)
    theirs = _words_near(other, middle + _shift(text, own, other, middle))
    first, stop = (bisect_left(own, (edge, 0)) for edge in (passage.start, passage.stop))
    edits = align([text[a:b].lower() for a, b in own], [other[a:b].lower() for a, b in theirs])

    def there(index: int) -> int:
        edit = next((each for each in edits if index in each.hypothesis), None)
        if edit is None:
            return len(theirs)
        return min(edit.reference.start + index - edit.hypothesis.start, edit.reference.stop)

    # Words that are missing before the text's first belong to its first passage.
    found = theirs[there(first) if passage.start else 0 : there(stop)]
    return other[found[0][0] : found[-1][1]] if found else ""


def _words_near(text: str, offset: int) -> list[tuple[int, int]]:
    start = max(0, min(offset, len(text)) - _SURROUNDINGS)
    return [(start + a, start + b) for a, b in ALIGNED_WORDS.spans(text[start : offset + _SURROUNDINGS])]


def _shift(text: str, words: list[tuple[int, int]], other: str, offset: int) -> int:
    """How far the other text is ahead here, as most of the phrases that both have say."""
    expected, folded = offset * len(other) // max(1, len(text)) - offset, _folded(other)
    shifts: list[int] = []
    for (start, _), (_, end) in zip(words[::_PHRASE], words[_PHRASE - 1 :: _PHRASE], strict=False):
        places = list(islice(occurrences(_folded(text[start:end]), folded), _COPIES))
        shifts += [place - start for place in places if len(places) < _COPIES]
    shifts.sort()

    def support(shift: int) -> int:
        return bisect_right(shifts, shift + _AGREEMENT) - bisect_left(shifts, shift - _AGREEMENT)

    # A text that repeats itself has several good shifts, and one or two phrases are met anywhere by chance.
    least = max(4, max(map(support, shifts), default=0) * 3 // 4)
    good = (shift for shift in shifts if support(shift) >= least)
    nearest = min(good, key=lambda shift: abs(shift - expected), default=expected)
    agreeing = [shift for shift in shifts if abs(shift - nearest) <= _AGREEMENT] or [nearest]
    return max(-offset, agreeing[len(agreeing) // 2])


def _folded(text: str) -> str:
    """A text in lower case, with its offsets: İ alone would become two characters."""
    return text.replace("İ", "i").lower()


@lru_cache(maxsize=2)
def passage_scorer(scorer: Scorer) -> Scorer:
    """A scorer with those metrics that need nothing but the texts. The others know only whole segments."""
    plain = tuple(
        name
        for name, metric in scorer.metrics.items()
        if not (metric.runs_model or metric.needs_corpus or metric.reads_peers or metric.attachments())
    )
    return Scorer(replace(scorer.options, metrics=plain or ("wer",)), scorer.setup)
