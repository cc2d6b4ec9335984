"""The packaged extension in real VS Code. It finds nothing but Python, and so installs its own server."""

import json
import re
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.corpora import write_files
from tests.support.sentences import sentences, text
from tests.support.vscode import appears, until, vscode

CODE = "using System;\nclass Output\n{\n    int size;\n}\n"
LONG = sentences(900)
FILES = {
    "live/hyp.txt": "At dawn we take the boat\nthe tide is <unk> *low* now\n",
    "live/ref.txt": "We take the boat at dawn\nthe tide is <unk> *low* again\n",
    "live/src.txt": "Früh nehmen wir das Boot\nwieder Ebbe\n",
    "czech/out.cs": "Loď odplouvá ráno\n",
    "czech/ref.cs": "Loď odplouvá večer\n",
    "code/Output.cs": CODE,
    "code/Reference.cs": CODE,
    "lone/hyp.txt": "we sail\n",
    "lone/human.txt": "we row\n",
    "later/pred.txt": "We sail\n",
    "meaning/hyp.txt": "It was not good\n",
    "meaning/ref.txt": "It was good\n",
    "meaning/hypref.toml": 'metrics = ["wer", "entailment", "bertscore"]\n',
    "long/hyp.txt": text(f"{line} x" for line in LONG),
    "long/ref.txt": text(LONG),
    "keys/run.jsonl": "".join(
        json.dumps({"text": gold, "mine": f"{own} x"}) + "\n"
        for gold, own in zip(LONG[:40], reversed(LONG[:40]), strict=True)
    ),
    "keys/hypref.toml": '[[pair]]\nhypothesis = "run.jsonl"\nkeys.references = "text"\n',
}


@pytest.fixture(scope="module")
def shared_window(tmp_path_factory, vsix):
    folder = tmp_path_factory.mktemp("work")
    write_files(folder, FILES | {"tokenize.py": "raise SystemExit('a file of the user was run')"})
    path = tmp_path_factory.mktemp("path")
    (path / "python3").symlink_to(Path(sys.executable).resolve())
    with vscode(tmp_path_factory.mktemp("profile"), vsix, folder, path=str(path)) as window:
        window.command("hypref: Open Example")
        expect(window.scores).to_contain_text("BLEU", timeout=300_000)
        yield window


@pytest.fixture
def window(shared_window):
    shared_window.close_all()
    return shared_window


def test_the_walkthrough_leads_to_a_first_hover_from_the_extensions_own_server(window):
    button = window.page.get_by_role("button", name="Open Example")

    def opened():  # VS Code shows its own walkthrough until it has read those of extensions
        window.command("hypref: Get Started")
        return appears(button)

    until(opened)
    button.click()
    expect(window.scores).to_contain_text("BLEU")
    expect(button).to_be_visible()
    window.go(9)
    expect(window.hover()).to_contain_text("until five")
    assert list(window.scratch.glob("user/User/globalStorage/hypref.hypref/server-*/bin/python"))


def test_the_example_draft_is_checked_against_its_source_and_glossary(window):
    window.command("hypref: Review an Example Draft")
    expect(window.page.locator(".tab.active")).to_contain_text("draft.en.xlf")
    expect(window.problems).to_have_attribute("aria-label", re.compile("Warnings: 3"))


def test_hover_hint_diagnostic_and_status_bar_follow_typing(window):
    window.open("live/hyp.txt")
    expect(window.scores).to_contain_text("WER 50.0%")
    expect(window.reference).to_contain_text("ref.txt")
    expect(window.line("At dawn")).to_contain_text(re.compile(r"WER\s83%\sBLEU\s32.5\sPET\s0.32"))
    expect(window.editor.locator(".squiggly-info")).to_have_count(1)

    window.go(2, 6)
    expect(window.line("tide")).to_contain_text(re.compile(r"now\s*→\sagain"))
    hover = window.hover()
    expect(hover).to_contain_text("wieder Ebbe")
    expect(hover).to_contain_text(re.compile(r"the tide is <unk> \*low\* now\s*again"))
    expect(hover.locator("del")).to_have_text("now")
    assert hover.locator("img").evaluate("image => image.naturalWidth") > 100

    window.page.keyboard.press("Escape")
    window.go(1)
    window.page.keyboard.press("Shift+End")
    window.page.keyboard.type("We take the boat at dawn", delay=30)
    expect(window.line("We take")).to_contain_text(re.compile(r"WER\s0%\sBLEU\s100.0\sPET\s1.00"))
    expect(window.editor.locator(".squiggly-info")).to_have_count(0)
    expect(window.scores).to_contain_text("WER 8.3% (−41.7)")

    window.page.keyboard.press("Enter")
    expect(window.scores).to_contain_text("Partial")
    expect(window.problems).to_have_attribute("aria-label", re.compile("Errors: 1"))


def test_a_key_is_chosen_by_a_quick_fix_and_the_status_bar_says_how_far_to_trust_it(window):
    window.open("keys/run.jsonl")
    expect(window.scores).to_contain_text("No scores")
    expect(window.editor.locator(".squiggly-error")).to_have_count(1)
    window.page.keyboard.press("Control+.")
    expect(window.page.locator(".action-widget").first).to_contain_text("Use “mine” as the output")
    window.page.keyboard.press("Enter")
    expect(window.scores).to_contain_text("Doubtful: WER")
    window.scores.hover()
    tooltip = window.page.locator(".monaco-hover", has_text="Read run.jsonl as jsonl")
    expect(tooltip).to_contain_text('hypothesis in "mine" and reference in "text"')
    window.page.mouse.move(640, 3)


def test_czech_is_scored_and_c_sharp_is_left_alone(window):
    window.open("code/Output.cs")
    window.open("czech/out.cs")
    expect(window.scores).to_contain_text("WER 33.3%")
    expect(window.language).to_contain_text("Segments")
    window.open("code/Output.cs")
    expect(window.scores).to_be_hidden()
    expect(window.language).to_have_text("C#")
    expect(window.reference).to_be_hidden()


def test_a_lone_hypothesis_is_offered_a_choice_of_reference(window):
    window.open("lone/hyp.txt")
    expect(window.reference).to_contain_text("Choose reference")
    window.notifications.get_by_role("button", name="Choose Reference").click()
    window.pick("human", "human.txt")
    expect(window.scores).to_contain_text("WER 50.0%")
    assert 'references = ["human.txt"]' in (window.folder / "lone/hypref.toml").read_text("utf-8")


def test_a_reference_and_settings_that_come_and_go_on_disk(window):
    window.open("later/pred.txt")
    expect(window.reference).to_contain_text("Choose reference")
    write_files(window.folder, {"later/gold.txt": "we row\n"})
    expect(window.scores).to_contain_text("WER 100.0%")

    write_files(window.folder, {".vscode/settings.json": '{"hypref.lowercase": true}'})
    expect(window.scores).to_contain_text("WER 50.0%")
    write_files(window.folder, {".vscode/settings.json": "{}"})
    expect(window.scores).to_contain_text("WER 100.0%")

    (window.folder / "later/gold.txt").unlink()
    expect(window.scores).to_be_hidden()
    expect(window.language).to_have_text("Plain Text")


def test_marks_follow_the_view_and_the_reference_scrolls_alongside(window):
    window.open("long/hyp.txt")
    expect(window.scores).to_contain_text("WER 10.0%")
    window.command("hypref: Open Reference Alongside")
    reference = window.page.locator(".editor-group-container").nth(1)
    expect(reference.locator(".view-line", has_text="w0a")).to_be_visible()
    window.go(800)
    expect(reference.locator(".view-line", has_text="w799a")).to_be_visible()
    until(lambda: window.editor.locator(".squiggly-hint").count() > 5)


def test_metrics_that_need_models_bring_one_offer_and_the_others_carry_on(window):
    window.open("meaning/hyp.txt")
    offers = window.notifications.locator(".notification-list-item", has_text="torch")
    expect(offers).to_contain_text("the extension's own environment")
    offers.get_by_role("button", name="Not Now").click()
    window.go(1, 8)
    for _ in "not ":
        window.page.keyboard.press("Delete")
    expect(window.scores).to_contain_text("WER 0.0%")
    expect(offers).to_have_count(0)


def test_the_server_restarts_and_shows_its_log(window):
    window.open("czech/out.cs")
    expect(window.scores).to_contain_text("WER 33.3%")
    window.restart_server()
    expect(window.scores).to_contain_text("WER 33.3%")
    window.command("hypref: Show Log")
    expect(window.page.locator(".panel .view-lines")).to_contain_text("Starting")
