"""The settings, the keys that they are written under, and the profiles that give their defaults."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple, cast, get_args

from hypref.metrics import DEFAULT_METRICS, IMPORTABLE_NAMES, METRICS
from hypref.metrics.base import Attachment
from hypref.options import OPTION_PARSERS, Options, build_options, metric_name
from hypref.text import whisper
from hypref.validation import (
    OptionError,
    Parser,
    boolean,
    choice,
    list_of,
    names_from,
    number,
    share,
    table,
    text,
    unknown,
)
from hypref_server.codes import CODES
from hypref_server.formats import FORMATS
from hypref_server.formats.facts import SYNTAXES
from hypref_server.project.settings.review import ReviewSettings, parse_review
from hypref_server.project.settings.terms import (
    Term,
    Termbase,
    TermList,
    parse_term,
    parse_term_files,
    term_list,
)

Level = Literal["off", "error", "warning", "information", "hint"]

ADJUSTABLE_CODES = tuple(name for name, code in CODES.items() if code.adjustable)


@dataclass(frozen=True)
class CheckSettings:
    thresholds: Mapping[str, Mapping[str, float]] = field(default_factory=dict)  # metric, severity, limit
    levels: Mapping[str, Level] = field(default_factory=dict)  # by code, where the user has chosen one
    terms: TermList = field(default_factory=TermList)
    likely_share: float | None = None  # of the text, that `likely-error` may mark
    syntaxes: tuple[str, ...] = ()  # of messages, where neither a flag nor the sources tell
    subtitles: Mapping[str, float] = field(default_factory=dict)  # limits, in place of the script's

    @property
    def limited(self) -> list[str]:
        """The metrics that have a threshold, which turns them on."""
        return [name for name, limits in self.thresholds.items() if limits]


def parse_levels(name: str, value: object) -> dict[str, Level]:
    for code in value if isinstance(value, Mapping) else ():
        if code in CODES and not CODES[code].adjustable:
            raise OptionError(f"{name}.{code} cannot be changed: without a sound pairing no score is right")
    levels = table(dict.fromkeys(ADJUSTABLE_CODES, _level))(name, value)
    return {code.replace("_", "-"): level for code, level in levels.items() if level}


def _level(name: str, value: object) -> Level | None:
    """Parses a check's level. `true` is its own severity, with which a flag can undo the file's "off"."""
    if isinstance(value, bool):
        return None if value else "off"
    return cast(Level, choice(get_args(Level))(name, value))


_EDITS = ("substitution", "insertion", "deletion")
_AGAINST_SOURCE = ("wrong-language", "url", "unit", "sentence", "bracket", "inconsistent", "doubled-word",
                   "punctuation", "whitespace", "number-order")  # fmt: skip
_FAITHFULNESS = (
    "truncated",
    "overlong",
    "untranslated",
    "number",
    "placeholder",
    "plural",
    "reordering",
    *_AGAINST_SOURCE,
)


class Profile(NamedTuple):
    metrics: tuple[str, ...]
    off: tuple[str, ...]  # codes of findings


PROFILES: Mapping[str, Profile] = {
    "translation": Profile(DEFAULT_METRICS, _EDITS),
    "transcript": Profile(("wer", "wer-norm"), _FAITHFULNESS),  # each of these would be an edit too
    "summary": Profile(("rouge1", "rouge2", "rougeL", "rougeLsum"), (*_EDITS, *_FAITHFULNESS)),
    "caption": Profile(("bleu", "meteor", "rougeL", "cider-d"), (*_EDITS, *_FAITHFULNESS)),
}


def default_metrics(profile: str, options: Options) -> tuple[str, ...]:
    """A profile's metrics. A transcript shows the raw WER too, if the options normalise `wer`.

    It takes the place of `wer-norm` only where the user has a normalised WER of their own.
    """
    metrics = PROFILES[profile].metrics
    if "wer-norm" not in metrics or not (options.lowercase or options.normalize):
        return metrics
    has_own = options.lowercase and "punctuation" in options.normalize
    has_own = has_own or any(name in whisper.NAMES for name in options.normalize)
    return (*(name for name in metrics if name != "wer-norm" or not has_own), "wer-raw")


_NAME = re.compile(r"[^\W\d][\w+-]*")
IMPORTED_PARSERS = {"file": text, "label": text, "higher-is-better": boolean}


def parse_imported(name: str, value: object) -> dict[str, dict[str, Any]]:
    if not isinstance(value, Mapping):
        raise OptionError(f'{name} must hold a table for each score, such as [{name}.comet] with file = "…"')
    parsed = {}
    for own, keys in value.items():
        if (own in METRICS and own not in IMPORTABLE_NAMES) or not _NAME.fullmatch(own):
            raise OptionError(f"{name}.{own} needs another name: one word that is not a metric's")
        parsed[own] = table(IMPORTED_PARSERS)(
            f"{name}.{own}", {"file": keys} if isinstance(keys, str) else keys
        )
    return parsed


def imported_names(written: Mapping[str, Any]) -> list[str]:
    tables = written.get("imported")
    return list(tables) if isinstance(tables, Mapping) else []


RAISED_SEVERITIES = ("error", "warning", "information")


@dataclass(frozen=True)
class PairRule:
    """A `[[pair]]`: patterns of paths, relative to the settings file."""

    hypothesis: str
    references: tuple[str, ...] = ()  # without them, names and content find the references
    source: str | None = None
    baseline: str | None = None
    input_format: str | None = None
    system: str | None = None
    profile: str | None = None
    peers: tuple[str, ...] = ()
    keys: Mapping[str, tuple[str, ...]] = field(default_factory=dict)


@dataclass(frozen=True)
class Settings:
    options: Options = field(default_factory=Options)
    checks: CheckSettings = field(default_factory=CheckSettings)
    pairs: tuple[PairRule, ...] = ()
    input_format: str = "auto"
    system: str | None = None
    keys: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # of JSON records, or column headers
    profile: str | None = None
    missing_ids: str | None = None
    resegment: bool | None = None  # by default, only timed files are
    attachments: Mapping[Attachment, Path] = field(default_factory=dict)
    glossaries: tuple[Path, ...] = ()  # which may look like translations
    given: frozenset[str] = frozenset()  # the keys that the user has set
    encoding: str | None = None
    rater: str | None = None  # whose name new annotations carry
    review: ReviewSettings = field(default_factory=ReviewSettings)
    path: Path | None = None  # of the settings file
    model_refusal: str | None = None  # why no model may run

    @property
    def scoring(self) -> object:
        """What the results depend on, once the files are chosen and read."""
        chosen = self.given & {"metrics", "lowercase", "alternatives"}
        return (
            self.options,
            self.checks,
            self.missing_ids,
            self.model_refusal,
            chosen,
            self.rater,
            self.review,
        )


_above_zero = number("a number above 0", lambda value: value > 0)
_input_format = choice(["auto", *FORMATS])
_keys = table(dict.fromkeys(("hypothesis", "references", "source", "id"), list_of(text)))
_PLACEHOLDER = re.compile(r"\{[A-Za-z_]\w*\}", re.ASCII)


def _threshold(name: str, value: object) -> float:
    limit = number()(name, value)
    metric = name.split(".")[1]
    if metric in METRICS and METRICS[metric].wording_class.scale == 100 and limit > 10:
        raise OptionError(f"{name} is a fraction, not a percentage; did you mean {limit / 100:g}?")
    return limit


def _encoding(name: str, value: object) -> str:
    encoding = text(name, value)
    try:
        "a".encode(encoding)
    except (LookupError, ValueError) as error:
        raise OptionError(
            f"unknown {name} {value!r}; examples are cp1252, shift_jis and utf-16-le"
        ) from error
    return encoding


def _pair_rule(name: str, value: object) -> PairRule:
    paths = {"hypothesis": text, "references": list_of(text), "source": text, "baseline": text}
    paths["peers"] = list_of(text)
    choices = {"input-format": _input_format, "system": text, "profile": choice(PROFILES), "keys": _keys}
    parsed = table(paths | choices)(name, value)
    if "hypothesis" not in parsed:
        raise OptionError("each [[pair]] needs `hypothesis`")
    if len(parsed) == 1 or parsed.get("references") == ():
        raise OptionError("each [[pair]] needs `references`, or another key such as `source` or `profile`")
    known = _PLACEHOLDER.findall(parsed["hypothesis"])
    patterns = [*parsed.get("references", ()), *parsed.get("peers", ())]
    for written in (*patterns, parsed.get("source", ""), parsed.get("baseline", "")):
        for used in _PLACEHOLDER.findall(written):
            if used not in known:
                raise unknown("placeholder", used, [*known, "*"], f" in {written!r}")
    return PairRule(**parsed)


def _thresholds(metrics: Collection[str]) -> Parser[dict[str, Any]]:
    parse = table(dict.fromkeys(metrics, table(dict.fromkeys(RAISED_SEVERITIES, _threshold))))

    def parse_in_any_case(name: str, value: object) -> dict[str, Any]:
        limits: dict[str, Any] = {}
        for written, own in value.items() if isinstance(value, Mapping) else parse(name, value).items():
            metric = metric_name(str(written), metrics)
            limits[metric] = limits.get(metric, {}) | parse(name, {metric: own})[metric.replace("-", "_")]
        return limits

    return parse_in_any_case


KEY_PARSERS: dict[str, Parser[Any]] = {
    **OPTION_PARSERS,
    "thresholds": _thresholds(METRICS),
    "imported": parse_imported,
    "checks": parse_levels,
    "likely-error": table({"share": share}),
    "subtitles": table(dict.fromkeys(("line-length", "reading-speed"), _above_zero)),
    "syntax": list_of(choice(SYNTAXES)),
    "terms": parse_term_files,
    "term": list_of(parse_term),
    "pair": list_of(_pair_rule),
    "input-format": _input_format,
    "system": text,
    "keys": _keys,
    "profile": choice(PROFILES),
    "missing-ids": choice(["error", "skip"]),
    "resegment": boolean,
    "encoding": _encoding,
    "rater": text,
    "review": parse_review,
}
_TAKEN_AS_THEY_ARE = (
    "input_format",
    "system",
    "keys",
    "profile",
    "missing_ids",
    "resegment",
    "encoding",
    "rater",
)


def parse_keys(written: Mapping[str, Any], imported: Collection[str] = ()) -> dict[str, Any]:
    """Validates written settings. They may use scores `imported` by other settings like any metric."""
    metrics = [*METRICS, *imported, *imported_names(written)]
    own: dict[str, Parser[Any]] = {
        "metrics": names_from(metrics, "metric"),
        "thresholds": _thresholds(metrics),
    }
    return table(KEY_PARSERS | own)("", written)


def build_settings(
    written: Mapping[str, Any], path: Path | None, glossary: Iterable[Term | Termbase] = ()
) -> Settings:
    parsed = parse_keys(written)
    terms = term_list([*glossary, *parsed.get("term", ())])
    likely_share = parsed.get("likely_error", {}).get("share")
    return Settings(
        options=build_options(parsed),
        checks=CheckSettings(
            parsed.get("thresholds", {}),
            parsed.get("checks", {}),
            terms,
            likely_share,
            parsed.get("syntax", ()),
            parsed.get("subtitles", {}),
        ),
        pairs=parsed.get("pair", ()),
        review=parsed.get("review", ReviewSettings()),
        given=frozenset(parsed),
        path=path,
        **{key: parsed[key] for key in _TAKEN_AS_THEY_ARE if key in parsed},
    )
