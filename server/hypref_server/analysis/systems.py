"""From a command's flags to several systems, scored against the same references in the same way."""

import re
from collections.abc import Hashable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from hypref_server.analysis.inputs import (
    STANDARD_INPUT,
    Inputs,
    check_standard_input,
    input_name,
    is_stored,
    open_pair,
    read_input,
    require_source,
)
from hypref_server.checks.base import Check
from hypref_server.checks.registry import CHECKS
from hypref_server.engine.attachments.lookup import borrows_scores
from hypref_server.engine.effective_settings import with_metrics
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.opening import read_sides
from hypref_server.engine.reading_plan import plan_reading
from hypref_server.engine.sides import short_name
from hypref_server.errors import InputError
from hypref_server.files.disk import head_of
from hypref_server.files.document import Document
from hypref_server.formats import detect_format, traits_of
from hypref_server.project.pairing.pair import Pair

# Of the metrics that need no model it agrees best with judges of translation, so it decides the order.
_FOR_TRANSLATION = "chrf"


class UnpairedError(InputError):
    """An output whose segments do not fit its references. It has `count` of the `wanted`."""

    def __init__(self, message: str, count: int, wanted: int) -> None:
        super().__init__(message)
        self.count, self.wanted = count, wanted


def open_systems(
    systems: Sequence[Inputs], checks: Sequence[Check] = CHECKS, ranked: bool = False
) -> list[Evaluation]:
    """Opens systems whose inputs differ only in `hypothesis`, and refuses broken pairings before scoring."""
    shared = systems[0]
    check_standard_input([*(system.hypothesis for system in systems), *shared.references, shared.source])
    if len(shared.systems) > 1:
        if len(shared.systems) != len(systems):
            raise InputError("Give --system once for all the files, or once for each.")
        systems = [replace(each, systems=(name,)) for each, name in zip(systems, shared.systems, strict=True)]
    references = SharedReferences(*_open_first(systems), shared.source, checks, ranked)
    default = references.pair.system
    with closing(references):
        return [references.open(Path(each.hypothesis), next(iter(each.systems), default)) for each in systems]


class SharedReferences:
    """The references, source and settings of one opened output, with which others are opened."""

    def __init__(
        self, pair: Pair, first: Evaluation, source: str | None, checks: Sequence[Check], ranked: bool
    ) -> None:
        """Translations that are `ranked` get chrF as their first metric, unless the user has chosen some."""
        self.pair = replace(pair, source=Path(source)) if source else pair
        self.sides, self.settings, self._checks = first.sides, first.settings, checks
        if ranked and "metrics" not in first.settings.given and first.sides.profile == "translation":
            metrics = [_FOR_TRANSLATION] * bool(first.sides.references) + list(first.scorer.metrics)
            self.settings = with_metrics(first.settings, metrics)
        self._documents = {side.path: side.document for side in first.sides}
        self._parses: dict[Hashable, Any] = {}
        self._has_source = bool(first.sides.source or source)
        if source and not Path(source).is_dir():
            self._load(Path(source))  # one that the user named must be readable

    def open(self, path: Path, system: str | None) -> Evaluation:
        """An output's evaluation, yet to be scored. A broken pairing is refused."""
        pair = self.pair.for_output(path, bool(self.sides.references), self._has_source)
        pair = replace(pair, profile=self.sides.profile, system=system)
        plan = plan_reading(replace(pair, input_format=self._format_of(path)), self.settings, self._load)
        plan = replace(plan, options=replace(plan.options, parses=self._parses))
        evaluation = Evaluation(read_sides(plan), self.settings, self._checks)
        evaluation.pairing.finish()
        if problem := evaluation.pairing_problem():
            raise UnpairedError(
                problem, evaluation.matching.count, len(evaluation.sides.primary_side.segments.texts)
            )
        require_source(evaluation)
        return evaluation

    def close(self) -> None:
        """Frees the parses that were kept for further systems."""
        self._parses.clear()

    def _format_of(self, path: Path) -> str:
        """The pair's format. Beside plain partners only the output's need be guessed, which takes time."""
        first, *partners = self.sides.files()
        is_plain = all(side.reading.traits.plain for side in (first, *partners)) and not first.path.is_dir()
        if self.pair.input_format == "auto" and is_plain and path != first.path and not path.is_dir():
            heads = [head_of(side.document) for side in partners]
            if traits_of(found := detect_format(path.name, head_of(self._load(path)), heads)).plain:
                return found
        return self.pair.input_format

    def _load(self, path: Path) -> Document:
        if path not in self._documents:  # each is read once, since it may be a pipe
            self._documents[path] = read_input(path, self.settings)
        return self._documents[path]


def _open_first(systems: Sequence[Inputs]) -> tuple[Pair, Evaluation]:
    """The system whose references and settings stand for all: the first that has any.

    A baseline is often a pipe or an old copy, whose name pairs with nothing.
    """
    files = [system for system in systems if is_stored(Path(system.hypothesis))] or systems[:1]
    follows = systems[0].source is not None
    if systems[0].references:
        return open_pair(replace(files[0], source=None), source_follows=follows)
    opened, failures = [], []
    for system in files:
        try:
            opened.append(open_pair(replace(system, source=None), source_follows=follows))
        except InputError as error:
            failures.append(error)
    if not opened:
        raise failures[0]
    for pair, evaluation in opened[1:]:
        if reference_texts(evaluation) != reference_texts(opened[0][1]):
            both = (f"{p.hypothesis} with {', '.join(map(str, p.references))}" for p in (opened[0][0], pair))
            raise InputError(
                f"The systems pair with different references: {'; '.join(both)}. Choose with -r."
            )
    return opened[0]


def reference_texts(evaluation: Evaluation) -> list[list[str]]:
    """The references' texts, in a form that is equal for one test set however it is ordered."""
    return sorted(sorted(side.segments.texts) for side in evaluation.sides.references)


def short_names(paths: Sequence[Path]) -> list[str]:
    """As much of the end of each path as tells it from the others."""
    return [input_name(path) if path == STANDARD_INPUT else short_name(path, paths) for path in paths]


def system_names(evaluations: Sequence[Evaluation]) -> list[str]:
    """Each system's name: its file's, unless several come from one file, which then names them itself."""
    files = short_names([evaluation.sides.hypothesis.path for evaluation in evaluations])
    chosen = [evaluation.sides.system or file for evaluation, file in zip(evaluations, files, strict=True)]
    if len(set(files)) < len(set(chosen)) == len(files):
        return chosen
    return [name if files.count(file) > 1 else file for name, file in zip(chosen, files, strict=True)]


def borrowed_scores(evaluations: Sequence[Evaluation], among: Sequence[Evaluation]) -> set[tuple[int, str]]:
    """The systems and metrics whose scores come from a file that one of `among` reads them from too."""
    return {
        (system, name)
        for system, each in enumerate(evaluations)
        for name in (each.scorer.metrics if each.sides.attachments else ())
        if any(borrows_scores(each.sides, other.sides, name) for other in among)
    }


def merged_notices(names: Sequence[str], notices: Sequence[Sequence[str]]) -> list[str]:
    """The systems' notices, each said once, with the system's name unless it holds for all."""
    merged = (
        notice
        if re.search(rf"\b{re.escape(name)}\b", notice) or all(notice in each for each in notices)
        else f"{name}: {notice}"
        for name, own in zip(names, notices, strict=True)
        for notice in own
    )
    return list(dict.fromkeys(merged))


def comparison_notices(evaluations: Sequence[Evaluation]) -> Iterator[str]:
    """Why these settled systems' scores may not be comparable."""
    first, *others = evaluations
    for attachment, side in first.sides.attachments.items():
        paths = [own.path for each in others if (own := each.sides.attachments.get(attachment))]
        if attachment.per_system and side.path in paths:
            yield (
                f"All systems get their {attachment.key} from {side.path.name}, which can be right for "
                "only one, so they are not compared by it. Put {file} or {stem} in its name."
            )
    for name, metric in first.scorer.metrics.items() if others else ():
        yield from metric.comparison_notices([each.corpus_scores()[name] for each in evaluations])
