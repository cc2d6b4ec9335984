"""The tokens of ROUGE and CIDEr: words in lower case, without punctuation."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields, replace
from functools import lru_cache

from hypref.text.rewrites import LOWERCASE, trace
from hypref.text.rules import Token, TokenRules
from hypref.text.stems import porter_stem, stemmer
from hypref.text.words import unicode_pattern

SENTENCE_BREAK = re.compile(r"\n|<n>|</?t>")

# `{w}` stands for a letter, mark or digit.
_PATTERNS = {
    "rouge": "{w}+",
    # As the COCO evaluation has it: `man 's`, `ca n't`, `t-shirt`, `and/or`, `10:30`, `50 %`.
    "coco": (
        r"{w}+?(?=n't(?!{w}))|n't(?!{w})|'(?:s|d|m|re|ve|ll)(?!{w})"
        r"|{w}+(?:(?:[-/._]|(?<=[0-9])[,:](?=[0-9])|'(?!(?:s|d|m|re|ve|ll)(?!{w}))){w}+)*|[$%&#*+=/]"
    ),
}
# rouge-score keeps only a to z and digits, so outside ASCII its tokens are not these.
_SIGNED_AS = {"rouge": "rouge-unicode", "coco": "coco"}
_SOURCES = {name: pattern.format(w=r"[\p{L}\p{M}\p{N}]") for name, pattern in _PATTERNS.items()}
_BLANK_UNLESS_ALPHANUMERIC = bytes(code if chr(code).isalnum() else ord(" ") for code in range(256))


@dataclass(frozen=True)
class WordRules(TokenRules):
    """The token rules of ROUGE and CIDEr, whose patterns equal those of the reference tools."""

    pattern: str | None = None  # a key of `_PATTERNS`, which then stands in for `tokenize`
    punctuation: bool = False  # whether the tokens of `tokenize` count even without a letter or digit
    sentence_marks: bool = False  # whether to pass over `<n>`, `<t>` and `</t>`
    stem_language: str | None = None
    split_sentences: bool = False  # whether punctuation ends sentences too, for ROUGE-Lsum

    @classmethod
    def like(cls, rules: TokenRules, pattern: str | None) -> "WordRules":
        same = cls(**{field.name: getattr(rules, field.name) for field in fields(rules)})
        return replace(same, tokenize="none" if pattern else rules.tokenize, lowercase=True, pattern=pattern)

    @property
    def signature(self) -> str:
        if self.pattern:
            return super().signature.replace("tok:none", f"tok:{_SIGNED_AS[self.pattern]}")
        return f"{super().signature}|punct:{'yes' if self.punctuation else 'no'}"

    @property
    def cut(self) -> str | None:
        return None if self.own or self.stem_language else self.pattern

    def prepare(self, text: str) -> str:
        return self.rewrite(self._without_marks(text))

    def tokens(self, text: str) -> list[str]:
        text = self._without_marks(text)
        if self.pattern:
            words = _find_words(self.pattern, self.rewrite(text))
        else:
            words = [token for token in super().tokens(text) if self.punctuation or _is_word(token)]
        return list(map(_stem_for(self.stem_language), words)) if self.stem_language else words

    def placed_tokens(self, text: str) -> tuple[Token, ...]:
        places = self._places(self._without_marks(text))
        return tuple(Token(word, *place) for word, place in zip(self.tokens(text), places, strict=True))

    def _places(self, text: str) -> Iterator[tuple[int, int]]:
        if self.pattern:
            rewritten = self.rewrite(text)
            in_place = self._rewrites == (LOWERCASE,) and len(rewritten) == len(text.rstrip())
            _, starts, ends = trace(text.rstrip(), () if in_place else self._rewrites)
            for match in unicode_pattern(_SOURCES[self.pattern]).finditer(rewritten.replace("’", "'")):
                yield starts[match.start()], ends[match.end() - 1]
        else:
            for token in super().placed_tokens(text):
                if self.punctuation or _is_word(token.text):
                    yield token.start, token.end

    def _without_marks(self, text: str) -> str:
        if self.sentence_marks and ("<" in text or "\n" in text):
            return SENTENCE_BREAK.sub(lambda mark: " " * len(mark[0]), text)
        return text


def stemmer_name(language: str | None) -> str:
    """The stemmer's name in a signature. English gets Porter's stems, as in the reference tools."""
    return "none" if language is None else "porter" if language == "english" else f"snowball-{language}"


def _stem_for(language: str) -> Callable[[str], str]:
    return _porter_stem_if_long if language == "english" else stemmer(language)


def _porter_stem_if_long(word: str) -> str:
    return porter_stem(word) if len(word) > 3 else word


def _find_words(pattern: str, text: str) -> list[str]:
    """A pattern's tokens. None looks past white space or cuts a plain word, so few words need searching."""
    if pattern == "rouge" and text.isascii():
        return text.encode().translate(_BLANK_UNLESS_ALPHANUMERIC).decode().split()
    words: list[str] = []
    for word in text.split():
        if word.isalnum():
            words.append(word)
        else:
            words += _search(pattern, word)
    return words


@lru_cache(maxsize=1 << 16)
def _search(pattern: str, word: str) -> tuple[str, ...]:
    return tuple(unicode_pattern(_SOURCES[pattern]).findall(word.replace("’", "'")))


def _is_word(token: str) -> bool:
    return token.isalnum() or unicode_pattern(_SOURCES["rouge"]).search(token) is not None
