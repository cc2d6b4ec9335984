"""Results go to standard output; progress and notices go to standard error."""

import json
import sys
import time
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar, cast

import click

from hypref_server.errors import InputError
from hypref_server.steps import TERMINAL_SECONDS
from hypref_server.views.safe_text import printable

if TYPE_CHECKING:
    from hypref.inference.queries import Query
    from hypref_server.engine.evaluation import Evaluation

T = TypeVar("T")
# Work that yields the share of it that is done, with words for it unless it is scoring.
Reporting = Generator[float | tuple[str, float], None, T]

_QUIET_SECONDS = 1.0  # of work, before there is a progress bar
_DOCUMENT_EXTENSIONS = (".pdf", ".doc", ".docx", ".odt", ".xls", ".xlsx", ".ods")


def settle(evaluation: "Evaluation") -> None:
    """Works on an evaluation until every score is final, those of models too."""
    settle_all([evaluation])


def settle_all(evaluations: Sequence["Evaluation"]) -> None:
    """Settles several systems, with one progress bar for all."""

    def steps() -> Reporting[None]:
        for done, evaluation in enumerate(evaluations):
            while not evaluation.work.run(TERMINAL_SECONDS):
                yield (done + evaluation.progress) / len(evaluations)
            yield (done + 1) / len(evaluations)

    run_with_progress(steps())
    for evaluation in evaluations:
        if evaluation.unanswered:
            settle_segments(evaluation, range(len(evaluation.rows)))
            run_with_progress(steps())


def settle_segments(evaluation: "Evaluation", area: range) -> None:
    evaluation.refresh(area)
    if evaluation.unanswered:
        from hypref_server.cli.model_work import model_steps

        run_with_progress(model_steps(evaluation, area))


def ask_models(queries: Iterable["Query"]) -> dict["Query", str]:
    from hypref_server.cli.model_work import answer_steps

    return run_with_progress(answer_steps(queries))


def run_with_progress(steps: Reporting[T]) -> T:
    """Runs work to its result, with a progress bar if it is slow and someone watches."""
    quiet_until, said, show = time.monotonic() + _QUIET_SECONDS, set(), None
    with ExitStack() as stack:
        while True:
            try:
                step = next(steps)
            except StopIteration as end:
                return cast(T, end.value)
            words, share = step if isinstance(step, tuple) else ("Scoring", step)
            if time.monotonic() > quiet_until and sys.stderr.isatty():
                show = show or _progress_bar(stack)
                show(words, share)
            elif words.startswith("Downloading") and words not in said:  # a log should tell of that too
                said.add(words)
                print_notices([f"{words}."])


def _progress_bar(stack: ExitStack) -> Callable[[str, float], None]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    bar = stack.enter_context(Progress(console=Console(stderr=True), transient=True))
    task = bar.add_task("", total=1)
    return lambda words, share: bar.update(task, description=escape(printable(words)), completed=share)


def print_json(value: object) -> None:
    click.echo(json.dumps(value, allow_nan=False))


def print_notices(notices: Iterable[str]) -> None:
    for notice in notices:
        click.echo(f"note: {printable(notice)}", err=True)


def refuse_document_name(path: Path, what_is_written: str) -> None:
    """Refuses to write text under a name that promises an office document, which would then not open."""
    if (extension := path.suffix.lower()) in _DOCUMENT_EXTENSIONS:
        raise InputError(f"{path} cannot be written as {extension}. {what_is_written}")


def fail_build(failures: Sequence[str]) -> None:
    """Ends the command with status 1 if any gate has failed, and says why."""
    for failure in failures:
        click.echo(f"failed: {printable(failure)}", err=True)
    if failures:
        raise click.exceptions.Exit(1)
