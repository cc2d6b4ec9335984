"""A very long segment falls into pieces that stand beside their counterparts."""

import random
import re

from hypref_server.views.segment.pieces import cutter_for
from tests.support.corpora import write_lines

REFERENCE = " ".join(f"The ferry {n} leaves the harbour at noon." for n in range(300))
SOURCE = " ".join(f"Fähre {n} verlässt{' wie immer' * (n < 100)} mittags den Hafen." for n in range(300))
# It lacks a passage, and has one of its own.
OUTPUT = re.sub("The ferry 50 .*(?=The ferry 90 )", "", REFERENCE).replace("harbour", "😀 port")
OUTPUT = OUTPUT.replace("The ferry 200 ", "Well, " * 300 + "The ferry 200 ")


def pieces(text, cuts):
    return [text[start:end] for start, end in zip([0, *cuts], [*cuts, len(text)], strict=True)]


def numbers(text):
    return [int(each) for each in re.findall(r"\d+", text)]


def test_pieces_line_up_across_gaps_and_languages():
    cutter = cutter_for([REFERENCE], SOURCE, OUTPUT)
    columns = [pieces(text, cutter.cuts(text)) for text in (REFERENCE, SOURCE, OUTPUT)]
    assert len(columns[0]) > 20
    for reference, source, output in zip(*columns, strict=True):
        assert reference.startswith("The ferry")
        assert len(reference) <= 600
        assert numbers(source) == numbers(reference)
        assert numbers(output) == [n for n in numbers(reference) if not 50 <= n < 90]


def test_any_text_gets_as_many_cuts_in_order():
    rng = random.Random(0)
    for _ in range(30):
        leading, other = (
            "".join(rng.choices(rng.choice(["ab .", "港口。船", "x"]), k=n))
            for n in (3000, rng.randrange(4000))
        )
        cutter = cutter_for([leading], None, other)
        cuts = cutter.cuts(other)
        assert len(cuts) == len(cutter.cuts(leading)) > 2
        assert "".join(pieces(other, cuts)) == other
        assert cuts == sorted(cuts)
    assert cutter_for(["A short one."], None, OUTPUT) is None


def test_the_report_draws_the_pieces_with_their_marks(tmp_path, open_report):
    write_lines(tmp_path, {"ref.txt": [REFERENCE, "Short."], "hyp.txt": [OUTPUT, "Brief."]})
    page = open_report("hyp.txt", "-r", "ref.txt", "-m", "wer")
    outputs, references = (
        page.locator(f".pieces dd.{kind}").all_text_contents() for kind in ("output", "reference")
    )
    assert ("".join(outputs), "".join(references)) == (OUTPUT, REFERENCE)
    assert numbers(outputs[-1]) == numbers(references[-1])
    assert set(page.locator(".pieces .row").last.locator(".own").all_text_contents()) == {"😀 port"}
    assert page.locator("#rows .text > .row").count() == 1
