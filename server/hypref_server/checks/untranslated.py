"""`untranslated`: a copy of the source, or text in another script or language than the references."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, groupby, pairwise

from hypref.text.excerpts import quote
from hypref.text.language import KANA, english_words, han_language_of_line, language_of_line, language_signs
from hypref.text.words import is_unspaced, main_script, script_of, unicode_pattern
from hypref_server.checks.base import Finding, ScoredSegment
from hypref_server.checks.reading.columns import Signs
from hypref_server.checks.reading.locales import is_same_language, languages_in
from hypref_server.checks.reading.sentences import PUNCTUATION, bare_chunks, triples
from hypref_server.checks.reading.text import TokenizedText
from hypref_server.checks.screening import SegmentColumns, screened_by

# A stretch within a line counts from this many words, of which this many are not names.
_STRETCH, _PLAIN_WORDS = 5, 3
_BEYOND_LATIN = re.compile("[\u0370-\u1dff\u2c00-\uffff]")
_KANA = Signs(re.compile(KANA))
_SAMPLE = 20  # references, to tell their usual script by
_UNCHANGED = "is the source, unchanged"
_DIGIT = re.compile(r"\d")

_CODE = re.compile(r"^\s*(?:>>>|[$#] )|=|\w\(\)|(?<!\S)--?[a-z]|[;{]\s*\n")
_QUOTED = re.compile('["“”„«»「」『』`*]')

_Problem = tuple[str, range]  # what is wrong with which words


class _ComparedProse:
    """The prose of a hypothesis beside that of its references."""

    def __init__(self, scored: ScoredSegment) -> None:
        self.prose = scored.hypothesis.prose
        self.text, self.words = self.prose.text, self.prose.words
        self.references = [reference.prose.text for reference in scored.references]
        self.names = [reference.name for reference in scored.references]
        self.theirs = [reference.prose.words for reference in scored.references]
        self.known = set().union(*self.theirs)
        self.whole = range(len(self.words))

    def new(self, stretch: range) -> list[int]:
        """The words that no reference has, numbers aside."""
        return [i for i in stretch if self.words[i] not in self.known and self.words[i][0].isalpha()]

    @property
    def not_theirs(self) -> str:
        """The end of a message about a language that no reference is in."""
        return f"which {self.names[0]} does not" if len(self.names) == 1 else "which no reference does"

    def weight(self, indexes: Sequence[int]) -> float:
        return sum(0.5 if is_unspaced(self.words[i]) else self.words[i][0].isalpha() for i in indexes)

    def plain_weight(self, stretch: range) -> float:
        """The weight of the new words that have no capital, and so are no names."""
        spans = self.prose.spans
        written = ((i, self.text[slice(*spans[i])]) for i in self.new(stretch))
        return self.weight([i for i, word in written if word == word.lower() and not _DIGIT.search(word)])

    def mostly_new(self, share: float) -> bool:
        return self.weight(self.new(self.whole)) > share * self.weight(self.whole)

    def stretches(self, marked: Sequence[bool]) -> Iterator[range]:
        """Runs of marked words that are too long to be a name or a title."""
        start = 0
        for is_marked, run in groupby(marked):
            stretch = range(start, start := start + len(list(run)))
            long = is_marked and len(stretch) >= _STRETCH and self.weight(stretch) >= _STRETCH
            if long and self.plain_weight(stretch) >= _PLAIN_WORDS:
                yield stretch


def ordinary_words(text: TokenizedText) -> tuple[str, ...]:
    """The words that someone might translate: no acronym, identifier or path, and none at all of code."""
    prose = text.main_reading.prose.text
    if _CODE.search(prose):
        return ()
    if not prose.isascii() and any(map(is_unspaced, prose)):
        return text.main_reading.prose.words
    chunks = [chunk.strip(PUNCTUATION) for chunk in prose.split()]
    words = (chunk for chunk in chunks if len(chunk) > 1 and chunk[1:] == chunk[1:].lower())
    return tuple(
        word for word in words if word.replace("'", "").replace("’", "").isalpha() or not word.isascii()
    )


def plain_weight(words: Iterable[str]) -> float:
    """How many of these words have no capital, and so are no names. A Chinese character is half of one."""
    return sum(
        0.5 if is_unspaced(word) else 1 for word in words if word == word.lower() and word[0].isalpha()
    )


def is_sure_copy(words: Sequence[str]) -> bool:
    """Whether a copy of these ordinary words needs no evidence. In a draft, `copies` judges the others."""
    return plain_weight(words) >= (2 if len(words) > 3 else 3)


def _doubtful_ones(columns: SegmentColumns) -> Iterable[int]:
    """The segments whose words may be copied, or in another script or language than a reference's."""
    own, sources, references = columns.hypotheses, columns.sources, columns.references
    yield from columns.not_just_prose
    kana = own.having(_KANA)
    yield from (index for side in references for index in (kana ^ side.having(_KANA)) - side.blank)
    foreign = _letters_outside(main_script(chain.from_iterable(references[0].words[:_SAMPLE])))
    mixed = own.having(foreign).union(*(side.having(foreign) for side in references))
    by_segment = zip(own.vocabularies, zip(*(side.words for side in references), strict=True), strict=True)
    for index, (distinct, theirs) in enumerate(by_segment):
        if not (new := distinct.difference(*theirs)):
            continue
        words, source = own.words[index], sources.words[index]
        if words == source or (len(new.intersection(source)) > 1 and triples(words) & triples(source)):
            yield index
        elif index in columns.without_reference:
            continue
        elif index in mixed and _has_foreign_words(words, theirs):
            yield index
        elif 2 * len(new) >= len(distinct) or (not source and len(english_words(new)) >= _PLAIN_WORDS):
            known, wanted = set().union(*theirs), " ".join([side.texts[index] for side in references])
            if _other_language(own.texts[index], distinct, wanted, known) or (
                not source and _english_ones(new, wanted, known)
            ):
                yield index


@cache
def _letters_outside(script: str) -> Signs:
    return Signs(lambda sign: script_of(sign.lower()[0]) not in (script, ""))


def _has_foreign_words(words: Sequence[str], theirs: Sequence[Sequence[str]]) -> bool:
    """Whether enough words for a stretch, or all, are in no reference's script."""
    expected = set(map(main_script, theirs)) - {""}
    scripts = list(map(script_of, [word[0] for word in words]))
    return len(words) - sum(map(scripts.count, expected)) >= min(len(words), _STRETCH)


@screened_by(_doubtful_ones)
def check_untranslated(scored: ScoredSegment) -> Iterator[Finding]:
    source = scored.source_or_key
    may_be_copied = source is not None and _may_be_copied(scored.segment.hypothesis, source.text)
    if not scored.references and not may_be_copied:
        return
    line, problem = _ComparedProse(scored), None
    if line.known.issuperset(line.words):
        return
    if source and may_be_copied:
        words = source.prose.words
        problem = _copied(line, words) if line.known or line.words != words else _unchanged(scored, line)
        if problem and is_same_language(languages_in(scored.facts), source.text):
            return
    if not problem and line.known:
        problem = _other_script(line) or _other_han_language(line) or _in_other_language(line)
        # With a source at hand, a stretch that is not copied from it is a quotation or a title.
        problem = problem or (None if source else _english_stretch(line))
        # A reference that is itself a copy of the source shows no language to expect.
        if problem and source and source.prose.words in line.theirs:
            return
    if not problem:
        return
    what, stretch = problem
    text, spans = scored.segment.hypothesis, line.prose.spans
    start, end = spans[stretch[0]][0], spans[stretch[-1]][1]
    yield Finding("untranslated", "warning", f"{quote(text[start:end])} {what}.", start, end)


def _may_be_copied(text: str, source: str) -> bool:
    """A quick test that most translations fail: they have all of a short source, or two words in a row."""
    if not source.isascii() and any(map(is_unspaced, source)):
        return True
    theirs = bare_chunks(source)
    if len(theirs) <= 3:
        return bool(theirs) and all(map(text.lower().__contains__, theirs))
    shared = set(pairwise(theirs)).intersection(pairwise(bare_chunks(text)))
    return text == source or any(first.isalpha() or second.isalpha() for first, second in shared)


def _unchanged(scored: ScoredSegment, line: _ComparedProse) -> _Problem | None:
    """Judges a copy where no reference shows that it has a translation, so that its words may be names."""
    words = ordinary_words(scored.hypothesis)
    in_draft = "untranslated" in scored.context.file_checks
    return (
        (_UNCHANGED, line.whole)
        if is_sure_copy(words) or (not in_draft and plain_weight(words) >= 1.5)
        else None
    )


def _copied(line: _ComparedProse, source: Sequence[str]) -> _Problem | None:
    if line.words == source:
        is_copy = line.mostly_new(0.3) and not _same_language(line, source)
        return (_UNCHANGED, line.whole) if is_copy else None
    if len(set(source).intersection(line.words) - line.known) < 2:
        return None
    shared = triples(source).intersection(triples(line.words))
    if not shared or _same_language(line, source):
        return None
    shared = shared.difference(*map(triples, line.theirs))
    marked = [False] * len(line.words)
    for index in line.whole:
        if line.words[index : index + 3] in shared:
            marked[index : index + 3] = True, True, True
    stretches = (each for each in line.stretches(marked) if line.known or _is_running_text(line, each))
    stretch = max(stretches, key=len, default=None)
    return ("is copied from the source", stretch) if stretch else None


def _is_running_text(line: _ComparedProse, stretch: range) -> bool:
    """Whether copied words are no command, list of names or quotation, where no reference can tell."""
    spans = line.prose.spans
    start, end = spans[stretch[0]][0], spans[stretch[-1]][1]
    if _QUOTED.search(line.text, max(0, start - 2), start) and _QUOTED.search(line.text, end, end + 3):
        return False
    words = ordinary_words(TokenizedText(line.text[start:end]))
    is_listed = 2 * line.text.count(",", start, end) > len(stretch)
    return plain_weight(words) >= _PLAIN_WORDS and 3 * len(words) >= 2 * len(stretch) and not is_listed


def _same_language(line: _ComparedProse, source: Sequence[str]) -> bool:
    """Whether the references keep most of the source, as when the task is to correct or simplify."""
    own = triples(source)
    return any(2 * len(own & triples(reference)) > len(own) for reference in line.theirs)


def _other_script(line: _ComparedProse) -> _Problem | None:
    if not any(map(_BEYOND_LATIN.search, (line.text, *line.references))):
        return None
    own = _scripts(line.words)
    if len(own | _scripts(line.known)) < 2:
        return None
    scripts = list(map(main_script, line.theirs))
    expected = set(scripts) - {""}
    if not expected or own <= expected:
        return None
    if len(line.known) < 3 and all(each.isascii() and each.islower() for each in line.references):
        return None  # an abbreviation or a handle, which the reference has left as it was
    foreign = [script_of(word[0]) not in expected for word in line.words]
    new = [line.words[index] for index in line.new(line.whole) if foreign[index]]
    found = main_script(new)
    in_references = found in _scripts(line.known)
    # Names in Latin letters turn up in any script, and can outnumber a short reference's own words.
    if not new or (in_references and found != "Latin"):
        return None
    name = line.names[scripts.index(min(expected))]
    what = f"is in {_script_name(found)} script, and {name} in {_script_name(min(expected))}"
    telling = line.plain_weight(line.whole) >= 1 + in_references or (len(new) > 1 and not in_references)
    if expected.isdisjoint(own) and line.mostly_new(0.3) and telling:
        return what, line.whole
    stretch = max(line.stretches(foreign), key=len, default=None)
    return (what, stretch) if stretch else None


def _scripts(line: Iterable[str]) -> set[str]:
    return set(map(script_of, {word[0] for word in line})) - {""}


def _script_name(script: str) -> str:
    return "Chinese or Japanese" if script == "Cjk" else script


def _other_han_language(line: _ComparedProse) -> _Problem | None:
    if len({unicode_pattern(KANA).search(text) is None for text in (line.text, *line.references)}) == 1:
        return None
    own, theirs = han_language_of_line(line.text), list(map(han_language_of_line, line.references))
    if own and None not in theirs and own not in theirs:
        return f"looks like {own}, and {line.names[0]} like {theirs[0]}", line.whole
    return None


def _in_other_language(line: _ComparedProse) -> _Problem | None:
    found = _other_language(line.text, set(line.words), " ".join(line.references), line.known)
    return (f"looks like {found}, {line.not_theirs}", line.whole) if found else None


def _other_language(text: str, distinct: set[str], references: str, known: set[str]) -> str | None:
    """The language of a line's common words, if it is another than the references', in one script."""
    if len(distinct & known) > 0.5 * len(distinct) or len(distinct) < 3:
        return None
    own = language_signs(text, distinct)
    found = max(own, key=own.__getitem__)
    if not own[found]:
        return None
    theirs = language_signs(references, known)
    expected = max(theirs, key=theirs.__getitem__)
    lead, their_lead = own[found] - own[expected], theirs[expected] - theirs[found]
    return found if min(lead - own[expected], their_lead) >= 1 and lead + their_lead >= 4 else None


def _english_stretch(line: _ComparedProse) -> _Problem | None:
    """Finds a stretch in English: most sources are, so that is what half-done lines are left in."""
    english = _english_ones(set(line.words) - line.known, " ".join(line.references), line.known)
    places = [index for index in line.whole if line.words[index] in english]
    return (f"looks like English, {line.not_theirs}", range(places[0], places[-1] + 1)) if places else None


def _english_ones(new: set[str], references: str, known: set[str]) -> set[str]:
    """The new words that are English, if they are several and the references are in another language."""
    if len(english_words(new)) < _PLAIN_WORDS:
        return set()
    expected = language_of_line(references, known)
    if not expected or expected == "English":
        return set()
    if 2 * len(english_words(known)) > language_signs(references, known)[expected]:
        return set()
    english = english_words(new, unlike=expected)
    return english if len(english) >= _PLAIN_WORDS else set()
