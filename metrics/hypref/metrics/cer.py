"""Character error rate: WER on code points, with the spaces of the scripts that have them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, groupby

from hypref.alignment.edits import Edit
from hypref.metrics.base import Setup
from hypref.metrics.wer import Alignment, Wer, WerScore, WerWording
from hypref.text.excerpts import first_few, plural, quote
from hypref.text.rewrites import SINGLE_SPACES, Rewrite, removing
from hypref.text.rules import Token
from hypref.text.tokenizers import Tokenizer
from hypref.text.words import UNSPACED, is_unspaced

_WORD_REACH = 30  # characters to each side of the pointer

# Spaces beside a script that has none, or its punctuation, are a segmenter's. Korean's are its own.
_UNSPACED = rf"[{UNSPACED}\u3001-\u301f\u30fb\uff01-\uff0f\uff1a-\uff1f]"
_ADDED_SPACES = removing(rf"(?<={_UNSPACED})\s++(?!\p{{Hangul}})|(?<![\s\p{{Hangul}}])\s++(?={_UNSPACED})")
_WITHOUT_ADDED_SPACES = Rewrite(
    lambda text: text if text.isascii() else _ADDED_SPACES.apply(text), _ADDED_SPACES.changes
)


def _characters(text: str) -> list[str]:
    return list(text.strip())


class Cer(Wer):
    name = "cer"
    label = "CER"
    counts_words = False

    def __init__(self, setup: Setup, whitespace: bool | None = None) -> None:
        super().__init__(setup, tokenize="char")
        if whitespace is not False:
            rewrites = (SINGLE_SPACES,) * setup.alternatives + (_WITHOUT_ADDED_SPACES,) * (not whitespace)
            self.rules = replace(setup.rules, tokenize="char+space", own=Tokenizer(_characters, rewrites))
        self.signature = self._sign(self.rules, *["space:by-script"] * (whitespace is None))
        self.other_tokens = ""


class CerWording(WerWording, of=Cer):
    token_name = "character"

    def describe(self, score: WerScore, detail: Alignment) -> str:
        spaces = sum(token.text.isspace() for token in _edited(detail))
        about_spaces = f" · spaces in {plural(spaces, 'edit')}" if spaces else ""
        return self.corpus_describe(score) + about_spaces

    def describe_token(self, detail: Alignment, index: int) -> str:
        word = _word_around(detail.hypothesis_tokens, index)
        changes = []
        for matches, run in groupby(_steps_within(word, detail.edits), key=lambda step: step[0] == "match"):
            if not matches:
                _, here, there = zip(*run, strict=True)
                written = _quoted(detail.hypothesis_tokens, chain(*here))
                wanted = _quoted(detail.reference_tokens, chain(*there))
                if written and wanted:
                    changes.append(f"{written} for {wanted}")
                else:
                    changes.append(f"extra {written}" if written else f"lacks {wanted}")
        return first_few(changes, 3) or "every character matches"


def _edited(detail: Alignment) -> Iterator[Token]:
    """One character for each edit; of a substitution, the space if it has one."""
    for kind, here, there in detail.edits:
        sides = [
            detail.hypothesis_tokens[here.start : here.stop],
            detail.reference_tokens[there.start : there.stop],
        ]
        if kind != "match":
            for tokens in zip(*filter(None, sides), strict=True):
                yield max(tokens, key=lambda token: token.text.isspace())


def _word_around(tokens: tuple[Token, ...], index: int) -> range:
    def joined(left: int) -> bool:
        if left < 0 or left + 1 >= len(tokens) or abs(left - index) > _WORD_REACH:
            return False
        pair = tokens[left : left + 2]
        apart = any(token.text.isspace() or is_unspaced(token.text) for token in pair)
        return not apart and pair[0].end >= pair[1].start

    start = end = index
    while joined(start - 1):
        start -= 1
    while joined(end):
        end += 1
    return range(start, end + 1)


def _steps_within(word: range, edits: Iterable[Edit]) -> Iterator[Edit]:
    """The part of each edit that falls in the word; a deletion may also touch it."""
    for kind, here, there in edits:
        part = range(max(here.start, word.start), min(here.stop, word.stop))
        if part:
            yield Edit(kind, part, there[part.start - here.start :][: len(part)])
        elif not here and word.start <= here.start <= word.stop:
            yield Edit(kind, here, there)


def _quoted(tokens: tuple[Token, ...], indexes: Iterable[int]) -> str:
    characters = "".join(tokens[index].text for index in indexes)
    return characters and quote(re.sub(r"\s", "␣", characters), 16)
