"""Where models' answers come from: the cache, or the worker process, which starts when first needed."""

import atexit
import json
import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from hypref.inference.queries import ModelError, Query, Task, failure
from hypref.inference.running import require_models_extra
from hypref.version import __version__
from hypref_server.engine.model_worker.process import Activity, WorkerProcess
from hypref_server.files.cache import shared_cache


class Host:
    """Answers queries from the cache or the worker process, and remembers which tasks have failed."""

    def __init__(self) -> None:
        self.background = False
        self.activity: Activity | None = None
        self.failures: dict[Task, ModelError] = {}  # such a task is not tried again until `retry`
        self._process: WorkerProcess | None = None
        self._speeds: dict[Task, float] = {}  # in characters a second, of the tasks that are loaded
        self._task_keys: dict[Task, str] = {}

    def known(self, query: Query) -> str | None:
        """A query's answer if it is cached or its task has failed. No model runs."""
        found = shared_cache().get(self._key(query))
        return found or (failure(str(self.failures[query.task])) if query.task in self.failures else None)

    def characters_in(self, task: Task, seconds: float) -> float:
        """How much text the model gets through in that time; 0 until it has been timed."""
        return self._speeds.get(task, 0.0) * seconds

    def retry(self) -> None:
        self.failures.clear()
        self._task_keys.clear()

    def stop(self) -> None:
        """Frees the models' memory. The next question starts another process."""
        process, self._process = self._process, None
        if process:
            process.stop()

    def answer(self, queries: Sequence[Query]) -> dict[Query, str]:
        """Asks the worker queries of one task, from one thread at a time. It blocks, and keeps failures."""
        task, keys = queries[0].task, list(map(self._key, queries))
        try:
            process = self._running()
            self.activity = None if task in self._speeds else Activity(f"Loading {task.model}")
            answers, seconds = process.answer(queries, self._report)
        except ModelError as error:
            self.failures[task] = error
            raise
        finally:
            self.activity = None
        self._speeds[task] = sum(map(size_of, queries)) / max(seconds, 1e-3)
        shared_cache().put(dict(zip(keys, answers, strict=True)))
        return dict(zip(queries, answers, strict=True))

    def _report(self, activity: Activity | None) -> None:
        self.activity = activity

    def _running(self) -> WorkerProcess:
        if self._process is None or not self._process.alive:
            require_models_extra()
            self._speeds.clear()
            try:
                self._process = WorkerProcess(self.background)
            except OSError as error:
                raise ModelError(f"Cannot start the process for models: {error}") from error
        return self._process

    def _key(self, query: Query) -> str:
        task = query.task
        if task not in self._task_keys:
            files = sorted(Path(task.model).glob("*")) if os.path.isabs(task.model) else []
            self._task_keys[task] = json.dumps([__version__, task[:3], list(map(_version_of, files))])
        image = _version_of(Path(query.image)) if query.image else ""
        return self._task_keys[task] + json.dumps([query.texts, image])


def size_of(query: Query) -> int:
    """A query's cost in characters, with a charge for the query itself and for an image."""
    return 20 + sum(map(len, query.texts)) + 200 * bool(query.image)


def _version_of(path: Path) -> str:
    with suppress(OSError, ValueError):
        status = path.stat()
        return f"{path} {status.st_size} {status.st_mtime_ns}"
    return str(path)


@cache
def shared_host() -> Host:
    """The process's one `Host`, so that a model is loaded once however many files use it."""
    host = Host()
    atexit.register(host.stop)
    return host
