"""The one walk through a user's folders, and a project's files less those that git ignores."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from hypref_server.errors import InputError, cause_of
from hypref_server.files.disk import absolute

if TYPE_CHECKING:  # slow to import, and needed only where there are patterns
    from pathspec import GitIgnoreSpec


_TOOLS_FOLDERS = ("node_modules", "site-packages", "__pycache__")


class _IgnoreFile(NamedTuple):
    folder: Path  # that its patterns start from
    patterns: "GitIgnoreSpec"


def walk(
    folder: Path, follow_links: bool, on_error: Callable[[OSError], None]
) -> Iterator[tuple[Path, list[str], list[str]]]:
    """As `os.walk`, but in the order of the names, and not into tools' folders or round a loop of links."""
    for parent, folders, files in os.walk(folder, onerror=on_error, followlinks=follow_links):
        below = (Path(parent, name) for name in sorted(folders))
        folders[:] = [each.name for each in below if not _holds_others_files(each) and not _leads_back(each)]
        yield Path(parent), folders, sorted(files)


def _holds_others_files(folder: Path) -> bool:
    """Whether a folder is a tool's, or holds installed packages, which bring their own translations."""
    return (
        folder.name.startswith(".") or folder.name in _TOOLS_FOLDERS or os.path.exists(folder / "pyvenv.cfg")
    )


def _leads_back(folder: Path) -> bool:
    """Whether a folder is a link to one that it lies in."""
    return os.path.islink(folder) and any(each.resolve() == folder.resolve() for each in folder.parents)


def project_files(folder: Path) -> list[Path]:
    """The files below a folder that git would track, in order: none that is ignored, or behind a link."""

    def refuse(error: OSError) -> None:
        raise InputError(
            f"Cannot read {error.filename}: {cause_of(error)}. List it in .gitignore."
        ) from error

    root, found = absolute(folder), list[Path]()
    # The user has asked for this folder, so what would ignore it whole does not count.
    inherited = {root: [each for each in _ignore_files_above(root) if not _is_ignored(root, "/", [each])]}
    for parent, folders, files in walk(root, follow_links=False, on_error=refuse):
        ignore_files = [*inherited.pop(parent), *_own_ignore_files(parent)]
        folders[:] = [name for name in folders if not _is_ignored(parent / name, "/", ignore_files)]
        inherited |= {parent / name: ignore_files for name in folders}
        found += [parent / name for name in files if not _is_ignored(parent / name, "", ignore_files)]
    return [folder / path.relative_to(root) for path in sorted(found, key=lambda path: path.parts)]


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
