"""Stems: Snowball's by language, and Porter's for English (1980) with the changes that nltk makes to them.

Published METEOR and ROUGE figures rest on that variant, and no Snowball algorithm equals it.
"""

from collections.abc import Callable, Mapping
from functools import cache, lru_cache
from threading import Lock
from typing import Annotated

from hypref.validation import unknown


def parse_language(name: str, value: object) -> str:
    """An option's language under Snowball's name, from `German`, `de`, `deu` or `de-AT`."""
    from hypref.text.language import language_codes

    written = value.lower().replace("_", "-").partition("-")[0] if isinstance(value, str) else ""
    for language, codes in language_codes().items():
        if written == language or written in codes:
            return language
    raise unknown("language", value, language_codes(), f" for {name}")


Language = Annotated[str | None, parse_language]  # a metric's option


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


_IRREGULAR = {
    "skies": "sky",
    "dying": "die",
    "lying": "lie",
    "tying": "tie",
    **{word: word for word in ("sky", "news", "howe", "proceed", "exceed", "succeed")},
    **{word + ending: word for word in ("inning", "outing", "canning") for ending in ("", "s")},
}


def _rules(written: str) -> dict[str, str]:
    """The rules written as `suffix>replacement` pairs, with the longest suffix first."""
    pairs = [rule.partition(">")[::2] for rule in written.split()]
    return dict(sorted(pairs, key=lambda pair: -len(pair[0])))


_PLURALS = _rules("sses>ss ies>i ss>ss s")
_DOUBLE_SUFFIXES = _rules(
    "ational>ate tional>tion enci>ence anci>ance izer>ize bli>ble entli>ent eli>e ousli>ous ization>ize "
    "ation>ate ator>ate alism>al iveness>ive fulness>ful ousness>ous aliti>al iviti>ive biliti>ble fulli>ful"
)
_DERIVATIONS = _rules("icate>ic ative alize>al iciti>ic ical>ic ful ness")
_LAST_SUFFIXES = _rules("al ance ence er ic able ible ant ement ment ent ou ism ate iti ous ive ize")


@lru_cache(maxsize=1 << 16)
def porter_stem(word: str) -> str:
    """Porter's stem of an English word in lower case."""
    if word in _IRREGULAR or len(word) <= 2:
        return _IRREGULAR.get(word, word)
    word = _final_y(_drop_tense(_drop_plural(word)))
    word = _replace(_merge_double_suffix(word), _DERIVATIONS, least_measure=1)
    return _tidy_end(_drop_last_suffix(word))


def _shape(word: str) -> str:
    """`v` for each vowel and `c` for any other character. A y is a vowel after a consonant."""
    kinds = ["v"]
    for letter in word:
        kinds.append("v" if letter in "aeiou" or (letter == "y" and kinds[-1] == "c") else "c")
    return "".join(kinds[1:])


def _measure(stem: str) -> int:
    """Porter's measure of a stem: roughly its syllables."""
    return _shape(stem).count("vc")


def _is_short(stem: str) -> bool:
    """Whether a stem is one syllable like `hop`, where a final e makes another word."""
    shape = _shape(stem)
    return shape == "vc" or (shape.count("vc") == 1 and shape.endswith("cvc") and stem[-1] not in "wxy")


def _replace(word: str, rules: Mapping[str, str], least_measure: int) -> str:
    """A word with its longest known suffix replaced, if the stem that is left is long enough."""
    for suffix, replacement in rules.items():
        if word.endswith(suffix):
            stem = word.removesuffix(suffix)
            return stem + replacement if _measure(stem) >= least_measure else word
    return word


def _drop_plural(word: str) -> str:
    return word[:-1] if word[1:] == "ies" else _replace(word, _PLURALS, least_measure=0)


def _drop_tense(word: str) -> str:
    if word.endswith("ied"):
        return word[:-1] if len(word) == 4 else word[:-2]
    if word.endswith("eed"):
        return word[:-1] if _measure(word[:-3]) else word
    stem = word.removesuffix("ed" if word.endswith("ed") else "ing")
    if stem == word or "v" not in _shape(stem):
        return word
    if stem[-2:] == stem[-1] * 2 and _shape(stem).endswith("c"):
        return stem if stem[-1] in "lsz" else stem[:-1]
    return stem + "e" if stem.endswith(("at", "bl", "iz")) or _is_short(stem) else stem


def _final_y(word: str) -> str:
    return word[:-1] + "i" if len(word) > 2 and word.endswith("y") and _shape(word)[-2] == "c" else word


def _merge_double_suffix(word: str) -> str:
    if word.endswith("alli") and _measure(word[:-4]):
        word = word[:-2]
    if word.endswith("logi"):
        return word[:-1] if _measure(word[:-3]) else word
    return _replace(word, _DOUBLE_SUFFIXES, least_measure=1)


def _drop_last_suffix(word: str) -> str:
    return _replace(word, {"ion": ""} if word.endswith(("sion", "tion")) else _LAST_SUFFIXES, least_measure=2)


def _tidy_end(word: str) -> str:
    if word.endswith("e") and _measure(word[:-1]) and not _is_short(word[:-1]):
        word = word[:-1]
    return word[:-1] if word.endswith("ll") and _measure(word[:-1]) > 1 else word
