from pathlib import Path

import pytest
from transformers import AutoConfig
from transformers.utils import cached_file

import hypref
from hypref.inference.queries import ModelError
from hypref.metrics.entailment import ENGLISH_MODEL
from tests.support.platforms import symlink

# The reference, the hypothesis, the verdict, and the probabilities of entailment where that is likeliest.
CASES = [
    ("It was good", "It was not good", "contradicted", None, None),
    ("It was good", "It was great", "same", 0.973, 0.979),
    ("Do not take the tablets with alcohol.", "Take the tablets with alcohol.", "contradicted", None, None),
    (
        "The museum is closed on Mondays and on public holidays.",
        "The museum is closed on Mondays.",
        "omitted",
        0.993,
        None,
    ),
    ("The train was late.", "The train was late because of a strike.", "added", None, 0.991),
    ("Take 5 mg twice a day.", "Take 5 g twice a day.", "contradicted", 0.863, None),
    ("The current manager is Ms Weber.", "The actual manager is Ms Weber.", "same", 0.976, 0.966),
]


@pytest.mark.parametrize(("reference", "hypothesis", "verdict", "supported", "covered"), CASES)
def test_reference_values(reference, hypothesis, verdict, supported, covered):
    detail = hypref.explain(hypothesis, reference, "entailment").details["entailment"]
    assert detail.verdict == verdict
    for actual, expected in ((detail.supported, supported), (detail.covered, covered)):
        assert actual == pytest.approx(expected, abs=6e-4) if expected else actual < 0.5


def test_a_batch_gives_what_single_lines_give():
    references, hypotheses = ([case[side] for case in CASES] for side in (0, 1))
    lines = hypref.score(hypotheses, references, "entailment").lines
    alone = [hypref.explain(*pair, "entailment") for pair in zip(hypotheses, references, strict=True)]
    assert [line.scores["entailment"].score for line in lines] == pytest.approx(
        [each.scores["entailment"].score for each in alone], abs=1e-4
    )


def test_a_long_line_is_reported_and_odd_text_is_scored():
    scores = hypref.score(["good " * 300, "a </s> b \ud83d"], ["good " * 299, "a <mask>"], "entailment")
    assert [line.scores["entailment"].score is None for line in scores.lines] == [True, False]
    assert "leaves out 1 segment" in scores.notices[0]


def test_the_order_of_the_labels_is_read_from_the_model(tmp_path):
    config = AutoConfig.from_pretrained(ENGLISH_MODEL)
    config.id2label = {0: "ENTAILMENT", 1: "CONTRADICTION", 2: "NEUTRAL"}  # the first two change places
    hypref.explain("a", "b", "entailment")  # which fetches the files
    for file in Path(cached_file(ENGLISH_MODEL, "config.json")).parent.iterdir():
        if file.name != "config.json":
            symlink(tmp_path / file.name, file)
    config.save_pretrained(tmp_path)
    explanation = hypref.explain(
        "It was not good", "It was good", "entailment", entailment={"model": str(tmp_path)}
    )
    assert explanation.scores["entailment"].score == pytest.approx(0.997, abs=6e-4)


def test_a_model_for_another_task_is_refused():
    with pytest.raises(ModelError, match="not a model for natural language inference"):
        hypref.explain("a", "b", "entailment", entailment={"model": "distilbert/distilbert-base-uncased"})
