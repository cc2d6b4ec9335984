"""A reviewer's annotations as judgements: minus the MQM penalty of each reviewed segment."""

from collections import defaultdict
from collections.abc import Sequence

from hypref.text.excerpts import plural
from hypref_server.analysis.correlation.judgements import Judgements, Output
from hypref_server.analysis.correlation.with_files import outputs_of
from hypref_server.annotations.anchoring.likeness import comparable
from hypref_server.annotations.mqm import penalty, segment_penalty
from hypref_server.annotations.review import Review, read_review
from hypref_server.engine.attaching import is_made_for_one_system
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.rows import Texts
from hypref_server.errors import InputError

_Penalties = list[tuple[str, float]]  # with their raters


def read_annotated(evaluations: Sequence[Evaluation]) -> Judgements:
    outputs, notices = outputs_of(evaluations), list[str]()
    for evaluation, own in zip(evaluations, outputs, strict=True):
        review = read_review(evaluation)
        if review.sidecar.unreadable:
            raise InputError(review.problems[0])
        notices += review.problems
        notices += [f"{evaluation.sides.hypothesis.path}: {notice}" for notice in _judge(review, own)]
    return Judgements([output for own in outputs for output in own.values()], notices=notices)


def _judge(review: Review, outputs: dict[int, Output]) -> list[str]:
    """An output that has been corrected gets back the text that was judged. Returns notices."""
    corrected = mixed = 0
    for index, versions in _versions(review).items():
        if (output := outputs.get(index)) is None:
            continue
        now = comparable(output.texts.hypothesis)
        # To approve a line after correcting it says nothing of the line as it was.
        faulted = [text for text, penalties in versions.items() if any(cost for _, cost in penalties)]
        if len(faulted) > 1:
            mixed += 1
            continue
        text = faulted[0] if faulted else now if now in versions else next(iter(versions))
        if text != now:
            corrected += 1
            output.texts = _as_it_was(output.texts, text)
        output.take(-segment_penalty(versions[text]), {})
    orphans = sum(placed.state == "orphaned" for placed in review.placed())
    notices = {
        "it has no annotations.": not review.placed(),
        f"scored {plural(corrected, 'corrected line')} with the text that was annotated.": corrected,
        f"skipped {plural(mixed, 'line')} with errors marked both before and after an edit.": mixed,
        f"skipped {plural(orphans, 'annotation')} whose segment is gone.": orphans,
    }
    return [notice for notice, holds in notices.items() if holds]


def _as_it_was(texts: Texts, hypothesis: str) -> Texts:
    """An imported score is of an earlier text only if it is stale; else it is of the correction."""
    attached = dict(texts.attached)
    for key in list(filter(is_made_for_one_system, attached)):
        if not key.endswith(".stale") and not attached.pop(f"{key.rpartition('.')[0]}.stale", None):
            attached[key] = ""
    return texts._replace(hypothesis=hypothesis, attached=tuple(attached.items()))


def _versions(review: Review) -> dict[int, dict[str, _Penalties]]:
    """For each reviewed segment, the texts that it had when it was annotated, with what each costs."""
    versions: dict[int, dict[str, _Penalties]] = defaultdict(lambda: defaultdict(list))
    for placed in review.placed():
        record = review.sidecar.records[placed.id]
        if placed.segment is not None:
            for step, text in enumerate(record.anchor.body):
                # As in the review's own score, an error over several segments is charged to the first.
                cost = 0.0 if step else penalty(record.category, record.severity)
                versions[placed.segment + step][comparable(text)].append((record.rater, cost))
    return versions
