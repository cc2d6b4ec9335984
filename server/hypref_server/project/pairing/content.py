"""What a file's text says about it, where its name is not enough."""

import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from hypref.text.words import WORDS_AND_PAIRS
from hypref_server.files.archives import unpacked_name
from hypref_server.files.disk import Disk
from hypref_server.project.pairing.names import LANGUAGES_OR_CODE, OTHER_EXTENSIONS

_CODE_LINE = re.compile(
    r"[;{}]\s*$|^\s*(#!|#include|//|/\*|\(\*|;;|:-|end$"
    r"|(using|import|export|require|namespace|let|open|def) )|:[=-]"
)
_SAMPLE_LINES = 60
_SAMPLE_CHARACTERS = 1000  # of each line
_LEAST_LIKENESS = 0.3


def is_code(path: Path, disk: Disk) -> bool:
    """Whether a file is source code, where its extension can be a language (`out.cs`) or label (`ref.C`)."""
    unpacked = Path(unpacked_name(path.name))
    extension = unpacked.suffix[1:]
    if extension.lower() in OTHER_EXTENSIONS and len(extension) == 1:
        follows = disk.file_at(path.with_name(f"{unpacked.stem}.{chr(ord(extension) - 1)}"))
        if not follows and (extension.islower() or extension == "R"):
            return True
    elif extension.lower() not in LANGUAGES_OR_CODE:
        return False
    sample = [line[:500] for line in disk.head(path)[:_SAMPLE_LINES] if line.strip()]
    return sum(_CODE_LINE.search(line) is not None for line in sample) > 0.3 * len(sample)


def unrelated(lines: Sequence[str], others: Sequence[str]) -> bool:
    """Whether two files begin with different texts. An empty one is not known to."""
    return _likeness(_sample(lines), _sample(others)) < _LEAST_LIKENESS


def _sample(lines: Sequence[str]) -> tuple[str, ...]:
    return tuple(line[:_SAMPLE_CHARACTERS] for line in lines if line.strip())[:_SAMPLE_LINES]


@lru_cache(maxsize=64)
def _likeness(lines: tuple[str, ...], others: tuple[str, ...]) -> float:
    """The share of the shorter sample's words that the best line of the other has too.

    Any line may be the best, so that lost and added lines change nothing. Long words count for more.
    """
    own, other = sorted((_terms(lines), _terms(others)), key=len)
    own = own[: _SAMPLE_LINES // 2]
    size = sum(len(term) for terms in own for term in terms)
    if not size:
        return 1.0
    return sum(max(sum(map(len, terms & line)) for line in other) for terms in own) / size


@lru_cache(maxsize=64)
def _terms(lines: tuple[str, ...]) -> list[set[str]]:
    return [terms for line in lines if (terms := set(WORDS_AND_PAIRS.split(line.lower())))]


def written_length(lines: Sequence[str]) -> int:
    """The number of lines without the blank ones at the end."""
    return next((index for index in range(len(lines), 0, -1) if lines[index - 1].strip()), 0)
