"""Whole-file work that is done only on request, in slices, and kept until the results change."""

from collections.abc import Callable
from typing import Generic, TypeVar

from hypref_server.steps import Steps

T = TypeVar("T")


class Job(Generic[T]):
    """Several requests can wait for one job; each of them moves it on."""

    def __init__(self) -> None:
        self._revision: object = None
        self._work: Steps[T] | None = None
        self._result: T | None = None

    def step(self, revision: object, start: Callable[[], Steps[T]]) -> T | None:
        """The result for this revision, or None after one more slice of work towards it."""
        if revision != self._revision:
            self._revision, self._work, self._result = revision, start(), None
        if self._work:
            try:
                next(self._work)
            except StopIteration as finished:
                self._work, self._result = None, finished.value
            except Exception:
                self._revision = None
                raise
        return self._result
