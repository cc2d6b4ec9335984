"""A blind review shows nothing of the reference."""

import json
import re

import pytest

from tests.support.lsp import area
from tests.support.sentences import text

DRAFT = [
    "at dawn we all take the boat",
    "the ticket costs 12 euros",
    "press the button to go on",
    "the harbour is",
    "",
    "Das Wetter bleibt heute den ganzen Tag schön",
    "the vessel leaves at noon",
]
SOURCE = [
    "Im Morgengrauen nehmen wir alle das Boot",
    "Die Karte kostet 15 Euro",
    "Drücken Sie den Knopf",
    "Der Hafen ist",
    "Guten Abend",
    "Das Wetter bleibt heute den ganzen Tag schön",
    "Das Schiff fährt mittags",
]
# Each word with "zq", and the number, is found nowhere else.
REFERENCE = [
    "we all take the zqskiff at dawn",
    "the ticket costs 987654 euros",
    "press {zqfield} to go on",
    "the harbour is zqclosed for the whole of the winter, and for most of the spring as well.",
    "zqgood evening",
    "the zqweather stays fine all day",
    "the zqship leaves at noon",
]
SECRET = re.compile("zq|987654")
SETTINGS = """
likely-error.share = 0.5
thresholds.wer.warning = 0.1
[[pair]]
hypothesis = "hyp.txt"
references = ["ref.txt"]
baseline = "hyp.old.txt"
peers = ["hyp.old.txt"]
"""
EDITOR = {"display": True, "html": True}


def plain(reference=REFERENCE, source=False):
    files = {"hyp.txt": DRAFT, "ref.txt": reference, "hyp.old.txt": REFERENCE, "german": SOURCE}
    settings = SETTINGS + ('source = "german"' if source else "")
    return {name: text(lines) for name, lines in files.items()} | {"hypref.toml": settings}


def trn(lines, ids):
    return text(f"{line} ({name})" for line, name in zip(lines, ids, strict=True))


IDS = [f"anna_{number}" for number in range(7)]
PROJECTS = {
    "with a source": ("hyp.txt", plain(source=True)),
    "without a source": ("hyp.txt", plain()),
    "a longer reference": ("hyp.txt", plain([*REFERENCE[:2], "zqextra line", *REFERENCE[2:]])),
    "a transcript": (
        "hyp.trn",
        {"hyp.trn": trn(DRAFT, IDS), "ref.trn": trn([*REFERENCE, "one more"], [*IDS, "zqbert_1"])},
    ),
}


async def all_that_is_shown(client, name):
    """The answer to each request that an editor can make, and the latest of what it has been told."""
    shown = [await client.scores(name, lines=True), await client.diagnostics(name), client.status(name)]
    shown += [await client.hints(name), await client.annotations(name)]
    for line in range(len(DRAFT)):
        for column in (0, 18):
            methods = ["textDocument/hover", "textDocument/definition", "hypref/difference", "hypref/card"]
            shown += [
                await client.at(method, name, line, column) for method in [*methods, "hypref/counterparts"]
            ]
        shown.append(await client.actions(name, area(line, 0, line, 60)))
    start = client.document(name) | {"position": {"line": 0, "character": 0}}
    shown.append(await client.request("hypref/next", start | {"by": "cost"}))
    # Also the nodes that are not on offer, which the editor may still have unfolded.
    nodes = [(), ("costliest",), ("confusions",), ("speakers",), ("scores", "wer"), ("baseline", "why")]
    nodes += [("baseline",), ("baseline", "lost"), ("annotations", "dismissed"), ("findings", "substitution")]
    for node in nodes:
        rows = await client.tree(name, *node)
        shown.append(rows)
        nodes += [(*node, row["key"]) for row in rows if row["children"] != "none"]
    return json.dumps(shown)


async def dismiss_a_finding_that_quotes_the_reference(client, name):
    actions = [action for line in range(3) for action in await client.actions(name, area(line, 0, line, 60))]
    command = next(each["command"] for each in actions if re.match("Dismiss.*(Number|Subst)", each["title"]))
    await client.execute(command["command"], **command["arguments"][0])


@pytest.mark.parametrize(("name", "files"), PROJECTS.values(), ids=PROJECTS)
async def test_no_message_holds_a_word_of_the_reference(serve, name, files):
    client = await serve(files, options=EDITOR)
    client.open(name)
    await dismiss_a_finding_that_quotes_the_reference(client, name)
    await client.annotate(name, area(0, 0, 0, 0), "Reference error", "neutral")
    sighted = await all_that_is_shown(client, name)
    assert SECRET.search(sighted)

    await client.execute("hypref.setBlind", blind=True)
    told = len(client.notifications)
    blind = await all_that_is_shown(client, name)
    assert not SECRET.search(blind)
    assert not re.search(r"WER|BLEU|\d edit|\d error", blind)
    client.type(name, 0, 0, "x")
    await client.diagnostics(name)
    client.type(name, 0, 0, "", end=1)
    await client.diagnostics(name)
    assert not SECRET.search(json.dumps(client.notifications[told:]))

    await client.execute("hypref.setBlind", blind=False)
    assert await all_that_is_shown(client, name) == sighted


@pytest.mark.parametrize("source", [False, True], ids=["without a source", "with one"])
async def test_what_is_shown_is_the_same_whatever_the_reference_says(serve, source):
    client = await serve(plain(source=source), options=EDITOR | {"blind": True})
    client.open("hyp.txt")
    shown = await all_that_is_shown(client, "hyp.txt")
    assert not SECRET.search(json.dumps(client.notifications))
    for other in (DRAFT, REFERENCE[1:], ["", *DRAFT[:-1]]):
        client.open("ref.txt", text(other))
        assert await all_that_is_shown(client, "hyp.txt") == shown


async def test_the_checks_use_the_source_and_can_be_dismissed(serve):
    client = await serve(plain(source=True), options={"blind": True})
    client.open("hyp.txt")
    assert [each["message"] for each in await client.diagnostics("hyp.txt", "number")] == [
        "“12” here, but the source has “15”."
    ]
    assert "Morgengrauen" in await client.hover("hyp.txt", 0)
    await client.act("hyp.txt", area(1, 17, 1, 17), "Dismiss for good: Number")
    assert await client.diagnostics("hyp.txt", "number") == []
    await client.act("hyp.txt", area(0, 0, 0, 0), "Show the reference")
    assert await client.diagnostics("hyp.txt", "number") == []


async def test_a_finding_that_was_accepted_with_the_reference_in_sight_does_not_quote_it(serve):
    client = await serve(plain(), options=EDITOR)
    client.open("hyp.txt")
    await client.scores("hyp.txt")
    at = {"line": 1, "character": 18}
    made = await client.execute("hypref.acceptSuggestion", uri=client.uri("hyp.txt"), position=at)
    assert (made["text"], made["comment"]) == ("12", "Number differs")
    await client.execute("hypref.setBlind", blind=True)
    assert not SECRET.search(await all_that_is_shown(client, "hyp.txt"))


@pytest.mark.parametrize("name", ["hyp.txt", "hyp.jsonl"])
async def test_changes_since_an_earlier_version_show_no_reference(serve, name):
    def version(lines):
        records = ({"hypothesis": a, "reference": b} for a, b in zip(lines, REFERENCE, strict=False))
        return text(map(json.dumps, records) if name == "hyp.jsonl" else lines)

    earlier = f"old/{name}"
    files = {name: version(DRAFT[:-1]), earlier: version(["at dusk we go", *DRAFT[1:]])}
    client = await serve(
        files | ({"ref.txt": text(REFERENCE[:-1])} if name == "hyp.txt" else {}), options=EDITOR
    )
    client.open(name)
    await client.execute("hypref.setSince", uri=client.uri(name), file=client.uri(earlier))
    await client.execute("hypref.setBlind", blind=True)
    shown = await all_that_is_shown(client, name)
    assert "dusk" in shown
    assert not SECRET.search(shown)


async def test_annotations_are_stored_as_if_the_reference_were_shown(serve):
    client = await serve(plain(), options={"blind": True})
    client.open("hyp.txt")
    sidecar, stored = client.folder / "hyp.txt.annotations.jsonl", []
    for _ in range(2):
        made = await client.annotate("hyp.txt", area(0, 3, 0, 7))
        stored.append(sidecar.read_text("utf-8").replace(made["id"], ""))
        await client.execute("hypref.deleteAnnotation", uri=client.uri("hyp.txt"), id=made["id"])
        await client.execute("hypref.setBlind", blind=False)
    assert (
        json.loads(stored[0].splitlines()[-1])["anchor"] == json.loads(stored[1].splitlines()[-1])["anchor"]
    )


async def test_the_fault_of_an_unreadable_reference_is_not_quoted(serve):
    rule = '[[pair]]\nhypothesis = "hyp.txt"\nreferences = ["ref.xlf"]\n'
    broken = '<xliff version="1.2"><file><body><trans-unit><target>we <zqtag>row</target></trans-unit>'
    client = await serve({"hyp.txt": "we sail\n", "ref.xlf": broken, "hypref.toml": rule})
    client.open("hyp.txt")
    assert SECRET.search((await client.diagnostics("hyp.txt"))[0]["message"])
    await client.execute("hypref.setBlind", blind=True)
    assert "Show the reference to see why" in (await client.diagnostics("hyp.txt"))[0]["message"]
    assert not SECRET.search(json.dumps([await client.scores("hyp.txt"), await client.tree("hyp.txt")]))


async def test_references_in_the_drafts_own_file_are_placed_for_the_editor_to_cover(serve):
    line = '{"hypothesis": "we sail", "references": ["we zqrow", "we zqgo"]}'
    client = await serve({"records.jsonl": text([line] * 2000)}, options=EDITOR | {"blind": True})
    client.open("records.jsonl")
    client.scroll("records.jsonl", 1500, 1540)
    await client.scores("records.jsonl")
    covered = client.status("records.jsonl")["display"]["covered"]
    there = [each for each in covered if each["start"]["line"] == 1520]
    assert [line[each["start"]["character"] : each["end"]["character"]] for each in there] == [
        "we zqrow",
        "we zqgo",
    ]
    assert not SECRET.search(json.dumps([client.notifications, await client.hover("records.jsonl", 0, 18)]))
