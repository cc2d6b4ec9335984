"""`hypref check`."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from hypref_server import Json
from hypref_server.analysis.drafts import find_drafts
from hypref_server.analysis.inputs import Inputs, flag_overrides
from hypref_server.checks.base import SEVERITIES
from hypref_server.cli.checking import Outcome, check_draft, check_project
from hypref_server.cli.flags import format_option, input_options, since_option
from hypref_server.cli.terminal import print_json, print_notices
from hypref_server.engine.revision.changes import KINDS
from hypref_server.errors import InputError
from hypref_server.views.check_text import CheckedFile, describe_progress, finding_line, project_table, tally
from hypref_server.views.ci_formats import github_command, sarif_log


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@input_options
@since_option
@click.option(
    "--fail-on", type=click.Choice(["error", "warning", "information"]), default="error", show_default=True,
    help="Exit with 1 if there is a finding of this severity or worse.",
)  # fmt: skip
@click.option("--hints", is_flag=True, help="List hints too. JSON always has them.")
@click.option(
    "--skip-others", is_flag=True,
    help="Pass over named files that are no translations, as in a folder, even if none is left.",
)  # fmt: skip
@click.option(
    "-j", "--jobs", type=click.IntRange(min=1), metavar="N",
    help="Processes to check files with. [default: all cores, where that pays]",
)  # fmt: skip
@format_option("text", "json", "github", "sarif")
def check(
    paths: tuple[str, ...],
    fail_on: str,
    hints: bool,
    skip_others: bool,
    jobs: int | None,
    output: str,
    **flags: Any,
) -> None:
    """List the findings that the editor would show, for drafts or whole folders.

    \b
    Examples:
      hypref check po/de.po
      hypref check . --fail-on warning --format github
    """
    inputs = Inputs(paths[0], **flags)
    # A folder of documents with a folder of references or sources is one draft.
    is_corpus = inputs.references or os.path.isdir(inputs.source or "")
    is_project = skip_others or len(paths) > 1 or (os.path.isdir(paths[0]) and not is_corpus)
    outcomes = _project(paths, inputs, jobs, skip_others) if is_project else check_draft(inputs)
    print_notices(dict.fromkeys(notice for outcome in outcomes for notice in outcome.notices))
    files = [outcome.file for outcome in outcomes]
    _print(files, output, hints, as_table=is_project or len(files) > 1)
    failing = SEVERITIES[: SEVERITIES.index(fail_on) + 1]
    sys.exit(int(any(finding["severity"] in failing for file in files for finding in file.findings)))


def _project(paths: Sequence[str], inputs: Inputs, jobs: int | None, skip_others: bool) -> list[Outcome]:
    if inputs.references or inputs.peers or "-" in paths:
        raise InputError("-r, --peer and standard input go with one draft. Pair several in hypref.toml.")
    source = Path(inputs.source) if inputs.source else None
    drafts = find_drafts(list(map(Path, paths)), flag_overrides(inputs), source)
    print_notices(drafts.notices)
    if not skip_others:
        print_notices(f"Passed over {path}, which pairs with nothing." for path in drafts.unpaired)
        if not drafts.paths:
            raise InputError(f"Found no translations in {', '.join(paths)}. Pair them in hypref.toml.")
    return check_project(drafts.paths, inputs, jobs)


def _print(files: Sequence[CheckedFile], output: str, hints: bool, as_table: bool) -> None:
    if not as_table:
        print_notices(filter(None, map(describe_progress, files)))
    if output == "json":
        print_json(_as_json(files, as_table))
        return
    listed = [
        file._replace(findings=[each for each in file.findings if hints or _is_listed(each)])
        for file in files
    ]
    findings = [finding for file in listed for finding in file.findings]
    if output == "sarif":
        print_json(sarif_log(listed))
    elif findings:
        click.echo("\n".join(map(github_command if output == "github" else finding_line, findings)))
    hidden = (each for file in files for each in file.findings if not (hints or _is_listed(each)))
    unlisted = sum(each["code"] != "empty" for each in hidden)  # which are told as progress
    if as_table and files:
        lines = [*[""] * bool(findings), *project_table(listed, unlisted)]
        click.echo("\n".join(lines), err=output != "text")
    else:
        click.echo("\n".join(tally(findings, unlisted)), err=True)


def _is_listed(finding: Json) -> bool:
    """Whether a finding is listed unasked. The changes that `--since` asks for are hints, too."""
    return finding["severity"] != "hint" or finding["code"] in KINDS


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
