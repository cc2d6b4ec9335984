"""`hypref score`."""

import atexit
import gc
import os
from typing import Any

import click

from hypref_server.analysis.streaming import ALLOCATIONS_A_COLLECTION
from hypref_server.cli.flags import format_option, input_options, since_option


@click.command()
@click.argument("hypothesis", metavar="HYP")
@input_options
@since_option
@click.option("--lines", is_flag=True, help="Also give each line's scores.")
@click.option(
    "-j", "--jobs", type=click.IntRange(min=1), metavar="N",
    help="Processes to score plain files with. [default: all cores, where that pays]",
)  # fmt: skip
@format_option("text", "json", "tsv")
def score(lines: bool, jobs: int | None, output: str, **inputs: Any) -> None:
    """Print the corpus scores and their signatures."""
    # numpy and the garbage collector are tuned before the imports, which take half of a usual run.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy's threads would only spin
    atexit.register(gc.freeze)  # or every object is visited once more on the way out
    thresholds = gc.get_threshold()
    gc.set_threshold(ALLOCATIONS_A_COLLECTION)
    try:
        from hypref_server.analysis.inputs import Inputs
        from hypref_server.cli.scoring import print_scores

        print_scores(Inputs(**inputs), lines, output, jobs)
    finally:
        gc.set_threshold(*thresholds)
