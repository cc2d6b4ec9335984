"""Git repositories for tests, which take nothing from the machine's own settings."""

import os
import subprocess

from tests.support.corpora import write_files
from tests.support.programs import require


def run_git(folder, *arguments):
    identity = ["-c", "user.name=A Translator", "-c", "user.email=translator@example.org"]
    env = os.environ | {"GIT_CONFIG_GLOBAL": "/dev/null", "GIT_CONFIG_NOSYSTEM": "1"}  # on Windows too
    command = [require("git"), *identity, *arguments]
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, encoding="utf-8")


def git(folder, *arguments):
    """The output of a command that must succeed."""
    done = run_git(folder, *arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def commit(folder, files=(), message="Translate"):
    """Writes files and commits all that has changed. Returns the commit's id."""
    write_files(folder, dict(files))
    git(folder, "init", "--quiet")
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--message", message)
    return git(folder, "rev-parse", "HEAD")
