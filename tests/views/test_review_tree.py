"""The review tree, stepping and baselines, over the protocol."""

import pytest

from tests.support.corpora import write_files
from tests.support.lsp import area, position
from tests.support.sentences import sentences, text
from tests.support.terminal import run

REFERENCE = ["we sail at dawn", "the tide is low now", "bring a warm coat", "the island has one shop"]
FILES = {
    "ref.txt": text(REFERENCE),
    "hyp.new.txt": text(
        ["we sail at dawn", "a flood was low now", "bring a warm hat", "the isle has a shop"]
    ),
    "hyp.old.txt": text(
        ["we row at dawn", "the tide is low now", "bring a warm hat", "the island has a shop"]
    ),
}
NEW = "hyp.new.txt"


@pytest.fixture
async def client(serve):
    client = await serve(FILES, options={"display": True})
    client.open(NEW)
    return client


def labels(rows):
    return [row["label"] for row in rows]


async def choose_baseline(client, **choice):
    return await client.execute("hypref.setBaseline", uri=client.uri(NEW), **choice)


async def test_the_costliest_lines_follow_typing(client):
    top = ["Scores", "Costliest lines", "Findings", "Likely errors", "Peers", "Baseline", "Annotations"]
    assert labels(await client.tree(NEW)) == top
    rows = await client.tree(NEW, "costliest")
    assert labels(rows) == ["2: 3 edits", "4: 2 edits", "3: 1 edit"]
    assert rows[0]["range"] == area(1, 0, 1, 0)

    announced = len(client.sent("hypref/reviewChanged", NEW))
    client.type(NEW, 1, 0, "the tide is", end=11)
    assert labels(await client.tree(NEW, "costliest")) == ["4: 2 edits", "3: 1 edit"]
    assert len(client.sent("hypref/reviewChanged", NEW)) > announced
    assert "since the file was opened" in (await client.tree(NEW, "scores"))[0]["description"]


async def test_each_score_unfolds_to_its_worst_lines(serve):
    settings = (
        '[imported.mqm]\nfile = "penalties"\nhigher-is-better = false\n[imported.comet]\nfile = "comet"\n'
    )
    client = await serve(
        FILES | {"hypref.toml": settings, "penalties": "5\n0\n\n25\n", "comet": ".9\n.8\n.1\n.5\n"}
    )
    client.open(NEW)

    async def lines(metric):
        return [row["range"]["start"]["line"] + 1 for row in await client.tree(NEW, "scores", metric)]

    await client.annotate(NEW, area(1, 0, 1, 1))
    *scores, own = await client.tree(NEW, "scores")
    assert [row["key"] for row in scores if row["children"] == "collapsed"][-3:] == ["pef", "mqm", "comet"]
    assert own["key"] != "mqm"
    assert labels(await client.tree(NEW, "scores", "wer"))[:2] == ["2: WER 60%", "4: WER 40%"]
    assert (await lines("comet"), await lines("mqm")) == ([3, 4, 2, 1], [4, 1, 2])

    client.type(NEW, 2, 0, "one two three four", end=16)
    assert (await lines("wer"))[0] == 3
    assert labels(await client.tree(NEW, "scores", "comet"))[0].endswith("(stale)")
    assert not (await client.tree(NEW, "scores", "no such metric"))[0]["range"]


async def test_hints_are_counted_apart_from_what_the_problems_view_lists(serve):
    source = ["Die Fähre kommt heute pünktlich an.", "Der Hafen ist heute wieder offen"]
    draft = ["The ferry arrives on time today", "The harbour is open again today."]
    client = await serve({"source.txt": text(source), "draft.txt": text(draft)})
    client.open("draft.txt")
    rows = await client.tree("draft.txt", "findings")
    assert [(row["label"], row["description"]) for row in rows] == [("Final punctuation", "1, and 1 hint")]


async def test_the_tree_covers_findings_that_are_too_many_to_publish(serve):
    lines = sentences(1500)
    client = await serve(
        {
            "ref.txt": text(lines),
            "hyp.txt": text("" if n % 2 else line for n, line in enumerate(lines[:-1])) + "end\n",
        }
    )
    client.open("hyp.txt")
    assert ("Empty", "749") in [
        (row["label"], row["description"]) for row in await client.tree("hyp.txt", "findings")
    ]
    answer = await client.request(
        "hypref/review", {"uri": client.uri("hyp.txt"), "node": ["findings", "empty"], "limit": 700}
    )
    assert (answer["rows"][-1]["range"]["start"]["line"], answer["more"]) == (1399, 49)
    assert await client.tree("hyp.txt", "no", "such", "node") == []


async def step(client, by, line=0, **more):
    found = await client.request(
        "hypref/next", client.document(NEW) | {"position": position(line, 0), "by": by} | more
    )
    return found and (found["range"]["start"]["line"], found.get("after"))


async def test_stepping_by_cost_goes_on_from_where_a_corrected_line_stood(client):
    line, after = await step(client, "cost")
    assert line == 1
    client.type(NEW, 1, 0, "the tide is", end=11)
    line, after = await step(client, "cost", after=after)
    assert line == 3
    await client.annotate(NEW, area(2, 0, 2, 0), "No-error", "neutral")
    assert await step(client, "cost", after=after) is None
    assert (await step(client, "cost", after=[0, 0], backwards=True))[0] == 2


async def test_stepping_skips_reviewed_lines_and_wraps_round(client):
    await client.annotate(NEW, area(1, 0, 1, 1))
    assert [(await step(client, "unreviewed", line))[0] for line in (0, 2, 3, 4)] == [2, 3, 0, 0]
    assert [(await step(client, "unreviewed", line, backwards=True))[0] for line in (2, 0)] == [0, 3]
    for line in (0, 2, 3):
        await client.annotate(NEW, area(line, 0, line, 0), "No-error", "neutral")
    assert await step(client, "unreviewed") is None


async def test_a_baseline_shows_in_hints_hovers_the_tree_and_the_terminal(client):
    await choose_baseline(client, baseline=client.uri("hyp.old.txt"))
    hints = [hint["label"] for hint in await client.hints(NEW)]
    assert hints[0].startswith("▲ WER 0% (−25) BLEU 100.0 (+")
    assert hints[1].startswith("▼ WER 60% (+60) BLEU")
    assert "(" not in hints[2]
    assert "we row at dawn" in await client.hover(NEW, 0)
    assert "we row at dawn" in run(client.folder, "explain", NEW, "--line", 1).stdout

    assert labels(await client.tree(NEW, "baseline", "lost")) == ["2: 3 more edits", "4: 1 more edit"]
    assert labels(await client.tree(NEW, "baseline", "won")) == ["1: 1 fewer edit"]
    assert (await client.tree(NEW, "scores"))[0]["description"] == "+16.7 against the baseline"
    group = (await client.tree(NEW, "baseline", "why"))[0]["key"]
    cause = next(row for row in await client.tree(NEW, "baseline", "why", group) if row["children"] != "none")
    assert (await client.tree(NEW, "baseline", "why", group, cause["key"]))[0]["range"]

    await choose_baseline(client, baseline=None)
    assert "(" not in (await client.hints(NEW))[0]["label"]
    assert "pair" not in (client.folder / "hypref.toml").read_text("utf-8")


async def test_lines_are_compared_across_a_stray_enter_and_a_baseline_that_changes(client):
    await choose_baseline(client, baseline=client.uri("hyp.old.txt"))
    client.type(NEW, 0, 0, "\n")
    assert labels(await client.tree(NEW, "baseline", "lost")) == ["3: 3 more edits", "5: 1 more edit"]
    write_files(client.folder, {"hyp.old.txt": FILES[NEW]})
    client.notify("workspace/didChangeWatchedFiles", {"changes": []})
    assert (await client.tree(NEW, "baseline"))[0]["description"] == "0 lines"

    (client.folder / "hyp.old.txt").unlink()
    client.notify("workspace/didChangeWatchedFiles", {"changes": []})
    assert "baseline is left out" in (await client.diagnostics(NEW, "unreadable"))[0]["message"]
    assert (await client.scores(NEW))["corpus"]["wer"]["errors"] == 6


async def test_the_draft_as_it_was_opened_can_be_the_baseline_and_is_never_overwritten(client):
    client.type(NEW, 2, 13, "coat", end=16)
    first = (await choose_baseline(client, snapshot="opened"))["baseline"]
    assert labels(await client.tree(NEW, "baseline", "won")) == ["3: 1 fewer edit"]
    assert (await choose_baseline(client, snapshot="now"))["baseline"] != first
    assert (await client.tree(NEW, "baseline"))[1]["description"] == "0 lines"
    assert (client.folder / f"{NEW}.baseline").read_text("utf-8") == FILES[NEW]


async def test_choosing_a_baseline_leaves_a_pattern_in_charge_of_the_references(serve):
    rule = '[[pair]]\nhypothesis = "{name}.mt"\nreferences = ["human"]\n'
    client = await serve({"a.mt": "we row\n", "b.mt": "we go\n", "human": "we row\n", "hypref.toml": rule})
    client.open("b.mt")
    await client.execute("hypref.setBaseline", uri=client.uri("b.mt"), baseline=client.uri("a.mt"))
    assert (await client.hints("b.mt"))[0]["label"].startswith("▼ WER 50% (+50)")


async def test_a_baseline_that_is_out_of_step_is_called_doubtful(serve):
    lines = sentences(30)
    client = await serve({"ref.txt": text(lines), "hyp.txt": text(lines), "hyp.old.txt": text(lines)})
    client.open("hyp.txt")
    await client.execute("hypref.setBaseline", uri=client.uri("hyp.txt"), baseline=client.uri("hyp.old.txt"))
    assert await client.diagnostics("hyp.txt") == []
    for baseline, cause in ((lines[:20], "has 20 lines"), ([*lines[1:], "the end"], "slipped")):
        client.open("hyp.old.txt", text(baseline))
        assert cause in (await client.diagnostics("hyp.txt"))[0]["message"]
        assert cause in (await client.tree("hyp.txt", "baseline"))[0]["description"]
        assert "against the baseline" not in (await client.tree("hyp.txt", "scores"))[0]["description"]


async def test_lines_that_have_changed_since_review_are_listed_and_hinted(serve):
    client = await serve({"ref.txt": "we row\nyou sail\n", "hyp.txt": "we row\nyou sail\n"})
    client.open("hyp.txt")
    await client.annotate("hyp.txt", area(1, 0, 1, 0), "No-error")
    client.type("hyp.txt", 1, 0, "do ")
    assert (await client.tree("hyp.txt"))[-1]["description"] == "0/2 reviewed, 1 changed"
    assert [row["description"] for row in await client.tree("hyp.txt", "annotations", "changed")] == [
        "do you sail"
    ]
    assert (await client.hints("hyp.txt"))[1]["label"].startswith("changed since review · WER")
