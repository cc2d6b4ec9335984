"""The segments that systems are scored and compared on: lined up, in groups, and less those left out."""

from collections import Counter, defaultdict
from collections.abc import Container, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hypref.metrics.base import Score, Statistics
from hypref.scorer import Scorer
from hypref.significance.bootstrap import Bootstrap, Resampling, exact_sums
from hypref.text.excerpts import plural
from hypref_server.analysis.labels import NO_LABEL, Labels, label_file, label_key, read_labels
from hypref_server.engine.evaluation import Evaluation, reference_order
from hypref_server.engine.sides import Side
from hypref_server.errors import InputError
from hypref_server.formats.key_names import listed

_USUAL_GROUPS = "domain"  # what `--exclude` goes by without `--by`


class Grouping(NamedTuple):
    """What the user has asked of groups. `by` and `resample_by` are as `read_labels` takes them."""

    by: str | None = None
    exclude: tuple[str, ...] = ()  # each is GROUP, or BY=GROUP
    resample_by: str | None = None

    def files(self) -> list[Path]:
        """The tables of labels that it names."""
        named = self.by, self.resample_by, *(written.partition("=")[0] for written in self.exclude)
        return [found[0] for by in named if by and (found := label_file(by))]


@dataclass(frozen=True)
class Selection:
    """The segments that count, as the rows of a table, in the order of the reference. Plain data."""

    rows: Sequence[Mapping[int, int]]  # for each system, its segments' rows
    size: int
    grouping: Grouping = field(default_factory=Grouping)
    groups: Mapping[str, Sequence[int]] = field(default_factory=dict)  # each one's rows
    documents: Sequence[str] | None = None  # each row's, if they are resampled whole
    excluded: tuple[str, ...] = ()  # the groups that are left out
    notices: tuple[str, ...] = ()

    def restrict(self, system: int, evaluation: Evaluation) -> None:
        """Keeps an evaluation, which has yet to be scored, to these segments."""
        evaluation.leave_out(reference_order(evaluation).keys() - self.rows[system].keys(), self.excluded)

    def table(self, system: int, evaluation: Evaluation) -> Statistics:
        """A settled system's statistics, such that a row is the same segment in every system's."""
        table = np.zeros((self.size, evaluation.scorer.width))
        scored = {at: row for index, at in self.rows[system].items() if (row := evaluation.rows[index])}
        table[list(scored)] = evaluation.maker.statistics(list(scored.values()))
        return table

    def bootstraps(
        self,
        scorer: Scorer,
        tables: Sequence[Statistics],
        resampling: Resampling,
        incomparable: Container[tuple[int, str]],
    ) -> tuple[Bootstrap, Iterator[tuple[str, Bootstrap]]]:
        """The bootstrap of the systems' tables and, one at a time, that of each group alone."""

        def of_rows(rows: Sequence[int]) -> Bootstrap:
            documents = self.documents and [self.documents[row] for row in rows]
            return Bootstrap(
                scorer, [each[list(rows)] for each in tables], resampling, documents, incomparable
            )

        whole = Bootstrap(scorer, tables, resampling, self.documents, incomparable)
        return whole, ((name, of_rows(rows)) for name, rows in self.groups.items())


class GroupScores(NamedTuple):
    """One group's size, and its scores as a corpus of its own."""

    segments: int
    corpus: dict[str, Score]


def score_groups(evaluation: Evaluation, selection: Selection) -> dict[str, GroupScores]:
    """The scores of each group of a settled evaluation, which is the selection's only system."""
    table = selection.table(0, evaluation)
    return {
        name: GroupScores(len(rows), evaluation.scorer.corpus_scores(exact_sums(table[list(rows)])))
        for name, rows in selection.groups.items()
    }


def select_segments(
    evaluations: Sequence[Evaluation], grouping: Grouping | None = None, lenient: bool = False
) -> Selection:
    """Lines up the segments of systems that have yet to be scored, and keeps each to those that count.

    If `lenient`, the test set need not have the groups that are to be left out.
    """
    grouping, first = grouping or Grouping(), evaluations[0]
    keys = segment_keys(evaluations)
    everywhere, shared = (
        unite(*(set(own.values()) for own in keys)) for unite in (set.union, set.intersection)
    )
    # Files that go line by line differ only by blank lines at the end, which add nothing.
    counted = shared if any(map(goes_by_id, evaluations)) else everywhere
    if counted != everywhere and (first.settings.missing_ids != "skip" or not counted):
        advice = " To compare them on those that all have, set missing-ids=skip." if counted else ""
        raise InputError(f"The systems answer different ids, so they cannot be compared.{advice}")
    labels = _LabelsByName(first)
    excluded, gone = _exclusions(labels, grouping, lenient)
    places = sorted(place for place in counted if isinstance(place, int) and place not in gone)
    if gone and not places:
        raise InputError(f"Without {listed(excluded)} no segment is left.")
    groups = defaultdict(list)
    for row, place in enumerate(places) if grouping.by else ():
        if name := labels[grouping.by or ""].get(place):
            groups[name].append(row)
    row_of: dict[Hashable, int] = {place: row for row, place in enumerate(places)}
    unshared = len(everywhere) - len(counted)
    selection = Selection(
        [{index: row_of[key] for index, key in own.items() if key in row_of} for own in keys],
        len(places),
        grouping,
        dict(groups),
        _documents(labels[grouping.resample_by], places) if grouping.resample_by else None,
        tuple(excluded),
        (f"Left out: {plural(unshared, 'segment')} that some of the systems lack.",) * bool(unshared),
    )
    for system, evaluation in enumerate(evaluations) if gone or unshared else ():
        selection.restrict(system, evaluation)
    return selection


def segment_keys(evaluations: Sequence[Evaluation]) -> list[dict[int, Hashable]]:
    """For each system, what tells its paired segments apart: their places in the first system's reference.

    Each system of a file that holds several has its own references, perhaps fewer or in another order.
    """
    places: dict[Hashable, int] = {}
    if any(map(_holds_references, evaluations[1:])):
        places = {key: place for place, key in enumerate(_identities(evaluations[0].sides.primary_side))}

    def keys_of(evaluation: Evaluation) -> dict[int, Hashable]:
        order = reference_order(evaluation)
        if evaluation is evaluations[0] or not _holds_references(evaluation):
            return dict(order.items())
        own = _identities(evaluation.sides.primary_side)
        return {index: places.get(own[place], own[place]) for index, place in order.items()}

    return list(map(keys_of, evaluations))


def goes_by_id(evaluation: Evaluation) -> bool:
    """Whether a system can lack segments of the test set, and still be paired with its references."""
    return evaluation.sides.primary_side in evaluation.matching.joins or _holds_references(evaluation)


def _holds_references(evaluation: Evaluation) -> bool:
    sides = evaluation.sides
    return bool(sides.references) and sides.primary_side.reading is sides.hypothesis.reading


def _identities(side: Side) -> list[Hashable]:
    """Each segment's id and text, with a count that tells repeats apart."""
    seen = Counter[Hashable]()
    identities: list[Hashable] = []
    for key in zip(side.segments.ids or [""] * len(side.segments.texts), side.segments.texts, strict=True):
        seen[key] += 1
        identities.append((key, seen[key]))
    return identities


class _LabelsByName(dict[str, Labels]):
    """A pair's labels by what `--by` calls them, each read once."""

    def __init__(self, evaluation: Evaluation) -> None:
        self._evaluation = evaluation

    def __missing__(self, by: str) -> Labels:
        self[by] = read_labels(self._evaluation, by)
        return self[by]


def _exclusions(labels: _LabelsByName, grouping: Grouping, lenient: bool) -> tuple[list[str], set[int]]:
    """The groups that `--exclude [BY=]GROUP` leaves out, as their labels are spelt, and their segments."""
    names, places = set[str](), set[int]()
    for written in grouping.exclude:
        by, equals, name = written.partition("=")
        if not equals or (grouping.by and written in labels[grouping.by].values()):
            by, name = grouping.by or _USUAL_GROUPS, written
        known = list(dict.fromkeys(labels[by].values()))
        found = [each for each in known if label_key(each) == label_key(name)]
        if not found and not lenient:
            raise InputError(
                f"There is no group {listed([name])} to leave out. By {by} there are {listed(known)}."
            )
        names.update(found)
        places.update(place for place, label in labels[by].items() if label in found)
    return sorted(names), places


def _documents(labels: Labels, places: Sequence[int]) -> list[str]:
    """Each segment's document. One that has none is a document of its own, named as no label can be."""
    return [f"\n{at}" if labels.get(at, NO_LABEL) == NO_LABEL else labels[at] for at in places]
