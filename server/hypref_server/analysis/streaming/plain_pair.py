"""A pair of plain files that fit together, and the choices that the engine would make for it."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from hypref.scorer import Scorer
from hypref.text.words import SAMPLE_SEGMENTS
from hypref_server.analysis.streaming.chunks import Chunk
from hypref_server.analysis.streaming.plain_file import NotPlainError, PlainFile, scan
from hypref_server.checks.likeness import REACH
from hypref_server.engine.effective_settings import checks_for, scorer_for
from hypref_server.engine.opening import plan_reading, read_sides
from hypref_server.engine.sides import Sides
from hypref_server.files.document import Document
from hypref_server.formats import traits_of
from hypref_server.project.pairing.pair import Pair
from hypref_server.project.settings.schema import Settings

CHUNK_BYTES = 1 << 18  # of all sides together; more would push the kernels' arrays out of the cache


@dataclass(frozen=True)
class PlainPair:
    heads: Sides  # only the first lines, which decide the formats and the tokeniser
    files: list[PlainFile]  # the hypothesis, then the references
    count: int
    scorer: Scorer
    seeks_slips: bool

    def chunks(self) -> Iterator[Chunk]:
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


def open_plain_pair(pair: Pair, settings: Settings) -> PlainPair:
    """Raises `NotPlainError` for all that the engine would refuse, mend or remark on when it reads a pair."""
    if not pair.references or pair.peers or settings.attachments:
        raise NotPlainError
    paths = dict.fromkeys(filter(None, (pair.hypothesis, *pair.references, pair.source)))
    scanned = {path: scan(path, settings.encoding) for path in paths}
    plan = plan_reading(pair, settings, lambda path: _head(scanned[path]))
    if not all(traits_of(format).plain for format in plan.formats.values()):
        raise NotPlainError
    files = [scanned[path] for path in (pair.hypothesis, *pair.references)]
    count = min(file.count for file in files)
    source = scanned[pair.source] if pair.source else None
    if not count or any(file.written > count for file in files):
        raise NotPlainError
    if source and not source.written <= count <= source.count:
        raise NotPlainError
    heads = read_sides(plan)
    seeks_slips = checks_for(heads, settings).levels.get("shifted") != "off"
    scorer = scorer_for(heads, settings)
    if scorer.needs_models or heads.remarks:
        raise NotPlainError
    return PlainPair(heads, files, count, scorer, seeks_slips)


def _head(file: PlainFile) -> Document:
    lines = file.stretch(0, min(file.count, SAMPLE_SEGMENTS)).read()
    return Document("\n".join(lines) + "\n" * (file.line_ends >= len(lines) > 0))
