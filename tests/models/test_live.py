"""Models behind a real server: the worker process, the order of work, the cache, and failures."""

import time

import psutil
import pytest

import hypref
from tests.support.lsp import area, messages
from tests.support.raw_client import RawClient
from tests.support.sentences import text
from tests.support.terminal import run, run_json
from tests.support.tiny_clip import save_tiny_clip

NLI = "cross-encoder/nli-MiniLM2-L6-H768"
BERT = "distilbert/distilbert-base-uncased"
SETTINGS = f"metrics = ['wer', 'entailment']\nentailment.model = '{NLI}'\n"
FILES = {
    "hyp.txt": "It was not good\nIt was great\n",
    "ref.txt": "It was good\nIt was good\n",
    "hypref.toml": SETTINGS,
}


async def answered(client, name="hyp.txt"):
    await client.scores(name)
    await client.wait(lambda: client.status(name)["pending"] == [])
    return await client.scores(name, lines=True)


def workers(client):
    return psutil.Process(client.process.pid).children(recursive=True)


async def test_meaning_is_pending_then_flagged_follows_edits_and_is_there_at_once_next_time(serve):
    client = await serve(FILES)
    client.open("hyp.txt")
    first = await client.scores("hyp.txt")
    assert first["pending"] == ["entailment"]
    assert (first["corpus"]["entailment"]["score"], first["corpus"]["wer"]["score"]) == (None, 2 / 6)
    assert "pending" in await client.hover("hyp.txt", 0)
    assert (await client.hints("hyp.txt"))[0]["label"].endswith("…")

    scores = await answered(client)
    (finding,) = await client.diagnostics("hyp.txt", "meaning")
    assert finding["range"]["start"]["line"] == 0
    assert "ontradict" in finding["message"]

    # What comes back for a text that has been typed over, or has moved, must land nowhere.
    client.type("hyp.txt", 0, 7, "", end=11)
    client.type("hyp.txt", 1, 7, "not ")
    client.change("hyp.txt", {"range": area(0, 0, 0, 0), "text": "\n"})
    client.change("hyp.txt", {"range": area(0, 0, 1, 0), "text": ""})
    await answered(client)
    assert [each["range"]["start"]["line"] for each in await client.diagnostics("hyp.txt", "meaning")] == [1]

    again = await serve({})
    again.open("hyp.txt")
    assert await again.scores("hyp.txt", lines=True) == scores
    assert workers(again) == []
    assert run_json(client.folder, "score", "hyp.txt")["corpus"] == scores["corpus"]


async def test_the_cursor_and_the_view_come_first_and_a_killed_worker_is_told_of_once(serve):
    lines = range(3000)
    files = {
        "hyp.txt": text(f"The ferry number {n} did not leave." for n in lines),
        "ref.txt": text(f"The ferry number {n} left." for n in lines),
    }
    client = await serve(FILES | files)
    client.open("hyp.txt")
    client.scroll("hyp.txt", 2000, 2005)
    await client.hover("hyp.txt", 2500)

    def flagged():
        latest = client.published("hyp.txt")[-1]["diagnostics"] if client.published("hyp.txt") else []
        return {each["range"]["start"]["line"] for each in latest if each["code"] == "meaning"}

    await client.wait(lambda: {2500, *range(2000, 2005)} <= flagged())
    assert 1999 not in flagged()

    (worker,) = workers(client)
    worker.kill()
    await client.wait(lambda: messages(client))
    client.type("hyp.txt", 0, 0, "Alas! ")
    scores = await answered(client)
    assert scores["corpus"]["entailment"]["score"] is None
    assert scores["corpus"]["wer"]["errors"] == 3 * len(lines) + 1
    assert [NLI in message for message in messages(client)] == [True]
    assert any("memory" in notice for notice in scores["notices"])

    await client.execute("hypref.retryModels")
    await client.wait(
        lambda: len(flagged()) < 1000 and 0 in flagged() and client.status("hyp.txt")["pending"]
    )
    await client.wait(lambda: workers(client))


async def test_the_worker_ends_with_a_server_that_is_killed(tmp_path):
    for name, content in FILES.items():
        (tmp_path / name).write_text(content, "utf-8")
    client = await RawClient.start(tmp_path)
    client.open("hyp.txt")
    while not (started := workers(client)):
        time.sleep(0.05)
    client.process.kill()
    client.process.wait()
    deadline = time.monotonic() + 30
    while started[0].is_running() and started[0].status() != psutil.STATUS_ZOMBIE:
        assert time.monotonic() < deadline
        time.sleep(0.05)


async def test_a_model_that_cannot_load_leaves_the_other_model_running(serve):
    settings = SETTINGS.replace("'wer'", "'bertscore'") + "bertscore = { model = './nothing', layer = 2 }\n"
    client = await serve(FILES | {"hypref.toml": settings})
    client.open("hyp.txt")
    corpus = (await answered(client))["corpus"]
    assert corpus["bertscore"]["score"] is None
    assert 0 < corpus["entailment"]["score"] < 1
    assert ["nothing" in message for message in messages(client)] == [True]
    result = run(client.folder, "score", "hyp.txt")
    assert (result.exit_code, "nothing" in result.stderr) == (2, True)


async def test_idf_follows_edits_to_either_side(serve):
    lines = {
        "hyp.txt": ["a dog runs", "the cat sat", "rain"],
        "ref.txt": ["a dog ran", "a cat sat", "a storm"],
    }
    settings = f"metrics = ['bertscore']\nbertscore = {{ model = '{BERT}', idf = true }}"
    client = await serve({name: text(own) for name, own in lines.items()} | {"hypref.toml": settings})
    for name in lines:
        client.open(name)
    await answered(client)
    for name, own in lines.items():
        own[2] = f"the dog {own[2]}"
        client.type(name, 2, 0, "the dog ")
    fresh = hypref.score(*lines.values(), "bertscore", bertscore={"model": BERT, "idf": True})
    live = [line["scores"]["bertscore"]["score"] for line in (await answered(client))["lines"]]
    assert live == pytest.approx([line.scores["bertscore"].score for line in fresh.lines], abs=1e-5)


async def test_captions_without_references_show_their_image(serve, tmp_path):
    from PIL import Image

    save_tiny_clip(tmp_path / "clip")
    (tmp_path / "images").mkdir()
    Image.new("RGB", (64, 48), "red").save(tmp_path / "images/000000000007.jpg")
    files = {
        "results.json": '[\n{"image_id": 7, "caption": "red"},\n{"image_id": 8, "caption": "a dog"}\n]',
        "hypref.toml": "metrics = ['clipscore']\nclipscore = { model = 'clip', images = 'images' }\n"
        "[[pair]]\nhypothesis = 'results.json'\nprofile = 'caption'",
    }
    client = await serve(files, options={"html": True})
    client.open("results.json")
    scores = await answered(client, "results.json")
    assert [line["scores"]["clipscore"]["score"] is None for line in scores["lines"]] == [False, True]
    assert "](data:image/" in await client.hover("results.json", 1, 30)


def test_questions_come_from_a_file_and_explain_and_check_wait_for_the_model(tmp_path):
    files = {
        "hyp.txt": "Rain fell.\nThe company lost 14 million euros last year.\n",
        "ref.txt": "Rain fell.\nThe company lost 40 million euros last year.\n",
        "questions.tsv": "2\tHow much did the company lose?\t40 million euros\n"
        "2\tWhen did the company lose money?\tlast year\n",
        "hypref.toml": "metrics = ['qa']\nqa.questions = 'questions.tsv'\n"
        "qa.model = 'distilbert/distilbert-base-cased-distilled-squad'",
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content, "utf-8")
    assert "14 million euros" in run(tmp_path, "explain", "hyp.txt", "--line", 2).stdout
    assert run_json(tmp_path, "score", "hyp.txt")["corpus"]["qa"]["score"] == 0.5
    findings = run_json(tmp_path, "check", "hyp.txt")["findings"]
    assert [each["line"] for each in findings if each["code"] == "question"] == [2]
