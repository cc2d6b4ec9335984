"""JSON catalogues, Android's strings, TMX, and tables of languages."""

import json

import pytest

from hypref_server.errors import InputError, LanguageChoiceError
from hypref_server.formats import detect_format
from hypref_server.formats.facts import Languages, LengthLimit, PluralForm
from tests.formats.samples import ANDROID, TMX, read, side, texts
from tests.support.lsp import area


def by_id(reading):
    assert reading.parse_error is None
    return dict(zip(side(reading).ids, side(reading).texts, strict=True))


def catalogue(value):
    return read(json.dumps(value, indent=1), "catalog")


def android(raw):
    return read(f'<resources><string name="a">{raw}</string></resources>', "android")


@pytest.mark.parametrize(
    ("value", "messages"),
    [
        (
            {"a": {"b": "x", "c": {"d": "y"}}, "e.f": "z", "g": None},
            {"a.b": "x", "a.c.d": "y", "e.f": "z", "g": ""},
        ),
        ({"days": ["Mo", "Di"], "title": "x", "version": 2}, {"days.0": "Mo", "days.1": "Di", "title": "x"}),
        ({"@@locale": "de", "hi": "Hallo", "@hi": {"description": "Greets"}}, {"hi": "Hallo"}),
        (
            {"hi": {"message": "Hallo $N$", "description": "d", "placeholders": {"n": {}}}},
            {"hi": "Hallo $N$"},
        ),
        ({"hi": {"defaultMessage": "Hallo", "description": "d"}}, {"hi": "Hallo"}),
        (
            {"error": {"message": "x", "description": "y"}, "ok": "z"},
            {"error.message": "x", "error.description": "y", "ok": "z"},
        ),
    ],
)
def test_a_catalogues_messages_go_by_their_paths(value, messages):
    assert by_id(catalogue(value)) == messages


def test_a_nested_catalogue_is_known_though_its_first_group_is_cut_off():
    assert detect_format("de.json", ["{", ' "menu": {', '  "open": "Öffn']) == "catalog"


@pytest.mark.parametrize(("keys", "format"), [(["open", "close"], "catalog"), (["de", "en"], "jsonl")])
def test_i18nexts_namespace_is_told_from_a_record_of_translations(keys, format):
    lines = json.dumps({"translation": dict.fromkeys(keys, "x")}, indent=1).split("\n")
    assert detect_format("de.json", lines) == format


def test_json_of_numbers_is_no_catalogue():
    with pytest.raises(InputError, match=r'no text at "scores\.bleu"'):
        catalogue({"system": "a", "scores": {"bleu": 1, "wer": 2}})


def test_a_catalogue_gives_its_locale_plural_forms_and_limits():
    keys = ["n_one", "n_other", "step_one", "m", "m_other", "p_ordinal_one", "p_ordinal_other"]
    reading = catalogue({"@@locale": "pt_BR"} | dict.fromkeys(keys, "x"))
    one, other = PluralForm("one", ("one", "other")), PluralForm("other", ("one", "other"))
    bare, beside_bare = (PluralForm(form, ("other", "one")) for form in ("one", "other"))
    assert [side(reading).facts(n).plural for n in range(7)] == [
        one,
        other,
        None,
        bare,
        beside_bare,
        None,
        None,
    ]
    assert reading.languages.target == "pt_BR"
    assert side(catalogue({"a": {"string": "x", "character_limit": 9}})).facts(0).limit == LengthLimit(9)
    assert side(catalogue({"a": {"string": "x", "character_limit": 0}})).facts(0).limit is None


def test_androids_resources_are_strings_plurals_and_arrays():
    reading = read(ANDROID, "android")
    assert by_id(reading) == {
        "a": "It's <b>Tom</b> & %s\né",
        "c[one]": " one  'day'",
        "c[other]": "two days",
        "d[0]": '<i>a</i> & "b"',
        "d[2]": "",
    }
    assert side(reading).facts(1).plural == PluralForm("one", ("one", "other"))


@pytest.mark.parametrize(
    ("raw", "text"),
    [
        ("  a   b ", "a b"),
        (r"a:\u0020", "a: "),
        (r"\uD83D\uDE00 \@ \? \\", "😀 @ ? \\"),
        (r"&quot;a&quot; \&quot;b\&quot; \&apos;", 'a "b" \''),
        ("""<a href='x'>y</a> &lt;b>""", "<a href='x'>y</a> <b>"),
        ("a<!-- it's -->b", "ab"),
    ],
)
def test_androids_escapes_are_read_as_its_compiler_does(raw, text):
    segments = side(android(raw))
    assert (segments.texts[0], segments.facts(0).bad_escape) == (text, None)


@pytest.mark.parametrize("raw", ["&lt;l'eau", "<![CDATA[al'eau]]>", "al&apos;eau", r"ab\u12"])
def test_what_androids_compiler_refuses_is_placed(raw):
    assert side(android(raw)).facts(0).bad_escape[0] == 2


async def test_the_quick_fix_escapes_each_bare_apostrophe(serve):
    strings = '<resources>\n<string name="a">{}</string>\n</resources>\n'.format
    path = "values-fr/strings.xml"
    files = {"values/strings.xml": strings("The ferry water"), path: strings("L'eau d&apos;un bac")}
    client = await serve(files)
    client.open(path)
    assert len(await client.diagnostics(path, "escape")) == 1
    fix, *_ = await client.actions(path, area(1, 18, 1, 18))
    (edit,) = fix["edit"]["changes"][client.uri(path)]
    assert (fix["title"], edit["newText"]) == ("Escape the apostrophe", r"L\'eau d\'un bac")
    client.change(path, {"range": edit["range"], "text": edit["newText"]})
    assert await client.diagnostics(path) == []


def test_a_replacement_is_escaped_for_android():
    assert side(android("l'eau d&apos;un")).replacement(0, 0, 1, "L")[2] == r"L\'eau d\'un"
    assert side(android("a b")).replacement(0, 2, 3, 'l\'eau & "b"\n')[2] == r"l\'eau &amp; \"b\"\n"
    assert side(android("a")).replacement(0, 1, 1, " ")[2] == r"a\u0020"


def test_tmx_gives_its_source_language_whatever_the_order():
    reading = read(TMX, "tmx")
    assert texts(reading) == {
        "hypothesis": ["Tom & <ph0>Anne", "Il pleut"],
        "source": ["Tom & Ann", "It rains"],
    }
    assert reading.languages == Languages("en", "fr")
    assert texts(read(TMX, "tmx", source="fr"))["hypothesis"] == ["Tom & Ann", "It rains"]


def test_tmx_of_many_languages_asks_which():
    text = TMX.replace("</tu>", '<tuv lang="DE-DE"><seg>Tom und Anna</seg></tuv></tu>', 1)
    with pytest.raises(LanguageChoiceError, match='"fr", "DE-DE"'):
        read(text, "tmx")
    assert texts(read(text, "tmx", system="de"))["hypothesis"] == ["Tom und Anna", ""]


@pytest.mark.parametrize(
    ("header", "languages"),
    [
        ("key,en,de", ("en", "de")),
        ("id,EN,pt_BR", ("en", "pt_BR")),
        ("No,English,German", ("en", "de")),
        ("Key,English (en),Portuguese (Brazil)", ("en", "pt-BR")),
        ("name,Deutsch,Français", ("de", "fr")),
        ("label,text_en,text_id", ("en", "id")),
        ("key,en,id", ("en", "id")),
        ("key,eng_Latn,deu_Latn", ("en", "de")),
        ("key,source,fr", ("", "fr")),
        ("key,English,Translation", ("en", "")),
        ("Strings,version 2\n\nkey,en,de", ("en", "de")),
    ],
)
def test_a_tables_columns_may_be_named_for_languages(header, languages):
    reading = read(f"{header}\nk,Good day,Guten Tag\n", "csv")
    assert texts(reading) == {"hypothesis": ["Guten Tag"], "source": ["Good day"]}
    assert reading.languages == languages


def test_a_table_of_many_languages_asks_which_and_has_english_as_its_source():
    text = "key,de,en,French,Max. length\nk,Tag,Day,Jour,4\n"
    with pytest.raises(LanguageChoiceError, match='"de", "French"'):
        read(text, "csv")
    reading = read(text, "csv", system="fr")
    assert texts(reading) == {"hypothesis": ["Jour"], "source": ["Day"]}
    assert side(reading).facts(0).limit == LengthLimit(4)
    assert texts(read(text, "csv", source="de", hypothesis="en")) == {
        "hypothesis": ["Day"],
        "source": ["Tag"],
    }


@pytest.mark.parametrize(("first", "source"), [("key", "en"), ("id", "de")])
def test_a_source_that_had_to_be_guessed_is_named(first, source):
    reading = read(f"{first},de,en\n1,Tag,Day\n", "csv")
    assert reading.languages.source == source
    assert f'"{source}" is taken as the source' in reading.notices[0]


def test_mt_is_no_language_beside_a_source_and_a_reference():
    assert texts(read("en,mt,ref\na b,c d,e f\n", "csv")) == {"hypothesis": ["c d"], "reference": ["e f"]}
