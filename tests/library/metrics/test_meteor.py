import gzip
import runpy
from importlib.resources import files
from types import SimpleNamespace

import pytest
import snowballstemmer
from hypothesis import given, settings
from hypothesis import strategies as st
from nltk.stem.porter import PorterStemmer
from nltk.translate.meteor_score import meteor_score
from sacrebleu.metrics import BLEU

import hypref
from hypref.alignment.synonyms import synonyms
from hypref.metrics.base import Setup
from hypref.options import Options
from hypref.text.language import language_codes
from hypref.text.rules import TokenRules
from hypref.text.stems import parse_language, porter_stem, stemmer
from tests.support.corpora import ROOT
from tests.support.overlap_peers import captions, line_scores, nltk_wordnet, text_pair, wordnet_folder

NO_WORDNET = SimpleNamespace(synsets=lambda word: [])
WORDS = (
    "the The a . dog dogs hound run runs ran go went big large kid children child car auto men man good well"
)
odd_text = st.lists(st.sampled_from(WORDS.split()), max_size=10).map(" ".join)
ENDINGS = (
    "a e y b l ll s t w z é ' at bl iz ss ies ied eed ed ing alli logi fulli bli ational tion ion izer eli "
    "ousli biliti icate ative ness ement ent er ous ize"
)


def assert_agrees(hypotheses, references, options=None, tokens="13a", **peer_options):
    tokenizer = BLEU(tokenize=tokens).tokenizer
    expected = [
        meteor_score([tokenizer(text).split() for text in own], tokenizer(hypothesis).split(), **peer_options)
        for hypothesis, own in zip(hypotheses, references, strict=True)
    ]
    scores = hypref.score(hypotheses, references, "meteor", meteor=options or {})
    assert line_scores(scores, "meteor") == pytest.approx(expected, abs=1e-9)
    assert scores.corpus["meteor"].score == pytest.approx(sum(expected) / len(expected))


def meteor(hypothesis, reference, **options):
    return hypref.explain(hypothesis, reference, "meteor", meteor=options).scores["meteor"]


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(ENDINGS.split()), max_size=5).map("".join))
def test_stems_of_made_up_words_equal_nltks(word):
    assert porter_stem(word) == PorterStemmer().stem(word)


def test_stems_and_synonyms_of_real_words_equal_nltks():
    wordnet, peer = nltk_wordnet(), PorterStemmer()
    lemmas = sorted(wordnet.all_lemma_names())[::300]
    irregular = ["skies", "dying", "news", "innings", "geese", "went", "better", "axes", "offer", "ice_cream"]
    for word in [
        *irregular,
        *(lemma + ending for lemma in lemmas for ending in ("", "s", "ed", "ing", "est")),
    ]:
        assert porter_stem(word) == peer.stem(word)
        names = {name for synset in wordnet.synsets(word) for name in synset.lemma_names()}
        assert set(synonyms(word)) == {name for name in names if "_" not in name and name == name.lower()}


def test_the_shipped_table_and_licence_are_what_the_script_builds():
    script = runpy.run_path(str(ROOT / "scripts" / "build_wordnet_table.py"))
    data = files("hypref") / "data"
    built = script["table"](wordnet_folder())
    assert gzip.decompress((data / "wordnet.txt.gz").read_bytes()).decode().split("\n") == built.split("\n")
    assert (data / "WORDNET-LICENSE.txt").read_text("utf-8") == script["licence"](wordnet_folder())


@given(odd_text, st.lists(odd_text, min_size=1, max_size=3))
def test_odd_text_equals_nltk(hypothesis, references):
    assert_agrees([hypothesis], [references], wordnet=nltk_wordnet())


@given(
    odd_text,
    odd_text,
    st.sampled_from([0, 0.5, 1]),
    st.sampled_from([0, 0.2, 3]),
    st.sampled_from([0, 0.6, 1]),
)
def test_parameters_equal_nltks(hypothesis, reference, alpha, beta, gamma):
    parameters = {"alpha": alpha, "beta": beta, "gamma": gamma}
    assert_agrees(
        [hypothesis], [[reference]], {"synonyms": "none", **parameters}, wordnet=NO_WORDNET, **parameters
    )


@given(odd_text, odd_text)
def test_without_stems_synonyms_are_looked_up_on_the_words(hypothesis, reference):
    unstemmed = SimpleNamespace(stem=str)
    assert_agrees([hypothesis], [[reference]], {"stem": False}, stemmer=unstemmed, wordnet=nltk_wordnet())


@pytest.mark.parametrize(
    ("folder", "system", "tokens"),
    [("wmt22.ja-en", "KYB", "13a"), ("wmt24.en-hi", "IKUN-C", "13a"), ("wmt22.en-zh", "DLUT", "zh")],
)
def test_real_translations(folder, system, tokens):
    assert_agrees(*text_pair(f"mt/{folder}", system, step=25), tokens=tokens, wordnet=nltk_wordnet())


def test_real_captions():
    hypotheses, references = captions("Up-Down")
    assert_agrees(hypotheses[:60], references[:60], wordnet=nltk_wordnet())


def test_another_language_gets_snowball_stems_and_no_synonyms():
    german = SimpleNamespace(stem=snowballstemmer.stemmer("german").stemWord)
    pair = text_pair("mt/wmt22.en-de", "PROMT", step=40)
    assert_agrees(*pair, {"language": "de"}, stemmer=german, wordnet=NO_WORDNET)


def test_the_signature_names_stems_and_synonyms():
    assert "case:lc|tok:13a|norm:none|stem:porter|syn:wordnet3.0-stems|" in meteor("a", "a").signature
    assert "stem:snowball-german|syn:none|" in meteor("a", "a", language="de").signature
    with pytest.raises(hypref.OptionError, match="only English"):
        meteor("a", "a", language="de", synonyms="words")


def test_it_is_nltks_formula_and_not_that_of_meteor_1_5():
    # Five of six words match all five, in three chunks.
    expected = (5 / 6) / (0.9 * 5 / 6 + 0.1) * (1 - 0.5 * (3 / 5) ** 3)
    score = meteor("a neighbour lent seven chairs yesterday", "yesterday a neighbour lent chairs")
    assert score.score == pytest.approx(expected)


def test_synonyms_on_words_find_what_stems_hide():
    assert meteor("a big house", "a large house").score == pytest.approx(1 / 3)
    assert meteor("a big house", "a large house", synonyms="words").score == pytest.approx(1 - 0.5 / 27)


def test_the_hover_tells_the_three_kinds_of_match_apart():
    hypothesis = "The kids walked home quickly"
    explanation = hypref.explain(hypothesis, ["nothing", "the child walks home"], "meteor")
    assert str(explanation).endswith(
        "2 exact · 1 by stem (walked ≈ walks) · 1 by synonym (kids ≈ child) · "
        "precision 4/5 · recall 4/4 · 1 chunk, penalty 1%"
    )
    detail = explanation.details["meteor"]
    metric = Options().build_metric("meteor", Setup(TokenRules("13a"), unspaced=False, references="1"))
    said = [metric.wording.describe_word(detail, hypothesis.index(word)) for word in hypothesis.split()]
    assert said == ["exact match", "synonym of “child”", "same stem as “walks”", "exact match", "no match"]
    assert detail.reference == 1


def test_a_notice_says_when_english_stems_meet_another_language():
    german, english = ["Die Fähre legt um zwölf Uhr ab"] * 40, ["The ferry leaves at twelve sharp"] * 40
    assert "meteor.language" in hypref.score(german, german, "meteor").notices[0]
    assert hypref.score(german, german, "meteor", meteor={"language": "de"}).notices == []
    assert hypref.score(english, english, "meteor").notices == []


def test_one_word_repeated():
    assert meteor("kids " * 5000, "child " * 5000).score == pytest.approx(1)


def test_languages_by_name_or_code():
    assert {parse_language("language", value) for value in ("German", "de", "deu", "de-AT", "de_CH")} == {
        "german"
    }
    assert all(stemmer(language)("7") == "7" for language in language_codes())
    with pytest.raises(hypref.OptionError, match="did you mean 'german'"):
        parse_language("language", "germen")


def test_sentence_marks_are_no_words():
    marked = hypref.score(["<t> rain fell </t> we left"], ["<t> sun </t><n>we left"], "meteor")
    assert marked.corpus == hypref.score(["rain fell we left"], ["sun we left"], "meteor").corpus
