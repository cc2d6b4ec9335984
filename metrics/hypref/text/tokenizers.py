"""The tokenisers of the WMT evaluations, under the names that sacreBLEU gives them, and `mixed`.

Outside MeCab no rule looks past white space, so each distinct word is split once and remembered.
"""

import re
from collections.abc import Callable
from functools import cache, lru_cache, partial
from typing import Any, NamedTuple

from hypref.text.mecab import MECAB_EXTRAS, load_mecab, split_with_mecab
from hypref.text.rewrites import Rewrite, replacing
from hypref.text.scripts import UNSPACED, unicode_pattern
from hypref.validation import choice


class Tokenizer(NamedTuple):
    """After `rewrites`, `split` only cuts: every token is a stretch of the text, in order."""

    split: Callable[[str], list[str]]
    rewrites: tuple[Rewrite, ...] = ()


_SplitWord = Callable[[str], tuple[str, ...]]


def _word_splitter(compile: Callable[[str], Any], *rules: tuple[str, str]) -> _SplitWord:
    """Each rule is a pattern and a format for its match, which is filled in sooner than a template."""

    @cache
    def compiled() -> list[Callable[[str], str]]:
        return [partial(compile(pattern).sub, spaced.format) for pattern, spaced in rules]

    @lru_cache(maxsize=1 << 16)
    def split_word(word: str) -> tuple[str, ...]:
        for space_out in compiled():
            word = space_out(word)
        return tuple(word.split())

    return split_word


_split_ascii = _word_splitter(
    re.compile,
    (r"""[!"#$%&()*+/:;<=>?@\[\\\]^_`{|}~]""", " {0[0]} "),
    (r"([^0-9])([.,])", "{0[1]} {0[2]} "),
    (r"([.,])([^0-9])", " {0[1]} {0[2]}"),
    (r"(?<=[0-9])-", " - "),
)
_split_unicode = _word_splitter(
    unicode_pattern,
    (r"(\P{N})(\p{P})", "{0[1]} {0[2]} "),
    (r"(\p{P})(\P{N})", " {0[1]} {0[2]}"),
    (r"\p{S}", " {0[0]} "),
)


def _split_words(text: str, split_word: _SplitWord) -> list[str]:
    """Each word is split with the spaces that it has: "5. " is two tokens, but a final "5." is one."""
    words = text.split()
    first = 0 if text and not text[0].isspace() else -1
    last = len(words) - 1 if text and not text[-1].isspace() else -1
    tokens: list[str] = []
    for index, word in enumerate(words):
        if word.isalnum():
            tokens.append(word)
        else:
            tokens += split_word(f"{'' if index == first else ' '}{word}{'' if index == last else ' '}")
    return tokens


# The characters that published Chinese BLEU scores set apart. Besides the CJK blocks they take in
# general punctuation and symbols, and they leave out the ideographs beyond U+FFFF.
_ZH_CHARACTER = (
    "([\u2001-\u2a6d\u2e80-\u2fdf\u2ff0-\u303f\u3100-\u312f\u31a0-\u31ef\u3200-\u4db5\u4e00-\u9fbb"
    "\uf900-\ufa2d\ufa30-\ufa6a\ufa70-\ufad9\ufe10-\ufe1f\ufe30-\ufe4f\uff00-\uffef])"
)

# The mixed error rate sets apart the characters of every script without spaces, and keeps other words
# whole, also where they have full-width letters or a curly apostrophe.
_WITHIN_WORD = r"[０-９Ａ-Ｚａ-ｚ]|(?<=\p{Latin})’\p{Latin}"
MIXED_CHARACTER = rf"([{UNSPACED}・]|(?!{_WITHIN_WORD}){_ZH_CHARACTER[1:-1]})"


def _split_mixed(text: str) -> list[str]:
    return _split_words(" ".join(unicode_pattern(MIXED_CHARACTER).split(f" {text} ")), _split_ascii)


_SGML_LEFTOVERS = (
    replacing("<skipped>", ""),
    replacing("-\n", ""),
    replacing("&quot;", '"'),
    replacing("&amp;", "&"),
    replacing("&lt;", "<"),
    replacing("&gt;", ">"),
)

TOKENIZERS = {
    "13a": Tokenizer(lambda text: _split_words(f" {text} ", _split_ascii), _SGML_LEFTOVERS),
    "intl": Tokenizer(lambda text: _split_words(text, _split_unicode)),
    "zh": Tokenizer(lambda text: _split_words(" ".join(re.split(_ZH_CHARACTER, text.strip())), _split_ascii)),
    "char": Tokenizer(lambda text: list("".join(text.split()))),
    "mixed": Tokenizer(_split_mixed),
    "none": Tokenizer(str.split),
    **{name: Tokenizer(partial(split_with_mecab, name)) for name in MECAB_EXTRAS},
}


def parse_tokenize(name: str, value: object) -> str:
    """A tokeniser whose extra is missing is refused here, before anything is scored."""
    chosen = choice(["auto", *TOKENIZERS])(name, value)
    if chosen in MECAB_EXTRAS:
        load_mecab(chosen)
    return chosen
