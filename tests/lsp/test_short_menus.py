"""Annotating in Helix, whose menu of code actions shows ten rows and cannot be searched."""

import pytest

from hypref_server.annotations.mqm import CATEGORIES
from tests.support.lsp import area

FILES = {"hyp.txt": "we sail\n", "ref.txt": "we row\n", "src.txt": "wir rudern\n"}
SAIL = area(0, 3, 0, 7)


async def titles(client, name="hyp.txt"):
    return [each["title"] for each in await client.actions(name, SAIL) if "command" in each]


@pytest.mark.parametrize(
    ("category", "severity"), [("Fluency/Grammar", "major"), ("Source error", "neutral")]
)
async def test_a_severity_marks_the_error_and_the_next_menu_has_the_categories(serve, category, severity):
    client = await serve(FILES, name="helix")
    client.open("hyp.txt")
    assert len(await client.actions("hyp.txt", SAIL)) <= 8
    await client.act("hyp.txt", SAIL, "Annotate: major")
    assert len(await titles(client)) == len(CATEGORIES) + 1
    await client.act("hyp.txt", SAIL, f"Category: {category}")
    [mark] = (await client.annotations("hyp.txt"))["annotations"]
    assert (mark["text"], mark["category"], mark["severity"]) == ("sail", category, severity)
    assert len(await titles(client)) <= 10


async def test_the_source_is_offered_only_what_can_be_marked_there(serve):
    client = await serve(FILES, name="helix")
    client.open("hyp.txt")
    client.open("src.txt")
    assert [title.partition(": ")[2] for title in await titles(client, "src.txt")] == [
        *(f"Accuracy/Omission, {severity}" for severity in ("minor", "major", "critical")),
        "Source error, neutral",
    ]
