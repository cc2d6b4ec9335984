"""Correcting subtitles while listening to them, in real VS Code."""

import subprocess
import sys

import numpy as np
import pytest
import soundfile
from playwright.sync_api import expect

from tests.support.corpora import write_files
from tests.support.programs import require
from tests.support.table import Table
from tests.support.vscode import until, vscode

SPOKEN = "The ferry leaves at nine.", "Bring a warm coat.", "The deck is very windy."
CUE_SECONDS = 3
# How long the player has played, once it has ended, and the loudest sample of what it has.
PLAYED = """async (audio) => {
  const bytes = Uint8Array.from(atob(audio.src.split(",")[1] ?? ""), (each) => each.charCodeAt(0));
  const peak = new Int16Array(bytes.buffer, Math.min(44, bytes.length)).reduce((a, b) => Math.max(a, b), 0);
  return audio.ended && [audio.played.end(0) - audio.played.start(0), peak];
}"""


def cues(*timed):
    return "".join(
        f"{n}\n00:00:0{start},000 --> 00:00:0{end},000\n{text}\n\n"
        for n, (start, end, text) in enumerate(timed, 1)
    )


def synthesise(path):
    """Writes the sentences as speech, each at the start of its cue. Returns each one's loudest sample."""
    parts = []
    for sentence in SPOKEN:
        subprocess.run([require("espeak-ng"), "-w", path, sentence], check=True)
        samples, rate = soundfile.read(path, dtype="int16")
        parts.append(np.pad(samples, (0, CUE_SECONDS * rate - len(samples))))
    soundfile.write(path, np.concatenate(parts), rate)
    return [int(part.max()) for part in parts]


def test_a_subtitle_is_heard_and_corrected_as_text_and_in_the_table(tmp_path, vsix):
    folder = tmp_path / "work"
    reference = cues(*((n * CUE_SECONDS, (n + 1) * CUE_SECONDS, text) for n, text in enumerate(SPOKEN)))
    draft = cues((0, 6, "The ferry leaves at nine. Bring a warm lifeboat."), (6, 9, f"<i>{SPOKEN[2]}</i>"))
    write_files(folder, {"talk.hyp.srt": draft, "talk.ref.srt": reference})
    peaks = synthesise(folder / "talk.wav")
    with vscode(tmp_path / "profile", vsix, folder, {"hypref.server.path": sys.executable}) as window:
        page = window.page

        def plays(view, caption, peak):
            expect(view.locator(".player")).to_contain_text(caption)
            heard = until(lambda: view.locator("audio").evaluate(PLAYED))
            assert heard == [pytest.approx(CUE_SECONDS, abs=0.05), pytest.approx(peak, abs=2)]

        window.open_scored("talk.hyp.srt")
        expect(window.scores).to_contain_text("WER 7.1%")
        expect(window.editor.locator(".squiggly-warning")).to_have_count(1)  # the line is too long

        window.go(3, 40)
        page.keyboard.press("F5")
        plays(window.panel, "talk.wav, 0:03.0 to 0:06.0", peaks[1])

        page.keyboard.press("Shift+End")
        page.keyboard.insert_text("coat.")
        expect(window.scores).to_contain_text("WER 0.0%")
        window.go(3, 26)
        page.keyboard.press("Delete")
        page.keyboard.press("Enter")
        expect(window.editor.locator(".squiggly-warning")).to_have_count(0)
        page.keyboard.press("Control+s")
        corrected = draft.replace("lifeboat", "coat").replace(" Bring", "\nBring")
        until(lambda: (folder / "talk.hyp.srt").read_text("utf-8") == corrected)
        expect(window.scores).to_contain_text("WER 0.0%")
        window.close_all()

        table = Table(window, "talk.hyp.srt")
        table.select(3, "windy")
        table.keys.press("F5")
        plays(table.frame, "talk.wav, 0:06.0 to 0:09.0", peaks[2])
        table.keys.type("wet")
        table.save(corrected.replace("windy", "wet"))
        window.close_all()
