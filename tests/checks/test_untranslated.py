import pytest

SOURCE = "Please keep to the marked paths."
GERMAN = "Bitte bleiben Sie auf den markierten Wegen."
MARK = "untranslated [Please keep to the marked paths] “Please keep to the marked paths”"


def test_a_copy_of_the_source(shown):
    assert (
        shown(SOURCE, GERMAN, source=SOURCE)
        == shown(SOURCE, source=SOURCE)
        == [f"{MARK} is the source, unchanged."]
    )


def test_among_several_references_the_one_that_is_meant_is_named(shown):
    (script,) = shown(SOURCE, "", "Не сходите с тропы.")
    assert script.endswith("and ref1 in Cyrillic.")
    assert shown(SOURCE, GERMAN, GERMAN) == [f"{MARK} looks like English, which no reference does."]
    (form,) = shown("Ein Cafe\u0301 am Weg.", "Ein Haus am Weg.", "Ein Caf\u00e9 am Weg.")
    assert "differs from ref1 only in Unicode normal form" in form


def test_without_a_source_the_script_or_the_common_words_tell(shown):
    assert shown(SOURCE, "Не сходите с тропы.") == [
        f"{MARK} is in Latin script, and the reference in Cyrillic."
    ]
    assert shown(SOURCE, GERMAN) == [f"{MARK} looks like English, which the reference does not."]
    assert "looks like Japanese" in shown("標識のある道を歩いてください。", "请您沿着有标记的小路走。")[0]


def test_a_copied_stretch(shown):
    line, reference = f"Der Wald ist groß. {SOURCE}", f"Der Wald ist groß. {GERMAN}"
    assert shown(line, reference, source=f"The wood is large. {SOURCE}") == [
        f"{MARK} is copied from the source."
    ]
    assert "[Please keep to the] " in shown(line, reference)[0]


@pytest.mark.parametrize(
    ("line", "reference", "source"),
    [
        ("North Sea Ferry Company", "", "North Sea Ferry Company"),
        (
            "https://example.org/the/first/ferry/of/the/day",
            "",
            "https://example.org/the/first/ferry/of/the/day",
        ),
        ("over and out", "Over and out!", "over and out"),
        ("我喜欢 Gone With The North Wind。", "我喜欢《北风》。", "I like Gone With The North Wind."),
        ("Harbour Maps работает.", "Harbour Maps годится.", None),
        (
            "she go to the harbour each day",
            "she goes to the harbour each day",
            "she go to the harbour each day",
        ),
        ("Es geht richtig los!", "Jetzt starten wir wirklich durch!", None),
    ],
)
def test_what_may_stay_as_it_is(shown, line, reference, source):
    assert shown(line, reference, source=source) == []
