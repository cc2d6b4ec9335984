"""The files of a project's folder, less those that git ignores."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from hypref_server.errors import InputError, cause_of
from hypref_server.files.disk import absolute

if TYPE_CHECKING:  # slow to import, and needed only where there are patterns
    from pathspec import GitIgnoreSpec


class _IgnoreFile(NamedTuple):
    folder: Path  # that its patterns start from
    patterns: "GitIgnoreSpec"


def files_in(folder: Path) -> Iterator[Path]:
    """A folder's files at any depth, in order. Links to folders are not followed."""
    root = absolute(folder)
    above = list(_ignore_files_above(root))
    # The user has asked for this folder, so what would ignore it whole does not count.
    kept = [each for each in above if not _is_ignored(root, "/", [each])]
    return (folder / path.relative_to(root) for path in _walk(root, kept))


def _walk(folder: Path, inherited: Sequence[_IgnoreFile]) -> Iterator[Path]:
    ignore_files = [*inherited, *_own_ignore_files(folder)]
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        raise InputError(f"Cannot read {folder}: {cause_of(error)}. List it in .gitignore.") from error
    for entry in entries:
        path = Path(entry.path)
        if entry.is_dir(follow_symlinks=False):
            if not _holds_others_files(path) and not _is_ignored(path, "/", ignore_files):
                yield from _walk(path, ignore_files)
        elif not os.path.isdir(path) and not _is_ignored(path, "", ignore_files):
            yield path


def _holds_others_files(folder: Path) -> bool:
    """Whether a folder is a tool's, or holds installed packages, which bring their own translations."""
    return (
        folder.name.startswith(".") or folder.name == "node_modules" or os.path.exists(folder / "pyvenv.cfg")
    )


def _is_ignored(path: Path, ending: str, ignore_files: Sequence[_IgnoreFile]) -> bool:
    """Whether the nearest file that has a pattern for a path ignores it. A folder's `ending` is a slash."""
    for folder, patterns in reversed(ignore_files):
        verdict = patterns.check_file(path.relative_to(folder).as_posix() + ending).include
        if verdict is not None:
            return verdict
    return False


def _ignore_files_above(folder: Path) -> Iterator[_IgnoreFile]:
    """Those in the folders from the top of the repository down to this one's parent."""
    lineage = [folder, *folder.parents]
    top = next((depth for depth, each in enumerate(lineage) if os.path.exists(each / ".git")), 0)
    for ancestor in reversed(lineage[1 : top + 1]):
        yield from _own_ignore_files(ancestor)


def _own_ignore_files(folder: Path) -> Iterator[_IgnoreFile]:
    for path in filter(os.path.isfile, (folder / ".git/info/exclude", folder / ".gitignore")):
        try:
            lines = path.read_text(encoding="utf-8-sig", errors="replace").splitlines()
        except OSError as error:
            raise InputError(f"Cannot read {path}: {cause_of(error)}.") from error
        yield _IgnoreFile(folder, _patterns(lines))


def _patterns(lines: Sequence[str]) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    sound: list[Any] = []
    for line in lines:
        with suppress(ValueError):  # git passes over a malformed line too
            sound += GitIgnoreSpec.from_lines([line]).patterns
    return GitIgnoreSpec(sound)
