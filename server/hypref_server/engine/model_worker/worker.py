"""The worker process. It reads a line of JSON for each batch, and writes lines of progress and one result."""

import json
import os
import sys
import threading
import time
from collections.abc import Callable
from typing import Any

from hypref.inference.queries import ModelError, Query, Task
from hypref.inference.running import answer, load_runner
from hypref_server.files.pipes import take_pipes

Send = Callable[[dict[str, Any]], None]

_SMALLEST_DOWNLOAD = 1 << 21  # bytes that are worth a word
_REPORT_SECONDS = 0.25


def main() -> None:
    (requests, wire), writing = take_pipes(), threading.Lock()

    def send(message: dict[str, Any]) -> None:
        with writing:
            wire.write(json.dumps(message) + "\n")
            wire.flush()

    if "--background" in sys.argv and hasattr(os, "nice"):
        os.nice(5)  # any more would starve it on a busy shared machine
    _report_downloads(send)
    while True:
        send(_result(json.loads(requests.get()), send))


def _result(request: dict[str, Any], send: Send) -> dict[str, Any]:
    runner, model, settings, batch = request["task"]
    task = Task(runner, model, tuple(map(tuple, settings)), batch)
    queries = [Query(task, tuple(texts), image) for texts, image in request["inputs"]]
    try:
        load_runner(task)
        send({"loaded": True})
        start = time.monotonic()
        return {"answers": answer(queries), "seconds": time.monotonic() - start}
    except ModelError as error:
        return {"error": str(error)}


def _report_downloads(send: Send) -> None:
    """Sends the progress of downloads. transformers has no hook, but the hub's client has a bar."""
    from huggingface_hub.utils import tqdm

    update = tqdm.update

    def counted(bar: Any, count: float | None = 1) -> Any:
        done, reported = getattr(bar, "hypref_progress", (bar.n, 0.0))
        done += count or 0
        if (bar.total or 0) > _SMALLEST_DOWNLOAD and time.monotonic() > reported + _REPORT_SECONDS:
            reported = time.monotonic()
            send({"downloaded": done, "total": bar.total})
        bar.hypref_progress = done, reported
        return update(bar, count)

    tqdm.update = counted


if __name__ == "__main__":
    main()
