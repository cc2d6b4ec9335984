import csv
import re

import pytest
import sacrebleu

import hypref
from hypref_server.errors import InputError
from tests.formats.markup_support import SGML, WMT_XML, Open
from tests.support.corpora import data_path


def bleu(hypotheses, references):
    return hypref.score(hypotheses, references, metrics=["bleu"]).corpus["bleu"].score


def test_xml_holds_all_sides_and_says_what_it_leaves_out():
    file = Open(WMT_XML, "wmt-xml", system="gull")
    assert file.segments == [("news#1", "The flood comes."), ("news#2", "Ropes & hooks")]
    assert file.texts("reference") == {
        "A": ["The tide is coming.", "Ropes & anchors"],
        "B": ["Here comes the tide.", ""],
    }
    assert file.texts("source") == {"": ["Die Flut kommt.", "Taue & Anker"]}
    assert file.reading.notices == [
        "Left out: 1 document of test suites.",
        "Left out: 1 segment without a reference.",
    ]
    assert file.written(1, "& hooks") == "&amp; hooks"


@pytest.mark.parametrize(("text", "format"), [(WMT_XML, "wmt-xml"), (SGML, "sgml")])
def test_one_of_several_systems_must_be_chosen(text, format):
    with pytest.raises(InputError, match=r'2 systems: "gull", "tern"\. Choose one with --system'):
        Open(text, format)
    with pytest.raises(InputError, match=r'no system named "auk"\. It holds "gull", "tern"'):
        Open(text, format, system="auk")
    file = Open(text, format, system="Tern")
    assert list(filter(None, file.side.texts)) == ["Tide comes."]
    assert "tern lacks" in file.reading.notices[-1]


def test_xml_serves_as_a_reference_or_source_without_a_choice():
    assert list(Open(WMT_XML, "wmt-xml", "reference").texts("reference")) == ["A", "B"]
    assert Open(WMT_XML, "wmt-xml", "source").side.texts == ["Die Flut kommt.", "Taue & Anker"]
    with pytest.raises(InputError, match="holds no hypothesis"):
        Open(re.sub("<hyp.*?</hyp>", "", WMT_XML), "wmt-xml")


def test_a_submission_without_references_keeps_its_documents():
    file = Open(re.sub("(?s)<ref.*?</ref>", "", WMT_XML), "wmt-xml", system="gull")
    assert (file.side.ids, file.texts("reference")) == (["news#1", "news#2", "spare#1"], {})


def test_a_repeated_id_is_kept():
    file = Open(WMT_XML.replace('<seg id="1">The flood', '<seg id="2">The flood'), "wmt-xml", system="gull")
    assert file.segments == [("news#1", ""), ("news#2", "Ropes & hooks"), ("news#2", "The flood comes.")]


def test_each_system_has_its_published_bleu():
    folder = data_path("formats/wmt-xml")
    text = (folder / "wmttest2022.liv-en.all.xml").read_text("utf-8")
    rows = csv.reader((folder / "published-scores.tsv").read_text("utf-8").splitlines(), delimiter="\t")
    published = {system: float(score) for system, metric, score in rows if metric == "bleu-all"}
    assert len(published) == 5
    for system, score in published.items():
        file = Open(text, "wmt-xml", system=system)
        assert bleu(file.side.texts, file.texts("reference")[""]) == pytest.approx(score, abs=1e-9)


def test_sgml_need_not_be_xml():
    file = Open(SGML, "sgml", system="gull")
    assert file.segments == [
        ("news/1#1", 'Ropes & anchors cost < 5 "coins" '),
        ("news/1#2", "The flood comes & goes."),
        ("news/1#3", ""),
    ]
    assert file.written(0, '"coins"') == "&quot;coins&quot;"
    assert file.written(1, "flood comes") == "flood\n  comes"
    assert file.fix(1, "goes", "</seg>")
    assert file.fix(2, "", "Ebb")
    assert Open(file.text, "sgml", system="gull").side.texts[1:] == ["The flood comes & </seg>.", "Ebb"]


@pytest.mark.parametrize("set_name", ["REFSET", "TSTSET"])
def test_each_sysid_of_a_reference_is_one(set_name):
    references = Open(SGML.replace("TSTSET", set_name), "sgml", "reference").texts("reference")
    assert list(references) == ["gull", "tern"]
    assert references["tern"] == ["", "Tide comes.", ""]


def test_nists_xml_names_its_sets_and_has_all_entities():
    sets = (
        f'<refset refid="{id}"><doc docid="d"><seg id="1">{id}&apos;&#228;</seg></doc></refset>'
        for id in "ab"
    )
    file = Open(f'<?xml version="1.0"?>\n<mteval>{"".join(sets)}</mteval>', "sgml", "reference")
    assert file.texts("reference") == {"a": ["a'ä"], "b": ["b'ä"]}


def test_entities_in_sgml_score_as_they_do_in_plain_text():
    plain = "a &amp;quot; b &amp;amp; c &amp;lt; d &apos; e &#38; f &gt; g &amp; h"
    reference = "a & quot ; b & amp ; c < d & apos ; e & # 38 ; f > g & h"
    texts = Open(f'<doc docid="d"><seg id="1">{plain}</seg></doc>', "sgml").side.texts
    assert sacrebleu.corpus_bleu([plain], [[reference]]).score == pytest.approx(100)
    assert bleu(texts, [reference]) == pytest.approx(100)


@pytest.mark.parametrize(
    ("old", "new", "at", "message"),
    [
        ("</SEG>", "</SEG", "<SEG id=1>", "not closed with </SEG>"),
        ('<seg id="2">The', '<seg id="2" The', '<seg id="2" The', "not finished"),
        ('<seg id="2">The', "The", "</seg>", "closes nothing"),
        ("'gull'>", "'gull'", "<DOC", "not finished"),
    ],
)
def test_half_typed_sgml_has_one_fault(old, new, at, message):
    rest, said = Open(SGML.replace(old, new), "sgml", system="gull").parse_error()
    assert rest.startswith(at)
    assert message in said


def test_real_sgml_scores_as_sacrebleu_does_on_its_plain_text():
    names = ("hyp.uedin-wmt13.en", "ref.en")
    texts = [data_path(f"formats/wmt-sgml/newstest2013.{name}.sgm").read_text("utf-8") for name in names]
    draft, reference = Open(texts[0], "sgml").side, Open(texts[1], "sgml", "reference").side
    plain = [re.findall("<seg[^>]*>(.*)</seg>", text) for text in texts]
    assert draft.ids == reference.ids
    assert bleu(draft.texts, reference.texts) == pytest.approx(
        sacrebleu.corpus_bleu(plain[0], plain[1:]).score
    )
