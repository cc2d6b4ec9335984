"""What the writing system says about words."""

from collections.abc import Iterable, Sequence

import regex

SAMPLE_SEGMENTS = 1000
_SAMPLE_CHARACTERS = 200  # of each segment, so that very long ones cost no more

_HAN = r"\p{Han}"
_KANA = r"\p{Hiragana}\p{Katakana}"
_OTHER_UNSPACED = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
UNSPACED = _HAN + _KANA + _OTHER_UNSPACED
# Nearly the same for `re`, which knows no scripts: Thai to Tibetan, Myanmar, Khmer, kana and Han.
UNSPACED_RANGES = "\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc\u3400-\u9fff"

_UNSPACED_CHARACTER = regex.compile(f"[{UNSPACED}]")
_SPACED_WORD = regex.compile(rf"[[\p{{L}}\p{{M}}]--[{UNSPACED}]]+", regex.V1)
_LETTER_OR_DIGIT = regex.compile(r"[\p{L}\p{N}]")


def choose_tokenizer(references: Sequence[str]) -> str:
    """`zh` for Chinese, `char` for Japanese and other scripts without spaces, else `13a`."""
    sample = "\n".join(text[:_SAMPLE_CHARACTERS] for text in references[:SAMPLE_SEGMENTS])
    unspaced = "".join(_UNSPACED_CHARACTER.findall(sample))
    # Characters against words, so that Latin names in Chinese text do not outvote it.
    if not unspaced or len(unspaced) <= len(_SPACED_WORD.findall(sample)):
        return "13a"
    han = len(regex.findall(_HAN, unspaced))
    return "zh" if han > 0.9 * len(unspaced) else "char"


def is_unspaced(character: str) -> bool:
    return _UNSPACED_CHARACTER.match(character) is not None


def count_words(tokens: Iterable[str]) -> float:
    """Punctuation is no word, and a lone character of a script without spaces is half of one."""
    return sum(_word_share(token) for token in tokens)


def _word_share(token: str) -> float:
    if len(token) == 1 and is_unspaced(token):
        return 0.5
    return 1.0 if _LETTER_OR_DIGIT.search(token) else 0.0
