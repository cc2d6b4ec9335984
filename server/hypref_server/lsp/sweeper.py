"""When Python looks for garbage among old objects, which stops the server for longer than a keystroke may."""

import gc
import sys

_GROWTH = 1.25  # as in Python's own rule
_NEVER = 1 << 30


class Sweeper:
    """Takes the full passes over from the interpreter, which would make them while rows pile up."""

    def __init__(self) -> None:
        gc.freeze()  # the modules stay anyway
        gc.set_threshold(*gc.get_threshold()[:2], _NEVER)
        self._blocks = sys.getallocatedblocks()

    def sweep_if_grown(self) -> None:
        """For a moment at which nobody is typing."""
        if sys.getallocatedblocks() > _GROWTH * self._blocks:
            gc.collect()
            self._blocks = sys.getallocatedblocks()
        self._blocks = min(self._blocks, sys.getallocatedblocks())
