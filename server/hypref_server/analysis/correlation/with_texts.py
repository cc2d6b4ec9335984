"""Judgements that bring their own texts: scored rows, rankings, and WMT's table of MQM errors."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace

from hypref.text.excerpts import plural
from hypref_server.analysis.correlation import columns
from hypref_server.analysis.correlation.judgements import JudgedOutput, Judgements, Preference, folded
from hypref_server.analysis.correlation.sources import Partners, RowSegment, list_in, row_segments, text_in
from hypref_server.analysis.correlation.table import JudgementRow, Table, Wanted
from hypref_server.annotations.mqm import is_attention_check, penalty, segment_penalty, standard_severity
from hypref_server.errors import InputError
from hypref_server.formats.key_names import listed
from hypref_server.formats.segments import Keys


class _Outputs:
    """A table's outputs, each once, however often it was judged."""

    def __init__(self, table: Table) -> None:
        self.all: list[JudgedOutput] = []
        self._table = table
        self._seen: dict[Hashable, tuple[int, JudgementRow]] = {}

    def index(self, row: JudgementRow, system: str, about: RowSegment, text: str) -> int:
        """The index of a row's output, which is added if it is new."""
        wording = "".join(text.split())
        identity = system, about.segment, None if system and about.has_id else wording
        index, first = self._seen.setdefault(identity, (len(self.all), row))
        if index == len(self.all):
            self.all.append(JudgedOutput(system, about.segment, about.texts._replace(hypothesis=text)))
        elif "".join(self.all[index].texts.hypothesis.split()) != wording:
            cause = f"{system} has another text for the same segment on line {first.line}."
            raise self._table.error_at(row, f"{cause} Give each segment an id of its own.")
        return index


def read_with_texts(table: Table, wanted: Wanted, keys: Keys, partners: Partners) -> Judgements:
    """The judgements of a table that holds the judged texts."""
    notices = list(keys.notices)
    segments = row_segments(table, keys, partners, notices)
    if columns.has_all(table.names, columns.RANKING):
        found = _rankings(table, wanted, segments)
    else:
        found = _scored(table, wanted, segments, keys.hypothesis)
    found.notices[:0] = notices
    lacks_references = keys.hypothesis and not (keys.references or partners.references)
    return _with_judged_references(found) if lacks_references else found


def _scored(
    table: Table, wanted: Wanted, segments: Sequence[RowSegment], hypothesis: str | None
) -> Judgements:
    outputs, system = _Outputs(table), columns.find(table.names, columns.SYSTEM, besides=[hypothesis])
    indexes = [
        outputs.index(row, row.label(system), about, text_in(table, row, hypothesis) if hypothesis else "")
        for row, about in zip(table.rows, segments, strict=True)
    ]
    if columns.has_all(table.names, columns.MQM) and not wanted.human:
        return _errors(table, wanted, outputs.all, indexes)
    scores = table.scores(wanted)
    for index, score, further in zip(indexes, scores.human, scores.columns, strict=True):
        outputs.all[index].add_scores(score, further)
    return Judgements(outputs.all, notices=scores.notices)


def _errors(
    table: Table, wanted: Wanted, outputs: Sequence[JudgedOutput], indexes: Sequence[int]
) -> Judgements:
    if wanted.lower_is_better:
        raise InputError(f"{table.name} holds errors, whose penalties need no --lower-is-better.")
    rater, category, severity = (columns.find(table.names, [n]) for n in ("rater", "category", "severity"))
    penalties, odd = defaultdict(list), {}
    for index, row, further in zip(indexes, table.rows, table.further_numbers(wanted), strict=True):
        outputs[index].add_scores(None, further)
        if not (row.label(category) or row.label(severity)):  # a row of metadata judges nothing
            continue
        is_free = not row.label(severity) or is_attention_check(row.label(severity))
        weight = standard_severity("neutral" if is_free else row.label(severity))
        if not weight:
            odd[index] = row.label(severity)
        penalties[index].append((folded(row.label(rater)), penalty(row.label(category), weight or "neutral")))
    for index in penalties.keys() - odd.keys():
        outputs[index].add_scores(-segment_penalty(penalties[index]), {})
    skipped = f"Skipped {plural(len(odd), 'output')} with a severity that has no weight: "
    return Judgements(outputs, notices=[f"{skipped}{listed(sorted(set(odd.values())))}."] if odd else [])


def _rankings(table: Table, wanted: Wanted, segments: Sequence[RowSegment]) -> Judgements:
    if wanted.human or wanted.lower_is_better or wanted.metrics:
        raise InputError(f"{table.name} holds rankings, so it has no column of scores to name or turn round.")
    hyps, pairs, names = (columns.find(table.names, [name]) or name for name in (*columns.RANKING, "systems"))
    outputs, rankings = _Outputs(table), []
    for row, about in zip(table.rows, segments, strict=True):
        texts, ranked = list_in(row, hyps), list_in(row, pairs)
        if texts is None or not all(isinstance(text, str) for text in texts):
            raise table.error_at(row, f"its {hyps} is not a list of texts.")
        systems = list_in(row, names) if names in row.cells else [""] * len(texts)
        if systems is None or len(systems) != len(texts):
            cause = f"its {names} is not a list of {len(texts)} names, one for each of {hyps}."
            raise table.error_at(row, cause)
        if ranked is None:
            raise table.error_at(row, f"its {pairs} is not a list.")
        own = [outputs.index(row, str(s), about, text) for s, text in zip(systems, texts, strict=True)]
        for pair in ranked:
            better, worse, judges = _preference(table, row, pair, len(texts))
            rankings += [Preference(own[better], own[worse], judges)] if judges else []
    return Judgements(outputs.all, rankings)


def _preference(table: Table, row: JudgementRow, pair: object, count: int) -> Preference:
    if isinstance(pair, list | tuple) and len(pair) in (2, 3):
        better, worse, judges = (*pair, 1)[:3]
        numbers = all(type(value) in (int, float) for value in pair)
        two_outputs = better in range(count) and worse in range(count) and better != worse
        if numbers and two_outputs and 0 <= judges < 1e15:
            return Preference(int(better), int(worse), judges)
    wanted = f"[better, worse, count], with two indexes from 0 to {count - 1}"
    raise table.error_at(row, f"the pair {str(pair)[:40]} is not {wanted}.")


def _with_judged_references(found: Judgements) -> Judgements:
    """Takes the references from among the systems, where WMT's judges rated them too."""
    names = sorted({o.system for o in found.outputs if columns.REFERENCE_SYSTEM.fullmatch(o.system)})
    if not names or found.rankings is not None:
        return found
    texts = {(o.system, o.segment): o.texts.hypothesis for o in found.outputs if o.system in names}
    others, outputs = [output for output in found.outputs if output.system not in names], []
    for output in others:
        if any(references := tuple(texts.get((name, output.segment), "") for name in names)):
            outputs.append(replace(output, texts=output.texts._replace(references=references)))
    notices = [f"The rows of {listed(names)} serve as the references. -r names others."]
    if skipped := len(others) - len(outputs):
        notices.append(f"Skipped {plural(skipped, 'output')} whose segment has no such row.")
    return Judgements(outputs, notices=[*found.notices, *notices])
