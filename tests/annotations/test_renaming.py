"""A draft keeps its pair and its review under a new name."""

import shutil

import pytest

from tests.support.lsp import area, messages

FILES = {"hyp.de.txt": "wir segeln\n", "ref.de.txt": "wir rudern\n", "src.en.txt": "we row\n"}


async def reviewed(serve, files=FILES):
    client = await serve(files)
    client.open("hyp.de.txt")
    await client.annotate("hyp.de.txt", area(0, 4, 0, 10))
    client.close("hyp.de.txt")
    return client


async def rename(client, old, new):
    await client.scores(old)
    (client.folder / new).parent.mkdir(exist_ok=True)
    (client.folder / old).rename(client.folder / new)
    client.renamed(old, new)
    client.open(new)
    return await client.scores(new)


async def marked(client, name):
    return [each["text"] for each in (await client.annotations(name))["annotations"]]


@pytest.mark.parametrize("name", ["final.de.txt", "done/Lieferung [2].txt"])
async def test_a_name_that_would_not_pair_is_written_to_the_settings(serve, name):
    client = await reviewed(serve)
    scores = await rename(client, "hyp.de.txt", name)
    assert scores["references"] == [str(client.folder / "ref.de.txt")]
    assert scores["source"] == str(client.folder / "src.en.txt")
    assert await marked(client, name) == ["segeln"]
    assert "stays paired with ref.de.txt, src.en.txt" in messages(client)[0]


async def test_a_draft_with_only_a_source_keeps_that(serve):
    client = await reviewed(serve, {name: FILES[name] for name in ("hyp.de.txt", "src.en.txt")})
    assert (await rename(client, "hyp.de.txt", "final.de.txt"))["source"] == str(client.folder / "src.en.txt")
    assert await marked(client, "final.de.txt") == ["segeln"]


async def test_a_name_that_pairs_by_itself_needs_no_settings(serve):
    client = await reviewed(serve)
    assert (await rename(client, "hyp.de.txt", "hyp.v2.de.txt"))["corpus"]
    assert not (client.folder / "hypref.toml").exists()
    assert messages(client) == []


@pytest.mark.parametrize("name", ["ref2.de.txt", "hyp.de.txt.bak"])
async def test_a_name_that_is_no_drafts_is_left_unpaired_with_advice(serve, name):
    client = await reviewed(serve)
    assert await rename(client, "hyp.de.txt", name) is None
    assert "Choose Reference" in messages(client)[0]
    assert (client.folder / f"{name}.annotations.jsonl").exists()


async def test_a_copy_gets_the_pair_and_the_review_and_the_original_keeps_both(serve):
    client = await reviewed(serve)
    shutil.copy(client.folder / "hyp.de.txt", client.folder / "final.de.txt")
    await client.execute(
        "hypref.copyReview", uri=client.uri("final.de.txt"), **{"from": client.uri("hyp.de.txt")}
    )
    for name in ("hyp.de.txt", "final.de.txt"):
        client.open(name)
        assert (await client.scores(name))["references"] == [str(client.folder / "ref.de.txt")]
        assert await marked(client, name) == ["segeln"]
