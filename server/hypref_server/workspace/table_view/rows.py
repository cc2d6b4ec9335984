"""The table's rows as plain data. Their texts are in the form of `views/segment/marked_row.py`."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple
from weakref import WeakKeyDictionary

from hypref.scorer import Scorer
from hypref.segment import Segment
from hypref.text.excerpts import shorten
from hypref_server import Json
from hypref_server.checks.base import Finding
from hypref_server.engine.segment_findings import is_notable
from hypref_server.files.utf16 import utf16_offsets
from hypref_server.steps import Steps
from hypref_server.views.html_report.review_notes import annotation_notes, suggestion_notes
from hypref_server.views.segment.marked_row import difference_marks, finding_note, shown_id, with_cuts
from hypref_server.views.segment.pieces import LONG_TEXT, cutter_for
from hypref_server.views.segment.word_edits import version_marks
from hypref_server.workspace.draft import Draft
from hypref_server.workspace.table_view.columns import Kind, score_columns, text_columns
from hypref_server.workspace.table_view.keys import RowKeys
from hypref_server.workspace.table_view.states import states_of

_ANSWER_CHARACTERS = 60_000  # with so much text a screen is full, and further rows are left for later
_QUOTED = 200  # characters
_MOST_REMEMBERED = 500  # rows
_MOST_FILE_FINDINGS = 200  # of each kind of fault with ids
_VERSIONS: tuple[Kind, Kind] = "earlier", "draft"
_DRAWN_AS_DIFFERENCE = ("substitution", "insertion", "deletion")


class _Compared(NamedTuple):
    """All that a row's differences and pieces depend on."""

    scorer: Scorer
    kinds: tuple[Kind, ...]
    texts: tuple[str | None, ...]

    @property
    def size(self) -> int:
        return sum(len(text or "") for text in self.texts)

    def of_kind(self, kind: Kind) -> list[str]:
        pairs = zip(self.kinds, self.texts, strict=True)
        return [text for own, text in pairs if own == kind and text is not None]


# For each open table, the latest comparisons of the rows that it has shown, by their keys.
_comparisons = WeakKeyDictionary[RowKeys, dict[int, tuple[_Compared, list[Json]]]]()


class Sheet:
    """A draft's table at one moment. Make it anew after a wait."""

    def __init__(self, draft: Draft, keys: RowKeys) -> None:
        self._draft, self._keys, self._drawn = draft, keys, _comparisons.setdefault(keys, {})
        self._texts, self._scores = text_columns(draft), list(score_columns(draft))

    def heading(self) -> Json:
        evaluation = self._draft.evaluation
        return {
            "layout": self._keys.layout,
            "texts": [{"label": each.label, "kind": each.kind} for each in self._texts],
            "scores": [
                {"name": each.name, "label": each.label, "higherIsBetter": each.higher_is_better}
                for each in self._scores
            ],
            "since": changes.earlier.name if (changes := self._draft.session.changes) else None,
            "blind": self._draft.session.blind,
            "notices": list(
                filter(None, [evaluation.pairing_problem(), *self._draft.session.unread_outputs])
            ),
        }

    def preparation(self, wanted: Sequence[int]) -> Callable[[], object] | None:
        """Work for a thread, if one of these rows is too long to be compared at once."""
        for key, _, compared in self._window(wanted):
            if compared.size > LONG_TEXT and self._drawn.get(key, (None,))[0] != compared:
                return partial(self._comparison, key, compared)
        return None

    def rows(self, wanted: Sequence[int]) -> Steps[list[Json]]:
        """The rows that still have these keys, or the first few if they are long. They are scored first."""
        evaluation, rows = self._draft.evaluation, []
        of_file = defaultdict(list)
        for place, finding in evaluation.file_findings(drafting=True, most_ids=_MOST_FILE_FINDINGS):
            of_file[place].append(finding)
        for key, index, compared in self._window(wanted):
            yield from evaluation.rescore(range(index, index + 1))
            rows.append(self._row(key, index, compared, of_file[index]))
            yield
        return rows

    def _window(self, wanted: Sequence[int]) -> Iterator[tuple[int, int, _Compared]]:
        scorer, kinds, size = self._draft.evaluation.scorer, tuple(each.kind for each in self._texts), 0
        for key in wanted:
            if size < _ANSWER_CHARACTERS and (index := self._keys.index(key)) is not None:
                compared = _Compared(scorer, kinds, tuple(each.text(index) for each in self._texts))
                size += compared.size
                yield key, index, compared

    def _comparison(self, key: int, compared: _Compared) -> list[Json]:
        known = self._drawn.get(key)
        if known is None or known[0] != compared:
            if len(self._drawn) > _MOST_REMEMBERED:
                self._drawn.clear()
            known = self._drawn[key] = compared, _compare(compared)
        return known[1]

    def _row(self, key: int, index: int, compared: _Compared, of_file: Sequence[Finding]) -> Json:
        draft, texts = self._draft, list[Json | None]()
        for column, text, drawn in zip(
            self._texts, compared.texts, self._comparison(key, compared), strict=True
        ):
            if text is None:
                texts.append(None)
                continue
            marks = drawn["marks"] | self._further_marks(column.kind, index, text)
            notes = {"notes": self._notes(index, of_file)} if column.kind == "draft" else {}
            script = column.direction.directed(text) | {"language": column.language}
            texts.append(drawn | script | notes | {"marks": marks})
        segments = draft.evaluation.sides.hypothesis.segments
        return {
            "key": key,
            "number": index + 1,
            "id": shown_id(segments.id(index), draft.evaluation.matching.source_text(index)),
            "states": list(states_of(draft, index)),
            "rating": draft.review.own_score(index),
            "texts": texts,
            "scores": [[each.write(each.figure(index)), each.change(index)] for each in self._scores],
        }

    def _further_marks(self, kind: Kind, index: int, text: str) -> Json:
        if kind == "draft":
            markup = self._draft.evaluation.sides.hypothesis.segments.markup(index)
            return {
                "markup": utf16_offsets(text, [at for span in markup if span[0] < span[1] for at in span])
            }
        annotations = self._draft.review.on_segment(index) if kind == "source" else ()
        spans = (each.source.within(text) for each in annotations if each.source and each.state == "open")
        return {"annotated": utf16_offsets(text, [at for span in spans for at in span or ()])}

    def _notes(self, index: int, of_file: Sequence[Finding]) -> list[Json]:
        evaluation, text = self._draft.evaluation, self._draft.text(index)
        row = evaluation.rows[index]
        # While a thread scores a long segment, its findings are those of an earlier text.
        own = evaluation.findings(index) if row and row.texts.hypothesis == text else ()
        findings = [each for each in own if is_notable(each) and each.code not in _DRAWN_AS_DIFFERENCE]
        removed = changes.removed_at(index) if (changes := self._draft.session.changes) else ()
        return [
            *annotation_notes(self._draft.review, index),
            *suggestion_notes(self._draft.review, index),
            *(
                {"title": f"Removed {'above' if each.segment <= index else 'below'}", "tone": "warning"}
                | {"text": shorten(each.before, _QUOTED)}
                for each in removed
            ),
            *(finding_note(text, each) for each in (*of_file, *findings)),
        ]


def _compare(compared: _Compared) -> list[Json]:
    """Each text's `marks` and, in a very long segment, its `cuts`. A thread may call it."""
    (draft,), references = compared.of_kind("draft"), compared.of_kind("reference")
    marks: list[Json] = [{} for _ in compared.kinds]
    for number, (kind, text) in enumerate(zip(compared.kinds, compared.texts, strict=True)):
        if text is not None and kind in ("draft", "system") and any(map(str.strip, references)):
            found = difference_marks(compared.scorer, Segment(text, references))
            marks[number]["own"] = found["own"]
            if kind == "draft":
                marks[compared.kinds.index("reference") + found["closest"]]["wanted"] = found["wanted"]
    for before in compared.of_kind("earlier"):
        # The draft then shows what has changed, as in the text editor.
        for text, side, own in zip((before, draft), _VERSIONS, version_marks([before, draft]), strict=True):
            marks[compared.kinds.index(side)] = {name: utf16_offsets(text, at) for name, at in own.items()}
    cutter = cutter_for(references, next(iter(compared.of_kind("source")), None), draft)
    texts = zip(compared.texts, marks, strict=True)
    return [with_cuts({"text": text or "", "marks": own}, cutter) for text, own in texts]
