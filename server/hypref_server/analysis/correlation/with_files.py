"""Judgements of the outputs in hypothesis files: from a table of scores, or from a review's annotations."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from hypref.metrics.base import Attachment
from hypref.text.excerpts import plural, quote
from hypref_server.analysis.correlation import columns
from hypref_server.analysis.correlation.judgements import JudgedOutput, Judgements
from hypref_server.analysis.correlation.sources import line_indexes, text_columns, text_in
from hypref_server.analysis.correlation.table import Table, Wanted
from hypref_server.analysis.systems import system_names
from hypref_server.annotations.anchoring.likeness import comparable
from hypref_server.annotations.listing import Rating, given_scores
from hypref_server.annotations.mqm import segment_penalty
from hypref_server.annotations.review import Review, require_review
from hypref_server.engine.evaluation import Evaluation, reference_order
from hypref_server.engine.rows import Texts
from hypref_server.errors import InputError
from hypref_server.formats import ReadOptions
from hypref_server.formats.key_names import listed, plain
from hypref_server.formats.segments import Keys


def outputs_of(evaluations: Sequence[Evaluation]) -> list[dict[int, JudgedOutput]]:
    """Each system's outputs, by segment. Peers that are among the systems are not kept twice."""
    paths = {evaluation.sides.hypothesis.path.resolve() for evaluation in evaluations}
    names, found = system_names(evaluations), []
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise InputError(f"{twice} is named twice.")
    for evaluation, name in zip(evaluations, names, strict=True):
        further = [n for n, peer in enumerate(evaluation.sides.peers) if peer.path.resolve() not in paths]
        outputs = {}
        for index, place in reference_order(evaluation).items():
            if texts := evaluation.matching.texts(index):
                peers = tuple(texts.peers[number] for number in further)
                outputs[index] = JudgedOutput(name, place, texts._replace(peers=peers))
        found.append(outputs)
    return found


def read_with_files(table: Table, wanted: Wanted, evaluations: Sequence[Evaluation]) -> Judgements:
    """The judgements of a table whose scores are for the outputs in other files."""
    if columns.has_all(table.names, columns.RANKING) or columns.has_all(table.names, columns.MQM):
        raise InputError(
            f"{table.name} holds the texts that were judged, so name no further files but with -r."
        )
    outputs, notices = outputs_of(evaluations), list[str]()
    system = columns.find(table.names, columns.SYSTEM)
    names = _judged_names(table, system, evaluations, notices)
    if others := [name for name in table.labels(system) if name not in names]:
        notices.append(f"No file was given for {listed(others)}, whose scores are left out.")
    table = table.only(system, names) if system else _without_blank_end(table, evaluations[0].matching.count)
    scores = table.scores(wanted)
    numbers = {id(row): number for number, row in enumerate(table.rows)}
    for evaluation, name, own in zip(evaluations, names, outputs, strict=True):
        part = table.only(system, [name]) if system else table
        indexes = _indexes(part, evaluation, notices)
        _refuse_other_texts(part, indexes, evaluation)
        for row, index in zip(part.rows, indexes, strict=True):
            if index in own:
                own[index].add_scores(scores.human[numbers[id(row)]], scores.columns[numbers[id(row)]])
        for output in own.values():
            output.system = name if system else output.system
    return Judgements([o for own in outputs for o in own.values()], notices=[*notices, *scores.notices])


def _without_blank_end(table: Table, count: int) -> Table:
    """The table without blank lines past the last segment, where they stand for no missing score."""
    filled = any(row.label(name) for row in table.rows[count:] for name in table.names)
    return table if filled else replace(table, rows=table.rows[:count])


def _judged_names(
    table: Table, system: str | None, evaluations: Sequence[Evaluation], notices: list[str]
) -> list[str]:
    """What the table calls each file."""
    known = table.labels(system)
    if len(known) == len(evaluations) == 1:
        return known
    if system is None:
        raise InputError(f"{table.name} needs a system column, to say which file each score is for.")
    names: list[str] = []
    for evaluation, shown in zip(evaluations, system_names(evaluations), strict=True):
        path, chosen = evaluation.sides.hypothesis.path, evaluation.sides.system
        name = _name_in(Path(chosen or path), known)
        if name is None:
            raise InputError(
                f"The name of {shown} does not say which system of {table.name} it is. "
                f"It must hold one of {listed(known)}."
            )
        if name in names:
            first = evaluations[names.index(name)].sides.hypothesis.path
            raise InputError(f"By their names, both {first} and {path} are {name} in {table.name}.")
        if not chosen and Path(name) != path and f".{name}." not in f".{'.'.join(path.parts)}.":
            notices.append(f"{shown} is taken for the system {name}.")
        names.append(name)
    return names


def _name_in(path: Path, systems: Sequence[str]) -> str | None:
    """The longest system that a file's name holds, else a folder's: `big-2`, not `big`, in `big-2.de`."""
    if exact := [system for system in systems if Path(system) == path]:
        return exact[0]
    # `hyp.big-2.de` is not `big`, so a dash parts words only where no name stands between dots.
    for part in reversed(path.parts):
        for edge, flags in ((r"[^. ]", re.NOFLAG), (r"[^. ]", re.IGNORECASE), (r"[^\W_]", re.IGNORECASE)):
            found = [
                s for s in systems if s and re.search(f"(?<!{edge}){re.escape(s)}(?!{edge})", part, flags)
            ]
            if longest := [system for system in found if len(system) == max(map(len, found))]:
                return longest[0] if len(longest) == 1 else None
    return None


def _indexes(part: Table, evaluation: Evaluation, notices: list[str]) -> list[int]:
    """The segment of each row of `part`, which has one system's rows."""
    side, count = evaluation.sides.hypothesis, evaluation.matching.count
    configured = [columns.named(part.names, name) for name in evaluation.settings.keys.get("id", ())]
    ids = list(filter(None, configured)) or columns.segment_columns(part.names)
    if not ids:
        return _in_order(part, side.path, count)
    if side.segments.ids is not None and plain(ids[-1]) not in columns.LINE:
        return _by_id(part, ids, evaluation)
    if len(ids) > 1 and len({tuple(map(row.label, ids)) for row in part.rows}) > len(part.labels(ids[-1])):
        raise InputError(
            f"{part.name} counts its {ids[-1]} within each {ids[0]}, and {side.path} has no ids. "
            "Number the segments through the whole file."
        )
    keys = text_columns(part, ReadOptions())
    quoted = _quoted_outputs(keys) or next(iter(keys.references), None)
    return line_indexes(part, ids[-1], str(side.path), side.segments.texts[:count], quoted, notices)


def _in_order(part: Table, path: Path, count: int) -> list[int]:
    if len(part.rows) != count:
        raise InputError(
            f"{part.name} has {plural(len(part.rows), 'score')} for {path}, "
            f"which has {plural(count, 'segment')}. "
            "Write None for a segment that was not judged, or add a column seg_id."
        )
    return list(range(count))


def _by_id(part: Table, ids: Sequence[str], evaluation: Evaluation) -> list[int]:
    side = evaluation.sides.hypothesis
    fold = str.casefold if side.reading.traits.ids_ignore_case else str
    places = {fold(identity): index for index, identity in enumerate(side.segments.ids or ())}
    indexes = []
    for row in part.rows:
        whole, last = ":".join(map(row.label, ids)), row.label(ids[-1])
        index = places.get(fold(whole), places.get(fold(last)))
        if index is None:
            example = quote(next(iter(places), ""))
            raise part.error_at(row, f"{side.path} has no segment {quote(whole)}. Its first id is {example}.")
        indexes.append(index)
    return indexes


def _quoted_outputs(keys: Keys) -> str | None:
    may_be_source = keys.hypothesis and plain(keys.hypothesis) in ("text", "sentence")
    return None if may_be_source else keys.hypothesis


def _refuse_other_texts(part: Table, indexes: Sequence[int], evaluation: Evaluation) -> None:
    """Refuses a table that quotes other outputs than the file has."""
    side, column = evaluation.sides.hypothesis, _quoted_outputs(text_columns(part, ReadOptions()))
    if not column:
        return
    for row, index in zip(part.rows, indexes, strict=True):
        if "".join(text_in(part, row, column).split()) != "".join(side.segments.texts[index].split()):
            line = side.segments.line_number(index)
            raise part.error_at(row, f"its {column} is not the text on line {line} of {side.path}.")


def read_annotated(evaluations: Sequence[Evaluation], human: str | None) -> Judgements:
    """Reviews as judgements: for `esa` the raters' scores, and for `mqm` minus each segment's penalty."""
    outputs, notices, reviews = outputs_of(evaluations), list[str](), list(map(require_review, evaluations))
    if not human and any(
        each.kind == "score" for review in reviews for each in review.sidecar.records.values()
    ):
        human = "esa"
        notices.append("The judgements are the raters' scores. For the penalties, add --human mqm.")
    for review, own in zip(reviews, outputs, strict=True):
        said = _score_reviewed(review, own, by_scores=human == "esa")
        notices += [
            *review.problems,
            *(f"{review.evaluation.sides.hypothesis.path}: {each}" for each in said),
        ]
    return Judgements([output for own in outputs for output in own.values()], notices=notices)


def _score_reviewed(review: Review, outputs: dict[int, JudgedOutput], by_scores: bool) -> list[str]:
    """Scores the reviewed outputs, a corrected one with the text that was judged. Returns notices."""
    corrected = mixed = 0
    for index, versions in _versions(review, by_scores).items():
        if (output := outputs.get(index)) is None:
            continue
        now = comparable(output.texts.hypothesis)
        # To approve a line after correcting it says nothing of the line as it was.
        with_errors = [text for text, ratings in versions.items() if any(each.penalty for each in ratings)]
        if len(with_errors) > 1:
            mixed += 1
            continue
        text = with_errors[0] if with_errors else now if now in versions else next(iter(versions))
        if text != now:
            corrected += 1
            output.texts = _texts_as_judged(output.texts, text, review.evaluation.scorer.attachments)
        penalty = segment_penalty([(each.record.rater, each.penalty) for each in versions[text]])
        for score in given_scores(versions[text]).values() if by_scores else [-penalty]:
            output.add_scores(score, {})
    orphans = sum(placed.state == "orphaned" for placed in review.placed())
    notices = {
        "it has no annotations.": not review.raters(),
        f"scored {plural(corrected, 'corrected line')} with the text that was annotated.": corrected,
        f"skipped {plural(mixed, 'line')} with errors marked both before and after an edit.": mixed,
        f"skipped {plural(orphans, 'annotation')} whose segment is gone.": orphans,
    }
    return [notice for notice, holds in notices.items() if holds]


def _texts_as_judged(texts: Texts, hypothesis: str, attachments: Iterable[Attachment]) -> Texts:
    """A corrected segment's earlier texts. An imported score is of those only if it is stale now."""
    attached = dict(texts.attached)
    for each in attachments:
        if each.per_system and each.key in attached and not attached.pop(each.stale_key, None):
            attached[each.key] = ""
    return texts._replace(hypothesis=hypothesis, attached=tuple(attached.items()))


def _versions(review: Review, by_scores: bool) -> dict[int, dict[str, list[Rating]]]:
    """For each reviewed segment, the texts that it had when it was judged, with the ratings of each."""
    versions: dict[int, dict[str, list[Rating]]] = defaultdict(lambda: defaultdict(list))
    for index, ratings in review.ratings().items():
        for each in ratings:
            if each.record.score is not None or not by_scores:
                versions[index][comparable(each.judged_text)].append(each)
    return versions
