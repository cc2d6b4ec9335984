"""`inconsistent`: one source with two translations, and one translation for two sources.

`conflicts` judges plain data, so it serves a file in the editor and all the files of a project alike.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple, TypeVar

from hypref.text.excerpts import quote
from hypref.text.language import common_words
from hypref.text.words import WORDS, count_words
from hypref_server.checks.base import Correction, Finding, Severity, is_final, is_message_key
from hypref_server.checks.file_check import SEGMENT_END, FileCheck, FileResult, PairTexts
from hypref_server.checks.notes import SegmentNotes, is_draft
from hypref_server.formats.facts import SegmentFacts
from hypref_server.formats.locales import normal_locale
from hypref_server.project.settings.schema import CheckSettings
from hypref_server.steps import Steps

K = TypeVar("K", bound=Hashable)

_ACCESS_KEY = re.compile(r"[(（][_&~]\w[)）]|[_&~](?=\w)")
_NO_WORDING = re.compile(r"[.:;!?…。：；！？।\"'“”„«»‘’「」\u200e\u200f-]+")
_PLACEHOLDER = re.compile(r"%[\d$.(]*\w+\)?\w?|\{[^{}]*\}|<[^<>]*>")
# What sets an English source against one that is otherwise the same.
_OPPOSITE_WORDS = """on/off up/down left/right top/bottom above/below next/previous first/last before/after
show/hide open/close start/stop start/end add/remove min/max minimum/maximum enable/disable enabled/disabled
in/out import/export upload/download increase/decrease more/less width/height input/output horizontal/vertical
horizontally/vertically ascending/descending read/write allow/deny accept/reject approve/decline row/column
forward/backward true/false yes/no newest/oldest undo/redo encode/decode encrypt/decrypt include/exclude
foreground/background expand/collapse upper/lower"""
_OPPOSITES = [set(words.split("/")) for words in _OPPOSITE_WORDS.split()]
_SYNONYM_WORDS = "choose/select/pick delete/remove/erase edit/modify/change find/locate/search"
_SYNONYMS = [set(words.split("/")) for words in _SYNONYM_WORDS.split()]
_NEGATIONS = frozenset({"not", "no", "never", "t", "cannot", "without"})
_NEGATING = ("un", "dis", "de", "in", "non")
_PHRASE = 3  # words; a shorter label often means something else in another place


class Translation(NamedTuple):
    """A translation with its source, and both without what is no matter of wording: case, spaces, marks."""

    text: str
    source: str
    text_key: str
    source_key: str
    facts: SegmentFacts


def wording_of(text: str, source: str, facts: SegmentFacts) -> Translation | None:
    """A segment as it is compared; None for a copy, which is `untranslated`'s, and for a key."""
    text_key, source_key = _key(text), _key(source)
    if text_key == source_key or not text_key or not source_key or is_message_key(source):
        return None
    return Translation(text, source, text_key, source_key, facts)


def _key(text: str) -> str:
    plain = _ACCESS_KEY.sub("", text) if "_" in text or "&" in text or "~" in text else text
    return _NO_WORDING.sub("", "".join(plain.split())).casefold()


def conflicts(
    wordings: Mapping[K, Translation], place: Callable[[K, K], str]
) -> Iterator[tuple[K, K, Finding]]:
    """Each finding, with the segment that it stands on and the one that it cites.

    `place` says where its second segment is, as seen from its first.
    """
    by_source: dict[object, list[K]] = {}
    by_text: dict[object, list[K]] = {}
    for at, (_, _, text_key, source_key, facts) in wordings.items():
        # A context says that the source means something else there, and a plural's forms are meant to differ.
        form = facts.plural.name if facts.plural else None
        language = normal_locale(facts.languages.target)
        by_source.setdefault((source_key, facts.context, form, language), []).append(at)
        if form is None:
            by_text.setdefault((text_key, language), []).append(at)
    for group in by_source.values():
        if len(group) > 1:
            yield from _two_translations(group, wordings, place)
    for group in by_text.values():
        if len(group) > 1:
            yield from _two_sources(group, wordings, place)


def _two_translations(
    group: list[K], wordings: Mapping[K, Translation], place: Callable[[K, K], str]
) -> Iterator[tuple[K, K, Finding]]:
    """Marks those that differ from an approved translation, or else from the commonest. A tie marks all."""
    weights: Counter[str] = Counter()
    examples: dict[str, K] = {}
    for at in sorted(group, key=lambda at: not is_final(wordings[at].facts)):
        weights[wordings[at].text_key] += len(group) if is_final(wordings[at].facts) else 1
        examples.setdefault(wordings[at].text_key, at)
    if len(weights) < 2:
        return
    (first, most), (second, next_most) = weights.most_common(2)
    for at in group:
        own = wordings[at]
        if own.text_key == first and most > next_most:
            continue
        other = examples[second if own.text_key == first else first]
        theirs = wordings[other]
        message = f"The same source is translated as {quote(theirs.text, 60)} {place(at, other)}."
        correction = Correction(f"Use {quote(theirs.text)}", 0, SEGMENT_END, theirs.text)
        severity: Severity = "information" if _is_phrase(own.source) else "hint"
        finding = Finding("inconsistent", severity, message, 0, SEGMENT_END, subject="same source")
        yield at, other, finding._replace(correction=correction if own.source == theirs.source else None)


def _two_sources(
    group: list[K], wordings: Mapping[K, Translation], place: Callable[[K, K], str]
) -> Iterator[tuple[K, K, Finding]]:
    examples = list({wordings[at].source_key: at for at in reversed(group)}.values())[-3:]
    for at in group if len(examples) > 1 else ():
        own = wordings[at]
        others = (other for other in examples if wordings[other].source_key != own.source_key)
        found = [
            (level, other) for other in others if (level := _contrast(own.source, wordings[other].source))
        ]
        if found:
            severity, other = max(found, key=lambda each: each[0] != "hint")
            message = (
                f"This is also the translation of {quote(wordings[other].source, 60)} {place(at, other)}."
            )
            yield (
                at,
                other,
                Finding("inconsistent", severity, message, 0, SEGMENT_END, subject="same translation"),
            )


@lru_cache(maxsize=4096)  # each pause in typing asks again
def _contrast(one: str, other: str) -> Severity | None:
    """How surely two sources need translations of their own. Most that share one say the same thing."""
    own, theirs = set(_words(one)), set(_words(other))
    differing = own ^ theirs
    is_opposite = any(
        pair <= differing and not pair <= own and not pair <= theirs for pair in _OPPOSITES
    ) or any(prefix + word in differing for word in differing if len(word) > 2 for prefix in _NEGATING)
    if is_opposite:  # but "unavailable" is "not available"
        return "information" if differing.isdisjoint(_NEGATIONS) else None
    if differing and differing <= _NEGATIONS | {"do", "don"} and (own <= theirs or theirs <= own):
        return "information"
    stems, their_stems = (
        {word[:4] for word in each if len(word) > 3 or not word.isascii()} for each in (own, theirs)
    )
    if stems == their_stems or max(count_words(own), count_words(theirs)) < 2:
        return None
    # Sources with any word in common, or two for one action, mostly say the same thing in other words.
    unrelated = stems.isdisjoint(their_stems) and own & theirs <= common_words("English")
    unrelated &= not any(own & words and theirs & words for words in _SYNONYMS)
    return "information" if unrelated and min(count_words(own), count_words(theirs)) >= _PHRASE else "hint"


@lru_cache(maxsize=4096)
def _is_phrase(source: str) -> bool:
    return count_words(_words(source)) >= _PHRASE


def _words(source: str) -> list[str]:
    return WORDS.split(_PLACEHOLDER.sub(" ", _ACCESS_KEY.sub("", source)).lower())


class Consistency(FileCheck):
    """Compares the segments of one draft with each other."""

    def __init__(self, pair: PairTexts, settings: CheckSettings) -> None:
        self.wordings = SegmentNotes(wording_of, lambda each: [(each.source_key,), each.text_key, each[2:4]])
        self._repeated: dict[int, Translation] = {}  # the segments that may be in a conflict
        self._lines: dict[int, int] = {}  # of those that are cited
        self._result = FileResult()

    @staticmethod
    def applies(pair: PairTexts, settings: CheckSettings) -> bool:
        return is_draft(pair)

    def update(self, pair: PairTexts, edited: Collection[int] | None) -> Steps[FileResult]:
        yield from self.wordings.update(pair, edited)
        line_of = pair.hypothesis.line
        is_touched = edited is None or any(at in self._repeated or self._may_conflict(at) for at in edited)
        if not is_touched and all(line_of(at) == line for at, line in self._lines.items()):
            return self._result
        repeated, lines, findings = {}, dict[int, int](), []

        def place(_: int, other: int) -> str:
            return f"on line {lines.setdefault(other, line_of(other))}"

        for index in range(pair.segments):
            if self._may_conflict(index):
                repeated[index] = self.wordings.notes[index]
            if index % 1000 == 0:
                yield
        for index, _, finding in conflicts(repeated, place):
            findings.append((index, finding))
            yield
        self._repeated, self._lines, self._result = repeated, lines, FileResult(findings)
        return self._result

    def _may_conflict(self, index: int) -> bool:
        """Not if its source always has this translation, and is the only one that does."""
        each, counts = self.wordings.notes.get(index), self.wordings.counts
        return each is not None and max(counts[(each.source_key,)], counts[each.text_key]) > counts[each[2:4]]
