"""Tunes the freeing of memory for work that makes many arrays, millions of small objects and no cycles."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

ALLOCATIONS_A_COLLECTION = 200_000
# For work that keeps nearly all that it allocates, so that the collector would only walk it again and again.
ALLOCATIONS_IF_KEPT = 10_000_000
_LARGE_BLOCK = 2_000_000  # bytes; a keystroke in 100,000 lines needs none so large
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from malloc.h


@contextmanager
def collecting_rarely(allocations: int = ALLOCATIONS_A_COLLECTION) -> Iterator[None]:
    """Raises the collector's threshold meanwhile, unless the program or another thread has done so."""
    usual = gc.get_threshold()
    if not 0 < usual[0] < allocations:
        yield
        return
    gc.set_threshold(allocations)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


@cache
def keep_freed_pages() -> None:
    """Has glibc keep the pages that one batch frees for the next. New ones take a sixth of chrF's time.

    It keeps up to twice the largest block that it has seen freed; see `M_MMAP_THRESHOLD` in mallopt(3).
    """
    bytes(4_000_000)


def return_large_blocks() -> None:
    """Has glibc give each large block back to the system as it is freed, for a process that lives long.

    Otherwise it takes its measure from the first large file that is read, and keeps several times its size.
    """
    import ctypes

    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_MMAP_THRESHOLD, _LARGE_BLOCK)
        mallopt(_M_TRIM_THRESHOLD, 4 * _LARGE_BLOCK)
