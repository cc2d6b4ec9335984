"""One pass over a plain pair."""

from collections.abc import Callable, Iterator

from hypref.metrics.base import Score
from hypref.totals import Totals
from hypref_server.findings.slips import SlipSearch, describe_slip, distinct_slips
from hypref_server.streaming.chunks import ChunkScorer, WriteLine
from hypref_server.streaming.jobs import score_chunks
from hypref_server.streaming.plain_pair import PlainPair


class Run:
    """Keeps the sums, and a few bytes for each line by which to find slips."""

    def __init__(self, pair: PlainPair) -> None:
        self._pair = pair
        self._totals = Totals(pair.scorer.width)
        self._searches = [SlipSearch((), (), pair.count) for _ in pair.heads.references if pair.seeks_slips]

    def steps(
        self, jobs: int | None, write_line: WriteLine | None, keep: Callable[[str], object]
    ) -> Iterator[float]:
        """Yields the share that is done. `keep` is given the text from `write_line`, in the file's order."""
        pair = self._pair
        worker, chunks = ChunkScorer(pair.scorer, pair.seeks_slips, write_line), list(pair.chunks())
        for chunk in chunks if pair.scorer.needs_corpus else ():
            worker.learn(chunk)
            yield 0
        for scored in score_chunks(worker, chunks, jobs):
            self._totals.add(scored.statistics)
            for search, likeness in zip(self._searches, scored.likeness, strict=True):
                search.record(scored.lines, likeness)
            keep(scored.text)
            yield scored.lines.stop / pair.count
        for search in self._searches:
            search.find_slips()

    def corpus_scores(self) -> dict[str, Score]:
        return self._pair.scorer.corpus_scores(self._totals.values())

    def notices(self) -> list[str]:
        heads = self._pair.heads
        slips = [
            describe_slip(slip, heads.name(heads.references[number]))
            for number, slip in distinct_slips(dict(enumerate(self._searches)))
        ]
        return [*slips, *self._pair.scorer.notices(self._totals.values())]
