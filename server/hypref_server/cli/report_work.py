"""Opening and scoring the systems of `hypref report`, on several cores if there are many."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path

from hypref.garbage import ALLOCATIONS_IF_KEPT, collecting_rarely
from hypref_server.analysis.groups import Grouping, select_segments
from hypref_server.analysis.inputs import Inputs, is_stored
from hypref_server.analysis.processes import cores, interruptible, process_pool, without_processes
from hypref_server.analysis.ranking.experiment import open_experiment
from hypref_server.analysis.shared_rows import make_rows_together
from hypref_server.analysis.systems import open_systems, system_names
from hypref_server.checks.registry import CHECKS
from hypref_server.cli.terminal import run_with_progress, settle_all
from hypref_server.errors import InputError, KeyChoiceError, SystemChoiceError
from hypref_server.formats.key_names import listed
from hypref_server.steps import TERMINAL_SECONDS, Steps, finish
from hypref_server.views.html_report.lines import ScoredSystem, scored_systems
from hypref_server.views.html_report.systems_page import ReportedSystems

_CHARACTERS_A_JOB = 1_000_000  # of outputs: about three seconds of work, and starting a process takes one


def open_reported(paths: Sequence[str], inputs: Inputs, grouping: Grouping | None) -> ReportedSystems:
    """The systems that are named, in that order; or else those in folders, or in a file of several."""
    several: tuple[type[InputError], ...] = ()  # the refusals that a path of several systems meets
    if all(is_stored(Path(path)) for path in paths):  # a pipe cannot be read again
        # A folder may be one system's corpus, with a file for each document.
        is_likely = any(Path(path).is_dir() for path in paths) or len(inputs.systems) > len(paths)
        several = (InputError,) if is_likely else (SystemChoiceError, KeyChoiceError)
    with suppress(*several):
        evaluations = open_systems(
            [replace(inputs, hypothesis=path) for path in paths], ranked=len(paths) > 1
        )
        names = list(_distinct(system_names(evaluations)))
        return ReportedSystems(names, evaluations, select_segments(evaluations, grouping), True)
    sets, unranked, notices = finish(open_experiment(paths, inputs, grouping, CHECKS))
    if len(sets) > 1:
        raise InputError(
            f"A report is of one test set, and these outputs are of {listed([each.name for each in sets])}. "
            "Name the outputs of one, or see them all with `hypref rank`."
        )
    if refused := next((each for each in unranked if each.named), None):
        raise InputError(refused.reason)
    _, outputs, evaluations, selection = sets[0]
    notices += [f"{each.output.path.name} is left out. {each.reason}" for each in unranked]
    return ReportedSystems([output.name for output in outputs], evaluations, selection, False, notices)


def _distinct(names: Sequence[str]) -> Iterator[str]:
    seen = Counter[str]()
    for name in names:
        seen[name] += 1
        yield name if seen[name] == 1 else f"{name} ({seen[name]})"


def score_reported(systems: ReportedSystems, reopen: Callable[[], ReportedSystems]) -> list[ScoredSystem]:
    """Scores the systems. Evaluations do not pickle, so each further process gets its own from `reopen`."""
    indexes, jobs, done = range(len(systems.names)), _paying_jobs(systems), dict[int, ScoredSystem]()
    if jobs > 1:
        with without_processes(), process_pool(jobs - 1) as pool:
            own, *shares = (indexes[job::jobs] for job in range(jobs))
            running = [pool.submit(_score_in_pool, reopen, systems.names, share) for share in shares]
            done |= run_with_progress(_score(systems, own))
            for index, texts, scored in chain.from_iterable(each.result() for each in running):
                if texts == _texts(systems, index):  # or a file has changed since this process read it
                    done[index] = scored
    if left := [index for index in indexes if index not in done]:
        if systems.evaluations[0].scorer.needs_models:
            settle_all(systems.evaluations)
        done |= run_with_progress(_score(systems, left))
    return [done[index] for index in indexes]


def _paying_jobs(systems: ReportedSystems) -> int:
    """How many processes to use. Only one can read a pipe, ask models, or keep rows for the causes."""
    sides = [each.sides for each in systems.evaluations]
    is_plain = all(is_stored(side.path) and not own.attachments for own in sides for side in own)
    if systems.in_full or not is_plain or systems.evaluations[0].scorer.needs_models:
        return 1
    size = sum(len(text) for own in sides for text in own.hypothesis.segments.texts)
    return min(cores(), len(sides), size // _CHARACTERS_A_JOB)


def _score(systems: ReportedSystems, indexes: Sequence[int]) -> Steps[dict[int, ScoredSystem]]:
    """Scores some of the systems. It yields its progress, as `run_with_progress` takes it."""
    evaluations = {index: systems.evaluations[index] for index in indexes}
    for share in make_rows_together(list(evaluations.values())):
        yield "Scoring", share
    for done, evaluation in enumerate(evaluations.values()):
        while not evaluation.work.run(TERMINAL_SECONDS):
            yield "Checking", (done + evaluation.progress) / len(evaluations)
    return (yield from scored_systems(evaluations, systems.selection, systems.in_full))


def _score_in_pool(
    reopen: Callable[[], ReportedSystems], names: Sequence[str], indexes: Sequence[int]
) -> list[tuple[int, list[Sequence[str]], ScoredSystem]]:
    """Each of these systems with the texts that this process has read; none if the systems are others now."""
    with interruptible(), collecting_rarely(ALLOCATIONS_IF_KEPT), suppress(InputError):
        if (systems := reopen()).names == names:
            scored = finish(_score(systems, indexes))
            return [(index, _texts(systems, index), own) for index, own in scored.items()]
    return []


def _texts(systems: ReportedSystems, index: int) -> list[Sequence[str]]:
    return [side.segments.texts for side in systems.evaluations[index].sides]
