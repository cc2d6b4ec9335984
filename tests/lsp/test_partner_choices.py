"""Choosing a source, and another reference for one that has moved."""

import pytest

from tests.support.corpora import write_files
from tests.support.lsp import area

FILES = {"hyp.txt": "we sail\n", "ref.txt": "we row\n", "german.txt": "wir rudern\n", "old.txt": "früher\n"}
PATTERN = '[[pair]]\nhypothesis = "hyp*"\nreferences = ["ref.txt"]\nsource = "old.txt"\n'


@pytest.mark.parametrize("settings", ["", PATTERN, PATTERN.replace("hyp*", "hyp.txt")])
async def test_a_chosen_source_joins_the_reference(serve, settings):
    client = await serve(FILES | {"hypref.toml": settings})
    client.open("hyp.txt")
    await client.execute("hypref.setSource", uri=client.uri("hyp.txt"), source=client.uri("german.txt"))
    assert "wir rudern" in await client.hover("hyp.txt", 0)
    assert (await client.scores("hyp.txt"))["corpus"]["wer"]["score"] == 0.5
    for name, cause in [("ref.txt", "is a reference"), ("hyp.txt", "other than the hypothesis")]:
        choice = {"uri": client.uri("hyp.txt"), "source": client.uri(name)}
        assert cause in await client.refusal("hypref.setSource", **choice)


async def test_a_source_alone_makes_any_file_a_draft(serve):
    client = await serve({"english.txt": "It costs 5 euros.\n", "german.txt": "Es kostet 7 Euro.\n"})
    client.open("english.txt")
    await client.execute("hypref.setSource", uri=client.uri("english.txt"), source=client.uri("german.txt"))
    assert [each["code"] for each in await client.diagnostics("english.txt")] == ["number"]


async def test_a_reference_that_has_moved_is_offered_at_its_new_place(serve, tmp_path):
    settings = '[[pair]]\nhypothesis = "hyp.txt"\nreferences = ["human.txt", "ref.txt"]\n'
    write_files(tmp_path, {"gold/human.txt": "we sail\n"})
    client = await serve(FILES | {"hypref.toml": settings})
    client.open("hyp.txt")
    titles = [each["title"] for each in await client.actions("hyp.txt", area(0, 0, 0, 0))]
    assert titles == [f"Use {name} as the reference" for name in ("gold/human.txt", "german.txt", "old.txt")]
    await client.act("hyp.txt", area(0, 0, 0, 0), titles[0])
    assert (await client.scores("hyp.txt"))["corpus"]["wer"]["score"] == 0
    assert '["gold/human.txt", "ref.txt"]' in (tmp_path / "hypref.toml").read_text("utf-8")
