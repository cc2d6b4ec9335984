"""Writing a file so that a kill or a full disk leaves either its old text or its new one."""

import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

from hypref_server.errors import InputError, cause_of

_PAUSES = (0.005, 0.02, 0.05, 0.1, 0.3, 0.5)  # seconds


def write_atomically(path: Path, text: str, *, locked: bool = False) -> None:
    """Keeps the file's mode, and writes through a symbolic link.

    `locked` promises that nobody else is writing this file. The scratch file then has a fixed name,
    so one that a kill leaves behind is cleared away by the next write.
    """
    target = Path(os.path.realpath(path))
    scratch = target.with_name(f".{target.name}.tmp" if locked else f".{target.name}.{os.getpid()}.tmp")
    # Bytes that were not UTF-8 when they were read go back as they came.
    data = text.encode(errors="surrogateescape")
    try:
        if target.exists() and not os.access(target, os.W_OK):
            raise InputError(f"Cannot write {path}: the file is read-only.")
        scratch.unlink(missing_ok=True)
        with scratch.open("xb") as file:
            with suppress(OSError):  # the file is new, or its drive has no modes
                shutil.copymode(target, scratch)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        _replace(scratch, target)
    except OSError as error:
        with suppress(OSError):
            scratch.unlink()
        raise InputError(f"Cannot write {path}: {cause_of(error)}.") from error
    _sync_folder(target.parent)


def _replace(scratch: Path, target: Path) -> None:
    """Windows refuses while anyone has either file open, as readers and virus scanners do for a moment."""
    for pause in _PAUSES:
        try:
            scratch.replace(target)
        except PermissionError:
            time.sleep(pause)
        else:
            return
    scratch.replace(target)


def _sync_folder(folder: Path) -> None:
    """Makes the rename outlast a power cut. Windows and some network drives cannot, and need not."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
