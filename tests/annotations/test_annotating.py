"""Annotations as an editor sees them. The other tests here cover how they are stored and placed."""

import json

import pytest

from tests.support.corpora import write_files
from tests.support.lsp import area, position
from tests.support.sentences import sentences, text
from tests.support.terminal import run, run_json
from tests.support.typed_client import TypedClient

FILES = {
    "hyp.txt": "The ferry leaves at six.\n😀 In winter it drives twice a day.\nIt costs 12 euros.\n",
    "ref.txt": "The ferry leaves at six.\n😀 In winter it runs twice a day.\nIt costs 15 euros.\n",
    "src.txt": "Die Fähre geht um sechs.\n😀 Im Winter fährt sie zweimal am Tag.\nSie kostet 15 Euro.\n",
}
DRIVES = area(1, 16, 1, 22)  # in UTF-16 columns
SIDECAR = "hyp.txt.annotations.jsonl"


@pytest.fixture
async def client(serve):
    client = await serve(FILES, options={"display": True})
    client.open("hyp.txt")
    return client


async def marks(client, name="hyp.txt"):
    return [(d["range"], d["severity"], d["message"]) for d in await client.diagnostics(name, "annotation")]


async def test_it_is_on_disk_when_the_command_answers_and_shows_everywhere(client):
    answer = await client.annotate("hyp.txt", DRIVES, comment="*boats* <run>")
    [listed] = run_json(client.folder, "annotations", "list", "hyp.txt")["annotations"]
    assert (listed["id"], listed["text"], listed["start"], listed["end"]) == (answer["id"], "drives", 15, 21)
    assert (client.folder / "hyp.txt").read_text("utf-8") == FILES["hyp.txt"]

    message = "Accuracy/Mistranslation, major — *boats* <run>"
    assert await marks(client) == [(DRIVES, 3, message)]
    assert "“drives” — *boats* <run>" in await client.hover("hyp.txt", 1)
    assert [hint["label"][0] == "✓" for hint in await client.hints("hyp.txt")] == [False, True, False]
    assert client.status("hyp.txt")["display"]["review"]["brief"] == "1/3 reviewed · MQM 5.00"
    assert message in [f["message"] for f in run_json(client.folder, "check", "hyp.txt")["findings"]]


async def test_it_follows_edits_and_undo(client):
    await client.annotate("hyp.txt", DRIVES)
    client.type("hyp.txt", 1, 3, "Alas. ")
    client.type("hyp.txt", 0, 0, "Timetable\n")
    assert (await marks(client))[0][:2] == (area(2, 22, 2, 28), 3)

    client.type("hyp.txt", 2, 22, "runs", end=28)
    assert await marks(client) == [
        (area(2, 22, 2, 26), 4, "Accuracy/Mistranslation, major (changed): “drives”")
    ]
    client.type("hyp.txt", 2, 22, "drives", end=26)
    assert (await marks(client))[0][:2] == (area(2, 22, 2, 28), 3)

    client.change("hyp.txt", {"text": "The ferry leaves at six.\nIt costs 12 euros.\n"})
    assert "The line of 1 annotation is gone" in (await marks(client))[0][2]
    assert [
        (each["state"], each["range"]) for each in (await client.annotations("hyp.txt"))["annotations"]
    ] == [("orphaned", None)]


async def test_an_edit_right_behind_the_command_does_not_overtake_it(client):
    argument = {"uri": client.uri("hyp.txt"), "range": DRIVES, "category": "Style", "severity": "minor"}
    command = {"command": "hypref.annotate", "arguments": [argument]}
    client.send_request("first", "workspace/executeCommand", command)
    client.type("hyp.txt", 1, 3, "Alas. ")
    assert [each["text"] for each in (await client.annotations("hyp.txt"))["annotations"]] == ["drives"]


async def test_any_editor_can_add_change_and_delete_through_code_actions(client):
    await client.act("hyp.txt", DRIVES, "Annotate: Fluency/Grammar, minor")
    await client.act("hyp.txt", area(0, 3, 0, 3), "Reviewed, nothing wrong")
    changed = await client.act("hyp.txt", DRIVES, "Make annotation major")
    await client.execute(
        "hypref.amendAnnotation", uri=client.uri("hyp.txt"), id=changed["id"], comment="tense"
    )
    assert [mark[2] for mark in await marks(client)] == [
        "Reviewed, nothing wrong",
        "Fluency/Grammar, major — tense",
    ]
    assert (await client.annotations("hyp.txt"))["progress"]["mqm"] == 2.5

    await client.act("hyp.txt", DRIVES, "Delete annotation")
    assert len(await marks(client)) == 1
    await client.execute("hypref.restoreAnnotation", uri=client.uri("hyp.txt"), id=changed["id"])
    assert len(await marks(client)) == 2
    assert await client.actions("hyp.txt", area(0, 8, 0, 8), automatic=True) == []


async def test_a_deletion_can_be_undone_after_the_settings_have_changed(client):
    made = await client.annotate("hyp.txt", DRIVES)
    await client.execute("hypref.deleteAnnotation", uri=client.uri("hyp.txt"), id=made["id"])
    client.notify("workspace/didChangeConfiguration", {"settings": {"hypref": {"lowercase": True}}})
    await client.execute("hypref.restoreAnnotation", uri=client.uri("hyp.txt"), id=made["id"])
    assert (await client.annotations("hyp.txt"))["annotations"] == [made]


async def test_a_dismissal_lasts_through_edits_and_a_restart(client):
    assert len(await client.diagnostics("hyp.txt", "number")) == 1
    await client.act("hyp.txt", area(2, 10, 2, 10), "Dismiss for good")
    client.type("hyp.txt", 2, 0, "Yes. ")
    assert await client.diagnostics("hyp.txt", "number") == []
    assert "number" not in [f["code"] for f in run_json(client.folder, "check", "hyp.txt")["findings"]]

    [dismissed] = await client.tree("hyp.txt", "annotations", "dismissed")
    await client.execute("hypref.deleteAnnotation", uri=client.uri("hyp.txt"), id=dismissed["key"])
    assert len(await client.diagnostics("hyp.txt", "number")) == 1


async def test_two_editors_see_and_keep_each_others_work(client):
    other = await TypedClient.start(client.folder)
    try:
        other.open("hyp.txt")
        await other.scores("hyp.txt")
        await client.annotate("hyp.txt", DRIVES)
        await other.annotate("hyp.txt", area(2, 9, 2, 11))
    finally:
        await other.stop()
    await client.wait(
        lambda: sum(d["code"] == "annotation" for d in client.published("hyp.txt")[-1]["diagnostics"]) == 2
    )


async def test_a_sidecar_from_a_newer_version_is_reported_and_left_as_it_is(client):
    await client.annotate("hyp.txt", DRIVES)
    header, *rest = (client.folder / SIDECAR).read_text("utf-8").splitlines(keepends=True)
    newer = json.dumps(json.loads(header) | {"version": 99}) + "\n" + "".join(rest)
    write_files(client.folder, {SIDECAR: newer})
    await client.wait(
        lambda: any(d["code"] == "sidecar" for p in client.published("hyp.txt") for d in p["diagnostics"])
    )
    details = {"uri": client.uri("hyp.txt"), "range": DRIVES, "category": "Style", "severity": "minor"}
    assert "newer" in await client.refusal("hypref.annotate", **details)
    assert (client.folder / SIDECAR).read_text("utf-8") == newer


async def test_annotations_and_the_pairing_follow_a_rename(serve):
    rule = '[[pair]]\nhypothesis = "first.txt"  # mine\nreferences = ["ref.txt"]\n'
    client = await serve({"first.txt": FILES["hyp.txt"], "ref.txt": FILES["ref.txt"], "hypref.toml": rule})
    client.open("first.txt")
    await client.annotate("first.txt", DRIVES)
    (client.folder / "first.txt").rename(client.folder / "second.txt")
    client.close("first.txt")
    client.open("second.txt")
    client.renamed("first.txt", "second.txt")
    assert (await marks(client, "second.txt"))[0][0] == DRIVES
    assert (client.folder / "hypref.toml").read_text("utf-8") == rule.replace("first", "second")


async def test_bad_commands_name_the_cause(client):
    good = {"uri": client.uri("hyp.txt"), "range": DRIVES, "category": "Style", "severity": "minor"}
    assert "major, minor or neutral" in await client.refusal(
        "hypref.annotate", **good | {"severity": "fatal"}
    )
    assert "`category`" in await client.refusal("hypref.annotate", **good | {"category": 3})
    assert "cannot be annotated" in await client.refusal(
        "hypref.annotate", **good | {"uri": client.uri("ref.txt")}
    )
    assert "no annotation" in await client.refusal("hypref.deleteAnnotation", uri=good["uri"], id="nothing")
    assert "no `term` finding" in await client.refusal(
        "hypref.dismiss", uri=good["uri"], position=position(0, 0), code="term"
    )
    assert "export's inputs" in await client.refusal(
        "hypref.exportAnnotations", uri=good["uri"], target=good["uri"], format="tsv"
    )
    assert not (client.folder / SIDECAR).exists()


async def test_many_annotations_stay_within_what_an_editor_draws(serve):
    lines = sentences(700)
    rows = [f"mt\td\t{n}\t{n}\t\t<v>{line}</v>\tStyle\tMinor" for n, line in enumerate(lines, start=1)]
    table = text(["system\tdoc\tdoc_id\tseg_id\tsource\ttarget\tcategory\tseverity", *rows])
    client = await serve(
        {"hyp.txt": text(lines), "ref.txt": text(f"{line} x" for line in lines), "mqm.tsv": table}
    )
    assert run(client.folder, "annotations", "import", "hyp.txt", "mqm.tsv").exit_code == 0
    client.open("hyp.txt")
    client.scroll("hyp.txt", 650, 680)
    published = await client.diagnostics("hyp.txt")
    assert len(published) < 500
    assert {d["code"] for d in published if d["range"]["start"]["line"] == 660} == {"score", "annotation"}
    assert "more findings not shown" in published[-1]["message"]
