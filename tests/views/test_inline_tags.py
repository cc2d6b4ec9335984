from dataclasses import replace

import pytest

from hypref.options import Options
from hypref.scorer import Scorer, choose_setup
from hypref.segment import Segment
from hypref.text.pieces import spans_of
from hypref.text.rewrites import WITHOUT_INLINE_TAGS
from hypref_server.views.segment.quick_fixes import offer_fixes
from tests.support.corpora import write_files
from tests.support.made_up_answers import answered, reader, scorer_for
from tests.support.metric_names import TEXT_METRICS
from tests.support.terminal import run_json

TAGGED = {
    "hyp": ['<x id="1"/> Press <g id="2">the red</g> button<ph id="3">br</ph>twice <g id="4">now</g>.', "Go"],
    "ref": ['Press <g id="2">a green</g> <x id="1"/> button twice n<g id="4">o</g>w. <x id="5"/>', "Go on"],
}
BARE = {"hyp": ["Press the red button twice now.", "Go"], "ref": ["Press a green button twice now.", "Go on"]}


def xliff(targets):
    units = "".join(
        f'<trans-unit id="{n}"><source>Los</source><target>{text}</target></trans-unit>\n'
        for n, text in enumerate(targets)
    )
    return f'<xliff version="1.2"><file source-language="de"><body>\n{units}</body></file></xliff>\n'


def scorer(*metrics):
    options = Options(metrics=metrics, inline_tags=True)
    return Scorer(options, choose_setup(options, ["plain words"], "1"))


def test_every_metric_scores_xliff_as_its_bare_text(tmp_path):
    write_files(tmp_path, {f"{side}.xlf": xliff(texts) for side, texts in TAGGED.items()})
    write_files(tmp_path, {f"{side}.txt": "\n".join(texts) for side, texts in BARE.items()})
    metrics = ",".join(name for name in TEXT_METRICS if name != "lrscore")
    tagged, bare = (
        run_json(tmp_path, "score", f"hyp.{kind}", "-r", f"ref.{kind}", "-m", metrics)["corpus"]
        for kind in ("xlf", "txt")
    )
    for name, score in tagged.items():
        assert score["score"] == pytest.approx(bare[name]["score"]), name
        assert "inline-tags" in score["signature"]


@pytest.mark.parametrize("metric", ["bertscore", "perplexity", "entailment", "spurts"])
def test_a_model_is_given_the_bare_text(metric):
    queries = scorer(metric).queries(Segment("<x1> Turn <g2>left</g>", ["Turn<x1>right"]))
    assert "Turn left" in {text for query in queries for text in query.texts} <= {"Turn left", "Turn right"}


def test_a_question_is_answered_from_the_bare_text_and_placed_between_the_tags():
    asked = {"questions": [[{"question": "Which way?", "answers": ["sharp left"]}]]}
    own = scorer_for(["qa"], qa=asked)
    tagged = Scorer(options := replace(own.options, inline_tags=True), choose_setup(options, ["words"], "1"))
    text = "<x1> Turn sharp <g2>left</g>"
    segment = answered(tagged, text, ["Turn sharp left"], reader("sharp left"))
    (outcome,) = tagged.metrics["qa"].explain(segment).outcomes
    found = outcome.in_hypothesis
    assert (found.accepted, text[found.start : found.end]) == (True, "sharp <g2>left")


def test_a_models_pieces_are_placed_between_the_tags():
    assert spans_of([0, 4, 5, 9], "<x1> Turn <g2>left</g>", [WITHOUT_INLINE_TAGS]) == [(5, 9), (14, 18)]


@pytest.mark.parametrize("reference", ["turn <g1>right</g> here", "turn right<x2> here"])
def test_a_quick_fix_changes_the_words_and_leaves_the_tags(reference):
    fixes = offer_fixes(scorer("wer"), Segment("turn <g1>left</g> here", [reference]), 10, 10)
    assert [fix.text for fix in fixes] == ["turn <g1>right</g> here"]
