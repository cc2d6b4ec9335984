"""`sentence`: a sentence that is dropped or added.

Translators join and split sentences freely, so their number says nothing unless the length agrees.
"""

import math
import re
from collections.abc import Iterable, Iterator

from hypref.text.excerpts import plural
from hypref_server.checks.base import Finding, ScoredSegment, Severity
from hypref_server.checks.reading.columns import Signs
from hypref_server.checks.reading.locales import languages_in, usual_length
from hypref_server.checks.reading.sentences import (
    BREAK_SIGNS,
    WITHOUT_FINAL_MARKS,
    ending_of,
    is_list,
    is_sure,
    possible_breaks,
    script_beyond_latin,
)
from hypref_server.checks.screening import SegmentColumns, screened_by

_BREAK_SIGNS = Signs(BREAK_SIGNS.__contains__)
_JOINT = re.compile("[,;:(—–،؛、，；：（]| - ")
# How far the length must be from the usual one, in standard deviations: for information, and for a hint.
_DROPPED, _ADDED, _HINT = 1.4, 2.0, 0.2
_FREE = 0.72, 1.6  # of the usual length: what a free translation of any size may have
_WHOLE = 0.75  # of the usual length
_SPLIT = 2.0  # of the usual length: what clauses may grow to when each is made a sentence
_IF_JOINED = 0.8  # more, where a comma or the like may have taken the full stop's place


def _with_inner_marks(columns: SegmentColumns) -> Iterable[int]:
    for side in (columns.hypotheses, columns.sources) if columns.without_reference else ():
        counts, texts = side.counts(_BREAK_SIGNS).tolist(), side.texts
        yield from (at for at in columns.without_reference if counts[at] > (texts[at][-1:] in BREAK_SIGNS))


@screened_by(_with_inner_marks)
def check_sentence(scored: ScoredSegment) -> Iterator[Finding]:
    if not scored.source or scored.references:  # then `truncated` and the scores tell
        return
    if not possible_breaks(scored.source.text) and not possible_breaks(scored.hypothesis.text):
        return
    own, source = scored.hypothesis.main_reading, scored.source.main_reading
    mine, theirs = possible_breaks(own.text), possible_breaks(source.text)
    sure_mine, sure_theirs = list(filter(is_sure, mine)), list(filter(is_sure, theirs))
    dropped = len(sure_theirs) > len(sure_mine) and len(theirs) > len(mine)
    if not (dropped or len(sure_mine) > len(theirs)) or not own.words:
        return
    expected = source.size * usual_length(languages_in(scored.facts))
    deviation = (own.size - expected) / (0.8 * math.sqrt(expected) + 0.09 * expected + 1)
    fewer, more = (own, source) if dropped else (source, own)
    joined = len(_JOINT.findall(fewer.text)) > len(_JOINT.findall(more.text))
    uncounted = script_beyond_latin(fewer.text) in WITHOUT_FINAL_MARKS
    evidence = -deviation if dropped else deviation
    needed = (_DROPPED if dropped else _ADDED) + _IF_JOINED * (joined or uncounted) * (1 if dropped else 2)
    share = own.size / max(expected, 1)
    is_likely = evidence >= needed and not _FREE[0] < share < _FREE[1] and not is_list(source.text)
    if not dropped:  # one sentence split in two leaves neither half as long as the whole should be
        cut = sure_mine[len(theirs)].end() / len(own.text)
        is_likely &= max(cut, 1 - cut) * own.size >= _WHOLE * expected
        is_likely &= bool(ending_of(source.text).mark)  # a label may be given a gloss
        is_likely &= share >= _SPLIT or not _JOINT.search(source.text)
    if not is_likely and (evidence < _HINT + _IF_JOINED / 2 * joined or uncounted):
        return
    severity: Severity = "information" if is_likely else "hint"
    length = f"{share:.0%} of the usual length"
    if dropped:
        counts = f"the source has {len(sure_theirs) + 1}, and this has "
        counts += length if uncounted else f"{len(sure_mine) + 1}, at {length}"
        message, place = f"A sentence may be missing: {counts}.", scored.hypothesis.last_word
    else:
        counts = f"{plural(len(sure_mine) + 1, 'sentence')} for the source's {len(sure_theirs) + 1}"
        message = f"A sentence may have been added: {counts}, at {length}."
        place = sure_mine[len(theirs)].end(), len(own.text.rstrip())
    category = "" if dropped else "Accuracy/Addition"
    yield Finding("sentence", severity, message, *place, category=category)
