"""`hypref report`."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click

from hypref.significance.bootstrap import Resampling
from hypref_server.analysis.inputs import Inputs
from hypref_server.analysis.systems import open_systems
from hypref_server.annotations.exchange.incoming import digest
from hypref_server.annotations.store.records import json_line
from hypref_server.annotations.store.sidecar import keep_free_for_sidecar, sidecar_path
from hypref_server.cli.compare import run_comparison
from hypref_server.cli.flags import input_options, resampling_options
from hypref_server.engine.evaluation import Evaluation
from hypref_server.files.disk import relative_name
from hypref_server.files.writing import Output
from hypref_server.views.html_report.page import is_report_of
from hypref_server.views.html_report.systems_page import render_report
from hypref_server.views.safe_text import printable

_STANDARD_OUTPUT = Path("-")


@click.command()
@click.argument("hypotheses", metavar="HYP...", nargs=-1, required=True)
@input_options
@resampling_options
@click.option(
    "-o", "--output", required=True, type=click.Path(dir_okay=False, readable=False, path_type=Path),
    metavar="FILE.html", help="The file to write, or - for standard output.",
)  # fmt: skip
@click.option("--force", is_flag=True, help="Replace FILE even if it is no earlier report of these files.")
def report(
    hypotheses: tuple[str, ...], resampling: Resampling, output: Path, force: bool, **inputs: Any
) -> None:
    """Write one HTML file to send to a colleague. Of several systems, the first is the baseline."""
    evaluations = open_systems([Inputs(hypothesis=path, **inputs) for path in hypotheses])
    target = _target(output, evaluations, force)
    if output != _STANDARD_OUTPUT:
        target.check()  # before the scoring, which may take long
    systems, reviews, notices = run_comparison(evaluations, resampling)
    page = render_report(systems, reviews, resampling, notices, _draft_marks(output, evaluations))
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


def _target(path: Path, evaluations: Sequence[Evaluation], force: bool) -> Output:
    drafts = [(each.sides.hypothesis.path, each.sides.system) for each in evaluations]
    inputs = [side.path for each in evaluations for side in each.sides]
    inputs += [sidecar_path(*draft) for draft in drafts]
    keep_free_for_sidecar(path)
    recognises = partial(is_report_of, evaluations, _draft_marks(path, evaluations))
    return Output(path, "report", drafts, inputs, "the report's inputs", recognises, force)
