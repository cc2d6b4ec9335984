"""How long requests wait while a large structured file is opened, or edited outside its segments.

python -m tests.benchmarks.structured [FORMAT...] [--segments N]
"""

import argparse
import csv
import io
import json
import sys
import tempfile
import time
from html import escape
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

from tests.benchmarks.editor import CORPUS, SERVER, ms, write_pair
from tests.benchmarks.stopwatch import Stopwatch
from tests.support.corpora import read_lines, write_files
from tests.support.lsp import area, position

HERE = "HERE"  # where the keys are typed
BURST = "twenty keys in a row"
BETWEEN_KEYS, BETWEEN_REQUESTS = 0.08, 0.01  # seconds
AFTERWARDS = 6  # seconds of rest, in which the server collects its garbage


class Unit(NamedTuple):
    id: str
    source: str
    draft: str
    reference: str


def xliff(units):
    body = "".join(
        f'<trans-unit id="{id}">\n  <source>{escape(source)}</source>\n'
        f"  <target>{escape(draft)}</target>\n</trans-unit>\n"
        for id, source, draft, _ in units
    ).replace("</target>", f"</target>\n  <note>{HERE}</note>", 1)
    file = '<file original="news" source-language="en" target-language="de">'
    return {"news.de.xlf": f'<xliff version="1.2">\n{file}<body>\n{body}</body></file>\n</xliff>\n'}


def quoted(text):
    return json.dumps(text, ensure_ascii=False)


def po(units):
    entries = (f"#: {id}\nmsgid {quoted(source)}\nmsgstr {quoted(draft)}\n" for id, source, draft, _ in units)
    return {"de.po": "\n".join([f'# {HERE}\nmsgid ""\nmsgstr "Language: de\\n"\n', *entries])}


def table(units):
    """As a spreadsheet saves it, with CRLF and a line break in a cell."""
    written = io.StringIO()
    rows = [(*unit, "" if number else "checked\ntwice") for number, unit in enumerate(units)]
    csv.writer(written).writerows([("id", "source", "hypothesis", "reference", f"remark {HERE}"), *rows])
    return {"run.csv": written.getvalue()}


def json_lines(units):
    records = ({"id": id, "src": source, "hyp": draft, "ref": wanted} for id, source, draft, wanted in units)
    return {
        "run.jsonl": "".join(f"{quoted(each)}\n" for each in records).replace('{"', f'{{"{HERE}": 1, "', 1)
    }


def json_list(units):
    records = [{"id": id, "src": source, "hyp": draft, "ref": wanted} for id, source, draft, wanted in units]
    return {"run.json": json.dumps([{HERE: 1} | records[0], *records[1:]], ensure_ascii=False, indent=2)}


def catalogue(units):
    sides = {"en": {unit.id: unit.source for unit in units}, "de": {unit.id: unit.draft for unit in units}}
    return {
        f"locales/{locale}.json": json.dumps({"@note": HERE} | sides[locale], ensure_ascii=False, indent=2)
        for locale in ("de", "en")
    }


def tmx(units):
    body = "".join(
        f'<tu tuid="{id}">\n  <tuv xml:lang="en"><seg>{escape(source)}</seg></tuv>\n'
        f'  <tuv xml:lang="de"><seg>{escape(draft)}</seg></tuv>\n</tu>\n'
        for id, source, draft, _ in units
    )
    return {"news.tmx": f'<tmx>\n<header srclang="en"/>\n<!-- {HERE} -->\n<body>\n{body}</body></tmx>\n'}


def wmt_xml(units):
    def document(own):
        sides = {"src": "source", 'ref translator="A"': "reference", 'hyp system="S"': "draft"}
        return "".join(
            f"<{tag}><p>\n"
            + "".join(f'<seg id="{n}">{escape(getattr(unit, side))}</seg>\n' for n, unit in enumerate(own, 1))
            + f"</p></{tag[:3]}>\n"
            for tag, side in sides.items()
        )

    body = "".join(
        f'<doc id="d{at}">\n{document(units[at : at + 20])}</doc>\n' for at in range(0, len(units), 20)
    )
    return {"news.xml": f'<dataset id="news">\n<!-- {HERE} -->\n{body}</dataset>\n'}


def subtitles(units):
    def cues(side):
        clock = [f"{n // 3600:02}:{n // 60 % 60:02}:{n % 60:02}.000" for n in range(0, 5 * len(units) + 1, 5)]
        return f"WEBVTT\n\nNOTE {HERE}\n\n" + "".join(
            f"{clock[n]} --> {clock[n + 1]}\n{escape(getattr(unit, side))}\n\n"
            for n, unit in enumerate(units)
        )

    return {"hyp.de.vtt": cues("draft"), "src.en.vtt": cues("source")}


def ctm(units):
    """A segment of this format is a word. 20,000 are some two hours of speech."""
    words, spoken = [], []
    for number, unit in enumerate(units):
        own = unit.draft.replace(";", "").split()
        spoken.append(f"talk A anna {6 * number} {6 * number + 6} {unit.reference.replace(';', '')}\n")
        words += [f"talk A {6 * (number + n / len(own)):.2f} 0.05 {word}\n" for n, word in enumerate(own)]
        if len(words) >= len(units):
            break
    return {"talk.ctm": "".join([f";; {HERE}\n", *words]), "talk.stm": "".join(spoken)}


def resegmented(units):
    """The same two hours, cut by their words and not by their times."""
    return ctm(units) | {"hypref.toml": "resegment = true\n"}


# Each gives the files of a pair, the draft first.
FORMATS = {
    "xliff": xliff,
    "po": po,
    "csv": table,
    "jsonl": json_lines,
    "json-list": json_list,
    "catalog": catalogue,
    "tmx": tmx,
    "wmt-xml": wmt_xml,
    "vtt": subtitles,
    "ctm": ctm,
    "resegmented": resegmented,
}


def wmt_units(folder, size):
    write_pair(folder, size)
    sides = (read_lines(folder / name) for name in ("src.txt", "hyp.txt", "ref.txt"))
    return [Unit(f"u{number}", *texts) for number, texts in enumerate(zip(*sides, strict=True))]


class TwoFiles(Stopwatch):
    """An editor that has a small file scored, opens a large one, and hovers over both all the while."""

    def __init__(self, small, large):
        super().__init__(SERVER, small)
        self.open()
        self.settle()
        self._hovered = cycle([small.as_uri(), large.as_uri()])
        self.path, self._text = large, large.read_bytes().decode()
        before = self._text[: self._text.index(HERE) + len(HERE)].split("\n")
        self._cursor = len(before) - 1, len(before[-1])
        self._awaited = set()
        self.waits = []

    def open_large(self):
        item = self._document(version=self._version, languageId="plaintext", text=self._text)
        self._send({"method": "textDocument/didOpen", "params": item})

    def type(self, keys, rest):
        for key in keys:
            self._version += 1
            change = {"range": area(*self._cursor, *self._cursor), "text": key}
            params = self._document(version=self._version) | {"contentChanges": [change]}
            self._send({"method": "textDocument/didChange", "params": params})
            rest(BETWEEN_KEYS)

    def hover_for(self, seconds):
        until = time.perf_counter() + seconds
        while time.perf_counter() < until:
            self._hover()

    def hover_until_settled(self):
        self._ask("hypref/scores", self._document())
        while self._awaited:
            self._hover()

    def cpu_seconds(self):
        return time.clock_gettime(~self.process.pid << 3 | 2)  # Linux's number for a process's CPU clock

    def _hover(self):
        where = {"textDocument": {"uri": next(self._hovered)}, "position": position(9, 20)}
        worked, started = self.cpu_seconds(), self._ask("textDocument/hover", where)
        while self._last_id in self._awaited:
            _, arrived = self._receive()
        self.waits.append((arrived - started, self.cpu_seconds() - worked))
        self.rest(BETWEEN_REQUESTS)

    def _ask(self, method, params):
        self._last_id += 1
        self._awaited.add(self._last_id)
        return self._send({"id": self._last_id, "method": method, "params": params})

    def _receive(self):
        message, arrived = super()._receive()
        assert "error" not in message, message
        if "method" not in message:
            getattr(self, "_awaited", set()).discard(message["id"])
        return message, arrived


def longest_wait(editor):
    """By the clock, and in the server's CPU time, which a busy machine does not lengthen."""
    (waited, worked), editor.waits = map(max, zip(*editor.waits, strict=True)), []
    return f"{ms(waited)} ({ms(worked)} of CPU)"


def cost_of(editor, keys):
    """The server's CPU time for these keys, until its results have settled."""
    before = editor.cpu_seconds()
    editor.type(keys, editor.rest)
    editor.settle()
    return editor.cpu_seconds() - before


def measure(name, units, folder):
    files = FORMATS[name](units)
    write_files(folder / name, files)
    with TwoFiles(write_pair(folder / "small", 20), folder / name / next(iter(files))) as editor:
        editor.open_large()
        editor.hover_until_settled()
        editor.hover_for(AFTERWARDS)
        opening = longest_wait(editor)
        editor.type(BURST, editor.hover_for)
        editor.hover_until_settled()
        typing = longest_wait(editor)
        one, burst = cost_of(editor, "x"), cost_of(editor, BURST)
    print(
        f"| {name} | {opening} | {typing} | {one:.2f} s | {burst:.2f} s, {burst / one:.1f} times |",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("formats", nargs="*", default=["xliff", "po", "csv"], help=", ".join(FORMATS))
    parser.add_argument("--segments", type=int, default=20_000)
    arguments = parser.parse_args()
    if not CORPUS.exists():
        sys.exit(f"{CORPUS} is missing; point HYPREF_TEST_DATA at the folder of the evaluation data.")
    print(f"| format | longest wait: opening | typing | CPU time: one key | {len(BURST)} keys |")
    print("|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        units = wmt_units(Path(folder, "texts"), arguments.segments)
        for name in arguments.formats:
            measure(name, units, Path(folder))


if __name__ == "__main__":
    main()
