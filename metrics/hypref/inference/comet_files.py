"""Where a COMET checkpoint's files are, and what its `hparams.yaml` says. This needs no torch."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Literal

from hypref.inference.queries import ModelError

_HPARAMS, _WEIGHTS = "hparams.yaml", "checkpoints/model.ckpt"
_LONGEST_HPARAMS = 1 << 20  # bytes; the official ones have under a thousand
_REFERENCE_FREE_NAME = re.compile(r"kiwi|\bqe\b", re.IGNORECASE)
_REFERENCE_BASED_NAME = re.compile(r"Unbabel/\w+-comet(inho)?-\w+", re.IGNORECASE)

ReferenceUse = Literal["needed", "optional", "unread"]


def reference_use(model: str) -> ReferenceUse:
    """What a model does with a reference, as far as its folder or its name tells without a download."""
    hparams = _read(_folder(model) / _HPARAMS)
    kind, inputs = hparam(hparams, "class_identifier"), hparam(hparams, "input_segments")
    if kind == ["regression_metric"] or inputs == ["mt", "ref"]:
        return "needed"
    if kind == ["referenceless_regression_metric"] or inputs == ["mt", "src"]:
        return "unread"
    if not kind and _REFERENCE_FREE_NAME.search(Path(model).name):
        return "unread"
    return "needed" if _REFERENCE_BASED_NAME.fullmatch(model) else "optional"


def hparam(hparams: str, key: str) -> list[str]:
    """The words of a key's value or list. YAML's loaders refuse or run the tags that other keys may have."""
    found = re.search(rf"^{key}:(.*(?:\n[ -].*)*)", re.sub("#.*", "", hparams), re.MULTILINE)
    return re.findall(r"\w+", found[1]) if found else []


def read_hparams(model: str) -> str:
    return _read(_file(model, _HPARAMS))


def weights_file(model: str) -> Path:
    return Path(model) if Path(model).is_file() else _file(model, _WEIGHTS)


def encoder_name(model: str, pretrained: str) -> str:
    """The encoder that a checkpoint names: a folder within or beside its own, or else a name on the hub."""
    near = (_folder(model) / pretrained, _folder(model).parent / pretrained)
    return next((str(path) for path in near if path.is_dir()), pretrained)


def _folder(model: str) -> Path:
    return Path(model).parent.parent if Path(model).suffix == ".ckpt" else Path(model)


def _read(path: Path) -> str:
    with suppress(OSError, ValueError):
        if path.is_file() and path.stat().st_size < _LONGEST_HPARAMS:
            return path.read_text(encoding="utf-8-sig", errors="replace")
    return ""


def _file(model: str, name: str) -> Path:
    if not Path(model).exists():
        return _from_hub(model, name)
    if (path := _folder(model) / name).is_file():
        return path
    raise ModelError(
        f"Cannot load the model {model}: there is no {path}. comet.model names a folder with {_HPARAMS} and "
        f"{_WEIGHTS}, or a .ckpt file in such a folder's checkpoints."
    )


def _from_hub(model: str, name: str) -> Path:
    from huggingface_hub import errors, hf_hub_download

    with suppress(OSError, ValueError):  # a copy is used as it is, so scores do not move when the hub's does
        return Path(hf_hub_download(model, name, local_files_only=True))
    try:
        return Path(hf_hub_download(model, name))
    except (OSError, ValueError) as error:
        if isinstance(error, errors.HFValidationError):
            cause = "there is no such folder, and it is not a hub name like owner/model. Correct the setting."
        elif isinstance(error, errors.GatedRepoError):
            cause = "it is gated. Accept its licence on its page at Hugging Face, and run `hf auth login`."
        elif isinstance(error, errors.RemoteEntryNotFoundError):
            cause = f"it has no {name}, so it is no COMET checkpoint. Name another, or none for the default."
        else:
            cause = "the hub did not give it. Check the name and the connection, or name a folder."
        raise ModelError(f"Cannot load the model {model}: {cause}") from error
