import csv
import io
import random

import pytest

from hypref_server.errors import InputError
from hypref_server.files.document import Document, Place
from hypref_server.formats import ReadOptions, read_document
from tests.formats.samples import read, side, texts
from tests.support.corpora import data_path


@pytest.mark.parametrize(
    "text",
    [
        "hyp,ref\na b,c\nd,\n",
        "hyp;ref\na b;c\nd;\n",
        "sep=|\nhyp|ref\na b|c\nd\n",
        "Translation,\nExported today, by hand\n\nhyp,ref\na b,c\n,\nd,\n",
        " Machine Translation , REFERENCE \na b,c\nd,\n",
        ',"Ref", "Hyp",,\n0,"c", "a b",,\n1,"",d,,\n',
        "hyp,ref\na b,c\n\ufeffhyp,ref\nd,\n",
        "hyp\tref\na b\tc\nd\n",
    ],
)
def test_tables_as_people_save_them(text):
    assert texts(read(text, "csv")) == {"hypothesis": ["a b", "d"], "reference": ["c", ""]}


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize(("format", "delimiter", "marks"), [("csv", ",", '",;\n\t'), ("tsv", "\t", '",\n')])
def test_what_the_csv_module_writes_is_read_back(format, delimiter, marks, quoting):
    rng = random.Random(0)
    rows = [
        ["".join(rng.choices(f"ab {marks}", k=rng.randint(0, 6))) + "z" for _ in "abc"] for _ in range(200)
    ]
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter, quoting=quoting).writerows([["hyp", "ref", "src"], *rows])
    assert list(texts(read(out.getvalue(), format)).values()) == list(map(list, zip(*rows, strict=True)))


def test_quotation_marks_in_a_tsv_are_text():
    drafts = ['"Hi," he said', '"Whole"', '"It opens', 'and closes."', '"']
    text = "hyp\tref\n" + "".join(f"{draft}\t{draft}\n" for draft in drafts)
    assert texts(read(text, "tsv")) == {"hypothesis": drafts, "reference": drafts}


def test_a_replacement_adds_the_quotes_that_it_needs():
    own = side(read("hyp,ref\nyes sir,x\n", "csv"))
    assert own.replacement(0, 0, 3, "no") == (Place(1, 0), Place(1, 3), "no")
    assert own.replacement(0, 0, 3, '"No",') == (Place(1, 0), Place(1, 7), '"""No"", sir"')


@pytest.mark.parametrize(
    ("text", "place", "cause"),
    [
        ("hyp,ref\na,b\nc, d,e\n", (2, 5), "3 cells and the header has 2"),
        ('hyp,ref\na,"b\nc,d\n', (1, 2), "quotes"),
    ],
)
def test_a_row_that_does_not_fit_is_a_fault(text, place, cause):
    error = read(text, "csv").parse_error
    assert error.place == place
    assert cause in error.message


def test_several_references_and_segments_counted_within_documents():
    reading = read("doc,seg_id,mt,Ref A,ref_B\nx,1,a,b,c\ny,1,d,e,\n", "csv")
    assert texts(reading) == {"hypothesis": ["a", "d"], "reference A": ["b", "e"], "reference B": ["c", ""]}
    assert side(reading).ids == ["x:1", "y:1"]


def test_the_user_chooses_among_systems():
    rows, columns = "system,hyp\nbig,a\nsmall,b\nbig,c\n", "hyp1,hyp2,ref\na,b,c\n"
    assert texts(read(rows, "csv", system="big")) == {"hypothesis": ["a", "c"]}
    assert texts(read(columns, "csv", system="hyp2")) == {"hypothesis": ["b"], "reference": ["c"]}
    assert texts(read(columns, "csv", "reference")) == {"reference": ["c"]}
    for text, system, message in [
        (rows, None, '2 systems: "big", "small"'),
        (rows, "huge", 'no system named "huge". It holds "big", "small"'),
        (columns, None, 'several hypotheses: "hyp1", "hyp2"'),
    ]:
        with pytest.raises(InputError, match=message):
            read(text, "csv", system=system)


def test_unknown_headers_are_listed_and_can_be_named():
    text = "Deutsch\tEnglisch\nText\tcopy\n"
    with pytest.raises(InputError, match=r'"Deutsch", "Englisch". Name one with `keys.hypothesis`'):
        read(text, "tsv")
    assert texts(read(text, "tsv", hypothesis="englisch")) == {"hypothesis": ["copy"]}
    with pytest.raises(InputError, match="more than 20,000 columns"):
        read("hyp" + "," * 20_000, "csv")


def test_the_mqm_layout_has_one_segment_for_all_its_errors_and_no_marks():
    text = data_path("formats/tsv/mqm-ted.en-de.tsv").read_text("utf-8")
    rows = [line.split("\t") for line in text.split("\n") if line.startswith("Nemo\t")]
    expected = {row[3]: row[5].replace("<v>", "").replace("</v>", "") for row in rows}
    own = side(read(text, "tsv", system="Nemo"))
    assert len(rows) > len(expected)
    assert list(zip(own.ids, own.texts, strict=True)) == list(expected.items())


def test_a_row_of_totals_is_no_segment_and_whole_numbers_lose_their_point():
    assert side(read("id,src,mt,score\n1.0,a,b,3\n2.0,c,,4\nTotal,,,7\n", "csv")).ids == ["1", "2"]


def test_a_row_that_is_edited_to_equal_the_header_is_no_segment():
    document = Document("src,hyp\na,b\nsrc,hy\n")
    own = side(read_document(document, "csv", "hypothesis", ReadOptions()))
    own.apply_edit(document.edit(Place(2, 6), Place(2, 6), "p"))
    assert own.texts == ["b"]
