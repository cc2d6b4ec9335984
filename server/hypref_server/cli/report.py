"""`hypref report`."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click

from hypref.garbage import ALLOCATIONS_IF_KEPT, collecting_rarely
from hypref.significance.bootstrap import Resampling
from hypref_server.analysis.groups import Grouping
from hypref_server.analysis.inputs import Inputs
from hypref_server.analysis.reviewed import is_review, open_reviewed
from hypref_server.annotations.exchange.incoming import digest
from hypref_server.annotations.store.records import json_line
from hypref_server.annotations.store.sidecar import output_for
from hypref_server.cli.flags import group_options, input_options, resampling_options, since_option
from hypref_server.cli.report_work import open_reported, score_reported
from hypref_server.cli.terminal import print_notices, refuse_document_name, settle_all
from hypref_server.engine.evaluation import Evaluation
from hypref_server.errors import InputError
from hypref_server.files.disk import relative_name
from hypref_server.files.writing import Output
from hypref_server.views.html_report.page import is_report_of
from hypref_server.views.html_report.review_page import render_review, review_notices
from hypref_server.views.html_report.systems_page import SystemsPage
from hypref_server.views.safe_text import printable

_STANDARD_OUTPUT = Path("-")
_EXAMPLES = """\b
Examples:
  hypref report old.txt new.txt -r ref.txt -o report.html
  hypref report system-outputs/en-de --by domain --exclude canary -o report.html
  hypref report po/de.po --since main -o review.html"""


@click.command(epilog=_EXAMPLES)
@click.argument("hypotheses", metavar="HYP...", nargs=-1, required=True)
@input_options
@since_option
@group_options(resamples=True)
@resampling_options
@click.option(
    "-o", "--output", required=True, type=click.Path(dir_okay=False, readable=False, path_type=Path),
    metavar="FILE.html", help="The file to write, or - for standard output.",
)  # fmt: skip
@click.option("--force", is_flag=True, help="Replace FILE even if it is no earlier report of these files.")
def report(
    hypotheses: tuple[str, ...],
    grouping: Grouping | None,
    resampling: Resampling,
    output: Path,
    force: bool,
    **inputs: Any,
) -> None:
    """Write a ranking or a review as one HTML file.

    Several systems are ranked, and the reader can compare any two. HYP can be a folder of outputs.
    Without a reference, or with --since, it is a review for a client: the scorecard, errors and changes.
    """
    refuse_document_name(output, "A report is HTML, which a browser can print as PDF.")
    flags = Inputs(hypothesis="", **inputs)
    if is_review(hypotheses, flags):
        if grouping:
            raise InputError("Groups are for scores against a reference. A review's report has none.")
        _report_review(hypotheses, flags, output, force)
        return
    reopen = partial(open_reported, hypotheses, flags, grouping)
    systems = reopen()
    target = _target(output, systems.evaluations, force, grouping.files() if grouping else [])
    with collecting_rarely(ALLOCATIONS_IF_KEPT):
        results = SystemsPage(systems, score_reported(systems, reopen), resampling)
        print_notices(results.notices)
        _write(results.render(_draft_marks(output, systems.evaluations)), output, target)


def _report_review(paths: Sequence[str], inputs: Inputs, output: Path, force: bool) -> None:
    drafts, passed_over = open_reviewed(paths, inputs)
    evaluations = [draft.evaluation for draft in drafts]
    earlier = [draft.revision.earlier.path for draft in drafts if draft.revision]
    target = _target(output, evaluations, force, earlier)
    settle_all(evaluations)
    print_notices([*passed_over, *review_notices(drafts)])
    if inputs.since is None and not any(each.sides.references for each in evaluations):
        print_notices(["There is no reference, so this is the report of a review."])
    _write(render_review(drafts, _draft_marks(output, evaluations)), output, target)


def _write(page: str, output: Path, target: Output) -> None:
    if output == _STANDARD_OUTPUT:
        click.echo(page.encode())
        return
    target.write(page)
    click.echo(printable(f"Wrote {output} ({max(0.1, len(page.encode()) / 1e6):.1f} MB)."), err=True)


def _draft_marks(page: Path, evaluations: Sequence[Evaluation]) -> list[str]:
    """Each draft's path from the page, which outlasts a move of the project, hashed to name no folder."""
    folder = page.parent.resolve()
    places = ((relative_name(e.sides.hypothesis.path.resolve(), folder), e.sides.system) for e in evaluations)
    return [digest(json_line(place))[:6] for place in places]


def _target(path: Path, evaluations: Sequence[Evaluation], force: bool, others: Sequence[Path]) -> Output:
    """The file to write. It is checked now, before the scoring, which may take long."""
    recognises = partial(is_report_of, evaluations, _draft_marks(path, evaluations))
    target = output_for(path, "report", [each.sides for each in evaluations], recognises, force, others)
    if path != _STANDARD_OUTPUT:
        target.check()
    return target
