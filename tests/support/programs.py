"""The other programs that some tests need, and what becomes of a test that lacks something."""

import os
import shutil
import sys
from pathlib import Path

import pytest

HYPREF = [sys.executable, "-P", "-m", "hypref_server"]


def skip_or_fail(reason):
    """Skips a test whose program or data is missing. CI sets HYPREF_TEST_REQUIRE_ALL, to fail it instead."""
    (pytest.fail if os.environ.get("HYPREF_TEST_REQUIRE_ALL") else pytest.skip)(reason)


def require(name):
    """The path of a program, in the conda environment HYPREF_TEST_EDITORS or on PATH."""
    editors = os.environ.get("HYPREF_TEST_EDITORS")
    found = (editors and shutil.which(name, path=Path(editors, "bin"))) or shutil.which(name)
    if not found:
        skip_or_fail(f"needs {name}; .ci/run shows how to install it")
    return Path(found)
