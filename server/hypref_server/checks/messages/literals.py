"""The code within reStructuredText and Markdown: literals, roles, links and substitutions."""

import re

from hypref.text.words import Span
from hypref_server.checks.messages.message import MessageCode, Placeholder, SyntaxFault

_RST = re.compile(
    r"""``(?P<literal>\S.{0,1000}?)``(?!`)
      | :(?P<role>[\w.+-]{1,30}(?::[\w.+-]{1,30})?):`(?P<content>[^`]{1,1000})`
      | `(?P<text>[^`]{1,1000})`(?P<link>__?)?
      | \[(?:\#\w*|\d+)\]_ | (?<![\w|])\|\w[\w-]{1,40}\|(?![\w|]) | (?P<stray>`+)""",
    re.VERBOSE | re.DOTALL,
)
_MARKDOWN = re.compile(
    r"(?P<fence>`{1,3}+)(?P<literal>[^`]{1,4000})(?P=fence)|(?P<link>\]\([^\s()]*+)[^()]{0,200}\)|(?P<stray>`+)"
)
_TITLED = re.compile(r"(.*?)\s*<([^<>]+)>", re.DOTALL)
_ROLES_OF_WORDS = ("dfn", "abbr", "guilabel", "menuselection", "emphasis", "strong", "kbd", "sub", "sup")
_STRAY = "This “`” has no partner, so the markup would show."
LINK = "link"  # as a name: its words and its address may both be translated


def read_rst(text: str) -> MessageCode:
    """A literal is named by its code, and a role by its target. A title is words."""
    found: list[Placeholder] = []
    rest: list[Span] = []
    faults = []
    for match in _RST.finditer(text):
        start, end = match.span()
        inside = "content" if match["role"] else "text"
        if match["stray"]:
            faults.append(SyntaxFault(_STRAY, start, end))
        elif not match[inside]:
            found.append(Placeholder(" ".join(match[0].split()), start, end, "literal"))
        else:
            titled = _TITLED.fullmatch(match[inside])
            has_words = titled or not match["role"] or match["role"] in _ROLES_OF_WORDS
            if has_words:
                first = match.start(inside)
                rest += (start, first), (first + len(titled[1] if titled else match[inside]), end)
            if name := _rst_name(match, titled[2] if titled else match[inside]):
                found.append(Placeholder(name, start, end, "literal", has_words=bool(has_words)))
    return MessageCode(tuple(found), tuple(rest), tuple(faults))


def _rst_name(match: re.Match[str], target: str) -> str:
    if not (role := match["role"]):
        return LINK if match["link"] else ""
    if target.startswith("!"):  # it links to nothing
        return f"``{target[1:]}``"
    target = " ".join(target.lstrip("~.").removesuffix("()").split())
    return (
        ""
        if role in _ROLES_OF_WORDS
        else f":{role}:`{target.lower() if role in ('term', 'ref') else target}`"
    )


def read_markdown(text: str) -> MessageCode:
    found, faults = [], []
    for match in _MARKDOWN.finditer(text):
        if match["stray"]:
            faults.append(SyntaxFault(_STRAY, *match.span()))
        else:
            name = LINK if match["link"] else f"`{match['literal'].strip()}`"
            found.append(Placeholder(name, *match.span(), "literal"))
    return MessageCode(tuple(found), (), tuple(faults))
