"""Prints the result of `hypref check` in the format that was asked for."""

from collections.abc import Collection, Sequence
from functools import partial

import click

from hypref_server import Json
from hypref_server.cli.terminal import print_json, print_notices
from hypref_server.views.findings.check_text import (
    CheckedFile,
    describe_progress,
    finding_line,
    project_table,
    tally,
)
from hypref_server.views.findings.ci_formats import github_command, sarif_log


def print_findings(files: Sequence[CheckedFile], output: str, hints: bool, as_table: bool) -> None:
    if not as_table:
        print_notices(filter(None, map(describe_progress, files)))
    if output == "json":
        print_json(_as_json(files, as_table))
        return
    is_listed = partial(_is_listed, hints, _kinds_of_change() if any(file.since for file in files) else ())
    listed = [file._replace(findings=list(filter(is_listed, file.findings))) for file in files]
    findings = [finding for file in listed for finding in file.findings]
    if output == "sarif":
        print_json(sarif_log(listed))
    elif findings:
        click.echo("\n".join(map(github_command if output == "github" else finding_line, findings)))
    hidden = (each for file in files for each in file.findings if not is_listed(each))
    unlisted = sum(each["code"] != "empty" for each in hidden)  # which are told as progress
    unlisted += sum(file.score_hints for file in files)
    if as_table and files:
        lines = [*[""] * bool(findings), *project_table(listed, unlisted)]
        click.echo("\n".join(lines), err=output != "text")
    else:
        click.echo("\n".join(tally(findings, unlisted)), err=True)


def _is_listed(hints: bool, changes: Collection[str], finding: Json) -> bool:
    """Whether a finding is listed. The `changes` that `--since` asks for are hints, too."""
    return hints or finding["severity"] != "hint" or finding["code"] in changes


def _kinds_of_change() -> Collection[str]:
    from hypref_server.engine.revision.changes import KINDS  # it is slow to load

    return KINDS


def _as_json(files: Sequence[CheckedFile], as_table: bool) -> Json:
    report: Json = {"findings": [finding for file in files for finding in file.findings]}
    if not as_table:
        return report | ({"since": files[0].since} if files[0].since else {})
    report["files"] = [
        {
            "file": str(file.path),
            "translation": file.translation,
            "source": file.source and str(file.source),
            **(file.progress._asdict() if file.progress else {"translated": None, "untranslated": None}),
        }
        for file in files
    ]
    revisions = [{"file": str(file.path), **file.since} for file in files if file.since]
    return report | ({"since": revisions} if revisions else {})
