"""ICU MessageFormat: a message's arguments and the branches of its choices, with their offsets."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Any, NamedTuple

from hypref.text.words import Span
from hypref_server.checks.messages.message import MessageCode, Placeholder, SyntaxFault

PLURALS = ("plural", "selectordinal")

# By its shape and not its keyword, which may have been translated.
CHOICE = re.compile(r"\{\s*+\w++\s*+,\s*+\w++\s*+,\s*+(?:offset:\s*+\d++\s*+)?=?\w++\s*+\{")
_BROKEN_CODE = re.compile(rf"{CHOICE.pattern}|\}}\s*+=?\w++\s*+\{{|[{{}}#]")


@dataclass
class IcuBranch:
    selector: str
    start: int  # of its selector
    end: int = 0
    arguments: list["Argument"] = field(default_factory=list)


@dataclass
class Argument:
    """`{name}`, `{name, type}`, a choice among branches, or a plural's `#`, whose type is "#"."""

    start: int
    end: int = 0
    name: str = ""
    type: str = ""
    name_start: int = 0
    type_start: int = 0
    branches: list[IcuBranch] = field(default_factory=list)

    @property
    def main_branch(self) -> IcuBranch:
        return next((each for each in self.branches if each.selector == "other"), self.branches[-1])


class IcuMessage(NamedTuple):
    arguments: list[Argument]  # the outermost; none if there is a fault
    code: MessageCode
    asides: tuple[Span, ...] = ()  # the code of its choices, and all branches but the main one of each


def all_arguments(arguments: Iterable[Argument]) -> Iterator[Argument]:
    """These arguments, and those in their branches."""
    for argument in arguments:
        yield argument
        for branch in argument.branches:
            yield from all_arguments(branch.arguments)


@cache
def _parser() -> Any:
    from pyicumessageformat import Parser

    return Parser({"loose_submessages": True, "require_other": False})  # the check words those faults better


@lru_cache(maxsize=8)
def read_icu(text: str) -> IcuMessage:
    tokens: list[dict[str, str]] = []
    try:
        _parser().parse(text, tokens)
    except (SyntaxError, ValueError):
        rough = tuple(match.span() for match in _BROKEN_CODE.finditer(text))
        return IcuMessage([], MessageCode((), rough, (_fault(text, tokens),)))
    arguments, syntax = _tree(tokens)
    every = list(all_arguments(arguments))
    shown = [Placeholder(f"{{{a.name}}}", a.start, a.end, "icu") for a in every if not a.branches]
    others = [(b.start, b.end) for a in every for b in a.branches if b is not a.main_branch]
    simple = {at for each in shown if each.end - each.start > 1 for at in range(each.start, each.end)}
    of_choices = [span for span in syntax if span[0] not in simple]
    return IcuMessage(arguments, MessageCode(tuple(shown), tuple(of_choices)), (*others, *of_choices))


def _tree(tokens: Iterable[dict[str, str]]) -> tuple[list[Argument], list[Span]]:
    """The outermost arguments, and the tokens that are not words."""
    branches, syntax, end = [IcuBranch("", 0)], [], 0
    arguments: list[Argument] = []  # those that are open, as `branches` are
    opens_branch = False
    for token in tokens:
        kind, written = token["type"], token["text"]
        start, end = end, end + len(written)
        if kind == "text":
            continue
        syntax.append((start, end))
        if kind == "hash":
            branches[-1].arguments.append(Argument(start, end, arguments[-1].name, "#"))
        elif kind == "name":
            arguments[-1].name, arguments[-1].name_start = written, start
        elif kind == "type":
            arguments[-1].type, arguments[-1].type_start = written, start
        elif kind == "selector":
            branches.append(IcuBranch(written, start))
            arguments[-1].branches.append(branches[-1])
            opens_branch = True
        elif written == "{" and opens_branch:
            opens_branch = False
        elif written == "{":
            arguments.append(Argument(start))
            branches[-1].arguments.append(arguments[-1])
        elif written == "}":
            (branches.pop() if len(branches) > len(arguments) else arguments.pop()).end = end
    return branches[0].arguments, syntax


def _fault(text: str, tokens: Iterable[dict[str, str]]) -> SyntaxFault:
    """The fault at which the parser stopped, after these tokens."""
    opened, at = [], 0
    for token in tokens:
        if token == {"type": "syntax", "text": "{"}:
            opened.append(at)
        elif token == {"type": "syntax", "text": "}"}:
            opened.pop()
        at += len(token["text"])
    if not opened:
        return SyntaxFault("This “}” closes nothing.", min(at, len(text) - 1), min(at + 1, len(text)))
    if at >= len(text) or text.count("{") > text.count("}"):
        return SyntaxFault("A “{” is never closed.", opened[-1], min(at + 1, len(text)))
    return SyntaxFault("ICU cannot read the message from here on.", at, at + 1)
