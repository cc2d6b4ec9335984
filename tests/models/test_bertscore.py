"""The expected values are bert-score 0.3.13's under transformers 4.57."""

import shutil

import pytest
import torch
from huggingface_hub import hf_hub_download
from transformers import AutoModel, AutoTokenizer, LongformerConfig

import hypref
from hypref.inference import bertscore
from hypref.inference.queries import ModelError, Query, Task
from tests.support.corpora import data_path, read_lines

DISTILBERT, ROBERTA = "distilbert/distilbert-base-uncased", "FacebookAI/roberta-base"
HYPOTHESES = [
    "It was not good",
    "It was great",
    "It was bad",
    "on the mat sat the cat",
    "Quarterly revenue fell sharply",
]
REFERENCES = [*["It was good"] * 3, "the cat sat on the mat", "It was good"]
EXPECTED = {
    DISTILBERT: [(0.91056, 0.95343, 0.93150), 0.92054, 0.94569, 0.90387, (0.68624, 0.68595, 0.68609)],
    ROBERTA: [
        (0.94876, 0.97025, 0.95938),
        0.96336,
        0.95310,
        (0.93537, 0.93578, 0.93557),
        (0.83730, 0.83655, 0.83692),
    ],
    "google-bert/bert-base-multilingual-cased": [
        (0.92630, 0.96804, 0.94671),
        0.94645,
        0.95250,
        0.86592,
        (0.67508, 0.69069, 0.68280),
    ],
}


def score(hypotheses, references, model=DISTILBERT, **options):
    return hypref.score(hypotheses, references, "bertscore", bertscore={"model": model, **options})


def explain(hypothesis, references):
    return hypref.explain(hypothesis, references, "bertscore", bertscore={"model": DISTILBERT})


def figures(scores):
    return [
        (own.precision, own.recall, own.score) for own in (line.scores["bertscore"] for line in scores.lines)
    ]


def near(expected):
    return pytest.approx(expected if isinstance(expected, tuple) else (expected,) * 3, abs=1e-4)


@pytest.mark.parametrize("model", EXPECTED)
def test_reference_values(model):
    assert figures(score(HYPOTHESES, REFERENCES, model)) == list(map(near, EXPECTED[model]))


def test_roberta_without_its_leading_space():
    scores = score(HYPOTHESES, REFERENCES, ROBERTA, leading_space=False)
    assert tuple(f for *_, f in figures(scores)) == near((0.95371, 0.96223, 0.95055, 0.95239, 0.83070))
    assert "|space:no|" in scores.corpus["bertscore"].signature


def test_idf():
    assert figures(score(HYPOTHESES, REFERENCES, idf=True))[0] == near((0.82206, 0.95343, 0.88289))


def test_idf_is_undefined_on_a_single_line():
    scores = score(["It was great"], ["It was good"], idf=True)
    assert scores.corpus["bertscore"].score is None
    assert "idf gives no weight" in scores.notices[0]


def test_rescaling_takes_each_figure_by_itself():
    baseline = (0.6666034, 0.66660464, 0.66620487)
    expected = tuple(
        (raw - low) / (1 - low) for raw, low in zip(EXPECTED[DISTILBERT][0], baseline, strict=True)
    )
    assert figures(score(HYPOTHESES, REFERENCES, rescale=True))[0] == near(expected)
    assert figures(score([""], ["a"], baseline=[0.5, 0.2, 0])) == [near((-1, -0.25, 0))]


def test_idf_and_several_references_equal_the_package_on_real_text():
    import bert_score as package

    hypotheses, *columns = (
        read_lines(data_path(f"bertscore-example/{name}.txt"))[:4] for name in ("hyps", "refs", "refs2")
    )
    hypotheses, references = [*hypotheses, "a [SEP] [UNK] b"], [*zip(*columns, strict=True), ["a b"]]
    theirs = package.score(hypotheses, references, model_type=DISTILBERT, num_layers=5, idf=True, nthreads=0)
    expected = zip(*(column.tolist() for column in theirs), strict=True)
    assert figures(score(hypotheses, references, idf=True)) == list(map(near, expected))


def test_each_figure_is_the_best_over_the_references():
    references = ["It was good", "They said that it was not good at all"]
    apart = figures(score(["It was not good"] * 2, references))
    assert max(apart) != max(apart, key=lambda own: own[1])
    assert figures(score(["It was not good"], [["", *references]])) == [near(tuple(map(max, *apart)))]
    assert explain("It was good", ["", "Revenue fell", "It was good"]).details["bertscore"].reference == 2


def test_lines_without_tokens_score_nothing():
    assert figures(score(["", "a", "\u200b"], ["a", " ", "a"])) == [(0, 0, 0)] * 3


def test_a_line_that_is_too_long_is_reported():
    hypothesis = "good " * 510 + "terrible disaster"
    scores = score([hypothesis, "good"], ["good", "good"])
    assert scores.corpus["bertscore"].truncated == 1
    assert scores.notices == ["BERTScore reads only the start of 1 segment, too long for its model."]
    assert "the hypothesis's last 2 tokens went unread" in str(explain(hypothesis, "good"))


def test_the_explanation_has_whole_words_in_their_places():
    hypothesis = "  😀 The terrier dozes on the quilt"
    explained = explain(hypothesis, "The dog sleeps on the quilt")
    words = explained.details["bertscore"].hypothesis_words
    assert [hypothesis[word.start : word.end] for word in words] == hypothesis.split()
    assert {word.text: word.match for word in words}.items() >= {("terrier", "dog"), ("dozes", "sleeps")}
    assert "weakest in the reference: “" in str(explained)
    assert "weakest" not in str(explain("It was good", "It was good"))


def test_a_reference_is_encoded_once_while_there_is_room(monkeypatch):
    runner = bertscore.Matches(DISTILBERT, leading_space=True, layer=1)
    encoded, encode = [], runner._tokens.encode
    monkeypatch.setattr(runner._tokens, "encode", lambda text: encoded.append(text) or encode(text))
    monkeypatch.setattr(bertscore, "_CACHED_BYTES", 10_000)  # room for one word
    for texts in ["a r", "b r", "s s", "a r"]:
        runner.answer([Query(Task("", ""), tuple(texts.split()))])
    assert "".join(encoded) == "arbsar"


def test_a_layer_that_the_model_lacks():
    with pytest.raises(ModelError, match="only 6 layers"):
        score(["a"], ["a"], layer=7)


def test_a_folder_without_a_tokeniser_is_refused(tmp_path):
    shutil.copy(hf_hub_download(ROBERTA, "config.json"), tmp_path)
    with pytest.raises(ModelError, match="tokeniser's files are missing"):
        score(["a"], ["a"], str(tmp_path))


@pytest.mark.parametrize("layer", [0, 2])
def test_longformer_which_has_a_window_for_each_layer(tmp_path, layer):
    config = LongformerConfig(
        attention_window=[4, 4, 8], vocab_size=50265, hidden_size=16, num_hidden_layers=3,
        num_attention_heads=2, intermediate_size=32, initializer_range=0.3,
    )  # fmt: skip
    torch.manual_seed(0)
    whole, tokenizer = AutoModel.from_config(config).eval(), AutoTokenizer.from_pretrained(ROBERTA)
    whole.save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    texts = "on the mat sat the cat", "the cat sat on a rug"
    ours, theirs = (
        whole(**tokenizer(text, return_tensors="pt"), output_hidden_states=True).hidden_states[layer][0]
        for text in texts
    )
    precision = torch.cosine_similarity(ours[1:-1, None], theirs[None], dim=-1).amax(dim=1).mean().item()
    assert figures(score(texts[:1], texts[1:], str(tmp_path), layer=layer))[0][0] == pytest.approx(
        precision, abs=1e-5
    )
