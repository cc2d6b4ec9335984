"""Times pairing among 100,000 files, as a multiple of listing their folders once.

Run it as `python -m tests.benchmarks.pairing`.
"""

import os
import tempfile
import time
from pathlib import Path

from hypref_server.files.disk import Disk
from hypref_server.project.pairing.finder import find_pair, pairs_using
from hypref_server.project.settings.loading import Overrides
from hypref_server.project.settings.schema import Settings

FILES = 100_000
# The shapes of the other names, then the pair.
CASES = [
    (["note{}.txt"], "hyp.txt", "ref.txt"),
    (["hyp_{}.txt", "ref_{}.txt"], "hyp_7.txt", "ref_7.txt"),
    (["hyp.run{}.txt"], "hyp.run7.txt", "ref.txt"),
    (["hyp/{}.txt", "ref/{}.txt"], "hyp/7.txt", "ref/7.txt"),
]


def seconds(work):
    start = time.process_time()
    assert work()
    return time.process_time() - start


def measure(root, shapes, hypothesis, reference):
    folders = {(root / shape).parent for shape in shapes}
    for folder in folders:
        folder.mkdir(exist_ok=True)
    names = [shape.format(number) for shape in shapes for number in range(FILES // len(shapes))]
    for name in [*names, hypothesis, reference]:
        (root / name).touch()
    for folder in folders:
        os.utime(folder, (0, 0))
    listing = seconds(lambda: [os.listdir(folder) for folder in folders])
    print(f"{hypothesis} among {' and '.join(shapes)}: a listing takes {listing * 1000:.0f} ms")
    for label, work in [
        ("the hypothesis", lambda: find_pair(root / hypothesis, Settings(), Disk())),
        ("the same again", lambda: find_pair(root / hypothesis, Settings(), Disk())),
        ("the reference", lambda: pairs_using(root / reference, Disk(), Overrides("", {}))),
    ]:
        taken = seconds(work)
        print(f"  {label}: {taken * 1000:.0f} ms, {taken / listing:.1f} listings")


if __name__ == "__main__":
    for case in CASES:
        with tempfile.TemporaryDirectory() as scratch:
            measure(Path(scratch), *case)
