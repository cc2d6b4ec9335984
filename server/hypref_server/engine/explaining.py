"""The reasons for a segment's scores. Those of long lines are remembered from one request to the next."""

from functools import cache, lru_cache, partial

from hypref.scorer import Scorer
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.rows import Texts, segment_of


class Reasons:
    def __init__(self, scorer: Scorer, texts: Texts) -> None:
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
    if not texts.is_long:
        return Reasons(evaluation.scorer, texts)
    corpus = evaluation.reference_edits if evaluation.scorer.needs_corpus else 0
    return _remembered(evaluation.scorer, texts, corpus)


@lru_cache(maxsize=2)
def _remembered(scorer: Scorer, texts: Texts, _corpus: int) -> Reasons:
    return Reasons(scorer, texts)
