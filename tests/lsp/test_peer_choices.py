"""Taking peers, the switch for likely errors, and how the peers put a span."""

import tomllib

import pytest

from hypref.text.rules import TokenRules
from hypref_server.project.settings.writing import record_likely_share
from hypref_server.views.segment.peer_wordings import wordings
from tests.support.corpora import write_files
from tests.support.platforms import symlink

OWN = "hyp.own.txt"
PAIR = {"ref.txt": "we sail at dawn\n", OWN: "we row at dawn\n"}
OTHERS = {"hyp.one.txt": "we sail at dawn\n", "hyp.two.txt": "we sail at sunrise\n"}


async def opened(serve, files, **options):
    client = await serve(files, **options)
    client.open(OWN)
    return client


async def run(client, command, **argument):
    return await client.execute(command, uri=client.uri(OWN), **argument)


async def peers(client):
    partners = (await client.request("hypref/pairing", {"uri": client.uri(OWN)}))["partners"]
    return [each["uri"].removeprefix(client.uri("") + "/") for each in partners if each["role"] == "peer"]


async def switch(client):
    row = next(row for row in await client.tree(OWN) if row["key"] == "likely-error")
    return row["kind"], row["description"]


def rename(client, old, new):
    (client.folder / old).rename(client.folder / new)
    client.renamed(old, new)


async def test_the_other_outputs_are_taken_followed_and_dropped(serve, tmp_path):
    settings = "# mine\nlowercase = true\n"
    elsewhere = {"other/ref.txt": "a cat\n", "other/hyp.txt": "a dog\n"}
    client = await opened(serve, PAIR | OTHERS | elsewhere | {"hypref.toml": settings})
    assert await switch(client) == ("likely-off", "off, no peers")

    await run(client, "hypref.setPeers")
    assert await peers(client) == list(OTHERS)
    assert await switch(client) == ("likely-on", "2% of the text, 2 peers")
    assert [row["label"] for row in await client.tree(OWN, "peers")] == list(OTHERS)

    rename(client, "hyp.two.txt", "hyp.three.txt")
    assert await peers(client) == ["hyp.one.txt", "hyp.three.txt"]

    await run(client, "hypref.setPeers", peers=[])
    assert await peers(client) == []
    assert (tmp_path / "hypref.toml").read_text("utf-8").strip() == settings.strip()


async def test_no_snapshot_link_or_the_file_itself_is_taken(serve, tmp_path):
    rule = '[[pair]]\nhypothesis = "hyp.*"\nreferences = ["ref.txt"]\n'
    client = await opened(serve, PAIR | OTHERS | {"hypref.toml": rule, "hyp.{x}.txt": "we go at dawn\n"})
    symlink(tmp_path / "hyp.same.txt", OWN)
    symlink(tmp_path / "hyp.zbest.txt", "hyp.one.txt")
    await run(client, "hypref.setBaseline", snapshot="now")
    await run(client, "hypref.setPeers")
    assert await peers(client) == [*OTHERS, "hyp.%7Bx%7D.txt"]
    assert "another output" in await client.refusal(
        "hypref.setPeers", uri=client.uri(OWN), peers=[client.uri(OWN)]
    )


async def test_a_lone_output_is_told_what_to_do_and_nothing_is_written(serve, tmp_path):
    client = await opened(serve, PAIR)
    assert "No other output pairs with ref.txt" in await client.refusal(
        "hypref.setPeers", uri=client.uri(OWN)
    )
    assert not (tmp_path / "hypref.toml").exists()


async def test_peers_in_a_renamed_folder_are_followed_and_a_pattern_is_not_dropped(serve):
    rule = '[[pair]]\nhypothesis = "hyp.*.txt"\npeers = ["rivals/*.txt"]\n'
    client = await opened(serve, PAIR | {"hypref.toml": rule, "rivals/a.txt": "we sail\n"})
    assert await peers(client) == ["rivals/a.txt"]
    rename(client, "rivals", "friends")
    assert await peers(client) == ["friends/a.txt"]
    assert "A pattern in" in await client.refusal("hypref.setPeers", uri=client.uri(OWN), peers=[])


async def test_the_switch_works_without_peers_and_over_a_check_that_is_off(serve):
    client = await opened(serve, PAIR | {"hypref.toml": '[checks]\nlikely-error = "off"\n'})
    await run(client, "hypref.setLikelyErrors")
    assert await switch(client) == ("likely-on", "2% of the text, no peers")
    await run(client, "hypref.setLikelyErrors", share=0.05)
    assert (await run(client, "hypref.setLikelyErrors", share=0))["previous"] == 0.05
    assert await switch(client) == ("likely-off", "off, no peers")
    assert "from 0 to 1" in await client.refusal("hypref.setLikelyErrors", uri=client.uri(OWN), share=5)

    client.notify(
        "workspace/didChangeConfiguration", {"settings": {"hypref": {"checks.likely-error": "off"}}}
    )
    assert "editor's own" in await client.refusal("hypref.setLikelyErrors", uri=client.uri(OWN))


@pytest.mark.parametrize(
    "written",
    [
        "likely-error.share = 0.1 # mine\nlowercase = true\n",
        "likely_error = { share = 0.1 }\n",
        '"likely-error.share" = 0.1\n',
        '[likely-error]\nshare = 0.1\n\n[[pair]]\nhypothesis = "a"\nsource = "b"\n',
    ],
)
@pytest.mark.parametrize("name", ["hypref.toml", "pyproject.toml"])
def test_the_share_is_changed_where_it_stands(tmp_path, written, name):
    if name == "pyproject.toml":
        written = "[tool.hypref]\n" + written.replace("[l", "[tool.hypref.l").replace("[p", "[tool.hypref.p")
    write_files(tmp_path, {name: written})
    record_likely_share(tmp_path / name, 0.3)
    assert (tmp_path / name).read_text("utf-8") == written.replace("0.1", "0.3")


def test_a_new_share_does_not_land_in_the_last_table(tmp_path):
    write_files(tmp_path, {"hypref.toml": 'bleu.smooth = "none"\n[[pair]]\nhypothesis = "a"\nsource = "b"\n'})
    record_likely_share(tmp_path / "hypref.toml", 0.3)
    assert tomllib.loads((tmp_path / "hypref.toml").read_text("utf-8"))["likely-error"] == {"share": 0.3}


@pytest.mark.parametrize(
    ("tokenize", "marked", "others", "expected"),
    [
        (
            "13a",
            "In winter it [drives] twice.",
            ["In winter it goes by twice.", "In winter it runs twice.", "", "in winter it Runs twice a day."],
            [("runs", 2), ("goes by", 1)],
        ),
        ("13a", "It is [very] cold.", ["It is cold."], [("", 1)]),
        ("13a", "[Today] we sail far.", ["We sail far today."], [("today", 1)]),
        ("zh", "我们明天[驾驶]去岛上", ["我们明天坐船去岛上", "明天坐船去小岛"], [("坐船", 2)]),
        ("13a", "אנחנו [נוסעים] מחר", ["אנחנו מפליגים מחר"], [("מפליגים", 1)]),
    ],
)
def test_the_peers_wordings_are_grouped(tokenize, marked, others, expected):
    hypothesis = marked.replace("[", "").replace("]", "")
    start, end = marked.index("["), marked.index("]") - 1
    assert wordings(TokenRules(tokenize), hypothesis, start, end, others) == expected
