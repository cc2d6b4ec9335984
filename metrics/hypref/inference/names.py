"""What a model's name tells, without loading it."""

import re

_LANGUAGES = {"en": "English", "zh": "Chinese", "tr": "Turkish"}
_ONE_LANGUAGE = {
    "en": re.compile(
        r"(distil)?gpt2(-medium|-large|-xl)?|smollm2?-.*|pythia-\d.*|opt-\d.*|gpt-neo-\d.*"
        r"|(distil)?(roberta-(base|large)|bert-(base|large)-(un)?cased)(-mnli|-distilled-squad)?"
        r"|albert-\w+-v[12]|deberta(-v[23])?-(x*small|base|x*large)(-mnli)?|bart-(base|large)(-cnn|-mnli|-xsum)?"
        r"|xlnet-(base|large)-cased|electra-\w+-(generator|discriminator)|scibert_.*|modernbert-(base|large)"
        # for inference, question answering and images
        r"|nli-(minilm2|(distil)?roberta|deberta).*|deberta-v3-\w+-(mnli|zeroshot).*|distilbart-mnli.*"
        r"|((distil)?bert|(tiny)?roberta|deberta|minilm|electra)(?!.*multi).*-squad2?(-distilled)?"
        r"|clip-vit-(base|large)-patch.*|clip-vit-\w+-\d+-laion2b.*"
    ),
    "zh": re.compile(r"bert-base-chinese|chinese-(ro|mac)?bert.*|gpt2-chinese.*"),
    "tr": re.compile(r"(distil)?bert-base-turkish.*"),
}
_IN_HUB_CACHE = re.compile(r"models--(?:[^/]*--)?([^/]+)/snapshots/[^/]+$")


def short_name(model: str) -> str:
    """In lower case, without the owner or the folders above it."""
    path = model.replace("\\", "/").rstrip("/").lower()
    cached = _IN_HUB_CACHE.search(path)
    return cached[1] if cached else path.rpartition("/")[2]


def language_notices(label: str, model: str, language: str, advice: str) -> list[str]:
    """A notice if the model is known to read only some other language than the text's."""
    name = short_name(model)
    return [
        f"{label}'s model {model} reads {_LANGUAGES[own]}, which this text does not seem to be. {advice}"
        for own, pattern in _ONE_LANGUAGE.items()
        if language not in ("", own) and pattern.fullmatch(name)
    ]
