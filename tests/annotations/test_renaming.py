"""A draft keeps its pair and its review under a new name."""

import shutil

import pytest

from tests.support.lsp import area

FILES = {"hyp.de.txt": "wir segeln\n", "ref.de.txt": "wir rudern\n", "src.en.txt": "we row\n"}


def reviewed(serve, files=FILES):
    client = serve(files)
    client.open("hyp.de.txt")
    client.annotate("hyp.de.txt", area(0, 4, 0, 10))
    client.close("hyp.de.txt")
    return client


def rename(client, old, new):
    client.scores(old)
    (client.folder / new).parent.mkdir(exist_ok=True)
    (client.folder / old).rename(client.folder / new)
    client.notify(
        "workspace/didRenameFiles", {"files": [{"oldUri": client.uri(old), "newUri": client.uri(new)}]}
    )
    client.open(new)
    return client.scores(new)


def told(client):
    return [
        each["params"]["message"] for each in client.notifications if each["method"] == "window/showMessage"
    ]


def marked(client, name):
    return [each["text"] for each in client.annotations(name)["annotations"]]


@pytest.mark.parametrize("name", ["final.de.txt", "done/Lieferung [2].txt"])
def test_a_name_that_would_not_pair_is_written_to_the_settings(serve, name):
    client = reviewed(serve)
    scores = rename(client, "hyp.de.txt", name)
    assert scores["references"] == [str(client.folder / "ref.de.txt")]
    assert scores["source"] == str(client.folder / "src.en.txt")
    assert marked(client, name) == ["segeln"]
    assert "stays paired with ref.de.txt, src.en.txt" in told(client)[0]


def test_a_draft_with_only_a_source_keeps_that(serve):
    client = reviewed(serve, {name: FILES[name] for name in ("hyp.de.txt", "src.en.txt")})
    assert rename(client, "hyp.de.txt", "final.de.txt")["source"] == str(client.folder / "src.en.txt")
    assert marked(client, "final.de.txt") == ["segeln"]


def test_a_name_that_pairs_by_itself_needs_no_settings(serve):
    client = reviewed(serve)
    assert rename(client, "hyp.de.txt", "hyp.v2.de.txt")["corpus"]
    assert not (client.folder / "hypref.toml").exists()
    assert told(client) == []


@pytest.mark.parametrize("name", ["ref2.de.txt", "hyp.de.txt.bak"])
def test_a_name_that_is_no_drafts_is_left_unpaired_with_advice(serve, name):
    client = reviewed(serve)
    assert rename(client, "hyp.de.txt", name) is None
    assert "Choose Reference" in told(client)[0]
    assert (client.folder / f"{name}.annotations.jsonl").exists()


def test_a_copy_gets_the_pair_and_the_review_and_the_original_keeps_both(serve):
    client = reviewed(serve)
    shutil.copy(client.folder / "hyp.de.txt", client.folder / "final.de.txt")
    client.execute("hypref.copyReview", uri=client.uri("final.de.txt"), **{"from": client.uri("hyp.de.txt")})
    for name in ("hyp.de.txt", "final.de.txt"):
        client.open(name)
        assert client.scores(name)["references"] == [str(client.folder / "ref.de.txt")]
        assert marked(client, name) == ["segeln"]
