"""The table view's requests, with a real server."""

import json

import pytest
from PIL import Image

from tests.support.lsp import area

FILES = {
    "src.txt": "Die Fähre geht um 6.\nHeute rudern wir heim.\nBitte bleiben Sie am Weg.\n",
    "ref.txt": "The ferry leaves at 6.\nToday we row back home.\nPlease keep to the paths.\n",
    "hyp.new.txt": "The 😀 ferry leaves at 7.\nWe row back home today.\nPlease keep to the paths.\n",
    "hyp.old.txt": "The boat leaves at 6.\nToday we row back home.\nStay on the ways.\n",
    "domains.tsv": "domain\ntravel\nsport\ntravel\n",
}
RECORDS = [
    {"hyp": "we sail", "ref": "we row secretly", "topic": "sea"},
    {"hyp": "we walk", "ref": "we walk", "topic": "land"},
]


class Table:
    def __init__(self, client, name):
        self.client, self.name = client, name
        client.open(name)

    async def ask(self, question, **params):
        return await self.client.request(
            f"hypref/table{question}", {"uri": self.client.uri(self.name), **params}
        )

    async def keys(self, **arrangement):
        return (await self.ask("Order", **arrangement))["keys"]

    async def numbers(self, **arrangement):
        return [
            row["number"] for row in (await self.ask("Rows", keys=await self.keys(**arrangement)))["rows"]
        ]


def marked(text, name):
    units, offsets = text["text"].encode("utf-16-le"), text["marks"][name]
    return [
        units[2 * a : 2 * b].decode("utf-16-le") for a, b in zip(offsets[::2], offsets[1::2], strict=True)
    ]


async def test_a_row_has_its_texts_marks_scores_and_explanation(serve):
    table = Table(client := await serve(FILES), "hyp.new.txt")
    keys = await table.keys()
    (where,) = (await table.ask("Ranges", key=keys[0], spans=[[7, 12]]))["spans"]
    assert (where["text"], where["range"]) == ("ferry", area(0, 7, 0, 12))
    assert await table.ask("Cell", range=where["range"]) == {"key": keys[0], "span": [7, 12]}
    assert await table.ask("Cell", range=area(3, 0, 3, 0)) == {"key": keys[2], "span": [0, 0]}
    await client.annotate(table.name, where["range"])

    answer = await table.ask("Rows", keys=keys, outputs=[client.uri("hyp.old.txt"), client.uri("lost.txt")])
    assert [each["label"] for each in answer["texts"]] == ["Source", "Draft", "Reference", "hyp.old.txt"]
    assert "lost.txt" in answer["notices"][0]
    _, draft, reference, other = answer["rows"][0]["texts"]
    assert (marked(draft, "own"), marked(reference, "wanted"), marked(other, "own")) == (
        ["😀", "7."],
        ["6."],
        ["boat"],
    )
    assert next((note["tone"], note["span"]) for note in draft["notes"]) == ("annotation", [7, 12])
    assert "Number differs" in [note["title"] for note in draft["notes"]]
    assert answer["rows"][0]["states"] == ["reviewed", "annotated"]
    assert [figure for figure, _ in answer["rows"][2]["scores"]] == ["0.0%", "100.0", "1.000", "1.000"]

    explanation = await table.ask("Explanation", key=keys[1], stretch=[0, 99])
    links = explanation["links"]
    assert [(links["own"][a], links["other"][b]) for a, b, moved in links["links"] if moved] == [
        ("today", "Today")
    ]
    assert explanation["tree"]
    assert "BLEU" in dict(explanation["lines"])


async def test_rows_are_sorted_and_filtered(serve):
    table = Table(client := await serve(FILES), "hyp.new.txt")
    assert await table.numbers(sort="pet") == [2, 1, 3]
    assert await table.numbers(sort="wer", descending=True, text="THE") == [1, 3]
    assert await table.numbers(text="rudern") == [2]
    assert await table.numbers(finding="number") == [1]
    by = str(client.folder / "domains.tsv")
    assert await table.numbers(by=by, group="travel") == [1, 3]
    await client.annotate(table.name, area(1, 0, 1, 2))
    assert await table.numbers(state="unreviewed") == [1, 3]
    choices = await table.ask("Filters", by=by)
    assert ["number", "Number differs", 1] in choices["finding"]
    assert ["annotated", "With open errors", 1] in choices["state"]
    assert choices["group"] == [["travel", "travel", 2], ["sport", "sport", 1]]

    await client.execute("hypref.setSince", uri=client.uri(table.name), opened=True)
    client.type(table.name, 2, 7, "stick", end=11)
    answer = await table.ask("Rows", keys=await table.keys(changed=True, sort="hter"))
    ((_, before, draft, _),) = (row["texts"] for row in answer["rows"])
    assert (marked(before, "gone"), marked(draft, "come")) == (["keep"], ["stick"])


async def test_an_edit_finds_its_row_after_lines_have_moved_and_is_refused_once_that_is_gone(serve):
    table = Table(client := await serve(FILES), "hyp.new.txt")
    typing = {
        "key": (await table.keys())[1],
        "seen": "We row back home today.",
        "typed": "We row home today.",
    }
    client.type(table.name, 0, 0, "A new first line.\n")
    answer = await table.ask("Edit", **typing)
    assert (answer["version"], answer["edits"]) == (2, [{"range": area(2, 7, 2, 12), "newText": ""}])
    client.change(table.name, {"range": area(2, 0, 3, 0), "text": ""})
    assert "no longer in the file" in (await table.ask("Edit", **typing))["refusal"]


async def test_a_blind_review_gives_nothing_of_the_reference_away(serve):
    client = await serve({"records.jsonl": "".join(json.dumps(each) + "\n" for each in RECORDS)})
    table = Table(client, "records.jsonl")
    keys = await table.keys()
    assert await table.numbers(text="secretly") == await table.numbers(by="topic", group="sea") == [1]
    await client.execute("hypref.setBlind", blind=True)
    answers = [
        await table.ask("Rows", keys=keys),
        await table.ask("Explanation", key=keys[0], stretch=[0, 99]),
        await table.ask("Filters", by="ref"),
    ]
    assert "secretly" not in str(answers)
    assert answers[0]["scores"] == []
    assert [row["texts"][0]["marks"] for row in answers[0]["rows"]] == [{"markup": []}] * 2
    assert await table.numbers(text="secretly") == []
    assert await table.numbers(sort="wer") == [1, 2]


async def test_a_key_that_differs_in_every_record_is_not_offered_for_groups(serve):
    records = [each | {"audio_filepath": f"{n}.wav", "room": "hall"} for n, each in enumerate(RECORDS)]
    client = await serve({"records.jsonl": "".join(json.dumps(each) + "\n" for each in records)})
    choices = await Table(client, "records.jsonl").ask("Filters")
    assert [name for name, _ in choices["by"]] == ["topic", "room"]


async def test_a_blind_review_makes_no_groups_of_a_copy_of_the_reference_or_of_a_score(serve):
    records = [each | {"ref_normalized": each["ref"], "wer": 0.5} for each in RECORDS]
    client = await serve({"records.jsonl": "".join(json.dumps(each) + "\n" for each in records)})
    table = Table(client, "records.jsonl")
    assert ["wer", "wer"] in (await table.ask("Filters"))["by"]
    await client.execute("hypref.setBlind", blind=True)
    for by in ("ref_normalized", "wer", "REF"):
        choices = await table.ask("Filters", by=by)
        assert (choices["by"], choices["group"]) == ([["topic", "topic"]], [])
    assert await table.numbers(by="topic", group="sea") == [1]


@pytest.mark.parametrize(
    ("row", "before", "after", "file"),
    [
        (0, "one two", "", "one two and so three four\nfive\n"),
        (1, "three four", " five", "one two three four\nand so five\n"),
    ],
)
async def test_a_resegmented_row_keeps_what_is_typed_until_it_is_left(serve, row, before, after, file):
    files = {"hyp.txt": "one two three four\nfive\n", "ref.txt": "one two\nthree four five\nsix\n"}
    table = Table(client := await serve(files | {"hypref.toml": "resegment = true"}), "hyp.txt")
    await client.scores(table.name)
    key, lines = (await table.keys())[row], files["hyp.txt"].split("\n")
    for letter in " and so":
        answer = await table.ask("Edit", key=key, seen=before + after, typed=before + letter + after)
        before += letter
        for edit in reversed(answer["edits"]):
            start, end = edit["range"]["start"], edit["range"]["end"]
            line = lines[start["line"]]
            lines[start["line"]] = line[: start["character"]] + edit["newText"] + line[end["character"] :]
            client.change(table.name, {"range": edit["range"], "text": edit["newText"]})
        await client.scores(table.name)
        # The page keeps a space that the file lacks only if the text is as the answer has said.
        assert (await table.ask("Rows", keys=[key]))["rows"][0]["texts"][0]["text"] == answer["text"]
    assert "\n".join(lines) == file

    held = await client.scores(table.name, lines=True)
    await table.ask("Ranges", key=key, spans=[])
    assert await client.scores(table.name, lines=True) == held
    await table.ask("Ranges", key=(await table.keys())[2], spans=[])
    left = await client.scores(table.name)
    client.close(table.name)
    client.open(table.name, file)
    assert left["corpus"]["wer"] == (await client.scores(table.name))["corpus"]["wer"]
    assert (left["corpus"]["wer"] != held["corpus"]["wer"]) == (row == 1)


async def test_long_rows_come_in_pieces_and_few_at_a_time(serve):
    long = " ".join(f"The ferry {n} leaves at noon." for n in range(1200))
    table = Table(await serve({"ref.txt": f"{long}\n" * 3, "hyp.txt": f"Now {long}\n" * 3}), "hyp.txt")
    (row,) = (await table.ask("Rows", keys=await table.keys()))["rows"]
    draft, reference = row["texts"]
    assert len(draft["cuts"]) > 50
    assert draft["cuts"] == [cut + 4 for cut in reference["cuts"]]
    links = (await table.ask("Explanation", key=row["key"], stretch=draft["cuts"][40:42]))["links"]
    assert links["own"] == links["other"]
    assert links["links"] == [[0, 0, False]]
    assert links["own"] == [draft["text"][slice(*draft["cuts"][40:42])].strip()]


async def test_a_caption_has_the_image_of_its_id_also_in_a_blind_review(serve, tmp_path):
    (tmp_path / "images").mkdir()
    Image.new("RGB", (8, 8)).save(tmp_path / "images/ferry.png")
    records = [{"id": name, "hyp": "a boat", "ref": "a ferry"} for name in ("ferry", "pier")]
    client = await serve({"captions.jsonl": "".join(json.dumps(each) + "\n" for each in records)})
    table = Table(client, "captions.jsonl")
    await client.execute("hypref.setBlind", blind=True)
    with_one, without = [
        await table.ask("Explanation", key=key, stretch=[0, 6]) for key in await table.keys()
    ]
    assert with_one["image"].startswith("data:image/jpeg")
    assert "image" not in without
