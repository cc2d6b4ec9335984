"""The other programs that some tests need."""

import os
import shutil
import sys
from pathlib import Path

import pytest

HYPREF = [sys.executable, "-P", "-m", "hypref_server"]


def require(name):
    """Looks in the conda environment HYPREF_TEST_EDITORS and on PATH. In CI a missing one is a failure."""
    editors = os.environ.get("HYPREF_TEST_EDITORS")
    found = (editors and shutil.which(name, path=Path(editors, "bin"))) or shutil.which(name)
    if not found:
        report = pytest.fail if os.environ.get("HYPREF_REQUIRE_EDITORS") else pytest.skip
        report(f"needs {name}; .ci/run shows how to install it")
    return Path(found)
