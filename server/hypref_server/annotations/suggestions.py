"""What may become an annotation: a model's suggestion, or a check's finding. Neither counts until it does.

A suggestion stays in the sidecar once it is decided on, so that importing its file again does not bring it
back. Accepting one makes a new annotation, since two raters may accept the same.
"""

from collections.abc import Sequence
from heapq import merge
from operator import attrgetter
from typing import Literal

from hypref_server import Json
from hypref_server.annotations.listing import Placed
from hypref_server.annotations.mqm import fitted_category, offered_severities
from hypref_server.annotations.store.records import Record
from hypref_server.checks.base import Finding
from hypref_server.codes import CODES
from hypref_server.engine.evaluation import Evaluation
from hypref_server.project.settings.review import SEVERITIES, ReviewSettings

Decision = Literal["accepted", "rejected"]

_UNSTATED_CONFIDENCE = 0.5  # an LLM judge states none: it comes after the sure ones, and before guesses


def standing(confidence: float | None, severity: str) -> tuple[float, int]:
    """A key that puts the most confident first, and of equals the gravest."""
    return -(_UNSTATED_CONFIDENCE if confidence is None else confidence), SEVERITIES.index(severity)


def decisions(record: Record) -> Json:
    """What each rater has decided about a suggestion."""
    decided = record.fields.get("decided")
    return decided if isinstance(decided, dict) else {}


def with_decision(record: Record, rater: str, decision: Decision | None) -> Json:
    """A suggestion's fields with a rater's decision, or without any of theirs."""
    decided = {name: said for name, said in (decisions(record) | {rater: decision}).items() if said}
    fields = {key: value for key, value in record.fields.items() if key != "decided"}
    return fields | ({"decided": decided} if decided else {})


def judgement_of(finding: Finding, settings: ReviewSettings) -> tuple[str, str]:
    """The category and severity that a finding has as an annotation."""
    standard = finding.category or CODES[finding.code].category
    is_certain = finding.severity != "hint" and finding.confidence is None
    is_grave = is_certain and not standard.startswith(("Fluency", "Other"))
    category, severity = fitted_category(standard, settings), "major" if is_grave else "minor"
    offered = offered_severities(category, settings)
    return category, severity if severity in offered else offered[0]


def comment_of(finding: Finding, evaluation: Evaluation) -> str:
    """The comment that a finding has as an annotation. Blind raters read it, so it quotes no reference."""
    if finding.confidence is not None:  # why a model guessed is no comment
        return ""
    return CODES[finding.code].title if evaluation.sides.references else finding.message


class Pending:
    """The suggestions that await a decision. Their order is worked out only when one has moved."""

    def __init__(self) -> None:
        self._placed: dict[Record, Placed] = {}
        self._ordered: list[Placed] | None = None
        self._merged: tuple[Sequence[Placed] | None, list[Placed]] = None, []

    def put(self, record: Record, placed: Placed | None) -> None:
        if self._placed.get(record) == placed:
            return
        self._ordered, self._merged = None, (None, [])
        if placed:
            self._placed[record] = placed
        else:
            del self._placed[record]

    def in_order(self) -> Sequence[Placed]:
        if self._ordered is None:
            self._ordered = sorted(self._placed.values(), key=attrgetter("start", "end"))
        return self._ordered

    def among(self, annotations: Sequence[Placed]) -> Sequence[Placed]:
        """The suggestions and these annotations, in the order of the file, orphans last."""
        if not self._placed:
            return annotations
        if self._merged[0] is not annotations:
            both = merge(
                annotations, self.in_order(), key=lambda each: (each.start is None, each.start or ())
            )
            self._merged = annotations, list(both)
        return self._merged[1]
