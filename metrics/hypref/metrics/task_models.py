"""Which models for inference, question answering and images read English alone."""

import re

from hypref.metrics.model_names import language_notices, short_name

_ENGLISH_ONLY = re.compile(
    r"nli-(minilm2|(distil)?roberta|deberta).*|deberta-v3-\w+-(mnli|zeroshot).*|distilbart-mnli.*"
    r"|((distil)?bert|(tiny)?roberta|deberta|minilm|electra)(?!.*multi).*-squad2?(-distilled)?"
    r"|clip-vit-(base|large)-patch.*|clip-vit-\w+-\d+-laion2b.*"
)


def task_language_notices(label: str, model: str, language: str, advice: str) -> list[str]:
    if language not in ("", "en") and _ENGLISH_ONLY.fullmatch(short_name(model)):
        return [f"{label}'s model {model} reads English, which this text does not seem to be. {advice}"]
    return language_notices(label, model, language, advice)
