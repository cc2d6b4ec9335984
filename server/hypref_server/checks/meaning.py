"""`meaning` and `question`: what the task-oriented metrics say of a line, once a model has read it."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, cast

from hypref.alignment.edits import align
from hypref.text.excerpts import quote
from hypref.text.words import Span, is_unspaced
from hypref_server.checks.base import Finding, Related, ScoredSegment
from hypref_server.checks.reading.text import TokenizedText
from hypref_server.checks.screening import only_if

if TYPE_CHECKING:  # a command loads only the metrics that are on
    from hypref.metrics.entailment import EntailmentScore, MeaningVerdict
    from hypref.metrics.qa import QaScore, QuestionOutcome, QuestionOutcomes

_SHORT_STRETCH = 6  # words; twice as many characters of a script without spaces
_MESSAGES = {
    "contradicted": "this line and {} cannot both be true",
    "omitted": "{} says something that this line does not",
    "added": "this line says something that {} does not",
    "omitted and added": "this line and {} each say something that the other does not",
}


@only_if(lambda context: "entailment" in context.scorer.metrics)
def check_meaning(scored: ScoredSegment) -> Iterator[Finding]:
    score = cast("EntailmentScore | None", scored.scores.get("entailment"))
    if not score or score.passed != 0:
        return
    judged: MeaningVerdict | None = scored.context.scorer.metrics["entailment"].explain(scored.segment)
    if not judged or not judged.verdict or judged.evident or not scored.hypothesis.words:
        return  # `empty` says it better
    partner = next(each for each in scored.references if each.reference == judged.reference)
    here, there = _differing(scored.hypothesis, partner)
    sureness = min(judged.probability, 0.99)  # no model is certain
    reason = _MESSAGES[judged.verdict].format(partner.name)
    message = f"Meaning {judged.verdict}: {reason} (probability {sureness:.0%})."
    related = partner.related(*there, f"{quote(partner.text[slice(*there)])} in the reference")
    yield Finding("meaning", "information", message, *here, related, subject=judged.verdict)


def _differing(text: TokenizedText, reference: TokenizedText) -> tuple[Span, Span]:
    """What to mark on each side. The model does not say where, so all unless the difference is small."""
    edits = [edit for edit in align(text.words, reference.words) if edit.kind != "match"]
    if not edits:
        return _whole(text.text), _whole(reference.text)
    here = range(edits[0].hypothesis.start, edits[-1].hypothesis.stop)
    there = range(edits[0].reference.start, edits[-1].reference.stop)
    return _marked(text, here), _marked(reference, there)


def _marked(text: TokenizedText, stretch: range) -> Span:
    """The span of a short stretch of words. An empty one is a gap, and the words beside it are marked."""
    around = (
        slice(stretch.start, stretch.stop) if stretch else slice(max(0, stretch.start - 1), stretch.stop + 1)
    )
    spans, length = text.spans[around], sum(0.5 if is_unspaced(word) else 1 for word in text.words[around])
    return (spans[0][0], spans[-1][1]) if 0 < length <= _SHORT_STRETCH else _whole(text.text)


def _whole(text: str) -> Span:
    return len(text) - len(text.lstrip()) if text.strip() else 0, len(text.rstrip())


@only_if(lambda context: "qa" in context.scorer.metrics)
def check_questions(scored: ScoredSegment) -> Iterator[Finding]:
    score = cast("QaScore | None", scored.scores.get("qa"))
    if not score or (score.correct == score.questions and not score.unusable):
        return
    from hypref.text.questions import mismatch

    text = scored.segment.hypothesis
    detail: QuestionOutcomes | None = scored.context.scorer.metrics["qa"].explain(scored.segment)
    for outcome in detail.outcomes if detail else ():
        question, answer = quote(outcome.question, 80), outcome.in_hypothesis
        if outcome.problem:
            advice = " Reword the question, or accept that answer." if _related(outcome) else ""
            message = f"{question} is not counted: {outcome.problem}.{advice}"
            # The question is at fault, so only the line's start is marked.
            start, end = next(iter(scored.hypothesis.spans), (0, 0))
        elif not answer.accepted and text.strip():
            message = f"{question} gives {mismatch(answer.text, outcome.accepted)}."
            start, end = (answer.start, answer.end) if answer.text else _whole(text)
        else:
            continue
        # Dismissing a wrong answer does not hide another one later.
        subject = outcome.question if outcome.problem else f"{outcome.question} → {answer.text}"
        yield Finding("question", "information", message, start, end, _related(outcome), subject=subject)


def _related(outcome: "QuestionOutcome") -> Related | None:
    answer = outcome.in_reference
    if not answer or not answer.text:
        return None
    return Related(outcome.reference, answer.start, answer.end, f"the reference answers {quote(answer.text)}")
