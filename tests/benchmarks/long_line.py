"""Annotating, hovering, importing and exporting on one line of 30,000 words of WMT22 English-German.

Run from the repository's root: python -m tests.benchmarks.long_line [editor|exchange] [--count N]
"""

import argparse
import json
import random
import shutil
import tempfile
import time
from itertools import accumulate
from pathlib import Path
from statistics import median

from tests.benchmarks.stopwatch import Stopwatch
from tests.benchmarks.terminal import HYPREF, measure
from tests.support.corpora import data_path, read_lines
from tests.support.lsp import area, position

WORDS = 30_000
FILES = {"hyp.txt": "hyp.OpenNMT.de.txt", "ref.txt": "ref.A.de.txt", "src.txt": "source.en.txt"}
SIDECAR = "hyp.txt.annotations.jsonl"
JUDGEMENT = {"category": "Accuracy/Mistranslation", "severity": "minor"}
HOVERS = 3


def write_pair(folder):
    """The long line, and a short one to ask about meanwhile. Returns the draft's long line."""
    sides = {name: read_lines(data_path(f"mt/wmt22.en-de/{file}")) for name, file in FILES.items()}
    count = sum(words < WORDS for words in accumulate(len(line.split()) for line in sides["hyp.txt"])) + 1
    for name, lines in sides.items():
        (folder / name).write_text(f"{' '.join(lines[:count])}\n{lines[count]}\n", encoding="utf-8")
    return read_lines(folder / "hyp.txt")[0]


def word_at(text, chance):
    start = text.index(" ", chance.randrange(len(text) - 100)) + 1
    return start, text.index(" ", start + 1)


class Reviewer(Stopwatch):
    def __init__(self, folder, text):
        super().__init__([*HYPREF, "serve"], folder / "hyp.txt")
        self.text, self.chance = text, random.Random(0)

    def annotate(self):
        start, end = self.marked = word_at(self.text, self.chance)
        marked = {"uri": self.path.as_uri(), "range": area(0, start, 0, end)} | JUDGEMENT
        return self.request("workspace/executeCommand", {"command": "hypref.annotate", "arguments": [marked]})

    def correct(self):
        """Replaces the word that was marked last, and does not wait for the server."""
        (start, end), self._version = self.marked, self._version + 1
        word = self.text[slice(*word_at(self.text, self.chance))]
        self.text, self.marked = self.text[:start] + word + self.text[end:], (start, start + len(word))
        change = {"contentChanges": [{"range": area(0, start, 0, end), "text": word}]}
        params = self._document(version=self._version) | change
        self._send({"method": "textDocument/didChange", "params": params})

    def hover_after_edit(self):
        """The hover's time, and the longest wait of hovers on the short line until all is scored."""
        self.correct()
        asked, waits = {}, {"long": [], "short": []}
        for name, place in (("long", position(0, self.marked[0])), ("short", position(1, 1))):
            asked[name] = self._ask(name, "textDocument/hover", position=place)
        asked["scores"] = self._ask("scores", "hypref/scores")
        while asked:
            message, arrived = self._receive()
            if "method" not in message:
                assert message.get("result"), message
                waits.setdefault(message["id"], []).append(arrived - asked.pop(message["id"]))
                if message["id"] == "short" and asked:
                    time.sleep(0.01)
                    asked["short"] = self._ask("short", "textDocument/hover", position=position(1, 1))
        return waits["long"][0], max(waits["short"])

    def _ask(self, identity, method, **params):
        return self._send({"id": identity, "method": method, "params": self._document() | params})


def editor(folder, count):
    for is_corrected in (False, True):
        (folder / SIDECAR).unlink(missing_ok=True)
        with Reviewer(folder, write_pair(folder)) as reviewer:
            reviewer.open()
            reviewer.settle()
            times = []
            for _ in range(count):
                times.append(reviewer.annotate())
                if is_corrected:
                    reviewer.correct()
            reviewer.settle()
            hovers, waits = zip(*(reviewer.hover_after_edit() for _ in range(HOVERS)), strict=True)
            last, memory = times[-max(1, count // 10) :], reviewer.megabytes()
        size = (folder / SIDECAR).stat().st_size
        print(
            f"{count} annotations{', each corrected before the next' * is_corrected}:\n"
            f"  the sidecar: {size / 1e6:.2f} MB, {size / len(reviewer.text.encode()):.1f} times the line; "
            f"the server: {memory:.0f} MB\n"
            f"  each of the last {len(last)}: median {median(last):.3f} s, slowest {max(last):.3f} s\n"
            f"  a hover after an edit: {median(hovers):.3f} s; others wait up to {median(waits):.3f} s"
        )
    (folder / "hyp.txt").write_text(
        f"{reviewer.text}\n{read_lines(folder / 'hyp.txt')[1]}\n", encoding="utf-8"
    )
    imported(folder, shutil.move(folder / SIDECAR, folder / "colleague.jsonl"))


def run(folder, name, *arguments):
    usage = measure([*HYPREF, *map(str, arguments)], folder)
    print(f"{name}: {usage.cpu:.1f} s of CPU, {usage.megabytes:.0f} MB")


def imported(folder, file):
    (folder / SIDECAR).unlink(missing_ok=True)
    name = f"importing {file.name} of {file.stat().st_size / 1e6:.1f} MB"
    run(folder, name, "annotations", "import", folder / "hyp.txt", file)
    print(f"  the sidecar: {(folder / SIDECAR).stat().st_size / 1e6:.2f} MB")


def exchange(folder, count):
    text, chance, draft = write_pair(folder), random.Random(0), folder / "hyp.txt"
    spans = (word_at(text, chance) for _ in range(count))
    objects = (json.dumps({"line": 1, "start": start, "end": end} | JUDGEMENT) for start, end in spans)
    (folder / "spans.jsonl").write_text("\n".join(objects), "utf-8")
    imported(folder, folder / "spans.jsonl")
    run(folder, "listing them", "annotations", "list", draft)
    exports = {kind: folder / f"export.{kind}" for kind in ("jsonl", "tsv", "csv", "pearmut")}
    for kind, file in exports.items():
        run(folder, f"exporting {kind}", "annotations", "export", draft, "--format", kind, "-o", file)
    for file in exports.values():
        imported(folder, file)


if __name__ == "__main__":
    parts = {"editor": editor, "exchange": exchange}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=parts)
    parser.add_argument("--count", type=int, default=500, help="of annotations")
    arguments = parser.parse_args()
    for part in [arguments.part] if arguments.part else parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[part](Path(scratch), arguments.count)
