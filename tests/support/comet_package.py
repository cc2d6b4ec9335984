"""Has the `unbabel-comet` package build each of the seeded checkpoints, load it again and score with it.

`make test-comet` runs this in that package's environment: `python -m tests.support.comet_package FOLDER`.
"""

import json
import sys
from pathlib import Path

import comet
import pytorch_lightning
import torch
import yaml
from comet.models import str2model

from tests.support.comet_checkpoints import CHECKPOINTS, HIDDEN_SIZES, LINES, PATCHED, seeded, write_encoder


def build(folder, kind, arguments):
    write_encoder(folder / "encoder", arguments)
    model = str2model[kind](
        pretrained_model=str(folder / "encoder"),
        load_pretrained_weights=False,
        hidden_sizes=HIDDEN_SIZES,
        **arguments,
    )
    with torch.no_grad():
        for name, weight in model.named_parameters():
            weight.copy_(seeded(name, weight.shape))
    trainer = pytorch_lightning.Trainer(accelerator="cpu", logger=False)
    trainer.strategy.connect(model)
    trainer.save_checkpoint(folder / "checkpoints" / "model.ckpt")
    patch = {"layer_transformation": "sparsemax_patch"} if folder.name == PATCHED else {}
    (folder / "hparams.yaml").write_text(yaml.safe_dump({**model.hparams, **patch}), "utf-8")


def scores(folder):
    """The scores of the lines with their references and, if the model can, without."""
    model = comet.load_from_checkpoint(folder / "checkpoints" / "model.ckpt")
    found = {}
    for case, keys in {"with": ("mt", "src", "ref"), "without": ("mt", "src")}.items():
        if "ref" in keys or not model.requires_references():
            samples = [dict(zip(keys, map(str.strip, line), strict=False)) for line in LINES]
            found[case] = [
                round(each, 7) for each in model.predict(samples, gpus=0, progress_bar=False).scores
            ]
    return found


if __name__ == "__main__":
    root = Path(sys.argv[1]).absolute()
    for name, (kind, arguments) in CHECKPOINTS.items():
        build(root / name, kind, arguments)
    rows = (f"{json.dumps(name)}: {json.dumps(scores(root / name))}" for name in CHECKPOINTS)
    (root / "comet_scores.json").write_text("{\n" + ",\n".join(rows) + "\n}\n", "utf-8")
