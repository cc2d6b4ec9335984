"""Waiting for models, in a terminal."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import wait
from functools import partial

from hypref.inference.queries import ModelError, Query, Task
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.model_worker.host import shared_host
from hypref_server.errors import InputError
from hypref_server.steps import in_thread

Report = tuple[str, float]  # what is being done, and the share of it that is

_BATCH_SECONDS = 10  # long batches have little padding, and an interruption loses little
_LOOK_SECONDS = 0.2


def model_steps(evaluation: Evaluation, area: range) -> Iterator[Report]:
    """Asks the models until no segment of `area` waits. Their rows must have been made."""
    while questions := evaluation.next_queries(area, _BATCH_SECONDS):
        answers: dict[Query, str] = {}
        yield from _ask(questions.queries, answers, 1 - evaluation.unanswered / len(evaluation.rows))
        evaluation.take_answers(questions, answers)
        evaluation.refresh(area)


def answer_steps(queries: Iterable[Query], answers: dict[Query, str]) -> Iterator[Report]:
    """Puts the answers to these queries into `answers`, from the cache or else from the models."""
    missing: dict[Task, list[Query]] = defaultdict(list)
    distinct = dict.fromkeys(queries)
    for query in distinct:
        if found := shared_host().known(query):
            answers[query] = found
        else:
            missing[query.task].append(query)
    for task, own in missing.items():
        for start in range(0, len(own), size := 8 * task.batch):
            yield from _ask(own[start : start + size], answers, len(answers) / len(distinct))


def _ask(queries: Sequence[Query], answers: dict[Query, str], share: float) -> Iterator[Report]:
    if not queries:
        return
    host = shared_host()
    answering = in_thread(partial(host.answer, queries))
    while not wait([answering], _LOOK_SECONDS).done:
        yield host.activity or (f"Scoring with {queries[0].task.model}", share)
    try:
        answers |= answering.result()
    except ModelError as error:
        raise InputError(str(error)) from error
