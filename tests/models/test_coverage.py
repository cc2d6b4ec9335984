"""Links by meaning with the small encoder: in Python, in the terminal and behind a real server."""

import pytest

import hypref
from hypref.metrics.linking import SMALL_MODEL
from hypref_server.checks.coverage import check_coverage, source_links
from tests.support.corpora import write_files
from tests.support.linked_lines import linked_lines, with_nearby
from tests.support.lsp import area
from tests.support.sentences import text
from tests.support.terminal import run

SOURCES = [
    "Tomorrow the children will visit the museum.",
    "The ferry leaves at noon, although the weather forecast warns of heavy storms, and arrives at night.",
    "Please send the signed contract to our office before the end of the month.",
]
DRAFTS = [
    "Die Kinder besuchen morgen das Museum.",
    "Die Fähre legt mittags ab und kommt nachts an.",
    "Meine Großmutter backt jeden Sonntag einen Apfelkuchen mit Sahne und Nüssen.",
]
FILES = {
    "hyp.txt": text(DRAFTS),
    "source.txt": text(SOURCES),
    "hypref.toml": f"metrics = ['coverage']\ncoverage.model = '{SMALL_MODEL}'\n",
}


def links(draft, source):
    options = {"model": SMALL_MODEL, "source": source}
    return hypref.explain(draft, None, "coverage", coverage=options).details["coverage"]


def rendered(found, offset):
    return [found.source[start:end] for start, end in found.rendered(offset)]


def test_a_paragraph_is_linked_to_its_end_and_odd_text_does_no_harm():
    filler = "Der Zug Nummer {} hat heute Verspätung. ", "Train number {} is late today. "
    draft, source = ("".join(map(each.format, range(80))) for each in filler)
    found = links(draft + DRAFTS[0], source + SOURCES[0])
    assert rendered(found, len(draft) + DRAFTS[0].index("Kinder")) == ["children"]
    assert rendered(links("孩子们明天参观博物馆。", SOURCES[0]), 8) == ["museum"]
    drafts, sources = ["", "\u200b", "a </s> \ud83d", "x" * 900], ["Yes", "No", "a <mask>", "\u200b"]
    scores = hypref.score(drafts, None, "coverage", coverage={"model": SMALL_MODEL, "source": sources})
    assert [line.scores["coverage"].source for line in scores.lines][:2] == [0, 0]


def test_a_clause_that_is_dropped_from_a_long_paragraph_is_found_and_placed():
    others = [
        (
            "Der Ausschuss hat den Haushalt am Montag gebilligt.",
            "The committee approved the budget on Monday.",
        ),
        ("Die Arbeiten an der neuen Brücke beginnen im Mai.", "Work on the new bridge will begin in May."),
        (
            "Die Anwohner können im Rathaus Fragen stellen.",
            "The residents can ask questions at the town hall.",
        ),
        ("Bei schweren Stürmen bleibt der Hafen geschlossen.", "In heavy storms the harbour stays closed."),
        ("Das Schwimmbad bleibt bis Oktober geöffnet.", "The swimming pool will stay open until October."),
        ("Die Steuern werden in diesem Jahr nicht steigen.", "Taxes will not rise this year."),
        (
            "Die Polizei bekommt sechs neue Autos und ein Boot.",
            "The police will get six new cars and a boat.",
        ),
        ("Das Parken im Zentrum wird bald teurer.", "Parking in the centre will soon cost more."),
        (
            "Die Schulen erhalten mehr Lehrer und mehr Bücher.",
            "The schools will receive more teachers and books.",
        ),
        ("Die Bibliothek bekommt im Herbst ein neues Dach.", "The library will get a new roof in autumn."),
        ("Die Opposition hält den Plan für viel zu teuer.", "The opposition finds the plan far too costly."),
        ("Die nächste Sitzung findet im Juni statt.", "The next meeting will take place in June."),
        ("Der Bürgermeister dankte allen Mitgliedern.", "The mayor thanked all the members."),
    ]
    sentences = [*others[:7], (DRAFTS[1], SOURCES[1]), *others[7:]]
    (line,) = linked_lines([map(" ".join, zip(*sentences, strict=True))], SMALL_MODEL)
    assert len(source_links(line).blocks[0]) > 5
    (found,) = check_coverage(line)
    assert "the weather forecast warns of heavy storms" in found.subject
    assert line.segment.hypothesis[found.start : found.end] in DRAFTS[1].split()


def test_lines_that_say_nearly_the_same_are_found_once_they_have_changed_places():
    sources = [f"Press the green button to {verb} the selected file." for verb in ("open", "delete", "print")]
    verbs = "öffnen", "drucken", "löschen"
    drafts = [f"Drücken Sie den grünen Knopf, um die gewählte Datei zu {verb}." for verb in verbs]
    pairs = list(zip(drafts, sources, strict=True))
    assert not any(list(check_coverage(line)) for line in linked_lines(pairs, SMALL_MODEL))
    lines = linked_lines(with_nearby(pairs), SMALL_MODEL)
    assert [[each.message for each in check_coverage(line)] for line in lines] == [
        [],
        [f"This seems to translate the source 1 segment below: “{sources[2]}”"],
        [f"This seems to translate the source 1 segment above: “{sources[1]}”"],
    ]


def test_a_rival_that_is_new_or_long_has_the_cosine_that_it_has_as_a_source():
    draft, rivals = DRAFTS[2], ["The pupils go to a gallery on Friday.", " ".join(SOURCES * 4)]
    (line,) = linked_lines([(draft, SOURCES[2], tuple(enumerate(rivals, start=1)))], SMALL_MODEL)
    as_sources = linked_lines([(draft, rival) for rival in rivals], SMALL_MODEL)
    assert [rival.cosine for rival in source_links(line).rivals] == pytest.approx(
        [source_links(each).cosine for each in as_sources], abs=0.002
    )


def test_a_paraphrased_clause_that_moved_is_seen():
    pair = (
        "Since it was raining heavily, we remained indoors.",
        "We stayed inside because the rain was strong.",
    )
    exact, by_meaning = (
        hypref.explain(*pair, "pef", pef={"link": link, "model": SMALL_MODEL}).scores["pef"]
        for link in ("exact", "meaning")
    )
    assert len(by_meaning.permutation) >= len(exact.permutation) + 3
    assert by_meaning.moved
    assert by_meaning.score < 0.8


async def test_findings_and_links_reach_the_editor_and_then_the_terminal(serve):
    client = await serve(FILES)
    client.open("hyp.txt")
    await client.scores("hyp.txt")
    await client.wait(lambda: client.status("hyp.txt")["pending"] == [])
    await client.scores("hyp.txt")
    (omission,), (mismatch,) = [
        await client.diagnostics("hyp.txt", code) for code in ("omission", "mismatch")
    ]
    assert (omission["range"]["start"]["line"], mismatch["range"]["start"]["line"]) == (1, 2)
    assert "the weather forecast warns of heavy storms" in omission["message"]
    assert "renders “children”" in await client.hover("hyp.txt", 0, 5)
    (there,) = await client.at("textDocument/definition", "hyp.txt", 0, 5)
    assert there == {"uri": client.uri("source.txt"), "range": area(0, 13, 0, 21)}
    client.open("source.txt")
    (back,) = await client.at("textDocument/definition", "source.txt", 0, 14)
    assert back == {"uri": client.uri("hyp.txt"), "range": area(0, 4, 0, 10)}
    tree = run(client.folder, "explain", "hyp.txt", "--line", "1").stdout
    assert "swapped" in tree
    assert "swapped −" not in tree  # against the source it costs nothing

    marks = run(client.folder, "check", "hyp.txt", "--set", "likely-error.share=0.1").stdout
    assert "[omission]" in marks
    assert "[likely-error]" in marks
    first, *others = run(client.folder, "align", "hyp.txt", "-s", "source.txt").stdout.splitlines()
    assert {"0-3", "2-1", "6-5"} <= set(first.split())
    assert len(others) == 2


def test_lrscore_makes_the_alignments_that_align_prints(tmp_path):
    reference = "Morgen besuchen die Kinder das Museum."
    write_files(tmp_path, {"both.txt": text([DRAFTS[0], reference]), "src.txt": text(SOURCES[:1] * 2)})
    printed = run(tmp_path, "align", "both.txt", "-s", "src.txt", "--set", f"coverage.model={SMALL_MODEL}")
    given = dict(
        zip(["hypothesis-alignment", "reference-alignment"], printed.stdout.splitlines(), strict=True)
    )
    made, read = (
        hypref.explain(DRAFTS[0], reference, "lrscore", lrscore=own | {"source": SOURCES[0]}).scores[
            "lrscore"
        ]
        for own in ({"model": SMALL_MODEL}, given)
    )
    assert made.reordering == pytest.approx(read.reordering)
    assert 0 < made.reordering < 1
