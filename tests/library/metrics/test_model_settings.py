"""What BERTScore, perplexity and SPURTS decide without a model: defaults, notices and waiting."""

import pytest

import hypref
from hypref.inference.queries import encode, failure
from hypref.metrics import METRICS
from hypref.metrics.base import Setup
from hypref.segment import Segment
from hypref.text.pieces import whole_words
from hypref.text.rules import TokenRules


def build(name, guessed="en", **options):
    return METRICS[name](Setup(TokenRules("13a"), False, "1", language=guessed), **options)


def line_score(metric, segment):
    return metric.line_score(metric.statistics([segment])[0].tolist(), segment)


def signature(metric):
    return line_score(metric, Segment("a", ["a"])).signature


@pytest.mark.parametrize(
    ("language", "signed"),
    [
        ("en", "roberta-large|layer:17|idf:no|rescale:no|space:yes|"),
        ("zh", "bert-base-chinese|layer:8|idf:no|rescale:no|hypref"),
        ("tr", "bert-base-turkish-cased|layer:10|"),
        ("other", "bert-base-multilingual-cased|layer:9|"),
    ],
)
def test_bertscore_has_the_packages_defaults(language, signed):
    metric = build("bertscore", language)
    assert signed in signature(metric)
    assert metric.notices() == build("perplexity", language).notices() == []


@pytest.mark.parametrize(
    "model",
    [
        "roberta-base",
        "FacebookAI/roberta-base",
        "C:\\models\\roberta-base\\",
        "hub/models--FacebookAI--roberta-base/snapshots/e2da8e2",
    ],
)
def test_known_models_are_found_under_any_form_of_their_name(model):
    assert "|layer:10|idf:no|rescale:en|" in signature(build("bertscore", model=model, rescale=True))


def test_an_unknown_model_is_read_at_a_stated_layer():
    metric = build("bertscore", model="mine")
    assert "|layer:3/4|" in signature(metric)
    assert "bertscore.layer" in metric.notices()[0]


@pytest.mark.parametrize(
    ("guessed", "options", "signed"),
    [
        ("other", {"rescale": True}, "no"),
        ("en", {"rescale": True, "layer": 3}, "no"),
        ("other", {"rescale": True, "language": "de"}, "de"),
        ("en", {"baseline": (0.1, 0.2, 0.3)}, "0.1,0.2,0.3"),
    ],
)
def test_the_signature_says_whether_scores_were_rescaled(guessed, options, signed):
    metric = build("bertscore", guessed, **options)
    assert f"|rescale:{signed}|" in signature(metric)
    assert any("not rescaled" in notice for notice in metric.notices()) == (signed == "no")


@pytest.mark.parametrize("options", [{"baseline": [0.5]}, {"baseline": [1, 1, 1]}, {"language": "Klingon"}])
def test_bad_bertscore_options_are_named(options):
    with pytest.raises(hypref.OptionError, match=f"bertscore.{next(iter(options))} must be"):
        hypref.score(["a"], ["a"], "bertscore", bertscore=options)


@pytest.mark.parametrize(
    ("name", "language", "model", "reads"),
    [
        ("bertscore", "other", "roberta-base", "English"),
        ("bertscore", "en", "google-bert/bert-base-chinese", "Chinese"),
        ("perplexity", "zh", "openai-community/gpt2", "English"),
        ("spurts", "other", "distilbert/distilroberta-base", "English"),
    ],
)
def test_a_model_for_another_language_is_pointed_out(name, language, model, reads):
    (notice,) = build(name, language, model=model).notices()
    assert f"{model} reads {reads}" in notice


@pytest.mark.parametrize("name", ["bertscore", "perplexity", "spurts"])
def test_a_line_is_pending_until_answered_and_an_empty_one_asks_nothing(name):
    metric = build(name)
    waiting, empty = (line_score(metric, Segment(line, ["a"])) for line in ("a", " "))
    assert (waiting.pending, waiting.score) == (True, None)
    assert (empty.pending, empty.score) == (False, None if name == "perplexity" else 0)


def test_idf_waits_for_the_tokens_of_every_reference():
    metric = build("bertscore", idf=True)
    line, other = Segment("a", ["a"]), Segment("b", ["b"])
    tokens, matches = metric.queries(line)
    own, side = {"ids": [1], "spans": [0, 1], "cut": 0}, {"best": [0.5], "partners": [0]}
    line.answers = {
        tokens: encode({"ids": [1]}),
        matches: encode({"texts": [own, own], "pairs": [[side, side]]}),
    }
    metric.update_corpus(metric.corpus_entry(line), 1)

    def score_given(answer):
        other.answers = {} if answer is None else {metric.queries(other)[0]: answer}
        metric.update_corpus(metric.corpus_entry(other), 1)
        score = line_score(metric, line)
        metric.update_corpus(metric.corpus_entry(other), -1)
        return score.pending, score.score

    assert score_given(None) == (True, None)
    assert score_given(failure("no such model")) == (False, None)
    assert score_given(encode({"ids": [2]})) == (False, 0.5)


def test_editing_a_hypothesis_leaves_the_idf_table_alone():
    metric = build("bertscore", idf=True)
    before, now = Segment("a", ["r"]), Segment("", ["r"])
    before.answers = now.answers = {metric.queries(before)[0]: encode({"ids": [1]})}
    assert metric.corpus_entry(before) == metric.corpus_entry(now) != metric.corpus_entry(Segment("a", ["s"]))


def test_pieces_gather_into_whole_words():
    text = "don't  pay 3.5€.” 你好"
    spans = [
        (0, 0),
        (0, 3),
        (3, 5),
        (6, 6),
        (7, 10),
        (10, 12),
        (12, 14),
        (14, 15),
        (15, 17),
        (18, 19),
        (19, 20),
    ]
    assert [(text[start:end], pieces) for start, end, pieces in whole_words(text, [*spans, (0, 0)])] == [
        ("don't", [1, 2]),
        ("pay", [3, 4]),
        ("3.5", [5, 6]),
        ("€", [7]),
        (".”", [8]),
        ("你", [9]),
        ("好", [10]),
    ]
