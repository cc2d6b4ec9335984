"""Puts made-up answers into the cache, so that commands and a real server need no model."""

from hypref.inference.queries import encode
from hypref.segment import Segment
from hypref_server.engine.model_worker.host import shared_host
from hypref_server.files.cache import shared_cache


def remember(queries, answer):
    shared_cache().put({shared_host()._key(query): encode(answer(query)) for query in queries})


def remember_line(scorer, answer, hypothesis, source=None, reference="", nearby=()):
    """Remembers all that a scorer asks about one segment."""
    remember(scorer.queries(Segment(hypothesis, [reference], source=source, nearby=nearby)), answer)
