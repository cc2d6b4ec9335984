"""`doubled-word`: a word written twice by a slip."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from operator import eq

from hypref.text.excerpts import quote
from hypref.text.words import is_unspaced, script_of
from hypref_server.checks.base import Correction, Finding, Severity, against_source
from hypref_server.checks.reading.sentences import PUNCTUATION, bare_chunks
from hypref_server.checks.reading.text import TokenizedText
from hypref_server.checks.screening import SegmentColumns, screened_by
from hypref_server.formats.facts import base_language

# Words that grammar puts side by side, by language.
_RIGHTLY_DOUBLED = {
    "de": "sie ihr",
    "el": "με το τη την τα του της τους σιγά",
    "en": "that had very so no bye",
    "es": "sí no",
    "fr": "nous vous faire",
    "he": "סוף לאט מאוד אחד",
    "it": "piano via man",
    "nl": "dat die je het zijn ze voor in op aan",
    "pt": "se",
    "sv": "som om för var det",
    "da": "der for om det",
    "nb": "for om det",
    "hu": "az",
    "ro": "mai",
    "af": "nie het",
}
_GERMAN_RELATIVE = re.compile(r", (?:\w+ )?(?:d(?:er|ie|as|e[mn]))$", re.IGNORECASE)  # "Leute, die die …"
_BETWEEN_WORDS = re.compile(r"[^\S\t]| ?\n *")  # more space than this parts columns or paragraphs
# Where doubling is a way to make plurals, adverbs and emphasis.
_DOUBLING_LANGUAGES = "az eu fa fil ha id jv kk ky mi ms so su sw tk tl tr ug ur uz vi yo"
_PLAIN_SCRIPTS = frozenset({"Latin", "Cyrillic", "Greek", "Arabic", "Hebrew", "Armenian"})


def _with_doubles(columns: SegmentColumns) -> Iterable[int]:
    own = columns.hypotheses
    doubled = [
        index
        for index, (words, distinct) in enumerate(zip(own.words, own.vocabularies, strict=True))
        if len(distinct) < len(words) and any(map(eq, words, words[1:]))
    ]
    return columns.not_just_prose.union(doubled) - columns.sources.blank


@screened_by(_with_doubles)
@against_source
def check_doubled_word(own: TokenizedText, source: TokenizedText) -> Iterator[Finding]:
    if not _has_double(own.text) or _has_double(source.text) or "++" in source.text:  # spelled out
        return
    language = base_language(own.facts.languages.target)
    right = (_RIGHTLY_DOUBLED.get(language, "") if language else " ".join(_RIGHTLY_DOUBLED.values())).split()
    text, words, spans = own.text, own.prose.words, own.prose.spans
    for word, following, (start, end), (again, stop) in zip(words, words[1:], spans, spans[1:], strict=False):
        if word != following or word in right or not word[0].isalpha() or is_unspaced(word):
            continue
        # "Wege wegen" and "E-Mail Mail" hold different words, and so do "morgen Morgen" and "TAGE Tage".
        whole = text[start - 1 : start].strip(PUNCTUATION).strip() + text[stop : stop + 1].strip(PUNCTUATION)
        first, second = text[start:end], text[again:stop]
        differs = (first.islower() and not second.islower()) or first[1:].isupper() > second.isupper()
        if whole.strip() or differs or not _BETWEEN_WORDS.fullmatch(text, end, again):
            continue
        if text[start - 1 : start] == "'" or _GERMAN_RELATIVE.search(text, max(0, start - 20), end):
            continue
        is_usual = language in _DOUBLING_LANGUAGES.split() or script_of(word[0]) not in _PLAIN_SCRIPTS
        severity: Severity = "hint" if is_usual or len(word) == 1 else "information"
        written = quote(second)
        correction = Correction(f"Remove the second {written}", end, stop, "")
        message = f"{written} is written twice."
        yield Finding("doubled-word", severity, message, again, stop, subject=word, correction=correction)
        return


def _has_double(text: str) -> bool:
    chunks = bare_chunks(text)
    return any(map(eq, chunks, chunks[1:])) and any(a == b and a[:1].isalpha() for a, b in pairwise(chunks))
