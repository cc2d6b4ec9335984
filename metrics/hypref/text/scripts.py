"""What the writing system says about words."""

from collections.abc import Iterable, Sequence

from hypref.text.patterns import unicode_pattern

SAMPLE_SEGMENTS = 1000
_SAMPLE_CHARACTERS = 200  # of each segment, so that very long ones cost no more

_HAN = r"\p{Han}"
_KANA = r"\p{Hiragana}\p{Katakana}"
_OTHER_UNSPACED = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
UNSPACED = _HAN + _KANA + _OTHER_UNSPACED
# Such as ー, which Unicode gives to no one script.
KANA_MARKS = r"\u3006\u3099-\u309c\u30fc\uff70\uff9e\uff9f"
# Nearly the same for `re`, which knows no scripts: Thai to Tibetan, Myanmar, Khmer, kana and Han.
UNSPACED_BOUNDS = ("\u0e00\u109f", "\u1780\u17ff", "\u3041\u30fa", "\u30fc\u30fc", "\u3400\u9fff")
UNSPACED_RANGES = "".join(map("-".join, UNSPACED_BOUNDS))

_UNSPACED_CHARACTER = f"[{UNSPACED}]"
_SPACED_WORD = rf"(?V1)[[\p{{L}}\p{{M}}]--[{UNSPACED}{KANA_MARKS}]]+"
_LETTER_OR_DIGIT = r"[\p{L}\p{N}]"


def choose_tokenizer(references: Sequence[str]) -> str:
    """`zh` for Chinese, `char` for Japanese and other scripts without spaces, else `13a`."""
    unspaced, words = _sample_scripts(references)
    # Characters against words, so that Latin names in Chinese text do not outvote it.
    if len(unspaced) <= words:
        return "13a"
    han = len(unicode_pattern(_HAN).findall(unspaced))
    return "zh" if han > 0.9 * len(unspaced) else "char"


def mixes_in_unspaced(references: Sequence[str]) -> bool:
    """Whether over a tenth is in a script without spaces, as where speakers switch to and from English."""
    unspaced, words = _sample_scripts(references)
    return len(unspaced) > (len(unspaced) + words) / 10


def _sample_scripts(references: Sequence[str]) -> tuple[str, int]:
    """The characters of scripts without spaces and, if there are any, the number of other words."""
    sample = "\n".join(text[:_SAMPLE_CHARACTERS] for text in references[:SAMPLE_SEGMENTS])
    if not any(map(is_unspaced, set(sample))):
        return "", 0
    unspaced = "".join(unicode_pattern(_UNSPACED_CHARACTER).findall(sample))
    return unspaced, len(unicode_pattern(_SPACED_WORD).findall(sample))


def is_unspaced(character: str) -> bool:
    # The alphabets of Europe and most of India, and their punctuation, need no pattern.
    possible = "\u0e00" <= character < "\u1a00" or character >= "\u2e80"
    return possible and unicode_pattern(_UNSPACED_CHARACTER).match(character) is not None


def count_words(tokens: Iterable[str]) -> float:
    """Punctuation is no word, and a lone character of a script without spaces is half of one."""
    return sum(_word_share(token) for token in tokens)


def _word_share(token: str) -> float:
    if len(token) == 1 and is_unspaced(token):
        return 0.5
    return 1.0 if unicode_pattern(_LETTER_OR_DIGIT).search(token) else 0.0
