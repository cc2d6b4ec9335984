"""What a metric asks of a model. It never runs one, and scores from answers that may come much later.

So the answers can be worked out in another process, in any order, and kept on disk.
"""

import json
from typing import Any, NamedTuple

Answer = dict[str, Any]  # plain JSON


class Task(NamedTuple):
    """One way of running one model. With a query's inputs, it decides the answer."""

    runner: str  # `module.Class` in this package, built from the model's name and the settings
    model: str  # a hub name or a folder
    settings: tuple[tuple[str, str | float | bool], ...] = ()
    batch: int = 32  # queries that are worth answering together


class Query(NamedTuple):
    """One question to a model: a task and its inputs."""

    task: Task
    texts: tuple[str, ...]
    image: str = ""  # a path


def encode(answer: Answer) -> str:
    """An answer as text, which is small and can be compared and hashed."""
    return json.dumps(answer, separators=(",", ":"), allow_nan=False)


def failure(cause: str) -> str:
    """The answer that stands for every answer of a model that cannot run."""
    return encode({"failure": cause})


class ModelError(RuntimeError):
    """A model cannot be found, loaded or run. The message says why, and what to do."""
