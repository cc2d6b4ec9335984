"""Perplexity: how surprised a language model is by the hypothesis, or the system was by its own output."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, NamedTuple

from rapidfuzz.distance import Indel

from hypref.inference.queries import Answer, Query, Task
from hypref.metrics.base import Attachment, Setup
from hypref.metrics.model_metric import ModelMetric, ModelScore, ModelWording, language_notices
from hypref.segment import Segment
from hypref.text.excerpts import plural, quote
from hypref.text.logprobs import (
    Lines,
    LogprobError,
    fitting_tokens,
    parse_base,
    parse_logprobs,
    parse_tokens,
    read_losses,
    spell_out,
)
from hypref.text.pieces import spans_of, whole_words
from hypref.validation import ModelName

_LOGPROBS = Attachment("perplexity.logprobs", "logprobs", per_system=True)
_TOKENS = Attachment("perplexity.tokens", "tokens")

_ENGLISH_MODEL = "HuggingFaceTB/SmolLM2-135M"
_MULTILINGUAL_MODEL = "Qwen/Qwen3-0.6B-Base"
_WINDOW = 1024
_WORDS_SHOWN = 3
_SURPRISING = math.log(2)  # a word that was likelier than not is no surprise
_UNUSABLE = (
    "the log-probabilities there are blank, malformed or above 0. Explaining such a segment shows the fault"
)


@dataclass(frozen=True, slots=True)
class PerplexityScore(ModelScore):
    """Perplexity: the geometric mean of the lines. `token_weighted` counts each of the `tokens` alike.

    It is `stale` if it rests on log-probabilities that were written before a line was edited.
    """

    token_weighted: float | None
    tokens: int
    stale: bool


class WordLoss(NamedTuple):
    """A word and its `loss`: minus the natural logarithm of its probability, summed over its `tokens`.

    `start` and `end` are its place in the hypothesis; both are 0 if it is not found there.
    """

    text: str
    start: int
    end: int
    loss: float
    tokens: int


@dataclass(frozen=True)
class TokenLosses:
    """A line's `losses`, one a token, in nats. `words` is empty if the tokens' texts are not known."""

    losses: tuple[float, ...] = ()
    words: tuple[WordLoss, ...] = ()
    end_loss: float | None = None  # of the end of the sentence, if the system gave one
    problem: str | None = None  # what is wrong with the given log-probabilities or tokens


class Perplexity(ModelMetric[PerplexityScore, TokenLosses]):
    """Perplexity. Its values: the mean loss, the loss, the tokens, whether stale, whether tokens misfit."""

    name = "perplexity"
    label = "Perplexity"
    higher_is_better = False
    needs_reference = False
    reads_logprobs = True
    headline_fields = ("score", "token_weighted")
    value_count = 5
    left_out_because = "an empty line has no tokens to score"

    def __init__(
        self,
        setup: Setup,
        model: ModelName = None,
        logprobs: Annotated[Lines | None, parse_logprobs] = None,
        tokens: Annotated[Lines | None, parse_tokens] = None,
        base: Annotated[str, parse_base] = "e",
    ) -> None:
        self._base = base
        self._ignores_logprobs = model is not None and logprobs is not None
        self._given: dict[Attachment, Lines] = {}
        if model is None and logprobs is not None:
            self.model = ""
            self._given = {_LOGPROBS: logprobs} if tokens is None else {_LOGPROBS: logprobs, _TOKENS: tokens}
            super().__init__(setup, "source:logprobs", f"base:{base}")
        else:
            self.model = model or (_ENGLISH_MODEL if setup.language in ("en", "") else _MULTILINGUAL_MODEL)
            window = f"window:{_WINDOW}/{_WINDOW // 2}"
            super().__init__(setup, f"model:{self.model}", "end:no", window)
        self._task = Task("perplexity.Losses", self.model, (("window", _WINDOW),))

    def attachments(self) -> Mapping[Attachment, object]:
        return self._given

    def queries(self, segment: Segment) -> Sequence[Query]:
        line = self.bare(segment).hypothesis.strip()
        return [Query(self._task, (line,))] if line and self.model else ()

    def values(self, segment: Segment, answers: Sequence[Answer]) -> Sequence[float] | None:
        stale = misfit = False
        if self.model:
            losses = answers[0]["losses"] if answers else []
        else:
            try:
                losses = read_losses(segment.attached.get(_LOGPROBS.key, ""), self._base)
            except LogprobError:
                return None
            tokens = segment.attached.get(_TOKENS.key)
            stale = bool(segment.attached.get(_LOGPROBS.stale_key))
            misfit = bool(tokens and fitting_tokens(tokens, len(losses)) is None)
        loss = math.fsum(losses)
        return (loss / len(losses), loss, len(losses), stale, misfit) if losses else None

    def score_of(self, sums: Sequence[float], lines: int) -> PerplexityScore:
        if not lines:
            return PerplexityScore(None, self.signature, None, 0, False)
        means, loss, tokens, stale, _ = sums
        return PerplexityScore(
            math.exp(means / lines), self.signature, math.exp(loss / tokens), round(tokens), bool(stale)
        )

    def detail(self, segment: Segment, answers: Sequence[Answer]) -> TokenLosses:
        if not self.model:
            return self._given_detail(segment)
        if not answers:
            return TokenLosses()
        line, losses = segment.hypothesis, answers[0]["losses"]
        spans = spans_of(answers[0]["spans"], line, self.rules.markup)
        return TokenLosses(tuple(losses), _words(line, spans, losses))

    def _given_detail(self, segment: Segment) -> TokenLosses:
        try:
            losses = tuple(read_losses(segment.attached.get(_LOGPROBS.key, ""), self._base))
        except LogprobError as error:
            return TokenLosses(problem=str(error))
        given = segment.attached.get(_TOKENS.key)
        unedited = "" if segment.attached.get(_LOGPROBS.stale_key) else segment.hypothesis
        tokens = fitting_tokens(given or unedited, len(losses))
        if not tokens:
            counts = f"{plural(len((given or '').split()), 'token')} given for {plural(len(losses), 'value')}"
            return TokenLosses(losses, problem=counts if given and tokens is None else None)
        joined, spans = spell_out(tokens)
        words = _placed(_words(joined, spans, losses), joined, segment.hypothesis)
        return TokenLosses(losses, words, losses[-1] if len(losses) > len(tokens) else None)

    def notices(self) -> list[str]:
        advice = f"Set perplexity.model to one that knows its language, such as {_MULTILINGUAL_MODEL}."
        unused = "Perplexity comes from perplexity.model, so the system's log-probabilities are not used."
        return (
            language_notices(self.label, self.model, self.setup.language, advice)
            + [unused] * self._ignores_logprobs
        )

    def comparison_notices(self, scores: Sequence[PerplexityScore]) -> list[str]:
        if self.model and len({score.signature for score in scores}) == 1:
            return []
        return [
            "These perplexities come from different models, or from each system's own log-probabilities. "
            "They compare only if the tokeniser and the data are the same. Set perplexity.model."
        ]

    def corpus_notices(self, totals: Sequence[float]) -> list[str]:
        notices = super().corpus_notices(totals)
        if self.model:
            return notices
        notices = [notice.replace(self.left_out_because, _UNUSABLE) for notice in notices]
        stale, misfit = map(round, self.value_sums(totals)[3:])
        if stale:
            notices.append(
                f"Perplexity is stale in {plural(stale, 'segment')}, edited since the system wrote "
                "its log-probabilities."
            )
        if misfit:
            notices.append(
                f"In {plural(misfit, 'segment')} the tokens do not match the log-probabilities in number. "
                "Check that both come from this output."
            )
        return notices


def _words(line: str, spans: Sequence[tuple[int, int]], losses: Sequence[float]) -> tuple[WordLoss, ...]:
    return tuple(
        WordLoss(line[start:end], start, end, math.fsum(losses[at] for at in pieces), len(pieces))
        for start, end, pieces in whole_words(line, spans)
    )


def _placed(words: Sequence[WordLoss], joined: str, hypothesis: str) -> tuple[WordLoss, ...]:
    """The system's words at their places in the hypothesis, which may since be detokenised or edited."""
    blocks = Indel.opcodes(_folded(joined), _folded(hypothesis)).as_matching_blocks()
    offsets = {block.a + step: block.b + step for block in blocks for step in range(block.size)}
    placed = []
    for word in words:
        start, end = offsets.get(word.start, len(hypothesis)), offsets.get(word.end - 1, -1) + 1
        found = _folded(hypothesis[start:end]).replace(" ", "") == _folded(word.text).replace(" ", "")
        placed.append(word._replace(start=start, end=end) if found else word._replace(start=0, end=0))
    return tuple(placed)


def _folded(line: str) -> str:
    """The line in lower case, at the same length."""
    return "".join(character.lower()[0] for character in line)


class PerplexityWording(ModelWording[Perplexity, PerplexityScore, TokenLosses], of=Perplexity):
    digits = 2

    def describe_line(self, score: PerplexityScore, detail: TokenLosses) -> str:
        if score.score is None:
            return f"not scored: {detail.problem or self.metric.left_out_because}"
        parts = ["edited since the system wrote its log-probabilities"] * score.stale
        if detail.words:
            named = [(quote(word.text, 24), word.loss) for word in detail.words]
            named += [] if detail.end_loss is None else [("the end", detail.end_loss)]
        else:
            named = [(f"token {number}", loss) for number, loss in enumerate(detail.losses, 1)]
        worst = sorted(named, key=lambda pair: -pair[1])[:_WORDS_SHOWN]
        listed = ", ".join(f"{name} ({_chance(loss)})" for name, loss in worst if loss > _SURPRISING)
        parts.append(f"most surprising: {listed}" if listed else "nothing was surprising")
        return " · ".join([*parts, detail.problem or plural(score.tokens, "token")])

    def describe_place(self, detail: TokenLosses, offset: int) -> str | None:
        for word in detail.words:
            if word.start <= offset < word.end:
                pieces = f" over {word.tokens} tokens" if word.tokens > 1 else ""
                return f"probability {_chance(word.loss)}{pieces}"
        return None

    def write_figure(self, figure: float | None) -> str:
        return f"{figure:.2e}" if figure and figure >= 1e7 else super().write_figure(figure)

    def brief(self, score: PerplexityScore) -> str:
        return self.corpus_brief(score)

    def corpus_describe(self, score: PerplexityScore) -> str:
        if score.score is None:
            return "pending" if score.pending else "no line is scored"
        return f"geometric mean of lines · token-weighted {self.write_figure(score.token_weighted)}"


def _chance(loss: float) -> str:
    if loss <= math.log(100):
        return f"{math.exp(-loss):.0%}"
    if loss < math.log(1e6):
        return f"1 in {float(f'{math.exp(loss):.2g}'):,.0f}"
    return f"1 in 10^{loss / math.log(10):.0f}"
