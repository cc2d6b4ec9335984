"""The words of a name that set texts apart. Files that disagree in a facet are not alternatives."""

import re

_LANGUAGE_CODES = """
    af am ar as az ba be bg bn bo br bs ca cs cy da de el en eo es et eu fa ff fi fo fr fy ga gd gl gu ha
    he hi hr ht hu hy id ig is it iu ja jv ka kk km kn ko ku ky la lb lg ln lo lt lv mg mi mk ml mn mr ms
    mt my nb ne nl nn no oc om or pa pl ps pt ro ru rw sa sd si sk sl sn so sq sr ss st su sv sw ta te tg
    th ti tk tl tn tr ts tt ug uk ur uz vi wo xh yi yo zh zu ara bho ces deu eng fin fra heb hin hsb ita jpn
    kor liv nld pol por ron rus sah slk spa swe tur ukr zho
"""
_LANGUAGES = frozenset(_LANGUAGE_CODES.split())
_OTHER_FACETS = {
    **dict.fromkeys(["train", "dev", "val", "valid", "validation", "test", "devtest", "eval"], "split"),
    **dict.fromkeys(["tok", "detok", "bpe", "spm", "lc", "tc", "norm", "raw"], "form"),
    **dict.fromkeys(["tokenized", "detokenized", "tokenised", "detokenised"], "form"),
    **dict.fromkeys(["old", "copy", "backup"], "age"),
}
# Language codes that systems' names use in another sense: `gemma_it`, `opus_mt`, `no_lm`.
EVERYDAY_WORDS = frozenset(["as", "id", "is", "it", "ml", "mt", "my", "nn", "no", "or", "pt", "st"])

_REGION = re.compile(r"[A-Z]{2}|Han[st]|Latn|Cyrl|Arab|Deva")
_JOINED_DIRECTION = re.compile(r"(..)2(..)|(en)(..)|(..)(en)")  # de2fr, ende


def read_facets(words: list[str]) -> tuple[dict[str, str], list[str]]:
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
        elif word in _OTHER_FACETS:
            facets[_OTHER_FACETS[word]], language = word, None
        else:
            rest.append(word)
            language = None
        previous = written
    return facets, rest


def _languages_in(word: str) -> list[str]:
    match = _JOINED_DIRECTION.fullmatch(word)
    both = list(filter(None, match.groups())) if match else []
    return both if both and _LANGUAGES.issuperset(both) else [word]
