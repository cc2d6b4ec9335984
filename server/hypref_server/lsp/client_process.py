"""Ending the server with the editor's process, even if another process keeps its input open."""

import logging
import os
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

logger = logging.getLogger(__name__)

_POLL_SECONDS = 1.0


def end_with(process: int) -> None:
    """Ends the server when this process has ended. The model's process ends too, since its input closes."""
    if process < 0 or (os.getppid() <= 1 and not _is_running(process)):
        return  # a container's first process cannot see the editor outside

    def watch() -> None:
        while _is_running(process):
            time.sleep(_POLL_SECONDS)
        logger.warning("The editor's process, %d, has ended.", process)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


if sys.platform == "win32":
    import _winapi

    def _is_running(process: int) -> bool:
        try:
            handle = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, process)
        except OSError as error:
            return isinstance(error, PermissionError)
        try:
            return _winapi.WaitForSingleObject(handle, 0) == _winapi.WAIT_TIMEOUT
        finally:
            _winapi.CloseHandle(handle)

else:

    def _is_running(process: int) -> bool:
        try:
            os.kill(process, 0)  # sends nothing
        except OSError as error:
            return isinstance(error, PermissionError)
        with suppress(OSError):  # one that has ended keeps its id until its parent has noticed
            return not Path(f"/proc/{process}/stat").read_bytes().rpartition(b") ")[2].startswith(b"Z")
        return True
