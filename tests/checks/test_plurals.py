import json

import pytest

from hypref_server.checks.reading.text import TokenizedText
from tests.checks.messages_support import catalog, described, entry, evaluated, found
from tests.support.terminal import run

GULLS = "{n, plural, one {# gull} other {# gulls}}"
NESTS = ["%d nest", "%d nests"]
LETTERS = "Type {{ limit }} letter.|Type {{ limit }} letters."


@pytest.mark.parametrize(
    ("translation", "expected"),
    [
        (
            "{n, plural, eine {# Möwe} other {# Möwen}}",
            "[eine] “eine” is no plural category. Their names are not translated.",
        ),
        (
            "{n, Plural, one {# Möwe} other {# Möwen}}",
            "[Plural] ICU does not know the keyword “Plural”: the source has “plural”.",
        ),
        ("{zahl, plural, one {# Möwe} other {# Möwen}}", "[zahl] “zahl” here, but the source has “n”."),
        (
            "{n, plural, one {# Möwe} other {# Möwen}",
            "[{n, plural, one {# Möwe} other {# Möwen}] A “{” is never closed.",
        ),
    ],
)
def test_broken_icu_with_one_right_answer(translation, expected):
    assert found(GULLS, translation) == [f"{expected} -> {{n, plural, one {{# Möwe}} other {{# Möwen}}}}"]


@pytest.mark.parametrize(
    ("source", "translation", "expected"),
    [
        (
            GULLS,
            "{n, plural, one {# Möwe}}",
            "[{n, plural] This choice has no “other” branch, which ICU needs.",
        ),
        (
            GULLS,
            "{n, plural, one {# Möwe} other {Möwen}}",
            "[other {Möwen}] “#” from the source is missing in the “other” branch.",
        ),
        (
            GULLS,
            "{n, plural, one {# Möwe} one {# M} other {# Möwen}}",
            "[one] There are two branches for “one”.",
        ),
        (GULLS, "{n, plural, one {# Möwe} other {# Möwen}}}", "[}] This “}” closes nothing."),
        (GULLS, "{n, plural, one # Möwe other {# Möwen}}", "[#] ICU cannot read the message from here on."),
        (GULLS, "Möwen", "[Möwen] “#” from the source is missing."),
        (GULLS, "{n} Möwen am {ort}", "[{ort}] “{ort}” is not in the source."),
        (GULLS, "{n, date} Möwen", "[date] “n” is a number in the source."),
        (
            "{n, plural, one {{who} fed one} other {{who} fed #}}",
            "{n, plural, one {Eine satt} other {{who}: #}}",
            "[one {Eine satt}] “{who}” from the source is missing in the “one” branch.",
        ),
        (
            "{t, select, ebb {Out} other {In}}",
            "{t, select, Ebbe {Ab} other {Auf}}",
            "[Ebbe] The program never chooses “Ebbe”: the source has “ebb”."
            " -> {t, select, ebb {Ab} other {Auf}}",
        ),
    ],
)
def test_broken_icu(source, translation, expected):
    assert found(source, translation) == [expected]


@pytest.mark.parametrize(
    ("language", "source", "translation"),
    [
        ("de", GULLS, "{n, plural, =0 {Keine} one {Eine Möwe} other {{n} Möwen}}"),
        ("de", GULLS, "{n, plural, =1 {Eine Möwe} other {# Möwen}}"),
        ("de", GULLS, "{n, number} {n, plural, one {Möwe} other {Möwen}}"),
        ("de", "{n} gulls", "{n, plural, one {# Möwe} other {# Möwen}}"),
        ("ja", "{n, plural, one {Gull} other {Gulls}}", "カモメ"),
        ("ja", "{n, plural, one {<b>#</b> gull} other {<b>#</b> gulls}}", "{n, plural, other {<b>#</b>羽}}"),
        ("de", GULLS, "{n, plural, =0 {Keine} other {#}} {n, plural, one {Möwe} other {Möwen}}"),
        ("fr", GULLS, "{n, plural, =1 {Une mouette} other {# mouettes}}"),
        ("tr", GULLS, "{n, plural, other {# martı}}"),
        ("fr", GULLS, "{n, plural, one {# mouette d''ici} other {# mouettes d'ici}}"),
        ("ru", GULLS, "{n, plural, one {# чайка} few {# чайки} other {# чаек}}"),
    ],
)
def test_sound_icu(language, source, translation):
    assert found(source, translation, language=language) == []


def test_russian_needs_its_forms_and_the_number_in_each():
    assert found(GULLS, "{n, plural, one {# чайка} other {# чаек}}", language="ru") == [
        "information [{n, plural] The plural forms “few” (for 2, 3, 4, …) "
        "and “many” (for 0, 5, 6, …) are missing."
    ]
    source = "{n, plural, one {A gull} other {# gulls}}"
    assert found(source, "{n, plural, one {Чайка} few {# чайки} other {# чаек}}", language="ru") == [
        "[one {Чайка}] “#” from the source is missing in the “one” branch."
    ]


def test_the_words_of_a_choice():
    text = TokenizedText("Feed {n, plural, one {a gull} other {# <b>big</b> gulls}} at {pier}.")
    assert text.prose.words == ("feed", "a", "gull", "big", "gulls", "at")
    assert text.main_reading.prose.words == ("feed", "big", "gulls", "at")
    assert len(text.prose.text) == len(text.main_reading.text) == len(text.text)


def test_a_gettext_form_for_few_counts_may_leave_the_number_out():
    arabic = ["لا أعشاش", "عش واحد", "عشان", "%d أعشاش", "%d عشا", "%d عش"]
    assert found(NESTS, arabic, "c-format", "ar") == found(NESTS, arabic, "", "ar") == []
    russian = ["Одно гнездо", "%d гнезда", "%d гнёзд"]  # also for 21
    assert found(["A nest", "%d nests"], russian, "c-format", "ru") == [
        "[гнездо] “%d” from the source is missing."
    ]
    assert found(["A nest", "%d nests"], russian, "c-format, range: 0..12", "ru") == []
    assert found(NESTS, ["Ein Nest", "%d Nester"], "python-format") == [
        "[Nest] “%d” from the source is missing."
    ]


def test_but_no_other_argument():
    source, forms = ["%(n)d nest in %(tree)s", "%(n)d nests in %(tree)s"], ["Ein Nest", "%(n)d in %(tree)s"]
    assert found(source, forms) == ["[Nest] “%(tree)s” from the source is missing."]
    assert found(source, forms, "python-format") == [
        "information [Nest] “%(tree)s” from the source is missing."
    ]


def test_the_form_for_one_may_take_what_only_the_singular_takes():
    assert found(["%d nest in %s", "%d nests in trees"], ["%d Nest in %s", "%d Nester"], "c-format") == []


@pytest.mark.parametrize(
    ("forms", "expected"),
    [
        (["%d а", "%d б"], ["[%d а] The plural form msgstr[2] (for 0, 5, 6, …) is missing."]),
        (["%d а", "", "%d в"], ["[] The plural form msgstr[1] (for 2, 3, 4, …) is missing."]),
        (["", ""], []),
    ],
)
def test_a_missing_gettext_form(forms, expected):
    assert found(NESTS, forms, "c-format", "ru") == expected


def test_a_broken_header_is_one_finding():
    text = catalog(entry(NESTS, ["%d a", "%d b"]), entry(["Egg", "Eggs"], ["Ei", "Eier"]), rule="")
    assert described(evaluated(text)) == [
        "[%d a] The header has no “Plural-Forms”, so no plural form can be chosen."
    ]


def test_symfony_forms():
    assert found(LETTERS, "Ein Zeichen.|{{ limit }} Zeichen.") == []
    assert found(LETTERS, "{{ limit }} 文字", language="ja") == []
    assert (
        found("{0} No oars|{1} One oar|]1,Inf[ %count% oars", "{0} Keine|{1} Eins|]1,Inf[ %count% Ruder")
        == []
    )
    assert found("%name% | Harbour", "%name% | Hafen", language="ru") == []
    assert found(LETTERS, "Ein Zeichen.|Viele Zeichen.") == [
        "[Zeichen.] “{{ limit }}” from the source is missing."
    ]
    assert found(LETTERS, "{{ limit }} а|{{ limit }} б", language="ru") == [
        "[{{ limit }} а|{{ limit }} б] This has 2 plural forms, but its language needs 3, parted by “|”."
    ]


def android(forms):
    items = "".join(f'<item quantity="{name}">{text}</item>\n' for name, text in forms.items())
    return f'<resources>\n<plurals name="nests">\n{items}</plurals>\n</resources>\n'


def i18next(forms):
    keys = {f"nests_{name}": text.replace("%d", "{{count}}") for name, text in forms.items()}
    return json.dumps(keys, indent=1, ensure_ascii=False)


LAYOUTS = {
    android: lambda language: f"res/values-{language}/strings.xml".replace("-en", ""),
    i18next: lambda language: f"locales/{language}.json",
}


@pytest.mark.parametrize("write", LAYOUTS)
@pytest.mark.parametrize(
    ("language", "forms", "expected"),
    [
        ("de", {"one": "Ein Nest", "other": "%d Nester"}, []),
        ("de", {"one": "%d Nest", "other": "%d Nester"}, []),
        ("ja", {"other": "巣%d個"}, []),
        ("de", {"one": "", "other": ""}, []),
        ("de", {"one": "", "other": "%d Nester"}, ["[plural] The plural form “one” (for 1) is missing."]),
        ("de", {"one": "Ein Nest"}, ["[plural] The plural form “other” (for 0, 2, 3, …) is missing."]),
        ("de", {"other": "%d Nester"}, ["[plural] The plural form “one” (for 1) is missing."]),
        (
            "ru",
            {"one": "%d гнездо", "many": "%d гнёзд", "other": "%d гнезда"},
            ["[plural] The plural form “few”"],
        ),
        (
            "ru",
            {"one": "Гнездо", "few": "%d гнезда", "many": "%d гнёзд", "other": "%d гнезда"},
            ["[placeholder] “"],
        ),
    ],
)
def test_forms_under_keys_of_their_own(tmp_path, write, language, forms, expected):
    for own, texts in (("en", {"one": "A nest", "other": "%d nests"}), (language, forms)):
        path = tmp_path / LAYOUTS[write](own)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(write(texts), "utf-8")
    lines = run(tmp_path, "check", path).stdout.splitlines()
    warnings = [line.partition(": warning ")[2] for line in lines if ": warning [pl" in line]
    assert len(warnings) == len(expected), lines
    assert all(map(str.startswith, warnings, expected)), lines
