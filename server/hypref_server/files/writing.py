"""The one way in which files are written: never over somebody's work unasked, and never by halves."""

import hashlib
import json
import os
import shutil
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from hypref_server.errors import InputError, cause_of
from hypref_server.files.archives import is_packed, pack
from hypref_server.files.cache import shared_cache
from hypref_server.files.reading import read_limited

_PAUSES = (0.005, 0.02, 0.05, 0.1, 0.3, 0.5)  # seconds


class ReplaceError(InputError):
    """A write that goes ahead only if the user confirms it."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"{reason} Choose another name, or add --force to replace it.")
        self.reason = reason


@dataclass(frozen=True)
class Output:
    """A file that the user names. It replaces only an earlier one of its kind, made from the same drafts.

    The cache remembers what each was made from. For a file that it does not know, the text decides.
    """

    path: Path
    kind: str  # as in "the export of hyp.txt"
    drafts: Sequence[tuple[Path, str | None]]  # each with its system, if its file holds several
    inputs: Sequence[Path]  # never replaced, even if the user confirms it
    recognises: Callable[[str], bool]
    force: bool = False

    def check(self) -> None:
        path = self.path
        if any(_is_same_file(path, each) or _is_document_of(path, each) for each in self.inputs):
            raise InputError(f"{path} is one of the {self.kind}'s inputs. Choose another name.")
        if not os.path.isdir(path.parent):
            raise InputError(f"Cannot write {path}: there is no folder {path.parent}.")
        if not self.force and (what := self._other_work()):
            raise ReplaceError(f"{path} {what}.")

    def write(self, text: str | bytes) -> None:
        self.check()
        if os.path.exists(self.path) and not os.path.isfile(self.path):
            try:  # a pipe or a device cannot be replaced
                self.path.write_bytes(_encoded(text))
            except OSError as error:
                raise InputError(f"Cannot write {self.path}: {cause_of(error)}.") from error
            return
        write_atomically(self.path, text)
        shared_cache().put({self._cache_key(_encoded(text)): json.dumps(self._origins())})

    def _other_work(self) -> str | None:
        """What the file is, unless it may be replaced."""
        if os.path.realpath(self.path).endswith(".toml"):  # even an empty or a new one would be read
            return "is named like a settings file"
        if not os.path.isfile(self.path):
            return None
        unknown = f"exists, and is no earlier {self.kind} of {' or '.join(p.name for p, _ in self.drafts)}"
        try:
            with self.path.open("rb") as file:
                data = read_limited(file, str(self.path))
        except (OSError, InputError):
            return unknown
        if not data:  # as mktemp leaves it
            return None
        origins = json.loads(shared_cache().get(self._cache_key(data)) or "[]")
        others = [origin for origin in origins if origin not in self._origins()]
        for kind, draft, system in others:
            if os.path.exists(draft):  # or else it may be this very draft, renamed
                return f"is the {kind} of {draft}" + (f", system {system}" if system else "")
        return None if (origins and not others) or self.recognises(data.decode(errors="replace")) else unknown

    def _origins(self) -> list[list[str | None]]:
        """The drafts, as the cache keeps them. A pipe goes by its name: its real path keeps changing."""
        return [
            [self.kind, os.path.realpath(path) if os.path.isfile(path) else str(path), system]
            for path, system in self.drafts
        ]

    def _cache_key(self, data: bytes) -> str:
        return f"output {hashlib.sha256(data).hexdigest()} {os.path.realpath(self.path)}"


def _is_same_file(one: Path, other: Path) -> bool:
    """Whether two paths lead to one file. They alone do not tell: on macOS, HYP.txt is hyp.txt."""
    try:
        return one.samefile(other)
    except OSError:  # a sidecar need not exist yet
        return os.path.realpath(one) == os.path.realpath(other)


def _is_document_of(path: Path, folder: Path) -> bool:
    """Whether a file lies in a folder that is read as a corpus."""
    return os.path.isfile(path) and any(_is_same_file(each, folder) for each in path.absolute().parents)


def write_atomically(
    path: Path, text: str | bytes, *, locked: bool = False, like: Path | None = None
) -> None:
    """Writes a file, through any link. A kill or a full disk leaves either the old text or the new one.

    The file keeps its group and its permissions, or takes those of `like`. `locked` promises that nobody
    else is writing it. The scratch file then has a fixed name, so one that a kill leaves behind is cleared
    away by the next write. A file that is named `.gz` is compressed.
    """
    target = Path(os.path.realpath(path))
    scratch = target.with_name(f".{target.name}.tmp" if locked else f".{target.name}.{os.getpid()}.tmp")
    try:
        if target.exists() and not os.access(target, os.W_OK):
            raise InputError(f"Cannot write {path}: the file is read-only.")
        scratch.unlink(missing_ok=True)
        with scratch.open("xb") as file:
            has_group = _copy_access(like or target, scratch)
            file.write(pack(_encoded(text)) if is_packed(path) or is_packed(target) else _encoded(text))
            file.flush()
            os.fsync(file.fileno())
        if has_group or not target.exists():
            _replace(scratch, target)
        else:
            _overwrite(scratch, target)
    except OSError as error:
        with suppress(OSError):
            scratch.unlink()
        raise InputError(f"Cannot write {path}: {cause_of(error)}.") from error
    _sync_folder(target.parent)


def _encoded(text: str | bytes) -> bytes:
    """A text as UTF-8. Bytes that were not UTF-8 when they were read go back as they came."""
    return text if isinstance(text, bytes) else text.encode(errors="surrogateescape")


def _copy_access(model: Path, scratch: Path) -> bool:
    """Copies a file's permissions, group and, if allowed, owner. False if the group could not be copied."""
    try:
        wanted = model.stat()
    except FileNotFoundError:
        return True
    if sys.platform != "win32":
        for owner, group in ((-1, wanted.st_gid), (wanted.st_uid, -1)):
            with suppress(OSError):
                os.chown(scratch, owner, group)
    has_group = scratch.stat().st_gid == wanted.st_gid
    with suppress(OSError):  # some drives have no modes
        if has_group:
            shutil.copystat(model, scratch)  # with any access control list
            os.utime(scratch)
        else:
            scratch.chmod(wanted.st_mode & 0o707)
    return has_group


def _overwrite(scratch: Path, target: Path) -> None:
    """Writes into the old file, for a user who is not in its group and cannot give that to a new one."""
    try:
        shutil.copyfile(scratch, target)
    except OSError as error:
        raise InputError(
            f"Cannot write {target}: {cause_of(error)}. Its text is in {scratch.name}."
        ) from error
    scratch.unlink()


def _replace(scratch: Path, target: Path) -> None:
    """Renames a file over another, with retries: Windows refuses while a virus scanner has either open."""
    for pause in _PAUSES:
        with suppress(PermissionError):
            scratch.replace(target)
            return
        time.sleep(pause)
    scratch.replace(target)


def _sync_folder(folder: Path) -> None:
    """Makes the rename outlast a power cut. Windows and some network drives cannot, and need not."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
