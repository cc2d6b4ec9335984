"""Scores, marks in the source and several raters, as an editor sees them."""

import pytest

from tests.annotations.commands import listed
from tests.annotations.drafts import desk_of
from tests.support.corpora import write_files
from tests.support.lsp import area, position
from tests.support.terminal import run_json

FOOD, HEUTE = area(4, 4, 4, 8), area(0, 27, 0, 32)


@pytest.fixture
async def client(serve):
    """The second rater's, on a draft in which the first has marked one error."""
    client = await serve({"hypref.toml": 'rater = "second"\n'}, options={"display": True})
    desk_of(client.folder, "first").mark(4, "food")
    client.open("hyp.txt")
    return client


def configure(client, **review):
    client.notify("workspace/didChangeConfiguration", {"settings": {"hypref": {"review": review}}})


async def messages(client):
    return [each["message"] for each in await client.diagnostics("hyp.txt", "annotation")]


async def rows(client, *node):
    return {row["label"]: row["description"] for row in await client.tree("hyp.txt", *node)}


async def test_a_rater_who_hides_the_others_marks_rates_alone_and_exports_all(client):
    uri = client.uri("hyp.txt")
    configure(client, hide_others=True, pass_mark=100)
    assert await messages(client) == []
    assert "Review" not in await client.hover("hyp.txt", 4, 5)
    await client.execute("hypref.markSegmentReviewed", uri=uri, position=position(4, 0))
    assert (await rows(client))["Scorecard"] == "PASS 0.0 for 1,000 words"
    await client.execute("hypref.exportScorecard", uri=uri, target=client.uri("card"), format="text")
    assert "FAIL: 277.78 " in (client.folder / "card").read_text("utf-8")

    configure(client, hide_others=False, pass_mark=100)
    assert await messages(client) == [
        "Reviewed, nothing wrong by second",
        "Accuracy/Mistranslation, major by first",
    ]
    assert (await rows(client))["Scorecard"] == "FAIL 277.8 for 1,000 words"
    assert (await rows(client, "scorecard"))["Source words reviewed"] == "9"
    assert await rows(client, "scorecard", "categories") == {"Mistranslation": "1 major"}
    assert (await rows(client, "scorecard", "raters", "first"))["Per segment"] == "5.00"
    assert (await rows(client, "scorecard", "agreement"))["Span F1"] == "0.00"
    assert list(await rows(client, "scorecard", "segments")) == ["5: penalty 2.5"]


async def test_in_esa_a_segment_waits_for_its_score(client):
    configure(client, mode="esa")
    here = {"textDocument": {"uri": client.uri("hyp.txt")}, "position": position(3, 0), "by": "unreviewed"}
    await client.act("hyp.txt", FOOD, "Annotate: Unspecified, minor")
    assert (await client.request("hypref/next", here))["range"]["start"]["line"] == 4
    await client.act("hyp.txt", FOOD, "Score the segment: 65")
    assert (await client.request("hypref/next", here))["range"]["start"]["line"] == 5
    for wrong in (101, -1, "50", True, 10**400):
        where = {"uri": client.uri("hyp.txt"), "position": position(4, 0)}
        assert "from 0 to 100" in await client.refusal("hypref.scoreSegment", score=wrong, **where)
    assert run_json(client.folder, "annotations", "summary", "hyp.txt")["score"] == 65


async def test_a_typology_of_ones_own_is_what_is_offered(client):
    configure(client, typology=["Brand/Tone"])
    titles = [each["title"] for each in await client.actions("hyp.txt", FOOD) if "Annotate" in each["title"]]
    assert titles == [f"Annotate: Brand/Tone, {severity}" for severity in ("minor", "major", "critical")]


async def test_a_mark_in_the_source_follows_its_words(client):
    client.open("src.txt")
    await client.act("src.txt", HEUTE, "Annotate hyp.txt: Accuracy/Omission, minor")
    client.type("src.txt", 0, 0, "😀 ")
    [mark] = (await client.request("hypref/annotations", {"uri": client.uri("hyp.txt"), "inSource": True}))[
        "annotations"
    ]
    assert mark["source"] == {"uri": client.uri("src.txt"), "range": area(0, 30, 0, 35), "text": "heute"}
    assert (await messages(client))[0] == "Accuracy/Omission, minor at “heute” in the source by second"
    across = {
        "uri": client.uri("hyp.txt"),
        "range": area(0, 3, 1, 2),
        "category": "Other",
        "severity": "minor",
    }
    assert "one segment" in await client.refusal("hypref.annotate", inSource=True, **across)


async def test_a_range_in_a_catalogues_own_source_marks_that(client):
    write_files(client.folder, {"de.po": 'msgid "Save all files"\nmsgstr "Dateien speichern"\n'})
    client.open("de.po")
    mark = await client.annotate("de.po", area(0, 12, 0, 15), "Accuracy/Omission")
    assert (mark["source"]["text"], mark["source"]["range"]) == ("all", area(0, 12, 0, 15))


async def test_a_changed_error_is_confirmed_by_a_code_action(client):
    client.type("hyp.txt", 4, 4, "dining", end=8)
    assert await messages(client) == ["Accuracy/Mistranslation, major (changed): “food”"]
    await client.act("hyp.txt", FOOD, "Confirm as fixed")
    assert await messages(client) == ["Accuracy/Mistranslation, major (fixed): “food”"]
    assert "verified" not in listed(client.folder)[0]  # the correction has not been saved
