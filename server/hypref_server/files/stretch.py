"""The one stretch in which two texts differ."""

from rapidfuzz.distance import Postfix, Prefix

from hypref_server.files.document import Splice


def edited_stretch(old: str, new: str) -> Splice:
    head = Prefix.similarity(old, new)
    tail = Postfix.similarity(old[head:], new[head:])
    return Splice(head, len(old) - head - tail, len(new) - head - tail)
