"""Runs COMET's checkpoints: an encoder, a learned mix of its layers, and a small network on top."""

from collections import OrderedDict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import torch
import transformers

from hypref.inference import comet_files
from hypref.inference.encoding import encode, padded
from hypref.inference.lightning import read_checkpoint
from hypref.inference.loading import device, in_batches, load, load_state, recall
from hypref.inference.queries import Answer, ModelError, Query

_REMEMBERED = 8192  # sentences' vectors, of 4 kB each in the usual models
_REFUSED = {
    "xcomet_metric": "it is an xCOMET model, whose score rests on its error spans",
    "ranking_metric": "it is a ranking model, which gives distances and no scores",
}
# transformers' name for each `encoder_model`.
_FAMILIES = {"XLM-RoBERTa": "XLMRoberta", "XLM-RoBERTa-XL": "XLMRobertaXL", "MiniLM": "Bert", "BERT": "Bert"}
# What the `unbabel-comet` package assumes where a checkpoint is silent, as the older ones are.
_DEFAULTS = {
    "encoder_model": "XLM-RoBERTa",
    "pretrained_model": "xlm-roberta-large",
    "layer": "mix",
    "layer_transformation": "softmax",
    "layer_norm": True,
    "pool": "avg",
    "activations": "Tanh",
    "final_activation": None,
}
_UNIFIED_DEFAULTS = {
    "pretrained_model": "microsoft/infoxlm-large",
    "sent_layer": "mix",
    "layer_transformation": "sparsemax",
    "input_segments": ["mt", "src", "ref"],
}


class _Input(NamedTuple):
    """What the encoder reads at once: one text, or several joined."""

    ids: tuple[int, ...]
    first: int  # how many of them are the first text's
    is_cut: bool


class Estimates:
    """Runs a COMET checkpoint. A query is a translation, its source and perhaps one reference.

    The answer has the `score`, and whether any text was `cut`. It is empty if a needed reference is missing.
    """

    def __init__(self, name: str) -> None:
        hparams = comet_files.read_hparams(name)
        self._kind = _kind_of(name, hparams)  # before gigabytes are downloaded
        saved, weights = read_checkpoint(str(comet_files.weights_file(name)))
        if self._kind == "unified_metric":
            saved = _UNIFIED_DEFAULTS | saved
            saved |= {"layer": saved["sent_layer"], "pool": "cls"}
        settings: dict[str, Any] = _DEFAULTS | saved
        # This marks the models that were trained with softmax although their checkpoints say sparsemax.
        if comet_files.hparam(hparams, "layer_transformation") == ["sparsemax_patch"]:
            settings["layer_transformation"] = "softmax"
        self._reads = settings.get("input_segments", ())
        self._encoder = _SentenceEncoder(name, settings, weights)
        self._head = _head(name, settings, _under("estimator.ff.", weights))

    def answer(self, queries: Sequence[Query]) -> list[Answer]:
        inputs = [self._inputs(*map(self._encoder.tokenize, query.texts)) for query in queries]
        vectors = self._encoder.embed([each for own in inputs for each in own])
        return [
            {"score": self._score([vectors[each] for each in own]), "cut": any(each.is_cut for each in own)}
            if own
            else {}
            for own in inputs
        ]

    def _inputs(self, translation: _Input, source: _Input, *reference: _Input) -> list[_Input]:
        """What the encoder must read: each text alone or, for a unified model, texts joined."""
        if self._kind == "referenceless_regression_metric":
            return [translation, source]
        if self._kind == "regression_metric":
            return [translation, source, *reference] if reference else []
        others = [source] * ("src" in self._reads) + [*reference] * ("ref" in self._reads)
        joins = [[other] for other in others] + [others] * (len(others) > 1)
        return [self._encoder.joined([translation, *own]) for own in joins]

    def _score(self, vectors: list[Any]) -> float:
        if self._kind == "unified_metric":
            return float(self._head(torch.stack(vectors)).mean())
        translation, *others = vectors
        compared = [
            part for other in others[::-1] for part in (translation * other, abs(translation - other))
        ]
        return float(self._head(torch.cat([translation, others[-1], *compared])))


def _kind_of(name: str, hparams: str) -> str:
    kind = " ".join(comet_files.hparam(hparams, "class_identifier"))
    if kind in ("regression_metric", "referenceless_regression_metric", "unified_metric"):
        return kind
    cause = _REFUSED.get(kind, f"the class_identifier in its hparams.yaml is {kind or 'missing'}")
    raise _not_run(name, cause)


def _not_run(name: str, cause: str) -> ModelError:
    return ModelError(
        f"hypref does not run {name}: {cause}. Name another, or run comet-score and import its scores "
        "with imported.comet."
    )


class _SentenceEncoder:
    """A checkpoint's tokeniser and encoder, which give one vector for a text."""

    def __init__(self, name: str, settings: Mapping[str, Any], weights: Mapping[str, Any]) -> None:
        encoder, self._pool = settings["encoder_model"], settings["pool"]
        if encoder not in _FAMILIES or self._pool not in ("avg", "max", "cls", "default"):
            raise _not_run(name, f"its encoder is {encoder}, with {self._pool} pooling")
        family = _FAMILIES[encoder]
        # Of the encoder that was fine-tuned, only the configuration and the tokeniser are fetched.
        base = comet_files.encoder_name(name, settings["pretrained_model"])
        try:
            config = load(getattr(transformers, f"{family}Config"), base)
            self._tokenizer = _tokenizer(encoder, base)
        except ModelError as error:
            raise ModelError(f"{name} needs its encoder's configuration and tokeniser. {error}") from error
        kind, own = getattr(transformers, f"{family}Model"), _under("encoder.model.", weights)
        self._model = load_state(kind, name, own, config=config, add_pooling_layer=False)
        self._limit = config.max_position_embeddings - 2
        self._is_bert, self._padding = encoder == "BERT", self._tokenizer.pad_token_id
        self._layer = config.num_hidden_layers if self._pool == "default" else settings["layer"]
        self._normalizes = settings["layer_norm"]
        if self._layer == "mix":
            self._shares = _layer_shares(name, settings, weights, config.num_hidden_layers + 1)
        self._vectors: OrderedDict[_Input, Any] = OrderedDict()

    def tokenize(self, text: str) -> _Input:
        ids, _, cut = encode(self._tokenizer, text, self._limit - 2)
        return _Input(tuple(ids), len(ids), cut > 0)

    def joined(self, texts: Sequence[_Input]) -> _Input:
        """Texts as one input, cut at its end. XLM-R parts them by two separators, and BERT by one."""
        first, *others = ([token for token in text.ids if token != self._padding] for text in texts)
        separator = [] if self._is_bert else [self._tokenizer.sep_token_id]
        ids = (*first, *(token for other in others for token in (*separator, *other[1:])))
        return _Input(ids[: self._limit], len(first), len(ids) > self._limit or any(t.is_cut for t in texts))

    def embed(self, inputs: Sequence[_Input]) -> dict[_Input, Any]:
        """Each input's vector. Recent ones are kept, so an edit or another system costs one text of three."""
        new = [each for each in dict.fromkeys(inputs) if each not in self._vectors]
        found = in_batches(
            [len(each.ids) for each in new], lambda batch: self._run([new[at] for at in batch])
        )
        self._vectors.update(zip(new, found, strict=True))
        return dict(zip(inputs, recall(self._vectors, inputs, _REMEMBERED), strict=True))

    def _run(self, inputs: Sequence[_Input]) -> list[Any]:
        rows = [each.ids for each in inputs]
        arguments = padded(rows, self._padding)
        if self._is_bert:
            types = [[0] * each.first + [1] * (len(each.ids) - each.first) for each in inputs]
            arguments["token_type_ids"] = padded(types, 0)["input_ids"]
        layers = self._model(**arguments, output_hidden_states=True).hidden_states
        return [self._pooled(ids, [each[at, : len(ids)] for each in layers]) for at, ids in enumerate(rows)]

    def _pooled(self, ids: Sequence[int], layers: Sequence[Any]) -> Any:
        if self._layer != "mix":
            states = layers[self._layer]
        else:
            mixed = map(_standardized, layers) if self._normalizes else layers
            states = sum(share * layer for share, layer in zip(self._shares, mixed, strict=True))
        if self._pool in ("cls", "default"):
            return states[0].clone()
        # A `<pad>` that is written in the text adds nothing, and still counts.
        states = states[[token != self._padding for token in ids]]
        return states.amax(dim=0) if self._pool == "max" else states.sum(dim=0) / len(ids)


def _tokenizer(encoder: str, base: str) -> Any:
    if encoder == "BERT":
        return load(transformers.AutoTokenizer, base)
    # The package takes the tokeniser's file as it stands. transformers 5's class for XLM-R would rebuild it.
    name = "xlm-roberta-base" if encoder == "MiniLM" else base
    return load(transformers.PreTrainedTokenizerFast, name, pad_token="<pad>", sep_token="</s>")


def _standardized(layer: Any) -> Any:
    """A layer's states with mean 0 and variance 1, over all tokens and dimensions together."""
    return torch.nn.functional.layer_norm(layer, layer.shape, eps=1e-12)


def _layer_shares(
    name: str, settings: Mapping[str, Any], weights: Mapping[str, Any], count: int
) -> list[float]:
    """The factor of each layer in the mix, the embeddings first."""
    own = _under("layerwise_attention.", weights)
    keys = ["gamma", *(f"scalar_parameters.{layer}" for layer in range(count))]
    if missing := [key for key in keys if key not in own]:
        raise ModelError(f"The model {name} is incomplete: it has no layerwise_attention.{missing[0]}.")
    gamma, *logits = (float(own[key]) for key in keys)
    transform = _sparsemax if settings["layer_transformation"] == "sparsemax" else torch.nn.Softmax(dim=0)
    shares: list[float] = (gamma * transform(torch.tensor(logits))).tolist()
    return shares


def _sparsemax(logits: Any) -> Any:
    """The nearest point whose coordinates are shares that sum to 1 (Martins and Astudillo 2016)."""
    sums = logits.sort(descending=True).values.cumsum(dim=0)
    threshold = ((sums - 1) / torch.arange(1, len(logits) + 1)).max()
    return (logits - threshold).clamp(min=0)


def _head(name: str, settings: Mapping[str, Any], weights: Mapping[str, Any]) -> Any:
    """The feed-forward network. Its weights are numbered as its modules are, and give their sizes."""
    numbers = sorted({int(key.partition(".")[0]) for key in weights})
    if not numbers:
        raise ModelError(f"The model {name} is incomplete: it has no estimator.")
    modules = []
    for number in numbers:
        linear = torch.nn.Linear(*weights[f"{number}.weight"].shape[::-1])
        linear.load_state_dict(_under(f"{number}.", weights))
        activation = settings["final_activation" if number == numbers[-1] else "activations"]
        modules += [linear, _activation(name, activation)]
    return torch.nn.Sequential(*modules).to(device()).eval().requires_grad_(False)


def _activation(name: str, written: str | None) -> Any:
    if written is None:
        return torch.nn.Identity()
    if written.title() not in torch.nn.modules.activation.__all__:
        raise _not_run(name, f"its activation is {written}")
    return getattr(torch.nn, written.title())()


def _under(prefix: str, weights: Mapping[str, Any]) -> dict[str, Any]:
    return {key.removeprefix(prefix): value for key, value in weights.items() if key.startswith(prefix)}
