"""Holding other writers off a file."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from errno import ENOLCK, ENOSYS, EOPNOTSUPP
from pathlib import Path

from hypref_server.errors import InputError, cause_of

_TIMEOUT_SECONDS = 5
_RETRY_SECONDS = 0.005


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Holds a file's lock, which lies beside it, where other users and machines see it, only meanwhile."""
    target = Path(os.path.realpath(path))
    lock = target.with_name(f".{target.name}.lock")
    with ExitStack() as stack:
        try:
            _acquire(lock, stack)
        except TimeoutError as error:
            raise InputError(f"Cannot write {path}: another program is holding {lock.name}.") from error
        except OSError as error:
            raise InputError(f"Cannot write {path}: {cause_of(error)}.") from error
        yield


if sys.platform == "win32":

    def _acquire(lock: Path, stack: ExitStack) -> None:
        from filelock import FileLock

        stack.callback(_remove, lock)  # after the release; it fails while someone else has the file open
        stack.enter_context(FileLock(lock).acquire(_TIMEOUT_SECONDS, _RETRY_SECONDS))

else:
    import fcntl

    def _acquire(lock: Path, stack: ExitStack) -> None:
        """Takes a lock. Here most versions of filelock let two writers in if the lock file is removed."""
        deadline = time.monotonic() + _TIMEOUT_SECONDS
        while time.monotonic() < deadline:
            with ExitStack() as attempt:
                descriptor = os.open(lock, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o666)
                attempt.callback(os.close, descriptor)
                with suppress(OSError):  # so that colleagues can wait on it, whatever our umask is
                    if os.fstat(descriptor).st_nlink == 1:
                        os.fchmod(descriptor, 0o666)
                if _holds(descriptor, lock):
                    attempt.callback(_remove, lock)  # before the release
                    stack.enter_context(attempt.pop_all())
                    return
            time.sleep(_RETRY_SECONDS)
        raise TimeoutError

    def _holds(descriptor: int, lock: Path) -> bool:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            # The last holder may have removed this file since we opened it.
            return os.path.samestat(os.fstat(descriptor), os.stat(lock))
        except (BlockingIOError, FileNotFoundError):
            return False
        except OSError as error:
            if error.errno not in (ENOLCK, ENOSYS, EOPNOTSUPP):
                raise
            return True  # some cluster drives have no locks, and annotating must still work there


def _remove(lock: Path) -> None:
    with suppress(OSError):
        lock.unlink()
