"""From a word on one side to the word that stands for it on the other."""

from itertools import groupby

from hypref.alignment.links import link_words
from hypref.metrics.wer import Alignment, Wer
from hypref.scorer import Scorer
from hypref.segment import Segment
from hypref.text.rules import Token, token_at

Stretch = tuple[int, int]


def word_metric(scorer: Scorer) -> Wer:
    return scorer.wer


def word_alignment(scorer: Scorer, segment: Segment) -> Alignment:
    return scorer.wer.explain(segment)


def differing_runs(alignment: Alignment) -> list[tuple[range, range]]:
    """Token indexes on each side. Edits next to each other make one run: a phrase reads better than words."""
    groups = groupby(alignment.edits, key=lambda edit: edit.kind == "match")
    return [
        (
            range(edits[0].hypothesis.start, edits[-1].hypothesis.stop),
            range(edits[0].reference.start, edits[-1].reference.stop),
        )
        for edits in (list(group) for matches, group in groups if not matches)
    ]


def counterpart(
    scorer: Scorer, hypothesis: str, reference: str, offset: int, from_reference: bool
) -> Stretch:
    """The same word, even if it has moved; else the word that replaces it; else where it would stand."""
    segment = Segment(hypothesis, [reference])
    alignment = scorer.wer.explain(segment)
    own, other = alignment.hypothesis_tokens, alignment.reference_tokens
    runs = [(edit.kind, edit.hypothesis, edit.reference) for edit in alignment.edits]
    if from_reference:
        own, other, runs = other, own, [(kind, there, here) for kind, here, there in runs]
    index = token_at(own, offset)
    if index is None:
        return 0, 0
    kind, here, there = next(run for run in runs if index in run[1])
    if kind != "match":
        # A frequent word is often linked by chance, so a substitution says more about it.
        linked = _linked(scorer, segment, offset, from_reference, only_unique=kind == "substitution")
        if linked:
            return linked.start, linked.end
    if there:
        token = other[there[here.index(index)]]
        return token.start, token.end
    place = other[there.start - 1].end if there.start else 0
    return place, place


def _linked(
    scorer: Scorer, segment: Segment, offset: int, from_reference: bool, only_unique: bool
) -> Token | None:
    tokens = segment.placed_tokens(scorer.setup.rules, 0)
    words = [[token.text.lower() for token in side] for side in tokens]
    own, other = (1, 0) if from_reference else (0, 1)
    index = token_at(tokens[own], offset)
    links = {link[own]: link[other] for link in link_words(*words)}
    if index is None or index not in links:
        return None
    in_run = links.get(index - 1) == links[index] - 1 or links.get(index + 1) == links[index] + 1
    if only_unique and not in_run and any(side.count(words[own][index]) > 1 for side in words):
        return None
    return tokens[other][links[index]]
