"""Which segments wait for a model, and the answers that have come.

Answers are part of a segment's `Texts`, under their queries. So a late one can never land on other words.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from hypref.inference.queries import Query, Task, failure
from hypref.scorer import Scorer
from hypref_server.engine.model_worker.host import shared_host, size_of
from hypref_server.engine.rows import Row, Texts, segment_of
from hypref_server.files.document import Splice

_SPARE_ANSWERS = 2000  # kept for undo


class QueryBatch(NamedTuple):
    """Queries for one call of a model, and the segments that wait for them."""

    queries: list[Query]  # of one task; none if the segments only wait to be told of answers that have come
    segments: list[int]
    layout: object  # under which these are their indexes


class PendingQueries:
    """One evaluation's queries that models have yet to answer, and the answers that they have given."""

    def __init__(self, scorer: Scorer, size: int, refusal: str | None) -> None:
        """With a `refusal`, no model runs, and that is the answer to each query."""
        self._scorer = scorer
        self._host = shared_host()
        self._refusal = refusal
        self._answers: dict[Query, str] = {}
        self._tasks: list[Task] = []  # in the order in which they are worked through
        self._waits = bytearray(size)  # for each row, 1 + the index of the first task that it waits for
        self._most_queries = 1  # of one segment
        self.arrivals = 0

    def with_answers(self, texts: Texts) -> Texts:
        queries = self._scorer.queries(segment_of(texts))
        return texts._replace(answers=tuple((query, self._answer(query)) for query in queries))

    def record(self, index: int, row: Row | None) -> None:
        answers = row.texts.answers if row else ()
        self._most_queries = max(self._most_queries, len(answers))
        self._tasks += dict.fromkeys(query.task for query, _ in answers if query.task not in self._tasks)
        waits = (self._tasks.index(query.task) + 1 for query, answer in answers if answer is None)
        self._waits[index] = min(waits, default=0)

    def apply_edit(self, splice: Splice) -> None:
        self._waits[splice.start : splice.start + splice.removed] = bytes(splice.added)

    @property
    def waiting(self) -> int:
        return len(self._waits) - self._waits.count(0)

    def next_batch(
        self,
        area: range,
        texts_of: Callable[[int], Texts | None],
        seconds: float,
        skip: range,
        layout: object,
    ) -> QueryBatch | None:
        """The next queries of these segments: about so many seconds of work for a model."""
        for code, task in enumerate(self._tasks, start=1):
            room = self._host.characters_in(task, seconds)
            queries: dict[Query, None] = {}
            segments = []
            for index in self._waiting_for(code, area):
                if index not in skip:
                    texts = texts_of(index)
                    own = [q for q, known in (texts.answers if texts else ()) if q.task == task and not known]
                    queries |= dict.fromkeys(own)
                    segments.append(index)
                    room -= sum(map(size_of, own))
                    if (queries and room <= 0) or len(segments) >= 8 * task.batch:
                        break
            if segments:
                return QueryBatch(list(queries), segments, layout)
        return None

    def take(self, answers: Mapping[Query, str], segments: Iterable[int]) -> None:
        """Keeps a model's answers. Their segments count as answered until their rows are made again."""
        self._answers |= answers
        self.arrivals += 1
        for index in segments:
            self._waits[index] = 0

    def tidy(self, rows: Sequence[Row | None]) -> None:
        if len(self._answers) > 2 * self._most_queries * len(rows) + _SPARE_ANSWERS:
            used = {query for row in rows if row for query, _ in row.texts.answers}
            self._answers = {query: text for query, text in self._answers.items() if query in used}

    def notices(self) -> list[str]:
        failures = (self._refusal or self._host.failures.get(task) for task in self._tasks)
        return list(dict.fromkeys(str(cause) for cause in failures if cause))

    def _answer(self, query: Query) -> str | None:
        if self._refusal:
            return failure(self._refusal)
        found = self._answers.get(query) or self._host.known(query)
        if found and query.task not in self._host.failures:
            self._answers[query] = found
        return found

    def _waiting_for(self, code: int, area: range) -> Iterator[int]:
        index = area.start - 1
        while (index := self._waits.find(code, index + 1, max(0, area.stop))) >= 0:
            yield index
