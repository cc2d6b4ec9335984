"""Snowball stems, by language."""

from collections.abc import Callable
from functools import cache, lru_cache
from threading import Lock

from hypref.validation import unknown


def parse_language(name: str, value: object) -> str:
    """An option's language under Snowball's name, from `German`, `de`, `deu` or `de-AT`."""
    from hypref.text.language import language_codes

    written = value.lower().replace("_", "-").partition("-")[0] if isinstance(value, str) else ""
    for language, codes in language_codes().items():
        if written == language or written in codes:
            return language
    raise unknown("language", value, language_codes(), f" for {name}")


@cache
def stemmer(language: str) -> Callable[[str], str]:
    """Snowball's stemmer, for words in lower case. `language` is a name that `parse_language` gives."""
    import snowballstemmer

    algorithm = snowballstemmer.stemmer(language)
    busy = Lock()  # the algorithm keeps the word that it works on in itself

    @lru_cache(maxsize=1 << 16)
    def stem(word: str) -> str:
        with busy:
            return str(algorithm.stemWord(word)) or word

    return stem
