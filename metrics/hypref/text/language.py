"""Which language a text is in, as far as the choice of a model depends on it."""

from collections.abc import Sequence

from hypref.text.scripts import choose_tokenizer


def guess_language(texts: Sequence[str]) -> str:
    """`en`, `zh` or `other`."""
    if choose_tokenizer(texts) == "zh":
        return "zh"
    return "en" if all(map(str.isascii, texts)) else "other"
