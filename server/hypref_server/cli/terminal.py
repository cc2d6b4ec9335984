"""Results go to standard output; progress and notices go to standard error."""

import json
import sys
import time
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TYPE_CHECKING

import click

from hypref_server.steps import TERMINAL_SECONDS
from hypref_server.views.safe_text import printable

if TYPE_CHECKING:
    from hypref.inference.queries import Query
    from hypref_server.engine.evaluation import Evaluation

_QUIET_SECONDS = 1.0


def settle(evaluation: "Evaluation") -> None:
    """Works on an evaluation until every score is final, those of models too."""

    def steps() -> Iterator[float]:
        while not evaluation.work.run(TERMINAL_SECONDS):
            yield evaluation.progress

    run_with_progress(steps())
    if evaluation.unanswered:
        settle_segments(evaluation, range(len(evaluation.rows)))
        run_with_progress(steps())


def settle_segments(evaluation: "Evaluation", area: range) -> None:
    evaluation.refresh(area)
    if evaluation.unanswered:
        from hypref_server.cli.model_work import model_steps

        _run_named(model_steps(evaluation, area))


def ask_models(queries: Iterable["Query"]) -> dict["Query", str]:
    from hypref_server.cli.model_work import answer_steps

    answers: dict[Query, str] = {}
    _run_named(answer_steps(queries, answers))
    return answers


def run_with_progress(steps: Iterator[float]) -> None:
    """Runs work that yields the share done, with a progress bar if it is slow and someone watches."""
    _run_named(("Scoring", share) for share in steps)


def _run_named(steps: Iterator[tuple[str, float]]) -> None:
    quiet_until, said = time.monotonic() + _QUIET_SECONDS, set()
    for words, share in steps:
        if time.monotonic() > quiet_until and sys.stderr.isatty():
            _show_progress(chain([(words, share)], steps))
        elif words.startswith("Downloading") and words not in said:  # a log should tell of that too
            said.add(words)
            print_notices([f"{words}."])


def _show_progress(steps: Iterator[tuple[str, float]]) -> None:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as progress:
        task = progress.add_task("", total=100)
        for words, share in steps:
            progress.update(task, description=escape(printable(words)), completed=100 * share)


def print_json(value: object) -> None:
    click.echo(json.dumps(value, allow_nan=False))


def print_notices(notices: Iterable[str]) -> None:
    for notice in notices:
        click.echo(f"note: {printable(notice)}", err=True)
