"""Each token's most similar token on the other side, by an encoder's hidden states."""

from collections import OrderedDict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import torch
from transformers import AutoConfig, AutoModel, AutoTokenizer

from hypref.inference.encoding import Encoded, encode, flat, most_tokens, padded, rounded
from hypref.inference.loading import in_batches, load, load_model
from hypref.inference.queries import Answer, ModelError, Query

_CACHED_BYTES = 128 << 20  # of references' vectors
_CHARACTERS_AT_ONCE = 100_000  # whose vectors are held together


class _EmbeddedTokens(NamedTuple):
    encoded: Encoded
    vectors: Any  # of length 1, a row for each token


class Tokens:
    """Tokenises references for idf, without the model's weights. An answer has a text's distinct `ids`."""

    def __init__(self, name: str, leading_space: bool) -> None:
        self.config = load(AutoConfig, name)
        spaced = self.config.model_type in ("roberta", "gpt2")
        self.tokenizer = load(AutoTokenizer, name, **({"add_prefix_space": leading_space} if spaced else {}))
        self._limit = most_tokens(self.tokenizer, self.config)
        self._weightless = {self.tokenizer.cls_token_id, self.tokenizer.sep_token_id}

    def encode(self, text: str) -> Encoded:
        return encode(self.tokenizer, text, self._limit)

    def counted(self, encoded: Encoded) -> list[int]:
        """The positions of the tokens that have weight. The others can still be a best match."""
        return [at for at, token in enumerate(encoded.ids) if token not in self._weightless]

    def answer(self, queries: Sequence[Query]) -> list[Answer]:
        return [{"ids": sorted(set(self.encode(query.texts[0]).ids) - self._weightless)} for query in queries]


class Matches:
    """Runs BERTScore's encoder, and matches each token with the most similar of the other side.

    A query is a hypothesis and its references. The answer has, for each of those `texts`, its tokens'
    `ids` and `spans` and how many more were `cut`. `pairs` has two sides for each reference, the
    hypothesis's and its own: each token's `best` similarity, and its `partner`, or -1 for a boundary.
    """

    def __init__(self, name: str, leading_space: bool, layer: int | None = None) -> None:
        self._tokens = Tokens(name, leading_space)
        self._model = _encoder(name, self._tokens.config, layer)
        self._cached: OrderedDict[str, _EmbeddedTokens] = OrderedDict()
        self._cached_bytes = 0

    def answer(self, queries: Sequence[Query]) -> list[Answer]:
        answers: dict[Query, Answer] = {}
        for part in _parts(queries):
            texts = self._embed([text for query in part for text in query.texts])
            for query in part:
                answers[query] = self._match([texts[text] for text in query.texts])
                for reference in query.texts[1:]:
                    self._cache(reference, texts[reference])
        return [answers[query] for query in queries]

    def _embed(self, texts: Sequence[str]) -> dict[str, _EmbeddedTokens]:
        known = {text: self._cached[text] for text in texts if text in self._cached}
        new = [text for text in dict.fromkeys(texts) if text not in known]
        encoded = list(map(self._tokens.encode, new))
        rows = [own.ids or [0] for own in encoded]  # a model cannot read nothing

        def run(batch: list[int]) -> list[Any]:
            arguments = padded([rows[at] for at in batch], self._tokens.tokenizer.pad_token_id)
            states = self._model(**arguments)[0].cpu()
            return [
                torch.nn.functional.normalize(own[: len(rows[at])], dim=-1)
                for own, at in zip(states, batch, strict=True)
            ]

        return known | dict(
            zip(new, map(_EmbeddedTokens, encoded, in_batches(list(map(len, rows)), run)), strict=True)
        )

    def _cache(self, reference: str, text: _EmbeddedTokens) -> None:
        if reference not in self._cached:
            self._cached[reference] = text
            self._cached_bytes += text.vectors.nbytes
        self._cached.move_to_end(reference)
        while self._cached_bytes > _CACHED_BYTES:
            self._cached_bytes -= self._cached.popitem(last=False)[1].vectors.nbytes

    def _match(self, texts: Sequence[_EmbeddedTokens]) -> Answer:
        counted = [self._tokens.counted(text.encoded) for text in texts]
        pairs = []
        for reference, theirs in zip(texts[1:], counted[1:], strict=True):
            similarity = texts[0].vectors @ reference.vectors.T
            pairs.append([_side(similarity, counted[0], theirs), _side(similarity.T, theirs, counted[0])])
        described = [
            {"ids": [ids[at] for at in own], "spans": flat(spans[at] for at in own), "cut": cut}
            for ((ids, spans, cut), _), own in zip(texts, counted, strict=True)
        ]
        return {"texts": described, "pairs": pairs}


def _side(similarity: Any, ours: list[int], theirs: list[int]) -> Answer:
    best, partners = similarity[ours].max(dim=1)
    numbers = {position: number for number, position in enumerate(theirs)}
    return {
        "best": rounded(best.clamp(max=1).tolist()),
        "partners": [numbers.get(position, -1) for position in partners.tolist()],
    }


def _parts(queries: Sequence[Query]) -> Iterator[list[Query]]:
    """The queries in groups: texts of like length go together, and so do one reference's hypotheses."""
    part: list[Query] = []
    size = 0
    for query in sorted(queries, key=lambda query: (len(query.texts[1]), query.texts[1])):
        part.append(query)
        size += sum(map(len, query.texts))
        if size > _CHARACTERS_AT_ONCE:
            yield part
            part, size = [], 0
    if part:
        yield part


def _encoder(name: str, config: Any, layer: int | None) -> Any:
    """The model up to the chosen layer; those after it are neither loaded nor run."""
    depth = config.num_hidden_layers
    if layer is not None and layer > depth:
        raise ModelError(f"bertscore.layer is {layer}, but {name} has only {depth} layers.")
    config.num_hidden_layers = (3 * depth + 3) // 4 if layer is None else layer
    windows = getattr(config, "attention_window", None)
    if isinstance(windows, list):  # Longformer wants one for each layer
        config.attention_window = windows[: config.num_hidden_layers]
    config.use_cache = False
    model = load_model(AutoModel, name, config=config)
    if windows:  # and pads its input to the widest, also with no layer left
        model.config.attention_window = windows
    return model.get_encoder() if config.is_encoder_decoder else model
