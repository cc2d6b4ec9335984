"""`length-limit`: a translation that is longer or shorter than its file allows."""

import re
from collections.abc import Iterator

from hypref.text.excerpts import plural
from hypref.text.rewrites import INLINE_TAG
from hypref_server.checks.base import Finding, ScoredSegment
from hypref_server.checks.screening import only_with


@only_with(lambda facts: facts.limit)
def check_length_limit(scored: ScoredSegment) -> Iterator[Finding]:
    limit, text = scored.facts.limit, scored.segment.hypothesis
    if limit is None or not text.strip():
        return
    # XLIFF's inline codes take up no room.
    shown = re.sub(INLINE_TAG, "", text) if scored.context.scorer.options.inline_tags else text
    in_bytes = limit.unit == "byte"
    length = len(shown.encode(errors="replace")) if in_bytes else len(shown)
    size = plural(length, "byte" if in_bytes else "character")
    if limit.most is not None and length > limit.most:
        fitting = text.encode(errors="replace")[: limit.most].decode(errors="ignore") if in_bytes else ""
        start = len(fitting) if in_bytes else limit.most
        message = f"{size}, but the file allows at most {limit.most}."
        yield Finding("length-limit", "warning", message, start if shown == text else 0, len(text))
    elif limit.least is not None and length < limit.least:
        yield Finding(
            "length-limit", "warning", f"{size}, but the file asks for at least {limit.least}.", 0, len(text)
        )
