"""The CLIP scores on made-up vectors."""

from pathlib import Path

import numpy as np
import pytest

import hypref
from tests.support.made_up_answers import answered, corpus, scorer_for

ALL = ["clipscore", "refclipscore", "context-clipscore"]
VECTORS = {
    "cat.jpg": [2, 0, 0],
    "A photo depicts a cat": [3, 4, 0],
    "A photo depicts no cat": [-3, -4, 0],
    "A photo depicts a pet": [0, 1, 0],
    "A photo depicts a van": [0, 0, 7],
    "Pets at home": [1, 2, 2],
}


def embed(query):
    if query.image == "broken.jpg":
        return {"problem": "cannot be decoded"}
    one, other = (np.array(VECTORS[key]) for key in (*query.texts, query.image) if key)
    norms = [np.linalg.norm(one), np.linalg.norm(other)]
    tokens = [100 if text == "Pets at home" else 5 for text in query.texts]
    return {
        "cosine": one @ other / np.prod(norms),
        "norms": norms[: len(tokens)],
        "tokens": tokens,
        "limit": 77,
    }


def clip_scorer(images, contexts=None):
    contexts = contexts or ["Pets at home"] * len(images)
    return scorer_for(ALL, clipscore={"images": images}, context_clipscore={"contexts": contexts})


def figures(caption, references):
    scorer = clip_scorer([Path("cat.jpg")])
    return [
        each.score for each in scorer.explain(answered(scorer, caption, references, embed)).scores.values()
    ]


def test_the_formulas():
    i, d, c = (np.array(VECTORS[key]) for key in ("cat.jpg", "A photo depicts a cat", "Pets at home"))
    context = c @ (d / 5) + d @ (i / 2 - c / 3)
    expected = [2.5 * 0.6, 2 / (1 / 1.5 + 1 / 0.8), context]
    assert figures("a cat", ["a van", "", "a pet"]) == pytest.approx(expected)


def test_negative_cosines_count_as_zero():
    assert figures("no cat", ["a pet"])[:2] == [0, 0]
    assert figures("a cat", ["no cat"])[:2] == [1.5, 0]


def test_the_three_share_one_model_and_the_images_answer():
    scorer = clip_scorer(["cat.jpg"])
    queries = scorer.queries(answered(scorer, "a cat", ["a pet"], None))
    assert (len(queries), len({query.task for query in queries})) == (3, 1)


def test_what_is_left_out_or_cut_is_said():
    scorer = clip_scorer(["cat.jpg", None, "broken.jpg", "cat.jpg"], ["Pets at home"] * 3 + [" "])
    references = ["a pet", "a pet", "a pet", ""]
    segments = [answered(scorer, "a cat", [each], embed, n) for n, each in enumerate(references)]
    scores, notices = corpus(scorer, segments)
    assert scores["clipscore"].score == 1.5
    assert [notice.partition(":")[0] for notice in notices] == [
        "CLIPScore leaves out 2 segments",
        "RefCLIPScore leaves out 3 segments",
        "Context CLIPScore leaves out 3 segments",
        "In 1 segment a text is too long for CLIP; Context CLIPScore reads its start.",
    ]
    assert [
        scorer.explain(each).descriptions["context-clipscore"].rpartition(" · ")[2] for each in segments
    ] == [
        "only the first 77 tokens of the context are read",
        "Context CLIPScore –: no image was found for this segment",
        "Context CLIPScore –: the image “broken.jpg” cannot be decoded",
        "Context CLIPScore –: the context is blank",
    ]


def test_without_images_a_notice_says_what_to_set():
    scores = hypref.score(["a cat"], None, "context-clipscore")
    assert scores.corpus["context-clipscore"].score is None
    (notice,) = scores.notices
    assert notice.endswith("set clipscore.images and context-clipscore.contexts.")


def test_captions_in_another_language_get_a_notice():
    scorer = scorer_for("clipscore", "一只猫睡在床上", clipscore={"images": []})
    assert "reads English" in scorer.metrics["clipscore"].notices()[0]
