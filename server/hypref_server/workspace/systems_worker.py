"""The process behind the Systems view. Searching, reading and resampling cannot pause for a keystroke.

It reads a line of JSON whenever the folders or the settings change, and writes one whenever its list does.
"""

import json
import os
import queue
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TextIO

from hypref_server import Json
from hypref_server.analysis.inputs import Inputs
from hypref_server.analysis.ranking.standings import Standings
from hypref_server.files.pipes import take_pipes
from hypref_server.views.systems.systems_list import systems_list

_POLL_SECONDS = 0.5
_SEND_SECONDS = 0.3  # between lists, while there is work
_REST = 10  # times as long as a look at the disk took, so that a large workspace keeps no core busy
_LONGEST_REST = 10.0  # seconds


class _Sender:
    """Sends the list when it has changed. A test set that has not is sent as just its key."""

    def __init__(self, wire: TextIO, standings: Standings) -> None:
        self._wire, self._standings = wire, standings
        self._sent: Json = {"testSets": []}
        self._time = 0.0

    def send(self, busy: bool) -> None:
        if busy and time.monotonic() < self._time + _SEND_SECONDS:
            return
        sets = systems_list(self._standings.sets)
        listing = {"testSets": sets, "problems": self._standings.problems, "busy": busy}
        if listing != self._sent:
            changed = [each["key"] if each in self._sent["testSets"] else each for each in sets]
            self._wire.write(json.dumps(listing | {"testSets": changed}) + "\n")
            self._wire.flush()
            self._sent, self._time = listing, time.monotonic()


def main() -> None:
    requests, wire = take_pipes()
    standings = Standings()
    while True:
        request = json.loads(requests.get())
        if request["folders"] and requests.empty():
            _follow(request, standings, _Sender(wire, standings), requests)


def _follow(request: Json, standings: Standings, sender: _Sender, requests: "queue.Queue[bytes]") -> None:
    """Keeps the list current until there is another request."""
    folders, inputs = list(map(Path, request["folders"])), _inputs(request["settings"])
    is_first, rest = True, 0.0
    while requests.empty():
        if (started := time.monotonic()) >= rest:
            has_worked = False
            if is_first or standings.is_outdated():
                for _ in standings.update(folders, inputs):
                    if not requests.empty():
                        return
                    has_worked = True
                    sender.send(busy=True)
                sender.send(busy=False)
            taken = 0 if has_worked else time.monotonic() - started
            is_first, rest = False, time.monotonic() + min(_LONGEST_REST, _REST * taken)
        time.sleep(_POLL_SECONDS)


def _inputs(settings: Mapping[str, Any]) -> Inputs:
    """The editor's settings that bear on scores, as the flags of `hypref rank`."""
    keys = "metrics", "tokenize", "lowercase", "normalize", "profile"
    assignments = tuple(f"{key}={json.dumps(settings[key])}" for key in keys if key in settings)
    return Inputs("", assignments=assignments)


if __name__ == "__main__":
    if hasattr(os, "nice"):  # on Windows the server sets the priority
        os.nice(10)
    main()
