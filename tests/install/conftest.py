"""Clean environments outside the checkout, each with hypref installed as a user would install it."""

import os
import shutil
import subprocess
import sys

import pytest
from uv import find_uv_bin

from tests.support.corpora import ROOT
from tests.support.platforms import WINDOWS
from tests.support.programs import require


class Environment:
    def __init__(self, folder, requirement):
        uv = [find_uv_bin(), "--quiet", "--no-config"]
        subprocess.run([*uv, "venv", "--python", sys.executable, folder], cwd=folder, check=True)
        subprocess.run([*uv, "pip", "install", "--python", folder, requirement], cwd=folder, check=True)
        self.folder = folder
        self._programs = folder / ("Scripts" if WINDOWS else "bin")

    def run(self, folder, program, *arguments, status=0, **variables):
        inherited = {key: value for key, value in os.environ.items() if not key.startswith("PYTHON")}
        result = subprocess.run(
            [shutil.which(program, path=self._programs), *arguments],
            cwd=folder,
            env=inherited | {"PATH": str(self._programs)} | variables,
            capture_output=True,
            encoding="utf-8",
            timeout=300,
        )
        assert result.returncode == status, result.stderr
        return result


@pytest.fixture(scope="session")
def built():
    """The file in dist/ that has this ending."""

    def find(ending):
        found = list((ROOT / "dist").glob(f"hypref*{ending}"))
        assert len(found) == 1, f"dist/ should hold one {ending} file; run `make dist`"
        return found[0]

    return find


@pytest.fixture(scope="session")
def repository(tmp_path_factory):
    """A repository of the files as they are now, committed or not, less those that git ignores."""
    folder = tmp_path_factory.mktemp("repository")
    git = [require("git"), "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    subprocess.run([*git, "init", "--quiet", folder], check=True)
    git += ["--git-dir", folder / ".git", "--work-tree", ROOT]
    subprocess.run([*git, "add", "."], cwd=ROOT, check=True)
    subprocess.run([*git, "commit", "--quiet", "--no-gpg-sign", "--no-verify", "-m", "All"], check=True)
    return folder


@pytest.fixture(scope="session", params=["wheel", "git"])
def installed(request, tmp_path_factory, built):
    if request.param == "wheel":
        requirement = built(".whl")
    else:
        requirement = f"hypref @ git+{request.getfixturevalue('repository').as_uri()}"
    return Environment(tmp_path_factory.mktemp(request.param), requirement)
