"""Helix in a terminal of tmux's, with keys going in and the screen coming out."""

import shutil
import subprocess
import time

import pytest

from tests.editors.setups import documented, environment
from tests.support.corpora import ROOT, write_files
from tests.support.platforms import posix_only
from tests.support.programs import require
from tests.support.vscode import until

pytestmark = posix_only("tmux")


class Helix:
    def __init__(self, folder, home):
        # A relative name, because a socket's path can have only about 100 bytes.
        self._command = [require("tmux"), "-u", "-f", "/dev/null", "-S", "socket"]
        self._program, self._home, self.folder = require("hx"), home, folder

    def tmux(self, *arguments):
        command, variables = [*self._command, *arguments], environment(self._home)
        return subprocess.check_output(command, cwd=self._home, env=variables, encoding="utf-8")

    def start(self, name):
        self.tmux("new-session", "-d", "-x", "130", "-y", "45", "-c", self.folder, self._program, name)

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def shows(self, text, pressing=()):
        deadline = time.monotonic() + 60
        while text not in (screen := self.tmux("capture-pane", "-p")):
            assert time.monotonic() < deadline, f"{text!r} is not in\n{screen}"
            if pressing:
                self.press(*pressing)
            time.sleep(0.5 if pressing else 0.1)  # Helix asks for hints after 0.25 s without a key


@pytest.fixture
def helix(tmp_path):
    names = "helix/languages.toml", "helix/config.toml"
    write_files(tmp_path / "home", dict(zip(names, documented("toml"), strict=True)))
    editor = Helix(shutil.copytree(ROOT / "examples", tmp_path / "my résultats"), tmp_path / "home")
    yield editor
    editor.tmux("kill-server")


def test_reading_fixing_and_going_to_the_reference(helix):
    helix.start("hyp.en.txt")
    helix.shows("●   9")
    helix.shows("until five soup and cakes. WER 45% BLEU 52.8", pressing=",")

    helix.press("9G", "6w", "Space", "k")
    helix.shows("until five  (moved)")
    helix.press("C-c")

    helix.press("Space", "a")
    helix.shows("Move “until five” to where the reference has it")
    helix.press("Enter")
    helix.shows("soup and cakes until five. WER 9% BLEU 73.5 PET 1.00", pressing=",")

    helix.press("gd")
    helix.shows("NOR   ref.en.txt")
    helix.shows("sel  9:")


def test_a_file_of_another_name(helix):
    write_files(helix.folder, {"czech/out.cs": "loď pluje ráno\n", "czech/gold.cs": "loď pluje večer\n"})
    helix.start("czech/out.cs")
    helix.shows("loď pluje ráno")
    helix.press(":set-language segments", "Enter")
    helix.shows("ráno WER 33%", pressing=",")


def test_annotating_in_two_short_menus(helix):
    helix.start("hyp.en.txt")
    helix.shows("WER 0%", pressing=",")
    helix.press("Space", "a")
    helix.shows("Annotate: critical error")
    helix.shows("Hide the reference")
    helix.press("Down", "Down", "Enter")
    helix.shows("Unspecified, major")
    helix.press("Space", "a")
    helix.shows("Category: Accuracy/Mistranslation, major")
    helix.press("Enter")
    sidecar = helix.folder / "hyp.en.txt.annotations.jsonl"
    until(lambda: "Accuracy/Mistranslation" in sidecar.read_text(encoding="utf-8"))
