"""The report on a desktop, on a phone and on paper: nothing may be out of sight."""

import json
import subprocess

import pytest

from tests.support.corpora import write_lines
from tests.support.programs import require

METRICS = "wer,cer,ter,bleu,chrf,pet,pef,ribes"
SENTENCE = "the ferry number {} leaves the harbour at noon and the others follow by train"
TURNED = "the others follow by train and the ferry number {} leaves the port at noon"
# The names of the elements that reach beyond the window, or that a scrolling box cuts off.
OUT_OF_SIGHT = """selector => [...document.querySelectorAll(selector)]
    .filter(each => each.checkVisibility() && each.getBoundingClientRect().right > innerWidth)
    .map(each => each.outerHTML.slice(0, 80))"""


@pytest.fixture
def page(tmp_path, open_report):
    def records(sentence):
        ids = (f"/data/{'recordings_of_the_harbour/' * 12}{n}.wav" for n in range(60))
        return [json.dumps({"id": name, "text": sentence.format(n)}) for n, name in enumerate(ids)]

    long_name = f"hyp.{'finetuned_' * 6}.jsonl"
    files = {"ref.jsonl": SENTENCE, "hyp.old.jsonl": SENTENCE + " today", long_name: TURNED}
    write_lines(tmp_path, {name: records(sentence) for name, sentence in files.items()})
    return open_report("hyp.old.jsonl", long_name, "-r", "ref.jsonl", "-m", METRICS)


@pytest.mark.parametrize("size", [(1280, 800), (800, 1000), (360, 700)], ids=["desktop", "tablet", "phone"])
def test_texts_scores_and_headings_stay_in_sight(page, size):
    page.set_viewport_size({"width": size[0], "height": size[1]})
    page.check("#trees")
    for mode in ("All outputs", "These two"):
        page.get_by_text(mode, exact=True).click()
        assert page.evaluate(OUT_OF_SIGHT, "th, td, dd, select, .tile, .card, h1, h2, p") == []
        assert page.evaluate("document.documentElement.scrollWidth") <= size[0]
        assert page.locator("#rows dd").first.bounding_box()["width"] > 280

    page.locator("#rows tr").nth(20).scroll_into_view_if_needed()
    page.wait_for_function(
        """() => {
            const heading = document.querySelector("#columns th:last-child button");
            const box = heading.getBoundingClientRect();
            return heading.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
        }"""
    )


def test_print_has_every_column_and_repeats_the_headings(page, tmp_path):
    page.locator("#size").select_option(label="All on one page")
    figures = page.locator("#rows tr:last-child .number").all_text_contents()
    ranking = page.locator(".ranking:visible tbody tr:last-child .figure").all_text_contents()
    page.pdf(path=tmp_path / "report.pdf", format="A4")
    command = [require("pdftotext"), "-layout", tmp_path / "report.pdf", "-"]
    sheets = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout.split("\f")[
        :-1
    ]
    first, *_, last = (
        " ".join(sheet.split()) for sheet in sheets if "Written by" not in sheet or "Line" in sheet
    )
    assert " ".join(ranking) in first
    assert figures[0] == "60"
    assert " ".join(figures) in last
    assert "Line WER CER TER BLEU chrF PET PEF RIBES Edits" in last
