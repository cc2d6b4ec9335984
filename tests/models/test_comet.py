"""The expected scores are `unbabel-comet` 2.2.7's. `make test-comet` has it build and score anew."""

import argparse
import json
import os
import shutil
from pathlib import Path

import pytest
import torch
import transformers

import hypref
from hypref.inference.lightning import read_checkpoint
from hypref.inference.queries import ModelError, Query, Task
from hypref_server.engine.model_worker.host import Host
from tests.support import comet_checkpoints as seeds
from tests.support.corpora import write_files
from tests.support.sentences import text
from tests.support.terminal import run_json

EXPECTED = json.loads(seeds.EXPECTED.read_text("utf-8"))
BUILT = os.environ.get("HYPREF_TEST_COMET")  # a folder that the package has filled
QUICK = ["comet-da", "comet-qe", "cometkiwi", "unite", "max-pooling"]
HYPOTHESES, SOURCES, REFERENCES = map(list, zip(*seeds.LINES, strict=True))


def rebuild(folder):
    """Writes what the package writes for this checkpoint, but for its defaults, which old ones lack too."""
    kind, arguments = seeds.CHECKPOINTS[folder.name]
    seeds.write_encoder(folder / "encoder", arguments)
    with torch.device("meta"):
        encoder = transformers.AutoModel.from_config(
            transformers.AutoConfig.from_pretrained(folder / "encoder")
        )
    shapes = {f"encoder.model.{name}": weight.shape for name, weight in encoder.named_parameters()}
    for name in ("gamma", *(f"scalar_parameters.{layer}" for layer in range(seeds.DEPTH + 1))):
        shapes[f"layerwise_attention.{name}"] = (1,)
    sizes = [seeds.WIDTH * {seeds.REGRESSION: 6, seeds.REFERENCELESS: 4}.get(kind, 1), *seeds.HIDDEN_SIZES, 1]
    for at, size in enumerate(sizes[1:]):
        shapes |= {f"estimator.ff.{3 * at}.weight": (size, sizes[at]), f"estimator.ff.{3 * at}.bias": (size,)}
    weights = {name: seeds.seeded(name, shape) for name, shape in shapes.items()}
    (folder / "checkpoints").mkdir()
    saved = {"hyper_parameters": {**arguments, "pretrained_model": "encoder"}, "state_dict": weights}
    torch.save(saved, folder / "checkpoints/model.ckpt")
    patch = {"layer_transformation": "sparsemax_patch"} if folder.name == seeds.PATCHED else {}
    hparams = {"class_identifier": kind, **arguments, **patch}
    (folder / "hparams.yaml").write_text(text(f"{key}: {value}" for key, value in hparams.items()), "utf-8")


@pytest.fixture(scope="module")
def checkpoint(tmp_path_factory):
    root = Path(BUILT).absolute() if BUILT else tmp_path_factory.mktemp("comet")

    def folder(name):
        if not (root / name).exists():
            rebuild(root / name)
        return root / name

    return folder


def scores(model, references=REFERENCES):
    found = hypref.score(HYPOTHESES, references, "comet", comet={"model": str(model), "source": SOURCES})
    return [line.scores["comet"].score for line in found.lines]


def near(expected):
    return pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("name", EXPECTED if BUILT else QUICK)
def test_scores_equal_the_packages(checkpoint, name):
    expected = EXPECTED[name]
    if BUILT:
        anew = json.loads(Path(BUILT, seeds.EXPECTED.name).read_text("utf-8"))[name]
        assert anew == {case: near(own) for case, own in expected.items()}
    without = expected.get("without", expected["with"])
    # A model that can do without a reference is not given a blank one.
    wanted = [own if r else free for r, own, free in zip(REFERENCES, expected["with"], without, strict=True)]
    assert scores(checkpoint(name)) == near(wanted)
    if "without" in expected:
        assert scores(checkpoint(name), None) == near(without)
    else:
        with pytest.raises(TypeError, match="comet cannot do without"):
            scores(checkpoint(name), None)


def test_a_model_is_named_as_on_the_hub_or_by_its_file(checkpoint, tmp_path, monkeypatch):
    stored = tmp_path / "hub/models--someone--tiny"
    shutil.copytree(checkpoint("unite"), stored / "snapshots/0")
    saved = torch.load(stored / "snapshots/0/checkpoints/model.ckpt")
    saved["hyper_parameters"]["pretrained_model"] = str(checkpoint("unite") / "encoder")
    torch.save(saved, stored / "snapshots/0/checkpoints/model.ckpt")
    write_files(stored, {"refs/main": "0"})
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    assert scores("someone/tiny", None) == near(EXPECTED["unite"]["without"])
    by_file = scores(stored / "snapshots/0/checkpoints/model.ckpt", None)
    assert by_file == near(EXPECTED["unite"]["without"])
    with pytest.raises(ModelError, match="there is no such folder"):
        scores(tmp_path / "nowhere")


class Calls:
    def __init__(self, *call):
        self.call = call

    def __reduce__(self):
        return self.call


def test_a_pickle_runs_nothing(tmp_path):
    trace, path = tmp_path / "ran", tmp_path / "model.ckpt"
    for call in [(os.mkdir, (str(trace),)), (exec, (f"open({str(trace)!r}, 'w')",)), (trace.touch, ())]:
        torch.save({"hyper_parameters": {}, "state_dict": {}, "callbacks": Calls(*call)}, path)
        with pytest.raises(ModelError, match="it would run code"):
            read_checkpoint(str(path))
        assert not trace.exists()


def test_what_training_leaves_in_a_checkpoint_is_passed_over(tmp_path):
    left = {argparse.Namespace: [Path("train.csv"), argparse.Namespace(seed=3)]}
    torch.save(
        {"hyper_parameters": {"pool": "max"}, "state_dict": {}, "callbacks": left}, tmp_path / "a.ckpt"
    )
    assert read_checkpoint(str(tmp_path / "a.ckpt")) == ({"pool": "max"}, {})


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"hparams.yaml": "class_identifier: xcomet_metric"}, "it is an xCOMET model"),
        ({"hparams.yaml": "class_identifier: ranking_metric"}, "it is a ranking model"),
        ({"hparams.yaml": "class_identifier: polycand_metric"}, "hparams.yaml is polycand_metric"),
        ({"config.json": "{}"}, r"there is no \S+hparams.yaml"),
        ({"hparams.yaml": "class_identifier: unified_metric"}, r"there is no \S+model.ckpt"),
        (
            {"hparams.yaml": "class_identifier: unified_metric", "checkpoints/model.ckpt": "version"},
            "Git LFS",
        ),
    ],
)
def test_what_cannot_be_run_is_refused(tmp_path, files, cause):
    write_files(tmp_path, files)
    with pytest.raises(ModelError, match=cause):
        scores(tmp_path)


@pytest.mark.parametrize("lost", ["encoder.model.encoder.layer.1.", "layerwise_attention.", "estimator."])
def test_missing_weights_are_not_made_up(checkpoint, tmp_path, lost):
    shutil.copytree(checkpoint("unite"), tmp_path, dirs_exist_ok=True)
    saved = torch.load(tmp_path / "checkpoints/model.ckpt")
    saved["state_dict"] = {key: own for key, own in saved["state_dict"].items() if not key.startswith(lost)}
    torch.save(saved, tmp_path / "checkpoints/model.ckpt")
    with pytest.raises(ModelError, match="it has no "):
        scores(tmp_path)


async def test_the_editor_follows_edits_and_a_replaced_checkpoint_is_read_anew(
    serve, checkpoint, tmp_path_factory
):
    model = shutil.copytree(checkpoint("max-pooling"), tmp_path_factory.mktemp("own") / "model")
    sides = {"hyp.txt": HYPOTHESES[:1], "src.txt": SOURCES[:1], "ref.txt": REFERENCES[:1]}
    settings = f"metrics = ['chrf', 'comet']\ncomet.model = '{model}'\n"
    client = await serve({name: text(lines) for name, lines in sides.items()} | {"hypref.toml": settings})
    client.open("hyp.txt")
    assert (await client.scores("hyp.txt"))["pending"] == ["comet"]
    before, after = map(near, EXPECTED["max-pooling"]["with"][:2])
    await client.wait(lambda: client.status("hyp.txt")["corpus"]["comet"]["score"] == before)
    client.type("hyp.txt", 0, 0, HYPOTHESES[1], end=len(HYPOTHESES[0]))
    await client.wait(lambda: client.status("hyp.txt")["corpus"]["comet"]["score"] == after)
    assert "a model's estimate, with the reference" in (await client.hover("hyp.txt", 0)).replace("\\", "")

    assert run_json(client.folder, "score", "hyp.txt")["corpus"]["comet"]["score"] == before
    query = Query(Task("comet.Estimates", str(model)), seeds.LINES[0])
    assert Host().known(query)
    os.utime(model / "checkpoints/model.ckpt", (0, 0))
    assert Host().known(query) is None
