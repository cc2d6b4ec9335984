"""The settings, and the keys that they are written under."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hypref.metrics import METRICS
from hypref.options import OPTION_PARSERS, Options, build_options
from hypref.validation import OptionError, choice, list_of, number, table, text
from hypref_server.formats import DEFAULT_FORMAT, FORMATS
from hypref_server.settings.checks import CheckSettings, parse_levels
from hypref_server.settings.terms import Term, parse_term, parse_term_files, term_list

RAISED_SEVERITIES = ("error", "warning", "information")


@dataclass(frozen=True)
class PairRule:
    """A `[[pair]]`: patterns of paths, relative to the settings file."""

    hypothesis: str
    references: tuple[str, ...] = ()  # none in an entry that only sets a baseline
    source: str | None = None
    baseline: str | None = None
    input_format: str | None = None


@dataclass(frozen=True)
class Settings:
    options: Options = field(default_factory=Options)
    checks: CheckSettings = field(default_factory=CheckSettings)
    pairs: tuple[PairRule, ...] = ()
    input_format: str = DEFAULT_FORMAT
    encoding: str | None = None
    path: Path | None = None  # of the settings file


def _input_format(name: str, value: object) -> str:
    chosen = choice(["auto", *FORMATS])(name, value)
    return DEFAULT_FORMAT if chosen == "auto" else chosen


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
    parsed = table(paths | {"input-format": _input_format})(name, value)
    for required in (
        "hypothesis",
        "baseline" if parsed.keys() == {"hypothesis", "baseline"} else "references",
    ):
        if not parsed.get(required):
            raise OptionError(f"each [[pair]] needs `{required}`")
    return PairRule(**parsed)


parse_keys = table(
    {
        **OPTION_PARSERS,
        "thresholds": table(dict.fromkeys(METRICS, table(dict.fromkeys(RAISED_SEVERITIES, number())))),
        "checks": parse_levels,
        "terms": parse_term_files,
        "term": list_of(parse_term),
        "pair": list_of(_pair_rule),
        "input-format": _input_format,
        "encoding": _encoding,
    }
)


def build_settings(written: Mapping[str, Any], path: Path | None, glossary: Iterable[Term] = ()) -> Settings:
    parsed = parse_keys("", written)
    terms = term_list([*glossary, *parsed.get("term", ())])
    return Settings(
        options=build_options(parsed),
        checks=CheckSettings(parsed.get("thresholds", {}), parsed.get("checks", {}), terms),
        pairs=parsed.get("pair", ()),
        input_format=parsed.get("input_format", DEFAULT_FORMAT),
        encoding=parsed.get("encoding"),
        path=path,
    )
