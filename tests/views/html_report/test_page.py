import pytest

from hypref_server.analysis.inputs import Inputs
from hypref_server.analysis.systems import open_systems
from hypref_server.annotations.review import read_review
from hypref_server.files.document import Place
from tests.support.corpora import write_files, write_lines
from tests.support.platforms import WINDOWS
from tests.support.terminal import run, run_json
from tests.views.html_report.reading import lines, texts

REFERENCE = [
    "The ferry leaves the harbour at noon.",
    "We sail tonight and the others follow by train.",
    "Tickets are sold on board.",
    "The harbour office opens early.",
]
OLD = [REFERENCE[0], REFERENCE[1], "You buy tickets there.", REFERENCE[3]]
NEW = [
    "The ferry leaves the port at noon.",
    "The others follow by train and we sail tonight.",
    REFERENCE[2],
    "",
]


@pytest.fixture
def folder(tmp_path):
    write_lines(tmp_path, {"ref.txt": REFERENCE, "hyp.old.txt": OLD, "hyp.new.txt": NEW})
    return tmp_path


def review_of(path):
    (evaluation,) = open_systems([Inputs(str(path))])
    evaluation.work.finish()
    return read_review(evaluation)


def sort_by(page, label):
    page.locator("#columns").get_by_role("button", name=label).first.click()


def test_scores_are_those_of_compare(folder, open_report):
    write_lines(folder, {"ref.txt": REFERENCE * 3, "hyp.old.txt": OLD * 3, "hyp.new.txt": NEW * 3})
    page = open_report("hyp.old.txt", "hyp.new.txt")
    shown = page.inner_text("body")
    bleu = run_json(folder, "compare", "hyp.old.txt", "hyp.new.txt")["systems"][1]["corpus"]["bleu"]
    assert f"−{-bleu['delta']:.1f}\n{bleu['score']:.1f} against {bleu['baseline_score']:.1f}" in shown
    interval = "{:.1f} to {:.1f}".format(*bleu["interval"])
    assert interval in page.text_content("[data-metric=bleu] [data-pick='hyp.new.txt']")
    assert f"p = {bleu['p_value']:.3f}" in shown
    assert bleu["signature"] in shown


def test_differences_findings_and_trees(folder, open_report):
    page = open_report("hyp.new.txt")
    assert texts(page, "#rows tr:first-child .own") == ["port"]
    assert texts(page, "#rows tr:first-child .wanted") == ["harbour"]
    assert texts(page, "#rows tr:first-child .number")[:2] == ["1", "14.3%"]
    assert texts(page, "#rows tr:last-child .tag") == ["Empty"]
    assert not page.locator(".tree").is_visible()
    page.check("#trees")
    assert page.locator(".tree").is_visible()
    assert "The others follow by train5–9" in texts(page, ".tree .leaf")


def test_sorting_and_filtering(folder, open_report):
    page = open_report("hyp.old.txt", "hyp.new.txt")
    sort_by(page, "BLEU")
    assert lines(page) == [4, 2, 1, 3]
    sort_by(page, "BLEU")
    assert lines(page) == [3, 1, 2, 4]
    page.select_option("#outcome", "Lost")
    assert lines(page) == [1, 2, 4]
    page.fill("#search", "HARBOUR")
    assert lines(page) == [1, 4]
    page.select_option("#finding", "Empty")
    assert lines(page) == [4]
    page.fill("#search", "(")
    assert (lines(page), page.locator("#no-rows").is_visible()) == ([], True)
    page.fill("#search", ":3")
    assert lines(page) == [3]


def test_causes_and_bars_lead_to_their_lines(folder, open_report):
    page = open_report("hyp.old.txt", "hyp.new.txt")
    page.fill("#search", "tickets")
    page.get_by_role("button", name="“harbour” → “port”").click()
    assert lines(page) == [1]
    assert texts(page, ".hit") == ["harbour", "harbour", "port"]
    page.get_by_role("button", name="Lines lost").click()
    assert lines(page) == [2, 4, 1]
    page.click("#focus")
    assert lines(page) == [1, 2, 3, 4]

    found = []
    for bar in page.locator(".bar[data-label^=BLEU]:visible").all():
        bar.press("Enter")
        assert f": {len(lines(page))} line" in bar.text_content()
        found += lines(page)
    assert found == [4, 2, 1, 3]

    page.click("#focus")
    page.click("#swap")
    assert texts(page, "dd.output") == OLD
    page.get_by_label("System").select_option("hyp.new.txt")
    assert not page.locator("#causes").is_visible()


def test_the_search_finds_the_labels_of_findings(folder, open_report):
    page = open_report("hyp.new.txt")
    page.fill("#search", "word order DIFFERS")
    assert lines(page) == [2]


def test_each_metric_is_explained(folder, open_report):
    page = open_report("hyp.new.txt")
    assert texts(page, ".meanings dt") == ["WER", "BLEU", "PET combined", "PEF combined"]
    assert "permutation tree" in texts(page, ".meanings dd")[2]


def test_the_advice_to_skip_missing_ids_can_be_followed(tmp_path, open_report):
    def catalog(*messages):
        return "".join(f'msgid "{text}"\nmsgstr "{text.upper()}"\n\n' for text in messages)

    write_files(tmp_path, {"old.po": catalog(*REFERENCE[:3]), "new.po": catalog(*REFERENCE[1:])})
    assert "set missing-ids=skip" in run(tmp_path, "report", "old.po", "-r", "new.po", "-o", "-").stderr
    page = open_report("old.po", "-r", "new.po", "--set", "missing-ids=skip")
    assert texts(page, "dd.output") == [text.upper() for text in REFERENCE[1:3]]
    assert "2 segments" in page.inner_text("header")
    assert texts(page, ".caption") == []  # an id that is the source is not said twice


def test_annotations_progress_and_mqm(folder, open_report):
    review = review_of(folder / "hyp.new.txt")
    review.annotate(Place(0, 21), Place(0, 25), "Terminology", "major", "the client says harbour")
    review.annotate(Place(1, 4), Place(1, 10), "Style", "minor")
    review.annotate(Place(2, 0), Place(2, 0), "No-error", "neutral")
    write_lines(folder, {"hyp.new.txt": [NEW[0], NEW[1].replace("others", "rest"), *NEW[2:]]})

    page = open_report("hyp.new.txt")
    assert "3 of 4 segments reviewed · errors: 1 open, 1 changed · MQM 2.00, 1.67" in page.inner_text(
        ".review"
    )
    assert texts(page, ".annotated") == ["port"]
    assert "Terminology · major “port” the client says harbour" in texts(page, ".notes li")
    assert "Style · minor · changed “others” " in texts(page, ".notes li")
    for choice, expected in [("Any annotation", [1, 2]), ("Major", [1]), ("Not reviewed", [4])]:
        page.select_option("#annotation", choice)
        assert lines(page) == expected


def test_an_annotation_whose_line_is_gone_is_still_shown(folder, open_report):
    review_of(folder / "hyp.new.txt").annotate(
        Place(0, 21), Place(0, 25), "Style", "minor", "<i>odd</i> \ud800"
    )
    write_lines(folder, {"hyp.new.txt": NEW[1:], "ref.txt": REFERENCE[1:]})
    assert "“port” <i>odd</i> \ufffd" in open_report("hyp.new.txt").inner_text(".orphans")


MARKUP = [
    "</script><script>document.title = 'run'</script>",
    """<img src=x onerror="document.title = 'run'"> &amp; {{ 7 * 7 }}""",
    "<!-- <script> ]]> \\u003c \\",
    "one\u2028two\u2029three\x1b[31m \u202eturned",
]


def test_users_text_stays_text(tmp_path, open_report):
    name = "hyp.&amp;.txt" if WINDOWS else "hyp.<img src=x>.txt"
    turned = [" ".join(line.split(" ")[::-1]) for line in MARKUP]
    write_lines(tmp_path, {"ref.txt": turned, "hyp.old.txt": REFERENCE, name: MARKUP, "source.txt": MARKUP})
    comment = "</script><b>bold</b> \udc80"
    review_of(tmp_path / name).annotate(Place(0, 0), Place(0, 9), "<img src=x>", "minor", comment)

    page = open_report("hyp.old.txt", name)
    assert texts(page, "dd.output") == MARKUP
    assert texts(page, "dd.reference") == turned
    assert texts(page, ".comment")[0].startswith("</script><b>bold</b> ")
    assert page.title() == f"hyp.old.txt, {name} · hypref report"
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)


def test_marks_land_after_characters_of_two_units(tmp_path, open_report):
    write_lines(tmp_path, {"ref.txt": ["🚢 𠮷 leaves at noon"], "hyp.txt": ["🚢 𠮷 departs at noon"]})
    page = open_report("hyp.txt")
    assert (texts(page, ".own"), texts(page, ".wanted")) == (["departs"], ["leaves"])


def test_right_to_left_text_starts_at_the_right(tmp_path, open_report):
    reference = ["Bluetooth Manager כבוי.", "המעבורת יוצאת מהנמל בצהריים, והכרטיסים נמכרים על הסיפון."]
    files = {
        "ref.txt": reference,
        "hyp.old.txt": reference,
        "source.txt": ["It is off.", "The ferry leaves."],
    }
    write_lines(tmp_path, files | {"hyp.new.txt": ["Bluetooth Manager פועל.", reference[1]]})
    page = open_report("hyp.old.txt", "hyp.new.txt")
    directions = page.locator("#rows tr:first-child dd[dir]").evaluate_all("all => all.map(dd => dd.dir)")
    assert directions == ["ltr", "rtl", "rtl", "rtl"]

    def left_edge(selector, word):
        return page.locator(selector).first.evaluate(
            """(element, word) => {
                const range = new Range(), at = element.firstChild.data.indexOf(word);
                range.setStart(element.firstChild, at);
                range.setEnd(element.firstChild, at + word.length);
                return range.getBoundingClientRect().left;
            }""",
            word,
        )

    cell, last_word = (
        page.locator("dd.output").first.bounding_box(),
        page.locator(".output .own").first.bounding_box(),
    )
    assert cell["x"] + cell["width"] / 2 < last_word["x"] < left_edge("dd.output", "Bluetooth")
    label = "[data-group=confusions] .label"
    assert left_edge(label, "כבוי") < left_edge(label, "→") < left_edge(label, "פועל")


def test_a_long_file_is_drawn_a_page_at_a_time(tmp_path, open_report):
    reference = [f"ferry {n}" for n in range(1, 10_001)]
    write_lines(tmp_path, {"ref.txt": reference, "hyp.txt": [*reference[:-1], "a boat"]})
    page = open_report("hyp.txt", "-m", "wer", "--resamples", 40)
    assert (lines(page), page.inner_text("#count")) == (list(range(1, 51)), "1–50 of 10000")
    page.get_by_label("Next page").first.click()
    assert lines(page)[0] == 51
    sort_by(page, "WER")
    assert lines(page)[:2] == [10_000, 1]
    page.fill("#search", "ferry 999")
    assert lines(page) == [999, *range(9990, 10_000)]


@pytest.mark.parametrize("content", [[], [""], ["word"]])
def test_next_to_nothing_still_makes_a_page(tmp_path, open_report, content):
    write_lines(tmp_path, {"ref.txt": [""] * len(content), "hyp.txt": content})
    page = open_report("hyp.txt", "ref.txt", "-r", "ref.txt")
    sort_by(page, "WER")
    assert len(lines(page)) == len(content)
