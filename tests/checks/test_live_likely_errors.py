"""The `likely-error` marks follow edits to any of the files, and end up as the terminal's."""

import random

import pytest

from tests.support.corpora import write_files
from tests.support.known_answers import remember_line
from tests.support.made_up_answers import neighbours, scorer_for
from tests.support.random_edits import expected_diagnostics, first_texts, random_change, shown
from tests.support.terminal import run

SETTINGS = """tokenize = "13a"
input-format = "lines"
likely-error.share = 0.1
[[pair]]
hypothesis = "hyp.txt"
references = ["ref.A.txt", "ref.B.txt"]
peers = ["rival.*.txt"]
"""


def likely(diagnostics):
    return sorted(each for each in diagnostics if "likely-error" in each)


async def test_settled_marks_equal_the_terminals(serve, tmp_path):
    client, compared = await serve({}), 0
    for seed in range(24):
        rng, fresh = random.Random(seed), tmp_path / f"{seed}-fresh"
        texts = first_texts(rng)
        texts |= {"rival.a.txt": texts.pop("src.txt"), "rival.b.txt": texts["ref.A.txt"]}
        write_files(tmp_path / str(seed), texts | {"hypref.toml": SETTINGS})
        for name in texts:
            client.open(f"{seed}/{name}")
        for _ in range(20):
            name = rng.choice([*texts, "hyp.txt"])
            change, texts[name] = random_change(rng, texts[name], "utf-16", gentle=seed % 2)
            client.change(f"{seed}/{name}", change)
            if rng.random() < 0.4:
                await rng.choice([client.scores, client.hints])(f"{seed}/hyp.txt")

        write_files(fresh, texts | {"hypref.toml": SETTINGS})
        live = likely(map(shown, await client.diagnostics(f"{seed}/hyp.txt")))
        assert live == likely(expected_diagnostics(fresh, texts["hyp.txt"], "utf-16")), seed
        compared += len(live)
        for name in texts:
            client.close(f"{seed}/{name}")
    assert compared > 100


async def two_likely_errors(serve):
    files = {
        "hyp.txt": "we sail the cupcake\nwe sail the lantern\nand home again\n",
        "ref.txt": "we sail the harbour\nwe sail the harbour\nand home again\n",
        "hypref.toml": "likely-error.share = 0.14\n",
    }
    client = await serve(files)
    client.open("hyp.txt")
    return client


async def marked(client):
    return [each["message"].split()[0] for each in await client.diagnostics("hyp.txt", "likely-error")]


async def test_mending_one_line_moves_the_mark_to_the_next_suspect(serve):
    client = await two_likely_errors(serve)
    assert await marked(client) == ["“cupcake”"]
    client.type("hyp.txt", 0, 12, "harbour", end=19)
    assert await marked(client) == ["“lantern”"]


async def test_a_word_typed_elsewhere_in_the_reference_counts_even_for_a_line_that_undo_brings_back(serve):
    client = await two_likely_errors(serve)
    client.open("ref.txt")
    assert await marked(client) == ["“cupcake”"]
    client.type("ref.txt", 2, 14, " cupcake")
    assert await marked(client) == ["“lantern”"]
    client.type("hyp.txt", 0, 12, "harbour", end=19)
    assert await marked(client) == ["“lantern”"]
    client.type("ref.txt", 2, 14, "", end=22)
    assert await marked(client) == ["“lantern”"]
    client.type("hyp.txt", 0, 12, "cupcake", end=19)
    assert await marked(client) == ["“cupcake”"]


async def test_the_hover_on_a_mark_says_how_the_peers_put_it(serve):
    lines = {"hyp": "cupcake", "ref.A": "harbour", "ref.B": "harbour", "rival.a": "bay", "rival.b": "bay"}
    frame = "at dawn we sail out of the {} and then we go on to the far islands again\n"
    files = {f"{name}.txt": frame.format(word) for name, word in lines.items()}
    client = await serve(files | {"hypref.toml": SETTINGS})
    client.open("hyp.txt")
    assert await marked(client) == ["“cupcake”"]
    assert "“bay” ×2" in await client.hover("hyp.txt", 0, 29)
    assert "Peers" not in await client.hover("hyp.txt", 0, 4)


SOURCE_ONLY = {
    "hyp.txt": "Die Fähre legt ab.",
    "src.txt": "The ferry leaves.",
    "hypref.toml": "likely-error.share = 0.05",
}


async def test_a_draft_with_only_a_source_is_told_why_nothing_is_marked(serve):
    client = await serve(SOURCE_ONLY)
    client.open("hyp.txt")
    await client.scores("hyp.txt")
    [notice] = [each for each in client.status("hyp.txt")["notices"] if "likely-error" in each]
    assert "add `coverage`" in notice
    assert notice in run(client.folder, "check", "hyp.txt").stderr
    write_files(client.folder, {f"more/{name}": text for name, text in SOURCE_ONLY.items()})
    assert run(client.folder, "check", ".").stderr == f"note: {notice}\n"


@pytest.mark.parametrize(
    "flags", [["-r", "other"], ["--peer", "other"], ["-m", "coverage"], ["--set", "likely-error.share=0"]]
)
def test_nothing_is_said_where_likely_errors_can_be_marked_or_are_off(tmp_path, flags):
    write_files(tmp_path, SOURCE_ONLY | {"other": "Das Schiff legt ab."})
    remember_line(scorer_for("coverage"), neighbours(), SOURCE_ONLY["hyp.txt"], SOURCE_ONLY["src.txt"])
    result = run(tmp_path, "check", "hyp.txt", *flags)
    assert (result.exit_code < 2, "likely-error" in result.stderr) == (True, False)


async def test_a_blind_review_is_not_told_to_add_the_reference_that_it_hides(serve):
    client = await serve(SOURCE_ONLY | {"ref.txt": "Das Schiff legt ab."}, options={"blind": True})
    client.open("hyp.txt")
    [notice] = (await client.scores("hyp.txt"))["notices"]
    assert notice.startswith("Blind review")
