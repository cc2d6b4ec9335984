"""Accepting and rejecting suggestions and findings, through the server."""

import json

import pytest

from hypref_server.annotations.mqm import UNSPECIFIED, fitted_category
from hypref_server.codes import CODES
from hypref_server.project.settings.review import ReviewSettings
from tests.annotations.commands import annotations, listed
from tests.annotations.drafts import DRAFT, REFERENCE, desk_of, text_of
from tests.support.corpora import write_files
from tests.support.lsp import area, position

JUDGE = json.dumps(
    [
        {"segment": 1, "errors": [{"span": "drives", "severity": "minor", "confidence": 0.3}]},
        {"segment": 4, "errors": [{"span": "hold", "severity": "minor", "category": "word choice"}]},
        {"segment": 5, "errors": [{"span": "food wagon", "severity": "major", "confidence": 0.9}]},
    ]
)
FILES = {"hyp.txt": text_of(DRAFT), "ref.txt": text_of(REFERENCE), "judge.json": JUDGE}


async def with_suggestions(serve, files=FILES):
    client = await serve(files)
    client.open("hyp.txt")
    await client.scores("hyp.txt")
    answer = await client.execute(
        "hypref.importAnnotations", uri=client.uri("hyp.txt"), file=client.uri("judge.json")
    )
    assert answer["summary"][0] == "Imported 3 suggestions."
    return client


async def steps(client):
    asked, found = client.document("hyp.txt") | {"position": position(0, 0), "by": "confidence"}, []
    while step := await client.request(
        "hypref/next", asked | {"after": found[-1]["after"] if found else None}
    ):
        found.append(step)
    return found


async def test_suggestions_are_stepped_through_accepted_and_rejected(serve):
    client = await with_suggestions(serve)
    uri, (first, second, third) = client.uri("hyp.txt"), await steps(client)
    assert [step["range"]["start"]["line"] for step in (first, second, third)] == [4, 3, 0]
    assert first["message"] == "1 of 3. judge suggests (90%): Unspecified, major: “food wagon”"
    assert [row["label"] for row in await client.tree("hyp.txt", "suggestions")] == [
        "5: Unspecified",
        "4: Other",
        "1: Unspecified",
    ]
    assert len(await client.diagnostics("hyp.txt", "suggestion")) == 3

    client.type("hyp.txt", 4, 0, "Well: ")
    accepted = await client.execute("hypref.acceptSuggestion", uri=uri, position=position(4, 12))
    assert (accepted["range"], accepted["state"]) == (area(4, 10, 4, 20), "open")
    assert "annotated already" in await client.refusal(
        "hypref.acceptSuggestion", uri=uri, position=position(4, 12)
    )
    await client.act("hyp.txt", area(3, 8, 3, 8), "Reject suggestion")
    client.type("hyp.txt", 0, DRAFT[0].index("drives"), "leaves", DRAFT[0].index(" ten"))
    assert await steps(client) == []
    again = await client.execute("hypref.importAnnotations", uri=uri, file=client.uri("judge.json"))
    assert again["summary"][0].startswith("Imported 0 suggestions")
    await client.execute("hypref.restoreSuggestion", uri=uri, id=second["id"])
    assert [step["id"] for step in await steps(client)] == [second["id"]]


async def test_likely_errors_are_among_the_steps_until_they_are_marked(serve):
    client = await with_suggestions(serve, FILES | {"hypref.toml": "likely-error.share = 0.1\n"})
    found = await steps(client)
    likely = [step for step in found if "Likely error" in step["message"]]
    assert likely
    assert [step["after"][0] for step in found] == sorted(step["after"][0] for step in found)
    which = {"uri": client.uri("hyp.txt"), "id": likely[0]["id"], "position": likely[0]["range"]["start"]}
    assert (await client.execute("hypref.acceptSuggestion", **which))["comment"] == ""
    assert len(await steps(client)) == len(found) - 1


@pytest.mark.parametrize(
    ("typology", "category"), [("", "Accuracy/Mistranslation"), ('typology = ["Meaning", "Tone"]', "Meaning")]
)
async def test_a_finding_becomes_an_annotation_once(serve, typology, category):
    files = {"hyp.txt": "We leave at 17 sharp.\n", "src.txt": "Wir fahren um 19 Uhr.\n"}
    client = await serve(files | {"hypref.toml": f"[review]\n{typology}\n"})
    client.open("hyp.txt")
    await client.scores("hyp.txt")
    here = {"uri": client.uri("hyp.txt"), "position": position(0, 0)}
    made = await client.execute("hypref.acceptSuggestion", **here)
    assert (made["text"], made["category"], "19" in made["comment"]) == ("17", category, True)
    assert made["severity"] == "major"
    assert "no suggestion or finding" in await client.refusal("hypref.acceptSuggestion", **here)
    assert await client.diagnostics("hyp.txt", "number")  # the fault is still there


def test_two_raters_who_accept_one_suggestion_are_merged_as_two(tmp_path):
    for rater in ("a", "b"):
        write_files(tmp_path / rater, FILES)
        annotations(tmp_path / rater, "import", "hyp.txt", "judge.json")
        review = desk_of(tmp_path / rater, rater).review
        review.accept(review.suggestions()[0].id)
    result = annotations(tmp_path / "a", "import", "hyp.txt", tmp_path / "b/hyp.txt.annotations.jsonl")
    assert (result.stderr, sorted(each["rater"] for each in listed(tmp_path / "a"))) == ("", ["a", "b"])


@pytest.mark.parametrize(
    ("category", "typology", "fitted"),
    [
        ("accuracy/untranslated text", (), "Accuracy/Untranslated"),
        ("Linguistic conventions/Grammar", (), "Fluency/Grammar"),
        ("terminology/inappropriate for context", (), "Terminology"),
        ("locale convention/date", (), "Locale convention"),
        ("Design/Markup", (), "Other"),
        ("Design/Markup", ("Accuracy", "Tags"), "Tags"),
        ("Accuracy/Omission", ("Language", "Accuracy"), "Accuracy"),
        ("omission", ("Language", "Accuracy"), "Accuracy"),
        ("Accuracy/Omission", ("Accuracy", "Content/Missing text"), "Content/Missing text"),
        ("Fluency/Grammar", ("Language", "Accuracy"), "Language"),
        ("Fluency/Grammar", ("Sinn", "Stil"), UNSPECIFIED),
        ("source issue", ("Accuracy",), "Source error"),
    ],
)
def test_a_category_is_fitted_to_the_typology(category, typology, fitted):
    assert fitted_category(category, ReviewSettings(typology)) == fitted


def test_every_check_declares_its_category():
    assert [
        name for name, code in CODES.items() if (code.check or code.file_check) and code.category == "Other"
    ] == ["score"]
