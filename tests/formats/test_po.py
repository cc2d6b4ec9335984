import pytest

from hypref_server.formats import ReadOptions
from tests.formats.markup_support import FORMATS, PO, Open
from tests.support.corpora import data_path


def test_each_translation_is_a_segment_but_the_header_and_obsolete_ones():
    file = Open(PO, "po")
    assert file.segments == [
        ('The "tide" turns\\n', '"Przypływ" się zmienia\n'),
        ("door › Open", "Otwórz"),
        ("Open", ""),
        ("One boat[0]", "Jedna łódź"),
        ("One boat[1]", "%d łodzie"),
        ("One boat[2]", "%d łodzi"),
    ]
    sources = ['The "tide" turns\n', "Open", "Open", "One boat", "%d boats", "%d boats"]
    assert file.texts("source") == {"": sources}


@pytest.mark.parametrize(
    ("rule", "sources"),
    [
        ("n==0 ? 0 : n==1 ? 1 : 2", ["%d boats", "One boat", "%d boats"]),
        ("n%10==1 && n%100!=11 ? 0 : n<5 ? 1 : 2", ["%d boats"] * 3),
    ],
)
def test_the_singular_is_the_source_of_the_form_for_one_alone(rule, sources):
    file = Open(PO.replace("n==1 ? 0 : n<5 ? 1 : 2", rule), "po")
    assert file.texts("source")[""][3:] == sources


def test_marks_land_within_wraps_and_escapes():
    file = Open(PO, "po")
    assert file.written(0, '"Przypływ"') == '\\"Przyp"\n"ływ\\"'
    assert file.written(0, "zmienia") == "zmienia"
    assert file.written(4, "łodzie") == r"\305\202odzie"


def test_a_fix_is_escaped_and_may_cross_a_wrap():
    file = Open(PO, "po")
    assert file.fix(0, "Przypływ", 'a\\"b\n')
    assert file.fix(2, "", "Otwarte")
    assert r'"\"a\\\"b\n\" się "' in file.text
    assert Open(file.text, "po").side.texts[:3] == ['"a\\"b\n" się zmienia\n', "Otwórz", "Otwarte"]


def test_ids_do_not_depend_on_wrapping():
    assert Open(PO.replace('"\n"', ""), "po").segments == Open(PO, "po").segments


@pytest.mark.parametrize(
    ("old", "new", "at", "message"),
    [
        ('Otwórz"', "Otwórz", "\n\nmsgid", "not closed with a quote"),
        ("Otwórz", 'Otwórz "drzwi', '"drzwi', 'Write \\"'),
        ("Otwórz", "Otwórz \\ drzwi", "\\ drzwi", "starts no escape"),
        ('msgstr "Otwórz"', "", 'msgid "Open"\n\n', "must be followed by msgstr"),
        ('msgstr "Otwórz"', "msgstr", "msgstr\n", "text in double quotes"),
        ('msgstr "Otwórz"', 'msgst "Otwórz"', "msgst ", "A line starts with"),
        ('msgid "Open"\nmsgstr ""', 'msgstr ""', 'msgstr ""\n\nmsgid "One', "no msgid of its own"),
    ],
)
def test_a_half_typed_file_has_one_fault(old, new, at, message):
    rest, said = Open(PO.replace(old, new), "po").parse_error()
    assert rest.startswith(at)
    assert message in said


def test_a_template_is_no_draft():
    def holds(text):
        return FORMATS["po"].holds(text.split("\n"), ReadOptions())

    template = 'msgid ""\nmsgstr ""\n"Language: \\n"\n\nmsgid "Open"\nmsgstr ""\n'
    assert holds(template) == {"source"}
    assert holds(template.replace("Language: ", "Language: pl")) == {"hypothesis", "source"}
    assert holds(template + '"Otwórz"') == {"hypothesis", "source"}


def test_two_real_versions_join():
    old, new = (
        Open(data_path(f"formats/po/errors.fr.{v}.po").read_text("utf-8"), "po") for v in ("3.7", "3.12")
    )
    assert (len(set(old.side.ids)), len(set(new.side.ids))) == (46, 95)
    assert (
        dict(old.segments)["Syntax Errors"] == dict(new.segments)["Syntax Errors"] == "Les erreurs de syntaxe"
    )
