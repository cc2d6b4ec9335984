"""The reasons for a segment's scores, and the word that stands for a word on the other side."""

from functools import cache, lru_cache, partial
from typing import TYPE_CHECKING

from hypref.alignment.links import link_words
from hypref.metrics.wer import Alignment
from hypref.scorer import Scorer
from hypref.segment import Segment
from hypref.text.rules import Token, span_of, token_at
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.rows import Texts, segment_of

if TYPE_CHECKING:
    from hypref.metrics.coverage import SourceLinks


class Reasons:
    """A segment's alignment, explanation and tokens, each worked out when first asked for."""

    def __init__(self, scorer: Scorer, texts: Texts) -> None:
        self.scorer = scorer
        self.segment = segment = segment_of(texts)
        # Not cached properties: in Python 3.11 those share one lock, which a long line's thread would hold.
        self.alignment = cache(partial(scorer.wer.explain, segment))
        self.explanation = cache(partial(scorer.explain, segment))
        self.tokens = cache(partial(scorer.setup.rules.placed_tokens, texts.hypothesis))

    def prepare(self, in_full: bool) -> None:
        self.alignment()
        if in_full:
            self.tokens()
            self.explanation()

    def is_prepared(self, in_full: bool) -> bool:
        return bool((self.explanation if in_full else self.alignment).cache_info().currsize)


def reasons_for(evaluation: Evaluation, texts: Texts) -> Reasons:
    """The `Reasons` for these texts. Those of long lines are remembered between requests."""
    if not texts.is_long:
        return Reasons(evaluation.scorer, texts)
    corpus = evaluation.reference_edits if evaluation.scorer.needs_corpus else 0
    return _remembered(evaluation.scorer, texts, corpus)


@lru_cache(maxsize=2)
def _remembered(scorer: Scorer, texts: Texts, _corpus: int) -> Reasons:
    return Reasons(scorer, texts)


def links_to_source(evaluation: Evaluation, index: int) -> "SourceLinks | None":
    """A segment's links to its source, if `coverage` is on and its model has read the present texts."""
    metric, texts = evaluation.scorer.metrics.get("coverage"), evaluation.matching.texts(index)
    return metric.explain(reasons_for(evaluation, texts).segment) if metric and texts else None


def differing_runs(alignment: Alignment) -> list[tuple[range, range]]:
    """Each run of adjacent edits, as token indexes on each side: a phrase reads better than words."""
    runs: list[tuple[range, range]] = []
    for kind, here, there in alignment.edits:
        if kind == "match":
            continue
        if runs and runs[-1][0].stop == here.start:
            own, theirs = runs.pop()
            here, there = range(own.start, here.stop), range(theirs.start, there.stop)
        runs.append((here, there))
    return runs


def counterpart(
    scorer: Scorer, hypothesis: str, reference: str, offset: int, from_reference: bool
) -> tuple[int, int]:
    """The span on the other side that stands for the word at `offset`.

    It is the same word, even if it has moved; else the word that replaces it; else where it would stand.
    """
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
    step = here.index(index) if there else 0
    return span_of(other, there[step : step + 1])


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
