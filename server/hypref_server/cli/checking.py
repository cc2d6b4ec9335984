"""The work of `hypref check`: one draft or a project's, on all cores."""

import os
import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from hypref.garbage import ALLOCATIONS_IF_KEPT
from hypref_server import Json
from hypref_server.analysis.consistency import Usage, findings_across, usage_of
from hypref_server.analysis.drafts import find_drafts
from hypref_server.analysis.inputs import Inputs, UnreadablePartnerError, flag_overrides, open_pair
from hypref_server.analysis.processes import cores, process_pool, without_processes
from hypref_server.analysis.row_jobs import make_rows_on_cores
from hypref_server.annotations.review import read_review
from hypref_server.checks.base import Finding
from hypref_server.checks.registry import CHECKS
from hypref_server.cli.startup import tuned
from hypref_server.cli.terminal import Reporting, print_notices, run_with_progress, settle
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.file_findings import NO_LIKELY_ERRORS, NO_SCORES
from hypref_server.engine.opening import FormatError
from hypref_server.engine.progress import progress_of
from hypref_server.engine.segment_findings import is_notable
from hypref_server.errors import InputError, LanguageChoiceError
from hypref_server.files.disk import absolute
from hypref_server.files.document import Place
from hypref_server.formats.facts import base_language
from hypref_server.project.pairing.by_locale import languages_by_path
from hypref_server.views.findings.check_text import CheckedFile
from hypref_server.views.findings.finding_reports import finding_report, finding_reports
from hypref_server.views.reading_text import reading_report

_BYTES_A_JOB = 1 << 20  # of drafts: the least work that repays starting a process
_WIDE = re.compile("[\U00010000-\U0010ffff]")


class _Outcome(NamedTuple):
    """A checked file, with what there is to say beside its findings."""

    file: CheckedFile
    notices: Sequence[str] = ()
    is_template: bool = False  # it has sources, and is meant to have no translations
    usage: Usage | None = None  # to compare with the project's other files


class _Task(NamedTuple):
    """What is wanted of each file."""

    hints: bool
    among_others: bool = False
    compared: bool = False  # with the others, which takes its translations too


def check_paths(
    paths: Sequence[str], inputs: Inputs, jobs: int | None, skip_others: bool, hints: bool
) -> tuple[list[CheckedFile], bool]:
    """Checks what the user has named, and says whether that is a project or one draft.

    Without `hints`, those that only state a line's scores are just counted.
    """
    # A folder of documents with a folder of references or sources is one draft.
    is_corpus = inputs.references or os.path.isdir(inputs.source or "")
    is_project = skip_others or len(paths) > 1 or (os.path.isdir(paths[0]) and not is_corpus)
    if is_project:
        outcomes = _check_project(_drafts(paths, inputs, skip_others), inputs, jobs, hints)
    else:
        with tuned(ALLOCATIONS_IF_KEPT):
            finish = partial(_settle_on_cores, jobs=jobs)
            outcomes = [_checked(each, finish, _Task(hints)) for each in _opened(inputs, among_others=False)]
    print_notices(dict.fromkeys(notice for outcome in outcomes for notice in outcome.notices))
    return [outcome.file for outcome in outcomes], is_project


def _settle_on_cores(evaluation: Evaluation, jobs: int | None) -> None:
    run_with_progress(make_rows_on_cores(evaluation, jobs))
    settle(evaluation)


def _drafts(paths: Sequence[str], inputs: Inputs, skip_others: bool) -> list[Path]:
    if inputs.references or inputs.peers or "-" in paths:
        raise InputError("-r, --peer and standard input go with one draft. Pair several in hypref.toml.")
    source = Path(inputs.source) if inputs.source else None
    drafts = find_drafts(list(map(Path, paths)), flag_overrides(inputs), source)
    print_notices(drafts.notices)
    if not skip_others:
        print_notices(f"Passed over {path}, which pairs with nothing." for path in drafts.unpaired)
        if not drafts.paths:
            raise InputError(f"Found no translations in {', '.join(paths)}. Pair them in hypref.toml.")
    return drafts.paths


def _check_project(drafts: Sequence[Path], inputs: Inputs, jobs: int | None, hints: bool) -> list[_Outcome]:
    """Checks drafts. One that cannot be read gets a finding, and does not hold up the others."""
    each_inputs = {path: replace(inputs, hypothesis=str(path)) for path in drafts}
    task = _Task(hints, among_others=True, compared=_may_share_a_language(drafts))
    done = run_with_progress(_check_all(each_inputs, task, jobs))
    for path in drafts:
        if done[path] is None:  # models run in this process alone
            opened = _opened(each_inputs[path], among_others=True)
            done[path] = [_checked(each, settle, task) for each in opened]
    outcomes = [outcome for path in drafts for outcome in done[path] or () if not outcome.is_template]
    _add_conflicts(outcomes)
    return outcomes


def _may_share_a_language(drafts: Sequence[Path]) -> bool:
    """Whether some drafts may have to agree with each other: not if each is named for another language."""
    languages = [base_language(languages_by_path(absolute(path), None).target) for path in drafts]
    return len(drafts) > 1 and not (all(languages) and len(set(languages)) == len(languages))


def _add_conflicts(outcomes: Sequence[_Outcome]) -> None:
    """Adds to each file's findings those that only the project's other files show."""
    findings = {each.usage: each.file.findings for each in outcomes if each.usage}
    for usage, use, finding in findings_across(findings):
        report = finding_report(usage.path, finding, use.start, use.end)
        findings[usage].append(report | {"segment": use.segment + 1, "id": use.id, "across_files": True})
    for reports in findings.values():
        reports.sort(key=lambda report: (report["line"], report["start"]))


def _check_all(
    inputs: dict[Path, Inputs], task: _Task, jobs: int | None
) -> Reporting[dict[Path, list[_Outcome] | None]]:
    sizes = {path: os.path.getsize(path) if os.path.isfile(path) else 0 for path in inputs}
    left = deque(sorted(inputs, key=sizes.__getitem__, reverse=True))  # so that no large one ends alone
    jobs = min(jobs or min(cores(), sum(sizes.values()) // _BYTES_A_JOB), len(left))
    done: dict[Path, list[_Outcome] | None] = {}
    check = partial(_check_without_models, task=task)
    if jobs > 1:
        with without_processes(), process_pool(jobs) as pool:
            for outcomes in pool.map(check, [inputs[path] for path in left]):
                done[left.popleft()] = outcomes
                yield "Checking", len(done) / len(inputs)
    for path in left:
        done[path] = check(inputs[path])
        yield "Checking", len(done) / len(inputs)
    return done


def _check_without_models(inputs: Inputs, task: _Task) -> list[_Outcome] | None:
    """The outcomes of one file of a project; None if it needs a model."""
    outcomes = []
    for opened in _opened(inputs, among_others=True):
        if isinstance(opened.result, Evaluation) and opened.result.queries:
            return None
        outcomes.append(_checked(opened, lambda evaluation: evaluation.work.finish(), task))
    return outcomes


class _Opened(NamedTuple):
    inputs: Inputs
    result: Evaluation | InputError
    translation: str | None


def _opened(inputs: Inputs, among_others: bool, translation: str | None = None) -> Iterator[_Opened]:
    """A draft's evaluation, or why it has none; for a file of several translations, that of each."""
    result: Evaluation | InputError
    try:
        result = open_pair(inputs, CHECKS, needs="partner")[1]
    except InputError as error:
        if isinstance(error, LanguageChoiceError):
            for name in error.systems:
                yield from _opened(replace(inputs, systems=(name,)), among_others, name)
            return
        if not among_others and not isinstance(error, UnreadablePartnerError | FormatError):
            raise
        result = error
    yield _Opened(inputs, result, translation)


def _checked(opened: _Opened, finish: Callable[[Evaluation], None], task: _Task) -> _Outcome:
    (inputs, evaluation, translation), (hints, among_others, compared) = opened, task
    path = Path(inputs.hypothesis)
    if isinstance(evaluation, InputError):
        span = Place(0, 0), Place(0, 0)
        if isinstance(evaluation, FormatError) and evaluation.path == path:
            span = evaluation.span
        finding = finding_report(path, Finding("unreadable", "error", str(evaluation)), *span)
        return _Outcome(CheckedFile(path, [finding], translation))
    revision = None
    if inputs.since is not None:  # these are slow to load
        from hypref_server.analysis.revisions import open_revision
        from hypref_server.views.review.revision_text import describe_revision, revision_report, with_changes

        revision = open_revision(evaluation, inputs.since, among_others)
    evaluation.keep_to_findings(hints)
    finish(evaluation)
    sides, review, rows = evaluation.sides, read_review(evaluation), evaluation.rows
    own = [(index, each) for index in range(len(rows)) for each in evaluation.findings(index)]
    shown = [(at, evaluation.maker.worded(rows[at], each)) for at, each in own if hints or is_notable(each)]
    findings = finding_reports(evaluation, review, shown)
    notices = list(_notices(evaluation, {finding["message"] for finding in findings}, among_others))
    if revision:
        findings = with_changes(findings, revision)
        notices.append(describe_revision(revision))
    source = sides.source_locale or sides.source
    file = CheckedFile(
        path,
        findings,
        translation,
        source.path if source else None,
        progress_of(sides, evaluation.matching),
        revision_report(revision) if revision else None,
        _wide_lines(sides.hypothesis.document.lines, findings),
        len(own) - len(shown),
    )
    usage = usage_of(evaluation) if compared and not revision else None
    return _Outcome(file, notices, _is_template(evaluation, file), usage)


def _wide_lines(lines: Sequence[str], findings: Sequence[Json]) -> dict[int, str]:
    numbers = {finding[key] for finding in findings for key in ("line", "end_line")}
    marked = ((number, "".join(lines[number - 1 : number])) for number in numbers)
    return {number: line for number, line in marked if _WIDE.search(line)}


def _notices(evaluation: Evaluation, said: set[str], among_others: bool) -> Iterator[str]:
    sides = evaluation.sides
    if not among_others and not all(side.reading.traits.plain for side in sides):
        yield from reading_report(sides)["summary"]
    needless = {*said, evaluation.pairing_problem(), NO_SCORES if among_others else None}
    for notice in evaluation.notices():
        is_named = among_others and notice != NO_LIKELY_ERRORS  # which is said once for all files
        if notice not in needless:
            yield f"{sides.hypothesis.path}: {notice}" if is_named else notice


def _is_template(evaluation: Evaluation, file: CheckedFile) -> bool:
    """Whether a catalogue has nothing to translate, or has no translations and is in no other language."""
    if file.progress is None or file.progress.translated or evaluation.matching.locale_join:
        return file.progress == (0, 0) and not file.findings
    source, target = map(base_language, evaluation.sides.languages)
    return target in ("", source)
