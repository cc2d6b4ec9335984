import pytest

from hypref_server.errors import InputError
from hypref_server.files.disk import Disk
from hypref_server.formats.facts import Languages
from hypref_server.project.settings.loading import Overrides, load_settings
from hypref_server.project.settings.terms import Term
from tests.support.corpora import write_files

FERRY = {"source": "ferry", "target": ["Fähre", "Fährschiff"], "forbidden": "Dampfer"}


def test_a_term_that_is_not_used(shown):
    expected = ["term [fährt.] The term list has “Fähre” or “Fährschiff” for “ferry”."]
    assert shown("Das Boot fährt.", source="The ferries are leaving.", term=FERRY) == expected


def test_a_term_that_is_half_right_is_marked_where_it_stands(shown):
    term = {"source": "Tageskarte", "target": "day ticket"}
    [finding] = shown("The Day card is valid now.", source="Die Tageskarte gilt jetzt.", term=term)
    assert finding.startswith("term [Day]")
    [finding] = shown("The day card is valid all day now.", source="Die Tageskarte gilt heute.", term=term)
    assert finding.startswith("term [now.]")


def test_a_forbidden_word_is_marked_only_where_its_term_is_meant(shown):
    assert shown("Des Dampfers Deck", source="The ferry's deck", term=FERRY) == [
        "term [Dampfers] The term list forbids “Dampfers” for “ferry”; use “Fähre” or “Fährschiff”."
    ]
    assert shown("Des Dampfers Deck", source="The steamer's deck", term=FERRY) == []
    assert shown("Ein Kahn", "Ein Boot", term={"forbidden": "Kahn", "note": "Too rude."}) == [
        "term [Kahn] The term list forbids “Kahn”. Note: Too rude."
    ]


def test_without_a_source_the_references_show_that_a_term_is_due(shown):
    assert len(shown("Das Boot kommt.", "Die Fähre kommt.", term=FERRY)) == 1
    assert shown("Das Boot kommt.", "Die Fähre kommt.", "Das Schiff kommt.", term=FERRY) == []


@pytest.mark.parametrize(
    ("term", "source", "right", "wrong"),
    [
        (("ferry", "Fähre"), "Two FERRIES", "Zwei Autofähren", "Zwei Boote"),
        (("book", "Buch"), "Two books", "Zwei Bücher", "Zwei Hefte"),
        (("upper deck", "верхняя палуба"), "On the upper deck", "На верхней палубе", "На нижней палубе"),
        (("渡轮", "ferry"), "两艘渡轮", "Two ferries", "Two small boats"),
        (("lighthouse", "灯台"), "A lighthouse", "あの灯台です", "あの塔です"),
        (("C++", "C++"), "Use C++", "Nimm C++", "Nimm C"),
    ],
)
def test_case_inflection_and_scripts(shown, term, source, right, wrong):
    entry = dict(zip(["source", "target"], term, strict=True))
    assert shown(right, source=source, term=entry) == []
    assert [finding[:4] for finding in shown(wrong, source=source, term=entry)] == ["term"]


def test_only_whole_words_and_the_longest_term_count(shown):
    pairs = [("port", "Hafen"), ("IT", "EDV"), ("deck", "Deck"), ("deck chair", "Liegestuhl")]
    terms = [{"source": source, "target": target} for source, target in pairs]
    assert shown("Ein tragbarer Liegestuhl", source="It is a portable deck chair", term=terms) == []


def load(folder, glossary, disk=None):
    write_files(folder, {"hypref.toml": "terms = 'words/terms.csv'", "words/terms.csv": glossary})
    return load_settings(folder, disk or Disk(), Overrides("", {})).checks


@pytest.mark.parametrize(
    "glossary",
    [
        "ferry\tFähre | Fährschiff\n",
        "\ufeff# boats, ships\r\nferry;Fähre\r\n\r\nFerry;Fährschiff",
        'Harbour words,,\nID,Translation,Term\n7,"Fähre|Fährschiff",ferry\n8,,undecided\n',
        "en-GB\tde\nferry\tFähre|Fährschiff\n".encode("utf-16"),
    ],
)
def test_glossaries_as_people_save_them(tmp_path, glossary):
    terms = load(tmp_path, glossary).terms.for_draft(Languages(), []).terms
    assert terms == (Term("ferry", ("Fähre", "Fährschiff")),)


@pytest.mark.parametrize(
    ("glossary", "message"),
    [
        ("ferry\tFähre\ndeck Deck\n", "line 2: only one column"),
        ("ferry,Fähre,Dampfer\n", "line 1: 3 columns where 2 were expected"),
        ("ferry,Fähre\n,Deck\n", "line 2: 'Deck' has no source term"),
        ('ferry,"Fähre\ndeck,Deck', "line 1: a quotation mark is never closed"),
        ("ferry,Fähre".encode("cp1252"), "line 1: the byte 0xE4 is not UTF-8"),
    ],
)
def test_a_bad_glossary_is_named_with_its_line(tmp_path, glossary, message):
    with pytest.raises(InputError, match=f"terms.csv, {message}"):
        load(tmp_path, glossary)


def test_the_glossary_is_watched_and_settings_differ_only_when_it_does(tmp_path):
    disk = Disk()
    assert load(tmp_path, "a,b", disk) == load(tmp_path, "a,b\n") != load(tmp_path, "a,c")
    assert tmp_path / "words/terms.csv" in disk.seen
