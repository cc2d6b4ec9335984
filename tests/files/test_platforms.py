"""What Windows does otherwise, as far as it can be acted out anywhere."""

import ast
import os
import subprocess
from pathlib import Path

import pytest

from hypref_server.errors import InputError
from hypref_server.files import writing
from tests.support.corpora import ROOT, write_files
from tests.support.programs import HYPREF

NARROW_LOCALE = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0", "PYTHONIOENCODING": ""}


def takes_the_locales_encoding(call):
    named = {each.arg for each in call.keywords}
    match call:
        case ast.Call(ast.Attribute(attr="read_text"), []) | ast.Call(ast.Attribute(attr="write_text"), [_]):
            is_text = True
        case ast.Call(ast.Name("open"), [_, *mode]):
            is_text = not mode or "b" not in ast.unparse(mode[0])
        case ast.Call(ast.Attribute(attr="open"), [ast.Constant(mode), *_]):  # or an editor's, of a name
            is_text = mode in ("r", "w", "a", "x")
        case _:
            is_text = "text" in named and ast.unparse(call.func).startswith("subprocess.")
    return is_text and "encoding" not in named


def test_no_code_leaves_the_encoding_to_the_locale():
    """On Windows that is seldom UTF-8. ruff's rule for this sees only the paths whose type it can tell."""
    paths = [path for top in ("metrics", "server", "scripts", "tests") for path in (ROOT / top).rglob("*.py")]
    assert [
        f"{path.relative_to(ROOT)}:{node.lineno}"
        for path in paths
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Call) and takes_the_locales_encoding(node)
    ] == []


def explained(folder, **variables):
    write_files(folder, {"hyp.txt": "the café 東京\n", "ref.txt": "the café 京都\n"})
    command = [*HYPREF, "explain", "hyp.txt", "--line", "1"]
    environment = os.environ | NARROW_LOCALE | variables
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=True).stdout


def test_redirected_output_is_utf8_in_any_locale(tmp_path):
    assert "café 京都".encode() in explained(tmp_path)


def test_a_chosen_encoding_is_kept_and_escapes_what_it_lacks(tmp_path):
    assert b"caf\xe9 \\u4eac\\u90fd" in explained(tmp_path, PYTHONIOENCODING="cp1252")


@pytest.fixture
def held_open(tmp_path, monkeypatch):
    """A file that cannot be replaced for this many tries."""

    def hold(tries):
        refusals, replace = [PermissionError(13, "Access is denied")] * tries, Path.replace

        def refusing(source, target):
            if refusals:
                raise refusals.pop()
            return replace(source, target)

        monkeypatch.setattr(Path, "replace", refusing)
        monkeypatch.setattr(writing, "_PAUSES", (0, 0, 0))
        write_files(tmp_path, {"notes.txt": "old"})
        return tmp_path / "notes.txt"

    return hold


def test_a_write_waits_for_a_reader(held_open):
    path = held_open(3)
    writing.write_atomically(path, "new\n")
    assert path.read_bytes() == b"new\n"


def test_a_file_that_stays_open_keeps_its_text(held_open):
    path = held_open(4)
    with pytest.raises(InputError, match=r"notes\.txt: access is denied"):
        writing.write_atomically(path, "new\n")
    assert [each.read_text("utf-8") for each in path.parent.iterdir()] == ["old"]
