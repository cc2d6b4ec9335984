"""`hypref check`."""

import sys
from collections import Counter
from pathlib import Path
from typing import Any

import click

from hypref_server import Json
from hypref_server.analysis.inputs import Inputs, UnreadablePartnerError, open_pair
from hypref_server.analysis.revisions import open_revision
from hypref_server.annotations.review import read_review
from hypref_server.checks.base import SEVERITIES, Finding
from hypref_server.checks.registry import CHECKS
from hypref_server.cli.flags import format_option, input_options, since_option
from hypref_server.cli.terminal import print_json, print_notices, settle
from hypref_server.engine.opening import FormatError
from hypref_server.files.document import Place
from hypref_server.views.report import finding_report, finding_reports, reading_report
from hypref_server.views.revision_text import describe_revision, revision_report, with_changes
from hypref_server.views.safe_text import printable

_COLOURS = {"error": "red", "warning": "yellow", "information": "blue", "hint": None}


@click.command()
@click.argument("hypothesis", metavar="HYP")
@input_options
@since_option
@click.option(
    "--fail-on", type=click.Choice(["error", "warning", "information"]), default="error", show_default=True,
    help="Exit with 1 if there is a finding of this severity or worse.",
)  # fmt: skip
@format_option("text", "json")
def check(fail_on: str, output: str, **inputs: Any) -> None:
    """List the findings that the editor would show."""
    report = _report(Inputs(**inputs))
    findings = report["findings"]
    counts = Counter(finding["severity"] for finding in findings)
    if output == "json":
        print_json(report)
    else:
        for finding in findings:
            severity = click.style(finding["severity"], fg=_COLOURS[finding["severity"]])
            place = printable(f"{finding['file']}:{finding['line']}:{finding['start'] + 1}")
            click.echo(f"{place}: {severity} [{finding['code']}] {printable(finding['message'])}")
        tally = ", ".join(f"{severity}: {counts[severity]}" for severity in SEVERITIES if counts[severity])
        click.echo(tally or "No findings.", err=True)
    sys.exit(int(any(counts[severity] for severity in SEVERITIES[: SEVERITIES.index(fail_on) + 1])))


def _report(inputs: Inputs) -> Json:
    try:
        _, evaluation = open_pair(inputs, CHECKS, needs="partner")
    except (UnreadablePartnerError, FormatError) as error:
        span = Place(0, 0), Place(0, 0)
        if isinstance(error, FormatError) and error.path == Path(inputs.hypothesis):
            span = error.span
        finding = Finding("unreadable", "error", str(error))
        return {"findings": [finding_report(Path(inputs.hypothesis), finding, *span)]}
    revision = None if inputs.since is None else open_revision(evaluation, inputs.since)
    settle(evaluation)
    findings = finding_reports(evaluation, read_review(evaluation))
    if not all(side.reading.traits.plain for side in evaluation.sides):
        print_notices(reading_report(evaluation.sides)["summary"])
    said = {evaluation.pairing_problem(), *(finding["message"] for finding in findings)}
    print_notices(notice for notice in evaluation.notices() if notice not in said)
    if revision is None:
        return {"findings": findings}
    print_notices([describe_revision(revision)])
    return {"findings": with_changes(findings, revision), "since": revision_report(revision)}
