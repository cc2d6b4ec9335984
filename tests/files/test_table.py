"""Every kind of table is read alike, however it was saved."""

import pytest

from hypref_server.analysis.correlation.reading import read_table
from hypref_server.annotations.exchange.wmt_tsv import read_mqm_rows
from hypref_server.engine.attachments.numbers import read_numbers
from hypref_server.engine.attachments.questions import read_questions
from hypref_server.errors import InputError
from hypref_server.files.scores import read_score_table
from hypref_server.files.table import find_header, rows_below
from hypref_server.formats.facts import Languages
from hypref_server.project.settings.glossary import parse_glossary

KINDS = {
    "glossary": ("source|target", "ferry|Fähre", lambda text: parse_glossary(text, "f")),
    "scores": ("id|score", "u1|0.5", lambda text: read_numbers(text.splitlines(), "f", "comet")),
    "questions": ("line|question|answer", "1|Who?|Ana", lambda text: read_questions(text.splitlines(), "f")),
    "errors": (
        "target|category|severity",
        "the ferry|Style|Minor",
        lambda text: [row.cells for row in read_mqm_rows(text.splitlines(), "f", "the ferry".__eq__)],
    ),
    "judgements": (
        "system|score",
        "a|0.5",
        lambda text: [row.cells for row in read_table(text.splitlines(), "f").rows],
    ),
}


def quoted(line):
    return '"' + line.replace("|", '"|"') + '"'


@pytest.mark.parametrize("delimiter", "\t,;")
@pytest.mark.parametrize(("header", "row", "read"), KINDS.values(), ids=KINDS)
def test_titles_delimiters_quotes_and_blank_rows_change_nothing(header, row, read, delimiter):
    clean = read(f"{header}\n{row}\n".replace("|", "\t"))
    assert clean
    for text in (
        f"sep=|\n{header}\n{row}\n",
        f"Pilot|\n\n{header}\n|\n{row}",
        f"{header}\n{header}\n{row}\n",
        f"{quoted(header)}\n{quoted(row)}\n",
    ):
        assert read(text.replace("|", delimiter)) == clean, text


def test_rows_keep_their_line_numbers_past_cells_that_span_lines():
    lines = ["Pilot", "a,b", '"one', 'two",1', "", "a,b", "three,2", '"four" more,3']
    rows = rows_below(find_header(lines, lambda header: header.names == ("a", "b")), lines, "f")
    assert [next(rows), next(rows)] == [(3, ["one\ntwo", "1"]), (7, ["three", "2"])]
    with pytest.raises(InputError, match="f, line 8: This cell's quotes do not close"):
        next(rows)


def test_a_sep_line_is_no_header():
    assert read_score_table(["sep=|", "u1|0,5"], "f") == (None, [(2, ["u1", "0,5"])])


@pytest.mark.parametrize("title", ['"Pilot" scores', '"Pilot scores'])
def test_a_lone_column_of_scores_may_have_any_title(title):
    assert read_numbers(["sep=;", title, "0,5", "1,5", "2,5"], "f", "comet") == (["0.5", "1.5", "2.5"], None)


def test_joined_glossaries_have_no_term_from_the_second_header():
    (termbase,) = parse_glossary("en,de\nferry,Fähre\n\ufeffen,de\nit,es\n", "f")
    assert [term.source for term in termbase.terms(Languages("en", "de"))] == ["ferry", "it"]
