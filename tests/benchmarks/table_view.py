"""The time from a key in the table to its new score on the screen, in real VS Code, beside the text editor's.

python -m tests.benchmarks.table_view [LINES]
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path
from statistics import median, quantiles

from playwright.sync_api import expect

from tests.benchmarks.editor import CORPUS, show, write_pair
from tests.support.corpora import ROOT
from tests.support.table import Table
from tests.support.vscode import until, vscode

KEYS = 30
# Each key adds or takes away a word, so the line's WER is new after each.
TIME_NEXT_KEY = """([selector, pattern]) => {
    const read = () => new RegExp(pattern).exec(document.querySelector(selector)?.textContent ?? "")?.[0];
    const before = read();
    window.timed = new Promise((resolve) => addEventListener("keydown", ({ timeStamp }) => {
        const watch = new MutationObserver(() => {
            if (read() && read() !== before) {
                watch.disconnect();
                resolve(performance.now() - timeStamp);
            }
        });
        watch.observe(document.body, { subtree: true, childList: true, characterData: true });
    }, { once: true, capture: true }));
}"""
# It gives each frame's milliseconds, and the most rows that existed at once.
SCROLL = """async () => {
    const [scroller, frames] = [document.querySelector(".scroller"), []];
    let [last, rows] = [await new Promise(requestAnimationFrame), 0];
    for (let frame = 0; frame < 180; frame++) {
        scroller.scrollTop += 30;
        const now = await new Promise(requestAnimationFrame);
        frames.push(now - last);
        [last, rows] = [now, Math.max(rows, document.querySelectorAll(".segment").length)];
    }
    return [frames, rows];
}"""


def key_times(page, frame, selector):
    """Milliseconds from each key at the start of the first line until its WER has changed in the page."""
    page.keyboard.type(" ")
    page.keyboard.press("ArrowLeft")
    times = []
    for number in range(KEYS):
        page.wait_for_timeout(300)
        frame.evaluate(TIME_NEXT_KEY, [selector, r"[\d.]+%"])
        page.keyboard.press("Backspace" if number % 2 else "x")
        times.append(frame.evaluate("window.timed"))
    return times


def spread(times):
    return f"median {median(times):.0f} ms, 95th percentile {quantiles(times, n=20)[-1]:.0f} ms"


def measure(window, name, size):
    page = window.page
    window.open_scored(name)
    until(lambda: not page.locator(".statusbar-item", has_text="Scoring").count(), 900)
    expect(window.editor.locator(".view-line", has_text="WER").first).to_be_visible()
    in_text = key_times(page, page, ".view-lines")
    table = Table(window, name)
    table.keys.press("Home")
    in_table = key_times(page, table.frame, ".selected .figure")
    show(f"key to new score in the text editor, {size:,} lines", spread(in_text))
    ratio = f"{median(in_table) / median(in_text):.2f} times the text editor's"
    show(f"key to new score in the table, {size:,} lines", f"{spread(in_table)}; {ratio}", "at most 1 time")
    frames, rows = table.frame.evaluate(SCROLL)
    show(f"a frame while scrolling {size:,} rows", f"{spread(frames)}; at most {rows} rows exist", "17 ms")
    window.close_all()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lines", type=int, nargs="*", default=[2000, 100_000])
    sizes = parser.parse_args().lines
    if not CORPUS.exists():
        sys.exit(f"{CORPUS} is missing; point HYPREF_TEST_DATA at the folder of the evaluation data.")
    vsix = os.environ.get("HYPREF_TEST_VSIX") or ROOT / "client-vscode/hypref.vsix"
    settings = {"hypref.server.path": sys.executable, "workbench.editorLargeFileConfirmation": 100}
    print("| what | measured | target |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as work, tempfile.TemporaryDirectory() as profile:
        for size in sizes:
            write_pair(Path(work, str(size)), size)
        with vscode(Path(profile), vsix, Path(work), settings) as window:
            for size in sizes:
                measure(window, f"{size}/hyp.txt", size)


if __name__ == "__main__":
    main()
