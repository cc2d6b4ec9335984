import subprocess

import pytest

from tests.support.corpora import ROOT
from tests.support.programs import require


@pytest.fixture(scope="session")
def vsix():
    require("npm")
    subprocess.run([require("make"), "vsix"], cwd=ROOT, check=True)
    return ROOT / "client-vscode/hypref.vsix"
