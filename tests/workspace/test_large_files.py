"""Files that take long to parse are read between requests, and no answer rests on an older text."""

import gc
import random
import threading

import pytest

from hypref_server.files.document import Document, Place
from hypref_server.formats import ReadOptions, detect_format, read_document, reading
from hypref_server.steps import Work, as_steps, finish, pausing
from hypref_server.workspace.workspace import Workspace
from tests.benchmarks.structured import FORMATS, HERE, Unit
from tests.support.corpora import write_files
from tests.support.lsp import TIMEOUT, area
from tests.support.random_edits import protocol_position
from tests.support.terminal import run_json

UNITS = [
    Unit(f"u{n}", f"we sail {n} miles", f"wir wir segeln {n} weit", f"wir segeln {n} weit") for n in range(30)
]
PADDING = " " * 310_000  # at its end, this makes a file of a few segments a large one


def large(format):
    """The files of a pair, and the name of its draft."""
    files = FORMATS[format](UNITS)
    name = next(iter(files))
    return files | {name: files[name] + PADDING}, name


class Editor:
    """A draft that is open in a real server, with the text as the editor has it."""

    def __init__(self, client, name):
        self.client, self.name, self.uri = client, name, client.uri(name)
        self.text = (client.folder / name).read_bytes().decode()
        client.open(name)

    def range(self, start, end):
        return {
            key: protocol_position(self.text, at, "utf-16") for key, at in (("start", start), ("end", end))
        }

    def find(self, words):
        return self.range(at := self.text.index(words), at + len(words))

    def replace(self, start, end, new):
        """Returns the edit that undoes this one."""
        self.client.change(self.name, {"range": self.range(start, end), "text": new})
        old, self.text = self.text[start:end], self.text[:start] + new + self.text[end:]
        return start, start + len(new), old

    def insert(self, before, new):
        return self.replace(at := self.text.index(before), at, new)

    def apply(self, edit):
        starts = [0, *(at + 1 for at, sign in enumerate(self.text) if sign == "\n")]
        ends = (edit["range"][end] for end in ("start", "end"))
        self.replace(*(starts[end["line"]] + end["character"] for end in ends), edit["newText"])

    async def agrees_with_the_terminal(self):
        """Asserts that, and returns whether the file parses."""
        diagnostics = await self.client.diagnostics(self.name)
        write_files(self.client.folder, {self.name: self.text})
        findings = run_json(self.client.folder, "check", self.name)["findings"]
        wanted = {(each["code"], each["line"] - 1) for each in findings if each["severity"] != "hint"}
        shown = {
            (each["code"], each["range"]["start"]["line"]) for each in diagnostics if each["severity"] < 4
        }
        broken = {each for each in wanted if each[0] == "unreadable"}
        assert broken <= shown if broken else shown == wanted
        return not broken


# What can be added to each format outside its segments, and before what.
NEW_UNIT = {
    "xliff": (
        '<trans-unit id="u{}"',
        '<trans-unit id="{0}"><source>a {0}</source><target>b</target></trans-unit>\n',
    ),
    "po": ("#: u{}\n", 'msgid "a {0}"\nmsgstr "b"\n\n'),
    "csv": ("u{},", "{0},a,b b,b,\r\n"),
    "json-list": ('"id": "u{}"', '"id": "{0}", "src": "a", "hyp": "b b", "ref": "b"}},\n{{'),
    "catalog": ('"u{}"', '"{0}": "b b",\n'),
    "tmx": ('<tu tuid="u{}"', "<!-- {0} -->\n"),
}


@pytest.mark.parametrize("format", NEW_UNIT)
async def test_after_bursts_of_random_edits_the_results_are_the_terminals(serve, format):
    files, name = large(format)
    editor, rng = Editor(await serve(files), name), random.Random(format)
    anchor, unit = NEW_UNIT[format]
    for burst in range(4):
        for key in range(4):
            number = rng.randrange(1, len(UNITS))
            match rng.randrange(3):
                case 0:
                    editor.insert(anchor.format(number), unit.format(f"new{burst}x{key}"))
                case 1:
                    editor.insert(f"{number} weit", rng.choice(["ganz ", "sehr sehr "]))
                case _:
                    editor.insert(HERE, "x")
            # Whenever it is asked for, a hover is on the word that is there now.
            word = editor.find("segeln")
            hover = await editor.client.at("textDocument/hover", name, *word["start"].values())
            assert hover is None or hover.get("range", word) == word
        assert await editor.agrees_with_the_terminal()
        if burst % 2:
            before = (await editor.client.scores(name))["corpus"]
            undo = editor.insert(f"{rng.randrange(len(UNITS))} weit", '<"\\,,')
            assert not await editor.agrees_with_the_terminal()
            assert (await editor.client.scores(name))["corpus"] == before
            editor.replace(*undo)
    scores = await editor.client.scores(name, lines=True)
    assert await editor.agrees_with_the_terminal()
    if scores["corpus"]:
        wanted = run_json(editor.client.folder, "score", name, "--lines")
        assert (scores["corpus"], scores["lines"]) == (wanted["corpus"], wanted["lines"])


@pytest.mark.parametrize("format", ["ctm", "resegmented"])
@pytest.mark.parametrize("blind", [False, True])
async def test_a_word_that_is_added_to_a_long_recording_is_cut_as_in_the_terminal(serve, format, blind):
    files, name = large(format)
    editor = Editor(client := await serve(files, options={"blind": blind}), name)
    await client.scores(name)
    editor.insert("talk A 6.00", "talk A 5.90 0.05 so\n")
    assert (await client.annotate(name, editor.find("so")))["text"] == "so"
    await client.execute("hypref.setBlind", blind=False)
    scores = await client.scores(name, lines=True)
    write_files(client.folder, {name: editor.text})
    assert scores["lines"] == run_json(client.folder, "score", name, "--lines")["lines"]


async def test_fixes_annotations_and_table_edits_right_after_an_edit_land_on_their_words(serve):
    files, name = large("xliff")
    editor = Editor(client := await serve(files), name)
    keys = (await client.request("hypref/tableOrder", {"uri": editor.uri}))["keys"]
    assert len(keys) == len(UNITS)
    await client.scores(name)

    editor.insert("<trans-unit", "<!-- two\nlines -->")
    [fix] = [each for each in await client.actions(name, editor.find("wir segeln 7")) if "edit" in each]
    editor.apply(*fix["edit"]["changes"][editor.uri])
    assert "<target>wir segeln 7 weit<" in editor.text

    editor.insert("<trans-unit", NEW_UNIT["xliff"][1].format("new"))
    assert (await client.annotate(name, editor.find("9 weit")))["text"] == "9 weit"

    editor.insert("<trans-unit", "\n\n")
    editor.insert("3 weit", "ganz ")
    cell = {"uri": editor.uri, "key": keys[3], "seen": UNITS[3].draft, "typed": "so " + UNITS[3].draft}
    editor.apply(*(await client.request("hypref/tableEdit", cell))["edits"])
    assert "<target>so wir wir segeln ganz 3 weit<" in editor.text
    [annotation] = (await client.annotations(name))["annotations"]
    assert (annotation["range"], annotation["state"]) == (editor.find("9 weit"), "open")


async def test_an_annotation_that_an_edit_overtakes_is_refused_or_on_its_words(serve):
    files, name = large("po")
    editor = Editor(client := await serve(files), name)
    await client.scores(name)
    editor.insert(HERE, "x")
    argument = {"uri": editor.uri, "range": editor.find("9 weit"), "category": "Other", "severity": "minor"}
    client.send_request(
        "mark", "workspace/executeCommand", {"command": "hypref.annotate", "arguments": [argument]}
    )
    editor.insert("#: u0", "# one\n# two\n# three\n# four\n")
    while (answer := await client.receive()).get("id") != "mark":
        pass
    marked = [each["text"] for each in (await client.annotations(name))["annotations"]]
    assert marked == ([] if "error" in answer else ["9 weit"])


@pytest.mark.parametrize("is_edited_in_editor", [True, False])
async def test_an_annotation_that_waits_while_its_file_is_closed_and_reopened_lands_on_no_other_words(
    serve, is_edited_in_editor
):
    """The editor counts the versions of the reopened file from 1 again."""
    files, name = large("po")
    editor = Editor(client := await serve(files), name)
    argument = {"uri": editor.uri, "range": editor.find("9 weit"), "category": "Other", "severity": "minor"}
    client.send_request(
        "mark", "workspace/executeCommand", {"command": "hypref.annotate", "arguments": [argument]}
    )
    if is_edited_in_editor:
        editor.insert("9 weit", "immer ")
    client.close(name)
    client.open(name, files[name].replace("9 weit", "immer 9 weit", 1))
    while (answer := await client.receive()).get("id") != "mark":
        pass
    marked = [each["text"] for each in (await client.annotations(name))["annotations"]]
    assert marked == ([] if "error" in answer else ["9 weit"])


@pytest.mark.parametrize("padding", ["", PADDING], ids=["short", "large"])
async def test_words_in_a_segment_that_does_not_parse_are_not_annotated(serve, padding):
    [(name, text)] = FORMATS["xliff"](UNITS).items()
    editor = Editor(client := await serve({name: text + padding}), name)
    await client.scores(name)
    editor.insert("wir wir segeln 9", "R&D ")
    editor.insert("we sail 8", "R&D ")
    judgement = {"uri": editor.uri, "category": "Other", "severity": "minor"}
    for words in ("segeln 9", "sail 8"):
        assert "does not parse" in await client.refusal(
            "hypref.annotate", **judgement, range=editor.find(words)
        )
    assert (await client.annotate(name, editor.find("segeln 20")))["text"] == "segeln 20"


@pytest.mark.parametrize("padding", [" " * 40_000, PADDING], ids=["middling", "large"])
async def test_a_reference_that_is_renamed_before_an_edit_is_parsed_is_found_again(serve, padding):
    text = FORMATS["po"](UNITS)["de.po"]
    editor = Editor(client := await serve({"hyp.po": text + padding, "ref.po": text}), "hyp.po")
    await client.scores("hyp.po")
    editor.insert(HERE, "x")
    (client.folder / "ref.po").rename(client.folder / "reference.po")
    client.renamed("ref.po", "reference.po")
    assert (await client.scores("hyp.po"))["references"] == [str(client.folder / "reference.po")]


async def test_a_large_file_that_is_typed_in_as_it_opens_or_is_broken_ends_up_scored(serve):
    files, name = large("xliff")
    editor = Editor(client := await serve(files), name)
    undo = editor.insert("5 weit", "<")
    assert [each["code"] for each in await client.diagnostics(name)] == ["unreadable"]
    editor.replace(*undo)
    editor.insert("6 weit", "so so ")
    client.save(name)
    assert await editor.agrees_with_the_terminal()


async def test_a_large_reference_that_changes_on_disk_is_read_again(serve):
    files, name = large("po")
    wanted = files[name].replace("wir wir", "wir")
    client = await serve({"draft.po": files[name], "reference.po": wanted})
    client.open("draft.po")
    assert (await client.scores("draft.po"))["corpus"]["wer"]["errors"] == len(UNITS)
    write_files(client.folder, {"reference.po": files[name]})
    await client.wait(lambda: client.status("draft.po")["corpus"]["wer"]["errors"] == 0)


async def test_a_large_draft_is_set_against_an_earlier_version_that_can_be_read(serve):
    files, name = large("xliff")
    earlier = {"old/1.xlf": files[name].replace("3 weit", "3 fern", 1), "old/2.xlf": "<xliff><"}
    editor = Editor(client := await serve(files | earlier), name)
    await client.execute("hypref.setSince", uri=editor.uri, file=client.uri("old/1.xlf"))
    assert "2.xlf" in await client.refusal("hypref.setSince", uri=editor.uri, file=client.uri("old/2.xlf"))
    editor.insert("<trans-unit", NEW_UNIT["xliff"][1].format("new"))
    rows = await client.tree(name, "changes")
    assert [row["kind"] for row in rows] == ["segment-new", "segment-changed"]


async def test_hints_are_asked_for_again_once_an_edit_has_been_parsed(serve):
    files, name = large("csv")
    editor = Editor(
        client := await serve(files, capabilities={"workspace": {"inlayHint": {"refreshSupport": True}}}),
        name,
    )
    await client.scores(name)
    client.requests.clear()
    editor.insert(HERE, "x")
    editor.insert("3 weit", "ganz ")
    await client.scores(name)
    assert "workspace/inlayHint/refresh" in [each["method"] for each in client.requests]
    assert await client.request("textDocument/inlayHint", client.document(name) | {"range": area(0, 0, 9, 0)})


def settle(workspace, session):
    while not session.settled:
        next(work for work in session.work() if not work.done).finish()
        workspace.after_edits()


@pytest.mark.parametrize("format", FORMATS)
def test_a_burst_of_keys_takes_one_later_parse_and_no_scoring(tmp_path, monkeypatch, format):
    def counted(*arguments):
        parses.append(threading.current_thread())
        return parse_whole(*arguments)

    parses, parse_whole = [], reading.parse_whole
    monkeypatch.setattr(reading, "parse_whole", counted)
    files, name = large(format)
    write_files(tmp_path, files)
    workspace, path = Workspace(report=pytest.fail), tmp_path / name
    workspace.open(path, path.as_uri(), 1, files[name])
    session, file = workspace.sessions[path], workspace.files[path]
    assert workspace.draft(path) is None
    settle(workspace, session)
    rows = list(session.evaluation.rows)
    parses.clear()
    line = next(number for number, text in enumerate(file.document.lines) if HERE in text)
    for _ in range(10):
        workspace.apply_edit(file, (at := Place(line, file.document.lines[line].index(HERE)), at), "x")
        workspace.after_edits()
    assert not parses
    settle(workspace, session)
    assert len(parses) == 1
    assert parses[0] is not threading.current_thread()
    assert all(new is old for new, old in zip(session.evaluation.rows, rows, strict=True))


def test_scores_against_a_new_reference_are_not_set_against_those_of_the_old_one(tmp_path):
    text = large("po")[0]["de.po"]
    write_files(tmp_path, {"hyp.po": text, "ref.po": text, "other.po": text.replace("weit", "fern")})
    workspace, path = Workspace(report=pytest.fail), tmp_path / "hyp.po"
    workspace.open(path, path.as_uri(), 1, text)
    settle(workspace, session := workspace.sessions[path])
    assert session.opening_scores()["wer"].errors == 0
    write_files(tmp_path, {"hypref.toml": '[[pair]]\nhypothesis = "hyp.po"\nreferences = ["other.po"]\n'})
    workspace.recheck()
    session.opening_scores()  # as for a status that is sent meanwhile
    settle(workspace, session)
    assert (session.opening_scores()["wer"].errors, session.since) == (len(UNITS), "the references changed")


def test_a_late_parse_reaches_each_reading_of_its_file_once(tmp_path):
    files, name = large("po")
    write_files(tmp_path, files)
    workspace, path = Workspace(report=pytest.fail), tmp_path / name
    workspace.open(path, path.as_uri(), 1, files[name])
    session, end = workspace.sessions[path], Place(3, 0)
    settle(workspace, session)
    workspace.apply_edit(session.file, (end, end), '\nmsgid "new"\nmsgstr "neu"\n')
    workspace.apply_edit(session.file, (end, end), "")
    workspace.blind = True  # for which the file is read once more
    workspace.recheck()
    settle(workspace, blind := workspace.sessions[path])
    for evaluation in blind.own_evaluations:
        assert len(evaluation.rows) == len(evaluation.sides.hypothesis.segments.texts) == len(UNITS) + 1


@pytest.mark.parametrize("blind_at_first", [True, False])
def test_a_blind_draft_and_its_review_never_have_different_segments(tmp_path, blind_at_first):
    """Each has its own reading. A key that breaks the file can come after any step, and leaves them so."""
    files, name = large("po")
    write_files(tmp_path, files)
    workspace, path = Workspace(report=pytest.fail), tmp_path / name
    workspace.blind = blind_at_first
    workspace.open(path, path.as_uri(), 1, files[name])
    settle(workspace, workspace.sessions[path])
    workspace.apply_edit(workspace.files[path], (Place(3, 0), Place(3, 0)), '\nmsgid "new"\nmsgstr "neu"\n')
    workspace.blind = True
    workspace.recheck()
    session, counts = workspace.sessions[path], []
    while not session.settled:
        next(work for work in session.work() if not work.done).finish()
        counts.append({len(each.rows) for each in session.own_evaluations})
        workspace.after_edits()
    assert (max(map(len, counts)), counts[-1]) == (1, {len(UNITS) + 1})


@pytest.mark.parametrize("format", FORMATS)
def test_a_parse_leaves_nothing_to_the_garbage_collector(format):
    name, text = next(iter(FORMATS[format](UNITS).items()))
    arguments = Document(text), detect_format(name, text.split("\n")), "hypothesis", ReadOptions()
    read_document(*arguments)  # for what it imports
    gc.collect()
    gc.disable()
    try:
        read_document(*arguments)
        assert gc.collect() < len(UNITS)
    finally:
        gc.enable()


def test_a_plain_function_works_only_during_its_steps_and_ends_when_they_are_dropped():
    def count():
        threads.append(threading.current_thread())
        for number in pausing(range(10**12)):
            reached[0] = number

    threads, reached = [], [0]
    work = Work(as_steps(count))
    while not reached[0]:
        work.run()
    paused_at = reached[0]
    threads[0].join(0.05)
    assert reached[0] <= paused_at + 1
    del work
    threads[0].join(TIMEOUT)
    assert not threads[0].is_alive()


def test_a_plain_function_gives_its_result_or_its_error():
    assert finish(as_steps(lambda: sum(pausing(range(5))))) == 10
    with pytest.raises(ZeroDivisionError):
        finish(as_steps(lambda: 1 // 0))
