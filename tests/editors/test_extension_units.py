import os
import subprocess
import sys

from tests.support.corpora import ROOT
from tests.support.programs import require


def test_the_extensions_own_tests(vsix):
    subprocess.run(
        [require("npm"), "test"],
        cwd=ROOT / "client-vscode",
        env=os.environ | {"HYPREF_TEST_PYTHON": sys.executable},
        check=True,
    )
