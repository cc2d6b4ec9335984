"""Python's garbage collector, held back during work that makes millions of small objects and no cycles."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

ALLOCATIONS_A_COLLECTION = 200_000


@contextmanager
def collecting_rarely() -> Iterator[None]:
    """Raises the collector's threshold meanwhile, unless the program or another thread has done so."""
    usual = gc.get_threshold()
    if not 0 < usual[0] < ALLOCATIONS_A_COLLECTION:
        yield
        return
    gc.set_threshold(ALLOCATIONS_A_COLLECTION)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
