import os
import subprocess
from pathlib import Path

import pytest

from tests.support.corpora import ROOT
from tests.support.platforms import WINDOWS
from tests.support.programs import require


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """They build one package in one folder, so they take turns."""
    for item in items:
        if item.path.parent == Path(__file__).parent:
            item.add_marker(pytest.mark.xdist_group("editors"))


@pytest.fixture(scope="session")
def vsix():
    """Built afresh, unless HYPREF_TEST_VSIX names a package to test."""
    if WINDOWS:
        pytest.skip("needs code-server and the Makefile, which do not run on Windows")
    if built := os.environ.get("HYPREF_TEST_VSIX"):
        return Path(built).resolve()
    require("npm")
    subprocess.run([require("make"), "vsix"], cwd=ROOT, check=True)
    return ROOT / "client-vscode/hypref.vsix"
