"""The metrics beyond the default ones, in the editor and the terminal."""

import random

import hypref
from hypref.metrics import METRICS
from tests.support.corpora import write_files
from tests.support.lsp import area
from tests.support.metric_names import TEXT_METRICS
from tests.support.sentences import text
from tests.support.terminal import run, run_json

WORDS = ["a", "goat", "dog", "on", "the", "wall", "runs", "red"]


async def test_cider_stays_exact_through_edits_to_either_side(serve):
    generator = random.Random(5)

    def line():
        return " ".join(generator.choices(WORDS, k=generator.randint(2, 7)))

    lines = {name: [line() for _ in range(30)] for name in ("hyp.txt", "ref.txt")}
    client = await serve(
        {name: text(own) for name, own in lines.items()} | {"hypref.toml": "metrics = ['cider-d']"}
    )
    for name in lines:
        client.open(name)
    for step in range(25):
        index = generator.randrange(30)
        added = step % 5 == 0
        for name in lines if added else [generator.choice(list(lines))]:
            lines[name][index : index + (not added)] = [line()]
            client.change(
                name, {"range": area(index, 0, index + (not added), 0), "text": lines[name][index] + "\n"}
            )
        if step % 3 == 0:
            live, fresh = (
                await client.scores("hyp.txt", lines=True),
                hypref.score(*lines.values(), "cider-d").to_dict(),
            )
            assert live["corpus"] == fresh["corpus"]
            assert [each["scores"] for each in live["lines"]] == [each["scores"] for each in fresh["lines"]]
    assert "undefined" not in run(client.folder, "explain", "hyp.txt", "--line", 1).stdout


async def test_lrscore_reads_its_alignments_from_files_and_follows_them(serve):
    settings = "metrics = ['lrscore']\n[lrscore]\nhypothesis-alignment = 'h.align'\n"
    settings += "reference-alignment = 'r.align'\n"
    files = {
        "hyp.txt": "c b a\n",
        "ref.txt": "a b c\n",
        "h.align": "0-2 1-1 2-0\n",
        "r.align": "0-0 1-1 2-2\n",
    }
    client = await serve(files | {"hypref.toml": settings})
    client.open("hyp.txt")
    options = {"hypothesis_alignment": ["0-2 1-1 2-0"], "reference_alignment": ["0-0 1-1 2-2"]}
    expected = hypref.score(["c b a"], ["a b c"], "lrscore", lrscore=options).corpus["lrscore"].score
    assert (await client.scores("hyp.txt"))["corpus"]["lrscore"]["score"] == expected
    assert run_json(client.folder, "score", "hyp.txt")["corpus"]["lrscore"]["score"] == expected
    write_files(client.folder, {"h.align": files["r.align"]})
    await client.wait(lambda: client.status("hyp.txt")["corpus"]["lrscore"]["score"] > expected)


async def test_every_metric_is_live_and_explains_the_line(serve):
    files = {"hyp.txt": "the red goats run\na dog\n", "ref.txt": "the goat runs on the red wall\nthe dog\n"}
    client = await serve(files, options={"settings": {"metrics": TEXT_METRICS}})
    client.open("hyp.txt")
    client.type("hyp.txt", 0, 17, " on the wall")
    fresh = hypref.score(
        ["the red goats run on the wall", "a dog"], files["ref.txt"].splitlines(), TEXT_METRICS
    )
    assert (await client.scores("hyp.txt"))["corpus"] == fresh.to_dict()["corpus"]
    explained = (await client.hover("hyp.txt", 0, 9)).partition("```")[2]
    assert [name for name in TEXT_METRICS if METRICS[name].label not in explained] == []
