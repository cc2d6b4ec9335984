from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer
from sacrebleu.metrics import BLEU

import hypref
from hypref.metrics.base import Setup
from hypref.options import Options
from hypref.text.rules import TokenRules
from tests.support.overlap_peers import is_word_character, text_pair, unicode_words, with_newlines

NAMES = ["rouge1", "rouge2", "rougeL", "rougeLsum"]
PIECES = [
    "a",
    "b",
    "c",
    "A",
    "runs",
    "running",
    "dies",
    "it's",
    "3.5",
    "-",
    "_",
    "\n",
    "<n>",
    "<t>",
    "</t>",
    "",
]
odd_text = st.lists(st.sampled_from(PIECES), max_size=14).map(" ".join)
sentences = st.lists(st.lists(st.sampled_from("abc"), max_size=9).map(" ".join), max_size=5).map("\n".join)


def for_all(**options):
    return dict.fromkeys(NAMES, options)


def assert_agrees(hypotheses, references, peer, **options):
    scores = hypref.score(hypotheses, references, NAMES, **options)
    for line, hypothesis, own in zip(scores.lines, hypotheses, references, strict=True):
        expected = peer.score_multi([with_newlines(text) for text in own], with_newlines(hypothesis))
        for name, score in line.scores.items():
            assert (score.precision, score.recall, score.score) == pytest.approx(expected[name]), (name, line)


def peer_with(split):
    return RougeScorer(NAMES, tokenizer=SimpleNamespace(tokenize=split))


@given(odd_text, st.lists(odd_text, min_size=1, max_size=3), st.booleans())
def test_ascii_text_equals_rouge_score(hypothesis, references, stem):
    assert_agrees([hypothesis], [references], RougeScorer(NAMES, use_stemmer=stem), **for_all(stem=stem))


@given(sentences, sentences)
def test_lsum_chooses_among_equal_subsequences_as_rouge_score_does(hypothesis, reference):
    assert_agrees([hypothesis], [[reference]], RougeScorer(NAMES))


@pytest.mark.parametrize("stem", [False, True])
def test_real_summaries(stem):
    pairs = zip(*text_pair("summarisation/realsumm-abs", "bart", step=3), strict=True)
    hypotheses, references = zip(*[pair for pair in pairs if (pair[0] + pair[1][0]).isascii()], strict=True)
    assert len(hypotheses) > 15
    assert_agrees(hypotheses, references, RougeScorer(NAMES, use_stemmer=stem), **for_all(stem=stem))


@pytest.mark.parametrize(
    ("folder", "system"), [("wmt22.en-de", "PROMT"), ("wmt23.en-he", "UvA-LTL"), ("wmt24.en-hi", "IKUN-C")]
)
def test_real_translations_in_scripts_with_spaces(folder, system):
    assert_agrees(*text_pair(f"mt/{folder}", system, step=40), peer_with(unicode_words))


@pytest.mark.parametrize(("folder", "system", "tokens"), [("en-zh", "DLUT", "zh"), ("en-ja", "KYB", "char")])
def test_real_translations_in_scripts_without_spaces(folder, system, tokens):
    tokenizer = BLEU(tokenize=tokens).tokenizer
    peer = peer_with(
        lambda text: [t for t in tokenizer(text.lower()).split() if any(map(is_word_character, t))]
    )
    assert_agrees(*text_pair(f"mt/wmt22.{folder}", system, step=80), peer)


def test_cyrillic_words_count():
    scores = hypref.explain("Поезд уходит в полдень.", "поезд уходит в полночь", NAMES).scores
    assert [scores[name].score for name in NAMES] == pytest.approx([3 / 4, 2 / 3, 3 / 4, 3 / 4])


def test_vowel_signs_and_accents_stay_in_their_words():
    assert hypref.explain("किताब café", "कातिब cafe", "rouge1").scores["rouge1"].score == 0


def test_a_script_without_spaces_is_labelled_and_its_punctuation_does_not_count():
    scores = hypref.score(["下雨。"], ["天晴。"], NAMES)
    assert scores.corpus["rouge1"].score == 0
    assert "tok:zh|norm:none|punct:no" in scores.corpus["rouge1"].signature
    assert sum("ROUGE counts zh tokens" in notice for notice in scores.notices) == 1
    assert str(hypref.explain("下雨", "下雪", "rouge1")).startswith("ROUGE-1 0.50 (zh)")


@pytest.mark.parametrize("layout", ["{}\n{}", "{}<n>{}", "{} <n> {}", "<t> {} </t> <t> {} </t>"])
@pytest.mark.parametrize("options", [{}, {"normalize": "punctuation"}, for_all(tokenize="13a")])
def test_lsum_forgives_swapped_sentences_and_marks_are_no_words(layout, options):
    first, second = "the ferry was late", "nobody minded much"
    scores = hypref.score([layout.format(first, second)], [layout.format(second, first)], NAMES, **options)
    assert [scores.corpus[name].score for name in NAMES] == pytest.approx([1, 5 / 6, 4 / 7, 1])
    assert scores.notices == []


def test_lsum_splits_text_whose_pieces_are_joined_across_the_marks():
    scores = hypref.explain("▁a ▁b <n> ▁c d e<n>f", "cdef<n>a b", "rougeLsum", normalize="subwords").scores
    assert scores["rougeLsum"].score == 1


@pytest.mark.parametrize(
    ("hypothesis", "reference", "said"),
    [
        ("a b", "b a", "so it equals ROUGE-L"),
        ("a<n>b", "b a", "only in the hyp"),
        ("a b", "b\na", "only in the ref"),
    ],
)
def test_lsum_says_when_it_finds_no_sentences(hypothesis, reference, said):
    (notice,) = hypref.score([hypothesis], [reference], "rougeLsum").notices
    assert said in notice


def test_the_corpus_is_the_mean_of_its_lines():
    score = hypref.score(["a", "a b c d"], ["a", "a x"], "rouge1").corpus["rouge1"]
    assert (score.score, score.precision, score.recall) == pytest.approx((2 / 3, 5 / 8, 3 / 4))
    assert hypref.score([], [], NAMES).corpus["rougeLsum"].score is None


@pytest.mark.parametrize(
    ("options", "expected", "signed"),
    [
        ({}, 0.5, "tok:rouge-unicode|norm:none|stem:none"),
        ({"stem": True}, 0.5, "stem:porter"),
        ({"language": "de"}, 1, "stem:snowball-german"),
        ({"language": "de", "stem": False}, 0.5, "stem:none"),
        ({"tokenize": "13a"}, 0.4, "tok:13a|norm:none|punct:yes"),
    ],
)
def test_options_show_in_the_signature(options, expected, signed):
    score = hypref.explain("Die Häuser!", "die Haus", "rouge1", rouge1=options).scores["rouge1"]
    assert score.score == pytest.approx(expected)
    assert signed in score.signature


@given(odd_text, st.lists(odd_text, min_size=1, max_size=2))
def test_the_explanation_holds_the_matches_that_were_counted(hypothesis, references):
    explanation = hypref.explain(hypothesis, references, NAMES)
    for name, detail in explanation.details.items():
        assert explanation.scores[name].recall == pytest.approx(
            detail.matches / max(1, detail.reference_total)
        )
        for token in detail.hypothesis_tokens:
            assert hypothesis[token.start : token.end].lower() == token.text
        if name != "rouge2":
            ours = {detail.hypothesis_tokens[index].text for index in detail.hypothesis_matched}
            assert ours == {detail.reference_tokens[index].text for index in detail.reference_matched}
            assert len(detail.reference_matched) == detail.matches


def test_the_hover_names_what_is_missed_and_what_each_word_does():
    hypothesis = "today the old ferry sails, slowly"
    explanation = hypref.explain(hypothesis, "The old ferry sails to Oban today.", NAMES)
    assert explanation.descriptions["rouge1"].endswith("precision 5/6 · recall 5/7 · misses “to Oban”")
    metric = Options().build_metric("rougeL", Setup(TokenRules("13a"), unspaced=False, references="1"))
    said = [
        metric.wording.describe_word(explanation.details["rougeL"], hypothesis.index(word))
        for word in ("today", "ferry", ",", "slowly")
    ]
    assert said == ["out of order or repeated", "in order", None, "not in the reference"]


def test_long_and_repetitive_lines():
    scores = hypref.explain("go " * 5000, "go go<n>" * 1250, NAMES).scores
    assert [scores[name].recall for name in NAMES] == [1, 1, 1, 1]
    assert scores["rougeLsum"].precision == 0.5
