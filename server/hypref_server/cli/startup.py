"""Tuning for the commands that must start fast."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager

from hypref.garbage import ALLOCATIONS_A_COLLECTION, collecting_rarely


@contextmanager
def tuned(allocations: int = ALLOCATIONS_A_COLLECTION) -> Iterator[None]:
    """Tunes the garbage collector. Import within it: imports take half of a usual run."""
    atexit.register(gc.freeze)  # or every object is visited once more on the way out
    with collecting_rarely(allocations):
        yield
        # This makes them all old, or the usual threshold would bring on a collection at once.
        gc.freeze()
        gc.unfreeze()
