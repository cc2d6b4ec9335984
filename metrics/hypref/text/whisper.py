"""Whisper's normalisers, from the `whisper-normalizer` package, and where their words come from.

The package says only what a text becomes. A word that it treats the same when it stands alone is found by
matching; what is left between two such words, as "25" is of "twenty five", stands for all that was there.
"""

import warnings
from collections.abc import Iterator
from functools import cache, lru_cache, partial
from typing import Any

from hypref.text.words import SPOKEN_WORDS, Span

NAMES = ENGLISH, MULTILINGUAL = "whisper-english", "whisper-multilingual"

_Origin = tuple[Span, Span]  # a stretch of the text, and what it becomes in the normalised text


def signed_name(name: str) -> str:
    """What a signature calls one of these normalisers: its words change with the package's version."""
    from whisper_normalizer import __version__

    return f"{name}-{__version__}"


@cache
def _normalizer(name: str) -> Any:
    with warnings.catch_warnings():  # Python warns of a backslash in a docstring when it compiles these
        warnings.filterwarnings("ignore", "(?i).*invalid escape sequence")
        from whisper_normalizer.basic import BasicTextNormalizer
        from whisper_normalizer.english import EnglishTextNormalizer

    # Whisper's own takes vowel signs for punctuation, which breaks Hindi's and Thai's words into letters.
    return EnglishTextNormalizer() if name == ENGLISH else BasicTextNormalizer(preserve_marks=True)


@cache
def number_words() -> frozenset[str]:
    """The English words that may be part of a number, its sign or its unit."""
    return frozenset({*_normalizer(ENGLISH).standardize_numbers.words, "a", "half", "cent"})


@lru_cache(maxsize=8)  # a segment's texts are asked for by several metrics, and again for their offsets
def normalized(name: str, text: str) -> str:
    try:
        return str(_normalizer(name)(text)).strip()
    except (AssertionError, ValueError):  # it fails on a number of thousands of digits
        words = text.split()
        return " ".join(filter(None, map(partial(normalized, name), words))) if words[1:] else text.strip()


@lru_cache(maxsize=1 << 15)
def _alone(name: str, word: str) -> tuple[str, ...]:
    return tuple(SPOKEN_WORDS.split(normalized.__wrapped__(name, word)))


def changes(name: str, text: str) -> Iterator[tuple[int, int, int]]:
    """The stretches of a text, each with the length that it has in `normalized`."""
    result = normalized(name, text)
    done = written = 0
    for (start, end), (first, last) in _origins(name, text, result):
        yield done, start, first - written
        yield start, end, last - first
        done, written = end, last
    yield min(done, len(text) - 1) if written < len(result) else done, len(text), len(result) - written


def _origins(name: str, text: str, result: str) -> list[_Origin]:
    """Where the result's words come from. Words that share a stretch, as "will not" does, are one."""
    from rapidfuzz.distance import LCSseq  # slow to import

    expected = [
        (word, span) for span in SPOKEN_WORDS.spans(text) for word in _alone(name, text[slice(*span)])
    ]
    places = SPOKEN_WORDS.spans(result)
    words = [result[start:end] for start, end in places]
    origins: list[_Origin] = []

    def add(source: Span, target: Span) -> None:
        if origins and source[0] < origins[-1][0][1]:
            (start, end), (first, _) = origins.pop()
            source, target = (start, max(end, source[1])), (first, target[1])
        origins.append((source, target))

    i = j = 0
    for block in LCSseq.editops([word for word, _ in expected], words).as_matching_blocks():
        sources, targets = [span for _, span in expected[i : block.a]], places[j : block.b]
        if targets and len(sources) != len(targets):
            near = sources or [span for _, span in expected[max(0, i - 1) :][:1]] or [(0, len(text))]
            sources, targets = [(near[0][0], near[-1][1])], [(targets[0][0], targets[-1][1])]
        i, j = block.a + block.size, block.b + block.size
        for pair in zip(sources, targets, strict=False):
            add(*pair)
        for (_, source), target in zip(expected[block.a : i], places[block.b : j], strict=True):
            add(source, target)
    return origins
