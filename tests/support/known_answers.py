"""Puts made-up answers into the cache, so that commands and a real server need no model."""

from hypref.inference.queries import encode
from hypref.segment import Segment
from hypref_server.engine.model_worker.host import shared_host
from hypref_server.files.cache import shared_cache
from tests.support.linked_lines import with_nearby


def remember(queries, answer):
    shared_cache().put({shared_host()._key(query): encode(answer(query)) for query in queries})


def remember_line(scorer, answer, hypothesis, source=None, reference="", nearby=()):
    """Remembers all that a scorer asks about one segment."""
    remember(scorer.queries(Segment(hypothesis, [reference], source=source, nearby=nearby)), answer)


def remember_file(scorer, answer, drafts, sources):
    """Remembers all that a scorer asks about a file's lines, each among its nearby sources."""
    for draft, source, nearby in with_nearby(list(zip(drafts, sources, strict=True))):
        remember_line(scorer, answer, draft, source, nearby=nearby)
