"""Everything that decides what a metric's tokens are."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property, partial
from itertools import accumulate
from operator import add
from typing import NamedTuple

from hypref.text import whisper
from hypref.text.rewrites import (
    LOWERCASE,
    NORMALIZERS,
    WITHOUT_INLINE_TAGS,
    Groups,
    Normalizer,
    Rewrite,
    calling,
    equating,
    fingerprint,
    function_name,
    trace,
)
from hypref.text.tokenizers import TOKENIZERS, Tokenizer
from hypref.text.words import WORDS_AND_PUNCTUATION, Span, is_word


class Token(NamedTuple):
    """A token as it is compared, and the code points `start..end` of the text that it came from."""

    text: str
    start: int
    end: int


_as_token = partial(tuple.__new__, Token)  # twice as quick as `Token._make`


@dataclass(frozen=True)
class TokenRules:
    """How a metric gets its tokens: the rewrites of a text, and the tokeniser that then splits it."""

    tokenize: str
    lowercase: bool = False
    normalize: tuple[str, ...] = ()
    equivalent: Groups = field(default=(), hash=False)  # rules are hashed often, and this can be long
    own: Tokenizer | None = field(default=None, compare=False)  # a metric's own, which `tokenize` then names
    inline_tags: bool = False  # the text has stand-ins for XLIFF's markup, which are not scored
    functions: tuple[Normalizer, ...] = field(default=(), hash=False)  # the user's, after `normalize`

    def __getstate__(self) -> dict[str, object]:
        """The rules without the functions that they have cached, which do not pickle."""
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @cached_property
    def tokenizer(self) -> Tokenizer:
        return self.own or TOKENIZERS[self.tokenize]

    @cached_property
    def _rewrites(self) -> tuple[Rewrite, ...]:
        normalizers = (*self.markup, *self._normalizers())
        equivalents = [equating(self.equivalent, partial(_rewritten, normalizers))] if self.equivalent else []
        return (*normalizers, *equivalents, *self.tokenizer.rewrites)

    @property
    def markup(self) -> tuple[Rewrite, ...]:
        return (WITHOUT_INLINE_TAGS,) * self.inline_tags

    def bare(self, text: str) -> str:
        """A text without its inline tags, and otherwise as it is written."""
        return _rewritten(self.markup, text)

    def _normalizers(self) -> Iterator[Rewrite]:
        for name in self.normalize:
            yield from NORMALIZERS[name]
        yield from map(calling, self.functions)
        if self.lowercase:
            yield LOWERCASE

    @property
    def signature(self) -> str:
        case = "lc" if self.lowercase else "mixed"
        equivalents = f"|equiv:{fingerprint(self.equivalent)}" if self.equivalent else ""
        names = (whisper.signed_name(name) if name in whisper.NAMES else name for name in self.normalize)
        steps = "+".join([*["inline-tags"] * self.inline_tags, *names, *map(function_name, self.functions)])
        return f"case:{case}|tok:{self.tokenize}|norm:{steps or 'none'}{equivalents}"

    @property
    def cut(self) -> str | None:
        """The name of what splits a text after `prepare`, unless that is a metric's own."""
        return None if self.own else self.tokenize

    @property
    def is_local(self) -> bool:
        """Whether `prepare` ignores where a text ends, so that it can take many texts as one."""
        return not (self.normalize or self.functions or self.equivalent or self.inline_tags)

    def prepare(self, text: str) -> str:
        return self.rewrite(text)

    def rewrite(self, text: str) -> str:
        """The text as it is just before it is split."""
        return _rewritten(self._rewrites, text.rstrip())

    def tokens(self, text: str) -> list[str]:
        return self.tokenizer.split(self.rewrite(text))

    def placed_tokens(self, text: str) -> tuple[Token, ...]:
        """The same tokens as `tokens`, with their offsets in `text`."""
        rewritten, starts, ends = trace(text.rstrip(), self._rewrites)
        tokens = self.tokenizer.split(rewritten)
        if " ".join(tokens) == rewritten == text:  # as a rule, and then the lengths tell
            lengths = list(map(len, tokens))
            firsts = list(map(add, accumulate(lengths, initial=0), range(len(tokens))))
            return tuple(map(_as_token, zip(tokens, firsts, map(add, firsts, lengths), strict=True)))
        placed = []
        end = 0
        for token in tokens:
            start = rewritten.index(token, end)
            end = start + len(token)
            placed.append((token, starts[start], ends[end - 1]))
        return tuple(map(_as_token, placed))


def _rewritten(rewrites: tuple[Rewrite, ...], text: str) -> str:
    for rewrite in rewrites:
        text = rewrite.apply(text)
    return text


def token_at(tokens: tuple[Token, ...], offset: int) -> int | None:
    """The index of the token that holds `offset`, or else of the one that ends there."""
    touching = [index for index, token in enumerate(tokens) if token.start <= offset <= token.end]
    return touching[-1] if touching else None


def span_of(tokens: Sequence[Token], run: range) -> Span:
    """The offsets of a run of tokens. An empty run stands at the end of the word before it."""
    if run:
        return tokens[run[0]].start, tokens[run[-1]].end
    return (tokens[run.start - 1].end,) * 2 if run.start else (0, 0)


def all_composed(texts: Iterable[str]) -> bool:
    """Whether all these texts are in NFC, with ü as one code point and not as u and a mark."""
    return all(map(partial(unicodedata.is_normalized, "NFC"), texts))


def other_forms(hypothesis: str, references: Sequence[str], rules: TokenRules) -> list[Span]:
    """Where the hypothesis has words that a reference has only in another normal form."""
    if {"nfc", "nfkc", *whisper.NAMES} & set(rules.normalize) or all_composed((hypothesis, *references)):
        return []
    written = set(filter(is_word, WORDS_AND_PUNCTUATION.split(" ".join(references))))
    composed = {unicodedata.normalize("NFC", word) for word in written}
    return [
        (start, end)
        for start, end in WORDS_AND_PUNCTUATION.spans(hypothesis)
        if (word := hypothesis[start:end]) not in written and unicodedata.normalize("NFC", word) in composed
    ]
