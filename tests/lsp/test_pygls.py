"""hypref relies on parts of pygls that are private or undocumented. These tests say which one has changed."""

import ast
import importlib
from pathlib import Path

import pytest
from lsprotocol import types
from pygls.lsp.server import LanguageServer

from hypref_server import lsp

MEND = "pygls has changed; mend hypref_server/lsp/protocol.py"
MEMBERS = {
    "_shutdown": bool,
    "_workspace": type(None),  # until `initialize`
    "_converter": object,
    "_request_futures": dict,
    "fm": object,
    "writer": type(None),
    "set_writer": object,
    "handle_message": object,
    "structure_message": object,
}
FUNCTIONS = {"pygls.io_": "StdoutWriter", "pygls.capabilities": "get_capability"}


@pytest.fixture
def protocol():
    return LanguageServer("stock", "1").protocol


@pytest.mark.parametrize(("name", "kind"), MEMBERS.items())
def test_the_protocol_has_the_members_that_we_use(protocol, name, kind):
    assert hasattr(protocol, name), f"{MEND}: its protocol has no `{name}`"
    assert isinstance(getattr(protocol, name), kind), f"{MEND}: `{name}` begins as something else"


@pytest.mark.parametrize("table", ["features", "feature_options"])
def test_handlers_and_their_options_are_kept_by_method(table):
    server = LanguageServer("stock", "1")
    server.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions())(lambda params: None)
    assert types.TEXT_DOCUMENT_CODE_ACTION in getattr(server.protocol.fm, table, ()), f"{MEND}: `fm.{table}`"


@pytest.mark.parametrize(("module", "name"), FUNCTIONS.items())
def test_the_undocumented_functions_are_there(module, name):
    assert hasattr(importlib.import_module(module), name), f"{MEND}: {module} has no `{name}`"


def test_no_other_module_reaches_into_pygls():
    def reaches(path):
        nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
        attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
        members = {node.attr for node in attributes if ast.unparse(node.value) != "self"}
        modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
        return members & MEMBERS.keys() or modules & {*FUNCTIONS, "pygls.protocol"}

    assert [path.name for path in Path(lsp.__file__).parent.rglob("*.py") if reaches(path)] == ["protocol.py"]
