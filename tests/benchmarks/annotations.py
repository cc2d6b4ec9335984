"""How often annotations end up in the wrong place, and what they add to a keystroke.

Run from the repository's root: python -m tests.benchmarks.annotations [placement|speed]
"""

import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import median

from hypref_server.annotations.anchoring.anchors import make_anchor
from hypref_server.annotations.store.records import new_annotation
from hypref_server.files.document import Place
from tests.annotations.drafts import MISTRANSLATION, Desk
from tests.annotations.history import CORPORA, POST_EDITING, UPHEAVAL, replay
from tests.support.corpora import data_path, read_lines

SEEDS = range(14, 19)


def placement():
    print("edits, partners: annotations, right, wrongly orphaned, otherwise wrong")
    for name, edits in {"post-editing": POST_EDITING, "upheaval": UPHEAVAL}.items():
        for partners in (True, False):
            total, wrong = 0, Counter()
            for corpus, seed in ((corpus, seed) for corpus in CORPORA for seed in SEEDS):
                with tempfile.TemporaryDirectory() as folder:
                    history = replay(Path(folder), corpus, edits, seed, partners)
                    total += len(history.ids)
                    wrong.update(placed.state == "orphaned" for placed, _ in history.mistakes())
            shares = [total - wrong.total(), wrong[True], wrong[False]]
            print(f"{name}, {partners}: {total},", ", ".join(f"{share / total:.1%}" for share in shares))


def milliseconds(work):
    start = time.thread_time()
    work()
    return 1000 * (time.thread_time() - start)


def annotated_desk(folder, sides, spans):
    desk = Desk(folder, *sides)
    with desk.review.sidecar.changing() as ledger:
        anchors = ((make_anchor(desk.evaluation, line, (sides[0][line],)), span) for line, span in spans)
        ledger.add(
            [new_annotation(f"a{n}", *made, MISTRANSLATION, "minor", "") for n, made in enumerate(anchors)]
        )
    desk.review.reload()
    return desk


def report(name, desk, edit, times):
    """The edit with the first answers after it; then the steps until the annotations are settled."""
    first, rest, steps = [], [], [0]
    for _ in range(times):
        first.append(milliseconds(lambda: (edit(), desk.review.placed(), desk.review.progress())))
        desk.evaluation.pairing.finish()
        rest.append(0)
        while not desk.review.work.done:
            steps.append(milliseconds(desk.review.work.run))
            rest[-1] += steps[-1]
    print(
        f"  {name}: {median(first):.2f} ms, then {median(rest):.1f} ms in steps of up to {max(steps):.1f} ms"
    )


def measure(desk, line):
    report("opening", desk, lambda: None, 1)
    report("keystroke", desk, lambda: desk.edit((line, 0), (line, 0), "x"), 20)
    report("a line added to every side", desk, lambda: desk.insert(0, "New", desk.documents), 3)
    place = Place(line, 5)
    report("annotating", desk, lambda: desk.review.annotate(place, place, MISTRANSLATION, "minor"), 5)


def speed():
    texts = [read_lines(data_path(f"mt/wmt22.en-de/{name}")) for name in CORPORA["wmt22.en-de"][:3]]
    sides = [[f"{lines[n % len(lines)]} {n}" for n in range(100_000)] for lines in texts]
    call = " ".join(" ".join(texts[0]).split()[:30_000])
    cases = {
        "100,000 lines, no annotations": (sides, [], 49_995),
        "100,000 lines, 3,000 annotations": (sides, [(n * 33, (0, 3)) for n in range(3000)], 49_995),
        "a line of 30,000 words, 100 annotations": (
            [[call, *lines[:20]] for lines in texts],
            [(0, (n * 1500, n * 1500 + 10)) for n in range(100)],
            0,
        ),
    }
    for name, (lines, spans, line) in cases.items():
        print(name)
        with tempfile.TemporaryDirectory() as folder:
            measure(annotated_desk(Path(folder), lines, spans), line)


if __name__ == "__main__":
    for part in sys.argv[1:] or ["placement", "speed"]:
        {"placement": placement, "speed": speed}[part]()
