"""What a request can ask about an open hypothesis, in places and plain data, not the protocol's terms."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple

from hypref.text.excerpts import shorten
from hypref_server.analysis.comparison.causes import CauseGroup
from hypref_server.analysis.comparison.comparing import gather_causes
from hypref_server.annotations.anchoring.placing import locate, selection
from hypref_server.annotations.listing import Placed
from hypref_server.annotations.review import Review
from hypref_server.checks.base import Finding
from hypref_server.codes import CODES
from hypref_server.engine.evaluation import Evaluation, baseline_row
from hypref_server.engine.explaining import reasons_for
from hypref_server.engine.passages import passage_at
from hypref_server.engine.revision.changes import Revision
from hypref_server.engine.rows import Row, Texts, segment_of
from hypref_server.engine.segment_findings import is_notable
from hypref_server.engine.survey import Survey, rank_lines, take_survey
from hypref_server.files.document import Document, Place
from hypref_server.steps import Steps
from hypref_server.views.findings.finding_reports import finding_places
from hypref_server.views.review.annotation_text import CHANGED, REVIEWED
from hypref_server.views.review.review_tree import ReviewState, children
from hypref_server.views.review.revision_view import revision_hint, with_change, with_revision_rows
from hypref_server.views.review.tree_rows import Children
from hypref_server.views.safe_text import has_right_to_left, printable
from hypref_server.views.segment.baseline_text import Hints
from hypref_server.views.segment.card import Card, build_card, source_card
from hypref_server.views.segment.difference import Change, changes
from hypref_server.views.segment.hover import hover_card
from hypref_server.views.segment.quick_fixes import Fix, corrections, equivalents, offer_fixes
from hypref_server.views.segment.word_edits import word_edits
from hypref_server.workspace.session import Session

_CARD_CHARACTERS = 1200  # of each text
_MOST_CHANGES = 200  # around the cursor, on a very long line
_WORDED_AT_ONCE = 64  # rows
_MOST_GHOSTS = 1000  # on one line
_CLOSING_MARKUP = 40  # characters

# Quick fixes; and for a transcript, words of the reference with what was written for them.
Offers = tuple[list[Fix], list[tuple[str, str]]]


def _around(found: list[Change], offset: int) -> list[Change]:
    first = max(0, sum(change.end < offset for change in found) - _MOST_CHANGES // 2)
    return found[first : first + _MOST_CHANGES]


class Cursor(NamedTuple):
    """An offset in a segment of a draft."""

    draft: "Draft"
    segment: int
    offset: int


class InlayHint(NamedTuple):
    """Text to draw in a line: a segment's scores, or words that are missing first or later in it."""

    place: Place
    label: str
    kind: Literal["scores", "missing first", "missing"]
    explained: Place  # whose hover it has


@dataclass(frozen=True)
class Draft:
    """A readable open hypothesis: the one object that a handler asks. Get it anew after a wait."""

    session: Session
    evaluation: Evaluation
    review: Review

    @property
    def path(self) -> Path:
        return self.session.file.path

    @property
    def document(self) -> Document:
        return self.evaluation.sides.hypothesis.document

    @property
    def version(self) -> object:
        """A key that stays equal for as long as the texts of the pair and of its baseline do."""
        texts = [(each, each.layout, each.text_edits) for each in self.session.evaluations]
        return self, texts, self.session.changes

    def text(self, index: int) -> str:
        return self.evaluation.sides.hypothesis.segments.texts[index]

    def place(self, index: int, offset: int) -> Place:
        return self.evaluation.sides.hypothesis.segments.place(index, offset)

    def compared_texts(self, index: int) -> Texts | None:
        """A segment with its references; None if it has none."""
        return self.evaluation.matching.texts(index) if self.evaluation.sides.references else None

    def cursor_at(self, place: Place, in_record: bool = False) -> Cursor | None:
        """The segment at a place. `in_record`, also from a source or reference that shares its record."""
        side = self.evaluation.sides.hypothesis
        found = locate(side, place) if in_record else side.segments.find(place)
        return Cursor(self, *found) if found else None

    def first_selected(self, start: Place, end: Place) -> int:
        """The first segment of a selection. Raises `InputError` if that cannot be annotated."""
        return selection(self.evaluation.sides.hypothesis, start, end)[0]

    def preparation(self, index: int, in_full: bool) -> Callable[[], None] | None:
        """Work for a thread, if a line is too long to be aligned, or `in_full` explained, at once."""
        if (texts := self.compared_texts(index)) is None or not texts.is_long:
            return None
        reasons = reasons_for(self.evaluation, texts)
        return None if reasons.is_prepared(in_full) else partial(reasons.prepare, in_full)

    def find_changes(self) -> Steps[Revision | None]:
        """The draft's revision, if it has one, once that is up to date."""
        if revision := self.session.changes:
            yield from revision.work.steps()
        return revision

    def hover(self, index: int, offset: int, below_diagnostics: bool) -> Card | None:
        """What the hover says. `below_diagnostics`, it leaves out what those at the pointer have said."""
        card = self.card(index, offset, limit=None)
        findings = self.evaluation.findings(index) if below_diagnostics else ()
        scores = (each for each in findings if each.code == "score" and is_notable(each))
        if card and any(each.start <= offset <= each.end for each in scores):
            card = replace(card, headline=[])
        return hover_card(card) if card else None

    def card(self, index: int, offset: int, limit: int | None = _CARD_CHARACTERS) -> Card | None:
        """A segment's whole explanation, but for texts of over `limit` characters."""
        card, revision = self._scores_card(index, offset, limit), self.session.changes
        return with_change(card, revision, index, _CARD_CHARACTERS) if revision else card

    def _scores_card(self, index: int, offset: int, limit: int | None) -> Card | None:
        annotations, evaluation = self._annotations_near(index, offset), self.evaluation
        if self.session.blind:
            source, share = evaluation.matching.source_text(index), offset / max(1, len(self.text(index)))
            return source_card(source, share, limit, annotations, blind=True)
        return build_card(evaluation, index, offset, limit, annotations, self._baseline_row(index))

    def _annotations_near(self, index: int, offset: int) -> Sequence[Placed]:
        """A segment's annotations; of a long line only those in the passage at `offset`."""
        annotations, texts = self.review.on_segment(index), self.evaluation.matching.texts(index)
        if not (texts and texts.is_long):
            return annotations
        passage = passage_at(self.text(index), offset)
        start, end = self.place(index, passage.start), self.place(index, passage.stop)
        return [each for each in annotations if (each.start or end) <= end and (each.end or start) >= start]

    def differences(self, index: int, offset: int) -> list[Change] | None:
        """The words in which a segment differs from its closest reference; None if it has none."""
        if (texts := self.compared_texts(index)) is None:
            return None
        alignment = reasons_for(self.evaluation, texts).alignment()
        found = changes(alignment, texts.references[alignment.reference])
        return _around(found, offset)

    def edits_since(self, index: int, offset: int) -> list[Change] | None:
        """The words in which a segment differs from its earlier self; None unless it has changed."""
        change = self.session.changes.change_of(index) if self.session.changes else None
        if change is None or change.kind != "changed":
            return None
        return _around(word_edits(change.before, change.after), offset)

    def corrections(self, index: int, start: int, end: int) -> list[Fix]:
        """The fixes of the findings on a stretch of a segment; none while those are of an earlier text."""
        self.evaluation.refresh(range(index, index + 1))
        row, text = self.evaluation.rows[index], self.text(index)
        is_current = row is not None and row.texts.hypothesis == text
        return (
            corrections(self.evaluation.findings(index), text, start, max(start, end)) if is_current else []
        )

    def fix_finder(self, texts: Texts, start: int, end: int) -> Callable[[], Offers]:
        """A function, which a thread may call, that finds what can be done about a stretch of a segment."""
        where = self.evaluation.scorer, segment_of(texts), start, max(start, end)
        is_transcript = self.evaluation.sides.profile == "transcript"
        names = self.evaluation.sides.reference_labels()
        return lambda: (offer_fixes(*where, names), list(equivalents(*where) if is_transcript else ()))

    def replacement(self, index: int, fix: Fix) -> tuple[Place, Place, str] | None:
        """A quick fix as an edit to the file; None if its format cannot hold the new text."""
        return self.evaluation.sides.hypothesis.segments.replacement(index, *fix.edit(self.text(index)))

    def dismissible(self, index: int) -> list[Finding]:
        """A segment's findings, but for a broken pairing, which is a fact, and its plain scores."""
        evaluation = self.evaluation
        evaluation.refresh(range(index, index + 1))
        of_file = evaluation.file_findings(drafting=True)
        found = [each for at, each in of_file if at == index and CODES[each.code].file_check]
        return [*found, *filter(is_notable, evaluation.findings(index))]

    def hints(self, lines: range, labels: Hints) -> Steps[list[InlayHint]]:
        """The inlay hints on these lines, which are scored first."""
        segments, found = self.evaluation.sides.hypothesis.segments.on_lines(lines), list[InlayHint]()
        yield from self.evaluation.rescore(segments)
        yield from self.find_changes()
        for index in segments:
            if (index - segments.start) % _WORDED_AT_ONCE == 0:
                self.evaluation.maker.word(self.evaluation.rows[index : index + _WORDED_AT_ONCE])
            found += self._hints_on(index, labels)
            yield
        return found

    def survey(self) -> Steps[Survey]:
        """The settled file at a glance."""
        return self.session.analysis("survey", partial(take_survey, self.evaluation, self.session.baseline))

    def review_tree(self, node: list[str], limit: int) -> Steps[Children]:
        """The children of a node of the review view. Some are there only if the session is settled."""
        session, evaluation, baseline = self.session, self.evaluation, self.session.baseline
        survey, ranking, causes = None, list[int](), list[CauseGroup]()
        match node if session.settled else None:
            case ["baseline", "why", *_] if baseline:
                causes = yield from session.analysis("causes", partial(gather_causes, baseline, evaluation))
            case ["scores", metric] if metric in evaluation.scorer.metrics:
                rank = partial(rank_lines, evaluation, metric)
                ranking = yield from session.analysis(("rank", metric), rank)
            case list():
                survey = yield from self.survey()
        state = ReviewState(
            evaluation,
            self.review,
            blind=session.blind,
            progress=None if session.settled else session.progress,
            baseline=baseline,
            baseline_path=session.pair.baseline,
            baseline_problem=session.baseline_problem,
            opening_scores=session.opening_scores(),
            since=session.since,
            survey=survey,
            ranking=ranking,
            causes=causes,
        )
        rows = children(state, node, limit)
        if revision := (yield from self.find_changes()):
            return with_revision_rows(rows, revision, self.review, node, limit)
        return rows

    def _baseline_row(self, index: int) -> Row | None:
        baseline = self.session.baseline
        return baseline_row(self.evaluation, baseline, index) if baseline else None

    def _hints_on(self, index: int, labels: Hints) -> Iterator[InlayHint]:
        row, parts = self.evaluation.rows[index] if self.evaluation.scorer.metrics else None, []
        if self.review.is_done(index):
            parts.append(REVIEWED)
        elif self.review.is_changed(index):
            parts.append(f"{CHANGED} ·" if row else CHANGED)
        if self.session.changes and (hint := revision_hint(self.session.changes, index)):
            parts.append(hint)
        if row:
            yield from self._missing_words(index)
            parts.append(labels.scores(self.evaluation.maker, row, self._baseline_row(index)))
        if parts:
            end = self.place(index, len(self.text(index)))
            yield InlayHint(self._past_markup(end), " ".join(parts), "scores", end)

    def _past_markup(self, end: Place) -> Place:
        """Where a segment's scores stand. Within quotes or tags they would look like part of the text."""
        segments = self.evaluation.sides.hypothesis.segments
        length = len(self.document.lines[end.line])
        is_alone = length == end.column or len(segments.on_lines(range(end.line, end.line + 1))) == 1
        return Place(end.line, length) if is_alone and length - end.column <= _CLOSING_MARKUP else end

    def _missing_words(self, index: int) -> Iterator[InlayHint]:
        """Ghost text for a transcript's deletions, which have no characters to underline."""
        if has_right_to_left(self.text(index)):  # editors would set the parts around it in the wrong order
            return
        deletions = (finding for finding in self.evaluation.findings(index) if finding.code == "deletion")
        for finding in islice(deletions, _MOST_GHOSTS):
            place, _ = finding_places(self.evaluation.sides.hypothesis.segments, index, finding)
            label = f"+ {printable(shorten(finding.subject, 80))}"
            yield InlayHint(place, label, "missing" if finding.start else "missing first", place)
