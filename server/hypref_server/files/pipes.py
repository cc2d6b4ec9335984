"""Worker processes, and the pipes between each and its parent, over which a message is a line."""

import os
import queue
import subprocess
import sys
import threading
from typing import Any, TextIO

_LOW_PRIORITY = getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0)  # Windows's; elsewhere it calls `nice`


def start_worker(module: str, *arguments: str, background: bool, **options: Any) -> "subprocess.Popen[bytes]":
    """Runs a module that calls `take_pipes`. `options` are `Popen`'s."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", module, *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        creationflags=_LOW_PRIORITY if background else 0,
        **options,
    )


def take_standard_streams() -> tuple[int, int]:
    """Descriptors for what were standard input and output, which nothing else in the process can reach."""
    incoming, outgoing = os.dup(0), os.dup(1)
    os.dup2(2, 1)  # libraries print
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # on Windows, loading one hangs while a thread waits on this
    return incoming, outgoing


def take_pipes() -> tuple["queue.Queue[bytes]", TextIO]:
    """The parent's lines as they arrive, and the way back. The process ends when the parent does."""
    (incoming, outgoing), requests = take_standard_streams(), queue.Queue[bytes]()

    def read_until_the_pipe_closes() -> None:
        for line in os.fdopen(incoming, "rb"):
            requests.put(line)
        os._exit(0)

    threading.Thread(target=read_until_the_pipe_closes, daemon=True).start()
    return requests, os.fdopen(outgoing, "w", encoding="ascii")
