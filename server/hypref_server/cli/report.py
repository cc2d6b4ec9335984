"""`hypref report`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from hypref_server.cli.flags import input_options
from hypref_server.cli.inputs import Inputs
from hypref_server.cli.systems import open_systems, resampling_options, score_systems
from hypref_server.cli.terminal import print_notices
from hypref_server.comparison.bootstrap import Resampling
from hypref_server.comparison.systems import compare_systems, gather_notices
from hypref_server.engine.evaluation import Evaluation
from hypref_server.errors import InputError
from hypref_server.files.writing import write_atomically
from hypref_server.html_report.page import render_report
from hypref_server.presentation.safe_text import printable

_STANDARD_OUTPUT = Path("-")
_PAGE_SUFFIXES = (".html", ".htm")


@click.command()
@click.argument("hypotheses", metavar="HYP...", nargs=-1, required=True)
@input_options
@resampling_options
@click.option(
    "-o", "--output", required=True, type=click.Path(dir_okay=False, readable=False, path_type=Path),
    metavar="FILE.html", help="The file to write, or - for standard output.",
)  # fmt: skip
def report(hypotheses: tuple[str, ...], seed: int, resamples: int, output: Path, **inputs: Any) -> None:
    """Write one HTML file to send to a colleague. Of several systems, the first is the baseline."""
    evaluations = open_systems([Inputs(hypothesis=path, **inputs) for path in hypotheses])
    if output != _STANDARD_OUTPUT:
        _check_output(output, evaluations)
    reviews = score_systems(evaluations)
    resampling = Resampling(seed, resamples)
    systems = compare_systems(evaluations, resampling)
    notices = gather_notices(systems, [review.problems for review in reviews])
    print_notices(notices)
    page = render_report(systems, reviews, resampling, notices)
    if output == _STANDARD_OUTPUT:
        click.echo(page.encode())
        return
    write_atomically(output, page)
    click.echo(printable(f"Wrote {output} ({max(0.1, len(page.encode()) / 1e6):.1f} MB)."), err=True)


def _check_output(output: Path, evaluations: Sequence[Evaluation]) -> None:
    if not output.parent.is_dir():
        raise InputError(f"Cannot write {output}: there is no folder {output.parent}.")
    if not output.exists():
        return
    if any(side.path.exists() and output.samefile(side.path) for each in evaluations for side in each.sides):
        raise InputError(f"{output} is one of the report's inputs. Give -o another name.")
    # Such as a sidecar, the settings, or the first of the systems in `-o hyp.*.txt`.
    if output.resolve().suffix.lower() not in _PAGE_SUFFIXES and (
        output.stat().st_size or not output.is_file()
    ):
        raise InputError(f"{output} exists and is no .html file, so it is left alone. Give -o another name.")
