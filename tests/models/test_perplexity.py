import math

import pytest
import torch
from transformers import AutoTokenizer, GPT2Config, GPT2LMHeadModel

import hypref
from hypref.inference.queries import ModelError

DISTILGPT2, GPT2 = "distilbert/distilgpt2", "openai-community/gpt2"
COMMITTEE = (
    "The committee said on Tuesday that it would postpone the vote until the new budget figures had been "
    "checked by independent auditors."
)
EXPECTED = {
    "It was good": (100.022, 90.335),
    "The cat sat on the mat.": (109.959, 76.482),
    "Yes": (1835.97, 1677.25),
    COMMITTEE: (29.709, 26.902),
    "It was not good": (88.956, 71.065),
    "It was great": (99.650, 95.529),
    "good was It": (10288.97, 14397.82),
    "the the the the the the the": (363.921, 25.344),
}


def score(lines, model=DISTILGPT2):
    return hypref.score(lines, None, "perplexity", perplexity={"model": model})


def explain(line, model=DISTILGPT2):
    return hypref.explain(line, None, "perplexity", perplexity={"model": model})


@pytest.mark.parametrize(
    ("column", "model", "corpus"), [(0, DISTILGPT2, (156.502, 48.186)), (1, GPT2, (132.877, 41.391))]
)
def test_reference_values(column, model, corpus):
    lines = [line.scores["perplexity"].score for line in score(list(EXPECTED), model).lines]
    assert lines == pytest.approx([row[column] for row in EXPECTED.values()], rel=1e-3)
    scores = score([*list(EXPECTED)[:4], " "], model)
    whole = scores.corpus["perplexity"]
    assert (whole.score, whole.token_weighted, whole.tokens) == pytest.approx((*corpus, 35), rel=1e-3)
    assert f"|model:{model}|" in whole.signature
    assert "leaves out 1 segment" in scores.notices[0]


def test_white_space_around_a_line_moves_only_the_offsets():
    explained = explain("  It was good ")
    detail = explained.details["perplexity"]
    assert detail.losses == pytest.approx((5.5036, 2.2459, 6.0666), abs=1e-3)
    assert [word[:3] for word in detail.words] == [("It", 2, 4), ("was", 5, 8), ("good", 9, 13)]
    assert "most surprising: “good” (1 in 430), “It” (1 in 250), “was” (11%)" in str(explained)


def test_every_token_belongs_to_a_word():
    detail = explain("Zoë's  quokka 😀 \ud83d <|endoftext|>").details["perplexity"]
    assert [word.text for word in detail.words[:3]] == ["Zoë's", "quokka", "😀"]
    assert sum(word.loss for word in detail.words) == pytest.approx(sum(detail.losses))
    assert "endoftext" in [word.text for word in detail.words]  # as text, not as the special token


@pytest.mark.parametrize("start", [[50256], []])
def test_a_long_line_has_each_token_scored_once(tmp_path, start):
    """On a tiny model with a window of 8, with a start token and without."""
    torch.manual_seed(0)
    model = GPT2LMHeadModel(
        GPT2Config(n_positions=8, n_embd=8, n_layer=1, n_head=1, initializer_range=0.5)
    ).eval()
    tokenizer = AutoTokenizer.from_pretrained(
        DISTILGPT2, **({} if start else {"bos_token": None, "eos_token": None})
    )
    model.save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    ids = start + tokenizer(COMMITTEE)["input_ids"]
    expected = []
    for at in range(1, len(ids)):
        first = max(0, math.ceil((at - 7) / 4) * 4)
        expected.append(-model(torch.tensor([ids[first:at]])).logits[0, -1].log_softmax(0)[ids[at]].item())
    detail = explain(COMMITTEE, str(tmp_path)).details["perplexity"]
    assert detail.losses == pytest.approx(expected, abs=1e-4)
    assert detail.words[0].text == ("The" if start else "committee")


def test_a_model_that_sees_what_it_predicts_is_refused():
    with pytest.raises(ModelError, match="needs a causal language model"):
        score(["It was good"], "distilbert/distilroberta-base")
