"""Results go to standard output; progress and notices go to standard error."""

import json
import sys
import time
from collections.abc import Iterable

import click

from hypref_server.engine.evaluation import Evaluation
from hypref_server.presentation.safe_text import printable

_QUIET_SECONDS = 1.0


def settle(evaluation: Evaluation) -> None:
    """With a progress bar, if it takes a while and someone is watching."""
    quiet_until = time.monotonic() + _QUIET_SECONDS
    while not evaluation.settled and (time.monotonic() < quiet_until or not sys.stderr.isatty()):
        evaluation.step()
    if evaluation.settled:
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as progress:
        task = progress.add_task("Scoring", total=1)
        while not evaluation.settled:
            for _ in range(20):
                evaluation.step()
            progress.update(task, completed=evaluation.progress)


def print_json(value: object) -> None:
    click.echo(json.dumps(value, allow_nan=False))


def print_notices(notices: Iterable[str]) -> None:
    for notice in notices:
        click.echo(f"note: {printable(notice)}", err=True)
