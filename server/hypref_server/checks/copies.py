"""`untranslated`, for a short copy in a draft: a name or a loanword, unless its words are translated."""

import sys
from collections import Counter
from collections.abc import Collection, Hashable
from typing import NamedTuple

from hypref.text.excerpts import quote
from hypref.text.language import common_words
from hypref_server.checks.base import Finding, Severity
from hypref_server.checks.file_check import SEGMENT_END, FileCheck, FileResult, PairTexts
from hypref_server.checks.notes import SegmentNotes, is_draft
from hypref_server.checks.reading.locales import is_same_language, languages_in, scripts_of
from hypref_server.checks.reading.sentences import bare_chunks
from hypref_server.checks.reading.text import TokenizedText
from hypref_server.checks.untranslated import is_sure_copy, ordinary_words
from hypref_server.formats.facts import SegmentFacts
from hypref_server.project.settings.schema import CheckSettings
from hypref_server.steps import Steps

# They may name a key of the keyboard, which is labelled in English.
_KEYS = """Back Backspace Command Control Delete Down End Enter Escape Forward Home Insert Left Option
Pause Print Return Right Shift Space Tab Up"""


class _Treatment(NamedTuple):
    """What a translation has made of its source's words."""

    translated: tuple[str, ...] = ()
    kept: tuple[str, ...] = ()
    copied: tuple[str, ...] = ()  # if it is a short copy: its ordinary words, as they are written


def _treatment(text: str, source: str, facts: SegmentFacts) -> _Treatment | None:
    if text.strip() == source.strip():
        words = ordinary_words(TokenizedText(text, facts))
        if not words or is_sure_copy(words) or is_same_language(languages_in(facts), text):
            return None
        return _Treatment(copied=words)
    lowered, given = text.lower(), set(map(sys.intern, bare_chunks(source)))
    kept = set(filter(lowered.__contains__, given))
    return _Treatment(tuple(given - kept), tuple(kept))


def _counted(treatment: _Treatment) -> list[Hashable]:
    """The translated words as they are, and each kept one as a tuple of one."""
    return [*treatment.translated, *zip(treatment.kept, strict=True)]


class ShortCopies(FileCheck):
    """Judges the copies that are too short to tell by themselves."""

    def __init__(self, pair: PairTexts, settings: CheckSettings) -> None:
        self._treatments = SegmentNotes(_treatment, _counted, lambda each: bool(each.copied))

    @staticmethod
    def applies(pair: PairTexts, settings: CheckSettings) -> bool:
        return is_draft(pair)

    def update(self, pair: PairTexts, edited: Collection[int] | None) -> Steps[FileResult]:
        yield from self._treatments.update(pair, edited)
        findings = []
        for index, (_, _, words) in self._treatments.suspects.items():
            text, language = pair.hypothesis.texts[index], pair.facts(index).languages.target
            if severity := _severity(text, words, self._treatments.counts, language):
                message = f"{quote(text)} is the source, unchanged."
                findings.append((index, Finding("untranslated", severity, message, 0, SEGMENT_END)))
            yield
        return FileResult(findings)


def _severity(text: str, words: tuple[str, ...], counts: Counter[Hashable], language: str) -> Severity | None:
    """How surely a copy should have been translated, by what the rest of the file makes of its words."""
    translated = [word for word in words if counts[word.lower()] > 3 * counts[(word.lower(),)]]
    kept = [word for word in words if word not in translated and counts[(word.lower(),)]]
    new = [word for word in words if word not in translated and word not in kept]
    # A word in lower case is no name, so it needs no evidence. One of two letters may be a code.
    plain = [word for word in new if word.islower() and (len(word) > 2 or word in common_words("English"))]
    if not translated and not plain:
        return None
    if common_words("English").issuperset(word for word in words if word not in kept):  # Maps for Linux
        return "hint"
    other_script = text.isascii() and "Latin" not in (scripts_of(language) or ["Latin"])
    if len(words) == 1:
        return "information" if translated and other_script and words[0] not in _KEYS.split() else "hint"
    opens_plainly = words[0] in translated + plain and text.lstrip("_& ").startswith(words[0][:1])
    has_a_name = any(not word.islower() for word in new if word != words[0])
    if has_a_name and len(plain) < 2:
        return "information" if opens_plainly else "hint"
    if len(translated) + len(plain) > 1 or (not kept and (other_script or bool(plain and language))):
        return "warning"
    return "information" if translated and (other_script or opens_plainly) else "hint"
