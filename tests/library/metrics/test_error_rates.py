"""CER, and WER's other distances."""

import random
import re

import jiwer
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

import hypref
from hypref.alignment.weighted import SCLITE, SPELLING, align_weighted, total_cost
from tests.support.corpora import data_path, read_lines


def counts(score):
    return score.substitutions, score.deletions, score.insertions


@given(st.text("ab é\t好", max_size=12), st.text("ab é\t好", max_size=12).filter(str.strip))
def test_cer_equals_jiwer(hypothesis, reference):
    score = hypref.explain(hypothesis, reference, "cer", cer={"whitespace": True}).scores["cer"]
    expected = jiwer.process_characters(reference, hypothesis)
    assert (score.score, counts(score)) == (expected.cer, counts(expected))


def test_cer_can_ignore_spaces():
    assert hypref.explain("ice cream", "icecream", "cer").scores["cer"].errors == 1
    assert hypref.explain("ice cream", "icecream", "cer", cer={"whitespace": False}).scores["cer"].errors == 0


def plain_cost(hypothesis, reference, substitution):
    row = list(range(len(hypothesis) + 1))
    for wanted in reference:
        above, row = row, [row[0] + 1]
        for at, word in enumerate(hypothesis):
            row.append(min(above[at] + substitution(wanted, word), above[at + 1] + 1, row[-1] + 1))
    return row[-1]


@pytest.mark.parametrize(
    ("costs", "substitution"),
    [(SCLITE, lambda one, other: (one != other) * 4 / 3), (SPELLING, Levenshtein.normalized_distance)],
)
def test_the_band_finds_the_cheapest_edits(costs, substitution):
    rng = random.Random(1)
    words = ["cat", "cart", "card", "a", "an", "dog"]
    for length in [0, 1, 2, 5, 9] * 10 + [70, 140] * 10:
        reference = rng.choices(words, k=length)
        hypothesis = list(reference)
        for _ in range(rng.choice([1, 4, 30])):
            start = rng.randrange(len(hypothesis) + 1)
            hypothesis[start : start + rng.randrange(9)] = rng.choices(words, k=rng.randrange(9))
        edits = align_weighted(hypothesis, reference, costs)
        assert [i for edit in edits for i in edit.hypothesis] == list(range(len(hypothesis)))
        expected = plain_cost(hypothesis, reference, substitution)
        assert total_cost(edits, hypothesis, reference, costs) == pytest.approx(expected)


def test_a_misspelling_costs_less_than_another_word():
    why = hypref.explain("the harbor lights", "the harbour lights", "wer", wer={"distance": "spelling"})
    assert why.scores["wer"].score == pytest.approx(1 / 7 / 3)
    assert "1 substituted (costing 0.14)" in str(why)
    assert "dist:spelling" in why.scores["wer"].signature


def test_a_function_prices_substitutions():
    def by_case(wanted, written):
        return 0.25 if (wanted, written) == ("Oslo", "oslo") else 5

    score = hypref.explain("to oslo now", "to Oslo today", "wer", wer={"distance": by_case}).scores["wer"]
    assert (score.cost, counts(score)) == (2.25, (1, 1, 1))
    with pytest.raises(hypref.OptionError, match="gave -1 for 'b' and 'a'"):
        hypref.explain("a", "b", "wer", wer={"distance": lambda *_: -1})


def test_past_the_limit_there_is_no_rate(monkeypatch):
    monkeypatch.setattr("hypref.alignment.weighted.SCLITE", SCLITE._replace(most_cells=3))
    scores = hypref.score(["a b", "c"], ["a c", "d"], "wer", wer={"distance": "sclite"})
    assert [line.scores["wer"].score for line in scores.lines] == [None, 1]
    assert scores.corpus["wer"].score is None
    assert "1 segment by sclite costs" in scores.notices[0]


@pytest.mark.parametrize("system", ["rnnt-baseline", "rnnt-biased-nnlm"])
def test_librispeech_gives_the_published_counts(system):
    folder = data_path("asr/librispeech-test-clean")
    hypotheses, references = (
        dict(line.partition(" ")[::2] for line in read_lines(folder / name))
        for name in (f"hyp.{system}.text", "ref.text")
    )
    published = dict(re.findall(r"(\w+)=(\d+)", read_lines(folder / f"published.{system}.txt")[0]))
    in_order = [hypotheses[key] for key in references]
    score = hypref.score(in_order, references.values(), "wer", wer={"distance": "sclite"}).corpus["wer"]
    assert counts(score) == tuple(int(published[key]) for key in ("subs", "dels", "ins"))


def test_sclites_own_example_gives_its_counts_for_each_utterance():
    folder = data_path("asr/sclite")
    hypotheses, references = (
        {
            key.lower(): text
            for text, _, key in (line.strip(" )").rpartition("(") for line in read_lines(path))
        }
        for path in (folder / "csrnab.hyp.trn", folder / "csrnab.ref.trn")
    )
    report = (folder / "csrnab.published-alignments.txt").read_text("utf-8")
    published = re.findall(r"id: \((\w+)\)\nScores: \(.*\) \d+ (\d+) (\d+) (\d+)", report)
    texts = [[side[key] for key, *_ in published] for side in (hypotheses, references)]
    options = {"lowercase": True, "alternatives": True}

    total = hypref.score(*texts, "wer", **options).corpus["wer"]
    assert (total.errors, total.reference_length) == (169, 1406)
    lines = hypref.score(*texts, "wer", wer={"distance": "sclite"}, **options).lines
    assert [counts(line.scores["wer"]) for line in lines] == [tuple(map(int, row[1:])) for row in published]


def test_a_line_of_many_words_has_the_edits_that_jiwer_finds():
    rng = random.Random(0)
    reference = [f"w{int(rng.paretovariate(0.4))}" for _ in range(8000)]
    hypothesis = [
        word for each in reference for word in rng.choice([[each]] * 3 + [[], ["w1"], [each, "uh"]])
    ]
    ours = hypref.score([" ".join(hypothesis)], [" ".join(reference)], "wer").corpus["wer"]
    theirs = jiwer.process_words(" ".join(reference), " ".join(hypothesis))
    for kind in ("substitutions", "deletions", "insertions"):
        assert getattr(ours, kind) == getattr(theirs, kind)
