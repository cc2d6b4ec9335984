"""Waiting for models, in a terminal."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import wait
from functools import partial

from hypref.inference.queries import ModelError, Query, Task
from hypref_server.cli.terminal import Reporting
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.model_worker.host import shared_host
from hypref_server.errors import InputError
from hypref_server.steps import in_thread

_BATCH_SECONDS = 10  # long batches have little padding, and an interruption loses little
_POLL_SECONDS = 0.2


def model_steps(evaluation: Evaluation, area: range) -> Reporting[None]:
    """Asks the models until no segment of `area` waits. Their rows must have been made."""
    while batch := evaluation.next_queries(area, _BATCH_SECONDS):
        share = 1 - evaluation.unanswered / len(evaluation.rows)
        evaluation.take_answers(batch, (yield from _ask(batch.queries, share)))
        evaluation.refresh(area)


def answer_steps(queries: Iterable[Query]) -> Reporting[dict[Query, str]]:
    """The answers to these queries, from the cache or else from the models."""
    missing: dict[Task, list[Query]] = defaultdict(list)
    distinct, answers = dict.fromkeys(queries), {}
    for query in distinct:
        if found := shared_host().known(query):
            answers[query] = found
        else:
            missing[query.task].append(query)
    for task, own in missing.items():
        for start in range(0, len(own), size := 8 * task.batch):
            answers |= yield from _ask(own[start : start + size], len(answers) / len(distinct))
    return answers


def _ask(queries: Sequence[Query], share: float) -> Reporting[dict[Query, str]]:
    if not queries:
        return {}
    host = shared_host()
    answering = in_thread(partial(host.answer, queries))
    while not wait([answering], _POLL_SECONDS).done:
        yield host.activity or (f"Scoring with {queries[0].task.model}", share)
    try:
        return answering.result()
    except ModelError as error:
        raise InputError(str(error)) from error
