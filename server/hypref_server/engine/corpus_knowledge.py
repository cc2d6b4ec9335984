"""Keeps metrics such as CIDEr, whose every score depends on all the references, up to date."""

from collections.abc import Iterable

from hypref.scorer import Scorer
from hypref_server.engine.rows import Texts, segment_of


class CorpusKnowledge:
    def __init__(self, scorer: Scorer) -> None:
        self._scorer = scorer
        self.changed = False  # since all rows were last made, even if it has been undone since

    def exchange(self, leaving: Iterable[Texts], joining: Iterable[Texts]) -> None:
        self.changed |= self._scorer.update_corpus(map(segment_of, joining), map(segment_of, leaving))
