"""Telling rows that judge another system's output from rows that judge this draft before its corrections."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from hypref_server.annotations.anchoring.fingerprints import NOTHING, fingerprint, read_fingerprints
from hypref_server.annotations.anchoring.judged_text import standing_raters
from hypref_server.annotations.anchoring.likeness import comparable, is_distinctive, likeness
from hypref_server.annotations.exchange.incoming import Incoming, IncomingFile
from hypref_server.annotations.mqm import UNSPECIFIED
from hypref_server.annotations.review import Review
from hypref_server.annotations.store.records import Record
from hypref_server.errors import InputError
from hypref_server.files.long_text import Held, hold

_FEW = 3  # segments, among which a small correction is likelier than another system
_ALIKE = 0.9
_SAMPLE = 10  # segments; of fewer, two systems often agree on more than half


class OtherSystemError(InputError):
    """A file seems to judge another text than the draft. The user may know better."""


def refuse_other_system(review: Review, file: IncomingFile, rows: Sequence[Incoming], name: str) -> None:
    """Refuses a file that too many of the draft's segments contradict. Its `rows` have their anchors."""
    draft = review.evaluation.sides.hypothesis.path.name
    if file.likest:
        raise OtherSystemError(
            f"These rows of {name} are another system's: {draft} is more like {file.likest}."
        )
    if file.misquoted > max(1, len(rows) / 2):
        raise OtherSystemError(
            f"{name} seems to judge another system: {draft} lacks {file.misquoted} of its {len(rows)} quotes."
        )
    fits = _fits(review, rows)
    # Rows for lines that the draft lacks tell nothing by themselves: it may be a part of the test set.
    if fits[None] and fits[None] == fits.total():
        raise OtherSystemError(f"{name} seems to judge another system: {draft} has none of its segments.")
    compared = fits[False] + fits[True]
    if fits[False] > (max(1, compared / 3) if 3 < compared < _SAMPLE else compared / 2):
        raise OtherSystemError(
            f"{name} seems to judge another system: {draft} differs from {fits[False] + fits[None]} of its "
            f"{fits.total()} segments, other than at their marked errors."
        )


def _fits(review: Review, rows: Sequence[Incoming]) -> Counter[bool | None]:
    """How many of the judged texts are this draft's, how many are not, and how many have no segment in it."""
    texts = review.evaluation.sides.hypothesis.segments.texts
    judged = {text for record in review.sidecar.records.values() for text in record.anchor.held}
    known, prints = {hold(comparable(str(text))) for text in (*texts, *judged)}, set(map(fingerprint, texts))
    by_text: dict[Held, list[Incoming]] = defaultdict(list)
    for row in rows:
        by_text[row.record.anchor.held[0]].append(row)
    telling = [text for text in by_text if is_distinctive(str(text))]  # any system may say "Thank you."

    def fit(held: Held) -> bool | None:
        own, text = by_text[held], str(held)
        anchor = own[0].record.anchor
        if hold(comparable(text)) in known or (own[0].anchored and _has_neighbours(anchor.draft, prints)):
            return True
        if not anchor.total or anchor.index >= len(texts):
            return None
        now = texts[anchor.index]
        is_corrected = bool(standing_raters(now, [(_as_error(row.record), 0) for row in own]))
        has_other_neighbours = own[0].anchored and len(texts) > 1
        is_retouched = len(by_text) <= _FEW and not has_other_neighbours and likeness(text, now) > _ALIKE
        return is_corrected or is_retouched

    return Counter(map(fit, telling if 2 * len(telling) >= len(by_text) else by_text))


def _has_neighbours(stored: str, prints: set[int]) -> bool:
    """Whether the draft has most of the segments that stood around an annotation when it was made."""
    around = [value for step, value in read_fingerprints(stored).items() if step and value != NOTHING]
    return 2 * sum(value in prints for value in around) > len(around)


def _as_error(record: Record) -> Record:
    """A suggestion as the error that a reviewer may have put right without accepting it."""
    return replace(record, kind="annotation", category=UNSPECIFIED) if record.kind == "suggestion" else record
