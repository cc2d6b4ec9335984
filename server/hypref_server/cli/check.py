"""`hypref check`."""

import sys
from typing import Any

import click

from hypref_server.cli.flags import format_option, input_options, since_option
from hypref_server.cli.startup import tuned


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
    help="Processes to check with. [default: all cores, where that pays]",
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
    """Find the faults in drafts or whole folders, as the editor does.

    \b
    Examples:
      hypref check po/de.po
      hypref check . --fail-on warning --format github
    """
    with tuned():
        from hypref_server.analysis.inputs import Inputs
        from hypref_server.checks.base import SEVERITIES
        from hypref_server.cli.check_output import print_findings
        from hypref_server.cli.checking import check_paths

        inputs = Inputs(paths[0], **flags)
        files, is_project = check_paths(paths, inputs, jobs, skip_others, hints or output == "json")
        print_findings(files, output, hints, as_table=is_project or len(files) > 1)
    failing = SEVERITIES[: SEVERITIES.index(fail_on) + 1]
    sys.exit(int(any(finding["severity"] in failing for file in files for finding in file.findings)))
