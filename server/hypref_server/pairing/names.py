"""What a file's name says about it. The VS Code extension reads the same `vocabulary.json`."""

import json
import re
from dataclasses import dataclass
from functools import lru_cache
from importlib.resources import files
from typing import Literal

Role = Literal["hypothesis", "reference", "source"]

_VOCABULARY = json.loads(files(__package__).joinpath("vocabulary.json").read_text(encoding="utf-8"))
_CLEAR: dict[str, Role] = {
    word: role for role, words in _VOCABULARY["clear"].items() for word in words.split()
}
_LOOSE: dict[str, Role] = {
    word: role for role, words in _VOCABULARY["loose"].items() for word in words.split()
}
OTHER_EXTENSIONS = frozenset(_VOCABULARY["otherExtensions"].split())  # code, media, other formats
LANGUAGES_OR_CODE = frozenset(_VOCABULARY["languagesOrCode"].split())  # .cs is Czech or C#

# Files that disagree in one of these are different texts, not alternatives.
_LANGUAGES = """
    af am ar as az ba be bg bn bo br bs ca cs cy da de el en eo es et eu fa ff fi fo fr fy ga gd gl gu ha
    he hi hr ht hu hy id ig is it iu ja jv ka kk km kn ko ku ky la lb lg ln lo lt lv mg mi mk ml mn mr ms
    mt my nb ne nl nn no oc om or pa pl ps pt ro ru rw sa sd si sk sl sn so sq sr ss st su sv sw ta te tg
    th ti tk tl tn tr ts tt ug uk ur uz vi wo xh yi yo zh zu ara ces deu eng fin fra heb hin ita jpn kor
    nld pol por ron rus slk spa swe tur ukr zho
"""
_FACETS = {
    **dict.fromkeys(_LANGUAGES.split(), "language"),
    **dict.fromkeys(["train", "dev", "val", "valid", "validation", "test", "devtest", "eval"], "split"),
    **dict.fromkeys(["tok", "detok", "bpe", "spm", "lc", "tc", "norm", "raw"], "form"),
    **dict.fromkeys(["old", "copy", "backup"], "age"),
}
_PART = re.compile(r"([._\- ()]*)([^._\- ()]+)")
_LABELLED = re.compile(r"([A-Za-z]+?)(\d+|[A-Z])")  # ref0, refB
_PLAIN_EXTENSIONS = ("txt", "text")


@dataclass(frozen=True)
class Name:
    """`test.hyp.big.de.txt` has the prefix {test}, the labels {big}, and facets for language and split."""

    role: Role | None
    prefix: frozenset[str]
    labels: frozenset[str]
    facets: dict[str, str]
    kind: str | None  # an extension that says what the file holds, such as `ids` or `scores`
    wordy: bool  # `reference_notes`, as against `ref.notes` or `ref_2`

    @property
    def words(self) -> frozenset[str]:
        return self.prefix | self.labels | frozenset(self.facets.values())


@lru_cache(maxsize=4096)
def read_name(name: str) -> Name:
    found = _PART.findall(name)
    marks, parts = [mark for mark, _ in found], [part for _, part in found]
    plain = len(parts) > 1 and parts[-1].lower() in _PLAIN_EXTENSIONS
    if plain:
        del marks[-1], parts[-1]
    role, place, attached = _find_role(parts)
    others = [(index, part.lower()) for index, part in enumerate(parts) if index != place]
    facets = {_FACETS[part]: part for _, part in others if part in _FACETS}
    labels = [(marks[index], part) for index, part in others if index > place and part not in facets.values()]
    last = parts[-1].lower() if parts else ""
    has_kind = not plain and labels[-1:] == [(".", last)] and not is_short(last) and last not in _LOOSE
    return Name(
        role=role,
        prefix=frozenset(part for index, part in others if index < place and part not in facets.values()),
        labels=frozenset([part for _, part in labels] + attached),
        facets=facets,
        kind=last if has_kind else None,
        wordy=bool(labels) and labels[0][0] != "." and not is_short(labels[0][1]),
    )


def _find_role(parts: list[str]) -> tuple[Role | None, int, list[str]]:
    """The role, the index of its word, and a label written onto that word. Clear words go first."""
    for words in (_CLEAR, _LOOSE):
        for index, part in enumerate(parts):
            if part.lower() in words:
                return words[part.lower()], index, []
            if (match := _LABELLED.fullmatch(part)) and match[1].lower() in words:
                return words[match[1].lower()], index, [match[2].lower()]
    return None, len(parts), []


def is_short(label: str) -> bool:
    return len(label) == 1 or label.isdigit() or (label[:-1] == "ref")


def could_hold_segments(name: str) -> bool:
    extension = name.rpartition(".")[2].lower() if "." in name else ""
    return not name.startswith((".", "#")) and not name.endswith("~") and extension not in OTHER_EXTENSIONS
