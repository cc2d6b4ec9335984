"""Keeps metrics such as CIDEr, whose every score depends on all the references, up to date."""

from collections import Counter
from collections.abc import Iterable

from hypref.scorer import Scorer
from hypref_server.engine.rows import Texts, segment_of


class CorpusKnowledge:
    def __init__(self, scorer: Scorer) -> None:
        self._scorer = scorer
        self.changed = False  # since all rows were last made, even if it has been undone since

    def exchange(self, leaving: Iterable[Texts], joining: Iterable[Texts]) -> None:
        if not self._scorer.needs_corpus:
            return
        net = Counter(self._scorer.lessons(segment_of(texts)) for texts in joining)
        net.subtract(self._scorer.lessons(segment_of(texts)) for texts in leaving)
        for lessons, count in net.items():
            for _ in range(abs(count)):
                self._scorer.learn(lessons, 1 if count > 0 else -1)
                self.changed = True
