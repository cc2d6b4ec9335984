"""Which of a draft's segments the table shows, and in what order."""

import unicodedata
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from hypref_server import Json
from hypref_server.analysis.labels import has_repeats, label_names, read_labels
from hypref_server.checks.registry import TITLES
from hypref_server.engine.evaluation import reference_order
from hypref_server.formats.key_names import DOCUMENTS, SPEAKERS, plain
from hypref_server.steps import Steps
from hypref_server.workspace.draft import Draft
from hypref_server.workspace.table_view.columns import score_columns, text_columns
from hypref_server.workspace.table_view.states import STATES, states_of

ANY_FINDING = "*"
_STRIDE = 64  # segments between two pauses
_MOST_GROUPS = 1000
_USUAL_GROUPS = {*DOCUMENTS, *SPEAKERS, "document", "domain", "topic", "genre", "language"}


class Arrangement(NamedTuple):
    """The user's sorting and filters. A blank one is not set."""

    sort: str = ""  # a score's name
    descending: bool = False
    text: str = ""
    finding: str = ""  # a code, or `ANY_FINDING`
    state: str = ""
    by: str = ""  # as `read_labels` takes it
    group: str = ""
    changed: bool = False

    @property
    def needs_results(self) -> bool:
        return bool(self.sort or self.finding)


def arrange(draft: Draft, wanted: Arrangement) -> Steps[list[int]]:
    """The segments that pass the filters, sorted. Equals keep the file's order; the unscored come last."""
    yield from draft.find_changes()
    chosen = list(range(len(draft.evaluation.rows)))
    for passes in (yield from _filters(draft, wanted)):
        kept: list[int] = []
        for start in range(0, len(chosen), _STRIDE):
            kept += filter(passes, chosen[start : start + _STRIDE])
            yield
        chosen = kept
    column = next((each for each in score_columns(draft) if each.name == wanted.sort), None)
    if column is None:
        return chosen[::-1] if wanted.descending and not wanted.sort else chosen
    ranks = {}
    for index in chosen:
        figure = column.figure(index)
        ranks[index] = float("inf") if figure is None else -figure if wanted.descending else figure
        yield
    return sorted(chosen, key=ranks.__getitem__)


def _filters(draft: Draft, wanted: Arrangement) -> Steps[list[Callable[[int], bool]]]:
    filters: list[Callable[[int], bool]] = []
    if wanted.finding:
        found = (yield from draft.survey()).findings
        codes = found if wanted.finding == ANY_FINDING else [wanted.finding]
        filters.append({index for code in codes for index, _ in found.get(code, ())}.__contains__)
    if wanted.changed and draft.session.changes:
        filters.append(set(draft.session.changes.stops()).__contains__)
    if wanted.by and wanted.group:
        groups = _groups(draft, wanted.by)
        filters.append(lambda index: groups.get(index) == wanted.group)
    if wanted.state:
        filters.append(lambda index: wanted.state in states_of(draft, index))
    if searched := _folded(wanted.text.strip()):
        texts = [*(each.text for each in text_columns(draft)), draft.evaluation.sides.hypothesis.segments.id]
        filters.append(lambda index: any(searched in _folded(text(index) or "") for text in texts))
    return filters


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _groups(draft: Draft, by: str) -> dict[int, str]:
    if plain(by) in _ungrouped(draft):
        return {}
    labels = read_labels(draft.evaluation, by)
    return {index: labels[at] for index, at in reference_order(draft.evaluation).items() if at in labels}


def _ungrouped(draft: Draft) -> set[str]:
    """The plain names of the keys that make no groups: those of texts.

    In a blind review any unknown key may hold a copy of the reference, or a score against it.
    """
    readings = [side.reading for side in draft.evaluation.sides.files()]
    keys = [each.keys for each in readings]
    texts = [name for own in keys for name in (own.hypothesis, own.source, *own.references, *own.unexplained)]
    others = {plain(name) for each in readings for name in each.key_names} if draft.session.blind else set()
    return {plain(name) for name in texts if name} | (others - _USUAL_GROUPS)


def _group_names(draft: Draft) -> Steps[list[str]]:
    """The names to offer groups by. A key that is different in every record would make none."""
    sides, ungrouped, names = draft.evaluation.sides, _ungrouped(draft), []
    for name in label_names(sides):
        if plain(name) not in ungrouped and (plain(name) in _USUAL_GROUPS or has_repeats(sides, name)):
            names.append(name)
        yield
    return names


def choices(draft: Draft, by: str) -> Steps[Json]:
    """What each filter can be set to, as its value, its label and the count of its segments."""
    findings = (yield from draft.survey()).findings
    found = {code: {index for index, _ in each if index is not None} for code, each in findings.items()}
    found = {ANY_FINDING: set().union(*found.values())} | dict(
        sorted(found.items(), key=lambda each: -len(each[1]))
    )
    states = Counter[str]()
    for index in range(len(draft.evaluation.rows)):
        states.update(states_of(draft, index))
        yield
    titles, names = {ANY_FINDING: "Any finding", **TITLES}, (yield from _group_names(draft))
    groups = Counter(_groups(draft, by).values()) if by else Counter()
    return {
        "finding": [[code, titles.get(code, code), len(each)] for code, each in found.items() if each],
        "state": [[name, label, states[name]] for name, label in STATES.items() if states[name]],
        "by": [[name, name] for name in names],
        "group": [[name, name, count] for name, count in list(groups.items())[:_MOST_GROUPS]],
    }
