"""How soon the language server answers, and how much memory it holds, over real standard input and output.

python -m tests.benchmarks.editor [LINES] [--only plain|peers|first-pass]
"""

import argparse
import random
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path
from statistics import median, quantiles

from tests.benchmarks import terminal
from tests.benchmarks.stopwatch import Stopwatch
from tests.support.corpora import DATA, read_lines, write_files
from tests.support.programs import HYPREF

SERVER = [*HYPREF, "serve", "--stdio"]
FLOOR = [sys.executable, str(Path(__file__).with_name("floor_server.py"))]
CORPUS = DATA / "mt" / "wmt22.en-de"
SMALL, FIRST_PASS = 2000, 30_000  # lines
PEERS = 3
PAUSE = 0.015  # after each timed message, so that no server is still at work when the next is timed
TYPED = "und dann noch ein Wort "


def write_pair(folder, size, peers=0):
    """Four systems' outputs in turn. A word in front, the same on each side, makes every line distinct."""
    outputs = [line for path in sorted(CORPUS.glob("hyp.*")) for line in read_lines(path)]
    reference, source = (read_lines(CORPUS / name) for name in ("ref.A.de.txt", "source.en.txt"))
    words = sorted({word for line in reference for word in line.split() if word.isalpha()})
    random.Random(0).shuffle(words)
    fronts = [words[(index + index // len(reference)) % len(words)] for index in range(size)]
    sides = {"hyp.txt": outputs, "ref.txt": reference, "src.txt": source}
    for number in range(1, peers + 1):  # the same outputs, each a system further on
        sides[f"rival.{number}.txt"] = outputs[number * len(reference) :] + outputs[: number * len(reference)]
    if peers:
        write_files(folder, {"hypref.toml": '[[pair]]\nhypothesis = "hyp.txt"\npeers = ["rival.*.txt"]\n'})
    for name, lines in sides.items():
        write_files(folder, {name: "".join(map("{} {}\n".format, fronts, cycle(lines)))})
    return folder / "hyp.txt"


def keystrokes(editor, size):
    """Scrolls to a line, types a few words there, and so on. Yields the seconds that each key takes."""
    rng = random.Random(1)
    while True:
        line = rng.randrange(size)
        if size > 1:
            editor.look_at(line)
            editor.rest(PAUSE)
        for column, key in enumerate(TYPED):
            yield paced(editor, editor.edit(line, column, key))


def paced(editor, seconds):
    editor.rest(PAUSE)
    return seconds


def while_scoring(editor, size):
    """Keystrokes and hovers, a few each second, for the whole of the first scoring."""
    rng, keys, hovers, typing = random.Random(2), [], [], keystrokes(editor, size)
    while not editor.settled:
        keys.append(next(typing))
        editor.rest(rng.uniform(0.02, 0.2))
        hovers.append(editor.hover(rng.randrange(size)))
        editor.rest(rng.uniform(0.02, 0.2))
    return keys, hovers


def enter_at_the_top(editor):
    """Each time from a settled file, to which a backspace brings it back."""
    editor.look_at(0)
    times = []
    for _ in range(3):
        editor.settle()
        times.append(paced(editor, editor.edit(0, 0, "\n")))
        editor.edit(0, 0, "", end=(1, 0))
    return times, editor.settle()


def memory_over_edits(editor, size):
    """Megabytes after each 2,000 of 10,000 edits. The first of them fill caches."""
    rng, sizes = random.Random(3), []
    for _ in range(5):
        for line in rng.sample(range(size), 100):
            for column, key in enumerate(TYPED[:20]):
                editor.edit(line, column, key)
        sizes.append(editor.megabytes())
    return sizes


def memory_over_opens(editor):
    """Megabytes after each 20 of 100 opens and closes."""
    sizes = []
    for opened in range(1, 101):
        editor.close()
        editor.open()
        if opened % 20 == 0:
            sizes.append(editor.megabytes())
    return sizes


def show(what, figure, target=""):
    print(f"| {what} | {figure} | {target} |", flush=True)


def ms(seconds):
    return f"{1000 * seconds:.{1 if seconds < 0.01 else 0}f} ms"


def spread(times):
    return f"median {ms(median(times))}, slowest of {len(times)} {ms(max(times))}"


def measure_first_pass(size):
    """From `didOpen` to settled scores with nobody typing, by the clock: the best of three turns each."""
    passes, commands = [], []
    with tempfile.TemporaryDirectory() as name:
        path = write_pair(Path(name, "pair"), size)
        for _ in range(3):
            commands.append(terminal.measure([*HYPREF, "score", path, "--jobs", "1"], Path(name)).clock)
            with Stopwatch(SERVER, path) as editor:
                passes.append(editor.open() + editor.settle())
    ours, command = min(passes), min(commands)
    figure = f"{ours:.1f} s, {ours / command:.2f} times `score` with one job"
    show(f"the whole first pass, {size:,} lines", figure, "at most 3 times")


def measure_opening(large, size):
    show(f"opening {size:,} lines to the first marks", f"{large.open():.2f} s", "under 2 s")
    assert large.diagnostics
    started = time.perf_counter()
    keys, hovers = while_scoring(large, size)
    show("the whole first pass, with typing and hovering meanwhile", f"{time.perf_counter() - started:.0f} s")
    show("keystroke meanwhile", spread(keys), "under 50 ms")
    show("hover meanwhile", spread(hovers), "under 50 ms")
    show(f"memory with {size:,} lines scored", f"{large.megabytes():.0f} MB", "under 400 MB")


def measure_typing(floor, small, large, size):
    """The three take turns, key by key, so that a busy moment slows them alike."""
    floor.open()
    small.open()
    small.settle()
    typists = [keystrokes(floor, 1), keystrokes(small, SMALL), keystrokes(large, size)]
    least, few, many = zip(*([next(typist) for typist in typists] for _ in range(300)), strict=True)
    base, tail = median(least), quantiles(many, n=20)[-1]
    show("the idle server, median", f"{1000 * base:.2f} ms")
    for what, seconds, most in [
        (f"keystroke, median, {SMALL:,} lines", median(few), 2.5),
        (f"keystroke, median, {size:,} lines", median(many), 3),
        (f"keystroke, 95th percentile, {size:,} lines", tail, 10),
    ]:
        show(what, f"{ms(seconds)}, {seconds / base:.2f} times the idle server", f"at most {most} times")


def measure_wear(small, large, size):
    times, settling = enter_at_the_top(large)
    show("Enter at the top", spread(times), "under 50 ms")
    show("settling after Enter and a backspace", f"{settling:.2f} s")
    for what, sizes in [
        (f"memory over 10,000 edits, {size:,} lines", memory_over_edits(large, size)),
        (f"memory over 100 opens and closes, {SMALL:,} lines", memory_over_opens(small)),
    ]:
        show(what, ", ".join(f"{each:.0f}" for each in sizes) + " MB", "flat")


def measure(size, peers):
    with (
        tempfile.TemporaryDirectory() as folder,
        # With one line, since pygls's own document splits the whole text again at each change.
        Stopwatch(FLOOR, write_pair(Path(folder, "floor"), 1)) as floor,
        Stopwatch(SERVER, write_pair(Path(folder, "small"), SMALL, peers)) as small,
        Stopwatch(SERVER, write_pair(Path(folder, "large"), size, peers)) as large,
    ):
        measure_opening(large, size)
        measure_typing(floor, small, large, size)
        assert any(each["code"] == "likely-error" for each in small.diagnostics) == bool(peers)
        measure_wear(small, large, size)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lines", type=int, nargs="?", default=100_000)
    parser.add_argument("--only", choices=["plain", "peers", "first-pass"])
    arguments = parser.parse_args()
    if not CORPUS.exists():
        sys.exit(f"{CORPUS} is missing; point HYPREF_TEST_DATA at the folder of the evaluation data.")
    print("| what | measured | target |\n|---|---|---|")
    if arguments.only in (None, "first-pass"):
        measure_first_pass(min(arguments.lines, FIRST_PASS))
    if arguments.only in (None, "plain"):
        measure(arguments.lines, peers=0)
    if arguments.only in (None, "peers"):
        show(f"**with {PEERS} peers and likely errors**", "")
        measure(arguments.lines, PEERS)


if __name__ == "__main__":
    main()
