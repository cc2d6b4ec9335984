"""The links of words by meaning in the hover, go to definition and the table: from made-up answers."""

import json

import pytest

from tests.support.known_answers import remember_file, remember_line
from tests.support.lsp import area, position
from tests.support.made_up_answers import neighbours, scorer_for
from tests.support.sentences import text

GERMAN = neighbours(heute="today", fährt="leaves", die="the", fähre="ferry", auto="car")
SOURCE = "The car ferry leaves today."
COVERAGE = "metrics = ['coverage']\n"


async def opened(serve, draft, source=SOURCE, answer=GERMAN, **files):
    remember_line(scorer_for("coverage"), answer, draft, source)
    others = {f"{name}.txt": text for name, text in files.items() if name != "settings"}
    settings = files.get("settings", COVERAGE)
    client = await serve({"hyp.txt": draft, "src.txt": source, "hypref.toml": settings} | others)
    client.open("hyp.txt")
    await client.scores("hyp.txt")
    await client.wait(lambda: client.status("hyp.txt")["pending"] == [])
    return client


async def said(client, column):
    return " ".join((await client.hover("hyp.txt", 0, column)).split())


@pytest.mark.parametrize("files", [{}, {"ref": "Heute geht das Schiff."}])
async def test_the_hover_speaks_of_the_word_at_the_pointer_within_quotes_or_a_compound(serve, files):
    draft = "„Heute“ fährt die Auto-Fähre."
    client = await opened(serve, draft, **files)
    for word, rendered in [("Heute", "today"), ("Auto", "car"), ("Fähre", "ferry")]:
        hover = await said(client, draft.index(word) + 1)
        assert f"renders “{rendered}”" in hover
        assert files or f"Word “{word}”" in hover


@pytest.mark.parametrize("has_reference", [False, True])
async def test_the_hover_on_a_very_long_line_says_what_the_word_renders(serve, has_reference):
    filler = " ".join(f"{number:040}" for number in range(320))
    draft, files = f"Heute fährt die Fähre. {filler}", {"ref": f"Heute geht das Schiff. {filler}"}
    client = await opened(serve, draft, f"See {filler} {SOURCE}", **files if has_reference else {})
    hover = await said(client, draft.index("Fähre"))
    assert "renders “ferry”" in hover
    assert SOURCE in hover
    assert ("WER" in hover) == has_reference


async def test_the_tree_against_the_source_has_whole_words_of_a_script_without_spaces(serve):
    def answer(query):
        sides = [([0, 2, 2, 4, 4, 6], [2, 0, 1]), ([0, 5, 6, 12, 13, 18], [1, 2, 0])]
        texts = [{"spans": at, "nearest": to, "cosines": [0.9] * 3, "blocks": [0]} for at, to in sides]
        return neighbours()(query) | {"texts": texts}

    hover = await said(await opened(serve, "今天渡轮出发", "Ferry leaves today", answer), 0)
    assert "3 今天" in hover
    assert "1–2 渡轮出发" in hover


async def test_links_lead_to_the_source_that_coverage_has_read(serve):
    settings, other = COVERAGE + "coverage.source = 'own.txt'", "Le bac part aujourd'hui."
    client = await opened(serve, "Heute fährt die Fähre.", src=other, own=SOURCE, settings=settings)
    assert f"Source {SOURCE}" in await said(client, 17)
    there = await client.at("textDocument/definition", "hyp.txt", 0, 17)
    assert there == [{"uri": client.uri("own.txt"), "range": area(0, 8, 0, 13)}]
    client.open("own.txt")
    back = await client.at("textDocument/definition", "own.txt", 0, 9)
    assert back == [{"uri": client.uri("hyp.txt"), "range": area(0, 16, 0, 21)}]
    table = {"uri": client.uri("hyp.txt")}  # its column of sources has other words at those places
    (key,) = (await client.request("hypref/tableOrder", table))["keys"]
    assert await client.request("hypref/tableLinks", table | {"key": key, "offset": 17}) is None


async def test_a_paraphrase_that_moved_is_shown_if_only_pef_links_by_meaning(serve):
    draft, reference = "around midday boat departs", "ferry leaves at noon"
    synonyms = neighbours(boat="ferry", departs="leaves", midday="noon", around="at")
    remember_line(scorer_for("pef", pef={"link": "meaning"}), synonyms, draft, reference=reference)
    client = await serve({"hyp.txt": draft, "ref.txt": reference, "hypref.toml": "pef.link = 'meaning'"})
    client.open("hyp.txt")
    assert len(await client.diagnostics("hyp.txt", "reordering")) == 1
    hover = await said(client, 0)
    assert "4/4 linked, 1 moved" in hover
    assert "PEF: linked by meaning to “at”" in hover


async def test_without_a_reference_no_line_has_edits_to_cost_or_to_save(serve):
    remember_line(scorer_for("coverage"), GERMAN, "Die Fähre", SOURCE)
    rule = "[[pair]]\nhypothesis = 'hyp.txt'\nsource = 'src.txt'\nbaseline = 'old.txt'"
    client = await opened(serve, "Heute fährt die Fähre.", old="Die Fähre", settings=COVERAGE + rule)
    (hint,) = await client.hints("hyp.txt")
    assert hint["label"].startswith("Coverage 89% (+")
    where = client.document("hyp.txt") | {"position": position(0, 0)}
    assert await client.request("hypref/next", where | {"by": "cost"}) is None
    rows = await client.tree("hyp.txt", "baseline")
    assert [row["label"] for row in rows] == ["Why"]


@pytest.mark.parametrize(("name", "setting"), [("src.txt", ""), ("own.txt", "coverage.source = 'own.txt'")])
async def test_a_line_is_judged_again_when_a_nearby_source_is_edited(serve, name, setting):
    drafts = ["Die Fähre fährt heute.", "", "Die Fähre fährt."]
    before, after = (["The ferry leaves now.", "", f"The ferry leaves{end}."] for end in ("", " today"))
    for sources in before, after:
        remember_file(scorer_for("coverage"), GERMAN, drafts, sources)
    files = {"hyp.txt": drafts, "src.txt": ["Un.", "", "Deux."], name: before}
    client = await serve(
        {each: text(lines) for each, lines in files.items()} | {"hypref.toml": COVERAGE + setting}
    )
    client.open("hyp.txt")
    client.open(name)
    assert await client.diagnostics("hyp.txt", "mismatch") == []
    client.type(name, 2, 16, " today")
    (found,) = await client.diagnostics("hyp.txt", "mismatch")
    assert found["range"]["start"]["line"] == 0
    assert "the source 2 segments below: “The ferry leaves today.”" in found["message"]


async def test_a_line_is_judged_again_when_a_plural_form_nearby_gets_another_source(serve):
    draft, own = "Die Fähre fährt heute.", "The ferry leaves now."
    one, other = "The ferry leaves today.", "{{count}} ferries"
    for form, source in ("Fähre", one), ("{{count}} Fähre", other):
        remember_file(scorer_for("coverage"), GERMAN, [draft, form], [own, source])
    locales = {
        "locales/de.json": {"news": draft, "ferry_one": "Fähre"},
        "locales/en.json": {"news": own, "ferry_one": one, "ferry_other": other},
    }
    files = {name: json.dumps(keys, indent=0, ensure_ascii=False) for name, keys in locales.items()}
    client = await serve(files | {"hypref.toml": COVERAGE})
    client.open("locales/de.json")

    async def slipped():
        return ["1 segment below" in each["message"] for each in await client.diagnostics("locales/de.json")]

    assert any(await slipped())
    client.type("locales/de.json", 2, len('"ferry_one": "'), "{{count}} ")
    assert not any(await slipped())


async def test_a_file_of_sources_is_taken_or_left_out_as_the_pair_comes_to_fit_it(serve):
    files = {"hyp.txt": "Ja\n", "src.txt": "Oui\n", "own.txt": "Yes\nNo\n"}
    settings = COVERAGE + "coverage.source = 'own.txt'"
    for sources in ["Oui"], ["Yes", "No"], ["Oui", "Non", "Si"]:
        remember_file(scorer_for("coverage"), GERMAN, ["Ja", "Nein", "Doch"][: len(sources)], sources)
    client = await serve(files | {"hypref.toml": settings})
    client.open("hyp.txt")
    client.open("src.txt")

    async def after_adding(line, draft, source):
        client.type("hyp.txt", line, 0, draft)
        client.type("src.txt", line, 0, source)
        return " ".join((await client.scores("hyp.txt"))["notices"])

    assert "has 2 lines for 1 segment" in str((await client.scores("hyp.txt"))["notices"])
    assert "own.txt" not in await after_adding(1, "Nein\n", "Non\n")
    assert "Source Yes" in await said(client, 0)
    assert "has 2 lines for 3 segments" in await after_adding(2, "Doch\n", "Si\n")
