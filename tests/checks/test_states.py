"""What a file says of a segment decides how it is checked."""

from tests.support.corpora import write_files
from tests.support.lsp import area
from tests.support.terminal import run_json

PO = """msgid ""
msgstr "Language: de\\n"

#, fuzzy, c-format
msgid "%d boats are waiting"
msgstr "Boote warten"

#, fuzzy
msgid "Harbour"
msgstr "Hafen"

msgid "Lighthouse"
msgstr ""
"""


def xliff(*units, target="de"):
    body = "".join(
        f'<trans-unit id="{number}" {attributes}><source>{source}</source>\n<target {state}>{text}</target>'
        "</trans-unit>\n"
        for number, (attributes, source, state, text) in enumerate(units)
    )
    file = f'<file source-language="en" target-language="{target}"><body>\n{body}</body></file>'
    return f'<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">{file}</xliff>\n'


def found(folder, name, text, *flags):
    write_files(folder, {name: text})
    findings = run_json(folder, "check", name, *flags)["findings"]
    return [(each["code"], each["severity"], each["message"]) for each in findings]


def test_a_fuzzy_entry_gets_one_quiet_finding_that_names_its_faults(tmp_path):
    faulty, sound = (each for each in found(tmp_path, "de.po", PO) if each[0] != "empty")
    assert faulty[:2] == ("needs-review", "information")
    assert "%d" in faulty[2]
    assert sound == ("needs-review", "information", "Needs review.")


def test_without_that_finding_a_fuzzy_entry_is_checked_like_any_other(tmp_path):
    codes = [each[0] for each in found(tmp_path, "de.po", PO, "--set", "checks.needs-review=off")]
    assert codes[0] == "placeholder"
    assert "needs-review" not in codes


def test_an_untranslated_entry_is_a_warning_only_on_request(tmp_path):
    assert "warning" not in [each[1] for each in found(tmp_path, "de.po", PO)]
    asked = found(tmp_path, "de.po", PO, "--set", "checks.empty=warning")
    assert asked[-1] == ("empty", "warning", "Not translated yet.")


def test_signed_off_segments_are_left_alone_and_set_the_wording(tmp_path):
    text = xliff(
        ('approved="yes"', "Pier 30", "", "Anleger  40"),
        ("", "Go ashore", 'state="final"', "Go ashore"),
        ("", "Board the ferry", "", "Die Fähre betreten"),
        ("", "Board the ferry", 'state="signed-off"', "An Bord gehen"),
    )
    assert found(tmp_path, "de.xlf", text) == [
        ("inconsistent", "information", "The same source is translated as “An Bord gehen” on line 9.")
    ]


def test_length_limits_hold(tmp_path):
    text = xliff(
        ('maxwidth="8" size-unit="char"', "Depart", "", "Jetzt ablegen"),
        ('maxwidth="5" size-unit="char"', "Ferry", "", "Fähre"),
        ('maxbytes="5"', "Ferry", "", "Fähre"),
        ('maxwidth="5" size-unit="char"', '<g id="1">Pier</g>', "", '<g id="1">Steg</g>'),
    )
    assert found(tmp_path, "de.xlf", text) == [
        ("length-limit", "warning", "13 characters, but the file allows at most 8."),
        ("length-limit", "warning", "6 bytes, but the file allows at most 5."),
    ]


def test_the_declared_language_decides_what_may_be_copied(tmp_path):
    unit = "", "Wave to the crew", "", "Wave to the crew"
    assert found(tmp_path, "a.xlf", xliff(unit, target="en-AU")) == []
    assert [each[0] for each in found(tmp_path, "b.xlf", xliff(unit))] == ["untranslated"]


async def test_taking_the_fuzzy_flag_away_shows_the_fault(serve):
    client = await serve({"de.po": PO})
    client.open("de.po")

    async def codes():
        return [(each["range"]["start"]["line"], each["code"]) for each in await client.diagnostics("de.po")]

    assert await codes() == [(5, "needs-review"), (9, "needs-review"), (12, "empty")]
    client.change("de.po", {"range": area(3, 2, 3, 9), "text": ""})
    assert (await codes())[0] == (5, "placeholder")


def test_a_target_language_that_only_repeats_the_sources_is_not_believed(tmp_path):
    unit = "", "The crossing is closed", "", "Переправа сегодня закрыта"
    assert found(tmp_path, "a.xlf", xliff(unit, target="en")) == []
    assert [each[0] for each in found(tmp_path, "b.xlf", xliff(unit))] == ["wrong-language"]


def test_a_plural_form_may_write_its_own_count(tmp_path):
    header = (
        'msgid ""\nmsgstr "Language: de\\nPlural-Forms: nplurals=3; plural=n==1 ? 0 : n==2 ? 1 : 2;\\n"\n'
    )
    entry = '\nmsgid "One boat"\nmsgid_plural "Some boats"\n'
    entry += 'msgstr[0] "Ein Boot"\nmsgstr[1] "{} Boote"\nmsgstr[2] "Boote"\n'
    assert found(tmp_path, "de.po", header + entry.format(2)) == []
    assert [each[0] for each in found(tmp_path, "de.po", header + entry.format(7))] == ["number"]
