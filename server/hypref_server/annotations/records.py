"""What one line of a sidecar holds. docs/annotations.md defines the format."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from hypref_server.annotations.mqm import SEVERITIES

Json = dict[str, Any]
_T = TypeVar("_T")

VERSION = 1
# Other tools take these for line ends, and UTF-8 cannot hold a lone surrogate.
_ESCAPED = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff]")


class Anchor(NamedTuple):
    """A segment as it was when it was annotated, with the evidence that finds it again."""

    index: int  # type: ignore[assignment]
    texts: tuple[str, ...]  # its text, then those of any further segments that the range runs into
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
    def text(self) -> str:
        return "\n".join(self.texts)

    @property
    def body(self) -> tuple[str, ...]:
        """A range that ends at the start of a line takes in nothing of it, and has "" for its text."""
        return self.texts[:-1] if len(self.texts) > 1 and not self.texts[-1] else self.texts


@dataclass(frozen=True, eq=False)
class Record:
    """An annotation, or a dismissal. `fields` is all that its line holds, unknown keys included."""

    fields: Mapping[str, Any]
    id: str
    anchor: Anchor
    dismissal: tuple[str, str] | None = None  # the key of the finding
    category: str = ""
    severity: str = "neutral"
    comment: str = ""  # of a dismissal, the finding's message
    rater: str = ""
    span: tuple[int, int] | None = None  # offsets in the anchor's text; None for the segment as a whole
    about: tuple[str, ...] = ()  # the references or the source, if it is they that are wrong

    @property
    def marked(self) -> str:
        return self.anchor.text[slice(*self.span)] if self.span else ""


def read_record(fields: object) -> Record:
    """Raises ValueError, with the cause, for anything but a whole record."""
    if not isinstance(fields, dict):
        raise ValueError("it is not a JSON object")
    identity, anchor = field(fields, "id", str), read_anchor(fields)
    if field(fields, "type", str, "annotation") == "dismissal":
        key = field(fields, "code", str), field(fields, "subject", str, "")
        return Record(fields, identity, anchor, key, comment=field(fields, "message", str, ""))
    if fields.get("type", "annotation") != "annotation":
        raise ValueError(f"its type, {fields['type']!r}, is unknown")
    severity = field(fields, "severity", str)
    if severity not in SEVERITIES:
        raise ValueError(f"its severity is {severity!r}, not major, minor or neutral")
    span = None if fields.get("start") is None else (field(fields, "start", int), field(fields, "end", int))
    if span and not 0 <= span[0] <= span[1] <= len(anchor.text):
        raise ValueError("its start and end lie outside its segment")
    category, comment = field(fields, "category", str), field(fields, "comment", str, "")
    rater, about = field(fields, "rater", str, ""), _strings(fields, "about")
    return Record(fields, identity, anchor, None, category, severity, comment, rater, span, about)


def read_anchor(fields: Json) -> Anchor:
    anchor = field(fields, "anchor", dict)
    number, total = field(fields, "segment", int), field(anchor, "total", int, 0)
    if not (0 < number < 2**31 and 0 <= total < 2**31):
        raise ValueError("its segment number is out of range")
    return Anchor(
        index=number - 1,
        texts=(field(anchor, "text", str), *_strings(anchor, "continues")),
        id=field(anchor, "id", str, "") or None,
        total=total,
        rival=field(anchor, "rival", float, 0.0),
        draft=field(anchor, "draft", str, ""),
        source=field(anchor, "source", str, ""),
        reference=field(anchor, "reference", str, ""),
        before=_strings(anchor, "before"),
        after=_strings(anchor, "after"),
    )


def anchor_fields(anchor: Anchor) -> Json:
    evidence = {
        "continues": list(anchor.texts[1:]),
        "id": anchor.id,
        "total": anchor.total,
        "rival": anchor.rival,
        "before": list(anchor.before),
        "after": list(anchor.after),
        "draft": anchor.draft,
        "source": anchor.source,
        "reference": anchor.reference,
    }
    return {"text": anchor.texts[0]} | {key: value for key, value in evidence.items() if value}


def new_annotation(
    identity: str, anchor: Anchor, span: tuple[int, int] | None, category: str, severity: str, comment: str
) -> Json:
    """What a person looks for in a diff comes first, and the evidence last."""
    place = {"text": anchor.text[slice(*span)], "start": span[0], "end": span[1]} if span else {}
    judgement = {"segment": anchor.index + 1, "category": category, "severity": severity, "comment": comment}
    return judgement | place | {"id": identity, "anchor": anchor_fields(anchor)}


def new_dismissal(identity: str, anchor: Anchor, key: tuple[str, str], message: str) -> Json:
    finding = {"type": "dismissal", "code": key[0], "subject": key[1], "message": message}
    return {"segment": anchor.index + 1} | finding | {"id": identity, "anchor": anchor_fields(anchor)}


def json_line(value: object) -> str:
    return _ESCAPED.sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(value, ensure_ascii=False))


def parse_json(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ValueError("it is not JSON") from error


def field(fields: Mapping[str, Any], key: str, kind: type[_T], default: _T | None = None) -> _T:
    value: Any = default if fields.get(key) is None else fields[key]
    if kind in (int, float) and type(value) in (int, float) and abs(value) < 2**53 and not value % 1:
        value = kind(value)  # type: ignore[call-arg]  # JSON tools differ on 1 and 1.0
    if not isinstance(value, kind) or isinstance(value, bool):
        raise ValueError(f"it has no `{key}`" if value is None else f"its `{key}` is of the wrong type")
    return value


def _strings(fields: Json, key: str) -> tuple[str, ...]:
    values = field(fields, key, list, [])
    if not all(isinstance(value, str) for value in values):
        raise ValueError(f"its `{key}` is of the wrong type")
    return tuple(values)
