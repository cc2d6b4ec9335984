"""Reads a PyTorch Lightning checkpoint, which is a pickle, without running anything that it names."""

import pickle
import re
from collections import OrderedDict
from typing import Any

import torch

from hypref.inference.queries import ModelError

# What training leaves beside the weights: callbacks, paths and figures. None of it is imported or called.
_LEFT_BY_TRAINING = re.compile(
    r"(pytorch_lightning|lightning|lightning_fabric|jsonargparse|comet)\..+|argparse\.Namespace"
    r"|pathlib\.(_local\.)?\w*Path|numpy\.(dtype|ndarray|_?core\.multiarray\.(scalar|_reconstruct))"
)


class _Inert:
    """Stands in for an object of any class, and keeps nothing of it."""

    def __init__(self, *arguments: object) -> None:
        pass

    def __setstate__(self, state: object) -> None:
        pass


def read_checkpoint(path: str) -> tuple[dict[str, Any], dict[str, Any]]:
    """A checkpoint's hyperparameters, and its tensors by name, which are mapped and not yet read."""
    try:
        named = torch.serialization.get_unsafe_globals_in_checkpoint(path)
        if foreign := sorted(name for name in named if not _LEFT_BY_TRAINING.fullmatch(name)):
            raise ModelError(
                f"Cannot load {path}: it would run code ({foreign[0]}), which hypref never does."
            )
        stand_ins = [(OrderedDict if name.endswith(".AttributeDict") else _Inert, name) for name in named]
        with torch.serialization.safe_globals(stand_ins):
            saved = torch.load(path, map_location="cpu", weights_only=True, mmap=True)
        return dict(saved["hyper_parameters"]), dict(saved["state_dict"])
    except ModelError:
        raise
    except (pickle.UnpicklingError, RuntimeError, ValueError, LookupError, TypeError, EOFError) as error:
        raise ModelError(
            f"Cannot load {path}: it is no checkpoint of plain weights and hyperparameters. "
            "It may be incomplete, or a pointer that Git LFS has yet to replace."
        ) from error
