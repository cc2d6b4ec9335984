"""From a command's flags to several systems, scored against the same references in the same way."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from hypref_server.analysis.inputs import (
    STANDARD_INPUT,
    Inputs,
    check_standard_input,
    input_name,
    is_stored,
    open_pair,
    read_input,
)
from hypref_server.checks.registry import CHECKS
from hypref_server.engine.evaluation import Evaluation, reference_order
from hypref_server.engine.opening import open_sides
from hypref_server.engine.sides import short_name
from hypref_server.errors import InputError
from hypref_server.files.document import Document
from hypref_server.project.pairing.pair import Pair


def open_systems(systems: Sequence[Inputs]) -> list[Evaluation]:
    """Opens systems whose inputs differ only in `hypothesis`, and refuses broken pairings before scoring."""
    shared = systems[0]
    check_standard_input([*(system.hypothesis for system in systems), *shared.references, shared.source])
    if len(shared.systems) > 1:
        if len(shared.systems) != len(systems):
            raise InputError("Give --system once for all the files, or once for each.")
        systems = [replace(each, systems=(name,)) for each, name in zip(systems, shared.systems, strict=True)]
    pair, first = _open_first(systems)
    documents = {side.path: side.document for side in first.sides}

    def load(path: Path) -> Document:
        if path not in documents:  # each is read once, since it may be a pipe
            documents[path] = read_input(path, first.settings)
        return documents[path]

    if shared.source:
        pair = replace(pair, source=Path(shared.source))
        if not Path(shared.source).is_dir():
            load(Path(shared.source))  # one that the user named must be readable
    evaluations, has_source = [], bool(first.sides.source or shared.source)
    for system in systems:
        own = pair.for_output(Path(system.hypothesis), bool(first.sides.references), has_source)
        own = replace(own, profile=first.sides.profile, system=next(iter(system.systems), own.system))
        evaluation = Evaluation(open_sides(own, first.settings, load), first.settings, CHECKS)
        evaluation.pairing.finish()
        if problem := evaluation.pairing_problem():
            raise InputError(problem)
        evaluations.append(evaluation)
    answered = {frozenset(reference_order(each).values()) for each in evaluations if each.matching.joins}
    if len(answered) > 1:
        raise InputError("The systems answer different ids, so they cannot be compared.")
    return evaluations


def _open_first(systems: Sequence[Inputs]) -> tuple[Pair, Evaluation]:
    """The system whose references and settings stand for all: the first that has any.

    A baseline is often a pipe or an old copy, whose name pairs with nothing.
    """
    files = [system for system in systems if is_stored(Path(system.hypothesis))] or systems[:1]
    if systems[0].references:
        return open_pair(replace(files[0], source=None))
    opened, failures = [], []
    for system in files:
        try:
            opened.append(open_pair(replace(system, source=None)))
        except InputError as error:
            failures.append(error)
    if not opened:
        raise failures[0]
    for pair, evaluation in opened[1:]:
        if _reference_texts(evaluation) != _reference_texts(opened[0][1]):
            both = (f"{p.hypothesis} with {', '.join(map(str, p.references))}" for p in (opened[0][0], pair))
            raise InputError(
                f"The systems pair with different references: {'; '.join(both)}. Choose with -r."
            )
    return opened[0]


def _reference_texts(evaluation: Evaluation) -> list[list[str]]:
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
