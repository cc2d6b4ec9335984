"""A review in real VS Code, from the keyboard."""

import json
import re
import sys
import zipfile

import pytest
from playwright.sync_api import expect

from hypref_server.annotations.store.locking import locked
from tests.support.corpora import write_files
from tests.support.sentences import sentences, text
from tests.support.vscode import until, vscode

FILES = {
    "src.txt": "Die Fähre geht um sechs.\nIm Winter fährt sie <b>zweimal</b>.\nBitte bleiben Sie am Weg.\n",
    "ref.txt": "The ferry leaves at six.\nIn winter it runs <b>twice</b>.\nPlease keep to the paths.\n",
    "hyp.new.txt": "The ferry leaves at six.\nIn winter it drives <b>twice</b>.\nPlease stay on the ways.\n",
    "hyp.old.txt": "The ferry goes at six.\nIn winter it runs <b>twice</b>.\nPlease stay on the ways.\n",
}
RIGHT = text([*sentences(2), "In winter the ferry runs only twice a day", *sentences(20)[3:]])
WITH_PEERS = dict.fromkeys(["ref.txt", "hyp.one.txt", "hyp.two.txt"], RIGHT) | {
    "hyp.own.txt": RIGHT.replace("runs", "drives"),
    "hypref.toml": 'metrics = ["bleu"]\nimported.rating = { file = "ratings", label = "Rating" }\n',
    "ratings": text(1 if line == 7 else 5 for line in range(1, 21)),
}
PAIR = {name: FILES[name] for name in ("src.txt", "ref.txt", "hyp.new.txt")}
TEN = {"ref.txt": text(sentences(10)), "hyp.a.txt": text(sentences(10)), "hyp.b.txt": text(sentences(10))}
UNITS = "".join(
    f'<trans-unit id="{number}"><source>{source}</source><target>{target}</target></trans-unit>'
    for number, (source, target) in enumerate(
        [("Ebbe", "Low tide"), ("Flut", "High tide"), ("Wind", "Breeze")]
    )
)
MINIFIED = f'<xliff version="1.2"><file><body>{UNITS}</body></file></xliff>'
GERMAN = {
    "hyp.de.txt": "Wir segeln heute\nDer Wind ist gut\n",
    "ref.de.txt": "Wir rudern heute\nDer Wind ist gut\n",
}
FOLDERS = {
    **dict.fromkeys(["annotated", "compared"], FILES),
    "blind": FILES | {"records.jsonl": '{"hypothesis": "We are sailing", "reference": "We are rowing"}\n'},
    **dict.fromkeys(["keys", "stalled"], TEN),
    **dict.fromkeys(["renamed", "copied", "moved"], GERMAN),
    **dict.fromkeys(["amended", "changed"], PAIR),
    "peers": WITH_PEERS,
    "latin": {"hyp.txt": "Die Fähre geht\n".encode("cp1252"), "ref.txt": "Die Fähre geht\n"},
    "minified": {"draft.xlf": MINIFIED},
}


def toml_extension(folder):
    """A stand-in, which loads the schemas that other extensions contribute as the real ones do: by URL."""
    manifest = {"name": "toml", "publisher": "test", "version": "1.0.0", "engines": {"vscode": "^1.91.0"}}
    manifest |= {
        "main": "main.js",
        "contributes": {"commands": [{"command": "toml.list", "title": "List Schemas"}]},
    }
    code = """const vscode = require("vscode");
        exports.activate = () => vscode.commands.registerCommand("toml.list", () => {
          const manifests = vscode.extensions.all.map((each) => each.packageJSON);
          const rules = manifests.flatMap((each) => each.contributes?.tomlValidation ?? []);
          const titles = rules.map(({ url }) => JSON.parse(require("fs").readFileSync(new URL(url))).title);
          vscode.window.setStatusBarMessage(`Schemas: ${titles}`);
        });"""
    with zipfile.ZipFile(folder / "toml.vsix", "w") as package:
        package.writestr("extension/package.json", json.dumps(manifest))
        package.writestr("extension/main.js", code)
    return folder / "toml.vsix"


@pytest.fixture(scope="module")
def shared_window(tmp_path_factory, vsix):
    work = tmp_path_factory.mktemp("work")
    for name, files in FOLDERS.items():
        write_files(work / name, files)
    profile = tmp_path_factory.mktemp("profile")
    settings = {"hypref.server.path": sys.executable, "hypref.rater": "second reader"}
    with vscode(profile, vsix, work, settings, others=[toml_extension(profile)]) as window:
        yield window


@pytest.fixture
def window(shared_window):
    shared_window.close_all()
    shared_window.command("Notifications: Clear All Notifications")
    return shared_window


def open_draft(window, name):
    window.open_scored(name)
    window.command("Focus on Review View")
    expect(window.row("Costliest lines")).to_be_visible()
    window.page.keyboard.press("Control+1")


def rename(window, old, new):
    explorer = window.explorer()
    expect(explorer.locator(".monaco-list-row.focused")).to_have_text(re.compile(rf"^{re.escape(old)}(?!\.)"))
    explorer.locator(".monaco-list").press("F2")
    expect(explorer.locator("input")).to_have_value(old)
    explorer.locator("input").fill(new)
    window.page.keyboard.press("Enter")


def records(window, draft):
    sidecar = window.folder / f"{draft}.annotations.jsonl"
    lines = sidecar.read_text("utf-8").splitlines() if sidecar.exists() else []
    return [record for record in map(json.loads, lines) if "segment" in record]


def marked(window, draft):
    return sorted(record["segment"] for record in records(window, draft))


def test_annotate_correct_restart_and_export(window):
    keyboard, folder = window.page.keyboard, window.folder / "annotated"
    open_draft(window, "annotated/hyp.new.txt")
    window.go(2, 14)
    keyboard.press("Control+Shift+ArrowRight")
    keyboard.press("F2")
    window.asks("Category")
    window.pick("mistr", "Accuracy/Mistranslation")
    window.asks("Severity")
    window.pick("major", "major")
    window.answer("Comment", "=ferries run")
    expect(window.row("2: Mistranslation")).to_contain_text("“drives” =ferries run")
    expect(window.review).to_contain_text("1/3 reviewed · MQM 5.00")
    expect(window.editor.locator(".squiggly-info")).to_have_count(1)

    keyboard.press("Control+.")
    expect(window.page.locator(".action-widget").first).to_contain_text(
        re.compile("“runs” for “drives” \\(WER −20")
    )
    keyboard.press("Enter")
    expect(window.line("winter")).to_contain_text(re.compile(r"it\sruns.*✓\sWER\s0%"))
    expect(window.row("MQM")).to_contain_text("0.00 still open")
    keyboard.press("Control+Enter")
    expect(window.cursor).to_contain_text("Ln 3,")
    keyboard.press("Control+Enter")
    expect(window.review).to_contain_text("2/3 reviewed · MQM 2.50")
    keyboard.press("Control+s")
    until(lambda: "runs" in (folder / "hyp.new.txt").read_text("utf-8"))

    window.close_all()
    window.command("hypref: Restart Server")
    open_draft(window, "annotated/hyp.new.txt")
    expect(window.row("2: Mistranslation").locator(".codicon-check")).to_be_visible()
    window.command("hypref: Export Annotations")
    window.pick("MQM", "MQM TSV")
    expect(window.page.locator(".quick-input-box input")).to_have_value(re.compile("annotations.tsv$"))
    window.page.keyboard.press("Enter")
    until((folder / "hyp.new.txt.annotations.tsv").exists)
    _, error, fine = (folder / "hyp.new.txt.annotations.tsv").read_text("utf-8").splitlines()
    assert "In winter it <v>drives</v> <b>twice</b>.\tAccuracy/Mistranslation\tMajor\t=ferries run" in error
    assert "Please stay on the ways.\tNo-error" in fine

    expect(window.explorer()).to_contain_text("annotations.tsv")  # its arrival moves the rows
    rename(window, "hyp.new.txt", "hyp.final.txt")
    until((folder / "hyp.final.txt.annotations.jsonl").exists)
    expect(window.review).to_contain_text("2/3 reviewed")


def test_the_review_view_leads_to_lines(window):
    open_draft(window, "compared/hyp.new.txt")
    window.page.keyboard.press("F4")
    expect(window.cursor).to_contain_text("Ln 3,")
    expect(window.panel).to_contain_text("Bitte bleiben Sie")

    window.click_row("Baseline")
    window.pick("old", "hyp.old.txt")
    expect(window.line("winter")).to_contain_text(re.compile(r"▼\sWER\s20%\s\(\+20\)"))
    window.click_row("Lost")
    window.click_row("2: 1 more edit")
    expect(window.cursor).to_contain_text("Ln 2,")
    expect(window.panel).to_contain_text("In winter it runs <b>twice</b>.")


def test_a_refused_key_holds_up_no_other_and_quick_presses_skip_no_line(window):
    keyboard = window.page.keyboard
    open_draft(window, "keys/hyp.a.txt")
    keyboard.press("F7")
    expect(window.cursor).to_contain_text("Ln 2,")
    keyboard.press("Control+End")
    for _ in range(3):
        keyboard.press("Control+Enter")
    expect(window.notifications).to_contain_text("Line 11 holds no segment")
    keyboard.press("Escape")  # which hides it, but does not answer it
    expect(window.notifications.get_by_text("holds no segment")).to_be_hidden()
    window.go(3)
    for _ in range(3):
        keyboard.press("Control+Enter")
    expect(window.cursor).to_contain_text(re.compile("Ln [456],"))  # a slow machine drops the later presses

    window.open_scored("keys/hyp.b.txt")
    window.command("Notifications: Clear All Notifications")
    window.go(8)
    keyboard.press("Control+Enter")
    expect(window.cursor).to_contain_text("Ln 9,")
    assert marked(window, "keys/hyp.a.txt") in ([3], [3, 4], [3, 4, 5])
    assert marked(window, "keys/hyp.b.txt") == [8]
    assert records(window, "keys/hyp.b.txt")[0]["rater"] == "second reader"


def test_presses_that_wait_for_a_stalled_server_mark_no_further_line(window):
    keyboard = window.page.keyboard
    open_draft(window, "stalled/hyp.a.txt")
    keyboard.press("F7")
    expect(window.cursor).to_contain_text("Ln 2,")
    with locked(window.folder / "stalled/hyp.a.txt.annotations.jsonl"):  # as another editor may
        for _ in range(3):
            keyboard.press("Control+Enter")
        window.page.wait_for_timeout(1500)
    expect(window.cursor).to_contain_text("Ln 3,")
    window.go(7)
    keyboard.press("Control+Enter")
    expect(window.cursor).to_contain_text("Ln 8,")
    assert marked(window, "stalled/hyp.a.txt") == [2, 7]


def test_the_cursors_segment_is_marked_where_several_share_a_line(window):
    window.open("minified/draft.xlf")
    expect(window.scores).to_contain_text("Checks only")
    window.go(1, MINIFIED.index("High") + 3)
    window.page.keyboard.press("Control+Enter")
    expect(window.cursor).to_contain_text(f"Col {MINIFIED.index('Breeze') + 1}")
    window.page.keyboard.press("Control+Enter")
    expect(window.review).to_contain_text("2/3 reviewed")
    assert marked(window, "minified/draft.xlf") == [2, 3]


def test_a_refusal_comes_first_and_a_new_category_asks_for_its_severity(window):
    keyboard = window.page.keyboard
    open_draft(window, "amended/hyp.new.txt")
    keyboard.press("Control+End")
    keyboard.press("F2")
    expect(window.notifications).to_contain_text("Line 4 holds no segment")
    expect(window.page.locator(".quick-input-widget")).to_be_hidden()

    window.go(2, 14)
    keyboard.press("Control+Shift+ArrowRight")
    keyboard.press("F2")
    window.asks("Category")
    window.pick("source e", "Source error")
    window.answer("Comment", "")
    expect(window.row("2: Source error")).to_be_visible()
    window.go(2, 16)
    keyboard.press("F2")
    expect(window.page.locator(".quick-input-list")).to_contain_text("Change the category")
    window.pick("the category", "Change the category")
    window.asks("Category")
    window.pick("mistr", "Accuracy/Mistranslation")
    window.asks("Severity")
    window.pick("major", "major")
    expect(window.review).to_contain_text("MQM 5.00")


def test_a_line_that_is_edited_after_its_review_is_shown_and_visited_as_changed(window):
    keyboard = window.page.keyboard
    open_draft(window, "changed/hyp.new.txt")
    keyboard.press("F7")
    for line in (2, 3):
        expect(window.cursor).to_contain_text(f"Ln {line},")
        keyboard.press("Control+Enter")
    expect(window.cursor).to_contain_text("Ln 1,")
    keyboard.press("Control+Enter")
    expect(window.review).to_contain_text("3/3 reviewed")
    window.go(3)
    keyboard.type("Never ")
    expect(window.review).to_contain_text("2/3 reviewed · 1 changed since review")
    expect(window.line("Never")).to_contain_text(re.compile(r"changed\ssince\sreview"))
    window.click_row("Changed since review")
    expect(window.page.locator(".sidebar")).to_contain_text("Never Please stay")
    window.go(1)
    keyboard.press("F7")
    expect(window.cursor).to_contain_text("Ln 3,")
    keyboard.press("Control+Enter")
    expect(window.review).to_contain_text("3/3 reviewed")


def review_a_line(window, draft):
    window.open(draft)
    expect(window.scores).to_contain_text("WER 14.3%")
    window.go(1)
    window.page.keyboard.press("Control+Enter")
    expect(window.review).to_contain_text("1/2 reviewed")


def expect_the_review_to_go_on_in(window, draft):
    expect(window.page.locator(".tab.active")).to_contain_text("final.de.txt")
    until(lambda: marked(window, draft) == [1])
    expect(window.notifications).to_contain_text("final.de.txt stays paired with ref.de.txt")
    expect(window.line("segeln")).to_contain_text(re.compile(r"✓\sWER\s33%"))
    expect(window.review).to_contain_text("1/2 reviewed")


def test_a_renamed_draft_keeps_its_pair_and_its_review(window):
    review_a_line(window, "renamed/hyp.de.txt")
    expect(window.explorer()).to_contain_text("hyp.de.txt.annotations.jsonl")
    rename(window, "hyp.de.txt", "final.de.txt")
    expect_the_review_to_go_on_in(window, "renamed/final.de.txt")


def test_save_as_takes_the_pair_and_the_review_along(window):
    review_a_line(window, "copied/hyp.de.txt")
    window.go(2)
    window.page.keyboard.type("Ja ")
    window.command("File: Save As...")
    box = window.page.locator(".quick-input-box input")
    expect(box).to_have_value(re.compile("hyp.de.txt$"))
    box.fill(str(window.folder / "copied/final.de.txt"))
    window.page.keyboard.press("Enter")
    expect_the_review_to_go_on_in(window, "copied/final.de.txt")
    assert marked(window, "copied/hyp.de.txt") == [1]


def test_a_draft_that_was_renamed_on_disk_is_offered_its_review(window):
    review_a_line(window, "moved/hyp.de.txt")
    window.close_all()
    (window.folder / "moved/hyp.de.txt").rename(window.folder / "moved/final.de.txt")
    window.open("moved/final.de.txt")
    window.notifications.get_by_role("button", name="Move the Annotations").click()
    expect_the_review_to_go_on_in(window, "moved/final.de.txt")


def test_a_reference_outside_the_workspace_follows_the_disk_unless_it_is_edited(window, tmp_path):
    reference = tmp_path / "gold.txt"
    rule = f'[[pair]]\nhypothesis = "hyp.txt"\nreferences = [{json.dumps(str(reference))}]\n'
    reference.write_text("we row the boat\n", "utf-8")
    write_files(window.folder / "outside", {"hyp.txt": "we row the boat\n", "hypref.toml": rule})
    window.open("outside/hyp.txt")
    expect(window.scores).to_contain_text("WER 0.0%")
    window.command("hypref: Open Reference Alongside")
    expect(window.page.locator(".editor-group-container").nth(1)).to_contain_text(re.compile(r"we\srow"))
    window.command("View: Join All Editor Groups")
    expect(window.page.locator(".tab.active")).to_contain_text("hyp.txt")
    reference.write_text("we row the ship\n", "utf-8")
    expect(window.scores).to_contain_text("WER 25.0%")

    window.restart_server()  # which is sent the outdated copy
    expect(window.scores).to_contain_text("WER 25.0%")
    window.page.locator(".tab", has_text="gold.txt").click(button="middle")
    reference.write_text("we sail the ship\n", "utf-8")
    expect(window.scores).to_contain_text("WER 50.0%")

    window.open(str(reference))
    expect(window.line("sail")).to_be_visible()
    window.go(1)
    window.page.keyboard.type("so ")
    window.open("outside/hyp.txt")
    reference.write_text("we row the boat\n", "utf-8")
    window.page.wait_for_timeout(1500)  # several looks at the disk
    expect(window.scores).to_contain_text("WER 60.0%")


def test_peers_bring_likely_errors_which_can_be_switched_off(window):
    open_draft(window, "peers/hyp.own.txt")
    window.command("hypref: Take Other Outputs as Peers")
    expect(window.row("Likely errors")).to_contain_text("2% of the text, 2 peers")
    expect(window.editor.locator(".squiggly-info").first).to_be_visible()
    window.go(3, 23)
    expect(window.hover()).to_contain_text(re.compile("Peers.*runs.*×2"))
    window.page.keyboard.press("Escape")

    window.click_row("Likely errors", ".monaco-checkbox")
    expect(window.row("Likely errors")).to_contain_text("off, 2 peers")
    expect(window.editor.locator(".squiggly-info")).to_have_count(0)

    window.click_row("Rating")
    window.click_row("7: Rating")
    expect(window.cursor).to_contain_text("Ln 7,")


def test_a_toml_extension_can_load_the_schema(window):
    open_draft(window, "compared/hyp.old.txt")
    window.command("List Schemas")
    expect(window.page.locator(".statusbar")).to_contain_text("Schemas: hypref.toml")


def test_a_draft_is_not_scored_until_it_is_opened_in_its_own_encoding(window):
    window.open("latin/hyp.txt")
    expect(window.scores).to_contain_text("No scores")
    window.page.locator('[id="status.editor.encoding"]').click()
    window.pick("Reopen", "Reopen with Encoding")
    window.asks("Encoding to Reopen")
    window.pick("1252", "Windows 1252")
    expect(window.scores).to_contain_text("WER 0.0%")


def test_a_blind_review_closes_and_hides_all_that_shows_the_reference(window):
    open_draft(window, "blind/hyp.new.txt")
    window.page.keyboard.press("F4")
    expect(window.panel).to_contain_text("Please keep to the paths")
    window.command("File: Compare Active File With...")
    window.pick(str(window.folder / "blind/ref.txt"), "ref.txt")
    expect(window.page.locator(".tab", has_text="↔")).to_be_visible()
    window.open("blind/hyp.new.txt")
    window.command("hypref: Open Reference Alongside")
    expect(window.page.locator(".editor-group-container").nth(1)).to_contain_text(re.compile(r"it\sruns"))

    window.command("hypref: Hide Reference")

    def expect_it_hidden():
        expect(window.reference).to_contain_text("Blind")
        expect(window.page.locator(".tab", has_text="ref.txt")).to_have_count(0)
        expect(window.panel).to_contain_text("Blind review")
        expect(window.row("Scores")).to_contain_text("hidden")
        for part in (window.page.locator(".monaco-workbench"), window.panel):
            expect(part).not_to_contain_text(re.compile(r"runs|paths|WER|BLEU|\d\sedit"), use_inner_text=True)

    expect_it_hidden()
    window.go(1)
    window.page.keyboard.press("F4")  # in the order of the file, since costs would tell
    expect(window.cursor).to_contain_text("Ln 2,")
    window.restart_server()
    expect_it_hidden()

    window.open("blind/records.jsonl")
    reference = window.editor.locator(".view-line span span", has_text="rowing")
    expect(reference).to_have_css("color", "rgba(0, 0, 0, 0)")
    own = window.editor.locator(".view-line span span", has_text="sailing")
    expect(own).not_to_have_css("color", "rgba(0, 0, 0, 0)")
    expect(reference).to_have_css("color", "rgba(0, 0, 0, 0)")
    window.reference.click()
    expect(window.line("sailing")).to_contain_text("WER")
    expect(reference).not_to_have_css("color", "rgba(0, 0, 0, 0)")
