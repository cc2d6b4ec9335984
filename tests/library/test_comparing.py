import json

import pytest

import hypref
from hypref.arguments import pair_up, scored_batches, scorer_of
from tests.support.corpora import write_lines
from tests.support.experiment import OUTPUTS, REFERENCE, spoilt
from tests.support.terminal import run_json

DOCUMENTS = [f"d{at // 3}" for at in range(60)]


@pytest.mark.parametrize("documents", [None, DOCUMENTS])
def test_compare_and_rank_give_what_the_commands_do(tmp_path, documents):
    write_lines(tmp_path, {**OUTPUTS, "gold": REFERENCE, "documents": DOCUMENTS})
    flags = [
        "-r",
        "gold",
        "-m",
        "chrf,cider-d,pet",
        "--seed",
        7,
        *(["--resample-by", "documents"] if documents else []),
    ]
    options = {"metrics": "chrf,cider-d,pet", "seed": 7, "documents": documents}

    ranking = hypref.rank({name: iter(lines) for name, lines in OUTPUTS.items()}, iter(REFERENCE), **options)
    comparison = hypref.compare(OUTPUTS["middle"], OUTPUTS["alike"], REFERENCE, **options)

    found, expected = json.loads(json.dumps(ranking.to_dict())), run_json(tmp_path, "rank", *OUTPUTS, *flags)
    assert found["pairs"] == expected["pairs"]
    assert all(
        own.items() <= theirs.items()
        for own, theirs in zip(found["systems"], expected["systems"], strict=True)
    )
    for name, theirs in run_json(tmp_path, "compare", "middle", "alike", *flags)["systems"][1][
        "corpus"
    ].items():
        assert comparison.to_dict()["corpus"][name] | {"label": theirs["label"]} == theirs | {
            "outcome": "not significant"
        }


def test_results_print_as_lines_to_log():
    assert str(hypref.compare(OUTPUTS["worst"], REFERENCE, REFERENCE, "wer")).endswith(
        "% (better, p = 0.001)"
    )
    lines = str(hypref.rank({"b": OUTPUTS["worst"], "a": REFERENCE}, REFERENCE, "wer")).splitlines()
    assert (lines[0], len(lines)) == ("1 a: WER 0.0%", 2)


@pytest.mark.parametrize(
    ("systems", "options", "error", "message"),
    [
        ({"a": REFERENCE, "b": REFERENCE[1:]}, {}, ValueError, "b: 59 hypothesis segments"),
        ([REFERENCE, REFERENCE], {}, TypeError, "dictionary"),
        ({}, {}, TypeError, "dictionary"),
        ({"a": REFERENCE}, {"documents": [1]}, ValueError, "documents for 1"),
        ({"a": REFERENCE}, {"resamples": 3}, hypref.OptionError, "resamples"),
        (
            {"a": REFERENCE},
            {"metrics": "perplexity", "perplexity": {"logprobs": ["-1"] * 60}},
            hypref.OptionError,
            "one system",
        ),
    ],
)
def test_bad_arguments_are_refused(systems, options, error, message):
    with pytest.raises(error, match=message):
        hypref.rank(systems, REFERENCE, **options)


@pytest.mark.parametrize("share", [0.2, 0.9])  # at the second, some orders have no match
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"bleu": {"smooth": "add-k"}, "chrf": {"eps_smoothing": True}},
        {"bleu": {"weights": [3, 0, 1]}, "chrf": {"beta": 0.5}},
    ],
)
def test_the_bootstraps_kernels_give_the_corpus_scores(share, options):
    short = [
        line[: -2 * (at % 7) or None] + " and so on" * (at > 40)
        for at, line in enumerate(spoilt(REFERENCE, share))
    ]
    texts = pair_up(short, REFERENCE)
    scorer = scorer_of(texts, (), "bleu,chrf,chrf++", options, has_references=True)
    ((_, table),) = scored_batches(scorer, texts, [()] * len(texts))
    totals = table.reshape(6, 10, -1).sum(axis=1)
    for name, metric in scorer.metrics.items():
        expected = [scorer.corpus_figure(name, row) for row in totals.tolist()]
        assert metric.figures(totals[:, scorer.columns[name]]) == pytest.approx(expected, rel=1e-12)
