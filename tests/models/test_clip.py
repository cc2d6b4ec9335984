"""The real loading code on a tiny CLIP with random weights, and the picture in the hover."""

import base64
import io

import numpy as np
import pytest
import torch
from PIL import Image
from transformers import AutoProcessor, CLIPModel

import hypref
from hypref.inference import clip
from hypref.inference.queries import ModelError, Query, Task
from hypref_server.views.segment.card_markup import thumbnail_uri
from tests.support.tiny_clip import MOST_TOKENS, save_tiny_clip

ORIENTATION = 0x0112


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return save_tiny_clip(tmp_path_factory.mktemp("clip"))


def noise(path, size=(300, 240), seed=0, mode="RGB"):
    pixels = np.random.default_rng(seed).integers(0, 256, (size[1], size[0], 3), dtype=np.uint8)
    Image.fromarray(pixels).convert(mode).save(path)
    return str(path)


def clipscore(model, image):
    return hypref.explain("a cat", None, "clipscore", clipscore={"model": model, "images": image})


def by_transformers(model, image, caption, references, context):
    processor, network = AutoProcessor.from_pretrained(model), CLIPModel.from_pretrained(model)
    texts = [f"A photo depicts {text}" for text in (caption, *references)] + [context]
    inputs = processor(
        text=texts,
        images=Image.open(image),
        padding=True,
        truncation=True,
        max_length=MOST_TOKENS,
        return_tensors="pt",
    )
    with torch.no_grad():
        output = network(**inputs)
        raw = network.text_projection(network.text_model(inputs["input_ids"]).pooler_output)
    (i,), (d, *r, c) = output.image_embeds, output.text_embeds
    plain, nearest = 2.5 * float(i @ d), max(float(d @ each) for each in r)
    return [plain, 2 / (1 / plain + 1 / nearest), float(raw[-1] @ d + raw[0] @ (i - c))]


def test_the_scores_equal_a_direct_computation(model, tmp_path):
    images = [noise(tmp_path / "a.jpg"), noise(tmp_path / "b.png", (90, 400), 1, "L")]
    captions, references = ["a cat", "two dogs " * 20], [["a pet", "a grey cat asleep"], ["dogs"]]
    contexts = ["Pets at home. " * 10, "Walks"]
    scores = hypref.score(
        captions,
        references,
        ["clipscore", "refclipscore", "context-clipscore"],
        clipscore={"model": model, "images": images},
        context_clipscore={"contexts": contexts},
    )
    for line, *inputs in zip(scores.lines, images, captions, references, contexts, strict=True):
        expected = by_transformers(model, *inputs)
        assert expected[0] > 0
        assert [score.score for score in line.scores.values()] == pytest.approx(expected, abs=1e-4)
    assert "In 1 segment a text is too long for CLIP; CLIPScore reads its start." in scores.notices


def test_an_image_that_cannot_be_used_leaves_its_line_out(model, tmp_path):
    noise(tmp_path / "whole.jpg")
    (tmp_path / "cut.jpg").write_bytes((tmp_path / "whole.jpg").read_bytes()[:2000])
    (tmp_path / "page.jpg").write_text("<html>", "utf-8")
    (tmp_path / "folder").mkdir()
    noise(tmp_path / "strip.png", (2000, 1))
    reasons = {
        "gone.jpg": "does not exist",
        "cut.jpg": "cannot be decoded",
        "page.jpg": "is in no image format",
        "folder": "cannot be read",
        "strip.png": "is too narrow",
    }
    for name, reason in reasons.items():
        assert str(clipscore(model, tmp_path / name)).startswith(f"CLIPScore –: the image “{name}” {reason}")


@pytest.mark.parametrize(
    ("size", "mode"), [((1, 1), "RGB"), ((50, 3), "RGBA"), ((40, 40), "P"), ((40, 40), "1")]
)
def test_odd_images_are_scored(model, tmp_path, size, mode):
    assert clipscore(model, noise(tmp_path / "a.png", size, mode=mode)).scores["clipscore"].score is not None


def test_a_changed_file_is_read_again(model, tmp_path):
    before = clipscore(model, noise(tmp_path / "a.bmp")).details["clipscore"]
    after = clipscore(model, noise(tmp_path / "a.bmp", seed=1)).details["clipscore"]
    assert before.image_cosine != after.image_cosine


def test_embeddings_are_remembered_within_a_bound(model, tmp_path, monkeypatch):
    monkeypatch.setattr(clip, "_REMEMBERED", 2)
    runner, task = clip.Clip(model), Task("clip.Clip", model)
    queries = [Query(task, (f"cat {n}",), noise(tmp_path / f"{n}.png", (20, 20), n)) for n in range(4)]
    embedded = []
    runner._model.visual_projection.register_forward_hook(lambda _, __, rows: embedded.append(len(rows)))
    first = runner.answer(queries)
    assert runner.answer(queries[2:]) == first[2:]
    runner.answer(queries[:1])
    assert embedded == [4, 1]


def test_a_model_for_another_task_is_refused(tmp_path):
    with pytest.raises(ModelError, match="needs a CLIP model"):
        clipscore("distilbert/distilbert-base-uncased", noise(tmp_path / "a.png"))


def shown(path):
    return Image.open(io.BytesIO(base64.b64decode(thumbnail_uri(str(path)).partition(";base64,")[2])))


def test_a_thumbnail_fits_a_hover_and_follows_its_file(tmp_path):
    path = noise(tmp_path / "a.png", (320, 160))
    assert len(thumbnail_uri(path)) < 60_000
    Image.new("RGBA", (400, 800), (0, 0, 0, 0)).save(path)
    assert (shown(path).size, shown(path).getpixel((5, 5))) == ((80, 160), (255, 255, 255))


def test_a_thumbnail_is_upright(tmp_path):
    exif = Image.Exif()
    exif[ORIENTATION] = 6
    Image.new("RGB", (4000, 2000)).save(tmp_path / "a.jpg", exif=exif)
    assert shown(tmp_path / "a.jpg").size == (80, 160)


def test_what_is_no_image_has_no_thumbnail(tmp_path):
    (tmp_path / "page.jpg").write_text("<html>", "utf-8")
    assert [thumbnail_uri(str(tmp_path / name)) for name in ("page.jpg", "gone.jpg", "")] == [None] * 3
