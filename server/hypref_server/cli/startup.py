"""Tuning for the commands that must start fast."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager

from hypref_server.analysis.streaming import ALLOCATIONS_A_COLLECTION


@contextmanager
def tuned() -> Iterator[None]:
    """Tunes the garbage collector. Import within it: imports take half of a usual run."""
    atexit.register(gc.freeze)  # or every object is visited once more on the way out
    thresholds = gc.get_threshold()
    gc.set_threshold(ALLOCATIONS_A_COLLECTION)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
