"""Files as git has them in a commit. Git runs programs that a repository names, so ask only a trusted one."""

import os
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from hypref_server.errors import InputError, cause_of

_TIMEOUT_SECONDS = 60
# A hook sets these relative to the top of its repository, which need not be the draft's.
_LOCATING = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")


class GitError(InputError):
    """Git cannot be run, or has refused. The message is a clause that says why."""


class Commit(NamedTuple):
    """A commit, and the top folder of its working tree."""

    top: Path
    id: str


class Logged(NamedTuple):
    """A commit as a log lists it."""

    id: str
    subject: str
    author: str
    age: str


def find_commit(file: Path, revision: str) -> Commit:
    """The commit that a branch, a tag or the like names, in the repository that holds a file."""
    top = _top(file)
    try:
        found = _git(top, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
    except GitError as error:
        raise GitError(f"the git repository {top} has no such revision") from error
    return Commit(top, found.decode().strip())


def read_committed(commit: Commit, file: Path) -> bytes | None:
    """A file's bytes in a commit, under the name that it had then; None if it was not there."""
    for name in _earlier_names(commit, file):
        if _git(commit.top, "ls-tree", commit.id, "--", name):
            return _git(commit.top, "cat-file", "--filters", f"{commit.id}:{name}")  # as a checkout has it
    return None


def is_tracked(commit: Commit, file: Path) -> bool:
    return bool(_git(commit.top, "ls-files", "--", str(file.resolve())))


def history(file: Path, most: int) -> list[Logged]:
    """The latest commits that changed a file, through renames."""
    fields = "--format=%H%x00%s%x00%an%x00%ar"
    log = _git(
        _top(file), "log", "--no-show-signature", "--follow", f"-{most}", fields, "--", str(file.resolve())
    )
    return [Logged(*line.decode(errors="replace").split("\0")) for line in log.split(b"\n") if line]


def _top(file: Path) -> Path:
    try:
        return Path(os.fsdecode(_git(file.resolve().parent, "rev-parse", "--show-toplevel").rstrip(b"\r\n")))
    except GitError as error:
        if "not a git repository" in str(error):
            raise GitError(f"{file} is not in a git repository") from error
        raise


def _earlier_names(commit: Commit, file: Path) -> Iterator[str]:
    """The names to look for a file under. Renames are sought only if its own is not found."""
    top, path = commit.top, file.resolve()
    if not path.is_relative_to(top):
        return
    yield (name := path.relative_to(top).as_posix())
    # Commit by commit, since a file that was renamed and then rewritten is no longer like its old self.
    earlier = _renames(top, "diff", "--cached").get(name, name)
    followed = _renames(top, "log", "--follow", "--format=", f"{commit.id}..HEAD", "--", earlier)
    yield earlier
    while earlier in followed:
        yield (earlier := followed.pop(earlier))
    yield _renames(top, "diff", commit.id).get(name, name)  # the commit may be on another branch


def _renames(top: Path, command: str, *arguments: str) -> dict[str, str]:
    """The old name for each new one."""
    listed = _git(top, command, "--find-renames", "--diff-filter=R", "--name-status", "-z", *arguments)
    fields = list(map(os.fsdecode, listed.split(b"\0")))
    return dict(zip(fields[2::3], fields[1::3], strict=False))


def _git(folder: Path, *arguments: str) -> bytes:
    inherited = {name: value for name, value in os.environ.items() if name not in _LOCATING}
    try:
        done = subprocess.run(
            ["git", "--literal-pathspecs", "-C", str(folder), *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=inherited | {"LC_ALL": "C", "GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0"},
            timeout=_TIMEOUT_SECONDS,
        )
    except OSError as error:
        raise GitError(f"git cannot be run ({cause_of(error)})") from error
    except (subprocess.TimeoutExpired, ValueError) as error:
        raise GitError(f"git gave no answer ({error})") from error
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().partition("\n")[0].removeprefix("fatal: ")
        raise GitError(f"git says: {said.rstrip('.')}")
    return done.stdout
