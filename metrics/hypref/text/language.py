"""Languages: their names and codes, and which one a file or a line is in. The words are in `languages.toml`.

A file always needs an answer, which chooses a model or a way to read numbers: `guess_language`. A line is
only accused of a language on evidence, and else has none: `language_of_line`.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from itertools import chain, filterfalse
from pkgutil import get_data

from hypref.text.words import SAMPLE_SEGMENTS, SPELLED_WORDS, choose_tokenizer, unicode_pattern

_SAMPLE_LINES = 250
_SAMPLE_CHARACTERS = 20_000
_ENGLISH_VOTES = {"foreign": -3.0, "turkish": -3.0, "mostly_foreign": -1.0, "shared": 0.5, "english": 3.0}

_NOT_PROSE = re.compile(r"://\S+|[@#%\\]\w+|&\w+;|</?\w+>")
_CONTRACTION = re.compile(r"n't$|'(?:s|m|re|ve|ll|d)$")
_LIKE_A_NAME = re.compile(r"[a-zà-\u024f\u0307\u1e00-\u1eff]{1,10}(?:'s)?")
_ENGLISH_SPELLING = re.compile(
    r"th|wh|sh|ght|ough|ould|oa[dlrt]|ow|ea[cdklmnrstv]|[aeo]y$|^(?:wr|kn)"
    r"|..(?:[^u]ing|ed|[^aeiou]y|ness|ous|ful|less|ship|[ai]ble|ive|ure|[cg]e|tions?|[dgklmprtw]s)$"
)
_FOREIGN_SPELLING = re.compile(
    r"sch[^o]|tz|cz|sz|ij|aa|ii|uu|kk|[^aeioubdn]j|j$|^z[^eo]|^(?:[cjln]|qu)'|^ge..+(?:[^n]t|en)$|^(?:meng|meny|peng|ver.*en$)"
    r"|...(?:[^o]ung|ungen|lich|keit|heit|kan|nya|[^aeiouvkdzmr]en|eur|eux|[aiouzv])$"
)
_TURKISH_LETTER = re.compile("[ığşİĞŞ]")
_NOT_TURKISH_LETTER = re.compile("[əăţțäýň]")  # Azerbaijani, Romanian and Turkmen share some of those
_EUROPEAN_WORD = re.compile("[a-z\u00df-\u052f\u1e00-\u1fff']+")  # Latin, Greek or Cyrillic
_BENEFIT_OF_DOUBT = 1.5
KANA, _HAN = "[\u3041-\u30fa]", "[\u3400-\u9fff]"
_CHINESE = "[，这這们們是您你吗嗎为说个没请]|的(?![中確])"  # Japanese headlines can lack kana too


@cache
def _tables() -> dict[str, dict[str, str]]:
    import tomllib

    return tomllib.loads((get_data("hypref", "data/languages.toml") or b"").decode())


@cache
def _word_lists(table: str) -> dict[str, frozenset[str]]:
    return {name: frozenset(words.split()) for name, words in _tables()[table].items()}


@cache
def _english_votes() -> dict[str, float]:
    lists = _word_lists("english_or_not")
    votes = {word: vote for name, vote in _ENGLISH_VOTES.items() for word in lists[name]}
    return dict.fromkeys(lists["borrowed"], 0.0) | votes


def language_codes() -> dict[str, frozenset[str]]:
    """The ISO 639 codes of each language that has a stemmer, by Snowball's name for it."""
    return _word_lists("codes")


def guess_language(texts: Sequence[str]) -> str:
    """A file's language: `en`, `zh`, `tr` or `other`. A few words with no sign pass for English."""
    tokenizer = choose_tokenizer(texts)
    if tokenizer != "13a":
        return "zh" if tokenizer == "zh" else "other"
    words = _sample(texts)
    if _BENEFIT_OF_DOUBT + sum(_english_vote(word) * count for word, count in words.items()) > 0:
        return "en"
    turkish = sum(_turkish_vote(word) * count for word, count in words.items())
    return "tr" if turkish > 0.15 * words.total() else "other"


def has_turkish_case(texts: Sequence[str]) -> bool:
    """Whether I is the capital of ı, as in Turkish and Azerbaijani. A Turkish name does not make it so."""
    words = _sample(texts)
    turkish = sum(_dotless_vote(word) * count for word, count in words.items())
    lists = _word_lists("english_or_not")
    not_turkish = _english_votes().keys() - lists["turkish"] - lists["also_turkish"] - lists["borrowed"]
    others = sum(count for word, count in words.items() if word.lower() in not_turkish)
    return turkish > 0.1 * words.total() and turkish >= others


def has_decimal_comma(texts: Sequence[str], language: str) -> bool:
    """Whether 1,5 is one and a half: not in English or Asian scripts. `language` is `guess_language`'s."""
    words = _sample(texts)
    european = sum(count for word, count in words.items() if _EUROPEAN_WORD.match(word.lower()))
    return language != "en" and choose_tokenizer(texts) == "13a" and european > words.total() / 2


def _sample(texts: Sequence[str]) -> Counter[str]:
    lines = [text for text in texts[:SAMPLE_SEGMENTS] if text.strip()]
    lines = lines[:: len(lines) // _SAMPLE_LINES + 1]
    sample = "\n".join(line[: _SAMPLE_CHARACTERS // len(lines)] for line in lines)
    sample = unicodedata.normalize("NFC", sample).replace("’", "'")
    return Counter(SPELLED_WORDS.split(_NOT_PROSE.sub(" ", sample)))


def _english_vote(written: str) -> float:
    """A word's vote, above 0 for English. One with a capital may be a name from anywhere, so says less."""
    word = written.lower()
    capital = written[0].isupper()
    if (vote := _english_votes().get(word)) is not None:
        # "De" and "La" begin names as well as sentences.
        return max(vote, -1.5) if capital and len(word) <= 2 else vote
    if len(word) == 1 and word.isascii():
        return 0
    if not word.isascii():
        return -0.4 if capital and _LIKE_A_NAME.fullmatch(word) else -3
    if _CONTRACTION.search(word):
        return 2
    signs = bool(_ENGLISH_SPELLING.search(word)) - 1.5 * bool(_FOREIGN_SPELLING.search(word))
    return (signs - 0.15) * (0.3 if capital else 1)


def _turkish_vote(word: str) -> int:
    if _NOT_TURKISH_LETTER.search(word):
        return -3
    return bool(word.lower() in _word_lists("english_or_not")["turkish"] or _TURKISH_LETTER.search(word))


def _dotless_vote(word: str) -> int:
    return 1 if "ə" in word.lower() else _turkish_vote(word.lower()) or _turkish_vote(word)


def language_signs(text: str, words: Collection[str]) -> dict[str, int]:
    """Each language's signs in a text: its common words among the lower-case `words`, and its letters."""
    by_word, by_letter = _languages_by_sign()
    signs = dict.fromkeys(_word_lists("common_words"), 0)
    found = [by_word[word] for word in by_word.keys() & words]
    accented = [] if text.isascii() else list(filterfalse(str.isascii, text.split()))
    if not by_letter.keys().isdisjoint("".join(accented)):
        # However many names have its letters, they are one sign.
        groups = ["".join(word for word in accented if word[0].isupper())]
        groups += [word for word in accented if not word[0].isupper()][:2]
        found += [set().union(*filter(None, map(by_letter.get, group))) for group in groups]
    for name in chain.from_iterable(found):
        signs[name] += 1
    return signs


@cache
def _languages_by_sign() -> tuple[dict[str, set[str]], dict[str, set[str]]]:
    """The languages of each common word, and of each letter that sets some apart."""
    by_word: dict[str, set[str]] = {}
    by_letter: dict[str, set[str]] = {}
    for name, words in _word_lists("common_words").items():
        for word in words:
            by_word.setdefault(word, set()).add(name)
        for letter in _tables()["letters"].get(name, ""):
            by_letter.setdefault(letter, set()).add(name)
    return by_word, by_letter


def language_of_line(text: str, words: Collection[str]) -> str | None:
    """A line's language, such as `German`, if at least two signs, and one word in six, point to it."""
    signs = language_signs(text, words)
    best = max(signs, key=signs.__getitem__)
    return best if signs[best] >= max(2, min(len(set(words)), 60) / 6) else None


def han_language_of_line(text: str) -> str | None:
    """Whether a line is `Chinese` or `Japanese`, if it has enough to tell."""
    kana, han = (len(unicode_pattern(script).findall(text)) for script in (KANA, _HAN))
    if kana:
        return "Japanese" if kana >= max(4, han / 2) else None
    return "Chinese" if han >= 6 and unicode_pattern(_CHINESE).search(text) else None


def common_words(language: str) -> frozenset[str]:
    """The commonest words of a language such as `German`; none if they are not known."""
    return _word_lists("common_words").get(language, frozenset())


def signs_of_others(language: str) -> tuple[frozenset[str], frozenset[str]]:
    """The common words and the letters that are signs of any language but this one."""
    words, letters = (
        frozenset(sign for sign, names in table.items() if language not in names)
        for table in _languages_by_sign()
    )
    return words, letters


def english_words(words: Iterable[str], unlike: str = "") -> set[str]:
    """Those of these lower-case words that are common in English, and not in the language `unlike` too."""
    common = _word_lists("common_words")
    english = {word for word in common["English"].intersection(words) if len(word) > 1}
    return english.difference(common.get(unlike, ()))
