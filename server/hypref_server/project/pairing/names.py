"""What a file's name says about it. The VS Code extension reads the same `vocabulary.json`.

Facets, such as the language, set texts apart: files that disagree in one are not alternatives.
"""

import json
import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from hypref_server.files.archives import extension_of, unpacked_name
from hypref_server.formats import Role

# What follows a draft's name in the names of its review's files: the sidecar, and an export in each format.
SIDECAR_SUFFIX = ".annotations.jsonl"
EXPORT_SUFFIXES = {
    "tsv": ".annotations.tsv",
    "jsonl": ".annotations.export.jsonl",
    "csv": ".annotations.csv",
    "marot": ".annotations.marot.tsv",
    "pearmut": ".annotations.pearmut.json",
}
REVIEW_SUFFIXES = (SIDECAR_SUFFIX, *EXPORT_SUFFIXES.values())

_VOCABULARY = json.loads(Path(__file__).with_name("vocabulary.json").read_text(encoding="utf-8"))
_CLEAR: dict[str, Role] = {
    word: role for role, words in _VOCABULARY["clear"].items() for word in words.split()
}
_LOOSE: dict[str, Role] = {
    word: role for role, words in _VOCABULARY["loose"].items() for word in words.split()
}
ROLE_WORDS = _CLEAR | _LOOSE
OTHER_EXTENSIONS = frozenset(_VOCABULARY["otherExtensions"].split())  # code, media, other formats
LANGUAGES_OR_CODE = frozenset(_VOCABULARY["languagesOrCode"].split())  # .cs is Czech or C#
_FACET_OF = {word: facet for facet, words in _VOCABULARY["facets"].items() for word in words.split()}
_LANGUAGES = frozenset(_VOCABULARY["facets"]["language"].split())
# Language codes that systems' names use in another sense: `gemma_it`, `opus_mt`, `no_lm`.
_EVERYDAY_WORDS = frozenset(_VOCABULARY["everydayWords"].split())

_REGION = re.compile(r"[A-Z]{2}|Han[st]|Latn|Cyrl|Arab|Deva")
_JOINED_DIRECTION = re.compile(r"(..)2(..)|(en)(..)|(..)(en)")  # de2fr, ende
_WORD = re.compile(r"[^._\-\s()\[\]{},+]+")
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")  # myHyp
_LABELLED = re.compile(r"([A-Za-z]+?)(\d+|[A-Z])|(ref)([a-z])")  # ref0, refB, refb
_NUMBERED = re.compile(r"([^\W\d_]{2,})([-_ ]?)(\d+)|(?<![^\W_])((?:19|20)\d\d)(?![^\W_])")
TIMED_EXTENSIONS = ("stm", "srt", "vtt", "ctm")  # any of which goes with any text; the best reference first
_PLAIN_EXTENSIONS = ("txt", "text", *TIMED_EXTENSIONS)


class FileName(NamedTuple):
    """A name, taken apart: `test.hyp.big.de.txt` has the label big, and facets for language and split."""

    role: Role | None
    clear: bool  # `hyp`, as against `out`
    prefix: frozenset[str]  # the words before the role word
    labels: frozenset[str]  # and those after it
    tags: frozenset[str]  # short labels that stand alone: the B of `hyp.B`, but not of `hyp.Online-B`
    facets: dict[str, str]
    hints: dict[str, str]  # facets, unless they are part of a system's name, as in `hyp.opus-mt`
    numbers: frozenset[tuple[str, int]]  # `wmt22` and `talk_3` are each one of a series
    kind: str | None  # an extension that says what the file holds, such as `ids` or `scores`
    phrase: bool  # the role word may be ordinary language: `gold-rush`, `open-source`, `reference_notes`

    @property
    def words(self) -> frozenset[str]:
        return self.prefix.union(self.labels, self.facets.values(), self.hints.values())


class _RoleWord(NamedTuple):
    role: Role | None
    clear: bool
    field: int
    before: list[str]  # the other words of its field
    after: list[str]


@lru_cache(maxsize=4096)
def read_name(name: str) -> FileName:
    """Takes a file's or folder's name apart. Dots divide it into fields, and a field has words."""
    name = unpacked_name(name)
    fields = [words for field in name.split(".") if (words := _WORD.findall(field))]
    plain = len(fields) > 1 and name.rpartition(".")[2].lower() in _PLAIN_EXTENSIONS
    fields = fields[:-1] if plain else fields
    found = _find_role(fields)
    prefix: list[str] = []
    labels: list[str] = []
    tags: list[str] = []
    facets: dict[str, str] = {}
    hints: dict[str, str] = {}
    rest: list[str] = []
    phrase = False
    for index, words in enumerate(fields):
        own = index == found.field
        read, rest = _read_facets(found.before + found.after if own else words)
        before = {word.lower() for word in found.before} if own else rest if index < found.field else ()
        prefix += [word for word in rest if word in before]
        labels += [word for word in rest if word not in before]
        mixed = not all(map(is_short, rest))
        phrase |= own and mixed
        tags += [] if mixed else rest
        for facet, value in read.items():
            # Only hypotheses are named after systems. `hyp_big_de` is German all the same.
            doubtful = mixed and found.role in ("hypothesis", None) and (not own or value in _EVERYDAY_WORDS)
            (hints if doubtful else facets)[facet] = value
    has_kind = not plain and found.field < len(fields) - 1 and len(fields[-1]) == len(rest) == 1
    return FileName(
        role=found.role,
        clear=found.clear,
        prefix=frozenset(prefix),
        labels=frozenset(labels),
        tags=frozenset(tags),
        facets=facets,
        hints={facet: value for facet, value in hints.items() if facet not in facets},
        numbers=frozenset(_numbers(name.lower())),
        kind=rest[0] if has_kind and not is_short(rest[0]) and rest[0] not in _LOOSE else None,
        phrase=phrase,
    )


def _read_facets(words: list[str]) -> tuple[dict[str, str], list[str]]:
    """The facets among the words of one field, and the other words, in lower case."""
    facets: dict[str, str] = {}
    rest: list[str] = []
    language, previous = None, ""  # the language, if the previous word named one
    for written in (part for word in words for part in _languages_in(word)):
        word = written.lower()
        if previous in _LANGUAGES and _REGION.fullmatch(written):
            facets["region"] = word
        elif word in _LANGUAGES:
            if language:
                facets["direction"] = f"{language}-{word}"
                facets.pop("region", None)
            facets["language"] = language = word
        elif word in _FACET_OF:
            facets[_FACET_OF[word]], language = word, None
        else:
            rest.append(word)
            language = None
        previous = written
    return facets, rest


def _languages_in(word: str) -> list[str]:
    match = _JOINED_DIRECTION.fullmatch(word)
    both = list(filter(None, match.groups())) if match else []
    return both if both and _LANGUAGES.issuperset(both) else [word]


def _find_role(fields: list[list[str]]) -> _RoleWord:
    """The word that gives a name its role. Clear words go first, also from within `myHyp`."""
    for known, humps in ((_CLEAR, False), (_CLEAR, True), (_LOOSE, False)):
        for field, whole in enumerate(fields):
            words = [piece for word in whole for piece in _HUMP.split(word)] if humps else whole
            for index, word in enumerate(words):
                labelled = None if word.lower() in known else _LABELLED.fullmatch(word)
                stem, *label = filter(None, labelled.groups()) if labelled else [word]
                if role := known.get(stem.lower()):
                    return _RoleWord(role, known is _CLEAR, field, words[:index], label + words[index + 1 :])
    return _RoleWord(None, False, len(fields), [], [])


def _numbers(name: str) -> Iterator[tuple[str, int]]:
    for stem, separator, number, year in _NUMBERED.findall(name):
        if year:
            yield "", int(year)
        elif len(number) == 4 and stem in ROLE_WORDS and number.startswith(("19", "20")):
            yield "", int(number)
        elif stem in ROLE_WORDS or stem.endswith(tuple(_CLEAR)):
            continue  # the number of `ref1` is a label,
        elif not (separator and len(number) == 1 and _is_facet(stem)):  # as is that of `ref_de_1`
            yield stem, int(number)


def _is_facet(word: str) -> bool:
    return bool(_read_facets([word])[0])


def is_short(label: str) -> bool:
    """Whether a label only tells versions apart, as `B`, `2` and `ref1` do."""
    return len(label) == 1 or label.isdigit() or "ref" in (label[:-1], label.rstrip("0123456789"))


def has_other_labels(name: FileName, words: Collection[str]) -> bool:
    """Whether a name has a label that is none of these words, and more than a letter or a number."""
    return not all(is_short(label) or label in words for label in name.labels)


def could_hold_segments(name: str) -> bool:
    """Whether a name could be a text's. In `ref.C` the extension may be a label: `is_code` decides."""
    name = unpacked_name(name)
    extension = extension_of(name)
    if name.startswith((".", "#")) or name.endswith(("~", *REVIEW_SUFFIXES)):
        return False
    return extension not in OTHER_EXTENSIONS or (len(extension) == 1 and read_name(name).clear)
