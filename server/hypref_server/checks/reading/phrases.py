"""Finding the phrases of a term list in a text, whatever their case and ending."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Generic, NamedTuple, TypeVar

from hypref.text.language import language_of_line
from hypref.text.words import is_unspaced, script_of
from hypref_server.checks.reading.text import TokenizedText

T = TypeVar("T")

_ENGLISH_ENDINGS = [("s", ""), ("es", ""), ("ies", "y"), ("ied", "y"), ("ed", ""), ("ed", "e"), ("ing", ""),
                    ("ing", "e")]  # fmt: skip
_ENDING = re.compile("[aeiouyáéíóůýěęąаеиоуыэюяіїєьй]{0,2}(?:[smnrмхвй]|ch|mi|ми|го|му)?")
_FINAL_LETTERS = ("", *"aeioyаеияоьйі")
_ACCENT = re.compile("[\u0300-\u036f]")
_SYMBOL = re.compile(r"[+#&@*/]|^\.")
_KANA_ENDING = re.compile("(?<=[\u3400-\u9fff])[\u3041-\u3096]{1,3}$")
_FOLDED = str.maketrans("ךםןףץ", "כמנפצ")  # Hebrew's final letters change before an ending


class Occurrence(NamedTuple, Generic[T]):
    start: int
    end: int
    meanings: list[T]


@dataclass
class _TrieNode(Generic[T]):
    following: dict[str, "_TrieNode[T]"] = field(default_factory=dict)
    phrases: list[tuple[str, T]] = field(default_factory=list)


class PhraseIndex(Generic[T]):
    """Phrases as a tree of words, so that a search takes no longer for more phrases."""

    def __init__(self, phrases: Iterable[tuple[str, T]]) -> None:
        self._root: _TrieNode[T] = _TrieNode()
        for phrase, meaning in phrases:
            node = self._root
            for word in map(_normal, TokenizedText(phrase).words):
                node = node.following.get(word) or node.following.setdefault(word, _TrieNode())
            node.phrases.append((phrase, meaning))

    def find(self, line: TokenizedText) -> Iterator[Occurrence[T]]:
        """The phrases that a line has as whole words. Of those that overlap, the first and longest."""
        text = line.text
        english = text.isascii() and language_of_line(text, line.words) == "English"
        forms = [_base_forms(word, english) for word in line.words]
        done = 0
        for first in range(len(forms)):
            if first < done:
                continue
            nodes, found = [self._root], None
            for last in range(first, len(forms)):
                nodes = [
                    node.following[form] for node in nodes for form in forms[last] if form in node.following
                ]
                if not nodes:
                    break
                start, end = line.spans[first][0], line.spans[last][1]
                fitting = ([m for p, m in node.phrases if _fits(p, text, start, end)] for node in nodes)
                if meanings := next(filter(None, fitting), None):
                    found, done = Occurrence(start, end, meanings), last + 1
            if found:
                yield found


def mentions(text: str, phrase: str) -> bool:
    """Whether a text has a phrase, leniently: stems will do, in any order, and also within compounds."""
    folded, parts = _folded(text), _folded(phrase).words
    if not parts or _SYMBOL.search(phrase):
        return _folded(phrase).text in folded.text
    if any(map(is_unspaced, parts)):
        stem = _KANA_ENDING.sub("", "".join(parts))
        return stem in "".join(folded.words)
    return all(_has_stem(folded, part) for part in parts)


def _has_stem(folded: TokenizedText, word: str) -> bool:
    if len(word) <= 3 and word.isascii():  # inside other words it would be there by chance
        return any(other.startswith(word) and len(other) <= len(word) + 2 for other in folded.words)
    ends_in_vowel = word[-1] in _FINAL_LETTERS or word[-1] in "הةाीे"
    cut = 2 if len(word) >= 7 else 1 if len(word) >= 5 or (len(word) == 4 and ends_in_vowel) else 0
    stem = word[: len(word) - cut]
    if cut != 1 or script_of(word[0]) not in ("Latin", "Cyrillic") or word in folded.text:
        return stem in folded.text
    # So short a stem is found in unrelated words too: only an ending or more of a compound may follow it.
    rests = (other.partition(stem)[2] for other in folded.words if stem in other)
    return any(len(rest) > 3 or _ENDING.fullmatch(rest) for rest in rests)


def _fits(phrase: str, text: str, start: int, end: int) -> bool:
    """Whether the words found here are the phrase as written: "IT" is not "it", and "C++" is not "C"."""
    if phrase.isupper() and len(phrase) <= 4 and text[start : start + 2] != text[start : start + 2].upper():
        return False
    return not _SYMBOL.search(phrase) or phrase.lower() in text[max(0, start - 2) : end + 3].lower()


def _normal(word: str) -> str:
    return word if word.isascii() else unicodedata.normalize("NFKC", word).casefold().translate(_FOLDED)


@lru_cache(maxsize=16)
def _folded(text: str) -> TokenizedText:
    """A text without case or accents, since Buch becomes Bücher."""
    bare = _ACCENT.sub("", unicodedata.normalize("NFD", _normal(text.lower())))
    return TokenizedText(unicodedata.normalize("NFC", bare))


@lru_cache(maxsize=1 << 15)
def _base_forms(word: str, english: bool) -> tuple[str, ...]:
    """The word, then what a term list might have for it."""
    word = _normal(word)
    if english:
        forms = [
            word.removesuffix(ending) + base for ending, base in _ENGLISH_ENDINGS if word.endswith(ending)
        ]
        return tuple(dict.fromkeys([word, *(form for form in forms if len(form) >= 3 or word == f"{form}s")]))
    script = script_of(word[0])
    if script in ("Latin", "Cyrillic"):
        stems = [word[:-n] for n in (1, 2, 3) if len(word) - n >= 4 and _ENDING.fullmatch(word[-n:])]
        forms = [stem + letter for stem in stems for letter in _FINAL_LETTERS]
        forms += _base_forms(word, True)
    else:
        shortest = 2 if script == "Hangul" else 3
        starts = (0, 1, 2) if script in ("Hebrew", "Arabic") else (0,)
        forms = [word[s : len(word) - n] for s in starts for n in (0, 1, 2) if len(word) - s - n >= shortest]
    return tuple(dict.fromkeys([word, *forms]))
