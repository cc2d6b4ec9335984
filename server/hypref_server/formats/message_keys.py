"""A catalogue's messages: which are forms of a plural, and whether keys stand where sources should."""

import re
from collections.abc import Sequence

from hypref_server.formats.facts import PLURAL_CATEGORIES

_CATEGORY = "|".join(PLURAL_CATEGORIES)
# `file_few` and `file.few`; Android's `file[few]`; `file_plural` and `file_2` in i18next before version 21.
_PLURAL_KEY = re.compile(rf"(.+)(?:[._]({_CATEGORY})|\[({_CATEGORY})\]|_(plural|[0-5]))", re.DOTALL)
_WRITTEN_SOURCE = re.compile(r'<source\b[^<>]*>([^<]*)|^msgid\s*"(.+)"', re.MULTILINE)
# With dots or underscores, in camel case, or a hash.
_KEY = re.compile(r"(?a)[A-Za-z][\w-]*[._][\w.-]*\w|[a-z]+[A-Z][a-z]\w*|(?=[a-f]*\d)[\da-f]{7,}")
_LEAST_KEYS = 0.1  # of a file's sources; projects mix keys with sentences
_SLUG = re.compile(r"[a-z\d:/-]+")  # such as `save` and `log-in`, which may be words too
_LEAST_SLUGS = 0.8


def plural_key(key: str) -> tuple[str, str]:
    """A key without the plural form that it may end in, and that form."""
    found = _PLURAL_KEY.fullmatch(key)
    return (found[1], found[2] or found[3] or found[4]) if found else (key, "")


def may_show_count(text: str) -> bool:
    """Whether a plural form has a sign of a placeholder, in which its count could stand."""
    return "%" in text or "{" in text


def has_keys_as_sources(head: Sequence[str]) -> bool:
    """Whether an XLIFF or PO file with these first lines has keys, such as `cart.title`, for its sources."""
    sources = [xliff or po for xliff, po in _WRITTEN_SOURCE.findall("\n".join(head))]
    keys = sum(_KEY.fullmatch(source.strip()[:200]) is not None for source in sources)
    slugs = sum(_SLUG.fullmatch(source.strip()) is not None for source in sources)
    return bool(sources) and (keys >= _LEAST_KEYS * len(sources) or slugs >= _LEAST_SLUGS * len(sources))
