"""Whatever the source imports is declared, and does not merely come along with another package."""

import ast
import re
import sys
import tomllib

from tests.support.corpora import ROOT


def imported_packages(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def test_the_source_imports_exactly_the_declared_packages():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    requirements = project["dependencies"] + project["optional-dependencies"]["models"]
    names = {re.match(r"[\w-]+", each)[0].replace("-", "_") for each in requirements}
    declared = {"PIL" if name == "pillow" else name for name in names}
    paths = [*(ROOT / "metrics").rglob("*.py"), *(ROOT / "server").rglob("*.py")]
    imported = {name for path in paths for name in imported_packages(path)}
    assert imported - sys.stdlib_module_names - {"hypref", "hypref_server"} == declared
