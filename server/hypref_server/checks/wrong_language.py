"""`wrong-language`: a draft's segment in another language than the file declares, or than the rest is in.

A segment is judged by the words that its source lacks, which leaves out names, code and what was copied.
"""

import re
import sys
from collections import Counter
from collections.abc import Collection, Hashable
from functools import lru_cache
from typing import NamedTuple

from hypref.text.language import KANA, common_words, han_language_of_line, language_signs, signs_of_others
from hypref.text.words import WORDS, script_of
from hypref_server.checks.base import Finding, Severity
from hypref_server.checks.file_check import SEGMENT_END, FileCheck, FileResult, PairTexts
from hypref_server.checks.notes import SegmentNotes, is_draft
from hypref_server.checks.reading.locales import language_name, scripts_of
from hypref_server.checks.reading.sentences import bare_chunks, script_beyond_latin
from hypref_server.formats.facts import Languages, SegmentFacts, base_language
from hypref_server.project.settings.schema import CheckSettings
from hypref_server.steps import Steps

_SURE_SIGNS = 3  # of another language, with none of the declared one
_FEWEST_SEGMENTS = 50  # for the rest of a file to show which words and script are usual
_USUAL = 0.03  # of the segments; a word that is in more of them is no sign of another language
_EVIDENCE = 5  # signs, and words that are nowhere else in the file; one that is outweighs three
_STEM = 5  # letters
_LONGEST_COMPOUND = 12  # characters
_TOLD_BY_WORDS = ("Latin", "Cyrillic")  # the scripts whose languages have lists of common words
_BEYOND_LISTED_CYRILLIC = re.compile("[ђѓѕј-ӿ](?<!ґ)")  # in Serbian or Kazakh, but not Russian or Ukrainian
_has_kana = re.compile(KANA).search
_HAN_LANGUAGES = {"ja": "Japanese", "zh": "Chinese"}


class _Sample(NamedTuple):
    """What a segment shows of its language."""

    stems: tuple[str, ...]
    script: str  # blank if it is the declared one, or if the words are in several
    is_telling: bool = False  # whether it has enough words, besides names, to accuse it of its script
    declared: str = ""
    language: str = ""  # one that it has more signs of than of the declared one
    signs: int = 0
    own_signs: int | None = None  # of the declared language, if its words are known


@lru_cache(maxsize=1 << 14)
def _script(word: str) -> str:
    """A word's script. Its end tells, since a Korean ending is joined on to a Latin name."""
    return script_of(word[-1]) or script_of(word[0])


def _sample(text: str, source: str, facts: SegmentFacts) -> _Sample | None:
    declared = _declared(facts.languages)
    home = _home_language(declared)
    chunks, (foreign_words, foreign_letters) = bare_chunks(text), _foreign_signs(home)
    has_signs = not foreign_words.isdisjoint(chunks) or not foreign_letters.isdisjoint(text)
    script = script_beyond_latin(text) or "Latin"
    if script in scripts_of(declared) and not (has_signs and script in _TOLD_BY_WORDS):
        if script in _TOLD_BY_WORDS:
            return _Sample(_stems(chunks), "")
        if script != "Cjk" or bool(_has_kana(text)) == (home == "Japanese"):
            return None
    given = set(WORDS.split(source.lower()))
    words = [word for word in dict.fromkeys(WORDS.split(text.lower())) if word not in given and word[0] > "9"]
    scripts = set(map(_script, words)) - {""}
    if not scripts:
        return None
    script = scripts.pop() if len(scripts) == 1 else ""
    if script == "Cjk":
        return _han_sample(text, len(words), declared)
    is_telling = len(words) >= 2 and any(len(word) > 1 and f" {word}" in text for word in words)
    sample = _Sample(_stems(words), script, is_telling, declared)
    return _with_signs(sample, words, home) if has_signs and len(words) >= 3 else sample


def _stems(words: list[str]) -> tuple[str, ...]:
    return tuple(map(sys.intern, {word[:_STEM] for word in words}))


def _han_sample(text: str, characters: int, declared: str) -> _Sample:
    found, expected = han_language_of_line(text), _HAN_LANGUAGES.get(base_language(declared))
    if not found and characters >= 8 and "。" in text and not _has_kana(text):
        found = "Chinese"
    if found == "Chinese" and _may_be_japanese_label(text):
        found = None
    other = found if found and expected and found != expected else ""
    return _Sample((), "Cjk", characters >= 4, declared, other, _SURE_SIGNS * bool(other), 0)


def _may_be_japanese_label(text: str) -> bool:
    """Whether a text is short and has only characters that Japanese has: a compound needs no kana."""
    is_short = len(text) <= _LONGEST_COMPOUND and "。" not in text and "，" not in text
    return is_short and text.encode("shift_jis", "ignore").decode("shift_jis") == text


def _with_signs(sample: _Sample, words: list[str], home: str) -> _Sample:
    """A sample with the language, if any, whose common words and letters outnumber the declared one's."""
    own = common_words(home).intersection(words)
    if len(own) > 2 and 4 * len(own) >= len(words):
        return sample
    signs = language_signs(" ".join(words), words)
    found = max(signs, key=signs.__getitem__)
    if found == home or not signs[found]:
        return sample
    if home not in signs:
        if _BEYOND_LISTED_CYRILLIC.search("".join(words)):
            return sample
        return sample._replace(language=found, signs=signs[found])
    own_signs = len(own - common_words(found))  # the words and letters that both have say nothing
    return sample._replace(language=found, signs=signs[found] - signs[home] + own_signs, own_signs=own_signs)


_foreign_signs = lru_cache(maxsize=64)(signs_of_others)


@lru_cache(maxsize=64)
def _declared(languages: Languages) -> str:
    """The target's language, unless it is the source's: many tools write that whatever the text is in."""
    return "" if languages.target == languages.source else languages.target


@lru_cache(maxsize=64)
def _home_language(tag: str) -> str:
    """The declared language's name among the lists of common words: Norwegian for Norwegian Bokmål."""
    return language_name(tag).partition(" ")[0]


def _counted(sample: _Sample) -> tuple[Hashable, ...]:
    return *sample.stems, ("script", sample.script), ("language", sample.language)


class WrongLanguage(FileCheck):
    """Finds segments whose script, common words or letters are not those of the draft's language."""

    def __init__(self, pair: PairTexts, settings: CheckSettings) -> None:
        self._samples = SegmentNotes(_sample, _counted, lambda each: each.is_telling or bool(each.signs))

    @staticmethod
    def applies(pair: PairTexts, settings: CheckSettings) -> bool:
        return is_draft(pair)

    def update(self, pair: PairTexts, edited: Collection[int] | None) -> Steps[FileResult]:
        yield from self._samples.update(pair, edited)
        samples, counts, findings = self._samples.notes, self._samples.counts, []
        for number, (index, sample) in enumerate(self._samples.suspects.items()):
            verdict = _other_script(sample, counts, len(samples)) if sample.is_telling else None
            if sample.signs and not verdict:
                verdict = _other_language(sample, counts, len(samples))
            if verdict:
                severity, what = verdict
                expected = f"the file is in {language_name(sample.declared)}" if sample.declared else ""
                message = f"{what}, but {expected or 'the rest of the file does not'}."
                findings.append((index, Finding("wrong-language", severity, message, 0, SEGMENT_END)))
            if number % 500 == 0:
                yield
        return FileResult(findings)


def _other_script(sample: _Sample, counts: Counter[Hashable], segments: int) -> tuple[Severity, str] | None:
    if not sample.script:
        return None
    if expected := scripts_of(sample.declared):
        is_foreign = sample.script not in expected
    else:
        is_foreign = segments >= _FEWEST_SEGMENTS and counts["script", sample.script] < _USUAL * segments
    name = "Chinese or Japanese" if sample.script == "Cjk" else sample.script
    return ("warning", f"Uses {name} script") if is_foreign else None


def _other_language(sample: _Sample, counts: Counter[Hashable], segments: int) -> tuple[Severity, str] | None:
    what = f"Looks like {sample.language}"
    if sample.own_signs == 0 and sample.signs >= _SURE_SIGNS:
        return "warning", what
    if segments < _FEWEST_SEGMENTS or sample.signs <= 2 * (sample.own_signs or 0):
        return None
    # A neighbour of that language, such as Occitan of French, shows its signs all over the file.
    if sample.own_signs is None and counts["language", sample.language] > 4 * _USUAL * segments:
        return None
    content = [stem for stem in sample.stems if stem not in common_words(sample.language)]
    known = sum(counts[stem] > 1 for stem in content)
    needed = _EVIDENCE if sample.own_signs is not None else _EVIDENCE + _SURE_SIGNS
    is_foreign = sample.signs + len(content) - 3 * known >= needed and 4 * known <= len(content)
    return ("information", what) if is_foreign else None
