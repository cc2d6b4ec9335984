"""Word error rate: the fewest substitutions, deletions and insertions, over the reference's length."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from hypref.metrics.base import Metric, Score, Setup, Statistics, parse_tokenize, signed_change
from hypref.segment import Segment
from hypref.text.excerpts import plural, quote
from hypref.text.rewrites import NORMALIZERS
from hypref.text.rules import Token, TokenRules, token_at
from hypref.words.edits import Edit, align, closest, count_edits


@dataclass(frozen=True, slots=True)
class WerScore(Score):
    """A fraction, which can pass 1. None if the reference has no words."""

    errors: int
    substitutions: int
    deletions: int
    insertions: int
    reference_length: int


@dataclass(frozen=True)
class Alignment:
    """The edits between a hypothesis and `references[reference]`, the one with the fewest errors."""

    reference: int
    hypothesis_tokens: tuple[Token, ...]
    reference_tokens: tuple[Token, ...]
    edits: tuple[Edit, ...]


class Wer(Metric[WerScore, WerScore, Alignment]):
    name = "wer"
    label = "WER"
    options = {"tokenize": parse_tokenize}
    higher_is_better = False
    scale, unit = 100, "%"
    width = 4

    def __init__(self, setup: Setup, tokenize: str | None = None) -> None:
        self._unspaced = setup.unspaced and tokenize is None
        self.rules = self._adapt(setup.rules_for(tokenize or ("auto" if setup.unspaced else "none")))
        self._signature = self._sign(setup, self.rules)
        on_words = self.rules.tokenize == "none"
        self._unit = "word" if on_words else f"{self.rules.tokenize} token"
        self._suffix = "" if on_words else f" ({self.rules.tokenize})"

    def _adapt(self, rules: TokenRules) -> TokenRules:
        return rules

    def statistics(self, segments: Sequence[Segment]) -> Statistics:
        rows = []
        for segment in segments:
            hypothesis, references = segment.tokens(self.rules)
            reference = references[closest(hypothesis, references)]
            rows.append((*count_edits(hypothesis, reference), len(reference)))
        return np.array(rows, dtype=np.float64)

    def corpus_score(self, totals: Sequence[float]) -> WerScore:
        substitutions, deletions, insertions, length = map(int, totals)
        errors = substitutions + deletions + insertions
        rate = errors / length if length else None
        return WerScore(rate, self._signature, errors, substitutions, deletions, insertions, length)

    def line_score(self, statistics: Sequence[float], segment: Segment) -> WerScore:
        return self.corpus_score(statistics)

    def explain(self, segment: Segment) -> Alignment:
        hypothesis, references = segment.tokens(self.rules)
        best = closest(hypothesis, references)
        reference = segment.counted(self.rules)[best]
        edits = align(hypothesis, references[best])
        return Alignment(reference, *segment.placed_tokens(self.rules, reference), edits)

    def brief(self, score: WerScore) -> str:
        if score.score is None:
            return f"{self.label} –"
        rate = "<1%" if 0 < score.score <= 0.005 else f"{score.score:.0%}"
        return f"{self.label} {rate}{self._suffix}"

    def describe(self, score: WerScore, detail: Alignment) -> str:
        return self.corpus_describe(score)

    def describe_word(self, detail: Alignment, offset: int) -> str | None:
        index = token_at(detail.hypothesis_tokens, offset)
        if index is None:
            return None
        edit = next(edit for edit in detail.edits if index in edit.hypothesis)
        if edit.kind == "substitution":
            wanted = detail.reference_tokens[edit.reference[edit.hypothesis.index(index)]]
            return f"substituted for {quote(wanted.text)}"
        return "inserted" if edit.kind == "insertion" else "matches"

    def corpus_brief(self, score: WerScore) -> str:
        return f"{self.label} –" if score.score is None else f"{self.label} {score.score:.1%}{self._suffix}"

    def corpus_describe(self, score: WerScore) -> str:
        return (
            f"{score.substitutions} substituted · {score.deletions} deleted · "
            f"{score.insertions} inserted · reference of {plural(score.reference_length, self._unit)}"
        )

    @property
    def figure_label(self) -> str:
        return self.label + self._suffix

    def line_change(self, before: WerScore, now: WerScore) -> str:
        return signed_change(before.score, now.score, self.scale, [0, 1])

    def notices(self) -> list[str]:
        if not self._unspaced or not self._suffix:
            return []
        return [f"WER counts {self._unit}s, since this script has no spaces between words."]


class NormalizedWer(Wer):
    """What is left when case, punctuation and Unicode's variant forms are forgiven."""

    name = "wer-norm"
    label = "WER norm."

    def _adapt(self, rules: TokenRules) -> TokenRules:
        wanted = {*rules.normalize, "nfkc", "punctuation"}
        return replace(rules, lowercase=True, normalize=tuple(name for name in NORMALIZERS if name in wanted))


class RawWer(Wer):
    """The texts as they are written, whatever the settings forgive."""

    name = "wer-raw"
    label = "WER raw"

    def _adapt(self, rules: TokenRules) -> TokenRules:
        return TokenRules(rules.tokenize)
