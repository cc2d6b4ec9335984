"""The log-probabilities in fairseq's output, with the tokens that they belong to."""

import re
from collections.abc import Iterable

_LINE = re.compile(r"([PH])-(\d+)\t(.*)")


def read_fairseq_scores(lines: Iterable[str]) -> dict[str, tuple[str, str]]:
    """For each id, its first P line and the text of its first H line."""
    found: dict[str, dict[str, str]] = {"P": {}, "H": {}}
    for match in filter(None, map(_LINE.match, lines)):
        found[match[1]].setdefault(match[2], match[3])
    return {key: (values, found["H"].get(key, "").rpartition("\t")[2]) for key, values in found["P"].items()}
