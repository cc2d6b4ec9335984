"""Tags, and the stand-ins for XLIFF's inline codes. `<file>` in a usage line is a word."""

import re
from collections.abc import Collection

from hypref_server.checks.messages.message import MessageCode, Placeholder

_TAG = re.compile(
    r"""<(?P<closing>/?)(?P<tag>[A-Za-z][\w:.-]{0,40}|\d{1,2})
        (?P<attributes>(?:\s[^<>=]{1,60}=[^<>]{0,2000})?)\s?(?P<empty>/?)>""",
    re.VERBOSE,
)
_ATTRIBUTE = re.compile(r"""(?<![\w:-])([\w:-]++)\s?=\s?(?:"([^"]*)"|'([^']*)'|([^\s>]*))""")
_STAND_IN = re.compile(r"(?:g|x|bx|ex|bpt|ept|ph|it|ut|pc|sc|ec)[\d-][\w.-]*")
# Tags even without a partner. HTML's other names, such as `option`, `source` and `time`, are common words.
_HTML = re.compile(r"[abiupq]|[bh]r|h[1-6]|em|strong|span|div|li|[uo]l|img|su[bp]|t[tdrh]|font|wbr|\d+", re.I)
CURLY_QUOTES = "“”„‘’‚«»"
_BUILD_ONLY = "xliff:g"  # Android's mark for translators, which the build removes


def read_tags(text: str, known: Collection[str] = ()) -> MessageCode:
    """A text's tags. One that could be a word in angle brackets is a tag if its name is among the `known`."""
    matches = list(_TAG.finditer(text))
    closed = {match["tag"] for match in matches if match["closing"]}
    tags, rest, open_pairs = [], [], []
    for match in matches:
        tag, closing = match["tag"], match["closing"]
        identity = next((value for name, value, _ in attributes(match[0]) if name == "id"), "").strip(
            CURLY_QUOTES
        )
        name = f"<{closing}{tag}{f' id={identity}' if identity else ''}>"
        is_plain = not (closing or match["attributes"] or match["empty"] or tag in closed or name in known)
        if is_plain and not (_HTML.fullmatch(tag) or _STAND_IN.fullmatch(tag)):
            continue
        # XLIFF 2 may write one pair of codes as <pc> or as <sc> and <ec>.
        if tag.startswith("pc") and _STAND_IN.fullmatch(tag):
            open_pairs.append(tag[2:])
            name = f"<sc{tag[2:]}>"
        elif name == "</pc>" and open_pairs:
            name = f"<ec{open_pairs.pop()}>"
        if tag == _BUILD_ONLY:
            rest.append(match.span())
        else:
            tags.append(Placeholder(name, *match.span(), "tag"))
    return MessageCode(tuple(tags), tuple(rest))


def attributes(tag: str) -> list[tuple[str, str, int]]:
    """A tag's attributes: the name of each, its value, and where in the tag that starts."""
    found = _ATTRIBUTE.finditer(tag) if "=" in tag else ()
    return [(m[1].lower(), m[m.lastindex or 0], m.start(m.lastindex or 0)) for m in found]
