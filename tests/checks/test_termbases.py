"""Glossaries that name their languages: tables, workbooks and TBX."""

import pytest
from openpyxl import Workbook

from tests.support.corpora import write_files
from tests.support.terminal import run, run_json

ROWS = [
    ["Harbour words"],
    ["ID", "French", "English", "de", "de forbidden", "Note"],
    [1, "bac", "ferry", "Fähre|Fährschiff", "Dampfer", "As on the signs."],
    [2, "pont", "deck", None, None, None],
]
TBX_2 = """<?xml version="1.0"?><!DOCTYPE martif SYSTEM "TBXcoreStructV02.dtd">
<martif type="TBX" xml:lang="en"><text><body><termEntry><note>As on the signs.</note>
<langSet xml:lang="fr"><tig><term>bac</term></tig></langSet>
<langSet xml:lang="en"><ntig><termGrp><term>ferry</term></termGrp></ntig></langSet>
<langSet xml:lang="de-DE"><tig><term>F&#228;hre</term></tig><tig><term>Fährschiff</term></tig>
<tig><term>Dampfer</term><termNote type="administrativeStatus">deprecatedTerm-admn-sts</termNote></tig>
</langSet></termEntry></body></text></martif>"""
TBX_3 = TBX_2.replace('<!DOCTYPE martif SYSTEM "TBXcoreStructV02.dtd">', "")
for old, new in {
    "martif": "tbx",
    "termEntry": "conceptEntry",
    "langSet": "langSec",
    "ntig>": "termSec>",
}.items():
    TBX_3 = TBX_3.replace(old, new).replace("<tig>", "<termSec>").replace("</tig>", "</termSec>")


def po(language, text):
    return f'msgid ""\nmsgstr "Language: {language}\\n"\n\nmsgid "The ferry is late"\nmsgstr "{text}"\n'


@pytest.fixture(params=["words.csv", "words.xlsx", "2.tbx", "3.tbx"])
def project(request, tmp_path):
    table = "".join(";".join(str(cell or "") for cell in row) + "\n" for row in ROWS)
    write_files(tmp_path, {"words.csv": table, "2.tbx": TBX_2, "3.tbx": TBX_3})
    book = Workbook()
    book.active.append(["Ask the harbour master before you change anything."])
    sheet = book.create_sheet("Words")
    for row in ROWS:
        sheet.append(row)
    book.save(tmp_path / "words.xlsx")
    write_files(tmp_path, {"hypref.toml": f'terms = "{request.param}"\n'})
    return tmp_path


def test_each_draft_gets_the_terms_of_its_language(project):
    drafts = {"de": "Der Dampfer kommt spät", "fr": "Le navire est en retard", "it": "La nave è in ritardo"}
    write_files(project, {f"{code}.po": po(code, text) for code, text in drafts.items()})
    findings = run_json(project, "check", "de.po", "fr.po", "it.po")["findings"]
    found = {each["file"]: each["message"] for each in findings}
    assert found == {
        "de.po": "The term list forbids “Dampfer” for “ferry”; use “Fähre” or “Fährschiff”. "
        "Note: As on the signs.",
        "fr.po": "The term list has “bac” for “ferry”. Note: As on the signs.",
    }


def test_a_glossary_is_not_checked_as_a_translation(tmp_path):
    files = {"hypref.toml": 'terms = "a.csv"', "a.csv": "en,de\nferry,Fähre\n", "de.po": po("de", "Fähre")}
    write_files(tmp_path, files)
    assert [each["file"] for each in run_json(tmp_path, "check", ".")["files"]] == ["de.po"]


def test_a_draft_that_declares_no_language_is_told_which_was_taken(project):
    write_files(
        project, {"src.txt": "The ferry left\nA ferry came\n", "hyp.txt": "Die Fähre fuhr\nEin Boot kam\n"}
    )
    result = run(project, "check", "hyp.txt")
    assert "hyp.txt:2:" in result.stdout
    assert "hyp.txt:1:" not in result.stdout
    assert "the terms in de" in result.stderr


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.xlsx", "en,de\n", "is no Excel workbook"),
        ("a.tbx", "<martif>\n<text>\n</martif>", "a.tbx, line 2: <text> is not closed"),
        ("a.csv", "en,de,fr,forbidden\nferry,Fähre,bac,Kahn\n", "which language `forbidden` is for"),
    ],
)
def test_a_glossary_that_cannot_be_read_is_named(tmp_path, name, text, message):
    write_files(tmp_path, {name: text, "de.po": po("de", "Zu spät")})
    result = run(tmp_path, "check", "de.po", "--set", f"terms={name}")
    assert (result.exit_code, message in result.stderr) == (2, True)


def test_an_entry_that_looks_like_two_languages_is_no_header(tmp_path):
    write_files(tmp_path, {"a.csv": "ferry,Fähre\nso,so\nto,zu\n", "de.po": po("de", "Das Boot kommt spät")})
    assert "“Fähre”" in run(tmp_path, "check", "de.po", "--set", "terms=a.csv").stdout
