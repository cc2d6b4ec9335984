"""Word error rate: the fewest substitutions, deletions and insertions, over the reference's length."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import TYPE_CHECKING, Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hypref.alignment.edits import Edit, align, closest, count_edits, count_many_edits, tally
from hypref.alignment.look_alikes import choose_matches, pair_look_alikes
from hypref.metrics.base import Metric, Score, Setup, Statistics, Tokenize, scores_from
from hypref.metrics.wording import Wording
from hypref.segment import Batch, Segment
from hypref.text.excerpts import plural, quote
from hypref.text.rules import Token, TokenRules
from hypref.validation import choice

if TYPE_CHECKING:  # loaded only for another distance than the default
    from hypref.alignment.weighted import Costs


@dataclass(frozen=True, slots=True)
class WerScore(Score):
    """An error rate as a fraction, which can pass 1. None if the reference has no words."""

    errors: int
    substitutions: int
    deletions: int
    insertions: int
    reference_length: int

    def _parts(self) -> str:
        edits = f"{self.substitutions} substituted, {self.deletions} deleted, {self.insertions} inserted"
        return f"{edits}, reference of {self.reference_length}"


@dataclass(frozen=True, slots=True)
class WeightedWerScore(WerScore):
    """WER as `cost` over the reference's length. An insertion or a deletion costs 1."""

    cost: float


@dataclass(frozen=True)
class Alignment:
    """The edits between a hypothesis and `references[reference]`, the one with the fewest errors."""

    reference: int
    hypothesis_tokens: tuple[Token, ...]
    reference_tokens: tuple[Token, ...]
    edits: tuple[Edit, ...]

    def errors_of_form(self) -> dict[str, int]:
        """How many of the errors are only of `case`, of `punctuation`, and of the writing of `numbers`."""
        from hypref.alignment.written_forms import FORMS, errors_of_form

        counts = errors_of_form(self.edits, self.hypothesis_tokens, self.reference_tokens)
        return {form: counts[form] for form in FORMS}


class _Aligned(NamedTuple):
    cost: float
    choice: int  # among the references that count
    edits: tuple[Edit, ...]


def _parse_distance(name: str, value: object) -> "Costs | None":
    from hypref.alignment.weighted import SCLITE, SPELLING, costs_from

    known = {"levenshtein": None, "sclite": SCLITE, "spelling": SPELLING}
    return costs_from(value) if callable(value) else known[choice(known)(name, value)]


Distance = Annotated["Costs | None", _parse_distance]


class Wer(Metric[WerScore, Alignment]):
    name = "wer"
    label = "WER"
    higher_is_better = False
    width = 6
    counts_words = True

    def __init__(self, setup: Setup, distance: Distance = None, tokenize: Tokenize = None) -> None:
        super().__init__(setup)
        self.rules = self._adapt(setup.words_for(tokenize or ("mixed" if setup.mixed_words else None)))
        self._costs = distance
        self.has_sclite_costs = distance is not None and not distance.in_rate
        self.weights = distance if distance and distance.in_rate else None
        self._choices = [f"dist:{distance.name}"] if distance else []
        self.signature = self._sign(self.rules, *self._choices)
        self._note_tokens(self.rules.tokenize, tokenize)

    def _adapt(self, rules: TokenRules) -> TokenRules:
        return rules

    def statistics(self, segments: Sequence[Segment]) -> Statistics:
        rows = np.array([self._count(segment) for segment in segments], dtype=np.float64)
        if self.setup.optional_words and self.counts_words:  # to sclite, a forgiven word is a correct one
            rows[:, 3] += [self._forgiven(segment) for segment in segments]
        return rows

    def _forgiven(self, segment: Segment) -> int:
        from hypref.alignment.alternatives import FORGIVEN

        chosen = self.explain(segment).reference if len(segment.references) > 1 else 0
        return (segment.hypothesis + segment.references[chosen]).count(FORGIVEN)

    def batch_statistics(self, batch: Batch) -> Statistics:
        if self._costs or self.setup.optional_words:
            return super().batch_statistics(batch)
        hypotheses, references, *others = batch.encoded(self.rules)
        if others:
            choices = zip(hypotheses, zip(references, *others, strict=True), strict=True)
            references = [own[closest(hypothesis, own)] for hypothesis, own in choices]
        errors = count_many_edits(hypotheses, references)
        return np.column_stack([errors, list(map(len, references)), errors.sum(axis=1), np.zeros(len(batch))])

    def _count(self, segment: Segment) -> tuple[float, ...]:
        """The three kinds of error, the reference's length, the cost, and whether the line is too long."""
        hypothesis, references = segment.tokens(self.rules)
        if self._costs and (best := segment.derive(self._align_weighted, self.rules)):
            return *tally(best.edits), len(references[best.choice]), best.cost, False
        reference = references[closest(hypothesis, references)]
        errors = count_edits(hypothesis, reference)
        return *errors, len(reference), sum(errors), self._costs is not None

    def _align_weighted(self, segment: Segment, rules: TokenRules) -> _Aligned | None:
        from hypref.alignment.weighted import align_weighted, total_cost

        hypothesis, references = segment.tokens(rules)
        aligned = []
        for index, reference in enumerate(references):
            edits = self._costs and align_weighted(hypothesis, reference, self._costs)
            if edits is None:
                return None
            cost = (
                total_cost(edits, hypothesis, reference, self.weights) if self.weights else sum(tally(edits))
            )
            aligned.append(_Aligned(cost, index, edits))
        return min(aligned, key=lambda candidate: round(candidate.cost, 9))

    def corpus_score(self, totals: Sequence[float]) -> WerScore:
        substitutions, deletions, insertions, length = map(int, totals[:4])
        cost, too_long = totals[4:]
        rate = cost / length if length and not too_long else None
        counts = substitutions + deletions + insertions, substitutions, deletions, insertions, length
        if self.weights:
            return WeightedWerScore(rate, self.signature, *counts, cost)
        return WerScore(rate, self.signature, *counts)

    def figures(self, totals: Statistics) -> NDArray[np.float64]:
        length, cost, too_long = totals[:, 3:].T
        return np.asarray(cost / np.where((length >= 1) & (too_long == 0), np.trunc(length), np.nan))

    def batch_line_scores(self, rows: Statistics, segments: Sequence[Segment]) -> Iterable[WerScore]:
        if self._costs:
            return super().batch_line_scores(rows, segments)
        counts = rows[:, :4].astype(np.int64).T
        errors, lengths = counts[:3].sum(axis=0).tolist(), counts[3].tolist()
        rates = [wrong / length if length else None for wrong, length in zip(errors, lengths, strict=True)]
        return scores_from(WerScore, len(rows), rates, repeat(self.signature), errors, *counts.tolist())

    def fewest_edits(self, segment: Segment) -> tuple[int, tuple[Edit, ...]]:
        """The closest of the references that count, and the edits that are counted against it."""
        if self._costs and (best := segment.derive(self._align_weighted, self.rules)):
            return best.choice, best.edits
        hypothesis, references = segment.tokens(self.rules)
        index = closest(hypothesis, references)
        return index, align(hypothesis, references[index])

    def explain(self, segment: Segment, only_matches: bool = False) -> Alignment:
        """A segment's alignment. With `only_matches` it is quicker, but substitutes need not look alike."""
        index, edits = self.fewest_edits(segment)
        if not self._costs and not self.rules.tokenize.startswith("char"):  # costs have chosen already
            hypothesis, references = segment.tokens(self.rules)
            edits = (choose_matches if only_matches else pair_look_alikes)(
                edits, hypothesis, references[index]
            )
        reference = segment.counted(self.rules)[index]
        return Alignment(reference, *segment.placed_tokens(self.rules, reference), edits)

    def corpus_notices(self, totals: Sequence[float]) -> list[str]:
        if not self._costs or not totals[5]:
            return []
        return [
            f"{self.label} has no rate: aligning {plural(int(totals[5]), 'segment')} by {self._costs.name} "
            f"costs takes over {self._costs.most_cells:,} pairs of words. "
            "Split the text, or use the default distance."
        ]


class NormalizedWer(Wer):
    """WER when case, punctuation, tags and the ways to write a number are forgiven."""

    name = "wer-norm"
    label = "WER norm."
    needs_language = True

    def __init__(
        self,
        setup: Setup,
        distance: Distance = None,
        tokenize: Tokenize = None,
        turkish_case: bool | None = None,
        decimal_comma: bool | None = None,
    ) -> None:
        self._turkish = setup.turkish_case if turkish_case is None else turkish_case
        self._decimal_comma = setup.decimal_comma if decimal_comma is None else decimal_comma
        super().__init__(setup, distance, tokenize)

    def _adapt(self, rules: TokenRules) -> TokenRules:
        from hypref.text.transcript import TranscriptRules

        subwords = ("subwords",) if "subwords" in rules.normalize else ()
        return TranscriptRules(
            rules.tokenize,
            lowercase=True,
            normalize=(*subwords, "nfkc", "tags", "word-breaks", "numbers"),
            equivalent=rules.equivalent,
            inline_tags=rules.inline_tags,
            functions=rules.functions,
            turkish=self._turkish,
            decimal_comma=self._decimal_comma,
        )


class RawWer(Wer):
    """WER of the texts as they are written, whatever the settings forgive."""

    name = "wer-raw"
    label = "WER raw"

    def _adapt(self, rules: TokenRules) -> TokenRules:
        return TokenRules(rules.tokenize, inline_tags=rules.inline_tags)


class WerWording(Wording[Wer, WerScore, Alignment], of=Wer):
    scale, digits, unit = 100, 1, "%"
    line_digits = (0, 1)

    def brief(self, score: WerScore) -> str:
        if score.score is None:
            return f"{self.metric.label} –"
        rate = "<1%" if 0 < score.score <= 0.005 else f"{score.score:.0%}"
        return f"{self.metric.label} {rate}{self.suffix}"

    def describe(self, score: WerScore, detail: Alignment) -> str:
        forms = [f"{form} {count}" for form, count in detail.errors_of_form().items() if count]
        return self.corpus_describe(score) + (f" · only form: {', '.join(forms)}" if forms else "")

    def describe_token(self, detail: Alignment, index: int) -> str | None:
        edit = next(edit for edit in detail.edits if index in edit.hypothesis)
        if edit.kind == "substitution":
            wanted = detail.reference_tokens[edit.reference[edit.hypothesis.index(index)]]
            said = f"substituted for {quote(wanted.text)}"
            if weights := self.metric.weights:
                said += f", costs {weights.of(wanted.text, detail.hypothesis_tokens[index].text):.2f}"
            return said
        return "inserted" if edit.kind == "insertion" else "matches"

    def corpus_brief(self, score: WerScore) -> str:
        return self.brief(score) if score.score is None else super().corpus_brief(score)

    def corpus_describe(self, score: WerScore) -> str:
        costing = ""
        if isinstance(score, WeightedWerScore) and score.substitutions:
            costing = f" (costing {score.cost - score.deletions - score.insertions:.2f})"
        return (
            f"{score.substitutions} substituted{costing} · {score.deletions} deleted · "
            f"{score.insertions} inserted · reference of {plural(score.reference_length, self.token_name)}"
        )
