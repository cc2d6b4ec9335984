"""Error spans that a model has proposed: xCOMET's JSON, GEMBA-MQM's answers, and other judges' JSON.

No standard holds here, so keys are known by their usual names. Offsets count code points and exclude the
end, as xCOMET's do, but an LLM counts badly: where it also quotes the text, the quote decides.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import PurePath
from typing import Any, NamedTuple

from hypref.text.excerpts import plural, quote
from hypref_server import Json
from hypref_server.annotations.anchoring.likeness import likeness
from hypref_server.annotations.exchange.incoming import (
    UNRATED,
    Incoming,
    IncomingFile,
    choose_system,
    counted,
    snake_case,
    suggestion_of,
)
from hypref_server.annotations.exchange.quotes import Span, nearest, occurrences, trimmed
from hypref_server.annotations.mqm import UNSPECIFIED, imported_severity
from hypref_server.annotations.store.records import Anchor, SourceSpan, new_annotation, parse_json
from hypref_server.engine.evaluation import Evaluation
from hypref_server.errors import InputError
from hypref_server.project.settings.review import SEVERITIES

_SEGMENT = ("mt", "hyp", "hypothesis", "translation", "target", "target_seg", "tgt", "output", "prediction")
_SOURCE = ("src", "source", "source_seg")
_NUMBER = ("segment", "seg_id", "segment_id", "line", "index", "idx", "id")
_ERRORS = ("errors", "error_spans", "spans", "annotations", "issues", "answer", "response")
_QUOTE = ("text", "span", "error_span", "span_text", "error_text", "quote", "target_span", "error")
_CATEGORY = ("category", "error_category", "type", "error_type", "class")
_COMMENT = ("comment", "explanation", "reason", "description", "desc", "rationale")
_CORRECTION = ("correction", "suggestion", "suggested_fix", "fix")
_OTHER_SEVERITIES = {"high": "major", "severe": "major", "medium": "minor", "low": "minor"}

_HEADING = re.compile(r"(?i)[\s*#]*(critical|major|minor|neutral)(?: errors?)?\**\s*:\**\s*(.*)")
_GEMBA_ERROR = re.compile(r"(?:[-*•]|\d+\.)?\s*([\w/ &-]{1,80}?)\s*(?:(?: [-–—]|:)\s*(.*))?")
_QUOTED = re.compile(r"[\"“„«「`](.+?)[\"”“»」`](?!\w)|(?<!\w)['‘](.+?)['’](?!\w)")
_NOTHING = re.compile(r"(?i)[-*\s]*(no[- _]errors?|none|n/a)\W*")

_NOT_FOUND = "Suggested for the whole segment, since it lacks the words that are quoted"
_AMBIGUOUS = "Quotes that their segment has more than once, each put on the first that was free"
_UNREAD = "Answers, or lines of them, that name no error and are left out"
_SCORES = "A model's scores for segments, which are no suggestions and are left out"


class _Verdict(NamedTuple):
    """What a judge says of one segment."""

    errors: list[Json]
    text: str | None = None  # the segment that it saw
    source: str = ""
    number: str | None = None
    system: str = ""


def is_gemba(text: str) -> bool:
    """Whether a text is GEMBA-MQM's answers, one after the other."""
    return any(_HEADING.match(line.lstrip('"')) for line in text.lstrip().split("\n", 3)[:3])


def is_placed(fields: Json) -> bool:
    """Whether an object is hypref's own, or says as those do where in the file it stands."""
    return (
        bool({"anchor", "record", "format", "progress"} & fields.keys()) or {"line", "start"} <= fields.keys()
    )


def is_judges(values: Sequence[Any]) -> bool:
    """Whether JSON values hold a model's verdicts."""
    first = values[0] if values else None
    if not isinstance(first, dict):
        return isinstance(first, list | str)
    if is_placed(first):
        return False
    is_one_error = _first(first, _QUOTE) is not None and _first(first, (*_NUMBER[:-1], *_SEGMENT)) is not None
    return bool(is_one_error or _by_system(first) or _spans_of_comet(first)) or any(
        isinstance(each, dict) and _lowered(each).keys() & {*_ERRORS, *SEVERITIES, "comet"} for each in values
    )


def gemba_answers(text: str) -> list[str]:
    """A text's answers. Each has its severities in falling order, so a heading that does not fall is new."""
    answers: list[list[str]] = []
    last = len(SEVERITIES)
    for line in text.replace("\\n", "\n").splitlines():
        if heading := _HEADING.match(line):
            if (rank := SEVERITIES.index(heading[1].lower())) <= last:
                answers.append([])
            last = rank
        if answers:
            answers[-1].append(line)
    return ["\n".join(lines) for lines in answers]


def read_judges(values: Sequence[Any], name: str, system: str | None, draft: Evaluation) -> IncomingFile:
    """The errors that one system's verdicts name, as suggestions."""
    tally: Counter[str] = Counter()
    verdicts = list(_verdicts(values, tally))
    texts: dict[str, list[str]] = {}
    for verdict in verdicts:
        texts.setdefault(verdict.system, []).append(verdict.text or "")
    system, likest = choose_system(name, system, {key: own for key, own in texts.items() if key}, draft)
    chosen = [verdict for verdict in verdicts if verdict.system in ("", system)]
    is_comet = any(isinstance(each, dict) and _is_comets(each) for each in values[:1])
    origin, seen, rows = "xCOMET" if is_comet else PurePath(name).stem, Counter[str](), list[Incoming]()
    for position, (verdict, index) in enumerate(zip(chosen, _segments(chosen, name, draft), strict=True)):
        try:
            rows += _suggestions(verdict, index, position, draft, origin, seen, tally)
        except ValueError as error:
            raise InputError(f"{name}, item {position + 1} cannot be read: {error}.") from error
    left_out = sum(len(verdict.errors) for verdict in verdicts) - sum(len(each.errors) for each in chosen)
    return IncomingFile(rows, left_out, counted(tally), likest, misquoted=tally[_NOT_FOUND])


def _lowered(fields: Json) -> Json:
    return {snake_case(key): value for key, value in fields.items()}


def _first(fields: Json, keys: Iterable[str], kind: Any = str | int) -> Any:
    """The value of the first of these keys that has one of this kind."""
    lowered = _lowered(fields)
    return next((lowered[key] for key in keys if isinstance(lowered.get(key), kind)), None)


def _by_system(fields: Json) -> Json:
    """The verdicts under each name, as `comet-score --to_json` lists them under each file's."""
    lists = {key: value for key, value in fields.items() if isinstance(value, list) and value}
    is_verdicts = not _lowered(fields).keys() & {*_ERRORS, *SEVERITIES} and all(
        isinstance(value[0], dict) and _lowered(value[0]).keys() & {*_SEGMENT, *_ERRORS}
        for value in lists.values()
    )
    return lists if is_verdicts else {}


def _spans_of_comet(fields: Json) -> list[Any]:
    """Each segment's spans, in what COMET's `predict` returns."""
    holder = fields.get("metadata", fields)
    spans = holder.get("error_spans") if isinstance(holder, dict) else None
    return spans if isinstance(spans, list) and all(isinstance(each, list) for each in spans) else []


def _is_comets(fields: Json) -> bool:
    return bool(_spans_of_comet(fields)) or any("COMET" in own[0] for own in _by_system(fields).values())


def _verdicts(values: Iterable[Any], tally: Counter[str], system: str = "") -> Iterator[_Verdict]:
    for value in values:
        if not isinstance(value, dict):
            yield _Verdict(list(_errors(value, tally)), system=system)
        elif spans := _spans_of_comet(value):
            tally[_SCORES] += len(_first(value, ["scores"], list) or ())
            yield from _verdicts(spans, tally)
        elif systems := _by_system(value):
            for key, own in systems.items():
                yield from _verdicts(own, tally, key)
        else:
            tally[_SCORES] += _first(value, ("comet", "score"), int | float) is not None
            number = _first(value, _NUMBER)
            yield _Verdict(
                list(_errors(value, tally)),
                _first(value, _SEGMENT, str),
                _first(value, _SOURCE, str) or "",
                None if number is None else str(number),
                str(_first(value, ["system"]) or system),
            )


def _errors(answer: Any, tally: Counter[str], severity: str = "") -> Iterator[Json]:
    """The errors in an answer: a list, lists by severity, one error, or the text of any of these."""
    if isinstance(answer, list):
        for each in answer:
            yield from _errors(each, tally, severity)
    elif isinstance(answer, str):
        yield from _written_errors(answer, tally, severity)
    elif not isinstance(answer, dict):
        tally[_UNREAD] += 1
    elif held := [key for key in (*_ERRORS, *SEVERITIES) if key in _lowered(answer)]:
        for key in held:
            yield from _errors(_lowered(answer)[key], tally, key if key in SEVERITIES else severity)
    elif _first(answer, (*_QUOTE, *_CATEGORY, *_COMMENT, "severity", "start")) is not None:
        said = (_first(answer, keys, str) or "" for keys in (_CATEGORY, ["severity"]))
        if not any(map(_NOTHING.fullmatch, said)):
            yield {"severity": severity} | _lowered(answer)
    elif _first(answer, (*_SEGMENT, *_NUMBER)) is None:  # or else it is a segment without errors
        tally[_UNREAD] += bool(answer)


def _written_errors(answer: str, tally: Counter[str], severity: str) -> Iterator[Json]:
    """The errors in an LLM's reply: JSON, perhaps in a code fence, or GEMBA's lines."""
    if embedded := re.search(r"(?ms)^\s*([\[{].*[\]}])", answer):
        with suppress(ValueError):
            yield from _errors(parse_json(embedded[1]), tally, severity)
            return
    for line in map(str.strip, answer.splitlines()):
        if heading := _HEADING.match(line):
            severity, line = heading[1].lower(), heading[2]
        if not line or _NOTHING.fullmatch(line) or line.lower() == "mqm annotations:":
            continue
        error = _GEMBA_ERROR.fullmatch(line) if severity else None
        if error and (error[2] or " " not in error[1] or "/" in error[1]):
            yield {"severity": severity, "category": error[1], "desc": error[2] or ""}
        else:
            tally[_UNREAD] += 1


def _quote(error: Json) -> str:
    """The words that an error is about. GEMBA has them in quotation marks, within its description."""
    if (given := _first(error, _QUOTE, str)) is not None:
        return str(given)
    found = _QUOTED.search(_first(error, _COMMENT, str) or "")
    return found[1] or found[2] if found else ""


def _segments(verdicts: Sequence[_Verdict], name: str, draft: Evaluation) -> Sequence[int | None]:
    """The segment of each verdict: by its text, or else by the numbering that finds most quotes."""
    segments = draft.sides.hypothesis.segments
    count, bare = len(segments.texts), [each for each in verdicts if each.text is None]
    if not bare:
        places = {text: index for index, text in enumerate(segments.texts)}
        return [places.get(each.text or "") for each in verdicts]
    if any(each.number is None for each in bare):
        if len(verdicts) != count:
            raise InputError(
                f"{name} has {plural(len(verdicts), 'answer')}, but the draft's segments are {count}. "
                "Give each answer its `segment`, from 1, or its text as `mt`."
            )
        return range(count)
    numberings = [{segments.id(index): index for index in range(count)}]
    numberings += [{str(index + first): index for index in range(count)} for first in (1, 0)]

    def support(numbering: dict[Any, int]) -> tuple[int, int]:
        known = [(segments.texts[numbering[each.number]], each) for each in bare if each.number in numbering]
        quotes = (_quote(error) in text for text, each in known for error in each.errors)
        return len(known), sum(quotes)

    best = max(numberings, key=support)
    if lost := next((each for each in bare if each.number not in best), None):
        raise InputError(f"{name} judges the segment {lost.number}, which the draft lacks.")
    return [best.get(each.number or "") for each in verdicts]


def _suggestions(
    verdict: _Verdict,
    index: int | None,
    position: int,
    draft: Evaluation,
    origin: str,
    seen: Counter[str],
    tally: Counter[str],
) -> Iterator[Incoming]:
    at = index if verdict.text is None else None
    text = verdict.text or "" if at is None else draft.sides.hypothesis.segments.texts[at]
    source = verdict.source or (draft.matching.source_text(index) if index is not None else "") or ""
    number = int(verdict.number or 0) if re.fullmatch("[0-9]{1,9}", verdict.number or "") else position
    anchor, taken = Anchor(number if at is None else at, (text,)), Counter[tuple[str, str]]()
    for error in verdict.errors:
        fields = _annotation(error, anchor, source, taken, tally)
        written = verdict.text, verdict.number or position, error
        record = suggestion_of(fields, _first(error, ["judge"]) or origin, _confidence(error), written, seen)
        yield Incoming(record, False, record.id, verdict.number or f"#{position}", verdict.source, at)


def _annotation(
    error: Json, anchor: Anchor, source: str, taken: Counter[tuple[str, str]], tally: Counter[str]
) -> Json:
    """An error's fields. `taken` counts the quotes of its segment's earlier errors."""
    parts = [_first(error, _CATEGORY, str), _first(error, ("subcategory", "subtype"), str)]
    category, quoted = "/".join(filter(None, parts)).strip() or UNSPECIFIED, _quote(error)
    comment = _first(error, _COMMENT, str) or ""
    comment = "" if _QUOTED.fullmatch(comment.strip()) else comment.strip()
    if correction := _first(error, _CORRECTION, str):
        comment = f"{comment} → {correction}".strip()
    # What is left out can only be quoted from the source.
    is_omission = "omission" in category.lower()
    in_source = nearest(occurrences(source, quoted), 0) if is_omission else None
    span = None if in_source else _span(error, anchor.text, (quoted, category), taken, tally)
    if not (span or is_omission):
        in_source = nearest(occurrences(source, quoted), 0)
    if quoted and not span and not in_source:
        tally[_NOT_FOUND] += not is_omission
        comment = comment if quoted in comment else f"{quote(quoted, 200)} {comment}".strip()
    fields = new_annotation("", anchor, span, category, _severity(error, tally), comment)
    if in_source and not span:
        fields["source_span"] = SourceSpan(source[slice(*in_source)], *in_source)._asdict()
    return fields


def _span(
    error: Json, text: str, key: tuple[str, str], taken: Counter[tuple[str, str]], tally: Counter[str]
) -> Span | None:
    """Where an error stands. `key` is its quote and its category."""
    start = _first(error, ("start", "start_index", "start_char", "span_start", "start_i"), int)
    end = _first(error, ("end", "end_index", "end_char", "span_end"), int)
    if end is None and (last := _first(error, ["end_i"], int)) is not None:
        end = last + 1
    is_inside = start is not None and end is not None and 0 <= start <= end <= len(text)
    given, quoted = trimmed(text, (start, end)) if is_inside else None, key[0].strip()
    if given and quoted in ("", text[slice(*given)]):
        return given
    found = occurrences(text, quoted)
    if not found:  # xCOMET's text has been through its tokeniser, and its offsets have not
        is_meant = given and ("confidence" in error or likeness(quoted, text[slice(*given)]) > 0.6)
        tally[_NOT_FOUND] += start is not None and not is_inside and not quoted
        return given if is_meant else None
    if start is not None:
        return nearest(found, start)
    tally[_AMBIGUOUS] += len(found) > 1
    taken[key] += 1
    return found[min(taken[key], len(found)) - 1]


def _severity(error: Json, tally: Counter[str]) -> str:
    written = str(error["severity"] or "").strip()
    tally[UNRATED] += not written
    return _OTHER_SEVERITIES.get(written.lower()) or imported_severity(written or "minor")


def _confidence(error: Json) -> float | None:
    """An error's confidence from 0 to 1. It may be given in per cent."""
    value = _first(error, ("confidence", "probability"), int | float)
    return None if value is None or not 0 <= value <= 100 else round(value / (100 if value > 1 else 1), 4)
