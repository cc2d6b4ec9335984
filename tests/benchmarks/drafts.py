"""Checks a draft that is held as plain data, whatever format it came from."""

from functools import cache
from typing import NamedTuple

from hypref.options import Options
from hypref.scorer import Scorer, choose_setup
from hypref.segment import Segment
from hypref_server.checks.base import Context, ScoredSegment
from hypref_server.checks.file_check import FileTexts, PairTexts
from hypref_server.checks.registry import checks_of, start_file_checks
from hypref_server.checks.states import findings_of
from hypref_server.codes import CODES
from hypref_server.formats.facts import SegmentFacts
from hypref_server.project.settings.schema import CheckSettings, build_settings
from hypref_server.steps import finish

TEXT_CHECKS = checks_of(code for code in CODES if code not in ("score", "reordering"))  # which need no scores


class Unit(NamedTuple):
    text: str
    source: str
    facts: SegmentFacts
    term: tuple[str, str] | None = None  # an entry of the term list, which holds for the whole draft


@cache
def plain_scorer():
    return Scorer(Options(), choose_setup(Options(), [], "1"))


def draft_findings(units, only=None, file_code=None):
    """Each finding with its segment. To save time, of `only` some segments and one file check."""
    texts, sources, facts, terms = zip(*units, strict=True)
    entries = [{"source": source, "target": target} for source, target in filter(None, terms)]
    settings = build_settings({"term": entries}, None).checks if entries else CheckSettings()
    sides = FileTexts("draft", texts), (), FileTexts("source", sources), ()
    pair = PairTexts(len(units), *sides, facts[0].languages, facts.__getitem__)
    file_checks = start_file_checks(pair, settings, scores_only=False)
    context = Context(plain_scorer(), settings, ["reference"], file_checks)
    found = []
    for index in range(len(units)) if only is None else only:
        scored = ScoredSegment(Segment(texts[index], ("",)), {}, context, sources[index], facts[index])
        found += [(index, finding) for finding in findings_of(scored, TEXT_CHECKS)]
    for code, check in file_checks.items():
        if only is None or code == file_code:
            found += finish(check.update(pair, None)).findings
    return found
