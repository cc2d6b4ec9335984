"""A catalogue finds its source locale, and is paired with it key by key."""

import json

import pytest

from hypref_server.engine.opening import open_sides
from hypref_server.files.disk import Disk
from hypref_server.files.document import Document
from hypref_server.project.pairing.finder import find_pair, pairs_using
from hypref_server.project.settings.loading import Overrides
from hypref_server.project.settings.schema import Settings
from tests.support.corpora import write_files
from tests.support.terminal import run_json


def catalogue(name, **messages):
    if name.endswith(".xml"):
        strings = "".join(f'<string name="{key}">{text}</string>\n' for key, text in messages.items())
        return f"<resources>\n{strings}</resources>\n"
    return json.dumps(messages, indent=1, ensure_ascii=False)


def keyed_xliff(language, *units):
    body = "".join(
        f'<trans-unit id="{id}"><source>{key}</source><target>{text}</target></trans-unit>\n'
        for id, key, text in units
    )
    return (
        f'<xliff><file source-language="en" target-language="{language}"><body>\n{body}</body></file></xliff>'
    )


def found(folder, *arguments):
    return {(each["id"], each["code"]) for each in run_json(folder, "check", *arguments)["findings"]}


@pytest.mark.parametrize(
    ("draft", "source", "languages"),
    [
        ("locales/de.json", "locales/en.json", ("en", "de")),
        ("src/i18n/pt-br.json", "src/i18n/en-US.json", ("en-US", "pt-br")),
        ("translations/en_GB.json", "translations/en.json", ("en", "en_GB")),
        ("locales/de/my_files.json", "locales/en/my_files.json", ("en", "de")),
        ("locales/de/references.json", "locales/en/references.json", ("en", "de")),
        ("zh-Hans/app/menu.json", "en/app/menu.json", ("en", "zh-Hans")),
        ("messages.de.json", "messages.en.json", ("en", "de")),
        ("package.nls.ja.json", "package.nls.json", ("", "ja")),
        ("l10n/app_de_CH.arb", "l10n/app_en.arb", ("en", "de_CH")),
        ("res/values-pt-rBR/strings.xml", "res/values/strings.xml", ("", "pt-BR")),
        ("res/values-b+sr+Latn-night/strings.xml", "res/values-night/strings.xml", ("", "sr-Latn")),
    ],
)
def test_the_usual_layouts_give_the_source_and_the_languages(tmp_path, draft, source, languages):
    write_files(
        tmp_path, {draft: catalogue(draft, text="Hallo"), source: catalogue(source, text="Hi", a="b")}
    )
    pair = find_pair(tmp_path / draft, Settings(), Disk())
    assert pair.source == tmp_path / source
    sides = open_sides(pair, Settings(), lambda path: Document(path.read_text(encoding="utf-8")))
    assert (sides.languages, sides.hypothesis.segments.ids) == (languages, ["text"])
    assert find_pair(tmp_path / source, Settings(), Disk()) is None
    assert pairs_using(tmp_path / source, Disk(), Overrides("", {})) == [pair]


@pytest.mark.parametrize(
    ("name", "other"),
    [
        ("user_id.json", "user.json"),
        ("hyp.de.json", "hyp.en.json"),
        ("de.json", "fr.json"),
        ("res/values-night/strings.xml", "res/values/strings.xml"),
    ],
)
def test_other_neighbours_are_no_source(tmp_path, name, other):
    write_files(tmp_path, {each: catalogue(each, greet="Hallo") for each in (name, other)})
    pair = find_pair(tmp_path / name, Settings(), Disk())
    assert not (pair and pair.source)


@pytest.mark.parametrize(
    "declaration",
    [
        {"manifest.json": '{"default_locale": "de"}'},
        {"hypref.toml": '[[pair]]\nhypothesis = "*/*/*.json"\nsource = "_locales/de/messages.json"'},
    ],
)
def test_a_project_may_have_another_source_than_english(tmp_path, declaration):
    texts = {"de": {"message": "Noch 12 Tage"}, "en": {"message": "21 days left"}}
    files = {f"_locales/{code}/messages.json": catalogue("", a=text) for code, text in texts.items()}
    write_files(tmp_path, files | declaration)
    assert found(tmp_path, "_locales/en/messages.json") == {("a", "number")}


def test_a_lacking_key_is_no_finding_and_an_unused_one_is_a_hint(tmp_path):
    files = {"en.json": catalogue("", a="Open", b="Close"), "de.json": catalogue("", z="Alt", a="Öffnen")}
    write_files(tmp_path, files)
    (finding,) = run_json(tmp_path, "check", "de.json")["findings"]
    assert (finding["id"], finding["code"], finding["severity"]) == ("z", "missing-id", "hint")


def test_a_plural_form_that_english_lacks_has_the_general_one_as_its_source(tmp_path):
    russian = {"n_one": "{{count}} файл", "n_few": "{{cuont}} файла"}
    russian |= {"n_many": "{{count}} файлов", "n_other": "{{count}} файла"}
    english = catalogue("", n_one="1 file", n_other="{{count}} files")
    write_files(tmp_path, {"en.json": english, "ru.json": catalogue("", **russian)})
    assert found(tmp_path, "ru.json") == {("n_few", "placeholder")}


@pytest.mark.parametrize("flags", [(), ("-s", "app.en.xlf")])
def test_a_source_that_is_a_key_is_replaced_by_the_source_locales_text(tmp_path, flags):
    english = keyed_xliff("en", (1, "trial.left", "30 days are left."), (2, "9f86d08", "Up to {most}."))
    german = keyed_xliff(
        "de",
        (1, "9f86d08", "Bis zu {most}."),
        (2, "trial.left", "Noch 60 Tage übrig."),
        (3, "Wait 5 minutes.", "Warten Sie 7 Minuten."),
    )
    write_files(tmp_path, {"app.en.xlf": english, "app.de.xlf": german})
    assert found(tmp_path, "app.de.xlf", *flags) == {("2", "number"), ("3", "number")}


def test_keys_may_be_plain_words_in_a_po_file(tmp_path):
    entry = 'msgid "trial"\nmsgstr "{}"\n'.format
    write_files(
        tmp_path, {"en/app.po": entry("30 days are left."), "de/app.po": entry("Noch 60 Tage übrig.")}
    )
    (finding,) = run_json(tmp_path, "check", ".")["findings"]
    assert (finding["code"], "“30”" in finding["message"]) == ("number", True)


def test_an_earlier_version_has_its_keys_replaced_too(tmp_path):
    english = keyed_xliff("en", (1, "a.b", "Open"), (2, "a.c", "Close"))
    before, after = (
        keyed_xliff("de", (1, "a.b", "Öffnen"), (2, "a.c", text)) for text in ("Zu", "Schließen")
    )
    write_files(tmp_path, {"app.en.xlf": english, "app.de.xlf": after, "old/app.de.xlf": before})
    write_files(tmp_path, {"old/app.en.xlf": english})
    assert found(tmp_path, "app.de.xlf", "--since", "old/app.de.xlf") == {("2", "changed")}


async def test_the_editor_follows_edits_to_either_locale(serve):
    source, draft = "res/values/strings.xml", "res/values-de/strings.xml"
    files = {
        source: catalogue(source, a="Wait 30 days", b="Close"),
        draft: catalogue(draft, a="Warte 30 Tage"),
    }
    client = await serve(files)

    async def marks():
        return [(each["code"], each["severity"]) for each in await client.diagnostics(draft)]

    client.open(draft)
    client.open(source)
    assert await marks() == [("missing-id", 3)]
    client.type(draft, 1, 30, '</string>\n<string name="b">Schließ\'s')
    assert await marks() == [("escape", 1)]
    client.type(draft, 2, 24, "\\")
    assert await marks() == []
    client.type(source, 1, 22, "4", end=23)
    assert [code for code, _ in await marks()] == ["number"]
