"""What `--by` names: each segment's domain, speaker, document or other label, from a key or a table."""

import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from hypref_server.analysis.label_file import read_label_file
from hypref_server.engine.evaluation import Evaluation, reference_order
from hypref_server.engine.folders import document_names
from hypref_server.engine.sides import Side, Sides
from hypref_server.errors import InputError
from hypref_server.formats.key_names import DOCUMENTS, listed, plain

NO_LABEL = "(none)"
_DOCUMENT = "document"
_WMT_COLUMNS = {"domain": "1", _DOCUMENT: "2"}  # of `documents/en-de.docs`

Labels = dict[int, str]  # by the segment's place in the first reference


def read_labels(evaluation: Evaluation, by: str) -> Labels:
    """The label of each paired segment. `by` is a key of the pair's files, `speaker`, or FILE[:COLUMN]."""
    labels = _held_labels(evaluation, by)
    if labels is None:
        path, column = label_file(by) or _usual_file(evaluation.sides, by) or (None, None)
        if path is None:
            raise InputError(_unknown(evaluation.sides, by))
        places = sorted(reference_order(evaluation).values())
        joins = _ids(evaluation), _held_labels(evaluation, _DOCUMENT) or {}
        count = max(len(places), len(evaluation.sides.primary_side.segments.texts))
        labels = read_label_file(path, column, evaluation.settings.encoding, places, count, joins)
    spellings: dict[str, str] = {}
    for label, _ in (counts := Counter(labels.values())).most_common():
        spellings.setdefault(label_key(label), " ".join(label.split()) or NO_LABEL)
    usual = {label: spellings[label_key(label)] for label in counts}
    return {place: usual[label] for place, label in labels.items()}


def label_key(label: str) -> str:
    """A label as it is compared: `News` and `news` are one group, under the commoner spelling."""
    return " ".join(unicodedata.normalize("NFKC", label).casefold().split())


def label_file(by: str) -> tuple[Path, str | None] | None:
    """The file and the column that FILE[:COLUMN] names, if there is such a file."""
    name, _, column = by.rpartition(":")
    for path, own in ((Path(by), None), (Path(name), column or None)):
        if path.exists() and not path.is_dir():
            return path, own
    return None


def _held_labels(evaluation: Evaluation, by: str) -> Labels | None:
    """The labels that the pair's own files hold: the references', or else the output's or the source's."""
    sides = evaluation.sides
    for side in filter(None, (*sides.references, sides.hypothesis, sides.source)):
        if any(values := _values(side, by)):
            return _by_place(evaluation, side, values)
    return None


def _values(side: Side, by: str) -> Sequence[str]:
    names = () if side.recut else side.reading.key_names  # its keys are those of other segments
    wanted = [plain(by), *(DOCUMENTS if plain(by) == _DOCUMENT else ())]
    alike = (name for each in wanted for name in names if plain(name) == each)
    if key := by if by in names else next(alike, None):
        return side.reading.values(key)
    if plain(by) == "speaker":
        return [side.segments.speaker(index) or "" for index in range(len(side.segments.texts))]
    return (plain(by) == _DOCUMENT and document_names(side)) or ()


def _by_place(evaluation: Evaluation, side: Side, values: Sequence[str]) -> Labels:
    partners = (
        (place, evaluation.matching.partner_index(side, index))
        for index, place in reference_order(evaluation).items()
    )
    return {place: "" if there is None else values[there] for place, there in partners}


def _ids(evaluation: Evaluation) -> Mapping[int, str]:
    for side in (evaluation.sides.primary_side, evaluation.sides.hypothesis):
        if any(ids := [side.segments.id(index) or "" for index in range(len(side.segments.texts))]):
            return _by_place(evaluation, side, ids)
    return {}


def _usual_file(sides: Sides, by: str) -> tuple[Path, str] | None:
    """The table that a test set keeps these labels in, and their column.

    That is Kaldi's `utt2spk` beside the reference, or WMT's `documents/en-de.docs` for `references/en-de.*`.
    """
    reference = sides.primary_side.path
    if plain(by) == "speaker" and sides.primary_side.segments.ids:
        return (path, "2") if (path := reference.parent / "utt2spk").is_file() else None
    path = reference.resolve().parent.parent / "documents" / f"{reference.name.partition('.')[0]}.docs"
    return (path, _WMT_COLUMNS[plain(by)]) if plain(by) in _WMT_COLUMNS and path.is_file() else None


def label_names(sides: Sides) -> list[str]:
    """The names by which a pair's own files may label its segments."""
    names = [name for side in sides.files() for name in side.reading.key_names]
    names += [name for name in _WMT_COLUMNS if _usual_file(sides, name)]
    own = sides.hypothesis.segments
    has_speakers = sides.profile == "transcript" and own.texts and own.speaker(0)
    return list(dict.fromkeys([*names, "speaker"] if has_speakers else names))


def has_repeats(sides: Sides, name: str) -> bool:
    """Whether any two segments share a label of this name, as none do an id or an audio file."""
    held = (list(filter(None, _values(side, name))) for side in sides.files())
    labels = next(filter(None, held), None)  # none if they are in a table of their own
    return labels is None or len(set(labels)) < len(labels)


def _unknown(sides: Sides, by: str) -> str:
    names = label_names(sides)
    known = f" Their segments have {listed(names)}." if names else ""
    return (
        f"Neither {sides.name(sides.hypothesis)} nor its partners say which {listed([by])} a segment has, "
        f"and no file has that name.{known} Name a table with a row for each segment, as FILE[:COLUMN]."
    )
