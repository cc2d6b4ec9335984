"""The table view in real VS Code."""

import json
import re
import sys

import pytest
from playwright.sync_api import expect

from tests.support.corpora import write_files
from tests.support.known_answers import remember_line
from tests.support.made_up_answers import neighbours, scorer_for
from tests.support.sentences import text
from tests.support.table import Table
from tests.support.vscode import until, vscode

JSON_LINES = (
    '{"hyp": "Die F\\u00e4hre geht", "ref": "Die Fähre geht"}\r\n'
    '{"hyp": "Das \\"gro\\u00dfe\\" <img src=x> Boot kommt sp\\u00e4t", "ref": "Das Schiff", "n": 1.50}\r\n'
)
XLIFF = """<?xml version="1.0"?>
<xliff version="1.2"><file source-language="en" target-language="de"><body>
  <trans-unit id="a"><source>Tickets</source><target>Fahrkarten</target></trans-unit>
  <trans-unit id="b">
    <source>Tom &amp; <g id="1">the ship</g> are late</source>
    <target state="translated">Tom &#38; <g id="1" ctype="bold">das Boot</g> kommen spät</target>
  </trans-unit>
</body></file></xliff>
"""
PO = r"""msgid ""
msgstr "Language: de\n"

msgid "Tickets"
msgstr "Fahrkarten"

#: pier.c:12
msgid "The \"big\" ship is late\n"
msgstr ""
"Das \"große\" Boot "
"kommt spät\n"
"""
HEBREW = "המעבורת יוצאת בשש.\nהסירה Nordic 2 מגיעה מאוחר."
# The file, its text, the words to correct, what is typed, how the file writes that, and the word to annotate.
CORRECTIONS = {
    "jsonl": ("records.jsonl", JSON_LINES, "Boot", 'Schiff "A"', 'Schiff \\"A\\"', "spät"),
    "xliff": ("draft.xlf", XLIFF, "Boot", "Schiff & Co", "Schiff &amp; Co", "spät"),
    "po": ("de.po", PO, "Boot", 'Schiff "A"', 'Schiff \\"A\\"', "spät"),
    "hebrew": ("hyp.he.txt", HEBREW, "הסירה", "האונייה", "האונייה", "מאוחר"),
}
LINES = [f"the ferry number {n} leaves at noon" for n in range(1, 3001)]
FOLDERS = {
    **{kind: {name: content.encode()} for kind, (name, content, *_) in CORRECTIONS.items()},
    "moving": {"hyp.txt": text(LINES[:4]), "ref.txt": text(LINES[:4])},
    "keys": {
        "ref.txt": text(LINES),
        "hyp.txt": text(LINES)
        .replace("2500 leaves at noon", "2500 goes by night")
        .replace(" 7 leaves", " 7 sails"),
    },
}
LINKED = "🚢 Heute fährt die Fähre.", "The ferry leaves today."
FOLDERS["linked"] = {"hyp.txt": LINKED[0], "source.txt": LINKED[1], "hypref.toml": "metrics = ['coverage']"}
FOLDERS["hebrew"]["ref.he.txt"] = HEBREW.replace("הסירה", "האונייה")


@pytest.fixture(scope="module")
def shared_window(tmp_path_factory, vsix):
    work = tmp_path_factory.mktemp("work")
    for name, files in FOLDERS.items():
        write_files(work / name, files)
    settings = {"hypref.server.path": sys.executable, "hypref.rater": "second reader"}
    with vscode(tmp_path_factory.mktemp("profile"), vsix, work, settings, size=(1400, 800)) as window:
        yield window


@pytest.fixture
def window(shared_window):
    shared_window.close_all()
    return shared_window


def test_the_table_is_offered_for_a_file_whose_segments_are_hard_to_see(window):
    window.open_scored("jsonl/records.jsonl")
    window.command("Notifications: Show Notifications")
    expect(window.page.locator(".notifications-center")).to_contain_text(
        "easier to read and correct as a table"
    )


@pytest.mark.parametrize("kind", CORRECTIONS)
def test_a_segment_is_corrected_and_annotated_and_the_file_changes_only_there(window, kind):
    name, content, wrong, typed, written, marked = CORRECTIONS[kind]
    table = Table(window, f"{kind}/{name}")
    table.keys.press("Enter")
    table.expect_row(2)
    before = table.selected.locator(".figure").all_text_contents()
    table.select(2, wrong)
    table.keys.type(typed)
    table.save(content.replace(wrong, written))
    field = table.selected.locator(".draft .field")
    expect(field).to_have_attribute("dir", "rtl" if kind == "hebrew" else "ltr")
    if kind == "hebrew":
        expect(table.selected.locator(".figure").first).to_have_text("0.0%")
        assert before[0] == "20.0%"
    expect(field).to_have_attribute("lang", {"jsonl": "", "hebrew": "he"}.get(kind, "de"))
    expect(table.frame.locator("img")).to_have_count(0)

    table.select(2, marked)
    table.keys.press("F2")
    expect(window.page.locator(".quick-input-title")).to_contain_text(f"“{marked}”")
    window.asks("Category")
    window.pick("Mistranslation", "Mistranslation")
    window.asks("Severity")
    window.pick("major", "major")
    window.answer("Comment", "too mild")
    expect(table.selected.locator(".draft .annotated")).to_have_text(marked)
    expect(table.selected.locator(".notes")).to_contain_text("too mild")
    (sidecar,) = table.path.parent.glob(f"{name}.*")
    record = json.loads(sidecar.read_text(encoding="utf-8").splitlines()[-1])
    assert (record["comment"], record["severity"]) == ("too mild", "major")
    assert table.path.read_bytes().decode() == content.replace(wrong, written)


def test_typing_stays_in_its_row_while_the_file_changes_and_an_input_method_composes(window):
    table = Table(window, "moving/hyp.txt")
    input_method = window.page.context.new_cdp_session(window.page)

    def compose_while_the_file_becomes(lines):
        input_method.send("Input.imeSetComposition", {"text": "ふね", "selectionStart": 2, "selectionEnd": 2})
        expect(table.cursor).to_have_value(re.compile("ふね"))
        table.path.write_text(text(lines), "utf-8")
        expect(table.frame.locator(".draft textarea").first).to_have_value(lines[0])
        input_method.send("Input.insertText", {"text": "船"})

    table.select(3, "ferry")
    compose_while_the_file_becomes(lines := ["a new first line", *LINES[:4]])
    table.expect_row(4)
    lines[3] = "the 船 number 3 leaves at noon"
    table.save(text(lines))

    table.keys.press("End")
    table.keys.type(" today")
    expect(table.selected.locator(".draft .own")).to_have_text(["船", "today"])
    table.keys.press("Control+z")
    expect(table.cursor).to_have_value(lines[3])
    table.keys.press("Control+y")
    lines[3] += " today"
    expect(table.cursor).to_have_value(lines[3])
    expect(table.cursor).to_have_js_property("selectionStart", len(lines[3]))
    table.keys.press("Shift+Enter")
    expect(table.refusal).to_contain_text("cannot hold a line break")
    table.keys.press("Backspace")
    expect(table.refusal).to_be_hidden()
    table.save(text(lines))

    # Its own line goes, so what was composed has no place, and is kept for the user.
    expect(window.page.locator(".tab.active.dirty")).to_be_hidden()
    table.select(4, "noon")
    compose_while_the_file_becomes(lines := [LINES[0], LINES[1], LINES[3]])
    expect(table.refusal).to_contain_text("the 船 number 3 leaves at 船 today")
    table.refusal.get_by_role("button", name="Discard").click()
    expect(table.refusal).to_be_hidden()
    table.save(text(lines))


def test_a_long_file_is_sorted_filtered_and_reviewed_from_the_keyboard_and_blind(window):
    table = Table(window, "keys/hyp.txt")
    expect(table.frame.get_by_role("grid")).to_have_attribute("aria-rowcount", "3001")
    table.keys.press("F4")
    table.expect_row(2500)
    expect(table.cursor).to_be_in_viewport()
    expect(table.frame.locator(".explanation")).to_contain_text("1-gram")
    expect(table.frame.locator(".links path")).to_have_count(4)
    assert table.numbers.count() < 100

    table.frame.get_by_role("button", name="WER").press("Enter")
    expect(table.numbers.nth(1)).to_have_text("7")
    table.keys.press("Control+f")
    table.keys.type("7 ")
    expect(table.frame.locator("output").first).to_have_text("813 of 3,000 rows")
    table.keys.press("Enter")
    table.expect_row(7)
    table.select(7, "sails")
    table.keys.press("Control+.")
    window.pick("leaves", "leaves")
    expect(table.cursor).to_have_value(LINES[6])
    expect(table.selected.locator(".figure").first).to_have_text("0.0%")
    table.keys.press("F7")
    table.expect_row(17)  # the next in the table, not in the file
    table.keys.press("Control+Enter")
    table.expect_row(27)
    expect(table.frame.get_by_role("img", name="Reviewed", exact=True)).to_have_count(1)

    window.command("hypref: Hide Reference")
    expect(table.frame.get_by_role("columnheader")).to_have_text(["#", "Draft"])
    expect(table.frame.locator(".reference, .figure, .own, .links")).to_have_count(0)
    window.command("hypref: Show Reference")
    until(lambda: table.frame.locator(".reference").count())


def test_the_word_at_the_cursor_and_the_word_that_it_is_linked_to_are_highlighted(window):
    answer = neighbours(heute="today", fährt="leaves", die="the", fähre="ferry")
    remember_line(scorer_for("coverage"), answer, *LINKED)
    table = Table(window, "linked/hyp.txt")
    highlighted = "() => [...(CSS.highlights.get('linked') ?? [])].map(String)"
    table.select(1, "Fähre")
    until(lambda: table.frame.evaluate(highlighted) == ["Fähre", "ferry"])
    table.cell(1, "Source").focus()
    table.cursor.evaluate("(area) => area.setSelectionRange(18, 18)")
    until(lambda: table.frame.evaluate(highlighted) == ["Heute", "today"])
