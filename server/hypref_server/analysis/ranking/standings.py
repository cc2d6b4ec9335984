"""The systems in some folders, ranked by test set, and kept current while a run writes new ones."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hypref.metrics.base import Score, Statistics
from hypref.scorer import Scorer
from hypref.significance.bootstrap import Bootstrap, Resampling, exact_sums
from hypref.significance.ranks import RankedScore, rank_systems
from hypref_server.analysis.groups import Selection
from hypref_server.analysis.inputs import Inputs
from hypref_server.analysis.ranking.experiment import OpenedSet, SystemOutput, UnrankedOutput, open_found
from hypref_server.analysis.ranking.outputs import OutputFile, find_outputs
from hypref_server.analysis.systems import borrowed_scores
from hypref_server.engine.effective_settings import with_metrics
from hypref_server.engine.evaluation import Evaluation
from hypref_server.errors import InputError
from hypref_server.files.disk import Disk, Stamp, stamp
from hypref_server.project.settings.loading import find_settings
from hypref_server.steps import finish

_WITHOUT_A_MODEL = "chrf"  # for a project whose metrics all need one
_LONG_ENOUGH = 20  # characters of a reference, for half its length to tell that a line is cut off


class ScoredOutput(NamedTuple):
    """What is kept of an output, so that it is not scored again while its `fingerprint` stays the same."""

    fingerprint: int
    table: Statistics
    corpus: dict[str, Score]
    doubtful: bool


@dataclass
class StandingSet:
    """One test set. Each of its outputs is being `written`, or `unranked`, or is or will be `scored`."""

    key: str
    references: Sequence[Path]  # none if the outputs hold their own
    scorer: Scorer | None = None
    segments: int = 0
    scored: dict[SystemOutput, ScoredOutput | None] = field(default_factory=dict)
    ranks: Mapping[str, RankedScore] = field(default_factory=dict)  # by the first metric, once all are scored
    unranked: list[UnrankedOutput] = field(default_factory=list)
    written: list[SystemOutput] = field(default_factory=list)

    def outputs(self) -> list[SystemOutput]:
        return [*self.scored, *self.written, *(each.output for each in self.unranked)]


@dataclass
class _Batch:
    """The files that are opened together: those of the same references, or of one folder without any."""

    sets: list[StandingSet] = field(default_factory=list)
    others: set[Path] = field(default_factory=set)  # the further files that they were read with
    state: object = None  # of all those files, when the sets were last completed


class Standings:
    """Rankings that follow the disk. Only outputs whose texts, references or metrics change are rescored."""

    def __init__(self) -> None:
        self.problems: list[str] = []
        self._batches: dict[str, _Batch] = {}
        self._scored: dict[tuple[Path, str | None], ScoredOutput] = {}
        self._seen: Mapping[Path, Stamp | None] | None = None

    @property
    def sets(self) -> list[StandingSet]:
        return [each for batch in self._batches.values() for each in batch.sets]

    def is_outdated(self) -> bool:
        """Whether anything has changed that the last complete `update` looked at."""
        return self._seen is None or any(stamp(path) != old for path, old in self._seen.items())

    def update(self, folders: Sequence[Path], inputs: Inputs) -> Iterator[None]:
        """Brings `sets` up to date. It yields whenever there is more to show, and may be dropped there."""
        disk, self._seen = Disk(), None
        found = self._search(folders, inputs, disk)
        self._batches = {key: self._batches.get(key) or _Batch([_unopened(key, found[key])]) for key in found}
        paths = {file.path for files in found.values() for file in files}
        self._scored = {key: kept for key, kept in self._scored.items() if key[0] in paths}
        for key, files in found.items():
            batch = self._batches[key]
            if batch.state != (inputs, _state(files, batch.others, disk)):
                batch.state = None
                yield
                yield from self._update_batch(key, files, inputs, disk)
                batch.state = inputs, _state(files, batch.others, disk)
        self._seen = disk.seen

    def _search(self, folders: Sequence[Path], inputs: Inputs, disk: Disk) -> dict[str, list[OutputFile]]:
        files, self.problems = dict[Path, OutputFile](), []
        for folder in folders:
            try:
                if not disk.watch(folder):
                    raise InputError(f"There is no folder {folder}.")
                files |= {file.path: file for file in find_outputs([str(folder)], inputs, disk).outputs}
            except InputError as error:
                self.problems.append(str(error))
        batches = defaultdict(list)
        for file in files.values():
            batches["\n".join(map(str, file.references or [file.path.parent]))].append(file)
        return batches

    def _update_batch(
        self, key: str, files: Sequence[OutputFile], inputs: Inputs, disk: Disk
    ) -> Iterator[None]:
        batch, quiet = self._batches[key], [file for file in files if not _is_being_written(file.path, disk)]
        opened, unranked, _ = finish(open_found(quiet, inputs))
        batch.others = {side.path for each in opened for own in each.evaluations for side in own.sides}
        batch.others -= {file.path for file in files}
        earlier = {each.key: each for each in batch.sets}
        empty = _unopened(key, files).references
        sets = [StandingSet(key + "\n" * place, empty) for place in range(max(1, len(opened)))]
        sets[0].unranked = unranked
        sets[0].written = [SystemOutput("", file.path) for file in files if file not in quiet]
        pairs = list(zip(sets, opened, strict=False))
        waiting = [self._take_known(standing, each) for standing, each in pairs]
        batch.sets = sets
        for (standing, each), own in zip(pairs, waiting, strict=True):
            while own:
                yield
                self._score(standing, each, *own.pop(0))
            before = earlier.get(standing.key)
            is_same = before and before.ranks and _fingerprints(before) == _fingerprints(standing)
            standing.ranks = before.ranks if before and is_same else _ranks(standing, each)

    def _take_known(self, standing: StandingSet, opened: OpenedSet) -> list[tuple[int, Evaluation, int]]:
        """Fills in what is known of a set's outputs. Returns the others: index, evaluation, fingerprint."""
        waiting, standing.segments = [], opened.selection.size
        for index, (output, own) in enumerate(zip(opened.outputs, opened.evaluations, strict=True)):
            if _is_cut_off(own):
                reason = f"{output.path.name} stops early in its last line, with no line end."
                standing.unranked.append(
                    UnrankedOutput(output, reason, False, (standing.segments - 1, standing.segments))
                )
                continue
            evaluation = _without_models(own)
            standing.scorer = standing.scorer or evaluation.scorer
            fingerprint = _fingerprint(evaluation, opened.selection, index)
            known = self._scored.get((output.path, output.system))
            standing.scored[output] = known if known and known.fingerprint == fingerprint else None
            if standing.scored[output] is None:
                waiting.append((index, evaluation, fingerprint))
        return waiting

    def _score(
        self, standing: StandingSet, opened: OpenedSet, index: int, evaluation: Evaluation, fingerprint: int
    ) -> None:
        evaluation.work.finish()
        output, table = opened.outputs[index], opened.selection.table(index, evaluation)
        corpus = evaluation.scorer.corpus_scores(exact_sums(table))
        scored = ScoredOutput(fingerprint, table, corpus, evaluation.doubtful)
        standing.scored[output] = self._scored[output.path, output.system] = scored


def _unopened(key: str, files: Sequence[OutputFile]) -> StandingSet:
    return StandingSet(key, files[0].references, scored={SystemOutput("", file.path): None for file in files})


def _is_being_written(path: Path, disk: Disk) -> bool:
    """Whether a file has changed in the last seconds. Even with all its lines, the last may be half there."""
    found = disk.watch(path)
    return found is not None and found.recent


def _state(files: Sequence[OutputFile], others: set[Path], disk: Disk) -> Hashable:
    """What changes when a batch must be opened again. A file that keeps growing is no reason."""
    settings = filter(None, (find_settings(folder, disk) for folder in {file.path.parent for file in files}))
    partners = {*others, *files[0].references, *settings}
    outputs = tuple((file, _is_being_written(file.path, disk) or disk.watch(file.path)) for file in files)
    return outputs, frozenset((path, disk.watch(path)) for path in partners)


def _is_cut_off(evaluation: Evaluation) -> bool:
    """Whether a file ends, with no line end, less than half way through its last segment."""
    own = evaluation.sides.hypothesis
    texts = evaluation.matching.texts(evaluation.matching.count - 1) if evaluation.matching.count else None
    if not texts or not texts.hypothesis or not own.document.lines[-1].endswith(texts.hypothesis):
        return False
    wanted = min(map(len, texts.references))
    return wanted >= _LONG_ENOUGH and 2 * len(texts.hypothesis) < wanted


def _without_models(evaluation: Evaluation) -> Evaluation:
    """An evaluation by the metrics that need no model: a list that is merely looked at must start none."""
    scorer = evaluation.scorer
    if not scorer.needs_models:
        return evaluation
    kept = [name for name in scorer.metrics if not _alone(scorer, name).needs_models]
    return Evaluation(evaluation.sides, with_metrics(evaluation.settings, kept or [_WITHOUT_A_MODEL]), ())


def _alone(scorer: Scorer, metric: str) -> Scorer:
    return Scorer(replace(scorer.options, metrics=(metric,)), scorer.setup)


def _fingerprint(evaluation: Evaluation, selection: Selection, index: int) -> int:
    """A hash of all that an output's table depends on."""
    texts = tuple((tuple(side.segments.texts), tuple(side.segments.ids or ())) for side in evaluation.sides)
    signatures = tuple(metric.signature for metric in evaluation.scorer.metrics.values())
    return hash((texts, signatures, selection.size, tuple(selection.rows[index].items())))


def _fingerprints(standing: StandingSet) -> dict[str, int | None]:
    return {output.hypothesis: scored and scored.fingerprint for output, scored in standing.scored.items()}


def _ranks(standing: StandingSet, opened: OpenedSet) -> dict[str, RankedScore]:
    """The ranks by the first metric alone: the tests of all pairs are most of the work for many systems."""
    if standing.scorer is None:
        return {}
    first, columns = next(iter(standing.scorer.columns.items()))
    kept = np.r_[: columns.start, columns]  # the columns before the first metric's are those of any scorer
    tables = [scored.table[:, kept] for scored in standing.scored.values() if scored]
    evaluations = [
        own
        for output, own in zip(opened.outputs, opened.evaluations, strict=True)
        if output in standing.scored
    ]
    borrowed = borrowed_scores(evaluations, evaluations)
    bootstrap = Bootstrap(_alone(standing.scorer, first), tables, Resampling(), None, borrowed)
    ranking = rank_systems(bootstrap, [output.hypothesis for output in standing.scored])
    return {hypothesis: corpus[first] for hypothesis, corpus in ranking.systems}
