"""Translation edit rate (Snover et al. 2006): WER in which moving a block of words is one edit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from hypref.alignment.edits import Edit, edits_along
from hypref.alignment.shifts import MOST_CANDIDATES, ShiftSearch, search_encoded, search_shifts
from hypref.metrics.base import Metric, Score, Setup, Statistics, Tokenize
from hypref.metrics.wording import Wording
from hypref.segment import Batch, Segment
from hypref.text.excerpts import plural, quote
from hypref.text.rewrites import Rewrite
from hypref.text.rules import Token, TokenRules
from hypref.text.tokenizers import Tokenizer, tercom_rewrites
from hypref.text.words import is_unspaced

_SHIFTS_NAMED = 2


@dataclass(frozen=True, slots=True)
class TerScore(Score):
    """TER in percent, which can pass 100. `reference_length` is the mean over a segment's references."""

    edits: int
    shifts: int
    substitutions: int
    deletions: int
    insertions: int
    reference_length: float


class Shift(NamedTuple):
    """A block of tokens that TER moves as one edit."""

    tokens: tuple[int, ...]  # indexes into the hypothesis as it is written
    places: int  # how far they go; negative towards the start
    saves: int  # edits that are no longer needed; the shift itself costs one


@dataclass(frozen=True)
class ShiftedAlignment:
    """TER's edits against `references[reference]`. The `shifts` give the `order` that `edits` index."""

    reference: int
    hypothesis_tokens: tuple[Token, ...]
    reference_tokens: tuple[Token, ...]
    shifts: tuple[Shift, ...]
    order: tuple[int, ...]
    edits: tuple[Edit, ...]
    capped: bool  # the search stopped at its limit of candidates, so further shifts might have helped


class Ter(Metric[TerScore, ShiftedAlignment]):
    name = "ter"
    label = "TER"
    higher_is_better = False
    width = 7

    def __init__(
        self,
        setup: Setup,
        case_sensitive: bool = False,
        normalized: bool = False,
        no_punct: bool = False,
        asian_support: bool = False,
        tokenize: Tokenize = None,
    ) -> None:
        super().__init__(setup)
        if normalized and asian_support:
            tokenize = tokenize or "none"
        words = setup.words_for(tokenize)
        words = replace(words, lowercase=words.lowercase or not case_sensitive)
        rewrites = tercom_rewrites(normalized, no_punct, asian_support)
        steps = {"normalized": normalized, "no-punct": no_punct, "asian": asian_support}
        tercom = "+".join(step for step, on in steps.items() if on and rewrites) or "none"
        self._hypothesis_rules = _with_rewrites(words, rewrites, tercom)
        # sacreBLEU tokenises references twice, which splits a little more: the 's of "John's."
        self.rules = _with_rewrites(words, rewrites * 2, f"{tercom} twice")
        self.signature = self._sign(words, f"tercom:{tercom}")
        self._note_tokens(words.tokenize, tokenize)

    def _search(self, segment: Segment, rules: TokenRules) -> tuple[int, ShiftSearch] | None:
        """The reference that needs the fewest edits, the first of equals, and its search."""
        hypothesis, references = segment.tokens(rules)
        if self._hypothesis_rules is not rules:
            hypothesis = self._hypothesis_rules.tokens(segment.hypothesis)
        searches = []
        for index, reference in zip(segment.counted(rules), references, strict=True):
            if (search := search_shifts(hypothesis, reference)) is None:
                return None
            searches.append((index, search))
        return min(searches, key=lambda found: found[1].edits)

    def statistics(self, segments: Sequence[Segment]) -> Statistics:
        rows = []
        for segment in segments:
            _, references = segment.tokens(self.rules)
            found = segment.derive(self._search, self.rules)
            rows.append(_row(found[1] if found else None, sum(map(len, references)) / len(references)))
        return np.array(rows, dtype=np.float64)

    def batch_statistics(self, batch: Batch) -> Statistics:
        if batch.references > 1 or self._hypothesis_rules is not self.rules:
            return super().batch_statistics(batch)
        hypotheses, references = batch.encoded(self.rules)
        searches = map(search_encoded, hypotheses, references)
        return np.array(list(map(_row, searches, map(len, references))), dtype=np.float64)

    def corpus_score(self, totals: Sequence[float]) -> TerScore:
        segments, abandoned, length = totals[:3]
        shifts, substitutions, deletions, insertions = map(int, totals[3:])
        edits = shifts + substitutions + deletions + insertions
        rate = 100 * (edits / length) if length else 100.0 * bool(edits)
        score = rate if segments and not abandoned else None
        return TerScore(score, self.signature, edits, shifts, substitutions, deletions, insertions, length)

    def explain(self, segment: Segment) -> ShiftedAlignment:
        found = segment.derive(self._search, self.rules)
        reference, search = found or (segment.counted(self.rules)[0], ShiftSearch([], "", False))
        tokens = self._hypothesis_rules.placed_tokens(segment.hypothesis)
        order = list(range(len(tokens)))
        shifts = []
        for shift, saves in search.shifts:
            block = order[shift.start : shift.start + shift.length]
            order = shift.apply(order)
            shifts.append(Shift(tuple(block), order.index(block[0]) - shift.start, saves))
        wanted = self.rules.placed_tokens(segment.references[reference])
        edits = edits_along(search.path)
        return ShiftedAlignment(reference, tokens, wanted, tuple(shifts), tuple(order), edits, search.capped)

    def corpus_notices(self, totals: Sequence[float]) -> list[str]:
        if not totals[1]:
            return []
        return [
            f"TER has no rate: the search for shifts is too long in {plural(int(totals[1]), 'segment')}. "
            "Split the text into sentences or paragraphs, or use WER."
        ]


def _row(search: ShiftSearch | None, reference_length: float) -> tuple[float, ...]:
    edits = (len(search.shifts), *map(search.path.count, "sdi")) if search else (0, 0, 0, 0)
    return 1, search is None, reference_length, *edits


def _with_rewrites(rules: TokenRules, rewrites: tuple[Rewrite, ...], name: str) -> TokenRules:
    if not rewrites:
        return rules
    own = Tokenizer(rules.tokenizer.split, (*rules.tokenizer.rewrites, *rewrites))
    return replace(rules, tokenize=f"{rules.tokenize}+{name}", own=own)


class TerWording(Wording[Ter, TerScore, ShiftedAlignment], of=Ter):
    digits = 1

    def describe(self, score: TerScore, detail: ShiftedAlignment) -> str:
        if score.score is None:
            return "too long to search for shifts"
        named = [
            f"{_block(detail, shift)} {_way(shift)}, in place of {plural(shift.saves, 'edit')}"
            for shift in detail.shifts[:_SHIFTS_NAMED]
        ]
        named += ["…"] * (len(detail.shifts) > _SHIFTS_NAMED)
        named += [f"the search stopped at {MOST_CANDIDATES:,} candidates"] * detail.capped
        return self._counts(score, f" ({'; '.join(named)})" if named else "")

    def describe_token(self, detail: ShiftedAlignment, index: int) -> str | None:
        if not detail.edits:
            return None
        said = [f"shifted {_way(shift)}" for shift in detail.shifts if index in shift.tokens]
        place = detail.order.index(index)
        edit = next(edit for edit in detail.edits if place in edit.hypothesis)
        if edit.kind == "substitution":
            wanted = detail.reference_tokens[edit.reference[edit.hypothesis.index(place)]]
            said.append(f"substituted for {quote(wanted.text)}")
        else:
            said.append("inserted" if edit.kind == "insertion" else "matches")
        return ", then ".join(said)

    def corpus_describe(self, score: TerScore) -> str:
        return "no rate" if score.score is None else self._counts(score, "")

    def _counts(self, score: TerScore, about_shifts: str) -> str:
        length = f"{score.reference_length:.1f}".removesuffix(".0")
        whose = "reference of" if self.metric.setup.references == "1" else "references averaging"
        return (
            f"{plural(score.shifts, 'shift')}{about_shifts} · {score.substitutions} substituted · "
            f"{score.deletions} deleted · {score.insertions} inserted · "
            f"{whose} {length} {self.token_name}{'s' * (length != '1')}"
        )


def _block(detail: ShiftedAlignment, shift: Shift) -> str:
    words = [detail.hypothesis_tokens[index].text for index in shift.tokens]
    return quote(("" if is_unspaced(words[0]) else " ").join(words), 30)


def _way(shift: Shift) -> str:
    return f"{plural(abs(shift.places), 'place')} {'later' if shift.places > 0 else 'earlier'}"
