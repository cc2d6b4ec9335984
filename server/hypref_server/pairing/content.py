"""Looks at the text, where the name is not enough."""

import re
from collections.abc import Sequence

# Characters of scripts without spaces (Thai to Tibetan, Myanmar, Khmer, kana, Han) count singly.
_UNSPACED = "\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[^\W{_UNSPACED}]+|[{_UNSPACED}]")
_CODE_LINE = re.compile(
    r"[;{}]\s*$|^\s*(#!|#include|//|/\*|\(\*|;;|:-|end$"
    r"|(using|import|export|require|namespace|let|open|def) )|:[=-]"
)
_SAMPLE_LINES = 60


def word_set(text: str) -> set[str]:
    return set(_WORD.findall(text.lower()))


def looks_like_code(lines: Sequence[str]) -> bool:
    sample = [line[:500] for line in lines[:_SAMPLE_LINES] if line.strip()]
    return sum(_CODE_LINE.search(line) is not None for line in sample) > 0.3 * len(sample)


def say_the_same(lines: Sequence[str], others: Sequence[str]) -> bool:
    """Whether two files look like versions of the same segments: as long, and alike line by line."""
    if written_length(lines) != written_length(others):
        return False
    pairs = zip(map(word_set, lines[:_SAMPLE_LINES]), map(word_set, others), strict=False)
    counts = [(len(one & other), min(len(one), len(other))) for one, other in pairs]
    return sum(shared for shared, _ in counts) > 0.3 * sum(size for _, size in counts)


def written_length(lines: Sequence[str]) -> int:
    """The number of lines without the blank ones at the end."""
    return next((index for index in range(len(lines), 0, -1) if lines[index - 1].strip()), 0)
