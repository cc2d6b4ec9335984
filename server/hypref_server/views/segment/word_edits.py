"""The difference between two versions of a text, in which case, punctuation and spacing count."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from rapidfuzz.distance import LCSseq

from hypref.text.words import WHOLE_WORDS
from hypref_server.views.segment.difference import Change, Span

CONTEXT_CHARACTERS = 30  # that a one-line difference keeps on either side of an edit
_LONGEST_EDIT = 400  # characters, in a one-line difference
_MARKS = {"removed": "[-{}-]", "added": "{{+{}+}}"}  # as git's word diff has them
_VISIBLE_SPACES = str.maketrans({" ": "␣", "\u00a0": "⍽", "\u202f": "⍽", "\t": "⇥", "\n": "↵"})


def word_edits(before: str, after: str) -> list[Change]:
    """Each stretch of `after` that `before` words otherwise. Case, punctuation and spacing count."""
    old, new = WHOLE_WORDS.spans(before), WHOLE_WORDS.spans(after)
    blocks = LCSseq.editops(WHOLE_WORDS.split(before), WHOLE_WORDS.split(after)).as_matching_blocks()
    kept = [(old[block.a + at], new[block.b + at]) for block in blocks for at in range(block.size)]
    # “ice cream” against “ice-cream” reads better whole than as a space against a hyphen.
    joints = [
        (one, two)
        for one, two in pairwise(kept)
        if _joins(before[one[0][1] : two[0][0]], after[one[1][1] : two[1][0]])
    ]
    kept = sorted(set(kept).difference(*joints))
    edits, there, here = [], 0, 0
    for was, now in [*kept, ((len(before),) * 2, (len(after),) * 2)]:
        gone, come = before[there : was[0]], after[here : now[0]]
        if gone != come:
            head = int(gone[:1] == come[:1] == " ")
            tail = int(gone[head:][-1:] == come[head:][-1:] == " ")
            edits.append(Change(here + head, now[0] - tail, gone[head : len(gone) - tail]))
        there, here = was[1], now[1]
    return edits


def _joins(one: str, other: str) -> bool:
    """Whether two words have only a space between them in one text, and none in the other."""
    return any(
        gap.isspace() and len(joint) < 2 and not joint.isspace()
        for gap, joint in ((one, other), (other, one))
    )


def word_difference(before: str, after: str) -> list[Span]:
    """Two texts in one. The plain and the removed spans give `before`; the plain and the added, `after`."""
    spans, done = [], 0
    for start, end, earlier in word_edits(before, after):
        spans += [Span(after[done:start]), Span(earlier, "removed"), Span(after[start:end], "added")]
        done = end
    return [span for span in (*spans, Span(after[done:])) if span.text]


def version_marks(texts: Sequence[str]) -> list[dict[str, list[int]]]:
    """For each of a text's versions, the words that are `gone` in the next, and that have `come` in it."""
    marks: list[dict[str, list[int]]] = [defaultdict(list) for _ in texts]
    for (before, old), (after, new) in pairwise(zip(texts, marks, strict=True)):
        there = here = 0
        for text, style in word_difference(before, after):
            old["gone"] += [there, there + len(text)] * (style == "removed")
            new["come"] += [here, here + len(text)] * (style == "added")
            there, here = there + len(text) * (style != "added"), here + len(text) * (style != "removed")
    return marks


def visible(text: str) -> str:
    """An edit's text, with signs for its spaces if it has nothing else."""
    return text if text.strip() else text.translate(_VISIBLE_SPACES)


def brief_difference(before: str, after: str, context: int = CONTEXT_CHARACTERS) -> list[Span]:
    """A word difference for one line, which keeps only so many characters around the edits."""
    spans = word_difference(before, after)
    return [
        Span(_around(span.text, context * (number > 0), context * (number < len(spans) - 1)))
        if span.style == "plain"
        else Span(visible(_around(span.text, _LONGEST_EDIT // 2, _LONGEST_EDIT // 2)), span.style)
        for number, span in enumerate(spans)
    ]


def _around(text: str, head: int, tail: int) -> str:
    """The whole words within so many characters of a text's two ends."""
    if len(text) <= head + tail + 10:
        return text
    first, last = text[:head], text[len(text) - tail :]
    return f"{first[: first.rfind(' ') + 1] or first}…{last[max(0, last.find(' ')) :]}"


def marked(spans: Sequence[Span]) -> str:
    return "".join(_MARKS.get(span.style, "{}").format(span.text) for span in spans)
