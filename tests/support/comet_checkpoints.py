"""Small COMET checkpoints with seeded weights, and lines to score with them.

Both environments import this: ours, and that of the `unbabel-comet` package, which has no hypref.
"""

import json
import shutil
import zlib
from pathlib import Path

import numpy as np
import torch
from huggingface_hub import hf_hub_download

WIDTH, DEPTH, HIDDEN_SIZES = 16, 3, [24, 8]
REGRESSION, REFERENCELESS, UNIFIED = "regression_metric", "referenceless_regression_metric", "unified_metric"
_SPARSE = {"layer_transformation": "sparsemax", "layer_norm": False}
# Each has its class, and the arguments that differ from that class's defaults.
CHECKPOINTS = {
    "comet-da": (REGRESSION, _SPARSE),
    "comet-qe": (REFERENCELESS, {"final_activation": "Sigmoid"}),
    "cometkiwi": (UNIFIED, {**_SPARSE, "input_segments": ["mt", "src"]}),
    "unite": (UNIFIED, {"encoder_model": "BERT"}),
    "cometinho": (REGRESSION, {"encoder_model": "MiniLM"}),
    "cometkiwi-xl": (UNIFIED, {"encoder_model": "XLM-RoBERTa-XL", "input_segments": ["mt", "src"]}),
    "unite-xlmr": (UNIFIED, {"word_level_training": True, "word_layer": 2}),
    "unite-reference": (UNIFIED, {"encoder_model": "BERT", "input_segments": ["mt", "ref"], "sent_layer": 2}),
    "max-pooling": (REGRESSION, {"encoder_model": "BERT", "pool": "max", "layer": 1}),
    "first-token": (REFERENCELESS, {"pool": "default", "activations": "Softplus"}),
}
PATCHED = "cometkiwi"  # its hparams.yaml says `sparsemax_patch`
# The translation, its source and its reference.
LINES = [
    ("Der Zug kam heute spät.", "The train was late today.", "Der Zug hatte heute Verspätung."),
    ("Der Zug hatte heute Verspätung.", "The train was late today.", "Der Zug hatte heute Verspätung."),
    ("博物馆周一不开门。", "The museum is closed on Mondays.", "博物馆每周一闭馆。"),
    ("Ｃａｆe\u0301  ﬁn\u00a0…\t🙂 \u200b", "Coffee, at last… 🙂", "Enfin\u202f: un café\u00ad !"),
    ("Ein <pad> und ein <mask> [PAD] </s> [SEP] hier", "A <unk> here", "Ein <s> hier"),
    ("", "Nothing came of it.", "Daraus wurde nichts."),
    ("Ja.", "", ""),
    ("sehr " * 300 + "gut", "very " * 600 + "good", "ganz " * 250 + "gut"),
]
EXPECTED = Path(__file__).with_name("comet_scores.json")


def write_encoder(folder, arguments):
    """Writes a tiny encoder's configuration beside a real tokeniser, and returns that configuration."""
    encoder = arguments.get("encoder_model", "XLM-RoBERTa")
    real = "google-bert/bert-base-multilingual-cased" if encoder == "BERT" else "xlm-roberta-base"
    folder.mkdir(parents=True)
    for name in ("tokenizer.json", "tokenizer_config.json"):
        shutil.copy(hf_hub_download(real, name), folder / name)
    config = json.loads(Path(hf_hub_download(real, "config.json")).read_text("utf-8"))
    config |= {"hidden_size": WIDTH, "num_hidden_layers": DEPTH, "num_attention_heads": 2}
    config |= {"intermediate_size": 2 * WIDTH}
    config |= {
        "MiniLM": {"model_type": "bert", "max_position_embeddings": 512, "pad_token_id": 0},
        "XLM-RoBERTa-XL": {"model_type": "xlm-roberta-xl"},
    }.get(encoder, {})
    (folder / "config.json").write_text(json.dumps(config), "utf-8")
    return config


def seeded(name, shape):
    """A weight that follows from its name alone, on a scale at which every input moves the score."""
    values = np.random.RandomState(zlib.crc32(name.encode())).standard_normal(tuple(shape))
    if name.endswith("gamma") or ("norm" in name.lower() and name.endswith("weight")):
        values = 1 + values / 5
    elif "embeddings" not in name:
        values /= shape[-1] ** 0.5 if len(shape) > 1 else 2
    return torch.tensor(values, dtype=torch.float32)
