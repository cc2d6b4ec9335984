"""BERTScore's models, tuned layers and baselines.

The figures are its authors', as published with bert-score 0.3.13 (Zhang, Kishore, Wu, Weinberger and Artzi).
"""

import math
import re

from hypref.inference.names import short_name
from hypref.validation import OptionError, list_of, number

Baseline = tuple[float, float, float]

MULTILINGUAL_MODEL = "google-bert/bert-base-multilingual-cased"
_MODELS = {
    "en": "FacebookAI/roberta-large",
    "zh": "google-bert/bert-base-chinese",
    "tr": "dbmdz/bert-base-turkish-cased",
}
_CODES = {
    "chinese": "zh", "czech": "cs", "english": "en", "estonian": "et", "finnish": "fi", "french": "fr",
    "german": "de", "italian": "it", "latvian": "lv", "portuguese": "pt", "spanish": "es", "turkish": "tr",
}  # fmt: skip

_MODELS_BY_LAYER = {
    1: "byt5-small",
    4: "deberta-v3-small distilbert-base-turkish-cased distilbert-base-uncased-distilled-squad",
    5: "distilbert-base-multilingual-cased distilbert-base-uncased distilroberta-base xlnet-base-cased",
    6: "bart-base t5-small",
    7: "longformer-base-4096 xlnet-large-cased",
    8: "albert-xxlarge-v1 albert-xxlarge-v2 bert-base-chinese mpnet-base mt5-small pegasus-large "
    "scibert_scivocab_uncased spanbert-base-cased unsup-simcse-roberta-base",
    9: "albert-base-v2 bart-large-xsum bert-base-cased-finetuned-mrpc bert-base-multilingual-cased "
    "bert-base-uncased bertweet-base conv-bert-medium-small deberta-base deberta-base-mnli "
    "deberta-v3-base electra-base-discriminator electra-small-generator scibert_scivocab_cased "
    "squeezebert-mnli squeezebert-uncased xlm-roberta-base",
    10: "albert-base-v1 bart-large bart-large-cnn bert-base-turkish-cased bigbird-roberta-base "
    "conv-bert-base conv-bert-small deberta-v2-xlarge deberta-v3-xsmall electra-base-generator "
    "finbert mdeberta-v3-base roberta-base sup-simcse-bert-base-uncased sup-simcse-roberta-base "
    "unsup-simcse-bert-base-uncased",
    11: "bart-large-mnli electra-small-discriminator mt5-base pegasus-xsum t5-base",
    12: "deberta-v3-large mbart-large-50 mbart-large-50-many-to-many-mmt mbart-large-50-one-to-many-mmt "
    "mbart-large-cc25 mbart-large-en-ro",
    13: "albert-xlarge-v2 unsup-simcse-roberta-large",
    14: "albert-large-v2 bigbird-roberta-large electra-large-discriminator longformer-large-4096",
    16: "albert-xlarge-v1 deberta-large sup-simcse-roberta-large",
    17: "albert-large-v1 byt5-base deberta-v2-xlarge-mnli roberta-large spanbert-large-cased "
    "xlm-roberta-large",
    18: "bert-large-uncased deberta-large-mnli deberta-v3-large-mnli deberta-xlarge "
    "electra-large-generator sup-simcse-bert-large-uncased unsup-simcse-bert-large-uncased",
    19: "mt5-large roberta-large-mnli",
    21: "deberta-v2-xxlarge",
    22: "deberta-v2-xxlarge-mnli",
    23: "t5-large",
    24: "mt5-xl",
    30: "byt5-large",
    40: "deberta-xlarge-mnli",
}
_LAYERS = {model: layer for layer, models in _MODELS_BY_LAYER.items() for model in models.split()}

# By model and language, at the tuned layer: the mean precision, recall and F of unrelated sentences.
_BASELINES: dict[str, dict[str, Baseline]] = {
    "bert-base-chinese": {"zh": (0.5480496, 0.5480091, 0.5475578)},
    "bert-base-multilingual-cased": {
        "cs": (0.6044539, 0.6045382, 0.604006),
        "de": (0.6153281, 0.6152822, 0.6147353),
        "en": (0.6320527, 0.6320019, 0.631469),
        "es": (0.6347449, 0.6346978, 0.6342529),
        "et": (0.6111363, 0.6111767, 0.6106605),
        "fi": (0.6112424, 0.6111909, 0.6107369),
        "fr": (0.6257312, 0.6257365, 0.6252499),
        "it": (0.6205199, 0.6205607, 0.6200622),
        "lv": (0.6148983, 0.6149375, 0.614489),
        "pt": (0.6314677, 0.6314837, 0.6309971),
        "zh": (0.6284038, 0.6283346, 0.6280345),
    },
    "bert-base-uncased": {"en": (0.3537593, 0.3537393, 0.3521911)},
    "bert-large-uncased": {"en": (0.4278576, 0.4278671, 0.4264667)},
    "deberta-base": {"en": (0.6282066, 0.6282541, 0.6269483)},
    "deberta-base-mnli": {"en": (0.5304595, 0.5304829, 0.5286604)},
    "deberta-large": {"en": (0.5341927, 0.5343317, 0.5320531)},
    "deberta-large-mnli": {"en": (0.4535824, 0.4536251, 0.4517302)},
    "deberta-xlarge": {"en": (0.5177917, 0.5178813, 0.5159602)},
    "deberta-xlarge-mnli": {"en": (0.5169066, 0.5170288, 0.5150192)},
    "distilbert-base-multilingual-cased": {"en": (0.8164157, 0.8164576, 0.816232)},
    "distilbert-base-uncased": {"en": (0.6666034, 0.6666046, 0.6662049)},
    "distilroberta-base": {"en": (0.84732, 0.847595, 0.8473319)},
    "roberta-base": {"en": (0.8146725, 0.8146619, 0.814463)},
    "roberta-large": {"en": (0.8315058, 0.8314941, 0.8312257)},
    "roberta-large-mnli": {"en": (0.6901594, 0.69018, 0.6896288)},
    "xlm-roberta-base": {
        "cs": (0.801281, 0.8012944, 0.8010951),
        "de": (0.8099519, 0.809894, 0.809723),
        "en": (0.8165861, 0.8165717, 0.8163978),
        "es": (0.8234212, 0.823385, 0.8232284),
        "et": (0.8048155, 0.8047997, 0.8046123),
        "fi": (0.8022079, 0.8021703, 0.8020057),
        "fr": (0.8198895, 0.8198732, 0.8197108),
        "it": (0.8156109, 0.8155815, 0.8154233),
        "lv": (0.8134348, 0.8134764, 0.8132738),
        "pt": (0.8177766, 0.8177529, 0.8175885),
        "zh": (0.8298817, 0.8298588, 0.8297575),
    },
    "xlm-roberta-large": {
        "cs": (0.8253589, 0.825372, 0.8250096),
        "de": (0.839277, 0.8392346, 0.8388988),
        "en": (0.8529102, 0.8529066, 0.8525485),
        "es": (0.8448206, 0.8447689, 0.8445116),
        "et": (0.8314986, 0.83156, 0.8311958),
        "fi": (0.8365054, 0.8364763, 0.8361323),
        "fr": (0.8420401, 0.842046, 0.8417552),
        "it": (0.8352246, 0.83529, 0.8349814),
        "lv": (0.8396815, 0.8397446, 0.8394039),
        "pt": (0.8396685, 0.8396195, 0.8393744),
    },
}


def default_model(language: str) -> str:
    return _MODELS.get(language or "en", MULTILINGUAL_MODEL)


def known_layer(model: str) -> int | None:
    return _LAYERS.get(short_name(model))


def known_baseline(model: str, layer: int | None, language: str) -> Baseline | None:
    return _BASELINES.get(short_name(model), {}).get(language) if layer == known_layer(model) else None


def may_take_leading_space(model: str) -> bool:
    """Only RoBERTa and GPT-2 do, but an unknown name may be either."""
    name = short_name(model)
    return name not in _LAYERS or ("roberta" in name and not name.startswith("xlm"))


def parse_language(name: str, value: object) -> str:
    written = value.lower() if isinstance(value, str) else ""
    if code := re.fullmatch(r"([a-z]{2,3})(?:[-_]\w+)*", _CODES.get(written, written)):
        return code[1]
    raise OptionError(f'{name} must be a language code such as "de", not {value!r}')


def parse_baseline(name: str, value: object) -> Baseline:
    figures = list_of(number("a list of numbers below 1", lambda figure: -math.inf < figure < 1))(name, value)
    if len(figures) != 3:
        raise OptionError(f"{name} must be three numbers, for precision, recall and F, not {value!r}")
    return figures[0], figures[1], figures[2]
