"""A parsed message: where its code stands, and what that code means to a program."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from hypref.text.words import Span

if TYPE_CHECKING:
    from hypref_server.checks.messages.icu import IcuMessage

Kind = Literal[
    "printf",
    "variable",  # has a name, so that it may come any number of times
    "mark",  # must come as often as in the source: `{}`, `#NAME#`
    "icu",
    "tag",
    "literal",  # code within prose, or a reference to it: reStructuredText's and Markdown's
    "protected",
]


class Placeholder(NamedTuple):
    """A piece of code that a translation must keep."""

    name: str  # the same for all ways to write it: `<a>` for `<a title="Hafen">`
    start: int
    end: int
    kind: Kind = "variable"
    argument: str = ""  # for printf, the position from 1 or the name of what it prints
    type: str = ""  # for printf, of that argument
    has_words: bool = False  # as a link has; its code is then among the `rest`


class SyntaxFault(NamedTuple):
    """A place at which a program would fail to read a message."""

    message: str
    start: int
    end: int


class MessageCode(NamedTuple):
    """The code of one syntax in a text."""

    placeholders: tuple[Placeholder, ...] = ()
    rest: tuple[Span, ...] = ()  # what is neither words nor to be kept: `%%`, ICU's keywords
    faults: tuple[SyntaxFault, ...] = ()

    @property
    def spans(self) -> list[Span]:
        return [*((each.start, each.end) for each in self.placeholders if not each.has_words), *self.rest]


class Message(NamedTuple):
    """A text's code. All the rest is words."""

    placeholders: tuple[Placeholder, ...] = ()  # in order; a tag's attributes may hold others
    code: Sequence[Span] = ()
    faults: Sequence[SyntaxFault] = ()  # of braces and of literals; those of printf depend on the source
    accelerators: Sequence[int] = ()  # where their signs stand
    icu: "IcuMessage | None" = None
    forms: Sequence[Span] = ()  # Symfony's plural forms
    asides: Sequence[Span] = ()  # all that is not in the main reading: see `TokenizedText.main_reading`


def blanked(text: str, spans: Iterable[Span]) -> str:
    """A text with spaces in place of some stretches, which may overlap, so that offsets still hold."""
    parts: list[str] = []
    done = 0
    for start, end in sorted(spans):
        if end > done:
            parts += text[done:start], " " * (end - max(start, done))
            done = end
    return "".join(parts) + text[done:]


def without_accelerator(text: str, at: int) -> str:
    """A text without the accelerator's sign at `at`. The letters before it close up, so its word is whole."""
    if text[at - 1 : at] in ("(", "（") and text[at + 2 : at + 3] in (")", "）"):  # 開く(_O)
        return blanked(text, [(at - 1, at + 3)])
    start = at
    while start and text[start - 1].isalnum():
        start -= 1
    return f"{text[:start]} {text[start:at]}{text[at + 1 :]}"
