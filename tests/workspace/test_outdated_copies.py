"""An open copy that the user has not modified gives way to its file, when that changes on disk."""

import pytest

from hypref_server.steps import finish
from hypref_server.workspace.documents import Documents
from tests.support.corpora import write_files

SAME, OTHER = "we row the boat\n", "we row the ship\n"
RULE = '[[pair]]\nhypothesis = "hyp.txt"\nreferences = ["ref.txt"]\n'


async def errors(client, name="hyp.txt"):
    """After a look at the disk."""
    client.notify("workspace/didChangeWatchedFiles", {"changes": []})
    return (await client.scores(name))["corpus"]["wer"]["errors"]


async def rewrite(client, name, text):
    await client.scores("hyp.txt")  # the server has then taken in all that was sent
    write_files(client.folder, {name: text})


@pytest.fixture
async def client(serve):
    client = await serve({"hyp.txt": SAME, "ref.txt": SAME})
    client.open("ref.txt")
    client.open("hyp.txt")
    assert await errors(client) == 0
    return client


async def test_the_scores_follow_the_disk_unasked(client):
    await rewrite(client, "ref.txt", OTHER)
    await client.wait(lambda: client.status("hyp.txt")["corpus"]["wer"]["errors"] == 1)
    await rewrite(client, "ref.txt", "we go a ship\n")
    assert await errors(client) == 3
    client.close("ref.txt")
    assert await errors(client) == 3


async def test_unsaved_edits_win_until_they_are_undone(client):
    client.type("ref.txt", 0, 0, "so now ")
    await rewrite(client, "ref.txt", OTHER)
    assert await errors(client) == 2
    client.type("ref.txt", 0, 0, "", end=7)
    assert await errors(client) == 1
    client.type("ref.txt", 0, 0, "and so now ")
    assert await errors(client) == 3


async def test_a_copy_that_was_reloaded_can_be_outdated_again(client):
    await rewrite(client, "ref.txt", OTHER)
    assert await errors(client) == 1
    client.change("ref.txt", {"text": OTHER})
    await rewrite(client, "ref.txt", "we go a ship\n")
    assert await errors(client) == 3


async def test_an_undo_past_a_save_or_a_reload_is_an_edit(client):
    client.change("ref.txt", {"text": OTHER})
    await rewrite(client, "ref.txt", OTHER)
    client.save("ref.txt")
    client.change("ref.txt", {"text": SAME})
    assert await errors(client) == 0


async def test_a_copy_that_differs_as_it_is_opened_wins_unless_the_editor_calls_it_unmodified(client):
    client.open("ref.txt", OTHER)
    client.notify("hypref/unmodified", {"uri": client.uri("ref.txt"), "version": 0})
    assert await errors(client) == 1
    client.notify("hypref/unmodified", {"uri": client.uri("ref.txt"), "version": 1})
    assert await errors(client) == 0


async def test_a_copy_that_the_editor_has_decoded_wrongly_is_not_used(serve):
    client = await serve(
        {"hyp.txt": "café\n", "ref.txt": "café\n".encode("cp1252"), "hypref.toml": 'encoding = "cp1252"'}
    )
    client.open("hyp.txt")
    client.open("ref.txt", "caf\ufffd\n")
    client.notify("hypref/unmodified", {"uri": client.uri("ref.txt"), "version": 1})
    assert await errors(client) == 0


async def test_a_deleted_reference_is_gone(client):
    (client.folder / "ref.txt").unlink()
    await client.wait(lambda: not client.status("hyp.txt")["corpus"])


async def test_a_source_follows_too(serve):
    client = await serve({"hyp.txt": SAME, "ref.txt": SAME, "src.txt": "wir rudern\n"})
    client.open("src.txt")
    client.open("hyp.txt")
    await rewrite(client, "src.txt", "wir segeln\n")
    await errors(client)
    assert "wir segeln" in await client.hover("hyp.txt", 0)


async def test_a_baseline_and_peer_follows_but_its_own_marks_stay_with_its_copy(serve):
    rule = f'{RULE}baseline = "hyp.old.txt"\npeers = ["hyp.old.txt"]\n'
    client = await serve({"hyp.txt": SAME, "ref.txt": SAME, "hyp.old.txt": SAME, "hypref.toml": rule})
    client.open("hyp.old.txt")
    client.open("hyp.txt")
    await rewrite(client, "hyp.old.txt", OTHER)
    assert await errors(client, "hyp.old.txt") == 0
    await client.scores("hyp.txt")
    assert (await client.hints("hyp.txt"))[0]["label"].startswith("▲")
    client.type("hyp.old.txt", 0, 0, "so ")
    assert await errors(client, "hyp.old.txt") == 1


@pytest.mark.parametrize(("opened", "gives_way"), [(SAME, True), ("we go a ship\n", False)])
def test_a_large_copy_gives_way_too_unless_it_was_opened_with_edits(tmp_path, opened, gives_way):
    rest, documents = "." * 2_000_000, Documents(lambda document, lines: None)
    write_files(tmp_path, {"ref.txt": SAME + rest})
    documents.open_in_editor(tmp_path / "ref.txt", opened + rest)
    finish(documents.read_opened_files())
    write_files(tmp_path, {"ref.txt": OTHER + rest})
    documents.read_changed_files()
    assert documents.find_outdated() == gives_way


async def test_a_large_copy_that_is_outdated_as_it_is_opened_gives_way(serve):
    rest = (" " * 600_000 + "\n") * 2
    client = await serve({"hyp.txt": SAME, "ref.txt": OTHER + rest})
    client.open("ref.txt", SAME + rest)
    client.notify("hypref/unmodified", {"uri": client.uri("ref.txt"), "version": 1})
    client.open("hyp.txt")
    await client.scores("hyp.txt")
    await client.wait(lambda: client.status("hyp.txt")["corpus"]["wer"]["errors"] == 1)
