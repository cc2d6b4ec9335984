"""The drafts of a review, one or a whole project's, opened with all that its report shows."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from hypref_server.analysis.drafts import find_drafts
from hypref_server.analysis.inputs import STANDARD_INPUT, Inputs, flag_overrides, is_stored, open_pair
from hypref_server.analysis.ranking.outputs import find_outputs
from hypref_server.analysis.revisions import open_revision
from hypref_server.annotations.review import Review, require_review
from hypref_server.annotations.store.sidecar import draft_of, sidecars_of
from hypref_server.checks.registry import CHECKS
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.revision.changes import Revision
from hypref_server.errors import InputError, LanguageChoiceError
from hypref_server.files.disk import Disk
from hypref_server.project.walking import project_files


class ReviewedDraft(NamedTuple):
    """A draft with its annotations and, if it is set against an earlier version, its changes."""

    evaluation: Evaluation
    review: Review
    revision: Revision | None

    def is_signed_off(self, index: int) -> bool:
        """Whether a segment is reviewed, with no correction unconfirmed: a client takes a tick for that."""
        unconfirmed = (each.status == "changed" for each in self.review.on_segment(index))
        return self.review.is_reviewed(index) and not any(unconfirmed)


def is_review(paths: Sequence[str], inputs: Inputs) -> bool:
    """Whether these are drafts to report a review of, rather than outputs to score against a reference.

    A file with no partner and no annotations is neither, and is left to the message that asks for one.
    """
    if inputs.since is not None:
        return True
    if inputs.references or not all(is_stored(Path(path)) for path in paths):
        return False
    outputs = find_outputs(_without_sidecars(paths), inputs, Disk()).outputs
    if any(each.references or not each.named for each in outputs):
        return False
    return not outputs or any(
        _has_only_a_review(replace(inputs, hypothesis=str(each.path))) for each in outputs
    )


def _has_only_a_review(inputs: Inputs) -> bool:
    problems: list[str] = []
    try:
        pair, evaluation = open_pair(
            replace(inputs, systems=inputs.systems[:1]), (), "nothing", problems.extend
        )
    except InputError as error:
        return isinstance(error, LanguageChoiceError)
    is_scored = problems or pair.candidates or evaluation.sides.references or evaluation.scorer.metrics
    return not is_scored and bool(evaluation.sides.source or sidecars_of(pair.hypothesis))


def _without_sidecars(paths: Sequence[str]) -> list[str]:
    """Each file once. A sidecar, which a wildcard takes in too, stands for its draft."""
    return list(dict.fromkeys((draft_of(path) or (path,))[0] for path in paths))


def refuse_standard_input(drafts: Sequence[str]) -> None:
    if STANDARD_INPUT in map(Path, drafts):
        raise InputError("Annotations are kept beside the draft, so HYP must be a file, not standard input.")


def open_reviewed(paths: Sequence[str], inputs: Inputs) -> tuple[list[ReviewedDraft], Sequence[str]]:
    """The drafts among files and in folders, yet to be checked, and notices of what was passed over."""
    refuse_standard_input(paths)
    files = {os.path.realpath(path): Path(path) for path in _without_sidecars(paths)}
    folders = [files.pop(real) for real in list(files) if os.path.isdir(real)]
    found = find_drafts(folders, flag_overrides(inputs), Path(inputs.source) if inputs.source else None)
    annotated = (
        Path(named[0]) for each in folders for file in project_files(each) if (named := draft_of(str(file)))
    )
    files |= {os.path.realpath(path): path for path in (*found.paths, *filter(Path.exists, annotated))}
    if not files:
        raise InputError(
            f"Found no outputs with a reference, and no translations, in {', '.join(paths)}. "
            "Name the files, or pair them in hypref.toml."
        )
    among_others = bool(folders) or len(files) > 1
    each_inputs = (replace(inputs, hypothesis=str(path)) for path in files.values())
    return [draft for each in each_inputs for draft in _opened(each, among_others)], found.notices


def _opened(inputs: Inputs, among_others: bool) -> Iterator[ReviewedDraft]:
    """A file's draft; of one with several translations, each."""
    try:
        _, evaluation = open_pair(inputs, CHECKS, needs="nothing", warn=_refuse)
    except LanguageChoiceError as error:
        for name in error.systems:
            yield from _opened(replace(inputs, systems=(name,)), among_others)
        return
    review = require_review(evaluation)
    revision = None if inputs.since is None else open_revision(evaluation, inputs.since, among_others)
    yield ReviewedDraft(evaluation, review, revision)


def _refuse(problems: Sequence[str]) -> None:
    """Refuses a reference that cannot be read: a report that is handed over must not quietly lack it."""
    raise InputError(problems[0])
