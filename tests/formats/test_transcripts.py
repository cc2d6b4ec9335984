"""Kaldi, trn, fairseq and blocks: the formats that are plain text with a little more."""

import pytest

from hypref_server.errors import InputError
from hypref_server.files.document import Place
from hypref_server.formats.utterance_ids import speaker_of
from tests.formats.samples import read, side, texts


def test_kaldi_gives_ids_and_words():
    reading = read("b-1 good day\n\na-1\n\ufeffa-2\thello\n", "kaldi")
    own = side(reading)
    assert (own.ids, own.texts) == (["b-1", "a-1", "a-2"], ["good day", "", "hello"])
    assert (own.speaker(0), own.id_span(1), reading.profile) == ("b", ((2, 0), (2, 3)), "transcript")
    assert own.replacement(1, 0, 0, "hi") == (Place(2, 3), Place(2, 3), " hi")
    assert own.replacement(0, 0, 4, "two\nlines") is None


def test_trn_keeps_alternatives_and_brackets_in_the_text():
    reading = read(";; a comment\n{ a / @ } (uh) day (S1-1)\n(s1-2)\n", "trn", "reference")
    own = side(reading, "reference")
    assert (own.ids, own.texts, reading.traits.ids_ignore_case) == (
        ["S1-1", "s1-2"],
        ["{ a / @ } (uh) day", ""],
        True,
    )
    assert own.replacement(1, 0, 0, "hi") == (Place(2, 0), Place(2, 0), "hi ")


def test_a_trn_line_without_an_id_is_a_fault():
    error = read("a (s-1)\nb c\n", "trn").parse_error
    assert error.place == Place(1, 3)
    assert "id in brackets" in error.message


@pytest.mark.parametrize(
    ("id", "speaker"),
    [
        ("1089-134686-0001", "1089"),
        ("4T0C0201", "4t0"),
        ("anna_017", "anna"),
        ("spk_2_017", "spk_2"),
        ("audio/test-clean/84-12-1.wav", "84"),
        ("en_4156-B_030185-030248", "en_4156-B"),
        ("AMI_ES2011a_H00_FEE041_0003427_0003714", "FEE041"),
        ("utt_17", None),
        ("17", None),
    ],
)
def test_the_speaker_of_an_id(id, speaker):
    assert speaker_of(id) == speaker


def test_fairseq_prefers_the_first_detokenised_line():
    log = (
        "INFO | start\nS-1\tzwei\nT-1\ttwo\nH-1\t-0.1\tt@@ wo\nD-1\t-0.1\ttwo\nP-1\t-0.1 -0.1\n"
        "H-1\t-0.9\ttoo\nD-1\t-0.9\ttoo\nINFO | more\nS-0\tein\nT-0\tone\nH-0\t-1e-05\t3.5\nBLEU4 = 1\n"
    )
    reading = read(log, "fairseq")
    assert texts(reading) == {
        "hypothesis": ["two", "3.5"],
        "reference": ["two", "one"],
        "source": ["zwei", "ein"],
    }
    assert (side(reading).ids, reading.traits.numbered, len(reading.notices)) == (["1", "0"], True, 1)
    assert texts(read(log, "fairseq", "reference")) == {
        "reference": ["two", "one"],
        "source": ["zwei", "ein"],
    }
    assert texts(read(log, "fairseq", "source")) == {"source": ["zwei", "ein"]}


def test_fairseq_output_that_has_been_sorted():
    reading = read("D-0\t-0.1\ta\nD-1\t-0.1\tb\nT-0\tc\nT-1\td\n", "fairseq")
    assert texts(reading) == {"hypothesis": ["a", "b"], "reference": ["c", "d"]}


def test_blocks_give_each_segments_nth_reference():
    reading = read("a\nb\n\n\nc\n", "blocks", "reference")
    assert texts(reading) == {"reference 1": ["a", "c"], "reference 2": ["b", ""]}
    assert reading.own("reference")[1][1].place(1, 0) == Place(4, 0)
    assert texts(read("a\n\nc\n", "blocks")) == {"hypothesis": ["a", "", "c"]}
    with pytest.raises(InputError, match="more than 200 references"):
        read("a\n" * 201, "blocks", "reference")
