import random

import pytest

import hypref
from hypref.options import build_options
from hypref.scorer import Scorer, choose_setup
from hypref.segment import Segment
from hypref_server.views.segment.quick_fixes import offer_fixes
from tests.support.lsp import area


async def fixes(client, line, start, end=None):
    """Each title, with the line as that fix leaves it."""
    text = (client.folder / "hyp.txt").read_text("utf-8").split("\n")[line]
    found = {}
    for action in await client.actions("hyp.txt", area(line, start, line, start if end is None else end)):
        for edit in action.get("edit", {}).get("changes", {}).get(client.uri("hyp.txt"), []):
            first, last = (edit["range"][side]["character"] for side in ("start", "end"))
            found[action["title"]] = text[:first] + edit["newText"] + text[last:]
    return found


async def open_pair(serve, hypothesis, reference, **files):
    capabilities = {"general": {"positionEncodings": ["utf-32"]}}
    client = await serve({"hyp.txt": hypothesis, "ref.txt": reference} | files, capabilities=capabilities)
    client.open("hyp.txt")
    return client


async def test_the_title_gives_the_change_that_the_fix_brings(serve):
    before, reference = "In winter it drives only twice a day.", "In winter it runs only twice a week."
    client = await open_pair(serve, before, reference)
    after = before.replace("drives", "runs")
    gain = (
        hypref.explain(after, reference).scores["bleu"].score
        - hypref.explain(before, reference).scores["bleu"].score
    )
    assert await fixes(client, 0, 15) == {
        f"Use the reference's “runs” for “drives” (WER −12, BLEU +{gain:.1f})": after
    }
    assert await fixes(client, 0, 1) == {}


CASES = [
    ("we «» sail today", "we all sail today", "Add the", "we all sail today"),
    ("«»sail today", "we sail today", "Add the", "we sail today"),
    ("we sail«»", "we sail today", "Add the", "we sail today"),
    ("we «»really sail", "we sail", "Remove", "we sail"),
    ("«»so we sail", "we sail", "Remove", "we sail"),
    ("«»", "we sail", "Add the", "we sail"),
    ("😀 we «»row 😀", "😀 we sail 😀", "Use the", "😀 we sail 😀"),
    (
        "a «big» red boat here",
        "a small blue ship here",
        "Use the reference's “small” for",
        "a small red boat here",
    ),
    ("船六点«»开，别迟到了", "船六点出发，别迟到了", "Use the", "船六点出发，别迟到了"),
    (
        "«»In strong winds the deck stays closed.",
        "The deck stays closed in strong winds.",
        "Move",
        "The deck stays closed in strong winds.",
    ),
    (
        "They serve «»until five hot soup and cakes.",
        "They serve hot soup and cake until five.",
        "Move",
        "They serve hot soup and cakes until five.",
    ),
    ("我们坐船去小岛«»明天早上。", "明天早上我们坐船去小岛。", "Move", "明天早上我们坐船去小岛。"),
]


@pytest.mark.parametrize(("marked", "reference", "title", "fixed"), CASES)
def test_a_fix_leaves_well_formed_text(marked, reference, title, fixed):
    text = marked.replace("«", "").replace("»", "").replace("  ", " ")
    offers = offers_for(text, reference, marked.index("«"), marked.index("»") - 1)
    assert next(fix.text for fix in offers if fix.title.startswith(title)) == fixed


def offers_for(text, reference, start, end, **options):
    chosen = build_options(options)
    return offer_fixes(
        Scorer(chosen, choose_setup(chosen, [reference], "1")), Segment(text, [reference]), start, end
    )


def test_any_selection_keeps_words_whole_and_apart():
    generator, words = random.Random(3), ["a", "bb", "cc", "dd", "e", "ff"]
    offered = 0
    for _ in range(400):
        text, reference = (" ".join(generator.choices(words, k=generator.randint(1, 7))) for _ in range(2))
        start, end = sorted(generator.randint(0, len(text)) for _ in range(2))
        for fix in offers_for(text, reference, start, end):
            offered += 1
            assert fix.text == " ".join(fix.text.split()), (text, reference, start, end)
            assert set(fix.text.split()) <= set(words), (text, reference, start, end)
            if fix.title.startswith("Move"):
                assert sorted(fix.text.split()) == sorted(text.split())
    assert offered > 300


def test_a_move_never_loses_what_normalising_hides():
    offers = offers_for(
        "at dawn, we take the boat", "we take the boat at dawn", 0, 0, normalize=("punctuation",)
    )
    assert all("," in fix.text for fix in offers if fix.title.startswith("Move"))
    assert offers


async def test_a_selection_of_the_whole_file_fixes_one_line_only(serve):
    client = await open_pair(serve, "we row\nthey row\n", "we sail\nthey sail\n")
    edits = [
        action["edit"] for action in await client.actions("hyp.txt", area(0, 0, 2, 0)) if "edit" in action
    ]
    assert {
        edit["range"]["end"]["line"] for each in edits for edit in each["changes"][client.uri("hyp.txt")]
    } == {0}


def test_the_title_counts_the_peers_on_both_sides_of_the_change():
    text, reference = "The boat quits the port at noon.", "The ferry leaves the harbour at noon."
    peers = ["The boat leaves the port at noon.", "At noon the boat leaves the port."]
    options = build_options({"metrics": ("learned",)})
    scorer = Scorer(options, choose_setup(options, [reference], "1", len(peers)))
    fix = offer_fixes(scorer, Segment(text, [reference], peers=peers), 9, 14)[0]
    before, after = (
        hypref.explain(each, reference, "learned", peers=peers).scores["learned"].score
        for each in (text, fix.text)
    )
    assert f"(Learned {after - before:+.2f})".replace("-", "−") in fix.title
