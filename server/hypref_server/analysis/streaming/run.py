"""One pass over a plain pair."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any

from hypref.metrics.base import Score
from hypref.totals import Totals
from hypref_server.analysis.streaming.chunks import ChunkScorer, WriteLine
from hypref_server.analysis.streaming.jobs import score_chunks
from hypref_server.analysis.streaming.plain_file import PlainFile
from hypref_server.analysis.streaming.plain_pair import PlainPair
from hypref_server.checks.file_check import FileTexts, PairTexts
from hypref_server.checks.shifted import slip_findings
from hypref_server.checks.slips import SlipSearch
from hypref_server.engine.census import Census
from hypref_server.steps import finish

_BLOCK_LINES = 512


class _Lines(Sequence[str]):
    """A file's lines by number, read again when they are needed. Only the latest blocks are kept."""

    def __init__(self, file: PlainFile) -> None:
        self._file = file
        self._block = lru_cache(maxsize=4)(self._read)

    def __len__(self) -> int:
        return self._file.count

    def __getitem__(self, index: Any) -> Any:
        return self._block(index // _BLOCK_LINES)[index % _BLOCK_LINES]

    def _read(self, block: int) -> list[str]:
        return self._file.stretch(block * _BLOCK_LINES, min(len(self), (block + 1) * _BLOCK_LINES)).read()


class Run:
    """Keeps the sums, and a few bytes for each line by which to find slips."""

    def __init__(self, pair: PlainPair) -> None:
        self._pair = pair
        self._totals = Totals(pair.scorer.width)
        self._census = Census()
        sides = pair.heads.hypothesis, *pair.heads.references
        own, *references = map(FileTexts, map(pair.heads.name, sides), map(_Lines, pair.files))
        self._texts = PairTexts(pair.count, own, references)
        self._searches = [
            SlipSearch(own.texts, each.texts, pair.count) for each in references if pair.seeks_slips
        ]
        self._slips: list[str] = []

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
            self._census += scored.census
            for search, likeness in zip(self._searches, scored.likeness, strict=True):
                search.record(scored.lines, likeness)
            keep(scored.text)
            yield scored.lines.stop / pair.count
        found = finish(slip_findings(self._texts, dict(enumerate(self._searches))))
        self._slips = [finding.message for _, finding in found]

    @property
    def slipped(self) -> bool:
        return bool(self._slips)

    def corpus_scores(self) -> dict[str, Score]:
        return self._pair.scorer.corpus_scores(self._totals.values())

    def notices(self) -> list[str]:
        return [*self._slips, *self._census.notices(), *self._pair.scorer.notices(self._totals.values())]
