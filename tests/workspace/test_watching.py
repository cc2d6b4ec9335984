"""The client here offers no file watching, and asks nothing while it waits."""

from tests.support.corpora import write_files
from tests.support.platforms import symlink

PAIR = {"hyp.txt": "we sail at dawn\n", "ref.txt": "we sail at noon\n"}


async def wait_for_wer(client, expected, name="hyp.txt"):
    def wer():
        status = client.status(name)
        return status["corpus"].get("wer", {}).get("score") if status else "no status"

    await client.wait(lambda: wer() == expected)


async def test_a_reference_is_rewritten_replaced_deleted_and_created(serve, tmp_path):
    client = await serve(PAIR, capabilities={"workspace": {"inlayHint": {"refreshSupport": True}}})
    client.open("hyp.txt")
    await wait_for_wer(client, 0.25)
    await client.hints("hyp.txt")
    client.requests.clear()

    write_files(tmp_path, {"ref.txt": "we sail by noon\n"})
    await wait_for_wer(client, 0.5)
    await client.wait(lambda: client.requests)
    assert client.requests[0]["method"] == "workspace/inlayHint/refresh"

    write_files(tmp_path, {"new": "we roam by noon\n"})
    (tmp_path / "new").replace(tmp_path / "ref.txt")
    await wait_for_wer(client, 0.75)

    (tmp_path / "ref.txt").unlink()
    await wait_for_wer(client, None)
    assert client.published("hyp.txt")[-1]["diagnostics"] == []
    assert await client.scores("hyp.txt") is None

    write_files(tmp_path, {"ref.txt": "we sail at dusk\n"})
    await wait_for_wer(client, 0.25)
    write_files(tmp_path, {"ref.B.txt": "we sail at dawn\n"})
    await wait_for_wer(client, 0)


async def test_a_folder_of_references_is_created_later(serve, tmp_path):
    client = await serve({"hyp/a.txt": "we sail\n"})
    client.open("hyp/a.txt")
    assert await client.scores("hyp/a.txt") is None
    write_files(tmp_path, {"ref/a.txt": "we row\n"})
    await wait_for_wer(client, 0.5, "hyp/a.txt")


async def test_unsaved_edits_to_a_reference_count_until_it_is_closed(serve, tmp_path):
    client = await serve({"hyp.txt": PAIR["hyp.txt"], "data/human.txt": PAIR["ref.txt"]})
    symlink(tmp_path / "ref.txt", tmp_path / "data/human.txt")
    client.open("hyp.txt")
    client.open("data/human.txt")
    client.type("data/human.txt", 0, 11, "dawn", end=15)
    await wait_for_wer(client, 0)
    assert await client.diagnostics("hyp.txt") == []
    client.close("data/human.txt")
    await wait_for_wer(client, 0.25)


async def test_one_reference_serves_two_hypotheses(serve):
    client = await serve({"hyp.a.txt": "a b\n", "hyp.b.txt": "a c\n", "ref.txt": "a b\n"})
    for name in ("hyp.a.txt", "hyp.b.txt", "ref.txt"):
        client.open(name)
    client.type("ref.txt", 0, 2, "c", end=3)
    await wait_for_wer(client, 0.5, "hyp.a.txt")
    await wait_for_wer(client, 0, "hyp.b.txt")


async def test_an_unreadable_reference_is_a_finding_until_it_is_mended(serve, tmp_path):
    client = await serve({"hyp.txt": "café\n", "ref.txt": "café\n".encode("latin-1")})
    client.open("hyp.txt")
    [finding] = await client.diagnostics("hyp.txt")
    assert (finding["code"], finding["severity"]) == ("unreadable", 1)
    assert "ref.txt, line 1: the byte 0xE9 is not UTF-8" in finding["message"]
    assert (await client.scores("hyp.txt", lines=True))["complete"] is False
    write_files(tmp_path, {"hypref.toml": "encoding = 'latin-1'"})
    await wait_for_wer(client, 0)


async def test_settings_reload_and_a_mistake_in_them_is_shown(serve, tmp_path):
    client = await serve({"runs/one.txt": "We sail\n", "human.txt": "we sail\n"})
    client.open("runs/one.txt")
    pair = "[[pair]]\nhypothesis = 'runs/{name}.txt'\nreferences = ['human.txt']\n"
    write_files(tmp_path, {"hypref.toml": pair})
    await wait_for_wer(client, 0.5, "runs/one.txt")

    write_files(tmp_path, {"hypref.toml": f"lowercas = true\n{pair}"})
    await wait_for_wer(client, None, "runs/one.txt")
    [finding] = await client.diagnostics("runs/one.txt")
    assert "did you mean 'lowercase'" in finding["message"]

    write_files(tmp_path, {"hypref.toml": f"lowercase = true\n{pair}"})
    await wait_for_wer(client, 0, "runs/one.txt")


async def test_the_editors_settings_override_the_file(serve):
    files = {"hyp.txt": "A b\n", "ref.txt": "a b\n", "hypref.toml": "lowercase = true\nmetrics = ['bleu']"}
    client = await serve(files, options={"settings": {"metrics": ["wer"]}})
    client.open("hyp.txt")
    await wait_for_wer(client, 0)
    client.notify(
        "workspace/didChangeConfiguration", {"settings": {"hypref": {"metrics": "wer", "lowercase": False}}}
    )
    await wait_for_wer(client, 0.5)


async def test_the_tokenizer_is_chosen_on_saving_and_never_on_a_keystroke(serve):
    client = await serve({"hyp.txt": "ok\n", "ref.txt": "ok\n"})
    client.open("hyp.txt")
    client.open("ref.txt")
    client.type("ref.txt", 0, 0, "渡轮晚点了")
    assert "tok:13a" in (await client.scores("hyp.txt"))["corpus"]["bleu"]["signature"]
    client.save("ref.txt")
    assert "tok:zh" in (await client.scores("hyp.txt"))["corpus"]["bleu"]["signature"]


async def test_the_status_gives_the_change_since_opening_to_an_editor_that_asks(serve):
    client = await serve(PAIR, options={"display": True})
    client.open("hyp.txt")
    await wait_for_wer(client, 0.25)
    client.type("hyp.txt", 0, 11, "noon", end=15)
    await wait_for_wer(client, 0)
    wer = client.status("hyp.txt")["display"]["scores"][0]
    assert (wer["brief"], wer["change"]) == ("WER 0.0%", "−25.0")
