"""One source with two translations and the reverse: in a file, live in the editor, and across files."""

import random

import pytest

from hypref_server.files.document import Place
from tests.checks.messages_support import evaluated
from tests.support.corpora import write_files
from tests.support.lsp import area
from tests.support.platforms import native
from tests.support.terminal import run_json

SOURCE = "Board the ferry"


def po(*entries, language="de"):
    body = "".join(f'\nmsgid "{source}"\nmsgstr "{text}"\n' for source, text in entries)
    return f'msgid ""\nmsgstr "Language: {language}\\n"\n{body}'


def test_the_rarer_translation_is_marked_and_takes_the_usual_one(reviewed):
    usual = [(SOURCE, "An Bord gehen")] * 2
    assert reviewed("de", SOURCE, "Fähre betreten", *usual) == ["inconsistent → An Bord gehen"]
    assert reviewed("de", SOURCE, "An Bord gehen", *usual, (SOURCE, "Fähre betreten")) == []


def test_case_access_keys_and_final_marks_are_no_wording(reviewed):
    assert reviewed("de", SOURCE, "An Bord gehen", ("_Board the Ferry…", "an Bord _gehen…")) == []


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        ("Unlock the cabin", ["inconsistent"]),
        ("Do not lock the cabin", ["inconsistent"]),
        ("Print your boarding pass", ["inconsistent"]),
        ("Lock cabin", []),
        ("Lock up the cabin", []),
        ("Secure your own cabin", []),
    ],
)
def test_two_sources_may_share_a_translation_unless_they_say_different_things(reviewed, other, expected):
    assert reviewed("de", "Lock the cabin", "Kabine abschließen", (other, "Kabine abschließen")) == expected


def test_a_context_says_that_a_source_means_something_else(tmp_path):
    text = (
        po((SOURCE, "An Bord gehen"))
        + f'\nmsgctxt "carpentry"\nmsgid "{SOURCE}"\nmsgstr "Fähre verschalen"\n'
    )
    write_files(tmp_path, {"de.po": text})
    assert run_json(tmp_path, "check", "de.po")["findings"] == []


async def test_the_quick_fix_mends_both_ends(serve):
    client = await serve({"draft.txt": "An Bord gehen\nFähre betreten\n", "source.txt": f"{SOURCE}\n" * 2})
    client.open("draft.txt")
    assert len(await client.diagnostics("draft.txt", "inconsistent")) == 2
    fix, *_ = await client.actions("draft.txt", area(1, 3, 1, 3))
    assert fix["title"] == "Use “An Bord gehen”"
    (edit,) = fix["edit"]["changes"][client.uri("draft.txt")]
    client.change("draft.txt", {"range": edit["range"], "text": edit["newText"]})
    assert await client.diagnostics("draft.txt") == []


async def test_hundreds_of_conflicts_are_all_shown(serve):
    names = [a + b for a in "bcdfghklmnprstv" for b in "aeiouyäöüé"]
    source = "".join(f"Board the ferry {name}\n" * 2 for name in names)
    draft = "".join(f"An Bord der {name} gehen\nDie Fähre {name} betreten\n" for name in names)
    client = await serve({"draft.txt": draft, "source.txt": source})
    client.open("draft.txt")
    assert len(await client.diagnostics("draft.txt", "inconsistent")) == 300


async def test_settled_findings_equal_the_terminals(serve, tmp_path):
    rng, client = random.Random(15), await serve({})
    sources = [SOURCE, "Leave the ferry", "Ferry Deck", "Print your boarding pass"]
    texts = ["An Bord gehen", "Die Fähre verlassen", "Ferry Deck", "Le pont est dans la brume", ""]

    def entry(number):
        source, text = rng.choice(sources), rng.choice(texts)
        return f'<trans-unit id="{number}"><source>{source}</source><target>{text}</target></trans-unit>\n'

    head = '<xliff version="1.2"><file source-language="en" target-language="de"><body>\n'
    lines, codes = [head, *map(entry, range(30)), "</body></file></xliff>\n"], set()
    write_files(tmp_path, {"de.xlf": "".join(lines)})
    client.open("de.xlf")
    for number in range(48, 108):
        at = rng.randrange(1, len(lines) - 1)
        removed, added = rng.choice([(1, 1), (1, 1), (0, 1), (len(lines) > 6, 0)])
        lines[at : at + removed] = new = [entry(number)] * added
        client.change("de.xlf", {"range": area(at, 0, at + removed, 0), "text": "".join(new)})
        if number % 3 == 0:
            await client.hints("de.xlf")
        if number % 20 == 7:
            write_files(tmp_path, {"fresh/de.xlf": "".join(lines)})
            expected = run_json(tmp_path, "check", "fresh/de.xlf", "--set", "checks.empty=off")["findings"]
            live = [each for each in await client.diagnostics("de.xlf") if each["code"] != "empty"]
            assert sorted((each["range"]["start"]["line"] + 1, each["message"]) for each in live) == sorted(
                (each["line"], each["message"]) for each in expected
            )
            codes |= {each["code"] for each in live}
    assert codes >= {"inconsistent", "wrong-language", "untranslated"}


def test_edits_within_texts_and_between_entries_leave_what_a_fresh_check_finds():
    rng = random.Random(15)
    texts = ["An Bord gehen", "Die Fähre verlassen", "Ferry Deck", "Le pont est dans la brume", "Ablegen"]
    sources = [SOURCE, f"{SOURCE}!", "Leave the ferry", "Ferry Deck", "Print your boarding pass", "Cast off"]
    live = evaluated(po(*zip(sources, rng.choices(texts, k=6), strict=True)))
    document, codes = live.sides.hypothesis.document, set()
    for _ in range(80):
        line = rng.choice([at for at, each in enumerate(document.lines) if each.startswith("msgstr")][1:])
        end = len(document.lines[line])
        start, stop, new = rng.choice([(8, end - 1, rng.choice(texts))] * 3 + [(end, end, "\n")])
        live.apply_edit(document, document.edit(Place(line, start), Place(line, stop), new))
        live.work.finish()
        fresh = evaluated("\n".join(document.lines))
        assert list(map(live.findings, range(6))) == list(map(fresh.findings, range(6)))
        codes |= {each.code for index in range(6) for each in live.findings(index)}
    assert codes >= {"inconsistent", "wrong-language", "untranslated"}


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_a_projects_files_of_one_language_are_compared(tmp_path, jobs):
    files = {
        "app/de.po": po((SOURCE, "An Bord gehen"), ("Lock the cabin", "Kabine abschließen")),
        "site/de.po": po((SOURCE, "An Bord gehen"), ("Unlock the cabin", "Kabine abschließen")),
        "help/de.po": po((SOURCE, "Fähre betreten")),
        "quiet/de.po": po((SOURCE, "Einschiffen")),
        "quiet/hypref.toml": "checks.inconsistent = false\n",
        "app/de_CH.po": po((SOURCE, "Aufs Schiff gehen"), language="de_CH"),
    }
    write_files(tmp_path, files)
    findings = run_json(tmp_path, "check", ".", "-j", jobs)["findings"]
    expected = [
        ("app/de.po", 8, "This is also the translation of “Unlock the cabin” on line 8 of site/de.po."),
        ("help/de.po", 5, "The same source is translated as “An Bord gehen” on line 5 of app/de.po."),
        ("site/de.po", 8, "This is also the translation of “Lock the cabin” on line 8 of app/de.po."),
    ]
    assert [(each["file"], each["line"], each["message"]) for each in findings] == [
        (native(file), line, native(message)) for file, line, message in expected
    ]


def test_a_locale_is_one_language_however_it_is_spelt(tmp_path):
    texts = {"zh_CN": "登上渡轮", "zh-Hans": "上渡船", "zh_TW": "登上渡輪"}
    write_files(tmp_path, {f"{name}.po": po((SOURCE, text), language=name) for name, text in texts.items()})
    findings = run_json(tmp_path, "check", ".")["findings"]
    assert [each["file"] for each in findings if each["code"] == "inconsistent"] == ["zh-Hans.po", "zh_CN.po"]
