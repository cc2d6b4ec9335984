"""Runs CLIP, which puts images and texts in one space."""

import io
from collections import OrderedDict
from collections.abc import Iterable, Sequence
from hashlib import blake2b
from typing import Any, NamedTuple

import torch
from PIL import Image, ImageOps, UnidentifiedImageError
from transformers import AutoConfig, AutoTokenizer, CLIPImageProcessorPil, CLIPModel

from hypref.inference.encoding import without_surrogates
from hypref.inference.loading import in_batches, load, load_model, recall
from hypref.inference.queries import Answer, ModelError, Query

_REMEMBERED = 2048  # embeddings of images, and as many of texts; 2 kB each
_QUERIES_AT_ONCE = 32  # which bounds the pixels in memory
_NARROWEST = 100  # the shorter side is enlarged to the model's, so a strip would take gigabytes


class _TextEmbedding(NamedTuple):
    vector: Any
    tokens: int  # before any cut


class _UnusableImageError(Exception):
    """An image cannot be used; the message says why, in words that follow its name."""


class Clip:
    """Runs CLIP on captions, references and images.

    A query has two texts, or one and an image. Its answer has the `cosine` of the two and, for each text,
    the `norms` of its embedding and its `tokens`, of which the model has read up to `limit`.
    For an image that cannot be used it has only a `problem`.
    """

    def __init__(self, name: str) -> None:
        config = load(AutoConfig, name)
        if config.model_type != "clip":
            raise ModelError(f"{name} is a {config.model_type} model; clipscore.model needs a CLIP model.")
        self._limit = config.text_config.max_position_embeddings
        # CLIP reads a text's embedding at its first end mark, so none may come from the text itself.
        self._tokenizer = load(AutoTokenizer, name, split_special_tokens=True, padding_side="right")
        # Pillow's resizing even where torchvision is installed, so that scores do not depend on that.
        self._processor = load(CLIPImageProcessorPil, name)
        self._model = load_model(CLIPModel, name)
        self._texts: OrderedDict[str, _TextEmbedding] = OrderedDict()
        self._images: OrderedDict[bytes, Any] = OrderedDict()  # by content, so a changed file is seen

    def answer(self, queries: Sequence[Query]) -> list[Answer]:
        answers: list[Answer] = []
        for start in range(0, len(queries), _QUERIES_AT_ONCE):
            some = queries[start : start + _QUERIES_AT_ONCE]
            texts = self._embed_texts(text for query in some for text in query.texts)
            images = self._embed_images(query.image for query in some if query.image)
            answers += [
                self._compare([texts[t] for t in query.texts], images.get(query.image)) for query in some
            ]
        return answers

    def _compare(self, texts: Sequence[_TextEmbedding], image: Any) -> Answer:
        if isinstance(image, _UnusableImageError):
            return {"problem": str(image)}
        other = texts[1].vector if image is None else image
        return {
            "cosine": float(torch.cosine_similarity(texts[0].vector, other, dim=0)),
            "norms": [float(text.vector.norm()) for text in texts],
            "tokens": [text.tokens for text in texts],
            "limit": self._limit,
        }

    def _embed_texts(self, texts: Iterable[str]) -> dict[str, _TextEmbedding]:
        wanted = list(dict.fromkeys(texts))
        new = [text for text in wanted if text not in self._texts]
        readable = list(map(without_surrogates, new))
        lengths = [len(self._tokenizer(text, verbose=False)["input_ids"]) for text in readable]
        vectors = in_batches(
            [min(length, self._limit) for length in lengths],
            lambda indexes: self._text_vectors([readable[index] for index in indexes]),
        )
        self._texts.update(zip(new, map(_TextEmbedding, vectors, lengths), strict=True))
        return dict(zip(wanted, recall(self._texts, wanted, _REMEMBERED), strict=True))

    def _text_vectors(self, texts: list[str]) -> list[Any]:
        inputs = self._tokenizer(
            texts, padding=True, truncation=True, max_length=self._limit, return_tensors="pt"
        )
        inputs = inputs.to(self._model.device)
        return _rows(self._model.get_text_features(inputs["input_ids"], inputs["attention_mask"]))

    def _embed_images(self, paths: Iterable[str]) -> dict[str, Any]:
        """For each path its vector, or the error that says why it has none."""
        problems: dict[str, _UnusableImageError] = {}
        keys: dict[str, bytes] = {}
        pixels: dict[bytes, Any] = {}
        for path in dict.fromkeys(paths):
            try:
                content = _read(path)
                key = blake2b(content, digest_size=16).digest()
                if key not in self._images and key not in pixels:
                    pixels[key] = self._processor(_decode(content), return_tensors="pt")["pixel_values"]
                keys[path] = key
            except _UnusableImageError as error:
                problems[path] = error
        if pixels:
            with torch.inference_mode():
                output = self._model.get_image_features(
                    torch.cat(list(pixels.values())).to(self._model.device)
                )
            self._images.update(zip(pixels, _rows(output), strict=True))
        vectors = recall(self._images, keys.values(), _REMEMBERED)
        return {**problems, **dict(zip(keys, vectors, strict=True))}


def _rows(output: Any) -> list[Any]:
    """A batch's embeddings, each as a copy, so that it does not keep the whole batch in memory."""
    return [row.clone() for row in output.pooler_output.cpu()]


def _read(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except FileNotFoundError:
        raise _UnusableImageError("does not exist") from None
    except (OSError, ValueError) as error:
        raise _UnusableImageError(f"cannot be read: {getattr(error, 'strerror', None) or error}") from None


def _decode(content: bytes) -> Any:
    try:
        image = ImageOps.exif_transpose(Image.open(io.BytesIO(content))).convert("RGB")
    except UnidentifiedImageError:
        raise _UnusableImageError("is in no image format that Pillow knows") from None
    except Exception as error:  # Pillow's decoders raise many kinds
        raise _UnusableImageError(f"cannot be decoded: {error}") from None
    if max(image.size) > _NARROWEST * min(image.size):
        raise _UnusableImageError(f"is too narrow, at {image.width} × {image.height} pixels")
    return image
