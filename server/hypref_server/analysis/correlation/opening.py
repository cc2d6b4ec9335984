"""From `correlate`'s arguments to judgements, and the metrics to hold against them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from hypref.metrics import IMPORTABLE_NAMES, METRICS
from hypref.options import Options, metric_name
from hypref.text.excerpts import plural
from hypref_server.analysis.correlation import columns
from hypref_server.analysis.correlation.judgements import Judgements
from hypref_server.analysis.correlation.reading import read_table
from hypref_server.analysis.correlation.sources import Partners, text_columns
from hypref_server.analysis.correlation.table import Table, Wanted, narrowed
from hypref_server.analysis.correlation.with_files import read_annotated, read_with_files
from hypref_server.analysis.correlation.with_texts import read_with_texts
from hypref_server.analysis.inputs import (
    Inputs,
    check_standard_input,
    input_name,
    read_input,
    settings_for,
)
from hypref_server.analysis.systems import open_systems
from hypref_server.annotations.store.sidecar import draft_of, sidecar_path
from hypref_server.checks.shifted import ShiftedLines
from hypref_server.engine.evaluation import Evaluation
from hypref_server.errors import InputError, SystemChoiceError
from hypref_server.files.disk import Disk
from hypref_server.formats import ReadOptions
from hypref_server.formats.key_names import listed
from hypref_server.project.settings.schema import Settings, default_metrics
from hypref_server.steps import finish

_OF_ANNOTATIONS = ("mqm", "esa")  # what --human can choose
_EXTRA_METRICS = ("chrf", "learned")  # tried beside the profile's metrics, unless the user has chosen


class CorrelateInputs(NamedTuple):
    """The files and flags that the user has given `correlate`."""

    inputs: Inputs  # whose `hypothesis` is the first argument
    files: Sequence[str]
    human: str | None
    lower_is_better: bool
    only: Sequence[str]
    first_id: int | None


def open_judgements(request: CorrelateInputs) -> tuple[Judgements, Options, Sequence[str]]:
    """Reads the judgements in whichever form they have: a table, with or without texts, or annotations.

    With them come the metrics to hold against them: our own, and the table's columns that stand for others.
    """
    path = request.inputs.hypothesis
    check_standard_input([path, *request.files, *request.inputs.references, *request.inputs.peers])
    table = _read_table(request)
    opened = _open_drafts(request) if table is None else _open_table(request, narrowed(table, request.only))
    if not opened[0].judged():
        raise InputError(f"{path} holds no judgement that can be used.")
    return opened


def _settings(inputs: Inputs) -> Settings:
    return settings_for(replace(inputs, systems=()), Disk())


def _read_table(request: CorrelateInputs) -> Table | None:
    """The first argument as a table; None if it is an annotated draft, or its sidecar."""
    inputs, path = request.inputs, Path(request.inputs.hypothesis)
    if draft_of(inputs.hypothesis):
        return None
    document = read_input(path, _settings(replace(inputs, metrics=None)))
    name = input_name(path)
    annotated = any(sidecar_path(path, system).is_file() for system in (None, *inputs.systems))
    try:
        table = read_table(document.lines, name, request.human, request.files)
    except InputError:
        if annotated:
            return None
        raise
    names = [request.human] if request.human else columns.HUMAN
    is_draft = (
        annotated and request.human in (None, *_OF_ANNOTATIONS) and not columns.find(table.names, names)
    )
    return None if is_draft else replace(table, first_id=request.first_id)


def _open_drafts(request: CorrelateInputs) -> tuple[Judgements, Options, Sequence[str]]:
    inputs = request.inputs
    if request.human not in (None, *_OF_ANNOTATIONS) or request.lower_is_better or request.only:
        raise InputError(
            "--lower-is-better and --only are for tables, not for annotations, whose --human is mqm or esa."
        )
    paths = (inputs.hypothesis, *request.files)
    drafts = list(dict.fromkeys(draft_of(path) or (path, None) for path in paths))
    if all(system for _, system in drafts):
        inputs = replace(inputs, systems=tuple(system or "" for _, system in drafts))
    if absent := [path for path in paths if draft_of(path) and not Path(path).exists()]:
        raise InputError(f"Cannot read {absent[0]}: no such file or directory.")
    evaluations = _open_files(inputs, [draft for draft, _ in drafts], ())
    return *_from_files(read_annotated(evaluations, request.human), evaluations), ()


def _open_table(request: CorrelateInputs, table: Table) -> tuple[Judgements, Options, Sequence[str]]:
    asked = request.inputs.metric_names
    free = [name for name in asked if name not in METRICS or name in IMPORTABLE_NAMES]
    own = tuple(name for name in free if columns.named(table.names, name))
    ours = [name for name in asked if name not in own]
    inputs = replace(request.inputs, metrics=",".join(ours) or None) if own else request.inputs
    wanted = Wanted(request.human, request.lower_is_better, own)
    if request.files:
        systems = table.labels(columns.find(table.names, columns.SYSTEM))
        evaluations = _open_files(inputs, request.files, systems)
        judgements, options = _from_files(read_with_files(table, wanted, evaluations), evaluations)
    else:
        judgements, options = _from_texts(inputs, table, wanted, scores=bool(ours or not own))
    judgements.notices += [
        f"{name} is computed here. To use the column of that name, rename it."
        for name in ours
        if columns.named(table.names, name)
    ]
    return judgements, replace(options, metrics=()) if own and not ours else options, own


def _open_files(inputs: Inputs, files: Sequence[str], judged: Sequence[str]) -> list[Evaluation]:
    """Opens the judged files. One can hold all the systems that --system or the judgements name."""
    files = list(files) * len(inputs.systems) if len(files) == 1 and inputs.systems else files
    try:
        return open_systems([replace(inputs, hypothesis=file) for file in files])
    except SystemChoiceError as choice:
        held = tuple(system for system in choice.systems if system in judged)
        if len(files) > 1 or inputs.systems or not held:
            raise
        return _open_files(replace(inputs, systems=held), files, ())


def _from_files(judgements: Judgements, evaluations: Sequence[Evaluation]) -> tuple[Judgements, Options]:
    """Judgements of files, with the files' own notices, and the metrics to hold against them."""
    for evaluation in evaluations:
        pair = evaluation.matching.pair_texts()
        slips = finish(ShiftedLines(pair, evaluation.checks).update(pair, None)).findings
        judgements.notices += [f"{evaluation.sides.hypothesis.path}: {found.message}" for _, found in slips]
        judgements.notices += evaluation.notices()
    first = evaluations[0]
    options = first.scorer.options
    if "metrics" not in first.settings.given and first.sides.references:
        options = _with_extra_metrics(options, first.sides.profile)
    return judgements, options


def _from_texts(inputs: Inputs, table: Table, wanted: Wanted, scores: bool) -> tuple[Judgements, Options]:
    """Judgements from a table alone. Unless hypref `scores` the texts, it needs none, nor references."""
    settings = _settings(inputs)
    if inputs.systems:
        column = columns.find(table.names, columns.SYSTEM) or table.column("system", "--system")
        table = table.only(column, inputs.systems)

    def lines(paths: Sequence[str]) -> dict[str, list[str]]:
        read = {path: read_input(Path(path), settings).lines for path in paths}
        return {path: own if own[-1] else own[:-1] for path, own in read.items()}

    keys = text_columns(table, ReadOptions(keys=settings.keys, own_references=not inputs.references), scores)
    if scores and not keys.hypothesis:
        raise InputError(
            f"{table.name} has no column of outputs, such as hyp, only {listed(table.names)}. "
            "Name the judged files after it, or the column with --set keys.hypothesis=NAME."
        )
    judgements = read_with_texts(table, wanted, keys, Partners(lines(inputs.references), lines(inputs.peers)))
    options = settings.options
    if "metrics" not in settings.given:
        options = _with_extra_metrics(options, settings.profile or keys.profile)
    # A folder's settings may import scores for other files.
    asked = {metric_name(name, options.metrics) for name in inputs.metric_names}
    if unused := [name for name in options.metrics if name in options.imported and name not in asked]:
        judgements.notices += [f"{n} is left out: imported scores go with a hypothesis file." for n in unused]
        kept = tuple(name for name in options.metrics if name not in unused)
        options = replace(options, metrics=kept or _EXTRA_METRICS)
    for attachment in settings.attachments if scores else ():
        if attachment.metric in options.metrics:
            raise InputError(
                f"{attachment.key} goes with a hypothesis file, and {table.name} holds its own texts. "
                "Name the judged files after it, or give the scores a column and name that in -m."
            )
    for flag, given in {"-s": inputs.source, "--input-format": inputs.input_format}.items():
        judgements.notices += [f"{flag} is unused: it goes with hypothesis files."] if given else []
    if scores and options.without_reference() != options.metrics:
        judgements.notices += _check_references(judgements, table.name)
    return judgements, options


def _check_references(judgements: Judgements, name: str) -> list[str]:
    """Refuses outputs that have no references at all, and returns a notice if some are blank."""
    references = [output.texts.references for output in judgements.outputs]
    blank = sum(not any(map(str.strip, own)) for own in references)
    if blank == len(references):
        lack = "only blank references" if any(references) else "no column of references, such as ref"
        raise InputError(
            f"{name} has {lack}. Name a column with "
            "--set keys.references=NAME, or a file with a line for each segment with -r."
        )
    return [f"{name}: the reference is blank for {plural(blank, 'output')}."] if blank else []


def _with_extra_metrics(options: Options, profile: str) -> Options:
    wanted = *default_metrics(profile, options), *_EXTRA_METRICS, *options.imported
    return replace(options, metrics=tuple(dict.fromkeys(wanted)))
