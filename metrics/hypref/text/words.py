"""Words and scripts: the one definition of a script without spaces, and each way to cut a text into words.

The tokenisers that must equal a reference tool's are in `tokenizers` and `word_rules`. All other code takes
one of the policies here.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import chain
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import regex

Span = tuple[int, int]

SAMPLE_SEGMENTS = 1000  # the start of a file, by which its script and language are judged
_SAMPLE_CHARACTERS = 200  # of each segment, so that very long ones cost no more
_LONGEST_CACHED = 40  # characters between two spaces; a longer stretch is unlikely to recur

# The scripts without spaces, for a character class. Only what decides a score takes them without `UNSPACED`'s
# marks, since published scores must not move.
UNSPACED_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
# With the kana marks, such as ー, which Unicode gives to no one script.
UNSPACED = UNSPACED_SCRIPTS + r"\u3006\u3099-\u309c\u30fc\uff70\uff9e\uff9f"

_CJK_NAMES = ("HIRAGANA", "KATAKANA", "KATAKANA-HIRAGANA", "IDEOGRAPHIC")
# How many more Latin letters it takes to say what one character of these scripts says.
_DENSE_SCRIPTS = {
    "[\u3400-\u9fff]+": 2.3,  # Han
    "[\u3041-\u30ff]+": 0.8,  # kana
    "[\uac00-\ud7a3\u1200-\u137f]+": 1.2,  # Hangul, Ethiopic
    "[\u05d0-\u05ea\u0621-\u064a]+": 0.3,  # Hebrew, Arabic
}


@cache
def unicode_pattern(source: str) -> "regex.Pattern[str]":
    """A compiled pattern that may name Unicode's properties and scripts, which `re` does not know.

    Call it where the pattern is used: `regex` is slow to load, and most runs can do without it.
    """
    import regex

    return regex.compile(source)


class WordPolicy:
    """One way to cut a text into words. No word holds white space, so each chunk is cut once and cached."""

    def __init__(self, pattern: str) -> None:
        self._pattern = f"(?V1){pattern}"
        self._find_cached = lru_cache(maxsize=1 << 15)(self._find)

    def split(self, text: str) -> list[str]:
        """The words of a text, as they are written."""
        chunks = text.split()
        has_long = len(text) > _LONGEST_CACHED and max(map(len, chunks), default=0) > _LONGEST_CACHED
        find = self._find if has_long else self._find_cached
        return list(chain.from_iterable(map(find, chunks)))

    def spans(self, text: str) -> list[Span]:
        """The start and end of each word that `split` gives."""
        end = 0
        return [(start := text.index(word, end), end := start + len(word)) for word in self.split(text)]

    def _find(self, chunk: str) -> tuple[str, ...]:
        if chunk.isascii() and chunk.isalpha() and len(chunk) <= _LONGEST_CACHED:  # one word by any policy
            return (chunk,)
        return tuple(unicode_pattern(self._pattern).findall(chunk))


def _spaced(characters: str, unspaced: str = UNSPACED) -> str:
    return f"[[{characters}]--[{unspaced}]]"


def _joined(letter: str, joint: str) -> str:
    return f"{letter}+(?:(?:{joint}){letter}+)*"


_ALPHANUMERIC = r"\p{L}\p{M}\p{N}"
_JOINING = _ALPHANUMERIC + r"\u200c\u200d"  # Persian and Indic words hold these invisible joiners
_IN_WORD = r"['’]|(?<=\d)[.,:](?=\d)"  # as in don't, 1,000.5 and 10:30

# The default. Punctuation is dropped, and each character of a script without spaces is a word.
WORDS = WordPolicy(f"{_spaced(_ALPHANUMERIC)}+|[{UNSPACED}]")

# To tell whether two lines say the same: any two Thai lines share most single characters, but few pairs.
# The pairs overlap, so they have no `spans`.
WORDS_AND_PAIRS = WordPolicy(f"(?|({_spaced(_ALPHANUMERIC)}+)|(?=([{UNSPACED}]{{2}})))")

# To look up in a language's word list: no digits, and an apostrophe may stand inside.
SPELLED_WORDS = WordPolicy(_joined(r"\p{L}", "'"))

# Punctuation counts too, and a character keeps its marks. The weights of `learned` were trained on these.
WORDS_AND_PUNCTUATION = WordPolicy(
    rf"[{UNSPACED_SCRIPTS}]\p{{M}}*|(?=[\p{{L}}\p{{N}}]){_spaced(_JOINING, UNSPACED_SCRIPTS)}+|\S"
)

# As an aligner counts them: between white space, but each character of a script without spaces alone.
ALIGNED_WORDS = WordPolicy(rf"[{UNSPACED}]\p{{M}}*|[^{UNSPACED}]+")

# The finest: a combining mark stands alone. Stored annotations are followed through edits by these, so a
# change would move them.
ANCHOR_WORDS = WordPolicy(_spaced(r"\p{L}\p{N}_") + r"+|\S")

# To find the user's equivalent phrases, of which none may match inside "can't", "well-known" or "3.5".
EQUIVALENT_WORDS = WordPolicy(
    _joined(_spaced(r"\w", UNSPACED_SCRIPTS), r"['’-]|(?<=\d)[.,](?=\d)") + r"|\S\p{M}*"
)

# To find where a normaliser's words come from: without punctuation, but with a number's signs.
_SPOKEN = _spaced(_JOINING + r"\p{Sc}%")
SPOKEN_WORDS = WordPolicy(rf"[{UNSPACED}]\p{{M}}*|" + r"(?:^[-+.](?=\d))?" + _joined(_SPOKEN, _IN_WORD))

# What a reader is shown as one word: never half a grapheme, a contraction or a number.
WHOLE_WORDS = WordPolicy(_joined(_spaced(_JOINING), _IN_WORD) + r"|(?=\S)\X")

# Whole words to underline, of which the weights of `likely-error` were trained. A Japanese loanword is one,
# and an endless word is cut up, since it would fit no budget of marks.
_GRAPHEME = "(?:(?=" + _spaced(r"\p{L}\p{N}") + r")\X)"
MARKABLE_WORDS = WordPolicy(
    rf"{_GRAPHEME}(?:{_GRAPHEME}|['’\u00ad](?={_GRAPHEME})|(?<=\d)[.,](?=\d)){{0,39}}"
    r"|(?:(?=[\p{Katakana}ー]|(?<=[\p{Katakana}ー])・\p{Katakana})\X){1,40}|(?![\p{Cf}\p{M}])\X"
)

# Whole words to count across a corpus: also with hyphens and Hebrew's abbreviation marks, and runs of kana.
_COMPOUND = _joined(_spaced(_JOINING), rf"""{_IN_WORD}|[\-־׳״]|(?<=\p{{Hebrew}})["]""")
_COMPOUND_WORD = rf"\p{{Katakana}}[\p{{Katakana}}ー]*|\p{{Hiragana}}+|{_COMPOUND}|(?=[^\s\p{{C}}])\X"
COMPOUND_WORDS = WordPolicy(_COMPOUND_WORD)
# A change of script is a fair guess at a Japanese word's end. Chinese has none, so it goes by characters.
JAPANESE_COMPOUND_WORDS = WordPolicy(rf"\p{{Han}}+|{_COMPOUND_WORD}")


def is_word_character(character: str) -> bool:
    """Whether a character is a letter, a mark or a digit, for code that cuts arrays of them."""
    category = unicodedata.category(character)
    if category == "Cn":  # `regex` may know a later Unicode than Python does
        return unicode_pattern(r"[\p{L}\p{M}\p{N}]").match(character) is not None
    return category[0] in "LMN"


def is_word(token: str) -> bool:
    """Whether a token has a letter or a digit, and so is no punctuation."""
    return token.isalnum() or unicode_pattern(r"[\p{L}\p{N}]").search(token) is not None


def count_words(tokens: Iterable[str]) -> float:
    """The number of words among tokens, where a lone character of a script without spaces is half of one."""
    return sum(map(word_share, tokens))


@lru_cache(maxsize=1 << 14)
def word_share(token: str) -> float:
    """What one token adds to `count_words`."""
    is_half = is_unspaced(token[:1]) and unicode_pattern(f"[{UNSPACED_SCRIPTS}]").fullmatch(token)
    return 0.5 if is_half else float(is_word(token))


@lru_cache(maxsize=1 << 14)
def is_unspaced(word: str) -> bool:
    """Whether a word, by its first character, is in a script without spaces."""
    # The alphabets of Europe and most of India, their punctuation, Hangul and emoji need no pattern.
    possible = "\u0e00" <= word < "\u1a00" or word >= "\u2e80"
    possible = possible and not ("\uac00" <= word < "\ud800" or "\U0001f300" <= word < "\U00020000")
    return possible and unicode_pattern(f"[{UNSPACED}]").match(word) is not None


@lru_cache(maxsize=4096)
def script_of(character: str) -> str:
    """A character's script: `Latin`, `Cyrillic`, `Cjk` and so on; empty for what is not a letter."""
    if not character.isalpha():
        return ""
    name = unicodedata.name(unicodedata.normalize("NFKC", character)[0], "CJK").split()[0]
    return "" if name == "MODIFIER" else "Cjk" if name in _CJK_NAMES else name.title()


def main_script(words: Iterable[str]) -> str:
    """The script that most of these words are in; empty if none has a letter."""
    counts = Counter(map(script_of, [word[0] for word in words]))
    return max(filter(None, counts), key=counts.__getitem__, default="")


def latin_length(text: str) -> float:
    """About how many characters a text would have in Latin letters."""
    if text.isascii() or max(text) < "\u05d0":
        return len(text)
    found = ((more, unicode_pattern(script).findall(text)) for script, more in _DENSE_SCRIPTS.items())
    return len(text) + sum(more * len("".join(runs)) for more, runs in found)


def choose_tokenizer(references: Sequence[str]) -> str:
    """The tokeniser that fits: `zh` for Chinese, `char` for other scripts without spaces, else `13a`."""
    unspaced, words = _sample_scripts(references)
    # Characters against words, so that Latin names in Chinese text do not outvote it.
    if len(unspaced) <= words:
        return "13a"
    han = sum(map(len, unicode_pattern(r"\p{Han}+").findall(unspaced)))
    return "zh" if han > 0.9 * len(unspaced) else "char"


def mixes_in_unspaced(references: Sequence[str]) -> bool:
    """Whether over a tenth is in a script without spaces, as where speakers switch to and from English."""
    unspaced, words = _sample_scripts(references)
    return len(unspaced) > (len(unspaced) + words) / 10


def _sample_scripts(references: Sequence[str]) -> tuple[str, int]:
    """The characters of scripts without spaces and, if there are any, the number of other words."""
    sample = "\n".join(text[:_SAMPLE_CHARACTERS] for text in references[:SAMPLE_SEGMENTS])
    if not any(map(is_unspaced, set("".join(re.findall(r"[^\0-\xff]+", sample))))):
        return "", 0
    unspaced = "".join(unicode_pattern(f"[{UNSPACED_SCRIPTS}]+").findall(sample))
    return unspaced, len(unicode_pattern("(?V1)" + _spaced(r"\p{L}\p{M}") + "+").findall(sample))
