"""How the extension comes by a server, each time in a fresh VS Code profile."""

import json
import os
import shlex

from playwright.sync_api import expect

from tests.support.corpora import write_files
from tests.support.programs import HYPREF
from tests.support.vscode import vscode

PAIR = {"pair/hyp.txt": "we sail\n", "pair/ref.txt": "we row\n"}


def write_server(path, witness):
    """The real server, behind a script that leaves a trace of having been run."""
    write_files(
        path.parent,
        {path.name: f'#!/bin/sh\n: > {shlex.quote(str(witness))}\nexec {shlex.join(HYPREF)} "$@"\n'},
    )
    path.chmod(0o755)


def test_python_starts_only_for_a_pair_and_an_untrusted_folder_chooses_nothing(tmp_path, vsix):
    work, ours, theirs = tmp_path / "work", tmp_path / "ours-ran", tmp_path / "theirs-ran"
    write_server(tmp_path / "bin/hypref", ours)
    write_server(work / "bin/hypref", theirs)
    chosen = {
        "hypref.server.path": str(work / "bin/hypref"),
        "python.defaultInterpreterPath": str(work / "bin/hypref"),
        "hypref": {"metrics": ["cer"]},
    }
    write_files(work, {"pair/hypref.toml": 'metrics = ["wer", "entailment"]\n'})
    write_files(work, PAIR | {".vscode/settings.json": json.dumps(chosen), "output.txt": "done\n"})
    path = os.pathsep.join([str(work / "bin"), str(tmp_path / "bin"), os.environ["PATH"]])
    with vscode(tmp_path / "profile", vsix, work, trusted=False, path=path) as window:
        expect(window.page.locator(".statusbar")).to_contain_text("Restricted Mode")
        window.open("output.txt")
        expect(window.reference).to_contain_text("Choose reference")
        assert not ours.exists()
        window.open("pair/hyp.txt")
        expect(window.scores).to_contain_text("WER 50.0%")
        window.command("Focus on Review View")
        expect(window.row("This folder is not trusted")).to_be_visible()
    assert (ours.exists(), theirs.exists()) == (True, False)


def test_without_python_the_fix_is_named_and_retry_works(tmp_path, vsix):
    write_files(tmp_path / "work", PAIR)
    with vscode(tmp_path / "profile", vsix, tmp_path / "work", path=str(tmp_path / "bin")) as window:
        window.open("pair/hyp.txt")
        expect(window.notifications).to_contain_text("Python 3.11 or later is needed")
        write_server(tmp_path / "bin/hypref", tmp_path / "ran")
        window.notifications.get_by_role("button", name="Retry").click()
        expect(window.scores).to_contain_text("WER 50.0%")
