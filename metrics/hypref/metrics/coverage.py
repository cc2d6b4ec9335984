"""Coverage: which words of a translation and of its source are linked by meaning. It needs no reference."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from hypref.alignment.gaps import Gap
from hypref.alignment.links import Link
from hypref.alignment.meaning import MeaningLinks, block_offsets, link_by_meaning
from hypref.alignment.order import LinkedOrder
from hypref.inference.queries import Answer, Query
from hypref.metrics.base import Setup
from hypref.metrics.linking import DEFAULT_MODEL, SMALL_MODEL, LinkModel, placed_words
from hypref.metrics.model_metric import ModelScore, ModelWording, SourceMetric
from hypref.metrics.order import WordOrder
from hypref.permutations.scores import DEFAULT_BETA, tree_losses
from hypref.segment import Nearby, Segment
from hypref.text.excerpts import quote
from hypref.text.rules import Token, TokenRules, token_at
from hypref.text.words import WHOLE_WORDS, Span, is_word
from hypref.validation import Layer, ModelName, SegmentTexts

_MOST_QUOTED = 3  # stretches of the source that one word renders
# Under this cosine are 2% of good sentences and 6% of labels at most, but 43% in Livonian, which LaBSE lacks.
_UNLIKE, _TOO_MANY_UNLIKE, _FEWEST_UNLIKE = 0.5, 0.25, 5


@dataclass(frozen=True, slots=True)
class CoverageScore(ModelScore):
    """The share of the words that are linked: of the `source`, of the `hypothesis`, and of both (`score`)."""

    source: float | None
    hypothesis: float | None


class Rival(NamedTuple):
    """The source of a nearby segment, which a line that has slipped would translate."""

    offset: int  # 1 for the next segment
    source: str
    cosine: float  # with the translation


@dataclass(frozen=True)
class SourceLinks:
    """A translation's words and punctuation marks, its source's, and the links between them."""

    source: str
    hypothesis_tokens: tuple[Token, ...]
    source_tokens: tuple[Token, ...]
    meaning: MeaningLinks
    cosine: float  # of the two whole texts
    blocks: Sequence[Sequence[int]]  # for each side, where the runs start that translate each other
    gaps: Sequence[Sequence[Gap]]  # for each side, what the other may lack
    rivals: Sequence[Rival]

    @property
    def links(self) -> list[Link]:
        """Each link's index among `hypothesis_tokens`, and among `source_tokens`."""
        return list(self.meaning.links)

    def linked(self, side: int) -> set[int]:
        """The indexes of the tokens that have a link: of the hypothesis (0) or of the source (1)."""
        return {link[side] for link in self.meaning.links}

    def rendered(self, offset: int) -> list[Span]:
        """The stretches of the source that the word at this offset of the hypothesis renders."""
        index = token_at(self.hypothesis_tokens, offset)
        return _runs(self.source_tokens, [j for i, j in self.meaning.links if i == index])

    def rendering(self, offset: int) -> list[Span]:
        """The stretches of the hypothesis that render the word at this offset of the source."""
        index = token_at(self.source_tokens, offset)
        return _runs(self.hypothesis_tokens, [i for i, j in self.meaning.links if j == index])

    @cached_property
    def order(self) -> WordOrder:
        """The translation's word order, with the source in the place of a reference."""
        own, links = self.hypothesis_tokens, self.meaning.one_to_one()
        order = LinkedOrder(0, len(own), len(self.source_tokens), links, lambda: [each.text for each in own])
        losses = tuple(tree_losses(order.tree, "pet", DEFAULT_BETA))
        return WordOrder(0, own, self.source_tokens, tuple(links), order.tree, losses, order.moves)


def _runs(tokens: Sequence[Token], indexes: Sequence[int]) -> list[Span]:
    """The offsets of these tokens, given in order, with neighbours joined."""
    runs: list[Span] = []
    for before, index in zip([-2, *indexes], indexes, strict=False):
        start = runs.pop()[0] if index == before + 1 else tokens[index].start
        runs.append((start, tokens[index].end))
    return runs


def _rivals(segment: Segment) -> Nearby:
    """The nearby sources that are not far too long for the line to translate, and slow to read beside it."""
    longest = 10 * len(segment.hypothesis) + 200
    return tuple((offset, source) for offset, source in segment.nearby if len(source) <= longest)


class Coverage(SourceMetric[CoverageScore, SourceLinks | None]):
    name = "coverage"
    label = "Coverage"
    needs_reference = needs_language = False
    value_count = 6
    left_out_because = "it has no source"
    reach = 2  # the segments each way whose sources are a line's rivals: it spans a blank line

    def __init__(
        self, setup: Setup, model: ModelName = None, layer: Layer = None, source: SegmentTexts = None
    ) -> None:
        self.model = LinkModel(setup.rules, model, layer)
        super().__init__(setup, source, self.model.signature)

    def queries(self, segment: Segment) -> list[Query]:
        source = self.source_of(segment) or ""
        rivals = (text for _, text in _rivals(segment))
        return [self.model.query_with_trials(segment.hypothesis, source, rivals)] if source.strip() else []

    def explain(self, segment: Segment) -> SourceLinks | None:
        return segment.derive(self._link, self.rules)  # the score and two checks all ask

    def detail(self, segment: Segment, answers: Sequence[Answer]) -> SourceLinks | None:
        return self.explain(segment)

    def _link(self, segment: Segment, rules: TokenRules) -> SourceLinks | None:
        answers = self.answers(segment)
        if not answers or "texts" not in (answer := answers[0]):
            return None
        ours, theirs = (placed_words(WHOLE_WORDS, text) for text in self.queries(segment)[0].texts[:2])
        meaning = link_by_meaning(answer, [token[1:] for token in ours], [token[1:] for token in theirs])
        blocks = list(map(block_offsets, answer["texts"]))
        gaps = [[Gap(*gap) for gap in own] for own in answer["gaps"]]
        rivals = [Rival(*own, cosine) for own, cosine in zip(_rivals(segment), answer["rivals"], strict=True)]
        source = self.source_of(segment) or ""
        return SourceLinks(source, ours, theirs, meaning, answer["cosine"], blocks, gaps, rivals)

    def values(self, segment: Segment, answers: Sequence[Answer]) -> Sequence[float] | None:
        found = self.explain(segment)
        if found is None:
            return None
        counts: list[int] = []
        for side, tokens in enumerate((found.hypothesis_tokens, found.source_tokens)):
            words = {index for index, token in enumerate(tokens) if is_word(token.text)}
            counts += len(words & found.linked(side)), len(words)
        is_translated = bool(found.hypothesis_tokens)
        return [*counts, is_translated and found.cosine < _UNLIKE, is_translated]

    def score_of(self, sums: Sequence[float], lines: int) -> CoverageScore:
        own_linked, own, source_linked, source = sums[:4]
        shares = (own_linked + source_linked, own + source), (source_linked, source), (own_linked, own)
        score, *sides = (linked / words if words else None for linked, words in shares)
        return CoverageScore(score, self.signature, *sides)

    def notices(self) -> list[str]:
        if self.model.measured_as:
            return []
        return [
            f"Coverage's findings have thresholds only for {DEFAULT_MODEL} and {SMALL_MODEL}, at their "
            "usual layers. The first's are used, and may mark far too much or too little."
        ]

    def corpus_notices(self, totals: Sequence[float]) -> list[str]:
        unlike, translated = map(round, self.value_sums(totals)[4:])
        doubt = (
            f"Coverage finds {unlike} of {translated} translated segments unlike their source. Either the "
            "two do not belong together, or its model does not know one of their languages, and then its "
            "score and findings are not to be trusted."
        )
        is_doubtful = unlike >= max(_FEWEST_UNLIKE, _TOO_MANY_UNLIKE * translated)
        is_whole = self.corpus_score(totals).score is not None  # the lines read first may be the worst
        return super().corpus_notices(totals) + [doubt] * (is_doubtful and is_whole)

    def comparison_notices(self, scores: Sequence[CoverageScore]) -> list[str]:
        return ["Coverage is no measure of quality: the more literal translation has the higher one."]


class CoverageWording(ModelWording[Coverage, CoverageScore, SourceLinks], of=Coverage):
    scale, digits, unit, line_digits = 100, 1, "%", (0,)

    def brief(self, score: CoverageScore) -> str:
        return self._labelled(score, _percent(score.score))

    def describe(self, score: CoverageScore, detail: SourceLinks | None) -> str:
        if detail is None and not score.pending:
            return "no links: the line has no source, or the model could not run"
        return super().describe(score, detail)

    def describe_place(self, detail: SourceLinks, offset: int) -> str | None:
        if token_at(detail.hypothesis_tokens, offset) is None:
            return None
        quoted = [quote(detail.source[start:end]) for start, end in detail.rendered(offset)[:_MOST_QUOTED]]
        return f"renders {' and '.join(quoted)}" if quoted else "linked to no source word"

    def corpus_describe(self, score: CoverageScore) -> str:
        if score.score is None:
            return "pending" if score.pending else "no words to link"
        source, own = _percent(score.source), _percent(score.hypothesis)
        return f"{source} of the source's words are linked, and {own} of the draft's · no quality score"


def _percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.0%}"
