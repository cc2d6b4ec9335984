"""Raters' scores and their agreement, against NLTK; and reviews as judgements for `correlate` and `rank`."""

import json
import random
from itertools import combinations
from statistics import fmean

import numpy as np
import pytest

from hypref_server.annotations.mqm import NO_ERROR
from tests.annotations.commands import annotations
from tests.annotations.drafts import DRAFT, Desk, desk_of, text_of
from tests.support.corpora import write_files
from tests.support.platforms import native
from tests.support.sentences import sentences
from tests.support.terminal import run, run_json

nltk = pytest.importorskip("nltk.metrics")
COSTS = {"minor": 1, "major": 5, "critical": 25}


def campaign(folder, seed):
    """Three raters, who skip segments. Returns each segment's ratings: characters, penalty and score."""
    chance, texts = random.Random(seed), sentences(30)
    ratings, marks = [{} for _ in texts], []
    for line, text in enumerate(texts):
        quality = chance.randrange(20, 80)
        for rater in (name for name in ("a", "b", "c") if chance.random() < 0.75):
            characters, cost, score = set(), 0, quality + chance.randrange(-20, 20) + 2
            said = {"line": line + 1, "rater": rater, "score": score}
            for start in chance.sample(range(len(text) - 8), chance.randrange(3)):
                severity = chance.choice(list(COSTS))
                marks.append(
                    said | {"start": start, "end": start + 8, "category": "Other", "severity": severity}
                )
                characters, cost = characters | set(range(start, start + 8)), cost + COSTS[severity]
            if not cost:
                marks.append(said | {"start": 0, "end": 0, "category": NO_ERROR, "severity": "neutral"})
            ratings[line][rater] = characters, cost, score
    write_files(folder, {"hyp.txt": text_of(texts), "marks.jsonl": text_of(map(json.dumps, marks))})
    annotations(folder, "import", "hyp.txt", "marks.jsonl")
    return ratings


def alpha(ratings, column):
    triples = [(rater, n, own[column]) for n, segment in enumerate(ratings) for rater, own in segment.items()]
    return nltk.AnnotationTask(triples, nltk.interval_distance).alpha()


def f1(ratings):
    pairs = [pair for segment in ratings for pair in combinations(segment.values(), 2)]
    return nltk.f_measure(
        *({(n, at) for n, pair in enumerate(pairs) for at in pair[side][0]} for side in (0, 1))
    )


@pytest.mark.parametrize("seed", [1, 2])
def test_agreement_and_each_raters_score_equal_an_independent_computation(tmp_path, seed):
    ratings = campaign(tmp_path, seed)
    card, shared = run_json(tmp_path, "annotations", "summary", "hyp.txt"), [r for r in ratings if len(r) > 1]
    found = [card["agreement"][key] for key in ("segments", "span_f1", "penalty_alpha", "score_alpha")]
    assert found == pytest.approx([len(shared), f1(shared), alpha(shared, 1), alpha(shared, 2)], abs=1e-12)
    for report in card["raters"]:
        own = [segment[report["rater"]] for segment in ratings if report["rater"] in segment]
        means = [fmean(each[column] for each in own) for column in (1, 2)]
        assert [report["per_segment"], report["score"]] == pytest.approx(means)
        assert report["score_interval"][0] < report["score"] < report["score_interval"][1]
    assert [report["rater"] for report in card["raters"]] == ["a", "b", "c"]
    assert card["penalty"] == pytest.approx(sum(fmean(own[1] for own in r.values()) for r in ratings if r))

    draws = np.random.default_rng(seed).integers(len(shared), size=(400, len(shared)))
    resampled = [f1([shared[index] for index in draw]) for draw in draws]
    assert card["agreement"]["span_f1_interval"] == pytest.approx(
        np.percentile(resampled, [2.5, 97.5]), abs=0.03
    )


def test_raters_who_find_nothing_have_no_agreement_rather_than_a_perfect_one(tmp_path):
    for rater in ("first", "second"):
        review = desk_of(tmp_path, rater).review
        for index in range(10):
            review.score(index, 33.3)
    agreed = run_json(tmp_path, "annotations", "summary", "hyp.txt")["agreement"]
    assert {key: value for key, value in agreed.items() if value is not None} == {"segments": 10}


def test_marks_on_different_texts_are_not_compared(tmp_path):
    desk_of(tmp_path, "first").mark(4, "food")
    second = desk_of(tmp_path, "second")
    second.replace(4, "food", "dining")
    second.mark(4, "dining")
    assert run_json(tmp_path, "annotations", "summary", "hyp.txt")["agreement"] is None


@pytest.fixture
def systems(tmp_path):
    """The raters' scores favour `close`, which is nearer the reference. Their marks favour `far`."""
    for name, kept, score in (("close", -1, 80), ("far", 1, 30)):
        desk = Desk(tmp_path / name, [" ".join([*line.split()[:kept], "x"]) for line in DRAFT], DRAFT)
        desk.folder.mkdir()
        desk.save()
        for index in range(10):
            desk.review.score(index, score + index)
            if name == "close":
                desk.mark(index, "x")
    return tmp_path


def test_correlate_takes_scores_or_penalties(systems):
    def tau(*flags):
        result = run_json(systems, "correlate", "close/hyp.txt", "far/hyp.txt", "-m", "chrf", *flags)
        return result["metrics"]["chrf"]["segment_tau"]["value"]

    assert tau() == tau("--human", "esa") == -tau("--human", "mqm") == 1


@pytest.mark.parametrize("with_reference", [True, False])
def test_rank_takes_scores_and_penalties(systems, with_reference):
    for reference in () if with_reference else systems.glob("*/ref.txt"):
        reference.unlink()
    metrics = "mqm,esa" + ",chrf" * with_reference
    ranking = run_json(systems, "rank", "close", "far", "-m", metrics)
    found = [(each["hypothesis"], each["corpus"]) for each in ranking["systems"]]
    assert [
        (name, [(own[key]["score"], own[key]["rank"]) for key in ("mqm", "esa")]) for name, own in found
    ] == [
        (native("far/hyp.txt"), [(0, [1, 1]), (34.5, [2, 2])]),
        (native("close/hyp.txt"), [(5, [2, 2]), (84.5, [1, 1])]),
    ]
    assert list(found[0][1]) == metrics.split(",")


def test_rank_says_that_nobody_has_scored(tmp_path):
    desk_of(tmp_path).mark(4, "food")
    result = run(tmp_path, "rank", "hyp.txt", "-m", "esa")
    assert (result.exit_code, "No rater has scored" in result.stderr) == (2, True)
