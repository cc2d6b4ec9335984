"""Variables: `{name}`, `{{name}}`, `%name%`, `%1`, `$1`, `$name`, and marks like `#NAME#`."""

import re
from functools import lru_cache

from hypref.text.words import Span
from hypref_server.checks.messages.message import MessageCode, Placeholder, SyntaxFault, blanked
from hypref_server.checks.messages.syntaxes import Syntax

# Every repeat is bounded or stops at its own opening character, so that a run of `{` stays linear.
_MARKS = r"""
      \#[A-Z](?:[A-Z_]{1,30}|[A-Za-z_]{1,30}\d{1,4})\#          # #NAME#, #Product1#
    | \#[A-Z][a-z_]{1,30}\#(?![A-Za-z])                         # #Name#, but not #Two#Hashtags
    | \[[A-Z][A-Z_]{2,30}\d{1,4}\]                              # [PERSON2]
"""
_DOLLARS = r"\$t\([^()]{1,200}\) | \$[A-Z][A-Z_\d]{2,30}\$"
_DOLLAR_NAMES = r"\$(?<![A-Za-z\d]\$)[a-z_][A-Za-z_\d]{1,40}"
_DOLLAR_SYNTAX = r"\$[1-9](?!\d) | \$[A-Za-z_][A-Za-z_\d]{0,40}"
# Symfony's, but not the "%dx%" of "%dx%d", nor the bytes of an address.
_PERCENT_NAMES = r"%[A-Za-z_][A-Za-z_\d]{3,40}% | %(?![A-F][A-F\d]%)[A-Za-z_][A-Za-z_\d]{1,2}%(?![a-z%])"
_QT_BY_SIGHT = r"%(?<![A-Za-z\d%/]%)[1-9](?![A-Za-z\d%$]|[.,]\d)"
_QT = r"%L?(?:[1-9](?![\d$])|n(?![a-z]))"
_QT_FLAGGED = r"%L?\d\d?"
_BRACES = r"""
      \{\{[^{}]{1,80}\}\}
    | [$%]?\{(?<!\\[xNp]\{)(?!\.\.)                     # not \N{name}, nor {...}
      (?![a-z]{1,20},(?!number|date|time)[a-z]{1,20},)    # nor an option's values: {red,green,blue}
      \s?[\w.\[\]$-]{0,60}(?:[:!,][^{}]{1,30})?\s?\}
"""
_I18NEXT = re.compile(r"\{\{-?\s*([^,]*?)\s*(?:,.*)?\}\}", re.DOTALL)  # its format may be translated

_PYTHON_FIELD = re.compile(
    r"""\{\{ | \}\} | \{ (?P<argument>\w*+) (?P<rest> (?:\.\w++|\[[^\]{}]++\])*+ (?:![rsa])?
        (?::(?:[^{}]|\{[\w.]*+\})*+)? ) \} | [{}]""",
    re.VERBOSE,
)
_CSHARP_FIELD = re.compile(r"\{\{|\}\}|\{(?P<argument>\d++)(?P<rest>)(?:, *-?\d++)?(?::[^{}]*+)?\}|[{}]")
_JAVA_QUOTED = re.compile("'[^']*'?")


@lru_cache(maxsize=64)
def _pattern(syntax: Syntax) -> re.Pattern[str]:
    parts = [_DOLLARS, _DOLLAR_NAMES] if "$name" in syntax.others else [_DOLLARS]
    if "dollar" in syntax.others:
        parts.append(_DOLLAR_SYNTAX)
    if "printf" not in syntax.flagged:
        parts += [_QT_FLAGGED] if syntax.flagged & {"qt", "kde"} else [_PERCENT_NAMES]
        parts.append(_QT if "qt" in syntax.others else _QT_BY_SIGHT)
    return re.compile(rf"(?=[#\[$%{{])(?:(?P<mark>{_MARKS}) | {' | '.join(parts)} | {_BRACES})", re.VERBOSE)


def read_variables(text: str, syntax: Syntax) -> MessageCode:
    """The variables that are known by sight, or by the signs of a text's syntaxes."""
    return MessageCode(
        tuple(
            Placeholder(_name(m[0], syntax), *m.span(), "mark" if m["mark"] or m[0] == "{}" else "variable")
            for m in _pattern(syntax).finditer(text)
        )
    )


def _name(written: str, syntax: Syntax) -> str:
    if written.startswith("{{") and "symfony" not in syntax.others:  # which replaces them to the letter
        return _I18NEXT.sub(r"{{\1}}", written)
    if written.startswith("${") and "dollar" in syntax.others:
        return "$" + written[2:-1]
    if not written.strip("{ }"):
        return "{}"
    if written.startswith("$t("):
        return written.partition(",")[0]
    return "%" + written.lstrip("%L0") if written[0] == "%" and written[-1] not in "%}" else written


def read_fields(text: str, language: str) -> MessageCode:
    """The fields of a string for Python's `str.format` or its like in C#. A bare `{}` is given its number."""
    fields: list[Placeholder] = []
    escapes: list[Span] = []
    faults, unnamed, numbered = [], 0, False
    for match in (_PYTHON_FIELD if language == "python" else _CSHARP_FIELD).finditer(text):
        if match[0] in ("{{", "}}"):
            escapes.append(match.span())
        elif match["argument"] is None:
            sign = match[0]
            message = f"This “{sign}” belongs to no field. Write “{sign}{sign}” for the sign."
            faults.append(SyntaxFault(message, *match.span()))
        else:
            fields.append(Placeholder(f"{{{match['argument'] or unnamed}{match['rest']}}}", *match.span()))
            unnamed += not match["argument"]
            numbered |= match["argument"].isdigit()
            if unnamed and numbered and not faults:
                faults.append(SyntaxFault("Either each “{}” has a number, or none has.", *match.span()))
    return MessageCode(tuple(fields), tuple(escapes), tuple(faults))


def read_java_fields(text: str) -> MessageCode:
    """The fields of a string for Java's `MessageFormat`, in which any apostrophe starts a quotation."""
    bare = blanked(text, (quoted.span() for quoted in _JAVA_QUOTED.finditer(text)))
    fields = (Placeholder(f"{{{m[1]}}}", *m.span()) for m in re.finditer(r"\{(\d+)(?:,[^{}]*)?\}?", bare))
    faults = []
    if bare.count("{") != bare.count("}"):
        at = max(bare.rfind("{"), bare.rfind("}"))
        faults.append(SyntaxFault("The braces do not pair up.", at, at + 1))
    return MessageCode(tuple(fields), (), tuple(faults))
