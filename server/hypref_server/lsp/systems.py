"""Passes on the Systems view's lists from their process, which starts when the view is first shown."""

import asyncio
import json
import os
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from hypref_server import Json
from hypref_server.files.pipes import start_worker
from hypref_server.lsp.protocol import HyprefProtocol
from hypref_server.steps import in_thread
from hypref_server.workspace.workspace import Workspace

_ENDED = (
    "The search for systems has failed; hypref's log has the details. Fold and unfold this view to retry."
)


class SystemsWatch:
    """The folders that the editor wants followed, and the process that does it. That ends with the server."""

    def __init__(self, protocol: HyprefProtocol, workspace: Workspace) -> None:
        self._protocol, self._workspace = protocol, workspace
        self._folders: Sequence[Path] = ()
        self._process: subprocess.Popen[bytes] | None = None

    def follow(self, folders: Sequence[Path]) -> None:
        """Follows these folders from now on. With none, the process rests and keeps its scores."""
        self._folders = folders
        if folders and self._process is None:
            self._process = self._start()
        self.send_settings()

    def send_settings(self) -> None:
        if self._process and self._process.stdin:
            request = {"folders": list(map(str, self._folders)), "settings": self._workspace.editor_settings}
            with suppress(OSError):  # it has ended, which `_ended` tells
                self._process.stdin.write(json.dumps(request).encode() + b"\n")
                self._process.stdin.flush()

    def _start(self) -> "subprocess.Popen[bytes]":
        one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        process = start_worker("hypref_server.workspace.systems_worker", background=True, env=one_thread)
        loop = asyncio.get_running_loop()

        def pass_on() -> None:
            for line in process.stdout or ():
                loop.call_soon_threadsafe(self._publish, json.loads(line))
            process.wait()
            loop.call_soon_threadsafe(self._ended)

        in_thread(pass_on)
        return process

    def _publish(self, listing: Json) -> None:
        if self._folders:
            self._protocol.notify("hypref/systems", listing)

    def _ended(self) -> None:
        self._process = None
        self._publish({"testSets": [], "problems": [_ENDED], "busy": False})
