"""The hover's box, right-to-left lines, and the choice of partners, in real VS Code."""

import re
import sys

import pytest
from playwright.sync_api import expect

from tests.support.corpora import write_files
from tests.support.hover_box import measure_hover
from tests.support.vscode import until, vscode

WHEN = "After the long and stormy winter of last year"
WHO = "the harbour master and her two young assistants"
WHAT = "repaired the wooden pier, painted the old lighthouse and cleared the narrow channel of sand"
WHY = "so that the first ferry of the season could leave on time for the outer islands"
FILES = {
    "long/hyp.txt": f"{WHEN} {WHO} {WHAT}, {WHY}.\n",
    "long/ref.A.txt": f"{WHO} {WHAT} {WHEN}, {WHY}.\n",
    "long/ref.B.txt": f"{WHY}, {WHO} did a great deal of work.\n",
    "long/src.txt": "Nach dem langen und stürmischen Winter hatte die Hafenmeisterin viel zu tun. " * 4
    + "\n",
    "hebrew/hyp.txt": "we sail at dawn\nהמעבורת עוזבת בשש בבוקר\n",
    "hebrew/ref.txt": "we row at dawn\nהמעבורת יוצאת בשש בדיוק בבוקר\n",
    "choice/hyp.txt": "we sail\n",
    "choice/ref.txt": "we row\n",
    "choice/human.txt": "we sail\n",
    "choice/german.txt": "wir segeln\n",
    "recipe/exp/tri3/decode_test/text": "utt1 we sail at dawn\nutt2 bring a coat\n",
    "recipe/data/test/text": "utt2 bring a coat\nutt1 we row at dawn\n",
    "recipe/data/dev/text": "utt7 another day\n",
}


@pytest.fixture(scope="module")
def shared_window(tmp_path_factory, vsix):
    folder = tmp_path_factory.mktemp("work")
    write_files(folder, FILES)
    with vscode(
        tmp_path_factory.mktemp("profile"), vsix, folder, {"hypref.server.path": sys.executable}
    ) as window:
        yield window


@pytest.fixture
def window(shared_window):
    shared_window.close_all()
    return shared_window


def test_the_tree_shows_below_two_diagnostics_and_on_the_hint(window):
    window.open_scored("long/hyp.txt")
    window.go(1)
    box = measure_hover(window, diagnostics=2)
    assert box.is_whole
    assert (len(re.findall(r"WER \d", box.text)), box.text.count("1-gram")) == (1, 1)

    def point_at_hint():
        window.page.mouse.move(640, 3)
        window.editor.locator(".view-line span span", has_text="PET").last.hover()

    box = measure_hover(window, ask=point_at_hint)
    assert box.is_whole
    assert box.text.startswith("WER")
    window.page.mouse.move(640, 3)


def test_a_right_to_left_line_gets_marks_and_no_words(window):
    window.open_scored("hebrew/hyp.txt")
    expect(window.line("we sail")).to_contain_text(re.compile(r"→\srow"))
    window.go(2)
    expect(window.line("we sail")).not_to_contain_text("→")
    expect(window.editor.locator('.cdr[class*="TextEditorDecorationType"]')).to_have_count(2)
    expect(window.line("המעבורת")).to_have_text(re.compile(r"^המעבורת\sעוזבת\sבשש\sבבוקר\W*WER"))


def test_partners_are_chosen_from_any_pane_and_again_after_a_move(window):
    window.open_scored("choice/hyp.txt")
    window.command("hypref: Choose Source")
    window.asks("The choice is saved")
    window.pick("german", "german.txt")
    settings = window.folder / "choice/hypref.toml"
    until(settings.exists)

    window.open("choice/ref.txt")
    expect(window.language).to_contain_text("Segments")
    window.command("hypref: Choose Reference")
    expect(window.page.locator(".quick-input-title")).to_have_text("Reference for hyp.txt")
    window.pick("human", "human.txt")
    window.open_scored("choice/hyp.txt")
    expect(window.scores).to_contain_text("WER 0.0%")
    assert re.findall(r'(\w+) = \[?"(.*)"', settings.read_text("utf-8")) == [
        ("hypothesis", "hyp.txt"),
        ("source", "german.txt"),
        ("references", "human.txt"),
    ]

    (window.folder / "choice/gold").mkdir()
    (window.folder / "choice/human.txt").rename(window.folder / "choice/gold/human.txt")
    expect(window.reference).to_contain_text("Choose reference")
    offer = window.notifications.locator(".notification-list-item", has_text="has been moved")
    offer.get_by_role("button", name="Choose Reference").click()
    window.asks("The choice is saved")
    window.pick("", "gold/human.txt")
    expect(window.scores).to_contain_text("WER 0.0%")
    expect(window.reference).to_contain_text("human.txt")


def test_kaldis_output_is_offered_its_recipes_transcripts(window):
    window.open("recipe/exp/tri3/decode_test/text")
    offer = window.notifications.locator(".notification-list-item", has_text="no reference for text")
    offer.get_by_role("button", name="Choose Reference").click()
    window.asks("The choice is saved")
    window.pick("", "data/test/text")
    expect(window.scores).to_contain_text("WER 14.3%")
