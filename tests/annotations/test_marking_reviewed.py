"""Marking the cursor's segment as reviewed, and stepping to those that are not."""

import json

from tests.support.corpora import write_files
from tests.support.lsp import area, position
from tests.support.sentences import text

TEXTS = ["The ferry leaves at six.", "In winter it drives twice a day.", "It costs 12 euros."]
FILES = {"hyp.txt": text(TEXTS), "ref.txt": text(TEXTS)}
MARK = "hypref.markSegmentReviewed"


async def mark(client, name, line, column=0):
    return await client.execute(MARK, uri=client.uri(name), position=position(line, column))


async def next_unreviewed(client, name, line, column=0):
    asked = {
        "textDocument": {"uri": client.uri(name)},
        "position": position(line, column),
        "by": "unreviewed",
    }
    found = await client.request("hypref/next", asked)
    return found and found["range"]["start"]


async def brief(client):
    await client.scores("hyp.txt")
    return client.status("hyp.txt")["display"]["review"]["brief"]


async def test_a_changed_line_is_counted_and_visited_until_it_is_read_again(serve):
    client = await serve(FILES | {"hypref.toml": 'rater = "first"\n'}, options={"display": True})
    client.open("hyp.txt")
    await client.annotate("hyp.txt", area(1, 13, 1, 19))
    assert [(await mark(client, "hyp.txt", line))["rater"] for line in range(3)] == ["first"] * 3
    client.type("hyp.txt", 1, 13, "runs", end=19)
    assert await next_unreviewed(client, "hyp.txt", 0) is None
    client.type("hyp.txt", 1, 3, "summer", end=9)
    client.type("hyp.txt", 2, 9, "15", end=11)
    assert await brief(client) == "1/3 reviewed · 2 changed since review · MQM 1.67"
    for line in (1, 2):
        assert await next_unreviewed(client, "hyp.txt", 0) == position(line, 0)
        await mark(client, "hyp.txt", line)
    assert await next_unreviewed(client, "hyp.txt", 0) is None
    assert await brief(client) == "3/3 reviewed · MQM 1.67"


async def test_segments_that_share_a_line(serve):
    line = json.dumps([{"hyp": text, "ref": text} for text in TEXTS])
    client = await serve({"run.json": line})
    client.open("run.json")
    columns = [line.index(text) for text in TEXTS]
    assert (await mark(client, "run.json", 0, columns[1] + 5))["range"]["start"] == position(0, columns[1])
    assert await next_unreviewed(client, "run.json", 0, columns[0]) == position(0, columns[2])


async def test_refusals_come_first_and_write_nothing(serve):
    client = await serve(FILES)
    client.open("hyp.txt")
    uri = client.uri("hyp.txt")

    async def refusal(line):
        return (await client.request("hypref/annotations", {"uri": uri, "range": area(line, 0, line, 0)}))[
            "refusal"
        ]

    assert await refusal(0) is None
    assert "Line 4 holds no segment" in await refusal(3)
    assert "Line 4 holds no segment" in await client.refusal(MARK, uri=uri, position=position(3, 0))
    assert "changed meanwhile" in await client.refusal(MARK, uri=uri, position=position(0, 0), version=99)
    assert not (client.folder / "hyp.txt.annotations.jsonl").exists()
    write_files(
        client.folder, {"hyp.txt.annotations.jsonl": '{"format": "hypref-annotations", "version": 9}\n'}
    )
    assert "newer hypref" in await refusal(0)
