"""Whether the information gets across: a reader model answers the user's questions from the hypothesis."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated

from hypref.inference.queries import Answer, Query, Task
from hypref.metrics.base import Attachment, Setup
from hypref.metrics.model_metric import ModelMetric, ModelScore, ModelWording, language_notices
from hypref.segment import Segment
from hypref.text.excerpts import plural, quote
from hypref.text.pieces import spans_of
from hypref.text.questions import (
    Question,
    decode_questions,
    encode_questions,
    mismatch,
    question_from,
    same_answer,
)
from hypref.validation import ModelName, OptionError, is_list

QUESTIONS = "qa.questions"
ENGLISH_MODEL = "deepset/roberta-base-squad2"
MULTILINGUAL_MODEL = "deepset/xlm-roberta-base-squad2"
_TRAINED_TO_ABSTAIN = re.compile(r"squad[-_]?v?2", re.I)
_DESCRIBED = 3  # questions


@dataclass(frozen=True, slots=True)
class QaScore(ModelScore):
    """The share of `questions` that are `correct`. Those that are `unusable` count in neither."""

    correct: int
    questions: int
    unusable: int


@dataclass(frozen=True)
class ReaderAnswer:
    """The stretch of a text that the reader model gives as its answer; empty if it finds none."""

    text: str = ""
    start: int = 0
    end: int = 0
    probability: float = 0.0
    accepted: bool = False


@dataclass(frozen=True)
class QuestionOutcome:
    """One question, and the reader's answers from the hypothesis and from a reference.

    `in_reference` is from `references[reference]`: the first that passes, else the first that has text.
    """

    question: str
    accepted: tuple[str, ...]
    in_hypothesis: ReaderAnswer
    in_reference: ReaderAnswer | None = None
    reference: int = 0
    problem: str | None = None  # why the question does not count


@dataclass(frozen=True)
class QuestionOutcomes:
    """The outcome of each of a segment's questions."""

    outcomes: tuple[QuestionOutcome, ...]


def _parse_questions(name: str, value: object) -> str | tuple[str, ...]:
    """Parses a file's name, or for each segment its questions."""
    if isinstance(value, str) and value:
        return value
    if not is_list(value):
        raise OptionError(
            f"{name} must be a file's name or, in Python, a list with a list of questions for each segment"
        )
    encoded = []
    for index, own in enumerate(value):
        listed = own if isinstance(own, Iterable) and not isinstance(own, str | Mapping) else [own]
        try:
            encoded.append(encode_questions(question_from(item) for item in listed if item not in (None, "")))
        except ValueError as error:
            raise OptionError(f"{name}[{index}]: {error}") from None
    return tuple(encoded)


class QuestionAnswering(ModelMetric[QaScore, QuestionOutcomes]):
    name = "qa"
    label = "QA"
    needs_reference = False
    value_count = 3

    def __init__(
        self,
        setup: Setup,
        questions: Annotated[str | tuple[str, ...] | None, _parse_questions] = None,
        model: ModelName = None,
        abstain: bool | None = None,
    ) -> None:
        self.given = questions
        self._english = setup.language in ("en", "")
        self.model = model or (ENGLISH_MODEL if self._english else MULTILINGUAL_MODEL)
        abstain = bool(_TRAINED_TO_ABSTAIN.search(self.model)) if abstain is None else abstain
        self._task = Task("reader.Reader", self.model, (("abstain", abstain),), batch=8)
        match = "en" if self._english else "plain"
        super().__init__(
            setup, f"model:{self.model}", f"abstain:{'yes' if abstain else 'no'}", f"match:{match}"
        )

    def attachments(self) -> Mapping[Attachment, object]:
        return {} if self.given is None else {Attachment(QUESTIONS, "questions"): self.given}

    def queries(self, segment: Segment) -> list[Query]:
        """A query for each question and text, apart so that the references' answers outlast edits."""
        bare = self.bare(segment)
        texts = [each for each in (bare.hypothesis, *bare.references) if each.strip()]
        pairs = [(asked.question, each) for asked in _questions(segment) for each in texts]
        return [Query(self._task, pair) for pair in dict.fromkeys(pairs)]

    def detail(self, segment: Segment, answers: Sequence[Answer]) -> QuestionOutcomes:
        said = {query.texts: answer for query, answer in zip(self.queries(segment), answers, strict=True)}
        return QuestionOutcomes(tuple(self._outcome(asked, segment, said) for asked in _questions(segment)))

    def _outcome(
        self, asked: Question, segment: Segment, said: Mapping[tuple[str, ...], Answer]
    ) -> QuestionOutcome:
        texts = segment.hypothesis, *segment.references
        answers = [said.get((asked.question, self.rules.bare(each)), {}) for each in texts]
        if long := next((answer for answer in answers if "limit" in answer), None):
            cause = f"it has {long['tokens']} tokens, and the model takes questions of {long['limit']}"
            return QuestionOutcome(*asked, ReaderAnswer(), problem=cause)
        own, *theirs = (self._reading(asked, *pair) for pair in zip(texts, answers, strict=True))
        reference = max(segment.present, key=lambda index: theirs[index].accepted)
        if not segment.references[reference].strip():
            return QuestionOutcome(*asked, own)
        there = theirs[reference]
        problem = (
            None if there.accepted else f"the reference itself gives {mismatch(there.text, asked.answers)}"
        )
        return QuestionOutcome(*asked, own, there, reference, problem)

    def _reading(self, asked: Question, passage: str, answer: Answer) -> ReaderAnswer:
        stretch = self.rules.bare(passage)[answer["start"] : answer["end"]] if answer else ""
        if not (words := stretch.strip()):
            return ReaderAnswer()
        first = answer["start"] + stretch.index(words)
        (span,) = spans_of([first, first + len(words)], passage, self.rules.markup, stripped=False)
        accepted = any(same_answer(words, each, self._english) for each in asked.answers)
        return ReaderAnswer(words, *span, answer["probability"], accepted)

    def values(self, segment: Segment, answers: Sequence[Answer]) -> Sequence[float]:
        outcomes = self.detail(segment, answers).outcomes
        counted = [outcome.in_hypothesis.accepted for outcome in outcomes if not outcome.problem]
        return sum(counted), len(counted), len(outcomes) - len(counted)

    def score_of(self, sums: Sequence[float], lines: int) -> QaScore:
        correct, counted, unusable = map(round, sums)
        return QaScore(correct / counted if counted else None, self.signature, correct, counted, unusable)

    def notices(self) -> list[str]:
        if self.given is None:
            return [f"QA needs questions with their accepted answers: set {QUESTIONS}."]
        advice = f"Set qa.model to one that knows its language, such as {MULTILINGUAL_MODEL}."
        return language_notices(self.label, self.model, self.setup.language, advice)

    def corpus_notices(self, totals: Sequence[float]) -> list[str]:
        if unusable := round(self.value_sums(totals)[2]):
            return [
                f"QA leaves out {plural(unusable, 'question')} that the model cannot read, or cannot answer "
                "from the reference itself. Explaining such a segment shows why."
            ]
        return []


def _questions(segment: Segment) -> list[Question]:
    try:
        return decode_questions(segment.attached.get(QUESTIONS, ""))
    except (ValueError, TypeError):
        raise OptionError(
            f"{QUESTIONS} must be a list with each segment's questions; the library reads no files"
        ) from None


class QaWording(ModelWording[QuestionAnswering, QaScore, QuestionOutcomes], of=QuestionAnswering):
    def basis(self, score: QaScore) -> str:
        return f" ({score.correct}/{score.questions})" if score.questions else ""

    def describe_line(self, score: QaScore, detail: QuestionOutcomes) -> str:
        if not detail.outcomes:
            return (
                "no questions for this segment" if self.metric.given else f"needs questions: set {QUESTIONS}"
            )
        outcomes = sorted(detail.outcomes, key=lambda each: (_is_right(each), bool(each.problem)))
        parts = list(map(_describe, outcomes[:_DESCRIBED]))
        return " · ".join(parts + [f"{len(outcomes) - len(parts)} more"] * (len(outcomes) > len(parts)))

    def describe_place(self, detail: QuestionOutcomes, offset: int) -> str | None:
        for outcome in detail.outcomes:
            if outcome.in_hypothesis.start <= offset < outcome.in_hypothesis.end:
                kind = "accepted" if outcome.in_hypothesis.accepted else "unlisted"
                return f"in the {kind} answer to {quote(outcome.question, 60)}"
        return None

    def corpus_describe(self, score: QaScore) -> str:
        if score.pending:
            return super().corpus_describe(score)
        return f"{score.correct} of {plural(score.questions, 'question')} answered right"


def _is_right(outcome: QuestionOutcome) -> bool:
    return outcome.in_hypothesis.accepted and not outcome.problem


def _describe(outcome: QuestionOutcome) -> str:
    question, answer = quote(outcome.question, 60), outcome.in_hypothesis
    if outcome.problem:
        return f"{question} is not counted: {outcome.problem}"
    given = quote(answer.text) if answer.accepted else mismatch(answer.text, outcome.accepted)
    return f"{question} gives {given}"
