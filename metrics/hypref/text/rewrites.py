"""Changes to a text before it is split, the user's equivalents among them, with their offsets."""

import re
import unicodedata
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Literal, NamedTuple

from hypref.text import whisper
from hypref.text.code_points import lower
from hypref.text.words import EQUIVALENT_WORDS, is_unspaced, unicode_pattern
from hypref.validation import OptionError, list_of, text

if TYPE_CHECKING:
    from regex import Match

# The stretch start..end of a text becomes `length` characters.
Change = tuple[int, int, int]


class Rewrite(NamedTuple):
    """A change to a text. Scoring needs only `apply`; the slower `changes` runs when offsets are wanted."""

    apply: Callable[[str], str]
    changes: Callable[[str], Iterable[Change]]


def replacing(old: str, new: str) -> Rewrite:
    first, last = old[0], old[-1]  # one character is far quicker to seek than several

    def apply(text: str) -> str:
        return text.replace(old, new) if first in text and last in text else text

    return Rewrite(apply, substituting(re.escape(old), new).changes)


def removing(pattern: str) -> Rewrite:
    return substituting(pattern, "")


def substituting(pattern: str, new: "str | Callable[[Match[str]], str]") -> Rewrite:
    def changes(text: str) -> Iterator[Change]:
        for match in unicode_pattern(pattern).finditer(text):
            yield match.start(), match.end(), len(new if isinstance(new, str) else new(match))

    return Rewrite(lambda text: unicode_pattern(pattern).sub(new, text), changes)


def _by_grapheme(convert: Callable[[str], str]) -> Rewrite:
    def changes(text: str) -> Iterator[Change]:
        for match in unicode_pattern(r"\X").finditer(text):
            yield match.start(), match.end(), len(convert(match[0]))

    return Rewrite(convert, changes)


def converting(convert: Callable[[str], str]) -> Rewrite:
    """A rewrite by a function that does not say what it changes, so that this is found by comparing."""

    def changes(text: str) -> Iterator[Change]:
        from rapidfuzz.distance import Levenshtein

        old = new = 0
        for block in Levenshtein.editops(text, convert(text)).as_matching_blocks():
            taken = block.a == old and block.size > 0  # what is inserted counts with the character after it
            if block.a > old or taken:
                yield old, block.a + taken, block.b - new + taken
            old, new = block.a + block.size, block.b + block.size

    return Rewrite(convert, changes)


Normalizer = Callable[[str], str]


def function_name(function: object) -> str:
    """What a signature calls a user's function."""
    return f"python[{getattr(function, '__qualname__', type(function).__qualname__)}]"


def calling(normalizer: Normalizer) -> Rewrite:
    """A rewrite by the user's function, which is not asked about blank texts."""

    def convert(text: str) -> str:
        result: object = normalizer(text) if text.strip() else text
        if not isinstance(result, str):
            raise OptionError(f"the normalize function gave {result!r} for {text!r}, not a string")
        return result

    return converting(convert)


def _normal_form(form: Literal["NFC", "NFKC"]) -> Rewrite:
    return _by_grapheme(partial(unicodedata.normalize, form))


def _whisper(name: str) -> Rewrite:
    return Rewrite(partial(whisper.normalized, name), partial(whisper.changes, name))


# In SentencePiece output the spaces divide pieces and U+2581 divides words.
_PIECE_SPACES = removing(" ")
_JOIN_PIECES = Rewrite(lambda text: _PIECE_SPACES.apply(text) if "▁" in text else text, _PIECE_SPACES.changes)

LOWERCASE = _by_grapheme(lower)
# Resolving alternatives leaves runs of spaces, which are no part of the reference.
SINGLE_SPACES = removing(r"(?<=[\s\x1c-\x1f])[\s\x1c-\x1f]+")  # all that `str.split` takes for a space

# What stands for XLIFF's inline markup in a segment: `<g1>`, `</g>`, `<x-NAME>`.
INLINE_TAG = r"<(?:g|x|bx|ex|bpt|ept|ph|it|ut|pc|sc|ec)(?:[\d-][\w.-]*)?>|</(?:g|pc)>"
_STANDALONE_TAG = re.compile(r"<(?:x|ph)[\d>-]")


def _in_place_of_tags(run: "Match[str]") -> str:
    """What replaces a run of tags: a space if it has one, or a tag such as a line break between words."""
    before, after = run.string[max(0, run.start() - 1) : run.start()], run.string[run.end() : run.end() + 1]
    if not (before and after):
        return ""
    between_words = all(each.isalnum() and not is_unspaced(each) for each in (before, after))
    has_space = any(map(str.isspace, run[0]))
    return " " if has_space or (between_words and _STANDALONE_TAG.search(run[0])) else ""


WITHOUT_INLINE_TAGS = substituting(rf"(?:(?<!\s)\s++)?(?:(?:{INLINE_TAG})\s*+)+", _in_place_of_tags)

# Applied in this order, whatever order they are asked for in: subword marks are punctuation too.
NORMALIZERS: dict[str, tuple[Rewrite, ...]] = {
    "subwords": (removing(r"@@(?: |$)| ##(?=\S)"), _JOIN_PIECES, replacing("▁", " ")),
    "nfc": (_normal_form("NFC"),),
    "nfkc": (_normal_form("NFKC"),),
    whisper.ENGLISH: (_whisper(whisper.ENGLISH),),
    whisper.MULTILINGUAL: (_whisper(whisper.MULTILINGUAL),),
    "punctuation": (removing(r"\p{P}+"),),
}


def trace(text: str, rewrites: Sequence[Rewrite]) -> tuple[str, Sequence[int], Sequence[int]]:
    """The rewritten text and, for each of its characters, its start and end in `text`."""
    starts: Sequence[int] = range(len(text))
    ends: Sequence[int] = range(1, len(text) + 1)
    for rewrite in rewrites:
        rewritten = rewrite.apply(text)
        if rewritten != text:
            origins = _origins(rewrite.changes(text), len(text))
            # NFKC can join characters across graphemes, so the changes may not add up exactly.
            origins += [(len(text) - 1, len(text) - 1)] * (len(rewritten) - len(origins))
            starts = [starts[first] for first, _ in origins]
            ends = [ends[last] for _, last in origins]
            text = rewritten
    return text, starts, ends


def _origins(changes: Iterable[Change], size: int) -> list[tuple[int, int]]:
    """For each new character, the first and last old character that it stands for."""
    origins: list[tuple[int, int]] = []
    done = 0
    for start, end, length in changes:
        if length != end - start:
            origins += [(index, index) for index in range(done, start)]
            origins += [(start, end - 1)] * length
            done = end
    return origins + [(index, index) for index in range(done, size)]


Groups = tuple[tuple[str, ...], ...]  # of words and phrases that count as the same, such as "okay" and "ok"
_Phrase = tuple[str, ...]


def parse_groups(name: str, value: object) -> Groups:
    groups = list_of(list_of(text))(name, value)
    for group in groups:
        if len(group) < 2 or not all(map(str.strip, group)):
            raise OptionError(
                f"{name} must be a list of groups of two or more words or phrases, "
                f'such as [["okay", "ok"]]; {list(group)!r} is no such group'
            )
    return groups


def fingerprint(groups: Groups) -> str:
    return f"{len(groups)}[{zlib.crc32(ascii(groups).encode()):08x}]"


def equating(groups: Groups, prepare: Callable[[str], str]) -> Rewrite:
    """A rewrite of each phrase as the first of its group. `prepare` does to it what was done to the text."""
    readings = _readings(groups, prepare)
    first_words = {phrase[0] for phrase in readings}
    lengths = sorted({len(phrase) for phrase in readings}, reverse=True)

    def found(line: str) -> Iterator[tuple[int, int, str]]:
        words = EQUIVALENT_WORDS.split(line)
        if first_words.isdisjoint(words):
            return
        spans = EQUIVALENT_WORDS.spans(line)
        done = 0
        for index, word in enumerate(words):
            for length in lengths if index >= done and word in first_words else ():
                phrase = tuple(words[index : index + length])
                if phrase in readings:
                    done = index + len(phrase)
                    yield spans[index][0], spans[done - 1][1], readings[phrase]
                    break

    def apply(line: str) -> str:
        parts, done = [], 0
        for start, end, reading in found(line):
            parts += [line[done:start], reading]
            done = end
        return "".join([*parts, line[done:]])

    def changes(line: str) -> Iterator[Change]:
        return ((start, end, len(reading)) for start, end, reading in found(line))

    return Rewrite(apply, changes)


def _readings(groups: Groups, prepare: Callable[[str], str]) -> dict[_Phrase, str]:
    """What each phrase is read as. Groups that share a phrase are one, read as the earliest of them is."""
    merged: dict[_Phrase, tuple[int, str, set[_Phrase]]] = {}
    for number, group in enumerate(groups):
        texts = [" ".join(words) for phrase in group if (words := prepare(phrase).split())]
        phrases = {tuple(EQUIVALENT_WORDS.split(phrase)) for phrase in texts}
        if phrases:
            joined = [(number, texts[0], phrases), *(merged[phrase] for phrase in phrases & merged.keys())]
            earliest, reading, _ = min(joined, key=lambda entry: entry[0])
            members = {phrase for _, _, own in joined for phrase in own}
            merged.update(dict.fromkeys(members, (earliest, reading, members)))
    return {phrase: reading for phrase, (_, reading, _) in merged.items()}
