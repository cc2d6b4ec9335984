"""Snowball stems, by language."""

from collections.abc import Callable
from functools import cache, lru_cache
from threading import Lock

from hypref.validation import unknown

# Snowball's name for each language, and its ISO 639 codes.
LANGUAGES = {
    "arabic": ("ar", "ara"),
    "armenian": ("hy", "hye"),
    "basque": ("eu", "eus"),
    "catalan": ("ca", "cat"),
    "czech": ("cs", "ces"),
    "danish": ("da", "dan"),
    "dutch": ("nl", "nld"),
    "english": ("en", "eng"),
    "esperanto": ("eo", "epo"),
    "estonian": ("et", "est"),
    "finnish": ("fi", "fin"),
    "french": ("fr", "fra"),
    "german": ("de", "deu"),
    "greek": ("el", "ell"),
    "hindi": ("hi", "hin"),
    "hungarian": ("hu", "hun"),
    "indonesian": ("id", "ind"),
    "irish": ("ga", "gle"),
    "italian": ("it", "ita"),
    "lithuanian": ("lt", "lit"),
    "nepali": ("ne", "nep"),
    "norwegian": ("no", "nb", "nor", "nob"),
    "persian": ("fa", "fas"),
    "polish": ("pl", "pol"),
    "portuguese": ("pt", "por"),
    "romanian": ("ro", "ron"),
    "russian": ("ru", "rus"),
    "serbian": ("sr", "srp"),
    "sesotho": ("st", "sot"),
    "spanish": ("es", "spa"),
    "swedish": ("sv", "swe"),
    "tamil": ("ta", "tam"),
    "turkish": ("tr", "tur"),
    "ukrainian": ("uk", "ukr"),
    "yiddish": ("yi", "yid"),
}
_NAMES = {alias: name for name, codes in LANGUAGES.items() for alias in (name, *codes)}


def parse_language(name: str, value: object) -> str:
    """Snowball's name for `German`, `de`, `deu` or `de-AT`."""
    written = value.lower().replace("_", "-").partition("-")[0] if isinstance(value, str) else ""
    if written not in _NAMES:
        raise unknown("language", value, LANGUAGES, f" for {name}")
    return _NAMES[written]


@cache
def stemmer(language: str) -> Callable[[str], str]:
    """For a name that `parse_language` gives. It takes words in lower case."""
    import snowballstemmer

    algorithm = snowballstemmer.stemmer(language)
    busy = Lock()  # the algorithm keeps the word that it works on in itself

    @lru_cache(maxsize=1 << 16)
    def stem(word: str) -> str:
        with busy:
            return str(algorithm.stemWord(word)) or word

    return stem
