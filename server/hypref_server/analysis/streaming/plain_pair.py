"""Streams a pair of plain files to the scorer, with the choices that the engine would make for it."""

from collections.abc import Callable, Generator, Iterator
from itertools import pairwise

import numpy as np

from hypref.metrics.base import Score
from hypref.scorer import BATCH_CHARACTERS, Totals
from hypref.text.words import SAMPLE_SEGMENTS
from hypref_server.analysis.streaming.jobs import Chunk, ChunkScorer, WriteLine, score_chunks
from hypref_server.analysis.streaming.plain_file import FileLines, NotPlainError, PlainFile, scan
from hypref_server.checks.file_check import FileTexts, PairTexts
from hypref_server.checks.registry import file_checks_on
from hypref_server.checks.shifted import slip_findings
from hypref_server.checks.slips.overlap import REACH
from hypref_server.checks.slips.search import SlipSearch
from hypref_server.engine.census import Census
from hypref_server.engine.effective_settings import checks_for, scorer_for
from hypref_server.engine.opening import read_sides
from hypref_server.engine.reading_plan import plan_reading
from hypref_server.files.document import Document
from hypref_server.formats import traits_of
from hypref_server.project.pairing.pair import Pair
from hypref_server.project.settings.schema import Settings
from hypref_server.steps import finish

CHUNK_BYTES = BATCH_CHARACTERS  # of all sides together


class PlainPair:
    """Plain files that fit together, scored in one pass that keeps only sums and a few bytes for each line.

    It raises `NotPlainError` for all that the engine would refuse, mend or remark on when it reads a pair.
    """

    def __init__(self, pair: Pair, settings: Settings) -> None:
        if not pair.references or pair.peers or settings.attachments or settings.resegment:
            raise NotPlainError
        paths = dict.fromkeys((pair.hypothesis, *pair.partners))
        scanned = {path: scan(path, settings.encoding) for path in paths}
        plan = plan_reading(pair, settings, lambda path: _head(scanned[path]))
        if not all(traits_of(format).plain for format in plan.formats.values()):
            raise NotPlainError
        self.pair = pair
        self.files = [scanned[path] for path in (pair.hypothesis, *pair.references)]
        self.count = count = min(file.count for file in self.files)
        source = scanned[pair.source] if pair.source else None
        if not count or any(file.written > count for file in self.files):
            raise NotPlainError
        if source and not source.written <= count <= source.count:
            raise NotPlainError
        self.heads = read_sides(plan)  # only the first lines, which decide the formats and the tokeniser
        self.scorer = scorer_for(self.heads, settings)
        doubts = file_checks_on(checks_for(self.heads, settings), scores_only=True).keys()
        # Only the search for slips has a streaming form; any other file check needs the engine.
        if self.scorer.needs_models or doubts - {"shifted"}:
            raise NotPlainError
        self.slips: list[str] = []  # a message for each stretch of lines that is out of step
        self._seeks_slips = "shifted" in doubts
        self._totals = Totals(self.scorer.width)
        self._census = Census()

    def score(
        self, jobs: int | None, write_line: WriteLine | None, keep: Callable[[str], object]
    ) -> Generator[float, None, None]:
        """Scores the pair, yielding the share done. `keep` gets the text from `write_line`, in order."""
        names = map(self.heads.name, (self.heads.hypothesis, *self.heads.references))
        own, *references = map(FileTexts, names, map(FileLines, self.files))
        searches = [SlipSearch(own.texts, each.texts, self.count) for each in references if self._seeks_slips]
        scorer, chunks = ChunkScorer(self.scorer, self._seeks_slips, write_line), list(self._chunks())
        for chunk in chunks if self.scorer.needs_corpus else ():
            self.scorer.update_corpus(scorer.read(chunk)[0])
            yield 0
        for scored in score_chunks(scorer, chunks, jobs):
            self._totals.add(scored.statistics)
            self._census += scored.census
            for search, likeness in zip(searches, scored.likeness, strict=True):
                search.record(scored.lines, likeness)
            keep(scored.text)
            yield scored.lines.stop / self.count
        found = finish(slip_findings(PairTexts(self.count, own, references), dict(enumerate(searches))))
        self.slips = [finding.message for _, finding in found]

    def corpus_scores(self) -> dict[str, Score]:
        return self.scorer.corpus_scores(self._totals.values())

    def notices(self) -> list[str]:
        return [
            *self.slips,
            *self.heads.remarks,
            *self._census.notices(),
            *self.scorer.notices(self._totals.values()),
        ]

    def _chunks(self) -> Iterator[Chunk]:
        sizes = np.zeros(self.count, dtype=np.int64)
        for file in self.files:
            sizes += file.bounds[: self.count]
        starts = np.flatnonzero(np.diff(sizes // CHUNK_BYTES, prepend=-1)).tolist()
        del sizes
        hypothesis, *references = self.files
        for start, stop in pairwise([*starts, self.count]):
            first, last = max(0, start - REACH), min(self.count, stop + REACH)
            wider = [reference.stretch(first, last) for reference in references]
            yield Chunk(start, hypothesis.stretch(start, stop), wider, start - first)


def _head(file: PlainFile) -> Document:
    lines = file.stretch(0, min(file.count, SAMPLE_SEGMENTS)).read()
    return Document("\n".join(lines) + "\n" * (file.line_ends >= len(lines) > 0))
