"""Loading by hub name or folder, safely, onto the best device."""

from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

import torch
from transformers.utils import logging

from hypref.inference.queries import ModelError

T = TypeVar("T")

_TOKENS_AT_ONCE = 2048  # of a padded batch on a CPU; more is no faster
_MOST_PADDING = 48  # tokens of it cost a CPU about as much as one more batch does
_GPU_FACTOR = 8


def device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def load(kind: Any, name: str, **arguments: Any) -> Any:
    """Loads a model or a tokeniser by `kind.from_pretrained`. Code that comes with a model never runs."""
    with _quiet():
        # What is on this machine is used as it is, so scores do not move when the hub's copy does.
        with suppress(Exception):
            return _with_vocabulary(
                kind.from_pretrained(name, local_files_only=True, trust_remote_code=False, **arguments)
            )
        try:
            return _with_vocabulary(kind.from_pretrained(name, trust_remote_code=False, **arguments))
        except (OSError, ValueError) as error:
            raise ModelError(f"Cannot load the model {name}: {_cause(error)}") from error


def _cause(error: Exception) -> str:
    said = str(error).strip().partition("\n")[0]
    if said.startswith("Unrecognized configuration class"):
        return "it is not the kind of model that this metric needs. Name another, or none for the default."
    if said.startswith("Repo id must"):
        return "there is no such folder, and it is not a hub name like owner/model. Correct the setting."
    if "trust_remote_code" in str(error):
        return "it needs code of its own, which hypref never runs. Name another."
    return f"{said} Check the name and the connection, or name a folder."


def _with_vocabulary(loaded: Any) -> Any:
    """Refuses the tokeniser without words that transformers makes up if it finds only a configuration."""
    tokenizer = getattr(loaded, "tokenizer", loaded)
    if hasattr(tokenizer, "all_special_ids") and len(tokenizer) <= len(tokenizer.all_special_ids) + 1:
        raise ValueError("its tokeniser's files are missing.")
    return loaded


@contextmanager
def _quiet() -> Iterator[None]:
    """Hides transformers' table of unused weights and its bar for reading them, but not downloads'."""
    set_hook = getattr(logging, "set_tqdm_hook", lambda hook: None)  # early 5.x has none
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    hook = set_hook(lambda bar, arguments, keywords: bar(*arguments, **{**keywords, "disable": True}))
    try:
        yield
    finally:
        set_hook(hook)
        logging.set_verbosity(verbosity)


def load_model(kind: Any, name: str, **arguments: Any) -> Any:
    model, report = load(kind, name, dtype=torch.float32, output_loading_info=True, **arguments)
    return _ready(name, model, report)


def load_state(kind: Any, name: str, weights: Mapping[str, Any], **arguments: Any) -> Any:
    """Builds a model from weights that were read from a file of another layout than transformers'."""
    with _quiet():
        model, report = kind.from_pretrained(
            None, state_dict=weights, dtype=torch.float32, output_loading_info=True, **arguments
        )
    return _ready(name, model, report)


def _ready(name: str, model: Any, report: Mapping[str, Any]) -> Any:
    # transformers fills missing weights with random numbers. An encoder's pooler is often left out unused.
    if missing := sorted(key for key in report["missing_keys"] if not key.startswith("pooler.")):
        raise ModelError(f"The model {name} was not trained for this task: it has no {missing[0]}.")
    return model.to(device()).eval()


def recall(cache: OrderedDict[Any, T], keys: Iterable[Any], most: int) -> list[T]:
    """The cached values of these keys. It then forgets all but the `most` that were used last."""
    values = []
    for key in keys:
        cache.move_to_end(key)
        values.append(cache[key])
    while len(cache) > most:
        cache.popitem(last=False)
    return values


def in_batches(lengths: Sequence[int], run: Callable[[list[int]], Iterable[T]]) -> list[T]:
    """The results of `run` in order. It gets the indexes of inputs of like length, to spare padding."""
    results: dict[int, T] = {}
    with torch.inference_mode():
        for indexes in _like_lengths(lengths):
            results.update(zip(indexes, run(indexes), strict=True))
    return [results[index] for index in range(len(lengths))]


def _like_lengths(lengths: Sequence[int]) -> Iterator[list[int]]:
    on_cpu = device().type == "cpu"
    most = _TOKENS_AT_ONCE * (1 if on_cpu else _GPU_FACTOR)
    batch: list[int] = []
    tokens = 0
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        length = lengths[index]
        wasteful = on_cpu and len(batch) * length - tokens > _MOST_PADDING
        if batch and (wasteful or (len(batch) + 1) * length > most):
            yield batch
            batch, tokens = [], 0
        batch.append(index)
        tokens += length
    if batch:
        yield batch
