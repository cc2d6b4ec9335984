"""METEOR as nltk has it: words matched by form, stem and meaning, less a penalty for scattered matches."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Literal, NamedTuple

import numpy as np

from hypref.alignment.synonyms import synonyms as synonyms_of
from hypref.metrics.base import Metric, Score, Setup, Statistics, Tokenize
from hypref.metrics.wording import MeanWording
from hypref.segment import Segment
from hypref.text.excerpts import first_few, plural, quote, shorten
from hypref.text.rewrites import Rewrite, substituting
from hypref.text.rules import Token
from hypref.text.stems import Language, porter_stem, stemmer
from hypref.text.word_rules import stemmer_name
from hypref.validation import NotNegative, OptionError, Share, choice

_EXAMPLES_SHOWN = 2

_MARKS = substituting("<n>|</?t>", " ")  # between a summary's sentences
_SENTENCE_MARKS = Rewrite(lambda text: _MARKS.apply(text) if "<" in text else text, _MARKS.changes)
# These are about one word in seven of English text, and rare in other languages.
_COMMON_ENGLISH = frozenset(["the", "of", "and", "with", "that", "you", "it", "this", "for", "are"])
_LEAST_ENGLISH_SHARE = 0.03
_WORDS_TO_JUDGE_BY = 200


# Positions in the hypothesis, and their partners' in the reference.
_Pairs = dict[int, int]
# The words that are still unmatched, by position.
_Free = dict[int, str]


@dataclass(frozen=True, slots=True)
class MeteorScore(Score):
    """METEOR, from 0 to 1: for a line, a weighted mean of `precision` and `recall` times 1 − `penalty`.

    A corpus has the mean of its lines for each of the four.
    """

    precision: float | None
    recall: float | None
    penalty: float | None


class MeteorMatch(NamedTuple):
    """The indexes of two tokens, and the stage that matched them."""

    hypothesis: int
    reference: int
    kind: Literal["exact", "stem", "synonym"]


@dataclass(frozen=True)
class MeteorAlignment:
    """METEOR's matches with `references[reference]`, the best, in `chunks` unbroken runs."""

    reference: int
    hypothesis_tokens: tuple[Token, ...]
    reference_tokens: tuple[Token, ...]
    matches: tuple[MeteorMatch, ...]
    chunks: int


class Meteor(Metric[MeteorScore, MeteorAlignment]):
    """METEOR. Its columns: 1, the four measures, and for a notice the reference's words and English ones."""

    name = "meteor"
    label = "METEOR"
    width = 7

    def __init__(
        self,
        setup: Setup,
        language: Language = None,
        stem: bool = True,
        synonyms: Annotated[str | None, choice(["stems", "words", "none"])] = None,
        alpha: Share = 0.9,
        beta: NotNegative = 3.0,
        gamma: Share = 0.5,
        tokenize: Tokenize = "auto",
    ) -> None:
        super().__init__(setup)
        english = language in (None, "english")
        if not english and synonyms not in (None, "none"):
            raise OptionError(f"meteor.synonyms must be 'none' for {language}: WordNet has only English")
        rules = setup.rules_for(tokenize)
        unmarked = rules.tokenizer._replace(rewrites=(_SENTENCE_MARKS, *rules.tokenizer.rewrites))
        self.rules = replace(rules, tokenize=f"{rules.tokenize} without sentence marks", own=unmarked)
        self._alpha, self._beta, self._gamma = alpha, beta, gamma
        self._synonyms = synonyms or ("stems" if english else "none")
        if not stem and self._synonyms == "stems":
            self._synonyms = "words"
        stems = (language or "english") if stem else None
        self._stem = porter_stem if stems == "english" else stemmer(stems) if stems else str
        self._assumes_english = language is None and not setup.unspaced and (stem or self._synonyms != "none")
        self.signature = self._sign(
            replace(rules, lowercase=True),
            f"stem:{stemmer_name(stems)}",
            "syn:none" if self._synonyms == "none" else f"syn:wordnet3.0-{self._synonyms}",
            f"alpha:{alpha!r}|beta:{beta!r}|gamma:{gamma!r}",
        )

    def statistics(self, segments: Sequence[Segment]) -> Statistics:
        rows = []
        for segment in segments:
            hypothesis, references = self._words(segment)
            measures, _, _ = self._best(hypothesis, references)
            english = sum(map(_COMMON_ENGLISH.__contains__, references[0]))
            rows.append((1, *measures, len(references[0]), english))
        return np.array(rows, dtype=np.float64)

    def _words(self, segment: Segment) -> tuple[list[str], list[list[str]]]:
        hypothesis, references = segment.tokens(self.rules)
        return list(map(str.lower, hypothesis)), [list(map(str.lower, tokens)) for tokens in references]

    def _best(
        self, hypothesis: list[str], references: list[list[str]]
    ) -> tuple[tuple[float, ...], int, tuple[_Pairs, ...]]:
        """The measures, the index and the matches of the reference that scores best."""
        tried = []
        for index, reference in enumerate(references):
            exact, stem, synonym = stages = self._match(hypothesis, reference)
            tried.append(
                (self._measures(exact | stem | synonym, len(hypothesis), len(reference)), index, stages)
            )
        return max(tried, key=lambda attempt: attempt[0][0])

    def _match(self, hypothesis: list[str], reference: list[str]) -> tuple[_Pairs, _Pairs, _Pairs]:
        """Exact, stem and synonym matches; each stage sees only what the earlier ones left."""
        ours, theirs = dict(enumerate(hypothesis)), dict(enumerate(reference))
        exact = _pair_equal(ours, theirs)
        if not ours or not theirs:
            return exact, {}, {}
        our_stems, their_stems = (
            dict(zip(free, map(self._stem, free.values()), strict=True)) for free in (ours, theirs)
        )
        by_stem = _pair_equal(our_stems, their_stems)
        if self._synonyms == "none":
            return exact, by_stem, {}
        if self._synonyms == "stems":
            return exact, by_stem, _pair_synonyms(our_stems, their_stems)
        ours, theirs = {at: ours[at] for at in our_stems}, {at: theirs[at] for at in their_stems}
        return exact, by_stem, _pair_synonyms(ours, theirs)

    def _measures(self, pairs: _Pairs, length: int, reference_length: int) -> tuple[float, ...]:
        if not pairs:
            return 0.0, 0.0, 0.0, 0.0
        precision, recall = len(pairs) / length, len(pairs) / reference_length
        mean = precision * recall / (self._alpha * precision + (1 - self._alpha) * recall)
        penalty = self._gamma * (_chunks(pairs) / len(pairs)) ** self._beta
        return mean * (1 - penalty), precision, recall, penalty

    def corpus_score(self, totals: Sequence[float]) -> MeteorScore:
        score, *measures = (total / totals[0] if totals[0] else None for total in totals[1:5])
        return MeteorScore(score, self.signature, *measures)

    def explain(self, segment: Segment) -> MeteorAlignment:
        _, best, (exact, stem, synonym) = self._best(*self._words(segment))
        pairs = exact | stem | synonym
        matches = tuple(
            MeteorMatch(ours, theirs, "exact" if ours in exact else "stem" if ours in stem else "synonym")
            for ours, theirs in sorted(pairs.items())
        )
        reference = segment.counted(self.rules)[best]
        return MeteorAlignment(
            reference, *segment.placed_tokens(self.rules, reference), matches, _chunks(pairs)
        )

    def corpus_notices(self, totals: Sequence[float]) -> list[str]:
        words, english = totals[5:]
        if not self._assumes_english or words < _WORDS_TO_JUDGE_BY or english >= _LEAST_ENGLISH_SHARE * words:
            return []
        problem = "METEOR uses English stems and synonyms, but the references do not look English"
        return [f"{problem}; meteor.language chooses another stemmer."]


def _positions(free: _Free) -> dict[str, list[int]]:
    positions: dict[str, list[int]] = {}
    for position, word in free.items():
        positions.setdefault(word, []).append(position)
    return positions


def _pair_equal(ours: _Free, theirs: _Free) -> _Pairs:
    """Pairs equal words, and takes them out. From the right, each takes the rightmost equal one."""
    positions = _positions(theirs)
    pairs = {at: waiting.pop() for at, word in reversed(ours.items()) if (waiting := positions.get(word))}
    for position, partner in pairs.items():
        del ours[position], theirs[partner]
    return pairs


def _pair_synonyms(ours: _Free, theirs: _Free) -> _Pairs:
    """Pairs synonyms. From the right, each word takes the rightmost of its own."""
    positions = _positions(theirs)
    pairs = {}
    for position, word in reversed(ours.items()) if theirs else ():
        if waiting := list(filter(None, map(positions.get, synonyms_of(word)))):
            pairs[position] = max(waiting, key=lambda places: places[-1]).pop()
    return pairs


def _chunks(pairs: _Pairs) -> int:
    return sum([pairs.get(ours - 1) != theirs - 1 for ours, theirs in pairs.items()])


class MeteorWording(MeanWording[Meteor, MeteorScore, MeteorAlignment], of=Meteor):
    def describe(self, score: MeteorScore, detail: MeteorAlignment) -> str:
        if not detail.matches:
            return "no word matches"
        stages = {"exact": "exact", "stem": "by stem", "synonym": "by synonym"}
        found = {kind: [match for match in detail.matches if match.kind == kind] for kind in stages}
        parts = [
            f"{len(matches)} {stages[kind]}{'' if kind == 'exact' else _examples(detail, matches)}"
            for kind, matches in found.items()
            if matches
        ]
        penalty = score.penalty or 0
        cost = "under 1%" if 0 < penalty <= 0.005 else f"{penalty:.0%}"
        precision = f"precision {len(detail.matches)}/{len(detail.hypothesis_tokens)}"
        recall = f"recall {len(detail.matches)}/{len(detail.reference_tokens)}"
        return " · ".join([*parts, precision, recall, f"{plural(detail.chunks, 'chunk')}, penalty {cost}"])

    def describe_token(self, detail: MeteorAlignment, index: int) -> str:
        match = next((match for match in detail.matches if match.hypothesis == index), None)
        if match is None:
            return "no match"
        partner = quote(detail.reference_tokens[match.reference].text)
        said = {"exact": "exact match", "stem": f"same stem as {partner}", "synonym": f"synonym of {partner}"}
        return said[match.kind]

    def corpus_describe(self, score: MeteorScore) -> str:
        if score.score is None:
            return "no lines"
        overlap = f"precision {score.precision:.3f} · recall {score.recall:.3f}"
        return f"{overlap} · penalty {score.penalty:.1%} · mean of lines"


def _examples(detail: MeteorAlignment, matches: Iterable[MeteorMatch]) -> str:
    pairs = dict.fromkeys(
        f"{shorten(detail.hypothesis_tokens[ours].text, 24)} ≈ "
        f"{shorten(detail.reference_tokens[theirs].text, 24)}"
        for ours, theirs, _ in matches
    )
    return f" ({first_few(pairs, _EXAMPLES_SHOWN)})"
