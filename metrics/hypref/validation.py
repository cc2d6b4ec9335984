"""Checks on option values, with messages that say what would be right."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from numbers import Real
from typing import Annotated, Any, TypeGuard, TypeVar, get_args

import numpy as np

T = TypeVar("T")

# Takes an option's full name and its value; returns the value to use or raises OptionError.
Parser = Callable[[str, object], T]


class OptionError(ValueError):
    """An unknown option, or a value that an option cannot take."""


def unknown(what: str, name: object, known: Collection[str], where: str = "") -> OptionError:
    from difflib import get_close_matches

    by_last_part = {each.rpartition(".")[2]: each for each in known}  # a table's name would make all alike
    close = get_close_matches(str(name).lower().rpartition(".")[2], by_last_part, n=1)
    advice = f"did you mean {by_last_part[close[0]]!r}?" if close else f"choose from {', '.join(known)}"
    return OptionError(f"unknown {what} {name!r}{where}; {advice}")


def _native(value: object) -> object:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def is_list(value: object) -> TypeGuard[Iterable[Any]]:
    """Whether a value has items in an order, as a list, a tuple or an array has; a string is one item."""
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping | set)


def options_of(function: Callable[..., object]) -> dict[str, Parser[Any]]:
    """The parser of each parameter that is an option: a `bool`, or one `Annotated` with its parser."""
    return {
        name.replace("_", "-"): boolean if kind in (bool, bool | None) else get_args(kind)[1]
        for name, kind in function.__annotations__.items()
        if kind in (bool, bool | None) or hasattr(kind, "__metadata__")
    }


def table(parsers: Mapping[str, Parser[Any]]) -> Parser[dict[str, Any]]:
    """A parser of a table with these keys. They have dashes, or underscores for Python's sake."""

    def parse(name: str, value: object) -> dict[str, Any]:
        if not isinstance(value, Mapping):
            example = f" with keys such as {next(iter(parsers))}" if parsers else ""
            raise OptionError(f"{name} must be a table{example}, not {value!r}")
        prefix = f"{name}." if name else ""
        parsed = {}
        for written, item in value.items():
            key = str(written).replace("_", "-")
            if not parsers:
                raise OptionError(f"{name} has no options; remove {prefix}{written}")
            if key not in parsers:
                raise unknown("option", f"{prefix}{written}", [prefix + known for known in parsers])
            parsed[key.replace("-", "_")] = parsers[key](prefix + key, _native(item))
        return parsed

    return parse


def choice(allowed: Collection[str], noun: str | None = None) -> Parser[str]:
    def parse(name: str, value: object) -> str:
        if not isinstance(value, str) or value not in allowed:
            raise unknown(noun, value, allowed) if noun else unknown("value", value, allowed, f" for {name}")
        return value

    return parse


def boolean(name: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise OptionError(f"{name} must be true or false, not {value!r}")
    return value


def text(name: str, value: object) -> str:
    if not isinstance(value, str) or not value:
        raise OptionError(f"{name} must be a string that is not empty, not {value!r}")
    return value


def path(name: str, value: object) -> str:
    """Parses a file's name, which in Python may be a `Path`."""
    return text(name, _path_text(value))


def _per_segment(name: str, value: object) -> str | tuple[str, ...]:
    """Parses a path, or a string for each segment. A path object stands for its string; None, for none."""
    if isinstance(value := _path_text(value), str) and value:
        return value
    if is_list(value):
        items = ["" if item is None else _path_text(item) for item in value]
        if all(isinstance(item, str) for item in items):
            return tuple(map(str, items))
    raise OptionError(f"{name} must be a path or, in Python, a list with a string for each segment")


def _path_text(value: object) -> object:
    return value.__fspath__() if hasattr(value, "__fspath__") else value


SegmentTexts = Annotated[str | tuple[str, ...] | None, _per_segment]
ModelName = Annotated[str | None, text]  # by default the metric chooses


def number(wanted: str = "a number", holds: Callable[[float], bool] = math.isfinite) -> Parser[float]:
    def parse(name: str, value: object) -> float:
        with suppress(OverflowError):
            if isinstance(value, Real) and not isinstance(value, bool) and holds(float(value)):
                return float(value)
        raise OptionError(f"{name} must be {wanted}, not {value!r}")

    return parse


share = number("from 0 to 1", lambda value: 0 <= value <= 1)
not_negative = number("a number that is not negative", lambda value: 0 <= value < math.inf)

Share = Annotated[float, share]
NotNegative = Annotated[float, not_negative]


def whole_number(least: int, most: int) -> Parser[int]:
    within = number(f"a whole number from {least} to {most}", range(least, most + 1).__contains__)
    return lambda name, value: int(within(name, value))


Layer = Annotated[int | None, whole_number(0, 1000)]  # of an encoder


def list_of(parse_item: Parser[T]) -> Parser[tuple[T, ...]]:
    """A parser of a list, for which one item may stand."""

    def parse(name: str, value: object) -> tuple[T, ...]:
        if isinstance(value, str | bytes | Mapping) or not isinstance(value, Iterable):
            return (parse_item(name, value),)
        return tuple(parse_item(name, _native(item)) for item in value)

    return parse


def spelled_as_in(known: Collection[str], written: str) -> str:
    """The known name that differs from a written one only in case, dashes and underscores; else that one."""

    def bare(name: str) -> str:
        return name.lower().replace("-", "").replace("_", "")

    return (
        written
        if written in known
        else next((name for name in known if bare(name) == bare(written)), written)
    )


def names_from(allowed: Collection[str], noun: str | None = None) -> Parser[tuple[str, ...]]:
    """A parser of names in any case: a list, or one string with commas between. Repeats are dropped."""

    def parse_name(name: str, value: object) -> str:
        return choice(allowed, noun)(name, spelled_as_in(allowed, value) if isinstance(value, str) else value)

    def parse(name: str, value: object) -> tuple[str, ...]:
        if isinstance(value, str):
            value = [part.strip() for part in value.split(",") if part.strip()]
        return tuple(dict.fromkeys(list_of(parse_name)(name, value)))

    return parse
