"""printf's directives, as C, Apple, Python and Java read them: which argument each takes, of what type."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from hypref.text.words import Span
from hypref_server.checks.messages.message import MessageCode, Placeholder, SyntaxFault


class PrintfDialect(NamedTuple):
    """One language's printf. Its first four parts are patterns."""

    argument: str
    flags: str
    size: str
    conversion: str
    # Whether, as in C, the arguments are a list that is walked: none can be skipped, and either all
    # directives have positions or none.
    walks_list: bool = False


_POSITION = r"(?P<argument>0*+[1-9]\d{0,8}+)\$"
_NAME = r"\((?P<name>[^()]{0,200})\)"
_AMOUNT = r"\*(?:[1-9]\d{0,8}\$)?|\d*+"  # a width or a precision
_C = PrintfDialect(
    _POSITION, "[-+ #0'I]", "[hlLqjzZt]{0,2}", r"[diouxXeEfFgGaAcCsSpnm%]|<PRI[diouxX]\w+>", True
)
DIALECTS = {
    "c": _C,
    "apple": _C._replace(conversion=rf"@\w+@|@|[DUO]|{_C.conversion}"),
    "python": PrintfDialect(_NAME, "[-+ #0]", "[hlL]?", "[diouxXeEfFgGcrsa%]"),
    "java": PrintfDialect(_POSITION, "[-+#0,(<]", "", "[tT][a-zA-Z]|[bBhHsScCdoxXeEfgGaAn%]"),
    # For a language that is not known. A space is no flag here: "% s" is far more often a slip.
    "printf": PrintfDialect(
        f"{_POSITION}|{_NAME}",
        "[-+#0,'I]",
        "[hlLqjzt]{0,2}(?=[a-zX])|",
        r"(?<=#)@\w+@|[diouxXeEfFgGcsSprvb@%]",
    ),
}
# A directive by sight, in a text that may be prose: not "50%ig", nor the "%2C" of an address.
_BY_SIGHT = re.compile(
    r"""%%
      | %(?:\d{1,2}\$|\(\w{1,40}\)) [-+0\#,'I]?\d{0,2}(?:\.\d{1,2})?
          (?:ll?|h|z|[tT](?=[a-zA-Z]))?[a-zA-Z@]
      | %\#@\w{1,40}@
      | %(?<!\d%) [-+0\#,I]?(?:\d{0,2}|\*)(?:\.(?:\d{1,2}|\*))?(?:ll?|h|z)?
          (?:[sdifuxcr](?![a-z]{2})|[gep](?![a-z])|@)""",
    re.VERBOSE,
)
_TYPES = {
    **dict.fromkeys("diD", "integer"),
    **dict.fromkeys("ouxXUO", "unsigned"),
    **dict.fromkeys("eEfFgGaA", "float"),
    **dict.fromkeys("sr", "string"),
}
_SAME_SIZES = {"L": "ll", "q": "ll", "Z": "z"}
ANY_TYPE = "any"


@cache
def _pattern(dialect: str) -> re.Pattern[str]:
    argument, flags, size, conversion, _ = DIALECTS[dialect]
    return re.compile(
        rf"%(?:(?:{argument})?(?P<flags>{flags}*+)(?P<width>{_AMOUNT})(?:\.(?P<precision>{_AMOUNT}))?"
        rf"(?P<size>{size})(?P<conversion>{conversion}))?"
    )


def read_printf(text: str, dialect: str, by_sight: bool = False) -> MessageCode:
    """The directives of a format string; or `by_sight`, those of a text in which `%` may be prose."""
    pattern, faults = _pattern(dialect), []
    if by_sight:
        pieces = (pattern.match(text, *seen.span()) for seen in _BY_SIGHT.finditer(text))
        matches = [match for match in pieces if match and match["conversion"]]
    else:
        matches = list(pattern.finditer(text))
    directives: list[Placeholder] = []
    rest: list[Span] = []
    taken, numbered = 0, []
    for match in matches:
        if not match["conversion"]:
            faults.append(
                SyntaxFault("This “%” starts no directive. Write “%%” for the sign.", *match.span())
            )
        for argument, type in _arguments(match, dialect):
            numbered.append(bool(argument))
            if "<" in match["flags"] and directives:  # Java's "the same again"
                argument = directives[-1].argument
            taken += not argument
            name = re.sub(r"\d+\$", "", match[0])
            directives.append(Placeholder(name, *match.span(), "printf", argument or str(taken), type))
        if match["conversion"] and not (directives and directives[-1].start == match.start()):
            rest.append(match.span())
    if len(set(numbered)) > 1 and (DIALECTS[dialect].walks_list or dialect == "python"):
        odd, kind = directives[numbered.index(False)], "name" if dialect == "python" else "position"
        faults.append(SyntaxFault(f"Either each directive has a {kind}, or none has.", odd.start, odd.end))
    return MessageCode(tuple(directives), tuple(rest), tuple(faults))


def _arguments(match: re.Match[str], dialect: str) -> Iterator[tuple[str, str]]:
    """The arguments that a directive takes, blank for the next in line, with their types."""
    conversion, parts = match["conversion"], match.groupdict()
    if not conversion:
        return
    for amount in (match["width"], match["precision"] or ""):
        if amount.startswith("*"):
            yield amount[1:-1], "integer"
    if conversion not in ("%", "m") and (conversion, dialect) != ("n", "java"):
        yield (parts.get("argument") or "").lstrip("0") or parts.get("name") or "", _type(match, dialect)


def _type(match: re.Match[str], dialect: str) -> str:
    conversion, size = match["conversion"], _SAME_SIZES.get(match["size"], match["size"])
    if conversion.startswith("<PRI"):
        return f"{_TYPES[conversion[4]]} {conversion[5:-1]}"
    if dialect == "python" and conversion in "sra":
        return ANY_TYPE if match["precision"] == "0" else "string"  # `%.0s` swallows an argument
    if dialect == "java" and conversion[0] in "tT":
        return "time"
    if not DIALECTS[dialect].walks_list:
        type = _TYPES.get(conversion) or _TYPES.get(conversion.lower(), conversion.lower())
        size = size if dialect == "printf" and type != "float" else ""
        return f"{type.replace('unsigned', 'integer')} {size}".strip()
    type = _TYPES.get(conversion, conversion)
    if type == "float":
        return "float L" if size == "ll" else type
    if conversion in ("c", "C", "s", "S"):
        return conversion.lower() + (" wide" if conversion.isupper() or size.startswith("l") else "")
    return type if conversion == "p" else f"{type} {size}".strip()
