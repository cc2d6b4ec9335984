import sys
import tomllib

import pytest

from tests.support.lsp import area, position
from tests.support.raw_client import RawClient

FILES = {
    "hyp.txt": "same\nAt dawn we take a big boat\n",
    "ref.txt": "same\nWe take the boat at dawn\n",
    "src.txt": "a\nb\n",
}


async def test_inlay_hints_stand_at_the_ends_of_the_lines_asked_for(serve):
    client = await serve({"hyp.txt": "a b\n😀 a b c\nx\n", "ref.txt": "a b\n😀 a b d\nx\n"})
    client.open("hyp.txt")
    assert await client.hints("hyp.txt", 1, 1) == [
        {"position": position(1, 8), "label": "WER 25% BLEU 59.5 PET 1.00", "paddingLeft": True}
    ]
    assert (await client.hints("hyp.txt"))[2]["label"] == "WER 0% BLEU 100.0 PET –"


async def test_definition_goes_to_the_aligned_word_and_back(serve):
    client = await serve(FILES)
    client.open("ref.txt")

    async def target(name, column):
        [location] = await client.at("textDocument/definition", name, 1, column)
        other = "ref.txt" if name == "hyp.txt" else "hyp.txt"
        assert location["uri"] == client.uri(other)
        start, end = location["range"].values()
        return FILES[other].split("\n")[start["line"]][start["character"] : end["character"]]

    assert await target("ref.txt", 4) == "take"  # the hypothesis is not open yet
    client.open("hyp.txt")
    assert [await target("hyp.txt", column) for column in (0, 4, 12, 23)] == ["at", "dawn", "take", "boat"]
    assert {await target("hyp.txt", 16), await target("hyp.txt", 19)} == {"the", ""}
    assert [await target("ref.txt", column) for column in (0, 21)] == ["we", "dawn"]


async def test_a_file_without_a_pair_gets_nothing(serve):
    client = await serve(FILES | {"notes.txt": "hello\n"})
    client.open("notes.txt")
    client.type("notes.txt", 0, 0, "x")
    assert await client.scores("notes.txt") is None
    assert await client.hints("notes.txt") is None
    assert await client.request("hypref/pairing", {"uri": client.uri("notes.txt")}) is None
    for method in ("textDocument/hover", "textDocument/definition", "hypref/difference"):
        assert await client.at(method, "notes.txt", 0, 0) is None
    assert client.notifications == []


async def test_pairing_is_known_for_files_that_are_not_open(serve):
    client = await serve(FILES | {"x/hyp.txt": "", "x/ref.de.txt": "", "x/ref.fr.txt": ""})

    async def pairing(name):
        return await client.request("hypref/pairing", {"uri": client.uri(name)})

    assert await pairing("hyp.txt") == {
        "role": "hypothesis",
        "format": "lines",
        "partners": [
            {"uri": client.uri("ref.txt"), "role": "reference"},
            {"uri": client.uri("src.txt"), "role": "source"},
        ],
        "candidates": [],
    }
    assert ((await pairing("ref.txt"))["role"], (await pairing("src.txt"))["role"]) == ("reference", "source")
    assert (await pairing("x/hyp.txt"))["candidates"] == [
        [client.uri("x/ref.de.txt")],
        [client.uri("x/ref.fr.txt")],
    ]


async def test_the_difference_and_the_counterparts_of_a_line(serve):
    client = await serve({"hyp.txt": "a\n\nwe row the boat\n", "ref.txt": "a\nnow we sail the boat\n"})
    client.open("hyp.txt")
    await client.scores("hyp.txt")
    assert await client.at("hypref/difference", "hyp.txt", 2, 0) == [
        {"range": area(2, 0, 2, 0), "reference": "now"},
        {"range": area(2, 3, 2, 6), "reference": "sail"},
    ]
    assert await client.at("hypref/counterparts", "hyp.txt", 2, 5) == [
        {"uri": client.uri("ref.txt"), "range": area(1, 0, 1, 0)}
    ]


@pytest.mark.parametrize(
    ("name", "before"),
    [
        ("hypref.toml", None),
        ("hypref.toml", "# mine\n[bleu]\nsmooth = 'floor'\n"),
        ("hypref.toml", "# mine\n[[pair]]\nhypothesis = '{name}.txt'\nreferences = ['other.txt']\n"),
        ("hypref.toml", "# mine\npair = [{ hypothesis = 'x.txt', references = 'other.txt' }]\n"),
        ("pyproject.toml", "# mine\n[tool.hypref]\nlowercase = true\n\n[tool.other]\nkey = 1\n"),
    ],
)
async def test_a_chosen_reference_is_written_to_the_settings(serve, tmp_path, name, before):
    client = await serve(
        {"mine.txt": "a b\n", "other.txt": "x y\n", 'the "good" one.txt': "a b\n"}
        | ({name: before} if before else {})
    )
    client.open("mine.txt")
    for reference, wer in [("other.txt", 1), ('the "good" one.txt', 0)]:
        choice = {"uri": client.uri("mine.txt"), "references": [client.uri(reference)]}
        await client.request(
            "workspace/executeCommand", {"command": "hypref.setReferences", "arguments": [choice]}
        )
        assert (await client.scores("mine.txt"))["corpus"]["wer"]["score"] == wer
    after = (tmp_path / name).read_text("utf-8")
    assert after.count("mine.txt") == 1
    assert ("# mine" in after) == bool(before)
    assert tomllib.loads(before or "").keys() <= tomllib.loads(after).keys()


@pytest.mark.parametrize(
    ("method", "params"),
    [
        ("hypref/scores", None),
        ("hypref/pairing", {"uri": 3}),
        ("hypref/difference", {}),
        ("textDocument/hover", {}),
    ],
)
async def test_a_malformed_request_is_answered_and_the_server_lives_on(serve, method, params):
    client = await serve(FILES, client_class=RawClient)
    assert (await client.response(method, params))["error"]["code"] == -32602
    client.open("hyp.txt")
    assert (await client.scores("hyp.txt"))["segments"] == 2


async def test_a_stray_print_does_not_reach_the_editor(serve):
    noisy = """if True:
        import hypref.metrics.wer as wer
        count = wer.count_edits
        wer.count_edits = lambda *words: print("noise", flush=True) or count(*words)
        from hypref_server.cli.main import main
        main(["serve"])"""
    client = await serve(FILES, command=[sys.executable, "-c", noisy])
    client.open("hyp.txt")
    assert (await client.scores("hyp.txt"))["segments"] == 2
