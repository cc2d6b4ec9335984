"""Which column of a table of judgements holds what. Those with texts are found as in any other table."""

import re
from collections.abc import Iterable, Sequence

from hypref_server.formats.key_names import plain

# By their letters and digits alone. Earlier ones are preferred.
HUMAN = (
    *("humanscore", "human", "humanscores", "humanrating", "humanjudgement", "humanjudgment"),
    *("mqmavgscore", "mqmscore", "mqm", "esascore", "esa", "dascore", "da"),
    *("score", "scores", "rating", "judgement", "judgment"),
    *("zmean", "zscore", "zscr", "manualz", "mean", "rawscore", "rawscr", "manualraw"),
)
SYSTEM = ("system", "systemname", "systemid", "sysname", "sysid", "sys", "model", "modelname", "engine")
SEGMENT = ("globalsegid", "segid", "segmentid", "sentid", "sentenceid", "sid", "seg", "segment")
LINE = ("line", "lineno", "linenumber", "lineid")
ID = ("imageid", "uttid", "utteranceid", "sampleid", "exampleid", "itemid", "id", "key", "idx", "index")
DOCUMENT = ("doc", "docid", "documentid")
LANGUAGES = ("lp", "langpair", "languagepair")
RANKING = ("hyps", "pairs")
MQM = ("target", "category", "severity")
KNOWN = frozenset((*HUMAN, *SYSTEM, *SEGMENT, *LINE, *ID, *RANKING, *MQM))

REFERENCE_SYSTEM = re.compile(r"(?i)ref(?:erence)?[-_. ]?[a-d1-4]?")


def find(names: Sequence[str], wanted: Iterable[str], besides: Sequence[str | None] = ()) -> str | None:
    by_plain = {plain(name): name for name in reversed(names) if name not in besides}
    return next(filter(None, map(by_plain.get, wanted)), None)


def named(names: Sequence[str], name: str) -> str | None:
    """The column that the user means."""
    return name if name in names else find(names, [plain(name)]) if plain(name) else None


def has_all(names: Sequence[str], wanted: Iterable[str]) -> bool:
    return set(wanted) <= set(map(plain, names))


def segment_columns(names: Sequence[str], otherwise: Sequence[str] = ()) -> list[str]:
    """The columns that together say which segment a row is about."""
    segment = find(names, (*SEGMENT, *LINE))
    # Segments are often counted within their document, though not in WMT's MQM layout.
    counted_within = segment and plain(segment) != "globalsegid" and not has_all(names, MQM)
    document = find(names, DOCUMENT) if counted_within else None
    return list(filter(None, [document, segment])) or list(otherwise) or list(filter(None, [find(names, ID)]))
