"""`hypref check` on folders, and what it prints for people and for build servers."""

import json
import re

import pytest

from tests.support.corpora import data_path, write_files
from tests.support.terminal import run, run_json


def po(text, source="Wait %d minutes", language="de"):
    header = f'msgid ""\nmsgstr "Language: {language}\\n"\n\n'
    return f'{header}#, c-format\nmsgid "{source}"\nmsgstr "{text}"\n\nmsgid "Later"\nmsgstr ""\n'


FAULTY = po("Bitte Minuten warten")
PROJECT = {
    "po/de.po": FAULTY,
    "po/template.po": po("", language=""),
    "web/en.json": '{"hi": "Hello {name}", "bye": "Goodbye", "ok": "Fine"}',
    "web/fr.json": '{"hi": "Bonjour {name}", "old": "Vieux"}',
    "package.json": '{"name": "shop", "version": "1.0.0"}',
    "tsconfig.json": '{"compilerOptions": {"strict": true}}',
    "tsconfig.es.json": "// comment\n{}",
    "prices.csv": "id,price\n1,2\n",
    "links.csv": "source,target\na,b\n",
    "README.txt": "A shop.\n",
    "logo.png": b"\x89PNG\0",
}


def checked(folder, *arguments):
    return [each["file"].replace("\\", "/") for each in run_json(folder, "check", *arguments)["files"]]


def test_a_folder_ends_with_a_table_and_says_nothing_of_other_files(tmp_path):
    write_files(tmp_path, PROJECT)
    result = run(tmp_path, "check", ".", "--fail-on", "warning")
    lines = [" ".join(line.split()).replace("\\", "/") for line in result.stdout.splitlines()]
    assert (result.exit_code, result.stderr) == (1, "")
    assert re.match(r"po/de.po:6:\d+: (error|warning) \[placeholder\]", lines[0])
    assert lines[1:3] == ["", "1 hint left out, which --hints lists."]
    assert lines[3] == "File Translated Untranslated Errors Warnings Findings by code"
    assert re.fullmatch(r"po/de.po 1 1 \d \d placeholder 1", lines[4])
    assert lines[5] == "web/fr.json 1 2 0 0"
    assert re.fullmatch(r"All 2 files 2 3 \d \d placeholder 1", lines[6])


def test_gitignore_is_honoured_at_every_level(tmp_path):
    names = ["a/de.po", "a/build/de.po", "a/x.old.po", "a/b/keep.old.po", "a/b/no.po", "a/node_modules/de.po"]
    ignores = {".git/HEAD": "", ".gitignore": "build/\n*.old.po\n\\\n", "a/b/.gitignore": "!keep.*\n/no.po\n"}
    write_files(tmp_path, dict.fromkeys(names, FAULTY) | ignores)
    assert checked(tmp_path, ".") == checked(tmp_path, "a") == ["a/b/keep.old.po", "a/de.po"]
    assert checked(tmp_path, "a/build") == ["a/build/de.po"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("po/fr.po", "<<<<<<< HEAD\n"),
        ("po/fr.po", b'msgid "a"\nmsgstr "\xe9"\n'),
        ("web/de.json", '{"hi": "Hallo",}'),
        ("web/de.json", ""),
        ("app.de.xlf", "<xliff><file>"),
        ("memory.tmx", "oops"),
        ("res/values-de/strings.xml", "<resources><string name='a'>A & B</string></resources>"),
        ("texts.csv", "key,en,de\na,b,c,d\n"),
    ],
)
def test_a_broken_translation_is_an_error_and_the_others_are_still_checked(tmp_path, name, text):
    source = {"res/values/strings.xml": "<resources><string name='a'>A</string></resources>"}
    write_files(tmp_path, PROJECT | source | {name: text})
    found = {
        (each["file"].replace("\\", "/"), each["code"])
        for each in run_json(tmp_path, "check", ".")["findings"]
    }
    assert {(name, "unreadable"), ("po/de.po", "placeholder")} <= found
    assert run(tmp_path, "check", ".").exit_code == 1


def test_translations_that_cannot_be_checked_are_named(tmp_path):
    others = {"a/de.json": '{"a": "Eins"}', "a/fr.json": '{"a": "Un"}', "b/de.yml": "de:", "b/en.yml": "en:"}
    write_files(tmp_path, PROJECT | others)
    notes = run(tmp_path, "check", ".").stderr.replace("\\", "/")
    assert "no source locale for a/de.json and 1 more file." in notes
    assert "Passed over b/de.yml: hypref does not read" in notes
    assert checked(tmp_path, "a", "-s", "a/de.json") == ["a/fr.json"]


def test_catalogues_are_found_under_names_that_suggest_other_roles(tmp_path):
    table = "source,target\nWait 5 more minutes,Noch 5 Minuten warten\n"
    write_files(tmp_path, {"reference/intro.po": FAULTY, "references.po": FAULTY, "texts.csv": table})
    assert checked(tmp_path, ".") == ["reference/intro.po", "references.po", "texts.csv"]


def test_named_files_that_are_no_translations(tmp_path):
    write_files(tmp_path, PROJECT | {"empty/a.txt": ""})
    result = run(tmp_path, "check", "web/en.json", "web/fr.json", "package.json")
    assert result.stderr == "note: Passed over package.json, which pairs with nothing.\n"
    assert run(tmp_path, "check", "--skip-others", "package.json").exit_code == 0
    for paths in (["package.json"], ["empty"], ["po", "nowhere"], ["po", "web", "-r", "README.txt"]):
        assert run(tmp_path, "check", *paths).exit_code == 2


def test_every_language_of_a_table_is_checked(tmp_path):
    write_files(tmp_path, {"texts.csv": "key,en,de,fr\na,Wait 12 days,Warte 21 Tage,\n"})
    report = run_json(tmp_path, "check", "texts.csv")
    assert [(each["translation"], each["untranslated"]) for each in report["files"]] == [("de", 0), ("fr", 1)]
    assert "number" in {each["code"] for each in report["findings"]}


def test_a_code_that_a_tmx_translation_loses_is_found(tmp_path):
    unit = '<tu><tuv xml:lang="en"><seg>{}</seg></tuv><tuv xml:lang="de"><seg>{}</seg></tuv></tu>'.format
    bold = '<bpt i="1">{{b</bpt>{}<ept i="1">}}</ept>'.format
    units = unit(bold("A <hi>dog</hi>"), bold("Ein Hund")) + unit("A cat<ph>{0}</ph>", "Eine Katze")
    write_files(tmp_path, {"a.tmx": f'<tmx><header srclang="en"/><body>{units}</body></tmx>'})
    findings = run_json(tmp_path, "check", "a.tmx")["findings"]
    assert [(each["id"], each["code"]) for each in findings] == [("2", "placeholder")]


def test_a_finding_across_files_is_marked_so_that_an_editor_keeps_it(tmp_path):
    texts = {"a/de.po": "Die Fähre nehmen", "b/de.po": "Die Fähre nehmen", "c/de.po": "Mit dem Boot fahren"}
    write_files(tmp_path, {name: po(text, "Take the ferry now") for name, text in texts.items()})
    (log,) = json.loads(run(tmp_path, "check", ".", "--format", "sarif", "--hints").stdout)["runs"]
    marked = {each["ruleId"] for each in log["results"] if each.get("properties") == {"projectOnly": True}}
    assert marked == {"inconsistent"}


def test_processes_give_the_same_result(tmp_path):
    write_files(tmp_path, PROJECT)
    assert run_json(tmp_path, "check", ".", "-j", 2) == run_json(tmp_path, "check", ".", "-j", 1)


def test_one_file_lists_hints_if_asked_and_ends_with_a_count_by_code(tmp_path):
    write_files(tmp_path, PROJECT | {"web/fr.json": '{"hi": "Bonjour", "old": "Vieux"}'})
    result = run(tmp_path, "check", "web/fr.json")
    assert "hint [" not in result.stdout
    assert "fr.json: 2 of 3 are untranslated." in result.stderr
    assert result.stderr.endswith("; and 1 hint, which --hints lists\nBy code: placeholder 1\n")
    assert "hint [missing-id]" in run(tmp_path, "check", "web/fr.json", "--hints").stdout
    report = run_json(tmp_path, "check", "web/fr.json")
    assert (list(report), len(report["findings"])) == (["findings"], 2)


def test_github_commands_escape_names_and_messages(tmp_path):
    write_files(tmp_path, {"a, b%/de.po": po("Minuten warten")})
    (line,) = run(tmp_path, "check", ".", "--format", "github").stdout.splitlines()
    place = r"file=a%2C b%25/de.po,line=6,endLine=6,col=\d+,endColumn=\d+"
    assert re.fullmatch(rf"::(error|warning) {place},title=hypref placeholder::[^%]*%25d.*", line)


def test_sarif_counts_columns_in_utf_16_and_escapes_messages(tmp_path):
    write_files(
        tmp_path, {"a b/en.json": '{"a": "See {x} now"}', "a b/de.json": '{"a": "😀 Siehe {y} jetzt"}'}
    )
    (log,) = json.loads(run(tmp_path, "check", ".", "--format", "sarif").stdout)["runs"]
    (result,) = log["results"]
    assert log["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"] == "placeholder"
    assert "{{y}}" in result["message"]["text"]
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "a%20b/de.json"},
        "region": {"startLine": 1, "startColumn": 17, "endLine": 1, "endColumn": 20},
    }


@pytest.mark.parametrize(("project", "count"), [("bolt", 5), ("excalidraw", 3), ("antennapod", 4)])
def test_real_projects_need_no_flags(project, count):
    report = run_json(data_path(f"localisation/{project}"), "check", ".")
    assert len(report["files"]) == count
    assert all(each["translated"] > each["untranslated"] for each in report["files"])
    assert not {"unreadable", "escape"} & {each["code"] for each in report["findings"]}


@pytest.mark.parametrize("keys", ["source target text", "source target", "text", "id source translation"])
def test_a_catalogue_whose_keys_are_those_of_a_record_is_checked(tmp_path, keys):
    texts = {"en.json": "Hello, {name}", "de.json": "Guten Tag"}
    write_files(
        tmp_path, {name: json.dumps(dict.fromkeys(keys.split(), text)) for name, text in texts.items()}
    )
    findings = run_json(tmp_path, "check", ".")["findings"]
    lost = [(each["file"], each["id"]) for each in findings if each["code"] == "placeholder"]
    assert lost == [("de.json", key) for key in keys.split()]


def test_one_record_that_is_named_for_its_language_is_still_scored(tmp_path):
    write_files(tmp_path, dict.fromkeys(["en.json", "de.json"], '{"hyp": "a b", "ref": "a c"}'))
    assert run_json(tmp_path, "score", "de.json", "-m", "wer")["corpus"]["wer"]["score"] == 0.5
