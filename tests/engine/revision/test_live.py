"""A revision in the editor, through a real server."""

import random

import pytest

from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.opening import open_sides
from hypref_server.engine.revision import changes
from hypref_server.engine.revision.earlier import Earlier
from hypref_server.engine.revision.tracing import trace
from hypref_server.files.document import Document, Place
from hypref_server.project.pairing.pair import Pair
from hypref_server.project.settings.schema import Settings
from tests.support.corpora import write_files
from tests.support.lsp import area, position
from tests.support.repositories import commit
from tests.support.sentences import sentences, text
from tests.support.terminal import run_json

SOURCE = [
    "Die Fähre geht um sechs.",
    "Hunde an die Leine.",
    "Das Café ist offen.",
    "Bei Sturm fahren wir nicht.",
]
DRAFT = ["The ferry goes at six.", "Dogs on the line.", "The café is open.", "We do not sail in a storm."]
FIRST = {"draft.txt": text(DRAFT), "source.txt": text(SOURCE)}
REVISED = {
    "draft.txt": text(["Welcome!", DRAFT[0], "Dogs on a lead.", DRAFT[3]]),
    "source.txt": text(["Willkommen!", *SOURCE[:2], SOURCE[3]]),
}


async def since(client, **choice):
    return await client.execute("hypref.setSince", uri=client.uri("draft.txt"), **choice)


@pytest.fixture
async def client(serve, tmp_path):
    commit(tmp_path, FIRST, "First draft")
    client = await serve(REVISED, options={"display": True})
    client.open("draft.txt")
    await since(client, revision="HEAD")
    return client


async def step(client, line, by, **more):
    params = client.document("draft.txt") | {"position": position(line, 0), "by": by} | more
    found = await client.request("hypref/next", params)
    return found and found["range"]["start"]["line"]


async def test_every_view_shows_the_changed_the_new_and_the_removed(client):
    rows = await client.tree("draft.txt", "changes")
    assert [(row["label"], row["kind"], row["description"]) for row in rows] == [
        ("1", "segment-new", "Welcome!"),
        ("3", "segment-changed", "the line → a lead"),
        ("4", "segment-removed", "The café is open."),
    ]
    hints = [(hint["position"]["line"], hint["label"]) for hint in await client.hints("draft.txt")]
    assert hints == [(0, "✎ new"), (2, "✎ HTER 50.0"), (3, "✂ 1 removed above")]
    assert "Dogs on [-the line-]{+a lead+}." in await client.hover("draft.txt", 2)
    assert "[-The café is open.-]" in await client.hover("draft.txt", 3)
    difference = await client.at("hypref/difference", "draft.txt", 2, 0)
    assert difference == [{"range": area(2, 8, 2, 14), "earlier": "the line"}]
    [logged] = await client.execute("hypref.listCommits", uri=client.uri("draft.txt"))
    assert logged["subject"] == "First draft"


async def test_the_keys_step_through_just_the_changes(client):
    assert [await step(client, line, "cost") for line in range(4)] == [2, 2, 3, 0]
    assert await step(client, 2, "cost", backwards=True) == 0
    for line in 2, 3:
        await client.execute(
            "hypref.markSegmentReviewed", uri=client.uri("draft.txt"), position=position(line, 0)
        )
    assert (await step(client, 1, "unreviewed"), await step(client, 1, "cost")) == (0, 2)
    assert (await client.tree("draft.txt"))[1]["description"].startswith("2/3 reviewed, since HEAD")
    await since(client)
    assert await step(client, 0, "unreviewed") == 1
    assert (await client.scores("draft.txt"))["corpus"] == {}


async def test_the_effort_follows_the_typing_also_in_a_blind_review(client):
    async def figures():
        await client.scores("draft.txt")
        return [row["brief"] for row in client.status("draft.txt")["display"]["scores"]]

    assert await figures() == ["HTER 12.5", "Touched 50.0%"]
    client.type("draft.txt", 1, 10, "leaves", 14)
    assert await figures() == ["HTER 18.8", "Touched 75.0%"]
    await client.execute("hypref.setBlind", blind=True)
    client.type("draft.txt", 1, 10, "goes", 16)
    assert await figures() == ["HTER 12.5", "Touched 50.0%"]


async def test_after_any_edits_the_figures_are_the_terminals(serve, tmp_path):
    lines, draw = sentences(30), random.Random(4)
    client = await serve({"draft.txt": text(lines), "source.txt": text(lines), "old/first.txt": text(lines)})
    client.open("draft.txt")
    await since(client, file=client.uri("old/first.txt"))
    for _ in range(12):
        at, written = draw.randrange(len(lines) - 1), draw.choice(["very ", "Gone\n", "", "long " * 1000])
        client.change("draft.txt", {"range": area(at, 0, at + (not written), 0), "text": written})
        lines[at : at + 1] = (written + lines[at]).split("\n") if written else []
        live = (await client.scores("draft.txt"))["corpus"]
    write_files(tmp_path, {"last.txt": text(lines)})
    assert live == run_json(tmp_path, "score", "last.txt", "--since", "old/first.txt")["corpus"]
    assert live["hter"]["edits"] > 0


def test_typing_in_a_long_draft_is_followed_at_once_and_matched_anew_once(tmp_path, monkeypatch):
    def state(revision):
        return revision.changes, revision.effort

    def type_over(line, new):
        document = evaluation.sides.hypothesis.document
        evaluation.apply_edit(
            document, document.edit(Place(line, 0), Place(line, len(document.lines[line])), new)
        )
        live.work.finish()

    def fresh():
        (revision := changes.Revision(evaluation, earlier)).work.finish()
        return state(revision)

    lines, traced = sentences(300), []
    write_files(tmp_path, {"hyp.txt": text(["New", *lines[:8], *lines[9:]]), "ref.txt": text(lines)})
    pair = Pair(tmp_path / "hyp.txt", (tmp_path / "ref.txt",), None)
    evaluation = Evaluation(
        open_sides(pair, Settings(), lambda path: Document(path.read_text("utf-8"))), Settings()
    )
    earlier = Earlier("first", tmp_path / "first.txt", Document(text(lines)))
    (live := changes.Revision(evaluation, earlier, live=True)).rematching.finish()
    monkeypatch.setattr(changes, "trace", lambda *versions: traced.append(versions) or trace(*versions))
    for line, new in [
        (9, f"so {lines[9]}"),
        (20, lines[20][4:]),
        (0, "Newer"),
        (20, lines[20]),
        (9, f"{lines[9]}!"),
    ]:
        type_over(line, new)
        assert not traced
        assert state(live) == fresh()
        traced.clear()
    type_over(0, lines[8])  # which shows that this line has moved here
    assert not live.rematching.done
    live.rematching.finish()
    assert (len(traced), live.corrections, live.change_of(0)) == (1, 1, None)
    assert state(live) == fresh()


async def test_a_refused_version_leaves_the_chosen_one(client):
    assert "no such revision" in await client.refusal(
        "hypref.setSince", uri=client.uri("draft.txt"), revision="v9"
    )
    client.close("draft.txt")
    client.open("draft.txt")
    assert len(await client.tree("draft.txt", "changes")) == 3


async def test_an_untrusted_folder_runs_no_git_but_takes_a_file(serve, tmp_path, monkeypatch):
    commit(tmp_path, FIRST)
    write_files(tmp_path, {"bin/git": f"#!/bin/sh\n: > '{tmp_path}/ran'\n", "v1/first.txt": text(DRAFT)})
    (tmp_path / "bin/git").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    client = await serve(REVISED, options={"trusted": False})
    client.open("draft.txt")
    for command in "hypref.setSince", "hypref.listCommits":
        assert "trusted folder" in await client.refusal(command, uri=client.uri("draft.txt"), revision="HEAD")
    assert (await since(client, file=client.uri("v1/first.txt")))["name"] == "first.txt"
    assert "hter" in (await client.scores("draft.txt"))["corpus"]
    assert not (tmp_path / "ran").exists()
