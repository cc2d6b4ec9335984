"""Whether a model at work slows the keystroke.

python -m tests.benchmarks.busy_model
"""

import os
import tempfile
from itertools import islice
from pathlib import Path
from statistics import median, quantiles

import psutil

from tests.benchmarks.editor import SERVER, SMALL, keystrokes, ms, show, write_pair
from tests.benchmarks.stopwatch import Stopwatch

SETTINGS = """metrics = ["wer", "bleu", "pet", "pef", "bertscore"]
bertscore.model = "google-bert/bert-base-multilingual-cased"
"""
KEYS, ROUNDS = 230, 3


def cpu_seconds(process):
    return sum(process.cpu_times()[:2])


def wait_until_it_answers(editor):
    """Returns the worker, once it has loaded its model."""
    editor.look_at(0)
    while not any("BERTScore 0" in each["message"] for each in editor.diagnostics):
        editor.rest(1)
        editor.edit(SMALL - 1, 0, "a")
    return psutil.Process(editor.process.pid).children()[0]


def main(folder):
    os.environ["HYPREF_CACHE"] = str(folder / "cache")
    paths = [write_pair(folder / name, SMALL) for name in ("usual", "busy")]
    (folder / "busy" / "hypref.toml").write_text(SETTINGS, "utf-8")
    with Stopwatch(SERVER, paths[0]) as usual, Stopwatch(SERVER, paths[1]) as busy:
        for editor in (usual, busy):
            editor.open()
            editor.settle()
        worker = wait_until_it_answers(busy)
        typing, times = [keystrokes(editor, SMALL) for editor in (usual, busy)], ([], [])
        before = cpu_seconds(worker)
        for _ in range(ROUNDS):
            worker.suspend()
            times[0].extend(islice(typing[0], KEYS))
            worker.resume()
            times[1].extend(islice(typing[1], KEYS))
        assert not busy.settled, "the model ran out of work"
        worked = cpu_seconds(worker) - before
    (alone, beside), tails = map(median, times), [quantiles(own, n=20)[-1] for own in times]
    show("keystroke, median, no model", ms(alone))
    show("keystroke, median, model busy", f"{ms(beside)}, {beside / alone:.1f} times that", "at most 2 times")
    show("95th percentile", f"{ms(tails[0])} and {ms(tails[1])}")
    show("the model's CPU time meanwhile", f"{worked:.0f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
