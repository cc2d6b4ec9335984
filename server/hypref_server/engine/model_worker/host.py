"""Where models' answers come from: the cache, or the worker process, which starts when first needed."""

import atexit
import json
import os
import re
import subprocess
import sys
import tempfile
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

import hypref
from hypref.inference.queries import ModelError, Query, Task, failure
from hypref.inference.running import require_models_extra
from hypref.version import __version__
from hypref_server.files.cache import shared_cache
from hypref_server.files.pipes import start_worker

_QUIET = {
    "HF_HUB_DISABLE_PROGRESS_BARS": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "TOKENIZERS_PARALLELISM": "false",
    "TRANSFORMERS_VERBOSITY": "error",
    # Or a model without safetensors starts a conversion on the hub, and a second download.
    "DISABLE_SAFETENSORS_CONVERSION": "1",
}
# The variables in which Hugging Face's libraries, and those under them, expect a path.
_PATH_VARIABLE = re.compile(
    r"(?:HF|HUGGINGFACE|(?:PYTORCH_)?TRANSFORMERS|PYTORCH|TORCH|XDG)_(?:\w+_)?(?:HOME|CACHE|PATH)"
    r"|SSL_CERT_(?:FILE|DIR)|(?:REQUESTS|CURL)_CA_BUNDLE"
)
_KILLED = (-9, 137)


class Activity(NamedTuple):
    """What the worker is doing instead of answering."""

    words: str
    share: float = 0.0


class WorkerProcess:
    """A running worker, to which queries are sent as lines of JSON."""

    def __init__(self, background: bool) -> None:
        """Starts the worker. In the `background` it leaves a core free, and gives way to everything else."""
        threads = {"OMP_NUM_THREADS": str(max(1, (os.cpu_count() or 2) // 2))} if background else {}
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._process = start_worker(
            f"{__package__}.worker",
            *["--background"] * background,
            background=background,
            stderr=self._log,
            env=_QUIET | threads | os.environ | _absolute_paths(),
            cwd=sys.prefix,  # where no folder of a project can pass for a model's name on the hub
        )

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def answer(
        self, queries: Sequence[Query], report: Callable[[Activity | None], None]
    ) -> tuple[list[str], float]:
        """The answers to queries of one task, and the seconds that they took, loading aside. It blocks."""
        task, requests, replies = queries[0].task, self._process.stdin, self._process.stdout
        assert requests
        assert replies
        request = {"task": task, "inputs": [(query.texts, query.image) for query in queries]}
        with suppress(OSError, ValueError):
            requests.write(json.dumps(request).encode() + b"\n")
            requests.flush()
            for message in map(json.loads, replies):
                if "error" in message:
                    raise ModelError(message["error"])
                if "answers" in message:
                    return message["answers"], message["seconds"]
                report(None if "loaded" in message else _download(task.model, **message))
        raise ModelError(f"The process that ran {task.model} {self._cause_of_end()}")

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()

    def _cause_of_end(self) -> str:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(2)
        self.stop()
        if self._process.returncode in _KILLED:
            return "was killed, most likely for lack of memory. Free some, or choose a smaller model."
        self._log.seek(0)
        said = self._log.read().decode(errors="replace").strip().rpartition("\n")[2]
        return f"ended with status {self._process.returncode}" + (f": {said}" if said else ".")


def _absolute_paths() -> dict[str, str]:
    """The libraries' path variables made absolute, since the worker runs in another folder."""
    return {
        name: os.path.abspath(os.path.expandvars(os.path.expanduser(value)))
        for name, value in os.environ.items()
        if value and _PATH_VARIABLE.fullmatch(name) and "DISABLE" not in name
    }


def _download(model: str, downloaded: float, total: float) -> Activity:
    share = min(1.0, downloaded / total)
    return Activity(f"Downloading {model} ({total / 1e6:,.0f} MB)", share)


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
            files = _files_of(Path(task.model)) if os.path.isabs(task.model) else []
            self._task_keys[task] = json.dumps([_code_version(), task[:3], list(map(_version_of, files))])
        image = _version_of(Path(query.image)) if query.image else ""
        return self._task_keys[task] + json.dumps([query.texts, image])


def size_of(query: Query) -> int:
    """A query's cost in characters, with a charge for the query itself and for an image."""
    return 20 + sum(map(len, query.texts)) + 200 * bool(query.image)


@cache
def _code_version() -> list[str | int]:
    """What changes with the code that makes answers, even between two installs of one release."""
    library = Path(hypref.__file__).parent
    files = sorted([*library.glob("alignment/*.py"), *library.glob("inference/*.py")])
    return [__version__, zlib.crc32(b"".join(path.read_bytes() for path in files))]


def _files_of(model: Path) -> list[Path]:
    """The files of a model on disk. COMET's weights lie in a subfolder, and may be what is named."""
    folder = model.parent.parent if model.suffix == ".ckpt" else model
    return sorted([*folder.glob("*"), *folder.glob("checkpoints/*")])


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
