"""Results go to standard output; progress and notices go to standard error."""

import json
import sys
import time
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import click

from hypref_server.presentation.safe_text import printable

if TYPE_CHECKING:
    from hypref_server.engine.evaluation import Evaluation

_QUIET_SECONDS = 1.0


def settle(evaluation: "Evaluation") -> None:
    def steps() -> Iterator[float]:
        while not evaluation.settled:
            for _ in range(20):
                if not evaluation.settled:
                    evaluation.step()
            yield evaluation.progress

    follow(steps())


def follow(steps: Iterator[float]) -> None:
    """Runs work that yields the share done. With a progress bar, if it takes a while and someone watches."""
    quiet_until = time.monotonic() + _QUIET_SECONDS
    for done in steps:
        if time.monotonic() > quiet_until and sys.stderr.isatty():
            _show_progress(done, steps)


def _show_progress(done: float, steps: Iterator[float]) -> None:
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as progress:
        task = progress.add_task("Scoring", total=100, completed=int(100 * done))
        for share in steps:
            progress.update(task, completed=100 * share)


def print_json(value: object) -> None:
    click.echo(json.dumps(value, allow_nan=False))


def print_notices(notices: Iterable[str]) -> None:
    for notice in notices:
        click.echo(f"note: {printable(notice)}", err=True)
