"""Loading by hub name or folder, safely, onto the best device."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import torch

from hypref.models.queries import ModelError

T = TypeVar("T")

_TOKENS_AT_ONCE = 2048  # of a padded batch on a CPU; more is no faster
_GPU_FACTOR = 8


def device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def load(kind: Any, name: str, **arguments: Any) -> Any:
    """`kind` is a class of transformers with `from_pretrained`. Code that comes with a model never runs."""
    try:
        # What is on this machine is used as it is, so scores do not move when the hub's copy does.
        return kind.from_pretrained(name, local_files_only=True, trust_remote_code=False, **arguments)
    except Exception:
        pass
    try:
        return kind.from_pretrained(name, trust_remote_code=False, **arguments)
    except (OSError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise ModelError(
            f"Cannot load the model {name}: {cause} Check the name and the connection, or name a folder."
        ) from error


def load_model(kind: Any, name: str, **arguments: Any) -> Any:
    return load(kind, name, dtype=torch.float32, **arguments).to(device()).eval()


def in_batches(lengths: Sequence[int], run: Callable[[list[int]], Sequence[T]]) -> list[T]:
    """`run` gets the indexes of inputs of like length, so that little is padding. The order is kept."""
    results: dict[int, T] = {}
    with torch.inference_mode():
        for indexes in _like_lengths(lengths):
            results.update(zip(indexes, run(indexes), strict=True))
    return [results[index] for index in range(len(lengths))]


def _like_lengths(lengths: Sequence[int]) -> Iterator[list[int]]:
    most = _TOKENS_AT_ONCE * (1 if device().type == "cpu" else _GPU_FACTOR)
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[index] > most:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
