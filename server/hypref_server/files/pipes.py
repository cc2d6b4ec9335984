"""A worker process's ends of the pipes to its parent, over which each message is a line."""

import os
import queue
import threading
from typing import TextIO


def take_pipes() -> tuple["queue.Queue[bytes]", TextIO]:
    """The parent's lines as they arrive, and the way back. The process ends when the parent does."""
    # Libraries print, so only this copy of standard output leads to the parent.
    wire = os.fdopen(os.dup(1), "w", encoding="ascii")
    os.dup2(2, 1)
    # Not standard input itself: on Windows, loading a library hangs while a thread waits on that.
    incoming, requests = os.dup(0), queue.Queue[bytes]()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def read_until_the_pipe_closes() -> None:
        for line in os.fdopen(incoming, "rb"):
            requests.put(line)
        os._exit(0)

    threading.Thread(target=read_until_the_pipe_closes, daemon=True).start()
    return requests, wire
