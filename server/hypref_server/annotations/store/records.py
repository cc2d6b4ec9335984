"""What one line of a sidecar holds. docs/reference/annotations.md defines the format."""

import json
import re
import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeVar

from hypref_server import Json
from hypref_server.annotations.mqm import NO_ERROR, is_attention_check, standard_name
from hypref_server.files.long_text import Held, LongText, hold
from hypref_server.project.settings.review import SEVERITIES

# The last two are rows of an imported table that judge nothing. They are kept for the export, and not listed.
Kind = Literal["annotation", "score", "suggestion", "dismissal", "attention check", "metadata"]
_T = TypeVar("_T")

VERSION = 2
_VERSION_SUFFIX = re.compile("(?<=^a[0-9a-f]{12})-[0-9a-f]{8}$")
# Other tools take these for line ends, and UTF-8 cannot hold a lone surrogate.
_ESCAPED = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff]")


class Anchor(NamedTuple):
    """A segment as it was when it was annotated, with the evidence that finds it again."""

    index: int  # type: ignore[assignment]
    held: tuple[Held, ...]  # its text, then those of any further segments that the range runs into
    id: str | None = None
    total: int = 0  # segments in the draft
    rival: float = 0.0  # how like it the most similar other segment was; 1 if it had a copy
    # Fingerprints of the segments around it, itself in the middle, and of their partners.
    draft: str = ""
    source: str = ""
    reference: str = ""
    # Excerpts of its neighbours, the nearest first.
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()

    @property
    def texts(self) -> tuple[str, ...]:
        """The texts put together. Keep only what is `held`: a long line may have hundreds of versions."""
        return tuple(map(str, self.held))

    @property
    def text(self) -> str:
        return "\n".join(self.texts)

    @property
    def held_text(self) -> Held:
        return hold(self.text if self.held[1:] else self.held[0])

    def offset_of(self, nth: int) -> int:
        """Where the nth of the anchor's texts, from 0, starts in `text`."""
        return sum(len(str(each)) + 1 for each in self.held[:nth])

    @property
    def body(self) -> tuple[Held, ...]:
        """The anchor's texts, less the "" of a last segment that the range reaches only at its start."""
        return self.held[:-1] if len(self.held) > 1 and not self.held[-1] else self.held


class SourceSpan(NamedTuple):
    """What was marked in a segment's source, and its offsets there at that time."""

    text: str
    start: int
    end: int

    def within(self, source: str) -> tuple[int, int] | None:
        """Where the marked text stands in the source as it is now; None if it is gone."""
        starts = (found.start() for found in re.finditer(f"(?={re.escape(self.text)})", source))
        start = min(starts, key=lambda each: abs(each - self.start), default=None)
        return None if start is None else (start, start + len(self.text))


@dataclass(frozen=True, eq=False)
class Record:
    """One line of a sidecar. `fields` is all that it holds, unknown keys included."""

    fields: Mapping[str, Any]
    id: str
    anchor: Anchor
    kind: Kind
    dismissal: tuple[str, str] | None = None  # the key of the finding
    category: str = ""
    severity: str = "neutral"
    comment: str = ""  # of a dismissal, the finding's message
    rater: str = ""
    span: tuple[int, int] | None = None  # offsets in the anchor's text; None for the segment as a whole
    about: tuple[Held, ...] = ()  # the references or the source, if it is they that are wrong
    confirmed: tuple[Held, ...] = ()  # later texts of its segments that a reviewer has read and left
    verified: Held | None = None  # the text in which a reviewer has seen the error put right
    source_span: SourceSpan | None = None
    score: float | None = None  # the rater's for the segment, from 0 to 100
    origin: str = ""  # who or what suggested it
    confidence: float | None = None  # of that suggestion
    presumed: bool = False  # its rater is a guess, so nothing may be done to it in that rater's name

    @property
    def version(self) -> int:
        """The first version of the format that can hold the record."""
        is_new = self.kind in ("score", "suggestion") or self.severity == "critical" or self.source_span
        return 2 if is_new else 1

    @cached_property
    def marked(self) -> str:
        return self.anchor.text[slice(*self.span)] if self.span else ""

    @property
    def is_approval(self) -> bool:
        """Whether the record says that nothing is wrong, in any spelling of `No-error`."""
        return standard_name(self.category) == NO_ERROR

    @property
    def is_rating(self) -> bool:
        """Whether the record shows that a rater read its segment. As in Marot, an attention check does."""
        return self.kind in ("annotation", "score", "attention check")

    @property
    def lineage(self) -> tuple[object, ...]:
        """A key that is equal for the two versions that a merge can leave of one annotation."""
        return _VERSION_SUFFIX.sub("", self.id), self.rater, self.span, self.anchor.index

    @property
    def standalone(self) -> Json:
        """The record's fields, with the id and the rater that the rest of its sidecar gives it."""
        return {**self.fields, "id": self.id} | ({"rater": self.rater} if self.rater else {})


def read_record(fields: object) -> Record:
    """A line's JSON as a record. Raises ValueError, with the cause, for anything but a whole one."""
    if not isinstance(fields, dict):
        raise ValueError("it is not a JSON object")
    identity, anchor = field(fields, "id", str), read_anchor(fields)
    written = field(fields, "type", str, "annotation")
    if written == "dismissal":
        key = field(fields, "code", str), field(fields, "subject", str, "")
        return Record(fields, identity, anchor, "dismissal", key, comment=field(fields, "message", str, ""))
    if written == "score":
        if not is_score(score := field(fields, "score", float)):
            raise ValueError("its score is not from 0 to 100")
        return Record(fields, identity, anchor, "score", rater=field(fields, "rater", str, ""), score=score)
    if written not in ("annotation", "suggestion"):
        raise ValueError(f"its type, {written!r}, is unknown")
    severity = field(fields, "severity", str)
    if severity not in SEVERITIES:
        raise ValueError(f"its severity is {severity!r}, not critical, major, minor or neutral")
    span = None if fields.get("start") is None else (field(fields, "start", int), field(fields, "end", int))
    if span and not 0 <= span[0] <= span[1] <= len(anchor.text):
        raise ValueError("its start and end lie outside its segment")
    category = field(fields, "category", str)
    kind = _kind(fields.get("wmt"), category) if severity == "neutral" else "annotation"
    kind = "suggestion" if written == "suggestion" else kind
    return Record(
        fields,
        identity,
        anchor,
        kind,
        category=category,
        severity=severity,
        comment=field(fields, "comment", str, ""),
        rater=field(fields, "rater", str, ""),
        span=span,
        about=_texts(fields, "about"),
        **_later(fields),
    )


def is_score(value: float) -> bool:
    return 0 <= value <= 100


def _later(fields: Json) -> Json:
    """The keys that came after the first release, which may have kept others' keys of these names."""

    def optional(holder: object, key: str, kind: type[_T]) -> _T | None:
        try:
            return field(holder, key, kind) if isinstance(holder, dict) and key in holder else None
        except ValueError:
            return None

    marked = fields.get("source_span")
    text = optional(marked, "text", str)
    start = optional(marked, "start", int)
    score = optional(fields, "score", float)
    verified = (optional(fields, "verified", dict) or {}).get("text")
    return {
        "confirmed": tuple(
            hold(each) for each in optional(fields, "confirmed", list) or () if isinstance(each, Held)
        ),
        "verified": hold(verified) if isinstance(verified, Held) else None,
        "source_span": SourceSpan(text, start, start + len(text)) if text and start is not None else None,
        # A fraction is a model's figure, such as xCOMET's, and not on a rater's scale.
        "score": score if score is not None and is_score(score) and not 0 < score < 1 else None,
        "origin": optional(fields, "origin", str) or "",
        "confidence": optional(fields, "confidence", float),
    }


def _kind(row: object, category: str) -> Kind:
    if not isinstance(row, dict):
        return "annotation"
    if any(column.lower() == "severity" and is_attention_check(str(cell)) for column, cell in row.items()):
        return "attention check"
    return "annotation" if category else "metadata"


def read_anchor(fields: Json) -> Anchor:
    anchor = field(fields, "anchor", dict)
    number, total = field(fields, "segment", int), field(anchor, "total", int, 0)
    if not (0 < number < 2**31 and 0 <= total < 2**31):
        raise ValueError("its segment number is out of range")
    text = anchor["text"] if isinstance(anchor.get("text"), LongText) else hold(field(anchor, "text", str))
    return Anchor(
        index=number - 1,
        held=(text, *_texts(anchor, "continues")),
        id=field(anchor, "id", str, "") or None,
        total=total,
        rival=field(anchor, "rival", float, 0.0),
        draft=field(anchor, "draft", str, ""),
        source=field(anchor, "source", str, ""),
        reference=field(anchor, "reference", str, ""),
        before=tuple(map(str, _texts(anchor, "before"))),
        after=tuple(map(str, _texts(anchor, "after"))),
    )


def anchor_fields(anchor: Anchor) -> Json:
    evidence = {
        "continues": list(map(hold, anchor.held[1:])),
        "id": anchor.id,
        "total": anchor.total,
        "rival": anchor.rival,
        "before": list(anchor.before),
        "after": list(anchor.after),
        "draft": anchor.draft,
        "source": anchor.source,
        "reference": anchor.reference,
    }
    return {"text": hold(anchor.held[0])} | {key: value for key, value in evidence.items() if value}


def new_id() -> str:
    return "a" + secrets.token_hex(6)  # the letter keeps a spreadsheet from reading it as a number


def new_annotation(
    identity: str,
    anchor: Anchor,
    span: tuple[int, int] | None,
    category: str,
    severity: str,
    comment: str,
    rater: str = "",
) -> Json:
    """An annotation's fields. What a person looks for in a diff comes first, and the evidence last."""
    place = {"text": anchor.text[slice(*span)], "start": span[0], "end": span[1]} if span else {}
    judgement = {"segment": anchor.index + 1, "category": category, "severity": severity, "comment": comment}
    signed = {"rater": rater} if rater else {}
    return judgement | place | signed | {"id": identity, "anchor": anchor_fields(anchor)}


def new_score(identity: str, anchor: Anchor, score: float, rater: str = "") -> Json:
    """The fields of a rater's score for a segment."""
    judgement = {"segment": anchor.index + 1, "type": "score", "score": score if score % 1 else int(score)}
    return judgement | ({"rater": rater} if rater else {}) | {"id": identity, "anchor": anchor_fields(anchor)}


def provenance(origin: str, confidence: float | None) -> Json:
    """The fields that say who or what suggested an annotation."""
    return {"origin": origin} | ({} if confidence is None else {"confidence": confidence})


def as_suggestion(annotation: Json, origin: str, confidence: float | None = None) -> Json:
    """An annotation's fields as a suggestion, which has no rater and counts for nothing."""
    said = {"type": "suggestion"} | provenance(origin, confidence)
    return said | {key: value for key, value in annotation.items() if key not in ("rater", *said)}


def new_dismissal(identity: str, anchor: Anchor, key: tuple[str, str], message: str) -> Json:
    finding = {"type": "dismissal", "code": key[0], "subject": key[1], "message": message}
    return {"segment": anchor.index + 1} | finding | {"id": identity, "anchor": anchor_fields(anchor)}


def json_line(value: object, long_text: Callable[[LongText], object] = str) -> str:
    line = json.dumps(value, ensure_ascii=False, default=long_text)
    return _ESCAPED.sub(lambda match: f"\\u{ord(match[0]):04x}", line)


def parse_json(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ValueError("it is not JSON") from error


def field(fields: Mapping[str, Any], key: str, kind: type[_T], default: _T | None = None) -> _T:
    value: Any = default if fields.get(key) is None else fields[key]
    if isinstance(value, LongText):
        value = str(value)
    elif kind in (int, float) and type(value) in (int, float) and abs(value) < 2**53 and not value % 1:
        value = kind(value)  # type: ignore[call-arg]  # JSON tools differ on 1 and 1.0
    if not isinstance(value, kind) or isinstance(value, bool):
        raise ValueError(f"it has no `{key}`" if value is None else f"its `{key}` is of the wrong type")
    return value


def _texts(fields: Json, key: str) -> tuple[Held, ...]:
    values = field(fields, key, list, [])
    if not all(isinstance(value, Held) for value in values):
        raise ValueError(f"its `{key}` is of the wrong type")
    return tuple(map(hold, values))
