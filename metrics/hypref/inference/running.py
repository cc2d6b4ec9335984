"""Answers queries in this process, once it has found that the packages which models need are there."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from importlib import import_module
from importlib.util import find_spec
from typing import Protocol

from hypref.inference.queries import Answer, ModelError, Query, Task, encode
from hypref.shell import pip_command, shell_word


class MissingExtraError(ModelError):
    """torch or transformers is not installed."""


def require_models_extra() -> None:
    """Raises unless torch and the rest are installed, without the seconds of importing them."""
    if not all(map(find_spec, ("torch", "transformers", "PIL"))):
        raise MissingExtraError(f"Models need the extra hypref[models]. Install it with: {install_command()}")


def install_command() -> str:
    """The command that installs the models' packages by name, wherever hypref came from."""
    return " ".join([pip_command(), *map(shell_word, _requirements())])


def _requirements() -> list[str]:
    from importlib.metadata import PackageNotFoundError, distribution  # slow to load, and seldom needed

    try:
        listed = distribution("hypref").requires or []
    except PackageNotFoundError:
        listed = []
    wanted = [
        line.partition(";")[0].strip() for line in listed if line.replace('"', "'").endswith("'models'")
    ]
    return wanted or ["torch", "transformers", "pillow"]


_LOADED_AT_ONCE = 8


class Runner(Protocol):
    """A loaded model that answers the queries of one task."""

    def answer(self, queries: Sequence[Query]) -> list[Answer]:
        """An answer for each query, in order. A problem with one's inputs goes in its answer."""


@contextmanager
def _as_model_error(model: str) -> Iterator[None]:
    try:
        yield
    except ModelError:
        raise
    except Exception as error:
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        exhausted = isinstance(error, MemoryError) or any(
            words in cause for words in ("out of memory", "can't allocate memory")
        )
        raise ModelError(f"{model} {'ran out of memory' if exhausted else 'failed'}: {cause}") from error


@lru_cache(maxsize=_LOADED_AT_ONCE)
def load_runner(task: Task) -> Runner:
    require_models_extra()
    module, name = task.runner.split(".")
    with _as_model_error(task.model):
        build = getattr(import_module(f"{__package__}.{module}"), name)
        runner: Runner = build(task.model, **dict(task.settings))
    return runner


def answer(queries: Sequence[Query]) -> list[str]:
    """The encoded answers to queries that are all of one task."""
    task = queries[0].task
    with _as_model_error(task.model):
        return list(map(encode, load_runner(task).answer(queries)))


def answer_all(queries: Iterable[Query]) -> dict[Query, str]:
    by_task: dict[Task, list[Query]] = defaultdict(list)
    for query in dict.fromkeys(queries):
        by_task[query.task].append(query)
    return {query: text for own in by_task.values() for query, text in zip(own, answer(own), strict=True)}
