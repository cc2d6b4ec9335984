"""`hypref report`."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click

from hypref.significance.bootstrap import Resampling
from hypref_server.analysis.groups import Grouping
from hypref_server.analysis.inputs import Inputs
from hypref_server.annotations.exchange.incoming import digest
from hypref_server.annotations.store.records import json_line
from hypref_server.annotations.store.sidecar import keep_free_for_sidecar, sidecar_path
from hypref_server.cli.flags import group_options, input_options, resampling_options
from hypref_server.cli.report_work import open_reported, score_reported
from hypref_server.cli.terminal import print_notices
from hypref_server.engine.evaluation import Evaluation
from hypref_server.files.disk import relative_name
from hypref_server.files.writing import Output
from hypref_server.views.html_report.page import is_report_of
from hypref_server.views.html_report.systems_page import SystemsPage
from hypref_server.views.safe_text import printable

_STANDARD_OUTPUT = Path("-")
_EXAMPLES = """\b
Examples:
  hypref report old.txt new.txt -r ref.txt -o report.html
  hypref report system-outputs/en-de --by domain --exclude canary -o report.html"""


@click.command(epilog=_EXAMPLES)
@click.argument("hypotheses", metavar="HYP...", nargs=-1, required=True)
@input_options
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
    """Write one HTML file to send to a colleague.

    Several systems are ranked, and the reader can compare any two. HYP can be a folder of outputs.
    """
    reopen = partial(open_reported, hypotheses, Inputs(hypothesis="", **inputs), grouping)
    systems = reopen()
    target = _target(output, systems.evaluations, force, grouping.files() if grouping else [])
    if output != _STANDARD_OUTPUT:
        target.check()  # before the scoring, which may take long
    results = SystemsPage(systems, score_reported(systems, reopen), resampling)
    print_notices(results.notices)
    page = results.render(_draft_marks(output, systems.evaluations))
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


def _target(
    path: Path, evaluations: Sequence[Evaluation], force: bool, labels: Sequence[Path] = ()
) -> Output:
    drafts = [(each.sides.hypothesis.path, each.sides.system) for each in evaluations]
    inputs = [*(side.path for each in evaluations for side in each.sides), *labels]
    inputs += [sidecar_path(*draft) for draft in drafts]
    keep_free_for_sidecar(path)
    recognises = partial(is_report_of, evaluations, _draft_marks(path, evaluations))
    return Output(path, "report", drafts, inputs, "the report's inputs", recognises, force)
